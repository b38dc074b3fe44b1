"""The result of `rank`."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from roughsql.learn.ranking import Ranked
from roughsql.report.blocks import Block, Grid, Paragraph, Report, bar, percent, plural, rows_text
from roughsql.report.doubts import giveaway_lines, table_doubts
from roughsql.report.evidence import faintest_lines
from roughsql.report.findings import folds_text
from roughsql.report.reduction import set_aside_lines
from roughsql.rough.method import Task
from roughsql.table.concepts.counts import whole

BAR = 12
SHOWN_BELOW_YARDSTICK = 15


@dataclass(frozen=True)
class RankedColumn:
    """Shares of the doubt about the decision: of its entropy, or a number's variance."""

    column: str
    importance: float
    """The mean of `alone` and `together`."""
    frequency: float
    """The share of the answers that kept it."""
    beats_shuffled: bool
    alone: float
    together: float
    stands_in_for: str | None


@dataclass(frozen=True)
class Ranking(Report):
    """The columns, most important first."""

    method: str
    decision: str
    rows: float
    reducts: int
    seed: int
    ranking: list[RankedColumn]
    yardstick: float
    """The importance that shuffled columns seldom reach."""
    sample: int | None = field(repr=False)
    notes: list[str] = field(repr=False)
    set_aside: dict[str, str] = field(repr=False)
    _doubt: str = field(repr=False)
    _folds: str = field(repr=False)

    @classmethod
    def of(cls, task: Task, found: Ranked, seed: int) -> Self:
        table, folds = task.table, found.study.folds
        names, sample = table.names(table.columns), folds.table
        ranking = [
            RankedColumn(
                name,
                x.importance,
                x.frequency,
                x.importance > found.yardstick,
                x.alone,
                x.together,
                None if x.stands_in_for is None else names[x.stands_in_for],
            )
            for name, x in zip(names, found.standings, strict=True)
        ]
        giveaways = giveaway_lines(table.names(found.giveaways), table.decision)
        faintest = [] if any(x.beats_shuffled for x in ranking) else faintest_lines(found.study)
        return cls(
            task.method.name,
            table.decision,
            whole(round(table.rows * table.scale, 3)),
            found.answers,
            seed,
            sorted(ranking, key=lambda x: (-x.importance, -x.frequency)),
            found.yardstick,
            round(sample.rows * sample.evidence_of_weights) if found.study.is_sampled else None,
            [*giveaways, *table_doubts(found.study, task.doubts()), *faintest],
            dict(table.set_aside),
            "variance" if table.numeric else "entropy",
            folds_text(folds, len(folds.splits)),
        )

    @property
    def columns(self) -> list[str]:
        return [entry.column for entry in self.ranking]

    def to_dict(self) -> dict[str, Any]:
        return {key: x for key, x in asdict(self).items() if not key.startswith("_")}

    def blocks(self) -> list[Block]:
        above = sum(entry.beats_shuffled for entry in self.ranking)
        shown = self.ranking[: above + SHOWN_BELOW_YARDSTICK]
        top, among = self.ranking[0].importance, plural(len(self.ranking), "column")
        rows = [
            [
                str(place),
                x.column,
                percent(x.importance),
                bar(x.importance / max(top, self.yardstick), BAR),
                percent(x.alone),
                percent(x.together) if x.together else "",
                f"{x.frequency:.0%}",
                x.stands_in_for or "",
            ]
            for place, x in enumerate(shown, 1)
        ]
        rows.insert(above, ["", "-- chance --", percent(min(self.yardstick, 1.0)), *[""] * 5])
        headers = ["#", "column", "importance", "", "alone", "together", "chosen"]
        headers += ["stands in for"] * any(x.stands_in_for for x in shown)
        width, hidden = len(headers), len(self.ranking) - len(shown)
        source = f"From {rows_text(self.rows)}"
        source += f", searched on {self.sample:,}" if self.sample else ""
        closing = [
            *[f"{plural(hidden, 'more column')} below; --json lists all."] * bool(hidden),
            f"Importance is the share of the {self._doubt} of {self.decision} that a column"
            " explains: the mean of that alone, and together with the other chosen columns.",
            f"{source}; tested on {self._folds}. Columns were chosen"
            f" {plural(self.reducts, 'time')}, by {self.method}.",
            *set_aside_lines(self.set_aside),
        ]
        return [
            Paragraph([f"Above chance for {self.decision}: {above} of {among}."], bold=True),
            Paragraph(self.notes, bold=True),
            Grid(headers, [row[:width] for row in rows], "><><>>><"[:width]),
            Paragraph(closing),
        ]
