"""Merges a node's branches while their labels are alike, so that they share what grows below."""

import heapq
import math
from collections.abc import Iterable
from itertools import combinations, pairwise
from typing import NamedTuple

from roughsql.fitting.buds import Axis, Bud, Tally, pooled, vote

ALL_PAIRS = 16
"""More categories than this are lined up by their labels, and only neighbours merge."""


class Merging(NamedTuple):
    fewest: int
    """The branches at which merging stops. At one, the node skips the level."""
    patience: float = 0.0
    """Branches also merge if that costs less than this share of the node's entropy."""


def merge_alike(children: list[Bud], axis: Axis, merging: Merging, counts: Tally) -> list[Bud]:
    """Merge the closest pair again and again, while it is alike. `counts` are the parent's."""
    fewest, reach = merging.fewest, round(merging.patience * _entropy(counts), 6)
    if len(children) <= fewest:
        return children
    if not axis.is_ordered:
        if len(children) <= ALL_PAIRS:
            return _agglomerate(children, combinations(range(len(children)), 2), fewest, reach)
        children = sorted(children, key=_leaning)
        return _agglomerate(children, pairwise(range(len(children))), fewest, reach)

    missing = [children.pop()] if children[-1].codes == [axis.missing] else []
    spans = _agglomerate(children, pairwise(range(len(children))), fewest - len(missing), reach)
    if missing and len(spans) >= fewest:
        closest = min(spans, key=lambda span: _distance(span.counts, missing[0].counts))
        if _distance(closest.counts, missing[0].counts) <= reach:
            closest.absorb(missing.pop())
    return spans + missing


def _agglomerate(
    buds: list[Bud], pairs: Iterable[tuple[int, int]], fewest: int, reach: float
) -> list[Bud]:
    """Only `pairs` may merge. A merged bud has the neighbours of both, and the earlier place."""
    neighbours: dict[int, set[int]] = {place: set() for place in range(len(buds))}
    queue: list[tuple[float, int, int, int, int]] = []

    def offer(a: int, b: int) -> None:
        neighbours[a].add(b)
        neighbours[b].add(a)
        if (distance := _distance(buds[a].counts, buds[b].counts)) <= reach:
            heapq.heappush(queue, (distance, a, b, len(buds[a].codes), len(buds[b].codes)))

    for pair in pairs:
        offer(*pair)
    while queue and len(neighbours) > fewest:
        _, a, b, *sizes = heapq.heappop(queue)
        is_current = sizes == [len(buds[a].codes), len(buds[b].codes)]
        if is_current and a in neighbours and b in neighbours:
            buds[a].absorb(buds[b])
            for other in (neighbours[a] | neighbours.pop(b)) - {a}:
                if other != b:
                    offer(min(a, other), max(a, other))
                    neighbours[other].discard(b)
            neighbours[a].discard(b)
    return [buds[place] for place in neighbours]


def _distance(one: Tally, other: Tally) -> float:
    """The likelihood that pooling loses, less the parameters that it saves (Akaike's criterion)."""
    both = pooled(one, other)
    return round(_entropy(both) - _entropy(one) - _entropy(other) - (len(both) - 1), 6)


def _entropy(counts: Tally) -> float:
    rows = sum(counts.values())
    return sum(count * math.log(rows / count) for count in counts.values())


def _leaning(bud: Bud) -> tuple[int, float]:
    label = vote(bud.counts)
    return label, bud.counts[label] / bud.rows
