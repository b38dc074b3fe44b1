"""A model's findings and its profile, as tables."""

import json
from collections import defaultdict
from dataclasses import asdict
from itertools import groupby
from operator import itemgetter

from roughsql.models.model import Model, Share
from roughsql.models.tables.conditions import Conjunctions
from roughsql.models.tables.records import Record, Records, Schema, as_json
from roughsql.table.concepts.condition import ConditionSQL, conjunction_text
from roughsql.table.concepts.counts import whole
from roughsql.table.concepts.findings import (
    Decile,
    Driver,
    Evidence,
    Findings,
    Group,
    Quality,
    Segment,
)

QUALITY = {
    "held_out_rows": "rows",
    "has_signal": "signal",
    "auc": "auc",
    "log_loss": "log_loss",
    "held_out_accuracy": "accuracy",
    "lift": "lift",
    "r2": "r2",
    "mae": "mae",
    "ks": "ks",
    "gini": "gini",
    "guess_mae": "guess_mae",
}
"""The field of `Quality` that each of these columns of the model's own row holds."""
SUMMARY: Schema = {
    "label": str,
    "rate": float,
    **dict.fromkeys(QUALITY, float),
    "held_out_rows": whole,
    "has_signal": bool,
    "calibration": str,
    "evidence": str,
    "interval_low": float,
    "interval_high": float,
}
FIGURES = ("rate", "lift", "caught", "held_out_rate")
SCHEMAS: dict[str, Schema] = {
    "drivers": {
        "group_id": int,
        "column_name": str,
        "importance": float,
        "stand_ins": str,
        "condition": str,
        "condition_sql": str,
        "row_count": whole,
        "rate": float,
        "commonest_label": str,
        "commonest_share": float,
    },
    "segments": {
        "segment_id": int,
        "conditions": str,
        "conditions_sql": str,
        "length": int,
        "row_count": whole,
        **dict.fromkeys(FIGURES, float),
    },
    "profile": {"group_id": int, "column_name": str, "condition": str, "row_count": whole},
}


def summary_cells(findings: Findings | None) -> Record:
    if findings is None:
        return {}
    cells: Record = {"label": findings.label, "rate": findings.rate}
    if quality := findings.quality:
        cells |= {column: getattr(quality, name) for column, name in QUALITY.items()}
        deciles = (asdict(decile).items() for decile in quality.calibration)
        cells["calibration"] = as_json([{k: x for k, x in one if x is not None} for one in deciles])
        cells["evidence"] = quality.evidence.value
        cells["interval_low"], cells["interval_high"] = quality.interval or (None, None)
    return cells


def write(model: Model, conjunctions: Conjunctions, sql: ConditionSQL) -> Records:
    records: Records = {part: [] for part in SCHEMAS}
    drivers = model.findings.drivers if model.findings else ()
    for id_, (driver, group) in enumerate(((d, g) for d in drivers for g in d.groups), 1):
        conjunctions.add("drivers", id_, [group.condition])
        records["drivers"].append(
            {
                "group_id": id_,
                "column_name": driver.column,
                "importance": driver.importance,
                "stand_ins": as_json(driver.stand_ins),
                "condition": group.condition.text,
                "condition_sql": sql(group.condition),
                "row_count": group.rows,
                "rate": group.rate,
                "commonest_label": group.commonest,
                "commonest_share": max(group.shares.values(), default=None),
            }
        )
    for id_, segment in enumerate(model.findings.segments if model.findings else (), 1):
        conjunctions.add("segments", id_, segment.conditions)
        records["segments"].append(
            {
                "segment_id": id_,
                "conditions": conjunction_text(segment.conditions),
                "conditions_sql": sql(*segment.conditions),
                "length": len(segment.conditions),
                "row_count": segment.rows,
                **{name: getattr(segment, name) for name in FIGURES},
            }
        )
    for id_, share in enumerate((x for shares in model.profile.values() for x in shares), 1):
        test = share.condition
        conjunctions.add("profile", id_, [test])
        cells = id_, test.column, test.text, share.rows
        records["profile"].append(dict(zip(SCHEMAS["profile"], cells, strict=True)))
    return records


def read_findings(records: Records, conjunctions: Conjunctions) -> Findings | None:
    [summary] = records["model"]
    if summary["rate"] is None:
        return None
    quality = None
    if summary["calibration"] is not None:
        deciles = tuple(Decile(**cells) for cells in json.loads(summary["calibration"]))
        cells = {QUALITY[x]: summary[x] for x in QUALITY if x != "has_signal"}
        if summary["interval_low"] is not None:
            cells["interval"] = summary["interval_low"], summary["interval_high"]
        quality = Quality(evidence=Evidence(summary["evidence"]), calibration=deciles, **cells)
    drivers = []
    in_order = sorted(records["drivers"], key=itemgetter("group_id"))
    of_a_column = itemgetter("column_name", "importance", "stand_ins")
    for (column, importance, stand_ins), rows in groupby(in_order, of_a_column):
        groups = tuple(
            Group(
                conjunctions.of("drivers", x["group_id"])[0],
                x["row_count"],
                x["rate"],
                {}
                if x["commonest_label"] is None
                else {x["commonest_label"]: x["commonest_share"]},
            )
            for x in rows
        )
        drivers.append(Driver(column, importance, groups, tuple(json.loads(stand_ins))))
    segments = tuple(
        Segment(
            conjunctions.of("segments", x["segment_id"]),
            x["row_count"],
            *map(x.__getitem__, FIGURES),
        )
        for x in sorted(records["segments"], key=itemgetter("segment_id"))
    )
    return Findings(summary["label"], summary["rate"], quality, tuple(drivers), segments)


def read_profile(records: Records, conjunctions: Conjunctions) -> dict[str, tuple[Share, ...]]:
    shares = defaultdict(list)
    for cells in sorted(records["profile"], key=itemgetter("group_id")):
        [condition] = conjunctions.of("profile", cells["group_id"])
        shares[cells["column_name"]].append(Share(condition, cells["row_count"]))
    return {column: tuple(some) for column, some in shares.items()}
