"""The result of `predict`, when it writes a file or a table."""

from dataclasses import asdict, dataclass
from typing import Any

from roughsql.report.base import Report
from roughsql.report.document import Document, Row, Table, Text, Words
from roughsql.report.numbers import percent, plural

MEANINGS = {
    "certain": "the training rows leave next to no doubt",
    "vote": "the best guess, which may be wrong",
    "fallback": "a category or a missing value that was never seen, counted as average",
}


@dataclass(frozen=True)
class Prediction(Report):
    output: str
    rows: int
    columns: list[str]
    """The columns that were added."""
    status: dict[str, int]
    """The rows with each status."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def document(self) -> Document:
        done = f"Scored {plural(self.rows, 'row')} into {self.output}."
        rows = [
            Row([status, f"{rows:,}", percent(rows / self.rows), MEANINGS[status]])
            for status, rows in self.status.items()
            if rows
        ]
        table = Table([Words("Status"), "Rows", "Share", Words("Meaning")], rows)
        return Document(done, [Text(done), Text(f"Added: {', '.join(self.columns)}"), table])
