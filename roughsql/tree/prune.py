"""The default tree: grown three ways, pruned, and the one that should err least is kept."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist

from roughsql.granules.rows import Rows
from roughsql.tree.buds import Axis, Bud, Tally
from roughsql.tree.grow import Growth, grow

CONFIDENCE = 0.25
"""A leaf's error rate is taken at the bound that it exceeds with this chance, as in C4.5."""
WHOLE_LABEL = 10
"""To lose all the rows of a label costs this many errors more, so that rare labels keep a rule."""
FEWEST_BRANCHES = (None, 2, 1)
"""How far branches may merge while they grow: not at all, down to two, or until the level goes.

Merging keeps rows together for the levels below, but it can't see columns that matter only in
combination. Each of these suits some tables.
"""


def pruned_tree(rows: Rows, axes: Sequence[Axis], counts: Tally) -> Bud:
    growths = [Growth(counts, fewest=fewest) for fewest in FEWEST_BRANCHES]
    grow(rows, axes, growths)
    return min((growth.root for growth in growths), key=prune)


def prune(root: Bud) -> float:
    """From the bottom up, cut each subtree that should err no less than a leaf in its place.

    Returns the cost of what is left: the errors to expect on as many new rows.
    """
    costs: dict[Bud, float] = {}
    extra = {label: WHOLE_LABEL / rows for label, rows in root.counts.items()}

    def as_leaf(bud: Bud) -> float:
        lost = (rows * extra[label] for label, rows in bud.counts.items() if label != bud.label)
        return expected_errors(bud.rows, bud.errors) + math.fsum(lost)

    def cost(bud: Bud) -> float:
        return costs[bud] if bud.children else as_leaf(bud) + bud.luck * (1 + extra[bud.label])

    for bud in reversed(root.walk()):
        if bud.axis and bud.children:
            bud.children = _join_leaves(bud.children, bud.axis)
            costs[bud] = math.fsum(map(cost, bud.children))
            if len(bud.children) == 1 or as_leaf(bud) <= costs[bud] + 1e-9:
                bud.children = []
    return round(cost(root), 6)


@lru_cache(maxsize=2**16)
def expected_errors(rows: int, errors: int) -> float:
    """The rows times an upper bound on the error rate: exact for none, and otherwise Wilson's."""
    if not errors:
        return rows * -math.expm1(math.log(CONFIDENCE) / rows)
    z, wrong = NormalDist().inv_cdf(1 - CONFIDENCE), errors + 0.5
    spread = z * math.sqrt(wrong * (1 - wrong / rows) + z * z / 4)
    return rows * (wrong + z * z / 2 + spread) / (rows + z * z)


def _join_leaves(children: Sequence[Bud], axis: Axis) -> list[Bud]:
    """Leaves with one label become one leaf. Intervals must also be neighbours."""
    kept: list[Bud] = []
    first_with: dict[int, Bud] = {}
    for child in children:
        twin = first_with.get(child.label)
        if axis.is_ordered and kept and child.codes != [axis.missing]:
            twin = kept[-1]
        if twin and twin.label == child.label and not (twin.children or child.children):
            twin.absorb(child)
        else:
            kept.append(child)
            if not child.children:
                first_with.setdefault(child.label, child)
    return kept
