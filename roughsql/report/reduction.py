"""The result of `reduce`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from roughsql.errors import listed
from roughsql.learn.validation import FEWEST_ROWS
from roughsql.report.blocks import Block, Grid, Paragraph, Report, percent, plural, usage
from roughsql.report.findings import WEAK
from roughsql.report.methods import explain
from roughsql.report.page.parts import Page
from roughsql.rough.method import Task
from roughsql.rough.selection import GranuleSelection, GreedySelection, Measures, Selection
from roughsql.table.coded import CodedTable
from roughsql.table.codings import Bins
from roughsql.table.concepts.findings import Evidence

MOST_NAMES = 60
"""A report lists this many names at most in one place. The JSON has them all."""


@dataclass(frozen=True)
class Step:
    """What the table's own rows give with this column and those before it."""

    column: str
    dependency: float
    granules: int | None
    accuracy: float | None
    kept: bool


@dataclass(frozen=True)
class HeldOutStep:
    column: str
    accuracy: float
    useful: bool


@dataclass(frozen=True)
class Reduction(Report):
    """The chosen columns, how they were found, and what became of the others."""

    method: str
    decision: str
    rows: int
    columns: list[str]
    dependency: float
    full_dependency: float
    granules: int | None
    cost: float | None
    optimal: bool | None
    steps: list[Step]
    set_aside: dict[str, str]
    redundant: list[str] = field(repr=False)
    accuracy: float | None = field(repr=False)
    """The share of rows that carry their granule's commonest label."""
    full_accuracy: float | None = field(repr=False)
    baseline: float = field(repr=False)
    """The share of the commonest label."""
    labels: int = field(repr=False)
    rows_without_decision: int = field(repr=False)
    binned: dict[str, int] = field(repr=False)
    """The number of bins of each binned column."""
    bins: str | None = field(repr=False)
    stopped: str = field(repr=False)
    holdout: list[HeldOutStep] | None = field(repr=False)
    useful: list[str] | None = field(repr=False)
    signal: bool | None = field(repr=False)
    evidence: str | None = field(repr=False)
    statements: int = field(repr=False)
    scans: int = field(repr=False)
    rows_fetched: int = field(repr=False)
    notes: list[str] = field(repr=False)
    details: Mapping[str, Any] = field(repr=False)
    """Figures of this method alone, such as `delta`. In JSON they stand beside the others."""
    source: str | None = field(repr=False)

    @classmethod
    def of(cls, task: Task, selection: Selection) -> Self:
        coded = selection.coded if isinstance(selection, GranuleSelection) else None
        return cls(**cls._fields(task, selection, coded, task.table.rows))

    @staticmethod
    def _fields(
        task: Task, selection: Selection, coded: CodedTable | None, searched: int
    ) -> dict[str, Any]:
        """The steps and the figures of all columns were counted on `searched` rows."""
        table, said = task.table, explain(task, selection)
        held = selection.holdout if isinstance(selection, GreedySelection) else None
        kept = set(selection.columns)

        def name(column: int) -> str:
            return table.attributes[column].name

        def accuracy(reach: Measures, rows: int = searched) -> float | None:
            return None if reach.votes is None else reach.votes / rows

        spare = {name(column) for column in table.columns if column not in kept}
        codings = enumerate(coded.codings if coded else ())
        binned = {name(c): coding.count for c, coding in codings if isinstance(coding, Bins)}
        details = {"exact": not said.figures.get("tolerance")} | said.figures
        if held:
            details |= {"holdout_rows": held.rows, "holdout_folds": held.folds}
        return dict(  # noqa: C408
            method=task.method.name,
            decision=table.decision,
            rows=table.rows,
            columns=table.names(selection.columns),
            dependency=selection.kept.positive / table.rows,
            full_dependency=selection.full.positive / searched,
            granules=selection.kept.granules,
            cost=said.cost,
            optimal=said.optimal,
            steps=[
                Step(name(c), reach.positive / searched, reach.granules, accuracy(reach), c in kept)
                for c, reach in selection.steps
            ],
            set_aside=dict(table.set_aside),
            redundant=[field.name for field in table.source.fields if field.name in spare],
            accuracy=accuracy(selection.kept, table.rows),
            full_accuracy=accuracy(selection.full),
            baseline=max((label.rows / table.rows for label in table.labels), default=None),
            labels=len(table.labels),
            rows_without_decision=table.unlabelled,
            binned=binned,
            bins=str(coded.binning) if coded else None,
            stopped=said.stopped,
            holdout=None
            if held is None
            else [
                HeldOutStep(name(column), share, column in held.useful)
                for column, share in zip(held.order, held.accuracy, strict=True)
            ],
            useful=table.names(held.useful) if held else None,
            signal=held.evidence is Evidence.CLEAR if held else None,
            evidence=held.evidence.value if held else None,
            statements=table.engine.statements,
            scans=table.engine.scans,
            rows_fetched=table.engine.rows_fetched,
            notes=said.notes,
            details=details,
            source=table.source.title,
        )

    def to_dict(self) -> dict[str, Any]:
        shown = {part.name: getattr(self, part.name) for part in fields(Reduction)}
        shown["steps"] = [asdict(step) for step in self.steps]
        shown["holdout"] = None if self.holdout is None else [asdict(s) for s in self.holdout]
        del shown["details"], shown["source"]
        return shown | dict(self.details)

    def blocks(self) -> list[Block]:
        return [
            Paragraph(self._headline(), bold=True),
            Paragraph(self._summary()),
            *self._steps(),
            Paragraph([self.stopped, *self._losses(), *self.notes]),
            *self._held_out(),
            Paragraph(self._other_columns()),
        ]

    def _page(self) -> Page:
        where = f" in {self.source}" if self.source else ""
        return Page(f"The columns kept for {self.decision}{where}", summary=self.blocks())

    def _headline(self) -> list[str]:
        lines = []
        if self.evidence == Evidence.WEAK:
            lines.append(f"Could be chance. {WEAK}")
        if self.evidence == Evidence.NONE:
            lines.append(
                "No signal found: on held-out rows, no columns beat always guessing the commonest"
                f" label ({percent(self.baseline)})."
                + (" The columns below only memorize these rows." if self.columns else "")
            )
        among = plural(len(self.columns) + len(self.redundant), "column")
        if not self.columns:
            return [*lines, f"Kept none of {among} for {self.decision}."]
        return [
            *lines,
            f"Kept {len(self.columns)} of {among} for {self.decision}: " + ", ".join(self.columns),
        ]

    def _summary(self) -> list[str]:
        facts = [plural(self.rows, "row"), plural(self.labels, "label"), f"method {self.method}"]
        if sample := self.details.get("sample"):
            facts.append(f"searched on {sample:,} rows and checked on all")
        lines = [f"Decision {self.decision}: {', '.join(facts)}."]
        if self.rows_without_decision:
            lines.append(f"Left out: {plural(self.rows_without_decision, 'row')} with no decision.")
        return lines

    def _steps(self) -> list[Block]:
        if not self.steps:
            return []
        has_votes = self.steps[0].accuracy is not None
        rows = [
            [
                str(number),
                step.column,
                percent(step.dependency),
                *([percent(step.accuracy or 0), f"{step.granules:,}"] if has_votes else []),
                "" if step.kept else "removed: redundant",
            ]
            for number, step in enumerate(self.steps, 1)
        ]
        headers = [
            "#",
            "column",
            "certain rows",
            *(["accuracy", "granules"] if has_votes else []),
            "",
        ]
        return [
            Grid(headers, rows, "><>>><" if has_votes else "><><", "Steps, on the table itself")
        ]

    def _losses(self) -> list[str]:
        """What the kept columns achieve, unless it is everything."""
        if self.dependency == 1 or not self.columns:
            return []
        line = f"Certain rows: {percent(self.dependency)}"
        line += f" ({percent(self.full_dependency)} with all columns)."
        if self.accuracy is None or self.full_accuracy is None:
            return [line]
        line += f" Accuracy: {percent(self.accuracy)} ({percent(self.full_accuracy)})"
        lost = round((self.full_accuracy - self.accuracy) * self.rows)
        return [f"{line}, {plural(lost, 'vote')} lost." if lost > 0 else f"{line}."]

    def _held_out(self) -> list[Block]:
        if self.holdout is None:
            if "tolerance" not in self.details:
                return []
            return [Paragraph([f"Held-out accuracy needs at least {FEWEST_ROWS} rows to work on."])]
        last = max((n for n, step in enumerate(self.holdout, 1) if step.useful), default=0)
        rows = [["", "commonest label", percent(self.baseline), "baseline"]]
        for number, step in enumerate(self.holdout, 1):
            mark = "not needed" if number < last and not step.useful else ""
            if number == last:
                mark = "<- further columns don't help" if last < len(self.holdout) else ""
            rows.append([str(number), step.column, percent(step.accuracy), mark])
        folds = self.details["holdout_folds"]
        title = f"A separate run, scored on {self.details['holdout_rows']:,} held-out rows"
        title += f" in {folds} folds" if folds > 1 else ""
        blocks: list[Block] = [Grid(["#", "column", "accuracy", ""], rows, "><><", title)]
        if self.signal and self.useful and len(self.useful) < len(self.columns):
            blocks.append(
                Paragraph(["For the columns that matter on new rows, use --method auto."])
            )
        return blocks

    def _other_columns(self) -> list[str]:
        lines = [f"Redundant: {listed(self.redundant, MOST_NAMES)}"] if self.redundant else []
        lines += set_aside_lines(self.set_aside)
        return [*lines, *self._binned(), self._cost()]

    def _binned(self) -> list[str]:
        kept_first = sorted(self.binned, key=lambda name: name not in self.columns)
        names = listed((f"{x} ({self.binned[x]})" for x in kept_first), max(len(self.columns), 12))
        return [f"Binned by {self.bins} (bins): {names}"] if self.binned else []

    def _cost(self) -> str:
        return usage(self.statements, self.scans, self.rows_fetched)


def set_aside_lines(set_aside: Mapping[str, str]) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in set_aside.items():
        by_reason[reason].append(name)
    return [f"Set aside ({why}): {listed(names, MOST_NAMES)}" for why, names in by_reason.items()]
