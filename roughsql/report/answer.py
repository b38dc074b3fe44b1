"""The result of `reduce` under the default method."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from roughsql.errors import listed
from roughsql.learn.auto.answer import Answer
from roughsql.learn.validation import FEWEST_ROWS
from roughsql.report.blocks import Block, Grid, Paragraph, percent, plural, rows_text
from roughsql.report.doubts import doubts_of
from roughsql.report.drivers import LINES, drivers_grid
from roughsql.report.evidence import faintest_lines
from roughsql.report.findings import (
    METRICS,
    WEAK,
    drivers_list,
    folds_text,
    quality_dict,
    score_text,
)
from roughsql.report.page.parts import Page, Points, Section, Text
from roughsql.report.reduction import MOST_NAMES, Reduction, set_aside_lines
from roughsql.rough.method import Task
from roughsql.table.concepts.condition import ConditionSQL
from roughsql.table.concepts.counts import whole
from roughsql.table.concepts.findings import Evidence, Findings, Quality

NAMES_ON_A_SCREEN = 20
LEAK_LINES = 2
"""The notes start with a leak, and the answer without it."""


@dataclass(frozen=True)
class AnswerReport(Reduction):
    """The rough set figures are None for a number and for fractional weights."""

    findings: Findings = field(repr=False)
    best: Quality | None = field(repr=False)
    """With all columns."""
    how: str = field(repr=False)
    """How rows were held out."""
    is_rationed: bool = field(repr=False)
    is_label_asked: bool = field(repr=False)
    verbose: bool = field(repr=False)

    @classmethod
    def of_answer(cls, task: Task, found: Answer, label: Any, verbose: bool) -> Self:
        study, findings, table = found.study, found.findings, found.study.table
        task = replace(task, table=table)  # A longer sample may have judged the columns otherwise.
        sample, folds = study.folds.table, len(found.choice.kept.runs) - 1
        own = cls._fields(task, found, found.coded, sample.rows)
        if found.coded is None:
            own |= dict.fromkeys(["dependency", "full_dependency"])
        own["rows"] = whole(round(table.rows * table.scale, 3))
        quality = findings.quality
        own["signal"] = quality and quality.signal
        own["evidence"] = quality and quality.evidence.value
        own["stopped"] = _why_stopped(found)
        own["notes"] = doubts_of(found)
        if quality and not quality.signal:
            own["notes"] += faintest_lines(study, quality)
        own["useful"] = own["columns"] if quality else None
        style, dialect = table.source.style, table.engine.dialect.as_spelled()
        marks = [*style.missing, *filter(None, [style.bare_missing])]
        sql = ConditionSQL(study.described(own["columns"]), findings.conditions(), marks, dialect)
        leak = found.leak
        own["details"] = {
            "exact": found.exact,
            "label": findings.label,
            "mean" if table.numeric else "rate": findings.rate,
            "quality": _quality(findings.quality, found.best),
            "drivers": drivers_list(findings, sql),
            "suspects": [
                {"kind": "giveaway", "columns": table.names([column]), "accuracy": accuracy}
                for column, accuracy in found.giveaways.items()
            ],
            "without_leak": leak
            and {
                "columns": table.names(leak.columns),
                "quality": leak.quality and leak.quality.value,
                "interval": leak.quality and list(leak.quality.interval or ()),
            },
            "tolerance": None,
            "sample": round(sample.rows * sample.evidence_of_weights) if study.is_sampled else None,
            "holdout_rows": findings.quality and round(findings.quality.rows),
            "holdout_folds": folds,
        }
        own["details"]["frontier"] = None
        if frontier := found.frontier:
            own["cost"] = frontier.cost
            own["details"] |= {"full_cost": frontier.full_cost, "budget": frontier.budget}
            own["details"]["frontier"] = [
                {
                    "columns": table.names(x.verdict.ranked),
                    "cost": x.cost,
                    "quality": x.quality.value,
                    "interval": list(x.quality.interval or ()),
                }
                for x in frontier.points
            ]
        how = folds_text(study.folds, folds)
        return cls(
            **own,
            findings=findings,
            best=found.best,
            how=how,
            is_rationed=found.is_rationed,
            is_label_asked=label is not None,
            verbose=verbose,
        )

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Paragraph(self._headline(), bold=True), Paragraph(self._trust())]
        if self.notes:
            blocks.append(Paragraph(self.notes, bold=True))
        if self.columns:
            blocks.append(drivers_grid(self.findings, self.decision, self.labels, self.verbose))
        blocks += self._frontier()
        blocks.append(Paragraph([*self._unshown(), *self._left_out(), *self._method()]))
        if self.verbose:
            steps = [*self._steps(), Paragraph(self._losses() if self.steps else [])]
            blocks += [*steps, Paragraph([*self._binned(), self._cost()])]
        return blocks

    def _page(self) -> Page:
        from roughsql.report.page import findings
        from roughsql.report.page.phrases import Outcome

        found, labels = self.findings, self.labels
        outcome = Outcome(self.decision, found.label, found.rate)
        among = plural(len(self.columns) + len(self.redundant), "column")
        sections = [
            *findings.trust_section(found, outcome, self.baseline, labels, self.how),
            *findings.drivers_section(found, outcome, labels, self.is_label_asked),
        ]
        if costs := self._frontier():
            sections.append(Section("costs", "What it costs", costs))
        notes = [*self._headline(), *self._trust()[:1], *self._left_out(), *self._method()]
        leak = self.notes[:LEAK_LINES] if self.details["without_leak"] else []
        return Page(
            findings.title(self.decision, self.source, self.columns),
            [rows_text(self.rows), f"{len(self.columns)} of {among} kept"],
            [
                *[Text(" ".join(leak), "warning")] * bool(leak),
                *findings.summary(found, outcome, self.baseline, labels),
                *(Text(note, "note") for note in self.notes[len(leak) :]),
            ],
            [*sections, Section("notes", "Notes", [Points(notes)])],
        )

    def _headline(self) -> list[str]:
        among = plural(len(self.columns) + len(self.redundant), "column")
        if self.evidence == Evidence.NONE:
            kept = f" Kept as asked: {listed(self.columns, MOST_NAMES)}" if self.columns else ""
            return [
                f"No signal found: on new rows, none of {among} tells more about"
                f" {self.decision} than a guess.{kept}"
            ]
        names = listed(self.columns, MOST_NAMES)
        kept = f"Kept {len(self.columns)} of {among} for {self.decision}: {names or 'none'}"
        return [kept, *[f"Could be chance. {WEAK}"] * (self.evidence == Evidence.WEAK)]

    def _trust(self) -> list[str]:
        quality, lines = self.findings.quality, []
        if quality is None or self.best is None:
            lines.append(
                f"Not tested on new rows: that needs {FEWEST_ROWS} rows, which can be held out."
            )
        elif self.evidence != Evidence.NONE:
            lines.append(
                f"On new rows: {score_text(quality)}. All columns get {self.best.value:z.3f},"
                f" and a guess {quality.guess:g}."
            )
            if self.labels > 2 or self.details["exact"]:
                lines[0] += f" Right on {percent(quality.accuracy or 0)}."
            elif quality.lift and quality.signal:
                lines.append(
                    f"The tenth of rows that score highest has {quality.lift:.1f} times the usual"
                    f" rate of {self.decision} = {self.findings.label}."
                )
        return [*lines, *[self.stopped] * bool(self.details["exact"] and self.columns)]

    def _frontier(self) -> list[Block]:
        if not (points := self.details["frontier"]) or self.best is None:
            return []
        rows = [
            [
                f"{x['cost']:,.12g}",
                f"{x['quality']:.3f}",
                " to ".join(f"{end:.3f}" for end in x["interval"]),
                "kept" if x["cost"] == self.cost else "",
                listed(x["columns"], 6),
            ]
            for x in points
        ]
        title = (
            f"What each cost buys on new rows. All columns cost {self.details['full_cost']:,.12g}"
        )
        return [
            Grid(
                ["cost", METRICS[self.best.metric], "95% interval", "", "columns"],
                rows,
                ">>><<",
                title,
            )
        ]

    def _unshown(self) -> list[str]:
        rest = 0 if self.verbose else len(self.findings.drivers) - LINES
        return [f"--verbose shows the other {plural(rest, 'column')}."] * (rest > 0)

    def _left_out(self) -> list[str]:
        most = MOST_NAMES if self.verbose else NAMES_ON_A_SCREEN
        drivers, lines = self.findings.drivers, []
        if pairs := [f"{listed(x.stand_ins, 4)} for {x.column}" for x in drivers if x.stand_ins]:
            lines.append(f"Left out, but could stand in: {'; '.join(pairs[:most])}")
        why = (
            "Also left out"
            if self.is_rationed or self.details["without_leak"]
            else "Add nothing to these"
        )
        stand_ins = {name for driver in drivers for name in driver.stand_ins}
        if self.columns and (idle := [x for x in self.redundant if x not in stand_ins]):
            lines.append(f"{why}: {listed(idle, most)}")
        return lines + set_aside_lines(self.set_aside)

    def _method(self) -> list[str]:
        text = f"From {rows_text(self.rows)}"
        if self.rows_without_decision:
            text += f" ({self.rows_without_decision:,} more have no decision)"
        if sample := self.details["sample"]:
            text += f", searched on {sample:,} and counted on all"
        return [f"{text}; tested on {self.how}." if self.findings.quality else f"{text}."]


def _quality(kept: Quality | None, best: Quality | None) -> dict[str, Any] | None:
    if kept is None or best is None:
        return None
    others = {key: x for key, x in quality_dict(kept).items() if key != "value"}
    return {
        "metric": kept.metric,
        "kept": kept.value,
        "all": best.value,
        "guess": kept.guess,
    } | others


def _why_stopped(found: Answer) -> str:
    quality = found.findings.quality
    if quality and quality.evidence is Evidence.NONE:
        return "No columns beat a guess on held-out rows."
    if not found.exact and found.is_rationed:
        return "The best columns found within the cap or for their cost."
    if not found.exact and quality is None:
        return "Further columns don't help on these rows, and none could be held out."
    if not found.exact:
        return "Further columns don't help on held-out rows."
    on_bins = " on these bins" if found.coded and found.coded.binned() else ""
    return f"An exact reduct{on_bins}: they decide as much as all columns do, and each is needed."
