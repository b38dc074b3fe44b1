"""The result of `rank`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from roughsql.errors import listed
from roughsql.learn.ranking import Ranked
from roughsql.report.base import Report
from roughsql.report.document import (
    Cell,
    Document,
    Part,
    Row,
    Scale,
    Section,
    Table,
    Text,
    When,
    Words,
)
from roughsql.report.keys import sample_rows
from roughsql.report.notes import folds_text, giveaway_notes, rows_note, set_aside_notes
from roughsql.report.numbers import percent, plural
from roughsql.report.phrases import Outcome, Wording
from roughsql.report.sections.findings import ends, leading, overall, what_to_do
from roughsql.report.sections.quality import warnings
from roughsql.rough.method import Task
from roughsql.table.concepts.counts import whole
from roughsql.table.concepts.findings import Driver, Evidence

SHOWN_BELOW_YARDSTICK = 15


@dataclass(frozen=True)
class RankedColumn:
    """Shares of the decision's entropy, or of a number's variance."""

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
    _folds: str = field(repr=False)
    _drivers: Sequence[Driver] = field(repr=False)
    """The first columns that are above chance."""
    _outcome: Outcome = field(repr=False)
    _wording: Wording = field(repr=False)

    @classmethod
    def of(
        cls,
        task: Task,
        found: Ranked,
        seed: int,
        notes: list[str],
        drivers: Sequence[Driver],
        outcome: Outcome,
        wording: Wording,
    ) -> Self:
        table, folds = task.table, found.sample.folds
        names = table.names(table.columns)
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
        return cls(
            task.method.name,
            table.decision,
            whole(round(table.rows * table.scale, 3)),
            found.answers,
            seed,
            sorted(ranking, key=lambda x: (-x.importance, -x.frequency)),
            found.yardstick,
            sample_rows(found.sample),
            [*giveaway_notes(table.names(found.giveaways), table.decision), *notes],
            dict(table.set_aside),
            folds_text(folds, len(folds.splits)),
            drivers,
            outcome,
            wording,
        )

    @property
    def columns(self) -> list[str]:
        return [entry.column for entry in self.ranking]

    def to_dict(self) -> dict[str, Any]:
        return {key: x for key, x in asdict(self).items() if not key.startswith("_")}

    def document(self) -> Document:
        above = [x.column for x in self.ranking if x.beats_shuffled]
        among = plural(len(self.ranking), "column")
        head = f"Above chance for {self.decision}: {len(above)} of {among}."
        summary: list[Part] = [*warnings(Evidence.NONE, self.decision), Text("", "lead", head)]
        if drivers := sorted(self._drivers, key=lambda x: above.index(x.column)):
            summary = [
                Text(head, "note"),
                overall(self._outcome, self.rows),
                leading(drivers, self._outcome, self._wording),
                what_to_do(self.decision, "keep those above chance, and do without the others."),
            ]
        pairs = [f"{x.column} for {x.stands_in_for}" for x in self.ranking if x.stands_in_for]
        notes = [
            *self.notes,
            *[f"Could stand in: {listed(pairs)}"] * bool(pairs),
            *set_aside_notes(self.set_aside),
            rows_note(self.rows, sample=self.sample, how=self._folds),
            f"Columns were chosen {plural(self.reducts, 'time')}, by {self.method}.",
        ]
        title = f"The columns that explain {self.decision}"
        return Document(title, summary, [self._listing(len(above))], notes)

    def _listing(self, above: int) -> Section:
        chance, outcome = min(self.yardstick, 1.0), self._outcome
        scale, rows = Scale.of([chance, self.ranking[0].importance]), []
        highest = {
            x.column: ends(x, outcome)[0].condition for x in self._drivers if outcome.has_rate
        }
        for place, x in enumerate(self.ranking, 1):
            bar = scale.bar(x.importance, percent(x.importance), chance)
            cells: list[Cell] = [x.column, bar, percent(x.alone), percent(x.together)]
            test = highest.get(x.column)
            where = When([self._wording.phrase(test).alone()]) if test else ""
            rows.append(Row([*cells, f"{x.frequency:.0%}", where], id=place))
        rows.insert(above, Row(["(chance)", scale.bar(chance, percent(chance), chance), *[""] * 4]))
        headers = [Words("Column"), "Importance", "Alone", "Together", "Chosen", "Highest where"]
        how = (
            f"Importance is the share of the uncertainty about {self.decision} that a column"
            " removes: the mean of that alone, and together with the other chosen columns."
        )
        table = Table(headers, rows, above + 1 + SHOWN_BELOW_YARDSTICK)
        return Section("ranking", "The ranking", [Text(how), table])
