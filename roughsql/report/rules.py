"""The result of `rules`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from itertools import groupby
from typing import TYPE_CHECKING, Any, Self

from roughsql.errors import InputError
from roughsql.models.model import Model
from roughsql.models.scorecard.card import ScoreRule
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.tables.format_4 import rules_table
from roughsql.models.tree.model import Tree
from roughsql.report.blocks import (
    Block,
    Grid,
    Paragraph,
    Report,
    amount,
    percent,
    plural,
    rows_figure,
    rows_text,
)
from roughsql.report.findings import rate_text
from roughsql.sql.engines.dialect import Dialect

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Rule:
    """A row of the stored table of rules. What doesn't apply to the model is None."""

    rule_id: int
    conditions: str
    conditions_sql: str
    label: str | None
    support: float
    confidence: float | None
    length: int
    region: str | None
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
    rules: list[Rule]
    base: list[Rule]
    """A scorecard's base score, as rule 0."""
    label: str | None = None
    """The label that was asked for."""

    @classmethod
    def of(
        cls,
        model: Model,
        dialect: Dialect,
        label: Any = None,
        min_support: float = 0,
        min_confidence: float = 0.0,
        limit: int | None = None,
    ) -> Self:
        if not 0 <= min_confidence <= 1:
            raise InputError(f"--min-confidence takes a share from 0 to 1, not {min_confidence:g}.")
        if min_support < 0 or (limit or 0) < 0:
            raise InputError("--min-support and --limit take a number of 0 or more.")
        if min_confidence and model.is_numeric:
            raise InputError(f"--min-confidence doesn't apply: {model.decision!r} is a number.")
        label = None if label is None else model.label_named(label)
        every = [Rule(**cells) for cells in rules_table(model, dialect, label)]
        base = [rule for rule in every if rule.rule_id == 0]
        kept = [
            rule
            for rule in every[len(base) :]
            if rule.support >= min_support and (rule.confidence or 0) >= min_confidence
        ]
        ids = set(list(dict.fromkeys(rule.rule_id for rule in kept))[:limit])
        return cls(model, [rule for rule in kept if rule.rule_id in ids], base, label)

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

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, place: int) -> Rule:
        return self.rules[place]

    def to_arrow(self) -> "pa.Table":
        """The rules after any base score, without the columns that don't apply."""
        import pyarrow as pa

        rules = [*self.base, *self.rules]
        columns = {x.name: [getattr(rule, x.name) for rule in rules] for x in fields(Rule)}
        return pa.table({x: cells for x, cells in columns.items() if set(cells) != {None}})

    def to_dict(self) -> dict[str, Any]:
        rules, base = list(map(asdict, self.rules)), list(map(asdict, self.base))
        sizes = {"total": self.total, "rows": self.rows}
        return {"decision": self.decision, "rules": rules, "base": base, **sizes}

    def blocks(self) -> list[Block]:
        model, ids = self.model, list(dict.fromkeys(rule.rule_id for rule in self))
        count = plural(self.total, "rule")
        count = f"{len(ids):,} of {count}" if len(ids) < self.total else count
        if self.base:
            title = f"{count} for {self.decision}, from {rows_text(self.rows)}."
            return [Paragraph([title], bold=True), *rule_blocks(model, ids, self.label)]
        share = percent(sum(rule.support for rule in self) / self.rows)
        title = f"{count} for {self.decision}, covering {share} of {rows_text(self.rows)}."
        blocks: list[Block] = [Paragraph([title], bold=True)]
        if ids:
            return [*blocks, *rule_blocks(model, ids, self.label)]
        if self.label is not None and not any(
            x.counts.share(self.label) > 0.5 for x in model.rules
        ):
            hint = f"{self.label} is a minority in every rule. To rank rows by its probability, use"
            blocks.append(Paragraph([f"{hint} predict --label."]))
        return blocks


def rule_blocks(
    model: Model, ids: Sequence[int], label: str | None = None, title: str = ""
) -> list[Block]:
    """The rules with these ids. Rates speak of `label`, or else of the model's own."""
    if isinstance(model, Scorecard):
        return _scorecard_blocks(model, ids, label, title)
    assert isinstance(model, Tree)
    return [_tree_grid(model, ids, label or shown_label(model), title)]


def shown_label(model: Model) -> str | None:
    """The label whose rate a rule's line shows. With more than two, none stands out."""
    return model.findings.label if model.findings and len(model.labels) == 2 else None


def _tree_grid(tree: Tree, ids: Sequence[int], label: str | None, title: str) -> Grid:
    leaves = [tree.leaves[id_ - 1] for id_ in ids]
    if tree.is_numeric:
        rows = [
            [str(x.id), amount(x.estimate or 0), rows_figure(x.support), x.conditions]
            for x in leaves
        ]
        return Grid(["rule", tree.decision, "rows", "when"], rows, ">>><", title)
    rows = [
        [
            *(str(x.id), x.label or "", rows_figure(x.support)),
            percent(x.counts.share(label or x.label or "")),
            x.conditions,
        ]
        for x in leaves
    ]
    share = "confidence" if label is None else f"rate of {label}"
    return Grid(["rule", tree.decision, "rows", share, "when"], rows, "><>><", title)


def _scorecard_blocks(
    model: Scorecard, ids: Sequence[int], label: str | None, title: str
) -> list[Block]:
    """A table of points by bin for each column, then the rules on several columns."""
    card, rated = model.card, label or model.card.label
    has_rates = model.is_numeric or rated is not None

    def points(vector: Sequence[float]) -> str:
        by_label = model.points_by_label(vector, label)
        if model.is_numeric:
            return f"{'+' * (vector[0] > 0)}{amount(vector[0])}"
        if has_rates:
            return f"{by_label[rated]:+.2f}"
        return ", ".join(f"{name} {x:+.2f}" for name, x in by_label.items() if x) or "0"

    def line(rule: ScoreRule) -> list[str]:
        rate = [rate_text(rule.counts.rate(rated), rated)] * has_rates
        when = " and ".join(x.text for x in rule.conditions) or "(base score)"
        return [str(rule.id), points(rule.points), rows_figure(rule.counts.rows), *rate, when]

    def column_of(rule: ScoreRule) -> str | None:
        return rule.conditions[0].column if len(rule.conditions) == 1 else None

    header = [
        "rule",
        "points",
        "rows",
        *[f"rate of {rated}" if rated else "mean"] * has_rates,
        "when",
    ]
    rows = [line(ScoreRule(0, (), card.counts, card.base))]
    for column, group in groupby((card.rules[id_ - 1] for id_ in ids), column_of):
        shown = list(group)
        rows += [[""] * len(header), *map(line, shown)]
        rest = card.counts.rows - sum(rule.counts.rows for rule in shown)
        is_whole = len(shown) == sum(column_of(rule) == column for rule in card.rules)
        if column is not None and is_whole and rest >= 0.5:
            cells = [_rate_of_the_rest(model, shown, rated, rest)] * has_rates
            rows.append(["", "0", rows_figure(rest), *cells, f"any other {column}"])
    if model.is_numeric:
        meaning = "the prediction"
    else:
        meaning = f"the log odds of {rated}" if card.label else "each label's score, in log odds"
    note = Paragraph([f"Add up the points of every rule that a row meets: the sum is {meaning}."])
    return [note, Grid(header, rows, ">>>><" if has_rates else "><><", title)]


def _rate_of_the_rest(
    model: Model, bins: Sequence[ScoreRule], label: str | None, rest: float
) -> str:
    inside = sum(rule.counts.rows * rule.counts.rate(label) for rule in bins)
    rate = (model.counts.rows * model.counts.rate(label) - inside) / rest
    return rate_text(rate if label is None else round(rate, 9) + 0.0, label)
