"""A rule set's own tables."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from roughsql.models.rules.model import RuleSet
from roughsql.models.rules.rule import DecisionRule
from roughsql.models.tables.conditions import Conjunctions, grouped
from roughsql.models.tables.counts import (
    RULE_COUNTS,
    counts_records,
    read_counts,
    rule_cells,
)
from roughsql.models.tables.records import Record, Records, Schema
from roughsql.table.concepts.condition import ConditionSQL
from roughsql.table.concepts.counts import Counts, whole

SCHEMAS: dict[str, Schema] = {
    "labels": {"label": str, "row_count": whole, "place": int},
    "counts": RULE_COUNTS,
    "rules": {
        "rule_id": int,
        "conditions": str,
        "conditions_sql": str,
        "label": str,
        "direction": str,
        "support": whole,
        "confidence": float,
        "length": int,
        "region": str,
    },
}


def rule_records(model: RuleSet, sql: ConditionSQL, only: str | None = None) -> list[Record]:
    return [
        rule_cells(rule, sql)
        | {
            "label": rule.label,
            "direction": rule.direction,
            "confidence": rule.right(model.order) / rule.counts.rows,
            "region": "boundary" if rule.has_exceptions(model.order) else "positive",
        }
        for rule in model.rules
        if only in (None, rule.label)
    ]


def write(model: RuleSet, records: Records, conjunctions: Conjunctions, sql: ConditionSQL) -> None:
    records["model"][0]["certain_from"] = model.certain_from
    places = {label: place for place, label in enumerate(model.order, 1)}
    records["labels"] = [
        {
            "label": label,
            "row_count": model.counts.by_label.get(label, 0),
            "place": places.get(label),
        }
        for label in model.labels
    ]
    records["rules"], records["counts"] = rule_records(model, sql), []
    for rule in model.rules:
        conjunctions.add("rules", rule.id, rule.conditions)
        records["counts"] += counts_records("rule_id", rule.id, rule.counts)


def read(records: Records, conjunctions: Conjunctions, common: Mapping[str, Any]) -> RuleSet:
    counts = grouped(records["counts"], "rule_id")
    members = tuple(
        DecisionRule(
            id_ := cells["rule_id"],
            conjunctions.of("rules", id_),
            read_counts(cells | {"mean": None, "deviation": None}, counts[id_]),
            cells["label"],
            cells["direction"],
        )
        for cells in sorted(records["rules"], key=itemgetter("rule_id"))
    )
    ranked = sorted((x for x in records["labels"] if x["place"]), key=itemgetter("place"))
    return RuleSet(
        **common,
        everyone=Counts.of_labels({x["label"]: x["row_count"] for x in records["labels"]}),
        members=members,
        order=tuple(x["label"] for x in ranked),
        certain_from=records["model"][0]["certain_from"],
    )
