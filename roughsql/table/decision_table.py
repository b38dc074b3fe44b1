"""A decision table: condition attributes and a label for each row. The rows stay in the engine."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from roughsql.engines.base import Engine
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Relation
from roughsql.sources.fields import Kind, Source

FEW_VALUES = 10
"""An ordered column with more values than this is binned."""


@dataclass(frozen=True)
class Attribute:
    """A condition column. The range fields describe ordered kinds only."""

    name: str
    kind: Kind
    missing: bool = False
    """Whether some row has no value."""
    low: float = 0.0
    high: float = 0.0
    """The least and the greatest finite value."""
    infinite: bool = False
    whole: bool = False
    distinct: int | None = None
    """The number of values, where it has been counted. It always is for NOMINAL."""


@dataclass(frozen=True)
class Label:
    value: str | float
    """The label as `Field.read` gives it."""
    text: str
    """The label as the user writes it."""
    rows: int


@dataclass(frozen=True)
class DecisionTable:
    """Attributes and labels are known by their index.

    Attributes are sorted by name and labels by value, so the lowest index wins a last tie, and
    nothing depends on the order of the source's rows or columns.
    """

    source: Source
    engine: Engine
    relation: Relation
    """Columns: `value(i)` for each attribute, the label's index `y`, and a weight `w`."""
    attributes: tuple[Attribute, ...]
    decision: str
    decision_kind: Kind
    labels: tuple[Label, ...]
    keep: tuple[int, ...]
    """The attributes that start every search and stay in its result."""
    set_aside: Mapping[str, str]
    """The reason for each source column that is neither an attribute nor the decision."""
    unlabelled: int
    """Rows left out because they have no decision."""

    @property
    def rows(self) -> int:
        return sum(label.rows for label in self.labels)

    @property
    def columns(self) -> range:
        return range(len(self.attributes))

    def names(self, columns: Iterable[int]) -> list[str]:
        return [self.attributes[column].name for column in columns]


def value_name(column: int) -> str:
    return f"v{column}"


def value(column: int) -> Expr:
    """An attribute's value in `DecisionTable.relation`: text if nominal, else a number."""
    return q.col(value_name(column))
