"""Reads the models of formats 2 and 3, which are the current format without some columns.

Those of format 2 record no unseen values, so they score those as they always did.
"""

from roughsql.models.model import Model
from roughsql.models.tables.format_4 import checked_records, from_records, schemas
from roughsql.models.tables.records import Reader, Records, Schema, conformed

ADDED = {
    3: {
        "model": "evidence interval_low interval_high weighting_effect design_effect",
        "columns": "unseen_sql unseen_points design_effect",
        "conditions": "unseen_share",
    },
    4: {
        "model": "ks gini guess_mae scale_score scale_odds scale_doubling folds",
        "columns": "folds_entered",
    },
}
"""The columns that each format added to each table."""


def from_tables(read: Reader, version: int) -> Model:
    def layout(kind: str) -> dict[str, Schema]:
        later = [added for since, added in ADDED.items() if since > version]
        gone = {(part, x) for added in later for part in added for x in added[part].split()}
        return {
            part: {name: x for name, x in schema.items() if (part, name) not in gone}
            for part, schema in schemas(kind).items()
        }

    return from_records(upgraded(checked_records(read, layout)))


def upgraded(records: Records) -> Records:
    """What the current format would hold.

    Before format 3, rows count as independent, and a signal is clear or absent.
    """
    layout = schemas(records["model"][0]["kind"])
    records = {part: conformed(records[part], schema) for part, schema in layout.items()}
    [summary] = records["model"]
    if summary["design_effect"] is None:
        summary |= {"weighting_effect": 1.0, "design_effect": 1.0}
        summary["evidence"] = "clear" if summary["has_signal"] else "none"
    return records
