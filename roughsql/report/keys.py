"""Held-out quality, drivers and segments, as the JSON has them."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from roughsql.learn.sample import Sample
from roughsql.table.concepts.column import Column
from roughsql.table.concepts.condition import Condition, ConditionSQL, conjunction_text
from roughsql.table.concepts.findings import Findings, Quality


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
                    rate_key(findings.label): group.rate,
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
            rate_key(findings.label): segment.rate,
            "lift": segment.lift,
            "caught": segment.caught,
            "held_out_rate": segment.held_out_rate,
        }
        for segment in findings.segments
    ]


def rate_key(label: str | None) -> str:
    return "mean" if label is None else "rate"


def sample_rows(sample: Sample) -> int | None:
    """The rows that were searched on, unless all were."""
    drawn = sample.drawn
    return round(drawn.rows * drawn.weighting_efficiency) if sample.is_sampled else None


def source_sql(sample: Sample, tests: Sequence[Condition], *others: Column) -> ConditionSQL:
    """Writes conditions for the table that was studied. `others` are columns that weren't drawn."""
    table, style = sample.table, sample.table.source.style
    names = {test.column for test in tests} - {column.name for column in others}
    columns = [*sample.described(names), *others]
    marks = [*style.missing, *filter(None, [style.bare_missing])]
    return ConditionSQL(columns, tests, marks, table.engine.dialect.as_spelled())
