"""A scorecard's own tables. The base score is rule 0, which every row meets."""

import json
from collections.abc import Mapping
from typing import Any

from roughsql.models.scorecard.card import Card, ScoreRule
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.scorecard.scale import PointScale
from roughsql.models.tables.conditions import Conjunctions, grouped
from roughsql.models.tables.counts import (
    RULE_COUNTS,
    counts_records,
    read_counts,
    rule_cells,
)
from roughsql.models.tables.records import Record, Records, Schema, as_json
from roughsql.table.concepts.condition import ConditionSQL
from roughsql.table.concepts.counts import whole

SCHEMAS: dict[str, Schema] = {
    "counts": RULE_COUNTS,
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
SCALE = [f"scale_{name}" for name in PointScale._fields]
"""The columns of the model's own row that hold `--points`."""


def rule_records(model: Scorecard, sql: ConditionSQL, only: str | None = None) -> list[Record]:
    """One for each rule and each label that it gives points. The base has one for every label."""
    records = []
    for rule in _with_base(model.card):
        given = list(model.points_by_label(rule.points, only).items())
        if rule.id:
            given = [pair for pair in given if pair[1]] or given[: only is None]
        records += [
            {
                "label": label,
                "points": points,
                "confidence": None if label is None else rule.counts.share(label),
                **rule_cells(rule, sql),
            }
            for label, points in given
        ]
    return records


def write(
    model: Scorecard, records: Records, conjunctions: Conjunctions, sql: ConditionSQL
) -> None:
    card, [summary] = model.card, records["model"]
    summary |= {"certain_from": card.certain_from, "folds": card.folds or None}
    summary |= dict(zip(SCALE, card.scale or (), strict=False))
    for cells in records["columns"]:
        cells["folds_entered"] = card.entered.get(cells["column_name"])
        if points := card.unseen_points.get(cells["column_name"]):
            cells["unseen_points"] = as_json(model.points_by_label(points))
    records["rules"], records["counts"] = rule_records(model, sql), []
    for rule in _with_base(model.card):
        conjunctions.add("rules", rule.id, rule.conditions, rule.shares)
        records["counts"] += counts_records("rule_id", rule.id, rule.counts)


def read(records: Records, conjunctions: Conjunctions, common: Mapping[str, Any]) -> Scorecard:
    counts, rules, labels = grouped(records["counts"], "rule_id"), [], common["labels"]
    label = None if len(labels) > 2 else records["rules"][0]["label"]
    scored = labels if len(labels) > 2 else [label]
    for id_, rows in sorted(grouped(records["rules"], "rule_id").items()):
        by_label = {row["label"]: row["points"] for row in rows}
        points = tuple(by_label.get(x, 0.0) for x in scored)
        counted, shares = read_counts(rows[0], counts[id_]), conjunctions.shares_of("rules", id_)
        rules.append(ScoreRule(id_, conjunctions.of("rules", id_), counted, points, shares))
    base, *others = rules
    unseen_points = {
        cells["column_name"]: tuple(map(json.loads(cells["unseen_points"]).get, scored))
        for cells in records["columns"]
        if cells["unseen_points"]
    }
    [summary], described = records["model"], records["columns"]
    card = Card(
        *(base.points, tuple(others), base.counts, label, summary["certain_from"], unseen_points),
        scale=summary["scale_odds"] and PointScale(*(summary[name] for name in SCALE)),
        folds=summary["folds"] or 0,
        entered={x["column_name"]: n for x in described if (n := x["folds_entered"]) is not None},
    )
    return Scorecard(**common, card=card)


def _with_base(card: Card) -> list[ScoreRule]:
    return [ScoreRule(0, (), card.counts, card.base), *card.rules]
