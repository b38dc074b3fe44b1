"""What every method is asked, and what it answers. Columns are attribute indices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from roughsql.granules.counts import Counts
from roughsql.options import Searching
from roughsql.table.binning import Binning
from roughsql.table.coded import CodedTable
from roughsql.table.decision_table import DecisionTable
from roughsql.workspace import Workspace


@dataclass(frozen=True)
class Task:
    table: DecisionTable
    binning: Binning
    options: Searching
    workspace: Workspace
    assess: bool = True
    """Whether to work out figures that only a report shows, such as held-out accuracy."""


@dataclass(frozen=True)
class Reach:
    """What a set of columns achieves. Neighborhood methods have no granules and no votes."""

    positive: int
    votes: int | None = None
    granules: int | None = None

    @classmethod
    def of(cls, counts: Counts) -> "Reach":
        return cls(counts.positive, counts.votes, counts.granules)


@dataclass(frozen=True)
class Holdout:
    """A separate run of a method on training rows, scored on the other rows."""

    order: Sequence[int]
    accuracy: Sequence[float]
    """With each column of `order` and those before it."""
    useful: Sequence[int]
    signal: bool
    rows: int
    """The rows that were scored."""
    folds: int


@dataclass(frozen=True)
class Selection:
    columns: Sequence[int]
    reach: Reach
    full: Reach
    """What all the columns achieve."""
    steps: Sequence[tuple[int, Reach]]
    """Each column in the order added, later removed or not, with what was reached by then."""
    stopped: str
    """Why the search ended, as a sentence."""
    coded: CodedTable | None = None
    tree_order: Sequence[int] | None = None
    """The levels of a tree. If None, a tree uses `columns`, ordered by gain."""
    cost: float | None = None
    optimal: bool | None = None
    holdout: Holdout | None = None
    notes: Sequence[str] = ()
    """Further sentences for the report."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Further keys for the JSON, such as `delta` or `lower_bound`."""
