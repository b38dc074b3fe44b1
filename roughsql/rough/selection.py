"""What the methods answer: figures, never prose. Columns are attribute indices."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Literal, Self

from roughsql.rough.costs import Costs
from roughsql.rough.relation import Counts
from roughsql.table.coded import CodedTable
from roughsql.table.concepts.findings import Evidence

if TYPE_CHECKING:
    from roughsql.rough.relations.base import RowRelation

Objective = Literal["size", "granules", "cost"]
"""What an exact search makes as small as possible."""


@dataclass(frozen=True)
class Measures:
    """What a set of columns achieves. Neighborhoods have no granules, and so no votes."""

    positive: float
    """Whole, unless rows can be positive in part."""
    votes: int | None = None
    granules: int | None = None

    @classmethod
    def of(cls, counts: Counts) -> Self:
        return cls(counts.positive, counts.votes, counts.granules)


@dataclass(frozen=True)
class Holdout:
    """A separate run of a method on training rows, scored on the other rows."""

    order: Sequence[int]
    accuracy: Sequence[float]
    """With each column of `order` and those before it."""
    useful: Sequence[int]
    evidence: Evidence
    rows: int
    """The rows that were scored."""
    folds: int


@dataclass(frozen=True)
class Bound:
    """How far an exact search got. A cost is in the units of its `Costs`."""

    objective: Objective
    found: int
    lower: int
    """No reduct does better than this. It is never above `found`."""
    stopped_by: str | None
    """What ended the search early, perhaps only while it was breaking ties."""

    @property
    def optimal(self) -> bool:
        return self.lower == self.found


@dataclass(frozen=True)
class Selection:
    columns: Sequence[int]
    kept: Measures
    """Of `columns`."""
    full: Measures
    """Of all the columns."""
    steps: Sequence[tuple[int, Measures]]
    """Each column in the order added, later removed or not, with the measures by then."""

    @property
    def tree_order(self) -> Sequence[int] | None:
        """The levels of the paper's tree. If None, they are `columns`, ordered by gain."""
        return None


@dataclass(frozen=True)
class GranuleSelection(Selection):
    coded: CodedTable
    """The table as the search saw it. If it has bins, the measures are those of the bins."""


@dataclass(frozen=True)
class GreedySelection(GranuleSelection):
    tolerance: Fraction
    sample: int | None
    """The rows that were searched on, unless all were."""
    holdout: Holdout | None
    """None if it wasn't asked for, or the table is too short."""

    @property
    def tree_order(self) -> Sequence[int] | None:
        return None if self.tolerance else [column for column, _ in self.steps]


@dataclass(frozen=True)
class ExactSelection(GranuleSelection):
    bound: Bound
    costs: Costs | None


@dataclass(frozen=True)
class RelationSelection(GranuleSelection):
    """Under `--relation`. It has bins, but no granules."""

    relation: "RowRelation"
    bound: Bound | None
    """None for a forward method."""
    costs: Costs | None


@dataclass(frozen=True)
class NeighborhoodSelection(Selection):
    delta: float
    one_sided: bool
    """Whether the columns beat all columns with positive rows that all have one label."""
    bound: Bound | None
    """None for a heuristic."""
    costs: Costs | None
