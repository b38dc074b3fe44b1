"""What `check` and `reducts` both say about the table that they read."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from roughsql.report.base import Report
from roughsql.report.notes import binned_notes, rows_note, set_aside_notes, usage_note
from roughsql.report.related import matches_of, related_notes
from roughsql.table.coded import CodedTable
from roughsql.table.related.checks import Match


@dataclass(frozen=True, kw_only=True)
class TableReport(Report):
    decision: str
    rows: int
    columns: list[str] = field(repr=False)
    set_aside: dict[str, str] = field(repr=False)
    related: list[Match] = field(repr=False)
    rows_without_decision: int = field(repr=False)
    bins: str = field(repr=False)
    binned: dict[str, int] = field(repr=False)
    """The number of bins of each binned column."""
    statements: int = field(repr=False)
    scans: int = field(repr=False)
    rows_fetched: int = field(repr=False)

    @property
    def _on_bins(self) -> str:
        """Goes into each claim that the raw numbers might not bear out."""
        return " on these bins" if self.binned else ""

    def _table_notes(self, told: Collection[str] = ()) -> list[str]:
        """`told` are reasons for setting columns aside that the report has already given."""
        return [
            *set_aside_notes({c: why for c, why in self.set_aside.items() if why not in told}),
            *related_notes(self.related),
            rows_note(self.rows, self.rows_without_decision),
            *binned_notes(self.bins, self.binned),
            usage_note(self.statements, self.scans, self.rows_fetched),
        ]


def table_fields(coded: CodedTable) -> dict[str, Any]:
    """The fields of a `TableReport`."""
    table = coded.table
    return {
        "decision": table.decision,
        "rows": table.rows,
        "columns": table.names(table.columns),
        "set_aside": dict(table.set_aside),
        "related": matches_of(table.source),
        "rows_without_decision": table.unlabelled,
        "bins": str(coded.binning),
        "binned": {table.attributes[c].name: coded.codings[c].count for c in coded.binned()},
        "statements": table.engine.statements,
        "scans": table.engine.scans,
        "rows_fetched": table.engine.rows_fetched,
    }
