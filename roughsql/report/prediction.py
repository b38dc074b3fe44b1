"""The result of `predict`, when it writes a file or a table, or shows its first rows."""

from dataclasses import asdict, dataclass, field
from typing import Any

from roughsql.report.base import Report
from roughsql.report.document import Document, Part, Row, Section, Table, Text, Words
from roughsql.report.numbers import amount, percent, plural

OWN_COLUMNS = 2
"""Of the source's columns, a preview shows the first few, which tend to name the row."""
MEANINGS = {
    "certain": "the training rows leave next to no doubt",
    "vote": "the best guess, which may be wrong",
    "fallback": "a category or a missing value that was never seen, counted as average",
}


@dataclass(frozen=True)
class Prediction(Report):
    output: str | None
    rows: int
    columns: list[str]
    """The columns that were added."""
    status: dict[str, int]
    """The rows with each status."""
    preview: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """The first rows, if none were written."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def document(self) -> Document:
        done = f"Scored {plural(self.rows, 'row')}{f' into {self.output}' if self.output else ''}."
        rows = [
            Row([status, f"{rows:,}", percent(rows / self.rows), MEANINGS[status]])
            for status, rows in self.status.items()
            if rows
        ]
        table = Table([Words("Status"), "Rows", "Share", Words("Meaning")], rows)
        summary: list[Part] = [Text(done), Text(f"Added: {', '.join(self.columns)}"), table]
        unwritten = (
            "Nothing was written. To keep the rows, pass --output FILE or --output-table NAME."
        )
        return Document(done, summary, [self._first_rows()], [unwritten] * (self.output is None))

    def _first_rows(self) -> Section:
        own = [name for row in self.preview[:1] for name in row if name not in self.columns]
        names = [*own[:OWN_COLUMNS], *self.columns]
        rows = [Row([_cell(row[name]) for name in names]) for row in self.preview]
        return Section(
            "rows", "The first rows", [Table([*map(Words, names)], rows)] if rows else []
        )


def _cell(value: object) -> str:
    return "" if value is None else amount(value) if isinstance(value, float) else str(value)
