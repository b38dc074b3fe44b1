"""Forward search on neighborhoods: add the best column until enough rows are positive."""

import math
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from typing import NamedTuple

from roughsql.deadline import Deadline
from roughsql.progress import Progress
from roughsql.rough.costs import Costs
from roughsql.rough.neighborhoods.models import (
    ConsistentBlocks,
    MaxDecision,
    NeighborhoodModel,
    VariablePrecision,
)

SIDE_BY_SIDE = 5000
"""Speed only: from this many points, two candidates are counted at once: scipy frees the GIL."""
Merit = Callable[[int, Sequence[int], int], Fraction | float]
"""How good a column is, given the columns chosen so far and the positive rows that it adds."""


class Reduct(NamedTuple):
    added: dict[int, int]
    """The columns in forward order, each with the positive rows once it was added."""
    kept: tuple[int, ...]


def most_positive(column: int, chosen: Sequence[int], gain: int) -> int:
    return gain


def weighted_cost(costs: Costs, rho: Fraction, rows: int) -> Merit:
    """Dependency plus ρ(1 − the price scaled to 0..1). Zhao, Min and Zhu, equation 6."""
    least, span = min(costs.discounted), max(costs.full) - min(costs.discounted)

    def merit(column: int, chosen: Sequence[int], gain: int) -> Fraction:
        scaled = Fraction(costs.marginal(column, chosen) - least, span) if span else 0
        return Fraction(gain, rows) + rho * (1 - scaled)

    return merit


def gain_per_cost(costs: Costs, exponent: float) -> Merit:
    def merit(column: int, chosen: Sequence[int], gain: int) -> float:
        price = costs.marginal(column, chosen) / max(*costs.full, 1)
        return float(gain / max(price, 1e-12) ** exponent)

    return merit


def find_reduct(
    model: NeighborhoodModel,
    keep: Sequence[int] = (),
    merit: Merit = most_positive,
    costs: Costs | None = None,
    progress: Progress | None = None,
    deadline: Deadline | None = None,
) -> Reduct:
    """Search forward from `keep`, then remove redundant columns, dearest or last added first."""
    progress, deadline = progress or Progress(), deadline or Deadline(math.inf)
    everything = model.space.columns
    target = model.count(everything)
    start = list(keep)
    if isinstance(model, ConsistentBlocks):
        start += sorted(set(model.core(everything)) - set(keep), key=model.space.names.__getitem__)
    added = add_columns(model, start, everything, target, merit, progress, deadline)

    progress.stage("Removing redundant columns")
    kept = list(added)
    needed = added[kept[-1]] if _climbs(model) else target
    optional = [column for column in reversed(kept) if column not in keep]
    if costs is not None:
        optional.sort(key=lambda column: -costs.full[column])
    while True:
        before = len(kept)
        for column in [column for column in optional if column in kept]:
            deadline.check()
            count = model.count(set(kept) - {column}, needed)
            if count >= needed:
                kept.remove(column)
                needed = count if _climbs(model) else needed
        if model.monotone or len(kept) == before:
            return Reduct(added, tuple(kept))


def add_columns(
    model: NeighborhoodModel,
    start: Sequence[int],
    candidates: Collection[int],
    target: int,
    merit: Merit,
    progress: Progress,
    deadline: Deadline,
) -> dict[int, int]:
    """The forward order from `start`, with the positive rows after each column."""
    added = {column: model.count(start[: place + 1]) for place, column in enumerate(start)}
    positive = added[start[-1]] if start else 0
    while (left := set(candidates) - set(added)) and (positive < target or _climbs(model)):
        progress.stage(
            f"Choosing column {len(added) + 1}: {positive:,} of {target:,} rows positive"
        )
        model.expect_supersets(added)
        column, count = _best(model, list(added), left, positive, merit, deadline)
        if count <= positive and positive >= target:
            break
        added[column] = positive = count
    return added


def _best(
    model: NeighborhoodModel,
    chosen: list[int],
    candidates: Collection[int],
    positive: int,
    merit: Merit,
    deadline: Deadline,
) -> tuple[int, int]:
    """The column of most merit, and its count. Ties go to the wider margin, then to the name."""
    order, abandons = list(candidates), isinstance(model, ConsistentBlocks)
    if abandons:  # Try likely winners first, so that the rest can be given up early.
        order.sort(key=lambda column: -model.separated([*chosen, column]))
    counts: dict[int, int] = {}

    def count(column: int, needed: int = 0) -> int:
        deadline.check()
        return model.count([*chosen, column], needed)

    if abandons or len(model.space) < SIDE_BY_SIDE:
        for column in order:
            counts[column] = count(column, max(counts.values(), default=0))
    else:
        with ThreadPoolExecutor(2) as pool:
            counts = dict(zip(order, pool.map(count, order), strict=True))
    merits = {column: merit(column, chosen, counts[column] - positive) for column in order}
    highest = max(merits.values())
    tied = [column for column in order if merits[column] == highest]
    if len(tied) > 1:
        margins = {column: model.margin([*chosen, column]) for column in tied}
        widest = max(margins.values())
        tied = [column for column in tied if margins[column] >= widest * (1 - 1e-12)]
    best = min(tied, key=model.space.names.__getitem__)
    return best, counts[best]


def _climbs(model: NeighborhoodModel) -> bool:
    """Under a voting model one column can beat all of them, so that count is no place to stop."""
    return isinstance(model, VariablePrecision | MaxDecision)
