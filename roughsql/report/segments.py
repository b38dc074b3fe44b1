"""The result of `segments`."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from roughsql.errors import listed
from roughsql.learn.segments.covering import FEWEST_HELD_OUT
from roughsql.learn.segments.find import FoundSegments
from roughsql.report.base import Record, Report
from roughsql.report.document import Document, Note, Part, Text
from roughsql.report.keys import rate_key, sample_rows, segments_list, source_sql
from roughsql.report.notes import giveaway_notes, rows_note, set_aside_notes
from roughsql.report.numbers import amount, plural, round_percent, rows_text
from roughsql.report.phrases import Outcome, Wording
from roughsql.report.sections.findings import overall, segments_section, what_to_do
from roughsql.table.concepts.counts import Counts
from roughsql.table.concepts.findings import Findings

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Segmentation(Report):
    """A *rate* is the share of rows with `label`. For a number, its key is `mean`."""

    decision: str
    label: str | None
    lowest: bool
    rows: float
    segments: list[Record]
    together: Record = field(repr=False)
    """The rows in any segment."""
    others: Record = field(repr=False)
    held_out_rate: float | None = field(repr=False)
    """Of all held-out rows."""
    held_out_rows: int = field(repr=False)
    sample: int | None = field(repr=False)
    suspects: list[str] = field(repr=False)
    notes: list[str] = field(repr=False)
    rows_without_decision: int = field(repr=False)
    set_aside: dict[str, str] = field(repr=False)
    _findings: Findings = field(repr=False)
    _wording: Wording = field(repr=False)
    _source: str | None = field(repr=False)
    _held_out: str = field(repr=False)
    """Which rows were held out."""

    @classmethod
    def of(cls, found: FoundSegments, wording: Wording, notes: list[str]) -> Self:
        sample, everyone = found.sample, found.everyone
        table, label = sample.table, sample.label
        findings = Findings(label, everyone.rate(label), None, segments=tuple(found.segments))
        sql, key = source_sql(sample, findings.conditions()), rate_key(label)

        def figures(counts: Counts) -> Record:
            caught = None
            if label is not None:
                caught = counts.by_label.get(label, 0) / everyone.by_label[label]
            rate = counts.rate(label) if counts.rows else None
            return Record({"rows": counts.rows, key: rate, "caught": caught})

        more = found.new, found.held_out_rows[1:], found.held_out_intervals
        own = zip(segments_list(findings, sql), *more, strict=True)
        return cls(
            table.decision,
            label,
            found.wanted.lowest,
            everyone.rows,
            [
                Record(
                    x, held_out_rows=held, new_rows=new.rows, held_out_interval=ends and list(ends)
                )
                for x, new, held, ends in own
            ],
            figures(found.together),
            figures(found.others),
            found.held_out_rate,
            found.held_out_rows[0],
            sample_rows(sample),
            list(found.giveaways),
            [*_own_notes(found), *notes],
            table.unlabelled,
            dict(table.set_aside),
            findings,
            wording,
            table.source.title,
            _held_out(found),
        )

    @property
    def _key(self) -> str:
        return rate_key(self.label)

    def to_dict(self) -> dict[str, Any]:
        own = {name: x for name, x in vars(self).items() if not name.startswith("_")}
        return {
            "decision": self.decision,
            "label": self.label,
            self._key: self._findings.rate,
        } | own

    def to_arrow(self) -> "pa.Table":
        """A row for each segment, with the keys of the JSON."""
        import pyarrow as pa

        rows = [{"segment_id": n, **x} for n, x in enumerate(self.segments, 1)]
        texts = [(name, pa.string()) for name in ("conditions", "conditions_sql")]
        has_fractions = any(x.rows % 1 or x.new_rows % 1 for x in self.segments)
        counts = pa.float64() if has_fractions else pa.int64()
        rates = [(name, pa.float64()) for name in (self._key, "lift", "caught", "held_out_rate")]
        types = [("segment_id", pa.int64()), *texts, ("length", pa.int64()), ("rows", counts)]
        types += [*rates, ("held_out_rows", pa.int64()), ("new_rows", counts)]
        return pa.Table.from_pylist(rows, pa.schema(types))

    def document(self) -> Document:
        outcome = Outcome(self.decision, self.label, self._findings.rate)
        sql = [x.conditions_sql for x in self.segments]
        intervals = [x.held_out_interval for x in self.segments]
        how = "" if self.held_out_rate is None else self._held_out
        notes = [
            *self.notes,
            *self._unproven(),
            *set_aside_notes(self.set_aside),
            rows_note(self.rows, self.rows_without_decision, self.sample, how),
        ]
        if self.segments and self.rows_without_decision:
            notes.append(
                "A segment's SQL also suits rows whose outcome is still to come. To get its count"
                f" of rows, leave out those with no {self.decision}."
            )
        return Document(
            f"Where {self.decision} stands out" + (f" in {self._source}" if self._source else ""),
            self._summary(outcome),
            [segments_section(self._findings, outcome, self._wording, sql, intervals)],
            notes,
        )

    def _summary(self, outcome: Outcome) -> list[Part]:
        usual = overall(outcome, self.rows)
        way = f"a {'lower' if self.lowest else 'higher'} {outcome.noun}"
        if not self.segments:
            text = f"No short rule finds rows with {way} than chance would."
            return [Text(text, "warning", "No segments found."), usual]
        first, inside, outside = self._findings.segments[0], self.together, self.others
        tested = first.held_out_rate is not None and self.held_out_rate is not None
        rates = (first.held_out_rate, self.held_out_rate) if tested else (first.rate, outcome.usual)
        expected = (
            f"Where {self._wording(*first.conditions).text()} ({rows_text(first.rows)}),"
            f" {'expect' if tested else 'these rows have'} {outcome.text(rates[0])}, against"
            f" {outcome.text(rates[1])} for all {'new ' * tested}rows."
        )
        together = f"{'Together they hold' if self.segments[1:] else 'It holds'}"
        together += f" {round_percent(inside.rows / self.rows)} of the rows"
        if inside.caught is not None:
            together += f", and {round_percent(inside.caught)} of those where {outcome.event}"
        rest = f" The rest have {outcome.text(outside[self._key])}." * bool(outside.rows)
        action = "start with these rows, and plan with the figures of new rows."
        return [
            usual,
            Text(expected, "lead", f"{plural(len(self.segments), 'segment')} with {way}."),
            Text(f"{together}.{rest}", "lead"),
            what_to_do(self.decision, action),
        ]

    def _unproven(self) -> list[Note]:
        usual, way = self.held_out_rate, -1 if self.lowest else 1
        rates = {f"#{n}": x.held_out_rate for n, x in enumerate(self.segments, 1)}
        if usual is None:
            return [
                *[Note.of("The table is too small.", head="Not tested on new rows.")] * bool(rates)
            ]
        few = [name for name, x in rates.items() if x is None]
        failed = [name for name, x in rates.items() if x is not None and way * (x - usual) <= 0]
        untested = Note.of(f"Not tested, with under {FEWEST_HELD_OUT} new rows: {listed(few)}")
        failure = Note.of(f"Don't act on {listed(failed)}.", head="Didn't stand out in new rows.")
        return [*[untested] * bool(few), *[failure] * bool(failed)]


def _held_out(found: FoundSegments) -> str:
    table, rows = found.sample.drawn, plural(found.held_out_rows[0], "row")
    if table.time:
        return f"the latest {rows} by {table.time.name}"
    return (
        f"{rows}, each {'case' if table.shared else table.group.name} whole"
        if table.group
        else rows
    )


def _own_notes(found: FoundSegments) -> list[str]:
    decision = found.sample.table.decision
    notes = giveaway_notes(found.giveaways, decision)
    if found.wild:
        low, high = map(amount, found.sample.outcome.limits)
        caution = (
            f"{decision} is outside {low} to {high} in {rows_text(found.wild)}. Such wild values"
            " don't sway the search, but they count in these averages."
        )
        notes.append(Note.of(caution))
    return notes
