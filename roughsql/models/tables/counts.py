"""A rule or a node and its training rows, as cells of its own row and rows of `counts`."""

from collections.abc import Iterable

from roughsql.models.model import Rule
from roughsql.models.tables.records import Record, Schema
from roughsql.table.concepts.condition import ConditionSQL, conjunction_text
from roughsql.table.concepts.counts import Counts, whole

RULE_COUNTS: Schema = {"rule_id": int, "label": str, "row_count": whole}


def rule_cells(rule: Rule, sql: ConditionSQL) -> Record:
    """What the table `rules` says of a rule in every kind of model."""
    return counts_cells(rule.counts) | {
        "rule_id": rule.id,
        "conditions": conjunction_text(rule.conditions),
        "conditions_sql": sql(*rule.conditions),
        "length": len(rule.conditions),
    }


def counts_cells(counts: Counts) -> Record:
    figures = counts.rows, counts.region, counts.mean, counts.deviation
    return dict(zip(("support", "region", "mean", "deviation"), figures, strict=True))


def counts_records(key: str, id_: int, counts: Counts) -> list[Record]:
    return [{key: id_, "label": x, "row_count": rows} for x, rows in counts.by_label.items()]


def read_counts(cells: Record, counted: Iterable[Record]) -> Counts:
    by_label = {row["label"]: row["row_count"] for row in counted}
    return Counts(cells["support"], by_label, cells["mean"], cells["deviation"])
