"""The result of `segments`."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from roughsql.errors import listed
from roughsql.learn.segments.covering import FEWEST_HELD_OUT
from roughsql.learn.segments.find import Found
from roughsql.report.blocks import (
    Block,
    Grid,
    Paragraph,
    Record,
    Report,
    amount,
    plural,
    rows_figure,
    rows_text,
)
from roughsql.report.doubts import giveaway_lines, table_doubts
from roughsql.report.drivers import round_percent, round_rate
from roughsql.report.evidence import faintest_lines
from roughsql.report.findings import segments_list
from roughsql.report.page.parts import Page, Points, Section, Text
from roughsql.report.reduction import set_aside_lines
from roughsql.table.concepts.condition import ConditionSQL
from roughsql.table.concepts.counts import Counts
from roughsql.table.concepts.findings import Findings
from roughsql.table.doubts import Doubts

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
    _source: str | None = field(repr=False)
    _held_out: str = field(repr=False)
    """Which rows were held out."""

    @classmethod
    def of(cls, found: Found, doubts: Doubts) -> Self:
        study, everyone = found.study, found.everyone
        table, sample, label = study.table, study.folds.table, study.label
        findings = Findings(label, everyone.rate(label), None, segments=tuple(found.segments))
        style, tests = table.source.style, findings.conditions()
        marks = [*style.missing, *filter(None, [style.bare_missing])]
        columns = study.described(test.column for test in tests)
        sql = ConditionSQL(columns, tests, marks, table.engine.dialect.as_spelled())
        key = "mean" if label is None else "rate"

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
            round(sample.rows * sample.evidence_of_weights) if study.is_sampled else None,
            list(found.giveaways),
            [
                *_own_doubts(found),
                *table_doubts(study, doubts),
                *([] if found.segments else faintest_lines(study)),
            ],
            table.unlabelled,
            dict(table.set_aside),
            findings,
            table.source.title,
            _held_out(found),
        )

    @property
    def _key(self) -> str:
        return "mean" if self.label is None else "rate"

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

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Paragraph([self._headline()], True), Paragraph(self.notes, True)]
        if self.segments:
            blocks += [self._grid(), Paragraph([*self._together(), *self._unproven()])]
        return [*blocks, Paragraph([self._method(), *set_aside_lines(self.set_aside)])]

    def _page(self) -> Page:
        from roughsql.report.page.findings import segments_section
        from roughsql.report.page.phrases import Outcome

        outcome = Outcome(self.decision, self.label, self._findings.rate)
        warnings = [*self.notes, *(self._unproven() if self.segments else [])]
        together = " ".join(self._together() if self.segments else [])
        notes = Points([self._method(), *set_aside_lines(self.set_aside)])
        return Page(
            f"Where {self.decision} stands out" + (f" in {self._source}" if self._source else ""),
            [rows_text(self.rows)],
            [*(Text(x, "warning") for x in warnings), Text(together, "lead", self._headline())],
            [
                *segments_section(
                    self._findings, outcome, [x.conditions_sql for x in self.segments]
                ),
                Section("notes", "Notes", [notes]),
            ],
        )

    def _headline(self) -> str:
        usual, decision = self._rate(self._findings.rate), self.decision
        if self.label is None:
            where = f"{decision} is {'low' if self.lowest else 'high'}"
            usual = f"a mean of {usual}"
        else:
            where = f"{decision} is {'seldom' if self.lowest else 'most often'} {self.label}"
        if not self.segments:
            return f"No segments found: no short rule says better than chance where {where}."
        return f"{plural(len(self.segments), 'segment')} where {where}, against {usual} overall."

    def _grid(self) -> Grid:
        """A condition a line, so that long ones still fit a screen."""
        rows = []
        for place, x in enumerate(self.segments, 1):
            first, *more = (test.text for test in self._findings.segments[place - 1].conditions)
            lift = "" if x.lift is None else f"{x.lift:.1f}" if x.lift > 0.995 else f"{x.lift:.2f}"
            cells = [str(place), rows_figure(x.rows), self._rate(x[self._key])]
            within = " to ".join(map(self._rate, x.held_out_interval or ()))
            cells += [self._rate(x.held_out_rate), within, lift]
            cells += [] if x.caught is None else [round_percent(x.caught)]
            rows += [[*cells, first], *([*[""] * len(cells), f"and {text}"] for text in more)]
        headers = [
            "#",
            "rows",
            self._key,
            "held out",
            "95% interval",
            "lift",
            *["caught"] * (self.label is not None),
        ]
        return Grid([*headers, "where"], rows, ">" * len(headers) + "<")

    def _together(self) -> list[str]:
        inside, outside = self.together, self.others
        share = round_percent(inside.rows / self.rows)
        text = f"{'Together they hold' if self.segments[1:] else 'It holds'} {share} of the rows"
        if inside.caught is not None:
            text += f" and {round_percent(inside.caught)} of those with {self.label}"
        text += f", at a {self._key} of {self._rate(inside[self._key])}."
        return [text + f" The rest have {self._rate(outside[self._key])}." * bool(outside.rows)]

    def _unproven(self) -> list[str]:
        usual, way, lines = self.held_out_rate, -1 if self.lowest else 1, []
        rates = dict(enumerate((x.held_out_rate for x in self.segments), 1))
        if usual is None:
            return ["The table is too small to test them on other rows."]
        if few := [f"#{n}" for n, rate in rates.items() if rate is None]:
            lines.append(f"Not tested, with under {FEWEST_HELD_OUT} held-out rows: {listed(few)}")
        if failed := [
            f"#{n}" for n, x in rates.items() if x is not None and way * (x - usual) <= 0
        ]:
            lines.append(f"Didn't stand out in the held-out rows: {listed(failed)}")
        return lines

    def _method(self) -> str:
        text = f"From {rows_text(self.rows)}"
        if self.rows_without_decision:
            text += f" ({self.rows_without_decision:,} more have no decision)"
        if self.sample:
            text += f", searched on {self.sample:,} and counted on all"
        if self.held_out_rate is None:
            return f"{text}."
        return (
            f"{text}. Held out of the search: {self._held_out}, with a {self._key} of"
            f" {self._rate(self.held_out_rate)}."
        )

    def _rate(self, rate: float | None) -> str:
        return "-" if rate is None else round_rate(rate, self.label)


def _held_out(found: Found) -> str:
    table, rows = found.study.folds.table, plural(found.held_out_rows[0], "row")
    if table.time:
        return f"the latest {rows} by {table.time.name}"
    return (
        f"{rows}, each {'case' if table.shared else table.group.name} whole"
        if table.group
        else rows
    )


def _own_doubts(found: Found) -> list[str]:
    decision = found.study.table.decision
    lines = giveaway_lines(found.giveaways, decision)
    if found.wild:
        low, high = map(amount, found.study.outcome.limits)
        lines.append(
            f"{decision} is outside {low} to {high} in {rows_text(found.wild)}. Such wild values"
            " don't sway the search, but they count in these means."
        )
    return lines
