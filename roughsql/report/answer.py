"""The result of `reduce` under the default method."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from roughsql.errors import listed
from roughsql.learn.auto.answer import Answer
from roughsql.report.document import Document, Row, Section, Table, Text, Words
from roughsql.report.keys import drivers_list, quality_dict, rate_key, sample_rows, source_sql
from roughsql.report.notes import folds_text, leak_head, leak_notes, rows_note, set_aside_notes
from roughsql.report.numbers import MOST_NAMES, series
from roughsql.report.phrases import Outcome, Wording
from roughsql.report.reduction import Reduction
from roughsql.report.sections import findings, quality
from roughsql.rough.method import Task
from roughsql.table.concepts.counts import whole
from roughsql.table.concepts.findings import Evidence, Findings, Quality

NAMES_ON_A_SCREEN = 12


@dataclass(frozen=True)
class AnswerReport(Reduction):
    """The rough set figures are None for a number and for fractional weights."""

    findings: Findings = field(repr=False)
    best: Quality | None = field(repr=False)
    """With all columns."""
    outcome: Outcome = field(repr=False)
    wording: Wording = field(repr=False)
    costs: Section = field(repr=False)
    how: str = field(repr=False)
    """How rows were held out."""
    is_rationed: bool = field(repr=False)
    verbose: bool = field(repr=False)
    second: "AnswerReport | None" = field(default=None, repr=False)
    """The answer without the columns that are suspected of a leak."""

    @classmethod
    def of_answer(
        cls,
        task: Task,
        found: Answer,
        outcome: Outcome,
        wording: Wording,
        notes: list[str],
        verbose: bool,
    ) -> Self:
        sample, table, held_out = found.sample, found.sample.table, found.findings.quality
        task = replace(task, table=table)  # A longer sample may have judged the columns otherwise.
        drawn, folds = sample.drawn, len(found.choice.kept.runs) - 1
        own = cls._fields(task, found, found.coded, drawn.rows)
        if found.coded is None:
            own |= dict.fromkeys(["dependency", "full_dependency"])
        own["rows"] = whole(round(table.rows * table.scale, 3))
        own["signal"] = held_out and held_out.signal
        own["evidence"] = held_out and held_out.evidence.value
        own["stopped"] = _why_stopped(found)
        own["notes"] = notes
        own["useful"] = own["columns"] if held_out else None
        sql = source_sql(sample, found.findings.conditions())
        own["details"] = {
            "exact": found.exact,
            "label": sample.label,
            rate_key(sample.label): found.findings.rate,
            "quality": _quality(held_out, found.best),
            "drivers": drivers_list(found.findings, sql),
            "suspects": [
                {"kind": "giveaway", "columns": table.names([column]), "accuracy": accuracy}
                for column, accuracy in found.giveaways.items()
            ],
            "without_leak": None,
            "tolerance": None,
            "sample": sample_rows(sample),
            "holdout_rows": held_out and round(held_out.rows),
            "holdout_folds": folds,
            "frontier": None,
        }
        if frontier := found.frontier:
            own["cost"] = frontier.cost
            own["details"] |= {"full_cost": frontier.full_cost, "budget": frontier.budget}
            own["details"]["frontier"] = [
                {
                    "columns": table.names(x.candidate.ranked),
                    "cost": x.cost,
                    "quality": x.quality.value,
                    "interval": list(x.quality.interval or ()),
                }
                for x in frontier.points
            ]
        return cls(
            **own,
            findings=found.findings,
            best=found.best,
            outcome=outcome,
            wording=wording,
            costs=_costs_section(found),
            how=folds_text(sample.folds, folds) if held_out else "",
            is_rationed=found.is_rationed,
            verbose=verbose,
        )

    def and_without(self, names: list[str], second: "AnswerReport") -> Self:
        """This result, whose document is then that of the `second`, found without `names`."""
        head = leak_head([x["accuracy"] for x in self.details["suspects"]], self.baseline)
        then = f"So what follows is the answer without {'them' if names[1:] else 'it'}."
        notes = leak_notes(names, self.decision, head, then)
        kept = second.findings.quality
        without = {
            "columns": second.columns,
            "quality": kept and kept.value,
            "interval": kept and list(kept.interval or ()),
            "drivers": second.details["drivers"],
        }
        score = f", and reach {quality.score(x)}" if (x := self.findings.quality) else ""
        first = (
            f"With {series(names)}, the kept columns are {listed(self.columns, MOST_NAMES)}{score}."
            " Those are what --output writes, and the JSON's columns."
        )
        return replace(
            self,
            notes=[*notes, *self.notes],
            details={**self.details, "without_leak": without},
            second=replace(second, notes=[*notes, first, *second.notes]),
        )

    def document(self) -> Document:
        if self.second:
            return self.second.document()
        found, outcome, wording = self.findings, self.outcome, self.wording
        sections = [
            quality.trust_section(found.quality, outcome, self.best),
            findings.drivers_section(found, outcome, wording),
            self.costs,
        ]
        if self.evidence == Evidence.NONE:
            sections[0] = sections[0].in_detail()
        notes = [
            *self.notes,
            *[self.stopped] * bool(self.details["exact"] and self.columns),
            *self._left_out(),
            *set_aside_notes(self.set_aside),
            rows_note(self.rows, self.rows_without_decision, self.details["sample"], self.how),
        ]
        if self.verbose:
            sections.append(self._steps())
            notes += self._work()
        return Document(
            findings.title(self.decision, self.source, self.columns),
            findings.summary(found, outcome, wording, self.rows, self._kept()),
            sections,
            notes,
            is_verbose=self.verbose,
        )

    def _left_out(self) -> list[str]:
        most = MOST_NAMES if self.verbose else NAMES_ON_A_SCREEN
        drivers, lines = self.findings.drivers, []
        if pairs := [f"{listed(x.stand_ins, 4)} for {x.column}" for x in drivers if x.stand_ins]:
            lines.append(f"Left out, but could stand in: {'; '.join(pairs[:most])}")
        why = "Also left out" if self.is_rationed else "Add nothing to these"
        stand_ins = {name for driver in drivers for name in driver.stand_ins}
        if self.columns and (idle := [x for x in self.redundant if x not in stand_ins]):
            lines.append(f"{why}: {listed(idle, most)}")
        return lines


def _costs_section(found: Answer) -> Section:
    if not (frontier := found.frontier) or found.best is None:
        return Section("costs", "", [])
    rows = []
    for x in frontier.points:
        names = found.sample.table.names(x.candidate.ranked)
        figures = [f"{x.cost:,.12g}", quality.score(x.quality), quality.interval(x.quality)]
        rows.append(Row([listed(names, 6), *figures, "kept" * (x.cost == frontier.cost)]))
    headers = [Words("Columns"), "Cost", quality.METRICS[found.best.metric], "95% interval", ""]
    full = Text(f"All columns cost {frontier.full_cost:,.12g}.")
    return Section("costs", "What each cost buys on new rows", [Table(headers, rows), full])


def _quality(kept: Quality | None, best: Quality | None) -> dict[str, Any] | None:
    if kept is None or best is None:
        return None
    figures = {"metric": kept.metric, "kept": kept.value, "all": best.value, "guess": kept.guess}
    return figures | {key: x for key, x in quality_dict(kept).items() if key != "value"}


def _why_stopped(found: Answer) -> str:
    held_out = found.findings.quality
    if held_out and held_out.evidence is Evidence.NONE:
        return "No columns beat a guess on held-out rows."
    if not found.exact and found.is_rationed:
        return "The best columns found within the cap or for their cost."
    if not found.exact and held_out is None:
        return "Further columns don't help on these rows, and none could be held out."
    if not found.exact:
        return "Further columns don't help on held-out rows."
    on_bins = " on these bins" if found.coded and found.coded.binned() else ""
    return f"An exact reduct{on_bins}: they decide as much as all columns do, and each is needed."
