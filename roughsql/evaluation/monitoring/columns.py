"""How new rows are spread over each needed column, beside how the training rows were."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from roughsql.evaluation.monitoring.surprise import Change, share_change
from roughsql.evaluation.monitoring.watched import Period, Watched, where
from roughsql.models.tree.model import Tree
from roughsql.models.tree.node import Node

LEAST_SHARE = 1e-4
"""The stability index takes an empty group to have this share, as is usual, to stay finite."""
FEWEST_ROWS_OF_A_NODE = 100
"""The shares of a smaller node's branches are mostly noise."""


class Group(NamedTuple):
    """Rows are rows of evidence."""

    text: str
    expected: float
    observed: float
    is_unseen: bool


@dataclass(frozen=True)
class Spread:
    """Groups that part some rows."""

    groups: list[Group]
    within: str | None = None
    """The conditions of those rows, unless they are all rows."""

    @property
    def rows(self) -> float:
        return sum(group.observed for group in self.groups)

    def changes(self) -> list[tuple[Group, Change]]:
        before, after = sum(group.expected for group in self.groups), self.rows
        return [(x, share_change(x.expected, before, x.observed, after)) for x in self.groups]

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
    spreads: list[Spread]
    rows: float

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
    counted = watched.sums([], [where(x.test(watched.scored.cells[x.column])) for x in tests])
    found = {}
    for period, sums in counted.items():
        rows, *met = sums[()]
        observed, columns = dict(zip(tests, met, strict=True)), []
        for column, shares in model.profile.items():
            groups = [
                Group(x.condition.text, x.rows, observed[x.condition], x.condition.negated)
                for x in shares
            ]
            columns.append(ColumnShift(column, [Spread(groups)], rows))
        found[period] = Shifts(rows, columns)
    return found


def _by_splits(tree: Tree, stops: Mapping[int, float]) -> Shifts:
    """`stops` are the new rows that end at each node."""
    reached: dict[Node, float] = {}
    for node in reversed(tree.nodes):
        reached[node] = stops.get(node.id, 0.0) + sum(reached[child] for child in node.children)

    def groups(node: Node, column: str) -> Iterator[Group]:
        for child, branch in node.branches.items():
            yield Group(branch.text, child.support / tree.unit_weight, reached[child], False)
        untaken = max(node.support - sum(x.support for x in node.children), 0) / tree.unit_weight
        yield Group(f"{column} has no branch", untaken, stops.get(node.id, 0.0), True)

    spreads = defaultdict(list)
    for node in tree.nodes:
        is_large = node.support >= FEWEST_ROWS_OF_A_NODE * tree.unit_weight or node is tree.root
        if is_large and (branches := list(node.branches.values())):
            column, within = branches[0].column, node.conditions if node.parent else None
            spreads[column].append(Spread(list(groups(node, column)), within))
    rows = reached[tree.root]
    return Shifts(rows, [ColumnShift(x.name, spreads[x.name], rows) for x in tree.needed])
