"""The default tree: grown four ways, pruned, and the one that should err least is kept."""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from statistics import NormalDist

from roughsql.fitting.buds import Axis, Bud, Tally, pooled, vote
from roughsql.fitting.grow import Growth, grow
from roughsql.fitting.merge import Merging
from roughsql.granules.rows import Rows

CONFIDENCE = 0.25
"""A leaf's error rate is taken at the bound that it exceeds with this chance, as in C4.5."""
WHOLE_LABEL = 10
"""To lose all the rows of a label costs this many errors more, so that rare labels keep a rule."""
MERGINGS = (None, Merging(fewest=2), Merging(fewest=1), Merging(fewest=1, patience=0.03))
"""How far branches may merge while they grow.

Merging keeps rows together for the levels below, where a node's best column may wait, but it can't
see columns that matter only in combination. Each of these suits some tables.
"""


def pruned_tree(rows: Rows, axes: Sequence[Axis], counts: Tally) -> Bud:
    growths = [Growth(counts, merging=merging) for merging in MERGINGS]
    grow(rows, axes, growths)
    return min((growth.root for growth in growths), key=prune)


def prune(root: Bud) -> float:
    """From the bottom up, cut each subtree that should err no less than a leaf in its place.

    Returns the cost of what is left: the errors to expect on as many new rows.
    """
    extra = {label: WHOLE_LABEL / rows for label, rows in root.counts.items()}
    costs: dict[Bud, float] = {}
    shapes: dict[Bud, int] = {}
    numbers: dict[Hashable, int] = {}

    def as_leaf(bud: Bud) -> float:
        lost = (rows * extra[label] for label, rows in bud.counts.items() if label != bud.label)
        return expected_errors(bud.rows, bud.errors) + math.fsum(lost)

    def cost(bud: Bud) -> float:
        return costs[bud] if bud.children else as_leaf(bud) + bud.luck * (1 + extra[bud.label])

    def add_up(buds: Sequence[Bud]) -> None:
        for bud in reversed(buds):
            costs[bud] = math.fsum(map(cost, bud.children))

    for bud in reversed(root.walk()):
        if bud.axis and bud.children:
            bud.children, joined = _join_twins(bud.children, bud.axis, shapes)
            for child in joined:
                add_up(child.walk())
            if len(bud.children) == 1:
                bud.axis, bud.children = bud.children[0].axis, bud.children[0].children
            add_up([bud])
            if as_leaf(bud) <= costs[bud] + 1e-9:
                bud.children = []
        bud.children.sort(key=lambda child: min(child.codes))
        below = tuple((frozenset(child.codes), shapes[child]) for child in bud.children)
        shapes[bud] = numbers.setdefault((bud.axis, below) if below else bud.label, len(numbers))
    for bud in root.walk():
        for child in bud.children:
            child.label = vote(child.counts, bud.label) if child.children else child.label
    return round(cost(root), 6)


@lru_cache(maxsize=2**16)
def expected_errors(rows: int, errors: int) -> float:
    """The rows times an upper bound on the error rate: exact for none, and otherwise Wilson's."""
    if not errors:
        return rows * -math.expm1(math.log(CONFIDENCE) / rows)
    z, wrong = NormalDist().inv_cdf(1 - CONFIDENCE), errors + 0.5
    spread = z * math.sqrt(wrong * (1 - wrong / rows) + z * z / 4)
    return rows * (wrong + z * z / 2 + spread) / (rows + z * z)


def _join_twins(
    children: Sequence[Bud], axis: Axis, shapes: Mapping[Bud, int]
) -> tuple[list[Bud], set[Bud]]:
    """Children that predict alike become one. Intervals must also be neighbours.

    Leaves have one shape when they have one label, and subtrees when they have the same branches
    to the same shapes. Returns the children that are left, and those among them that have grown.
    """
    kept: list[Bud] = []
    first_with: dict[int, Bud] = {}
    joined = set()
    for child in children:
        twin = first_with.setdefault(shapes[child], child)
        if axis.is_ordered and kept and child.codes != [axis.missing]:
            twin = kept[-1]
        if twin is child or shapes[twin] != shapes[child]:
            kept.append(child)
            continue
        twin.absorb(child)
        for ours, theirs in zip(twin.walk()[1:], child.walk()[1:], strict=True):
            ours.counts, ours.luck = pooled(ours.counts, theirs.counts), ours.luck + theirs.luck
        joined.add(twin)
    return kept, joined
