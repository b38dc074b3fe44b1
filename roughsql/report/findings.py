"""Held-out quality, drivers and segments, as JSON and in words."""

import math
from dataclasses import asdict
from typing import Any

from roughsql.errors import listed
from roughsql.report.blocks import amount, percent, plural
from roughsql.table.concepts.condition import ConditionSQL, conjunction_text
from roughsql.table.concepts.findings import Findings, Quality
from roughsql.table.concepts.values import as_number
from roughsql.table.decision_table import DecisionTable
from roughsql.table.folds import Folds

MANY_COPIES = 0.02
"""A smaller share of copied rows changes no figure that is shown."""
METRICS = {"auc": "AUC", "r2": "R²"}
WEAK = "Whatever it gains over a guess, luck might give as much. Check it on more rows first."


def quality_dict(quality: Quality) -> dict[str, Any]:
    return {"metric": quality.metric, "value": quality.value, **asdict(quality)} | {
        "signal": quality.signal,
        "evidence": quality.evidence.value,
        "interval": quality.interval and list(quality.interval),
        "calibration": list(map(asdict, quality.calibration)),
    }


def drivers_list(findings: Findings, sql: ConditionSQL) -> list[dict[str, Any]]:
    return [
        {
            "column": driver.column,
            "importance": driver.importance,
            "stand_ins": list(driver.stand_ins),
            "groups": [
                {
                    "condition": group.condition.text,
                    "condition_sql": sql(group.condition),
                    "rows": group.rows,
                    _rate_key(findings): group.rate,
                }
                for group in driver.groups
            ],
        }
        for driver in findings.drivers
    ]


def segments_list(findings: Findings, sql: ConditionSQL) -> list[dict[str, Any]]:
    return [
        {
            "conditions": conjunction_text(segment.conditions),
            "conditions_sql": sql(*segment.conditions),
            "length": len(segment.conditions),
            "rows": segment.rows,
            _rate_key(findings): segment.rate,
            "lift": segment.lift,
            "caught": segment.caught,
            "held_out_rate": segment.held_out_rate,
        }
        for segment in findings.segments
    ]


def quality_text(quality: Quality, label: str | None) -> str:
    """`AUC 0.84 (95% interval 0.82 to 0.86; a guess gets 0.50), right on 80.1%. The top tenth…`"""
    within = f"95% interval {interval_text(quality)}; " * bool(quality.interval)
    if quality.r2 is not None:
        off = amount(quality.mae or 0)
        return f"R² {quality.r2:z.2f} ({within}a guess gets 0), off by {off} on average."
    text = "" if quality.auc is None else f"AUC {quality.auc:.2f} ({within}a guess gets 0.50), "
    text += f"right on {percent(quality.accuracy or 0)}."
    if quality.lift and quality.signal:
        text += f" The top tenth has {quality.lift:.1f} times the usual rate of {_named(label)}."
    return text


def interval_text(quality: Quality, decimals: int = 2) -> str:
    """`0.82 to 0.86`, rounded outwards."""
    (low, high), unit = quality.interval or (quality.value, quality.value), 10**decimals
    ends = math.floor(low * unit + 1e-6) / unit, math.ceil(high * unit - 1e-6) / unit
    return " to ".join(f"{end:z.{decimals}f}" for end in ends)


def _named(label: str | None) -> str:
    """`The rate of 1` would read as a number."""
    return f"label {label}" if as_number(label or "") is not None else str(label)


def score_text(quality: Quality) -> str:
    """`AUC 0.846 (95% interval 0.831 to 0.860)`."""
    return (
        f"{METRICS[quality.metric]} {quality.value:z.3f} (95% interval {interval_text(quality, 3)})"
    )


def rate_text(rate: float, label: str | None) -> str:
    """A share of `label`, or without one a mean."""
    return amount(rate) if label is None else percent(rate)


def _rate_key(findings: Findings) -> str:
    return "mean" if findings.label is None else "rate"


def folds_text(folds: Folds, count: int) -> str:
    """`10 stratified folds, keeping each customer_id together`."""
    table = folds.table
    if table.time:
        return f"{plural(count, 'period')} of {table.time.name}, each predicted from those before"
    text = plural(count, "stratified fold")
    if table.group:
        return f"{text}, keeping each {'case' if table.shared else table.group.name} together"
    return f"{text}, keeping copies together" if folds.copies >= MANY_COPIES * table.rows else text


def identifier_doubts(table: DecisionTable) -> list[str]:
    followed = [name for name, found in table.identifiers.items() if found.follows_label]
    lines = []
    if table.group and table.group.name in followed:
        followed.remove(table.group.name)
        lines.append(
            f"Set aside as an identifier, yet rows with the same {table.group.name} tend to agree"
            f" in {table.decision}. If it is a category, name it in --keep."
        )
    if followed:
        lines.append(
            f"Set aside as an identifier, yet {table.decision} follows it: {listed(followed)}. The"
            " rows may be sorted by it. If it is a measurement, name it in --keep."
        )
    return lines
