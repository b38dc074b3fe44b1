"""The result of `compare`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from roughsql.errors import listed
from roughsql.learn.compare.contributions import Change, WaterfallLine
from roughsql.learn.compare.periods import Periods
from roughsql.learn.compare.question import PERIOD
from roughsql.learn.sample import Sample
from roughsql.report.base import Record, Report
from roughsql.report.document import Document, Note
from roughsql.report.keys import sample_rows, source_sql
from roughsql.report.notes import MANY_COPIES, rows_note, set_aside_notes
from roughsql.report.numbers import plural, round_percent, series
from roughsql.report.phrases import Wording
from roughsql.report.sections.change import Story
from roughsql.table.concepts.column import Column
from roughsql.table.concepts.condition import ConditionSQL, conjunction_text
from roughsql.table.concepts.periods import DATED

UNMEASURED = 0.01
"""Where the periods' shares of rows without the metric differ by more, a reader is told."""


@dataclass(frozen=True)
class Comparison(Report):
    """Rates are shares from 0 to 1, and an `error` is one standard error."""

    decision: str | None
    """None where rows are counted."""
    label: str | None
    by: str
    total: bool = field(repr=False)
    before: Record
    after: Record
    change: float
    error: float
    mix: float
    rate: float
    evidence: str
    segments: list[Record]
    sample: int | None = field(repr=False)
    set_aside: dict[str, str] = field(repr=False)
    notes: list[str] = field(repr=False)
    _story: Story = field(repr=False)
    _source: str | None = field(repr=False)

    @classmethod
    def of(
        cls,
        found: Change,
        sample: Sample,
        periods: Periods,
        total: bool,
        set_aside: Sequence[str],
        wording: Wording,
        notes: list[str],
    ) -> Self:
        table, sql = sample.table, _sql(found, sample, periods)
        decision = None if table.decision == PERIOD else table.decision
        label = None if decision is None else sample.label
        lines = sorted(found.lines, key=lambda x: (not x.is_apart, -abs(x.contribution.value)))
        before, after = (
            Record(name=x.name, conditions_sql=sql(x.condition), **level._asdict())
            for x, level in zip(periods.pair, found.levels, strict=True)
        )
        aside = {name: why for name, why in table.set_aside.items() if why != "--by"}
        return cls(
            decision,
            label,
            periods.field.name,
            total,
            before,
            after,
            *found.change,
            found.mix.value + sum(x.contribution.value for x in lines if x.is_apart),
            found.rate.value,
            found.evidence.value,
            [_segment(line, sql) for line in lines],
            sample_rows(sample),
            aside | dict.fromkeys(set_aside, "the periods share few of its values"),
            notes,
            Story(found, lines, decision, label, table.weight, total, periods.names, wording),
            table.source.title,
        )

    def to_dict(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if not name.startswith("_")}

    def document(self) -> Document:
        story, rows = self._story, self.before.rows + self.after.rows
        notes = [*self.notes, *set_aside_notes(self.set_aside)]
        if story.found.is_few:
            notes.append(Note.of("There are too few independent rows to trust the interval."))
        if self.decision and any(not x.one_period for x in self.segments[1:]):
            notes.append(
                f"Mix and rate depend on the segments. Exclude any column that follows from"
                f" {self.decision}, or it will pass for mix."
            )
        if not story.weight:
            notes.append(rows_note(rows, 0, self.sample))
        return Document(
            f"{self.decision or 'Rows'}: {story.names[1]} against {story.names[0]}"
            + (f", in {self._source}" if self._source else ""),
            story.summary(),
            [story.waterfall([x.conditions_sql for x in self.segments])],
            notes,
        )


def comparison_notes(
    sample: Sample, periods: Periods, total: bool, giveaways: Sequence[str]
) -> list[str]:
    """Which rows were compared, and which of them count as independent. `giveaways` are the columns
    in the segments that alone nearly decide the metric."""
    table, drawn, names = sample.table, sample.drawn, periods.names
    notes: list[str] = []
    if giveaways:
        caution = (
            f"{table.decision} can nearly be read off {series(giveaways)}. If that is only another"
            " record of it, this mix explains nothing."
        )
        advice = f"To look beyond {series(giveaways)}, pass --exclude {','.join(giveaways)}."
        notes.append(Note.of(caution, advice, "Check."))
    if periods.unfinished:
        caution = f"{periods.unfinished} is left out, as it isn't a whole month."
        notes.append(Note.of(caution, "To compare other periods, pass --before and --after."))
    days = [len(x.values) for x in periods.pair]
    if total and periods.kind in DATED and days[0] != days[1]:
        text = f"{names[0]} has rows on {plural(days[0], 'day')}, and {names[1]} on {days[1]:,}."
        notes.append(Note.of(text))
    if any(shares := periods.unmeasured):
        caution = (
            f"{table.decision} is missing in {round_percent(shares[0])} of {names[0]} and"
            f" {round_percent(shares[1])} of {names[1]}. Those rows are left out."
        )
        advice = f"To get a segment's rows from its SQL, leave out those with no {table.decision}."
        is_uneven = abs(shares[1] - shares[0]) > UNMEASURED
        notes.append(Note.of(caution, advice) if is_uneven else f"{caution} {advice}")
    if drawn.shared:
        shared = listed((name for name in drawn.shared if name != PERIOD), 5)
        notes.append(
            f"Rows that agree in {shared} seem to be one case, and the intervals allow for that. If"
            " a column names the cases, pass it to --group."
        )
    elif drawn.group:
        notes.append(f"The intervals allow for rows that share a value of {drawn.group.name}.")
    elif sample.folds.copies >= MANY_COPIES * drawn.rows and drawn.design_effect > 1:
        notes.append("Many rows repeat another, and the intervals allow for that.")
    if table.weight and not (table.fractional or drawn.group):
        notes.append(
            f"Each unit of {table.weight} counts as an independent row. If it is an amount, the"
            " intervals are too narrow: pass a column that names each row to --group."
        )
    return notes


def _segment(line: WaterfallLine, sql: ConditionSQL) -> Record:
    alternatives, texts = [*line.outside, *([x] for x in line.conditions)], []
    for some in alternatives:
        text = " or ".join(x.text for x in some)
        texts.append(f"({text})" if some[1:] else text)
    return Record(
        conditions=" and ".join(texts) or conjunction_text([]),
        conditions_sql=" AND ".join(sql.any_of(*some) for some in alternatives),
        columns=sorted({x.column for some in alternatives for x in some}),
        one_period=line.is_apart,
        contribution=line.contribution.value,
        error=line.contribution.error,
        mix=line.contribution.value - line.rate,
        rate=line.rate,
        before=Record(line.levels[0]._asdict()),
        after=Record(line.levels[1]._asdict()),
    )


def _sql(found: Change, sample: Sample, periods: Periods) -> ConditionSQL:
    tests = [x for line in found.lines for some in [line.conditions, *line.outside] for x in some]
    ends = [x.condition for x in periods.pair]
    by = Column.of(periods.field, periods.kind, [name for x in ends for name in x.values])
    return source_sql(sample, [*tests, *ends], by)
