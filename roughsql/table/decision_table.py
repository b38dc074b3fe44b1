"""A decision table: condition attributes and an outcome for each row. Rows stay in the engine."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind, Source
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.pruning import Pruner, pruner
from roughsql.sql.syntax import Expr, Relation

if TYPE_CHECKING:
    from roughsql.table.identifiers import Identifier

FEW_VALUES = 10
"""An ordered column with more values than this is binned."""

GROUP, TIME, RECORDS = "group_key", "time_key", "records"
"""The columns that a relation may carry for the splitter: see `DecisionTable.carried`."""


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
    """Whether some value lies beyond those: an infinity, or the stand-in of a word."""
    whole: bool = False
    distinct: int | None = None
    """The number of values, where it has been counted. It always is for NOMINAL."""
    integer: bool = False
    """Whether its cells have an integer type. Those of other ordered columns are DOUBLE."""
    cuts: tuple[float, ...] = ()
    """The user's own cuts, rising. A value at a cut belongs below it."""
    special: tuple[float, ...] = ()
    """The user's codes among its numbers, which stand outside their order."""
    words: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The words among its numbers, such as <LOD, with the number that stands in for each."""


@dataclass(frozen=True)
class Label:
    value: str | float
    """The label as `Field.read` gives it."""
    text: str
    """The label as the user writes it."""
    rows: int


@dataclass(frozen=True)
class Total:
    """The rows of a numeric decision, and the sum of their values."""

    rows: int = 0
    sum: float = 0.0

    @property
    def mean(self) -> float:
        # The last digits of a sum of doubles depend on the order of the rows.
        return float(f"{self.sum / self.rows:.12g}") if self.rows else 0.0


@dataclass(frozen=True)
class DecisionTable:
    """Attributes and labels are known by their index.

    Attributes are sorted by name and labels by value, so the lowest index wins a last tie, and
    nothing depends on the order of the source's rows or columns. Every count of rows is a sum of
    `w`.
    """

    source: Source
    engine: Engine
    relation: Relation
    """Columns: `value(i)` for each attribute; `y`, the label's index or a DOUBLE if `numeric`;
    the weight `w`, a BIGINT above 0; and those in `carried`."""
    attributes: tuple[Attribute, ...]
    decision: str
    decision_kind: Kind
    labels: tuple[Label, ...]
    """Empty if the decision is a number."""
    keep: tuple[int, ...]
    """The attributes that start every search and stay in its result."""
    set_aside: Mapping[str, str]
    """The reason for each source column that is neither an attribute nor the decision."""
    unlabelled: int
    """Rows left out because they have no decision. Fractional weights count as 1 here."""
    total: Total = Total()
    """For a numeric decision."""
    identifiers: Mapping[str, "Identifier"] = field(default_factory=dict)
    estimated: bool = False
    """Whether the attributes were measured on a sample. Then a row may hold a value that is
    missing, unseen or out of range, whatever its attribute says."""
    weight: str | None = None
    """The column that --weight names."""
    fractional: bool = False
    """Whether `w` is a fixed-point weight. Otherwise it is a number of equal rows."""
    scale: float = 1.0
    """The user's weight that one unit of `w` stands for."""
    weighting_efficiency: float = 1.0
    """Kish's effective number of rows, for each unit of `w`."""
    design_effect: float = 1.0
    """How many rows tell as much as one independent row. `folds.deal` measures it."""
    group: Attribute | None = None
    """The column whose rows are held out together: --group, a repeated identifier, or in a sample
    the key of its cases."""
    shared: tuple[str, ...] = ()
    """If the group is such a key, the columns in which a case's rows agree."""
    parted: tuple[int, ...] = ()
    """In a sample, the key of any cases that are no group, and that the folds may part."""
    time: Attribute | None = None

    @property
    def numeric(self) -> bool:
        return not self.labels

    @property
    def rows(self) -> int:
        return self.total.rows if self.numeric else sum(label.rows for label in self.labels)

    @property
    def mean(self) -> float:
        """Of a numeric decision."""
        return self.total.mean

    @property
    def efficiency(self) -> float:
        """The independent rows that one unit of `w` is worth."""
        return self.weighting_efficiency / self.design_effect

    @property
    def columns(self) -> range:
        return range(len(self.attributes))

    @property
    def carried(self) -> list[str]:
        """The further columns of `relation`: the cells of `group` and of `time`, and with
        fractional weights the number of equal rows among which `w` is shared."""
        wanted = {GROUP: self.group, TIME: self.time, RECORDS: self.fractional}
        return [name for name, there in wanted.items() if there]

    def names(self, columns: Iterable[int]) -> list[str]:
        return [self.attributes[column].name for column in columns]

    def select(self, reading: Iterable[Expr]) -> Relation:
        """`relation`, spelled with only the columns that these expressions read."""
        return self._pruner(reading)

    def only(self, columns: Iterable[int]) -> Self:
        """The table with just these attributes, numbered anew in their old order."""
        kept = sorted(set(columns))
        items = [q.named(value(old), value_name(new)) for new, old in enumerate(kept)]
        items += q.cols(["y", "w", *self.carried])
        return replace(
            self,
            relation=q.subquery(q.select(items, self.select(items))),
            attributes=tuple(self.attributes[column] for column in kept),
            keep=tuple(kept.index(column) for column in self.keep if column in kept),
        )

    def recounted(self, relation: Relation, engine: Engine | None = None) -> Self:
        """The table with other rows, which one statement counts."""
        moved = replace(self, relation=relation, engine=engine or self.engine)
        return moved.with_totals(moved.totals_by([]).get((), {}))

    def totals_by(self, keys: Sequence[Expr]) -> dict[tuple[int, ...], dict[int, Total]]:
        """For each value of the keys, the total of each label, or of all numbers as label 0."""
        y, w = q.cols(["y", "w"])
        label, summed = (q.bigint(0), y * w) if self.numeric else (y, q.lit(0))
        cells = [*keys, q.named(label, "y"), w, q.named(summed, "x")]
        sums = [q.total(w), exp.Sum(this=q.col("x"))]
        query = q.grouped([*keys, y], sums, q.select(cells, self.select(cells)))
        found: dict[tuple[int, ...], dict[int, Total]] = {}
        for *key, index, rows, total in self.engine.fetch(query):
            found.setdefault(tuple(key), {})[index] = Total(rows, float(total))
        return found

    def with_totals(self, totals: Mapping[int, Total]) -> Self:
        if self.numeric:
            return replace(self, total=totals.get(0, Total()))
        counted = (replace(x, rows=totals.get(y, Total()).rows) for y, x in enumerate(self.labels))
        return replace(self, labels=tuple(counted))

    def require_classes(self, subject: str) -> None:
        """`subject` is what can't explain a number, such as `--method gain`."""
        if self.numeric:
            raise InputError(
                f"The decision {self.decision!r} is a number that looks continuous, and {subject}"
                f" needs classes. Make some with --cuts {self.decision}={self.mean:.3g} (or more"
                " cuts, with commas between), pass it to --nominal if each value really is a"
                " class, or choose another column with --decision."
            )

    def require_whole_weights(self, subject: str) -> None:
        if self.fractional:
            raise InputError(
                f"--weight {self.weight!r} has fractions, and {subject} counts whole rows."
                " Round the weights, or leave --weight out."
            )

    @cached_property
    def _pruner(self) -> Pruner:
        return pruner(self.relation)


def value_name(column: int) -> str:
    return f"v{column}"


def value(column: int) -> Expr:
    """An attribute's value in `DecisionTable.relation`: text if nominal, else a number."""
    return q.col(value_name(column))
