"""The result of `predict`, when it writes a file or a table."""

from dataclasses import asdict, dataclass
from typing import Any

from roughsql.report.blocks import Block, Grid, Paragraph, Report, percent, plural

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

    def blocks(self) -> list[Block]:
        done = f"Scored {plural(self.rows, 'row')} into {self.output}."
        rows = [
            [status, f"{rows:,}", percent(rows / self.rows), MEANINGS[status]]
            for status, rows in self.status.items()
            if rows
        ]
        return [
            Paragraph([done, f"Added: {', '.join(self.columns)}"]),
            *([Grid(["status", "rows", "share", ""], rows, "<>><")] if rows else []),
        ]
