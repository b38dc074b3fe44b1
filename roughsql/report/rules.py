"""The result of `rules`."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from typing import TYPE_CHECKING, Any, Self

from roughsql.errors import InputError
from roughsql.models.model import Model
from roughsql.models.scorecard.bins import bin_tables, information_value
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.tables.format_4 import rules_table
from roughsql.models.tree.model import Tree
from roughsql.report.base import Report
from roughsql.report.document import Document, Note, Text
from roughsql.report.numbers import percent, plural, rows_text
from roughsql.report.phrases import Outcome
from roughsql.report.sections.rules import rule_sections
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.engines.registry import dialect_named
from roughsql.table.concepts.counts import whole

if TYPE_CHECKING:
    import pyarrow as pa

CLASSIC = ("column", "events", "rate", "woe", "information_value")
"""What a bin has in a file of rules, beyond what a rule has."""


@dataclass(frozen=True)
class RuleRow:
    """A row of the stored table of rules. What doesn't apply to the model is None."""

    rule_id: int
    conditions: str
    conditions_sql: str
    label: str | None
    support: float
    confidence: float | None
    length: int
    region: str | None
    direction: str | None = None
    status: str | None = None
    probability: float | None = None
    points: float | None = None
    estimate: float | None = None
    mean: float | None = None
    deviation: float | None = None


@dataclass(frozen=True)
class Rules(Report):
    """A list of rules, in the order of their ids."""

    model: Model = field(repr=False, compare=False)
    rules: list[RuleRow]
    base: list[RuleRow]
    """A scorecard's base score, as rule 0."""
    label: str | None = None
    """The label that was asked for."""
    dialect: str = field(default="duckdb", repr=False)

    @classmethod
    def of(
        cls,
        model: Model,
        dialect: Dialect,
        label: Any,
        min_support: float,
        min_confidence: float,
        limit: int | None,
    ) -> Self:
        if min_confidence and model.is_numeric:
            raise InputError(f"--min-confidence doesn't apply: {model.decision!r} is a number.")
        label = None if label is None else model.label_named(label)
        every = [RuleRow(**cells) for cells in rules_table(model, dialect, label)]
        base = [rule for rule in every if rule.rule_id == 0]
        kept = [
            rule
            for rule in every[len(base) :]
            if rule.support >= min_support and (rule.confidence or 0) >= min_confidence
        ]
        ids = set(list(dict.fromkeys(rule.rule_id for rule in kept))[:limit])
        return cls(model, [rule for rule in kept if rule.rule_id in ids], base, label, dialect.name)

    @property
    def decision(self) -> str:
        return self.model.decision

    @property
    def total(self) -> int:
        """The model's rules, before any filter."""
        return len(self.model.rules)

    @property
    def rows(self) -> float:
        return self.model.counts.rows

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[RuleRow]:
        return iter(self.rules)

    def __getitem__(self, place: int) -> RuleRow:
        return self.rules[place]

    def to_arrow(self) -> "pa.Table":
        """The rules after any base score, without the columns that don't apply.

        A whole scorecard of two labels has a row for each of its `bins`, with or without a rule.
        """
        import pyarrow as pa

        rows = [asdict(rule) for rule in (*self.base, *self.rules)]
        if len(self) == self.total and (bins := self.bins):
            binned = {x["rule_id"] for x in bins}
            shared = {"label": rows[0]["label"], "length": 1}
            lines = [shared | x | {"support": x["rows"], "confidence": x["rate"]} for x in bins]
            rows = [rows[0], *lines, *(x for x in rows[1:] if x["rule_id"] not in binned)]
        names = [*(x.name for x in fields(RuleRow)), *CLASSIC]
        columns = {name: [row.get(name) for row in rows] for name in names}
        if isinstance(self.model, Scorecard) and self.model.card.scale:
            columns["points"] = [round(row["points"]) for row in rows]
        return pa.table({x: cells for x, cells in columns.items() if set(cells) != {None}})

    @property
    def bins(self) -> list[dict[str, Any]]:
        """The classic table of a scorecard of two labels: every bin of every column."""
        model = self.model
        if not (isinstance(model, Scorecard) and len(model.labels) == 2):
            return []
        label = model.card.label if self.label is None else self.label
        sql, ids = model.condition_sql(dialect_named(self.dialect)), [x.rule_id for x in self]
        return [
            {
                "column": column,
                "rule_id": x.rule and x.rule.id,
                "conditions": f"{column} was never seen in training"
                if x.is_unseen
                else " or ".join(
                    test.without(model.unseen.get(column)).text for test in x.conditions
                ),
                "conditions_sql": sql.unseen(column) if x.is_unseen else sql.any_of(*x.conditions),
                "points": model.points_by_label(x.points, label)[label],
                "rows": whole(round(x.rows, 9)),
                "events": x.events,
                "rate": x.rate if x.rows else None,
                "region": None if not x.rows else "boundary" if 0 < x.rate < 1 else "positive",
                "woe": x.woe,
                "information_value": information_value(bins),
            }
            for column, bins in bin_tables(model, model.card, ids, label).items()
            if column is not None
            for x in bins
        ]

    def to_dict(self) -> dict[str, Any]:
        rules, base = list(map(asdict, self.rules)), list(map(asdict, self.base))
        sizes = {"total": self.total, "rows": self.rows}
        return {"decision": self.decision, "rules": rules, "base": base, "bins": self.bins, **sizes}

    def document(self) -> Document:
        model, ids = self.model, list(dict.fromkeys(rule.rule_id for rule in self))
        count = plural(self.total, "rule")
        count = f"{len(ids):,} of {count}" if len(ids) < self.total else count
        share = percent(sum(rule.support for rule in self) / self.rows)
        rows = f"covering {share} of" if isinstance(model, Tree) else "from"
        rows += f" {rows_text(self.rows)}"
        outcome, notes = Outcome.of(model, self.label), []
        is_minority = all(x.counts.share(self.label or "") <= 0.5 for x in model.rules)
        if self.label is not None and is_minority and not (ids or self.base):
            advice = "To rank rows by its probability, use predict --label."
            notes.append(Note.of(f"{self.label} is a minority in every rule.", advice))
        return Document(
            f"The rules for {self.decision}",
            [Text("", "lead", f"{count} for {self.decision}, {rows}.")],
            rule_sections(model, outcome, dialect_named(self.dialect), ids),
            notes,
        )
