"""The result of `rules`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

from roughsql.engines.dialect import Dialect
from roughsql.errors import InputError
from roughsql.models.tables import rule_row
from roughsql.models.tree.model import Tree as Model
from roughsql.report.blocks import Block, Grid, Paragraph, Report, percent, plural

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Rule:
    """A leaf. Its fields are the columns of the stored table of rules."""

    rule_id: int
    conditions: str
    conditions_sql: str
    label: str
    support: int
    confidence: float
    length: int
    region: str


@dataclass(frozen=True)
class Rules(Report):
    """A list of rules, the strongest first."""

    decision: str
    rules: list[Rule]
    total: int
    """The model's rules, before any filter."""
    rows: int

    @classmethod
    def of(
        cls,
        model: Model,
        dialect: Dialect,
        label: Any = None,
        min_support: int = 0,
        min_confidence: float = 0.0,
        limit: int | None = None,
    ) -> Self:
        if not 0 <= min_confidence <= 1:
            raise InputError(f"--min-confidence takes a share from 0 to 1, not {min_confidence:g}.")
        if min_support < 0 or (limit or 0) < 0:
            raise InputError("--min-support and --limit take a number of 0 or more.")
        labels = set(model.labels) if label is None else {model.label_named(label)}
        leaves = [
            leaf
            for leaf in model.leaves
            if leaf.label in labels
            and leaf.support >= min_support
            and leaf.confidence >= min_confidence
        ]
        sql = model.condition_sql(dialect)
        rules = [Rule(*rule_row(leaf, sql(*leaf.intent))) for leaf in leaves[:limit]]
        return cls(model.decision, rules, len(model.leaves), model.root.support)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, place: int) -> Rule:
        return self.rules[place]

    def to_arrow(self) -> "pa.Table":
        import pyarrow as pa

        return pa.table({key: [getattr(r, key) for r in self] for key in Rule.__annotations__})

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> list[Block]:
        count = plural(self.total, "rule")
        if len(self) < self.total:
            count = f"{len(self):,} of {count}"
        share = percent(sum(rule.support for rule in self) / self.rows)
        title = f"{count} for {self.decision}, covering {share} of {plural(self.rows, 'row')}."
        rows = [(r.rule_id, r.label, r.support, r.confidence, r.conditions) for r in self]
        return [Paragraph([title], bold=True), *([rule_grid(self.decision, rows)] if rows else [])]


def rule_grid(
    decision: str, rules: Sequence[tuple[int, str, int, float, str]], title: str = ""
) -> Grid:
    rows = [
        [str(id_), label, f"{support:,}", percent(confidence), conditions]
        for id_, label, support, confidence, conditions in rules
    ]
    return Grid(["rule", decision, "rows", "confidence", "when"], rows, "><>><", title)
