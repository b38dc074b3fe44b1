"""What `check` and `reducts` both say about the table that they read."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from roughsql.errors import listed
from roughsql.report.blocks import Report, plural, usage
from roughsql.report.reduction import MOST_NAMES, set_aside_lines
from roughsql.table.coded import CodedTable


@dataclass(frozen=True, kw_only=True)
class TableReport(Report):
    decision: str
    rows: int
    columns: list[str] = field(repr=False)
    set_aside: dict[str, str] = field(repr=False)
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

    def _table_lines(self, told: Collection[str] = ()) -> list[str]:
        """`told` are reasons for setting columns aside that the report has already given."""
        lines = set_aside_lines({c: why for c, why in self.set_aside.items() if why not in told})
        if self.rows_without_decision:
            lines.append(f"Left out: {plural(self.rows_without_decision, 'row')} with no decision.")
        if self.binned:
            names = (f"{name} ({count})" for name, count in self.binned.items())
            lines.append(f"Binned by {self.bins} (bins): {listed(names, MOST_NAMES)}")
        return [*lines, usage(self.statements, self.scans, self.rows_fetched)]


def table_fields(coded: CodedTable) -> dict[str, Any]:
    """The fields of a `TableReport`."""
    table = coded.table
    return {
        "decision": table.decision,
        "rows": table.rows,
        "columns": table.names(table.columns),
        "set_aside": dict(table.set_aside),
        "rows_without_decision": table.unlabelled,
        "bins": str(coded.binning),
        "binned": {table.attributes[c].name: coded.codings[c].count for c in coded.binned()},
        "statements": table.engine.statements,
        "scans": table.engine.scans,
        "rows_fetched": table.engine.rows_fetched,
    }
