"""The current format: what all kinds of model store, around what each kind stores itself."""

import json
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Protocol

from roughsql.io.sources.fields import Kind
from roughsql.models.model import Model
from roughsql.models.tables import conditions, findings, related, rules, scorecard, tree
from roughsql.models.tables.conditions import Conjunctions
from roughsql.models.tables.records import (
    Reader,
    Record,
    Records,
    Schema,
    as_json,
    checksum,
    conformed,
    read_records,
    require,
    to_arrow,
)
from roughsql.sql.engines.dialect import Dialect
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.concepts.condition import ConditionSQL
from roughsql.table.concepts.counts import whole

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT = "roughsql"
FORMAT_VERSION = 4
COLUMNS: Schema = {
    "level": int,
    "column_name": str,
    "kind": str,
    "value_type": str,
    "is_needed": bool,
    "dependency": float,
    "accuracy": float,
    "granules": int,
    "unseen_sql": str,
    "unseen_points": str,
    "design_effect": float,
    "folds_entered": int,
}
SUMMARY: Schema = {
    "format": str,
    "format_version": int,
    "decision": str,
    "decision_type": str,
    "labels": str,
    "method": str,
    "options": str,
    "row_count": whole,
    "node_count": int,
    "rule_count": int,
    "accuracy": float,
    "sql_dialect": str,
    "parts": str,
    "source_columns": str,
    "kind": str,
    **findings.SUMMARY,
    "certain_from": float,
    **dict.fromkeys(scorecard.SCALE, float),
    "folds": int,
    "unit_weight": float,
    "weighting_effect": float,
    "design_effect": float,
    "reading": str,
    "checksum": str,
}


class KindTables(Protocol):
    """A module that stores one kind of model."""

    SCHEMAS: dict[str, Schema]

    @property
    def rule_records(self) -> Callable[[Any, ConditionSQL, str | None], list[Record]]:
        """The rows of the table `rules`, or only those that speak of one label."""

    @property
    def write(self) -> Callable[[Any, Records, Conjunctions, ConditionSQL], None]:
        """Adds the kind's tables to the records, and its cells to those of the shared tables."""

    @property
    def read(self) -> Callable[[Records, Conjunctions, Mapping[str, Any]], Model]:
        """Makes the model, given the fields that all kinds have."""


LAYOUTS: dict[str, KindTables] = {"tree": tree, "scorecard": scorecard, "rules": rules}


def schemas(kind: str, has_related: bool = False) -> dict[str, Schema]:
    """Each table's columns, by the end of its name. The model's own row comes last."""
    shared = findings.SCHEMAS | conditions.SCHEMAS | (related.SCHEMAS if has_related else {})
    return {"columns": COLUMNS, **shared, **LAYOUTS[kind].SCHEMAS, "model": SUMMARY}


def rules_table(model: Model, dialect: Dialect, label: str | None) -> list[Record]:
    layout = LAYOUTS[model.kind]
    records = layout.rule_records(model, model.condition_sql(dialect), label)
    return conformed(records, layout.SCHEMAS["rules"])


def to_tables(model: Model, dialect: Dialect, parts: Sequence[str]) -> dict[str, "pa.Table"]:
    """`parts` names the tables that make up the model, the extents included if it has them."""
    conjunctions, sql = Conjunctions(), model.condition_sql(dialect)
    records = findings.write(model, conjunctions, model.findings_sql(dialect))
    records["model"] = [_summary(model, dialect, parts)]
    records["columns"] = [
        {
            "level": place,
            "column_name": column.name,
            "kind": column.kind.value,
            "value_type": column.type.value,
            "is_needed": column.name in model.tests,
            "unseen_sql": sql.unseen(column.name) if column.name in model.unseen else None,
            "design_effect": model.column_effects.get(column.name),
        }
        for place, column in enumerate(model.columns, 1)
    ]
    LAYOUTS[model.kind].write(model, records, conjunctions, sql)
    for place, column in enumerate(model.columns, 1):
        conjunctions.add("columns", place, filter(None, [model.unseen.get(column.name)]))
    records |= conjunctions.records()
    records |= related.write(model.related) if model.related else {}
    layout = schemas(model.kind, model.related is not None)
    records = {part: conformed(records[part], schema) for part, schema in layout.items()}
    records["model"][0]["checksum"] = checksum(records)
    return {part: to_arrow(records[part], schema) for part, schema in layout.items()}


def from_tables(read: Reader) -> Model:
    own = read("model")
    [summary] = read_records(lambda _: own, "model", {"parts": str})
    has_related = "links" in summary["parts"].split(",")
    absent = {"guess_mae"}.difference(own.column_names)  # The first models of this format lack it.

    def layout(kind: str) -> dict[str, Schema]:
        kept = {name: x for name, x in SUMMARY.items() if name not in absent}
        return schemas(kind, has_related) | {"model": kept}

    records = checked_records(read, layout)
    return from_records(records | {"model": conformed(records["model"], SUMMARY)})


def checked_records(read: Reader, layout_of: Callable[[str], Mapping[str, Schema]]) -> Records:
    """Any cell that isn't as it was written changes the checksum, so nothing else is checked."""
    [summary] = read_records(read, "model", {"kind": str})
    require(summary["kind"] in LAYOUTS, f"its kind is {summary['kind']!r}")
    layout = layout_of(summary["kind"])
    records = {part: read_records(read, part, schema) for part, schema in layout.items()}
    [summary] = records["model"]
    written, summary["checksum"] = summary["checksum"], None
    require(checksum(records) == written, "their checksum differs")
    return records


def from_records(records: Records) -> Model:
    [summary], described = records["model"], sorted(records["columns"], key=itemgetter("level"))
    columns = tuple(
        Column(x["column_name"], Kind(x["kind"]), ValueType(x["value_type"])) for x in described
    )
    conjunctions = Conjunctions.read(records, {column.name: column.kind for column in columns})
    common = {
        "decision": summary["decision"],
        "decision_type": ValueType(summary["decision_type"]),
        "labels": tuple(json.loads(summary["labels"])),
        "columns": columns,
        "method": summary["method"],
        "options": json.loads(summary["options"]),
        "source_columns": tuple(json.loads(summary["source_columns"])),
        "reading": json.loads(summary["reading"] or "null"),
        "findings": findings.read_findings(records, conjunctions),
        "profile": findings.read_profile(records, conjunctions),
        "related": related.read(records),
        "unit_weight": summary["unit_weight"],
        "unseen": {x.column: x for y in described for x in conjunctions.of("columns", y["level"])},
        "weighting_effect": summary["weighting_effect"],
        "design_effect": summary["design_effect"],
        "column_effects": {
            x["column_name"]: x["design_effect"] for x in described if x["design_effect"]
        },
    }
    return LAYOUTS[summary["kind"]].read(records, conjunctions, common)


def _summary(model: Model, dialect: Dialect, parts: Sequence[str]) -> Record:
    return findings.summary_cells(model.findings) | {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "kind": model.kind,
        "decision": model.decision,
        "decision_type": model.decision_type.value,
        "labels": as_json(model.labels),
        "method": model.method,
        "options": as_json(model.options),
        "row_count": model.counts.rows,
        "rule_count": len(model.rules),
        "sql_dialect": dialect.name,
        "parts": ",".join(parts),
        "source_columns": as_json(model.source_columns),
        "unit_weight": model.unit_weight,
        "weighting_effect": model.weighting_effect,
        "design_effect": model.design_effect,
        "reading": None if model.reading is None else as_json(model.reading),
    }
