"""How new rows are spread over each needed column, beside how the training rows were."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from roughsql.models.model import Model, Share
from roughsql.models.monitoring.surprise import Difference, share_change
from roughsql.models.monitoring.watched import Period, Watched, where
from roughsql.models.tree.model import Tree
from roughsql.models.tree.node import Node
from roughsql.table.concepts.condition import Condition

LEAST_SHARE = 1e-4
"""The stability index takes an empty group to have this share, as is usual, to stay finite."""
FEWEST_ROWS_OF_A_NODE = 100
"""The shares of a smaller node's branches are mostly noise."""


class Bucket(NamedTuple):
    """Rows are effective rows."""

    condition: Condition | None
    """None for the rows that no branch of a tree's node takes."""
    expected: float
    observed: float
    is_unseen: bool


@dataclass(frozen=True)
class Distribution:
    """Groups that part some rows."""

    groups: list[Bucket]
    within: tuple[Condition, ...] = ()
    """The conditions of those rows, unless they are all rows."""
    outside: Condition | None = None
    """Or a condition that they all fail."""
    design_effect: float = 1.0

    @property
    def rows(self) -> float:
        return sum(group.observed for group in self.groups)

    def changes(self) -> list[tuple[Bucket, Difference]]:
        before, after = sum(group.expected for group in self.groups), self.rows
        counts = ((x.expected, before, x.observed, after) for x in self.groups)
        changes = (share_change(*(x / self.design_effect for x in some)) for some in counts)
        return list(zip(self.groups, changes, strict=True))

    @property
    def minority(self) -> "Distribution | None":
        """The other rows among themselves, if most training rows are in one group.

        Amounts that are nearly all 0 can grow a hundredfold, and hardly move the index of all rows.
        """
        most = max(self.groups, key=lambda group: group.expected)
        others = [x for x in self.groups if x is not most and not x.is_unseen]
        is_majority = 2 * most.expected > sum(x.expected for x in self.groups)
        if self.within or not is_majority or sum(x.expected > 0 for x in others) < 2:
            return None
        return Distribution(others, outside=most.condition, design_effect=self.design_effect)

    @property
    def psi(self) -> float:
        """The population stability index: Σ (observed − expected) · ln(observed / expected)."""
        shares = [
            (max(x.expected, LEAST_SHARE), max(x.observed, LEAST_SHARE)) for _, x in self.changes()
        ]
        return sum((after - before) * math.log(after / before) for before, after in shares)


@dataclass(frozen=True)
class ColumnShift:
    """A model with a profile has one spread a column. A tree without has one for each split."""

    column: str
    spreads: list[Distribution]
    rows: float

    def groups(self) -> list[tuple[Distribution, Bucket, Difference]]:
        """Those that hold any row, now or in training."""
        every = ((x, *pair) for x in self.spreads if x.rows for pair in x.changes())
        return [
            (x, group, change) for x, group, change in every if group.expected or group.observed
        ]

    @property
    def psi(self) -> float | None:
        """Over several splits, the mean by their rows. None if no row was compared."""
        rows = sum(spread.rows for spread in self.spreads)
        return sum(x.psi * x.rows for x in self.spreads) / rows if rows else None

    @property
    def unseen(self) -> float:
        """The share of rows with a value that the training rows never had."""
        found = sum(x.observed for spread in self.spreads for x in spread.groups if x.is_unseen)
        return found / self.rows if self.rows else 0.0


class Shifts(NamedTuple):
    rows: float
    columns: list[ColumnShift]


def column_shifts(watched: Watched) -> dict[Period, Shifts]:
    """One statement. It needs `watched.scored` to have cells for the profile's conditions."""
    model = watched.model
    if isinstance(model, Tree) and not model.profile:
        stops = watched.sums([watched.scored.added["node_id"]], [])
        return {
            period: _by_splits(model, {id_: rows for (id_,), (rows,) in sums.items()})
            for period, sums in stops.items()
        }
    tests = [share.condition for shares in model.profile.values() for share in shares]
    counted = watched.sums([], [where(watched.in_group(x)) for x in tests])
    found = {}
    for period, sums in counted.items():
        rows, *met = sums[()]
        observed, columns = dict(zip(tests, met, strict=True)), []
        for column, shares in model.profile.items():
            groups = [_group(model, x, observed[x.condition]) for x in shares]
            spread = Distribution(groups, design_effect=model.column_effects.get(column, 1.0))
            columns.append(ColumnShift(column, [spread], rows))
        found[period] = Shifts(rows, columns)
    return found


def _group(model: Model, share: Share, observed: float) -> Bucket:
    test = share.condition
    unseen = model.unseen.get(test.column)
    is_unseen = test.negated or bool(test.missing and unseen and unseen.missing)
    return Bucket(test, share.rows, observed, is_unseen)


def _by_splits(tree: Tree, stops: Mapping[int, float]) -> Shifts:
    """`stops` are the new rows that end at each node."""
    reached: dict[Node, float] = {}
    for node in reversed(tree.nodes):
        reached[node] = stops.get(node.id, 0.0) + sum(reached[child] for child in node.children)

    def groups(node: Node) -> Iterator[Bucket]:
        for child, branch in node.branches.items():
            yield Bucket(branch, child.support / tree.unit_weight, reached[child], False)
        untaken = max(node.support - sum(x.support for x in node.children), 0) / tree.unit_weight
        yield Bucket(None, untaken, stops.get(node.id, 0.0), True)

    spreads = defaultdict(list)
    for node in tree.nodes:
        is_large = node.support >= FEWEST_ROWS_OF_A_NODE * tree.unit_weight or node is tree.root
        if is_large and (branches := list(node.branches.values())):
            spreads[branches[0].column].append(Distribution(list(groups(node)), node.intent))
    rows = reached[tree.root]
    return Shifts(rows, [ColumnShift(x.name, spreads[x.name], rows) for x in tree.needed])
