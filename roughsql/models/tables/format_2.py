"""Reads the models of format 2, which is format 3 without some columns.

They record no unseen values, so they score those as they always did.
"""

from roughsql.models.model import Model
from roughsql.models.tables.format_4 import checked_records, from_records, schemas
from roughsql.models.tables.records import Reader, Records, Schema, conformed

ADDED_SINCE = {
    "model": {"evidence", "interval_low", "interval_high", "weighting_effect", "design_effect"},
    "columns": {"unseen_sql", "unseen_points", "design_effect"},
    "conditions": {"unseen_share"},
}


def from_tables(read: Reader) -> Model:
    return from_records(upgraded(checked_records(read, _schemas)))


def upgraded(records: Records) -> Records:
    """What format 3 would hold. Rows count as independent, and a signal is clear or absent."""
    layout = schemas(records["model"][0]["kind"])
    records = {part: conformed(records[part], schema) for part, schema in layout.items()}
    [summary] = records["model"]
    summary |= {"weighting_effect": 1.0, "design_effect": 1.0}
    summary["evidence"] = "clear" if summary["has_signal"] else "none"
    return records


def _schemas(kind: str) -> dict[str, Schema]:
    return {
        part: {name: x for name, x in schema.items() if name not in ADDED_SINCE.get(part, ())}
        for part, schema in schemas(kind).items()
    }
