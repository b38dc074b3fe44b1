"""What every kind of model is. Storing, scoring, export, monitoring and reports know only this.

A model is in the user's own names and values, holds no connection, and can be pickled.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from roughsql.errors import InputError
from roughsql.io.sources.fields import Source
from roughsql.io.sources.style import BLANKS, Form, Style
from roughsql.options import Relating
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.syntax import Constant, Expr
from roughsql.table.concepts.cell import Cell, table_cell
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.concepts.condition import Condition, ConditionSQL, by_column
from roughsql.table.concepts.counts import Counts
from roughsql.table.concepts.findings import Findings
from roughsql.table.concepts.values import label_named
from roughsql.table.related.definitions import Definitions
from roughsql.table.related.links import locations
from roughsql.table.related.source import Joined

MOST_READ = 200
"""Nobody reads the SQL of more rules than this, so it is written to be short instead."""
MOST_REASONS = 20
"""Each reason nests the SQL one level deeper."""


@dataclass(frozen=True)
class Rule:
    """A conjunction, with one condition a column, and its training rows."""

    id: int
    conditions: tuple[Condition, ...]
    counts: Counts


@dataclass(frozen=True)
class Share:
    """The training rows that meet a condition."""

    condition: Condition
    rows: float


@dataclass(frozen=True)
class Ask:
    """What scoring adds to a row, beyond `prediction`, `rule_id`, `confidence` and `status`."""

    label: str | None = None
    """Adds `probability`, of this label. Reasons then push toward it."""
    reasons: int = 0
    """Adds `reason_1`, `reason_2`…"""
    as_text: bool = False
    """Keeps each label's spelling, in place of the decision's type."""
    every_label: bool = False
    """Adds `probability_0`, `probability_1`…, in the order of the labels."""
    score: bool = False
    """Adds `score`, the sum of a scorecard's whole points."""
    reason_text: bool = False
    """Reasons name the bin and its points, and not only the column."""
    bounds: bool = False
    """Adds `at_least` and `at_most`, the labels that the rules of dominance allow."""

    def probabilities(self, labels: Sequence[str]) -> dict[str, str]:
        """The label of each column that holds a probability."""
        every = {f"probability_{k}": label for k, label in enumerate(labels) if self.every_label}
        return every if self.label is None else {"probability": self.label} | every

    @property
    def names(self) -> list[str]:
        """The columns that a user gets, in order."""
        return [
            *("prediction", "rule_id", "confidence", "status"),
            *["score"] * self.score,
            *["at_least", "at_most"] * self.bounds,
            *["probability"] * (self.label is not None),
            *(f"reason_{place}" for place in range(1, self.reasons + 1)),
        ]


@dataclass(frozen=True)
class Scoring:
    """The SQL that scores a row. Working columns have names that start with `roughsql_`."""

    added: Mapping[str, Expr]
    steps: Sequence[Mapping[str, Expr]] = ()
    """The working columns that `added` reads. Each step may read those of the steps before it."""
    key: Expr | None = None
    lookup: Mapping[str, Sequence[Constant]] = field(default_factory=dict)
    """More working columns, as a table of constants. A row takes those whose first is its `key`,
    a whole number from 0. They are in that order."""


def working_names(start: str, columns: Iterable[str]) -> dict[str, str]:
    """A working column for each of the user's, which a reader should know by that name."""
    words = {x: re.sub("[^a-z0-9]+", "_", x.lower())[:30] for x in columns}
    if len(set(words.values())) < len(words):
        words = {column: f"{place}_{word}" for place, (column, word) in enumerate(words.items())}
    return {column: f"roughsql_{start}_{word}" for column, word in words.items()}


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    kind: ClassVar[str]

    decision: str
    decision_type: ValueType
    labels: tuple[str, ...]
    """In sorted order. Empty for a numeric outcome, whose prediction is a mean."""
    columns: tuple[Column, ...]
    """Every column that the model, its findings or its profile speaks of."""
    method: str
    options: Mapping[str, Any]
    source_columns: tuple[str, ...]
    """The training table's other columns than the decision, used or not."""
    reading: Any = None
    """How the training table was read, as a JSON value."""
    findings: Findings | None = None
    profile: Mapping[str, tuple[Share, ...]] = field(default_factory=dict)
    """The effective rows, in training, in groups that part the values of each needed column."""
    unit_weight: float = 1.0
    """The weight that is worth one independent row: Σw²/Σw for survey weights, 1 for counts."""
    unseen: Mapping[str, Condition] = field(default_factory=dict)
    """The values that training never had, in each needed column that can have one. They meet no
    condition: the model's own name none of them. Empty in a model of format 1 or 2."""
    weighting_effect: float = 1.0
    """The rows that were worth one row of evidence, under fractional weights."""
    design_effect: float = 1.0
    """The effective rows that tell as much about the outcome as one independent row."""
    column_effects: Mapping[str, float] = field(default_factory=dict)
    """The same for the spread of each needed column."""
    related: Definitions | None = None
    """Of those of its columns that come from related tables."""

    @property
    @abstractmethod
    def counts(self) -> Counts:
        """Of all the training rows."""

    @property
    @abstractmethod
    def rules(self) -> Sequence[Rule]:
        """In the order of their ids, which run from 1."""

    @abstractmethod
    def conditions(self) -> Iterable[Condition]:
        """Every test that scoring makes."""

    @abstractmethod
    def scoring(self, cells: Mapping[str, Cell], ask: Ask) -> Scoring:
        """The SQL that gives each row what is asked, from its `cells`."""

    @property
    def guarded(self) -> Mapping[str, Condition]:
        """Those of `unseen` that scoring has to test."""
        return self.unseen

    def read_once(self, cells: Mapping[str, Cell]) -> tuple[dict[str, Expr], dict[str, Cell]]:
        """A step that reads each needed column once, and the cells that it leaves."""
        names = working_names("value", (column.name for column in self.needed))
        if len(self.rules) > MOST_READ:
            names = {column: f"roughsql_{place}" for place, column in enumerate(names)}
        read = {x: replace(cells[x], value=q.col(name)) for x, name in names.items()}
        return {name: cells[x].value for x, name in names.items()}, read

    def flagged(self, cells: Mapping[str, Cell]) -> tuple[dict[str, Expr], dict[str, Cell]]:
        """A step that tests each `guarded` column once, and the cells that know its answer."""
        step, found = {}, dict(cells)
        for column, name in working_names("unseen", self.guarded).items():
            step[name] = q.case((self.guarded[column].test(cells[column]), 1), default=0)
            found[column] = replace(cells[column], unseen=q.col(name))
        return step, found

    @property
    def noun(self) -> str:
        """What a sentence calls it."""
        return self.kind

    @property
    def is_numeric(self) -> bool:
        return not self.labels

    @cached_property
    def tests(self) -> dict[str, list[Condition]]:
        """The distinct conditions on each column that has any."""
        return by_column(dict.fromkeys(self.conditions()))

    @cached_property
    def needed(self) -> list[Column]:
        """The columns that new rows must have."""
        return [self.with_form(column) for column in self.columns if column.name in self.tests]

    def with_form(self, column: Column) -> Column:
        """A column, with how it was written in training."""
        return replace(column, form=self._whole_style.forms.get(column.name, Form()))

    @cached_property
    def categories(self) -> dict[str, set[str]]:
        """The categories that the model or its profile names in each needed column."""
        return {name: {v for x in self.watched(name) for v in x.values} for name in self.tests}

    def tested(self, column: str) -> list[Condition]:
        """The conditions that scoring tests on a needed column."""
        return [*self.tests[column], *filter(None, [self.guarded.get(column)])]

    def watched(self, column: str) -> list[Condition]:
        """The model's conditions on a needed column, its profile's, and its unseen values."""
        shares = (share.condition for share in self.profile.get(column, ()))
        return [*self.tests[column], *shares, *filter(None, [self.unseen.get(column)])]

    @property
    def rated_label(self) -> str | None:
        """The label that rates speak of: that of the findings, or else the rarest."""
        if self.findings:
            return self.findings.label
        return min(self.counts.by_label, key=lambda x: (self.counts.share(x), x), default=None)

    @cached_property
    def style(self) -> Style:
        """How the training table was written, with a form for each needed column."""
        return self._whole_style.only(self.tests)

    @cached_property
    def _whole_style(self) -> Style:
        """A model of the first format has no record, only the options that it was given."""
        if self.reading is not None:
            return Style.from_json(self.reading)
        dates = self.options.get("date_format")
        form = Form(decimal=self.options.get("decimal") or "", dates=(dates,) if dates else ())
        marks = tuple(self.options.get("missing", ()))
        return Style(missing=marks, forms=dict.fromkeys(self.tests, form), recorded=False)

    @property
    def missing_marks(self) -> list[str]:
        """The cells that were missing in every column in training."""
        bare = filter(None, [self.style.bare_missing])
        return [*BLANKS * self.style.recorded, *self.style.missing, *bare]

    def read_from(self, source: Source) -> Self:
        """The model, with the record of how its training table was read."""
        names = [*(column.name for column in self.columns), self.decision]
        model = replace(self, reading=source.style.only(names).to_json())
        if not isinstance(source, Joined):
            return model
        used = source.related.only([*self.tests, self.decision, self.options.get("weight", "")])
        options = {**self.options, "related": list(source.related.links)}
        if not isinstance(used.as_of, Column):
            used = replace(used, as_of=None)
        return replace(model, options=options, related=used if used.features else None)

    def places(self, relating: Relating) -> dict[str, Any]:
        """Where each related table that it needs is now. Those that it ignores may be given."""
        if "related" not in self.options:
            relating.refuse_all_but((), "a model that was fitted without --related")
        links = list(self.related.links.values()) if self.related else []
        return locations(links, relating.tables, self.options.get("related", ()))

    def table_cells(self, dialect: Dialect) -> dict[str, Cell]:
        """Cells for a table that can't be looked at, under the alias t."""
        dialect, marks, cells = self.spelling(dialect), self.missing_marks, {}
        for column in self.needed:
            name = column.name
            tells = any(x.tells_missing for x in self.tested(name))
            cells[name] = table_cell(column, self.categories[name], marks, dialect, tells, "t")
        return cells

    def condition_sql(self, dialect: Dialect) -> ConditionSQL:
        """Writes the model's own conditions."""
        tests = (x for name in self.tests for x in self.watched(name))
        dialect = self.spelling(dialect)
        return ConditionSQL(self.needed, tests, self.missing_marks, dialect, self.unseen)

    def spelling(self, dialect: Dialect) -> Dialect:
        return dialect.as_spelled() if self._whole_style.exact_names else dialect

    def findings_sql(self, dialect: Dialect) -> ConditionSQL:
        """Writes the conditions of its drivers and segments."""
        found = self.findings.conditions() if self.findings else ()
        dialect = self.spelling(dialect)
        return ConditionSQL(map(self.with_form, self.columns), found, self.missing_marks, dialect)

    def ask(
        self, label: Any, reasons: int, as_text: bool = False, reason_text: bool = False
    ) -> Ask:
        """What a user's --label and --reasons ask for."""
        if not 0 <= reasons <= MOST_REASONS:
            raise InputError(f"--reasons takes a number from 0 to {MOST_REASONS}, not {reasons}.")
        if reason_text and not reasons:
            raise InputError("--reason-text needs --reasons, such as --reasons 4.")
        label = None if label is None else self.label_named(label)
        return Ask(label, reasons, as_text, reason_text=reason_text)

    def label_named(self, wanted: Any) -> str:
        if self.is_numeric:
            raise InputError(f"--label doesn't apply: {self.decision!r} is a number. Leave it out.")
        return label_named(self.labels, wanted)

    def label_value(self, label: str) -> str | int | float | bool:
        """A label in the decision's type. A date stays text, for SQL to cast."""
        match self.decision_type:
            case ValueType.BOOLEAN:
                return label == "true"
            case ValueType.INTEGER:
                return int(label)
            case ValueType.NUMBER:
                return float(label)
            case _:
                return label
