"""The result of `reduce`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from roughsql.constants import FEWEST_ROWS
from roughsql.errors import listed
from roughsql.report.base import Report
from roughsql.report.document import Document, Note, Part, Row, Section, Table, Text, Words
from roughsql.report.methods import explain
from roughsql.report.notes import binned_notes, rows_note, set_aside_notes, usage_note
from roughsql.report.numbers import MOST_NAMES, percent, plural
from roughsql.report.related import matches_of
from roughsql.report.sections.quality import warnings
from roughsql.rough.method import Task
from roughsql.rough.selection import GranuleSelection, GreedySelection, Measures, Selection
from roughsql.table.coded import CodedTable
from roughsql.table.codings import Bins
from roughsql.table.concepts.findings import Evidence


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
    related: list[dict[str, Any]] = field(repr=False)
    """The rows that matched each related table."""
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
            related=[*map(asdict, matches_of(table.source))],
            redundant=[field.name for field in table.source.fields if field.name in spare],
            accuracy=accuracy(selection.kept, table.rows),
            full_accuracy=accuracy(selection.full),
            baseline=max((label.rows / table.rows for label in table.labels), default=None),
            labels=len(table.labels),
            rows_without_decision=table.unlabelled,
            binned=binned,
            bins=str(coded.binning) if coded else None,
            stopped=Note.of(said.stopped, said.advice),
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

    def document(self) -> Document:
        evidence = self.evidence and Evidence(self.evidence)
        notes = [
            self.stopped,
            *self.notes,
            *[f"Redundant: {listed(self.redundant, MOST_NAMES)}"] * bool(self.redundant),
            *set_aside_notes(self.set_aside),
            rows_note(self.rows, self.rows_without_decision, self.details.get("sample")),
            f"Found by method {self.method}, for {plural(self.labels, 'label')}.",
            *self._work(),
        ]
        if self.holdout is None and "tolerance" in self.details:
            notes.append(f"Held-out accuracy needs at least {FEWEST_ROWS} rows to work on.")
        if self.signal and self.useful and len(self.useful) < len(self.columns):
            notes.append("For the columns that matter on new rows, use --method auto.")
        return Document(
            f"The columns kept for {self.decision}" + f" in {self.source}" * bool(self.source),
            [
                *(warnings(evidence, self.decision) if evidence else []),
                Text("", "lead", self._kept()),
            ],
            [self._steps(), self._held_out()],
            notes,
        )

    def _kept(self) -> str:
        among = plural(len(self.columns) + len(self.redundant), "column")
        if not self.columns:
            return f"Kept none of {among} for {self.decision}."
        names = listed(self.columns, MOST_NAMES)
        return f"Kept {len(self.columns)} of {among} for {self.decision}: {names}"

    def _steps(self) -> Section:
        rows = []
        for number, x in enumerate(self.steps, 1):
            votes = ["", ""] if x.accuracy is None else [percent(x.accuracy), f"{x.granules:,}"]
            mark = "" if x.kept else "removed: redundant"
            rows.append(Row([x.column, percent(x.dependency), *votes, mark], id=number))
        headers = [Words("Column"), "Certain rows", "Accuracy", "Granules", Words("")]
        parts: list[Part] = [Table(headers, rows), *map(Text, self._losses())] if rows else []
        return Section("steps", "Steps, on the table itself", parts)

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

    def _held_out(self) -> Section:
        if self.holdout is None:
            return Section("trust", "", [])
        last = max((n for n, step in enumerate(self.holdout, 1) if step.useful), default=0)
        rows = [Row(["commonest label", percent(self.baseline), "a guess"])]
        for number, step in enumerate(self.holdout, 1):
            mark = "not needed" if number < last and not step.useful else ""
            if number == last < len(self.holdout):
                mark = "further columns don't help"
            rows.append(Row([step.column, percent(step.accuracy), mark], id=number))
        folds = self.details["holdout_folds"]
        title = f"A separate run, scored on {self.details['holdout_rows']:,} held-out rows"
        title += f" in {folds} folds" if folds > 1 else ""
        return Section("trust", title, [Table([Words("Column"), "Accuracy", Words("")], rows)])

    def _work(self) -> list[str]:
        kept_first = dict(sorted(self.binned.items(), key=lambda x: x[0] not in self.columns))
        binned = binned_notes(self.bins, kept_first, max(len(self.columns), 12))
        return [*binned, usage_note(self.statements, self.scans, self.rows_fetched)]
