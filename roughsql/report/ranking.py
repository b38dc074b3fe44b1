"""The result of `rank`."""

from dataclasses import asdict, dataclass, field
from typing import Any

from roughsql.report.blocks import Block, Grid, Paragraph, Report, percent, plural
from roughsql.report.reduction import set_aside_lines

BAR = 20
SHOWN_BELOW_YARDSTICK = 15


@dataclass(frozen=True)
class RankedColumn:
    column: str
    importance: float
    """The share of the decision's entropy that a reduct loses without it, on average."""
    frequency: float
    """The share of the reducts that chose it, among those that could."""
    beats_shuffled: bool


@dataclass(frozen=True)
class Ranking(Report):
    """The columns, most important first."""

    method: str
    decision: str
    rows: int
    reducts: int
    seed: int
    ranking: list[RankedColumn]
    yardstick: float
    """The importance of the best shuffled column."""
    yardstick_frequency: float
    set_aside: dict[str, str] = field(repr=False)

    @property
    def columns(self) -> list[str]:
        return [entry.column for entry in self.ranking]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> list[Block]:
        above = sum(entry.beats_shuffled for entry in self.ranking)
        top = max(self.yardstick, self.ranking[0].importance) or 1.0

        def row(place: str, name: str, importance: float, frequency: float) -> list[str]:
            bar = "#" * round(BAR * importance / top)
            return [place, name, percent(importance), f"{frequency:.0%}", bar]

        shown = self.ranking[: above + SHOWN_BELOW_YARDSTICK]
        rows = [row(str(n), e.column, e.importance, e.frequency) for n, e in enumerate(shown, 1)]
        rows.insert(
            above, row("", "-- best shuffled column --", self.yardstick, self.yardstick_frequency)
        )
        hidden = len(self.ranking) - len(shown)
        among = plural(len(self.ranking), "column")
        return [
            Paragraph([f"Above chance for {self.decision}: {above} of {among}."], bold=True),
            Paragraph(
                [
                    f"From {plural(self.reducts, 'approximate reduct')} by {self.method}, each on a"
                    f" random part of the columns and of the {self.rows:,} rows (seed {self.seed})."
                ]
            ),
            Grid(["#", "column", "importance", "chosen", ""], rows, "><>><"),
            Paragraph(
                [
                    *(
                        [f"{plural(hidden, 'more column')} below; --json lists all."]
                        if hidden
                        else []
                    ),
                    "Importance is the share of the decision's entropy that a reduct loses without"
                    " the column.",
                    *set_aside_lines(self.set_aside),
                ]
            ),
        ]
