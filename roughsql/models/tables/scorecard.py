"""A scorecard's own tables. The base score is rule 0, which every row meets."""

import json
from collections.abc import Mapping
from typing import Any

from roughsql.models.scorecard.card import Card, ScoreRule
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.tables.conditions import Conjunctions, grouped
from roughsql.models.tables.counts import counts_cells, counts_records, read_counts
from roughsql.models.tables.records import Record, Records, Schema, as_json
from roughsql.table.concepts.condition import ConditionSQL, conjunction_text
from roughsql.table.concepts.counts import whole

SCHEMAS: dict[str, Schema] = {
    "counts": {"rule_id": int, "label": str, "row_count": whole},
    "rules": {
        "rule_id": int,
        "conditions": str,
        "conditions_sql": str,
        "label": str,
        "points": float,
        "support": whole,
        "confidence": float,
        "length": int,
        "region": str,
        "mean": float,
        "deviation": float,
    },
}


def rule_records(model: Scorecard, sql: ConditionSQL, only: str | None = None) -> list[Record]:
    """One for each rule and each label that it gives points. The base has one for every label."""
    records = []
    for rule in _with_base(model.card):
        given = list(model.points_by_label(rule.points, only).items())
        if rule.id:
            given = [pair for pair in given if pair[1]] or given[: only is None]
        records += [
            {
                "rule_id": rule.id,
                "conditions": conjunction_text(rule.conditions),
                "conditions_sql": sql(*rule.conditions),
                "label": label,
                "points": points,
                "confidence": None if label is None else rule.counts.share(label),
                "length": len(rule.conditions),
                **counts_cells(rule.counts),
            }
            for label, points in given
        ]
    return records


def write(
    model: Scorecard, records: Records, conjunctions: Conjunctions, sql: ConditionSQL
) -> None:
    records["model"][0]["certain_from"] = model.card.certain_from
    for cells in records["columns"]:
        if points := model.card.unseen_points.get(cells["column_name"]):
            cells["unseen_points"] = as_json(model.points_by_label(points))
    records["rules"], records["counts"] = rule_records(model, sql), []
    for rule in _with_base(model.card):
        conjunctions.add("rules", rule.id, rule.conditions, rule.shares)
        records["counts"] += counts_records("rule_id", rule.id, rule.counts)


def read(records: Records, conjunctions: Conjunctions, common: Mapping[str, Any]) -> Scorecard:
    counts, rules, labels = grouped(records["counts"], "rule_id"), [], common["labels"]
    label = None if len(labels) > 2 else records["rules"][0]["label"]
    for id_, rows in sorted(grouped(records["rules"], "rule_id").items()):
        by_label = {row["label"]: row["points"] for row in rows}
        points = tuple(by_label.get(x, 0.0) for x in (labels if len(labels) > 2 else [label]))
        counted, shares = read_counts(rows[0], counts[id_]), conjunctions.shares_of("rules", id_)
        rules.append(ScoreRule(id_, conjunctions.of("rules", id_), counted, points, shares))
    base, *others = rules
    unseen_points = {
        cells["column_name"]: tuple(map(json.loads(cells["unseen_points"]).get, labels))
        for cells in records["columns"]
        if cells["unseen_points"]
    }
    certain_from = records["model"][0]["certain_from"]
    card = Card(base.points, tuple(others), base.counts, label, certain_from, unseen_points)
    return Scorecard(**common, card=card)


def _with_base(card: Card) -> list[ScoreRule]:
    return [ScoreRule(0, (), card.counts, card.base), *card.rules]
