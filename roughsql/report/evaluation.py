"""The result of `evaluate`."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from roughsql.errors import listed
from roughsql.learn.evaluation.cross_validation import Validation
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.quality import quality_of
from roughsql.report.base import Report
from roughsql.report.document import (
    Detail,
    Document,
    Figures,
    Part,
    Row,
    Section,
    Table,
    Text,
    Words,
)
from roughsql.report.notes import folds_text, model_leak_notes, rows_note, set_aside_notes
from roughsql.report.numbers import MOST_NAMES, percent, plural, rows_figure
from roughsql.report.phrases import Outcome
from roughsql.report.related import matches_of, related_notes
from roughsql.report.sections.findings import what_to_do
from roughsql.report.sections.plots import mean
from roughsql.report.sections.quality import (
    curves,
    figures,
    right_text,
    tenths_table,
    use_of,
    verdict,
    warnings,
)
from roughsql.table.concepts.counts import whole
from roughsql.table.concepts.findings import Decile, Evidence, Quality
from roughsql.table.labels import label_texts

WIDEST_CONFUSION = 10
"""With more labels, a report lists the commonest mistakes. The JSON has the whole table."""
HELD_OUT = (
    "auc",
    "r2",
    "log_loss",
    "lift",
    "ks",
    "gini",
    "mae",
    "signal",
    "evidence",
    "calibration",
)


@dataclass(frozen=True)
class ClassScore:
    rows: float
    recall: float
    precision: float | None
    """None for a label that was never predicted."""


@dataclass(frozen=True)
class Evaluation(Report):
    """The figures of labels are None for a number, and `r2` and `mae` are None for labels."""

    method: str
    classifier: str
    decision: str
    rows: float
    accuracy: float | None
    """The share of rows that were predicted right while held out."""
    auc: float | None
    r2: float | None
    std: float
    """The standard deviation of `folds`."""
    baseline: float | None
    """The share of the commonest label."""
    log_loss: float | None = field(repr=False)
    lift: float | None = field(repr=False)
    ks: float | None = field(repr=False)
    gini: float | None = field(repr=False)
    mae: float | None = field(repr=False)
    label: str | None = field(repr=False)
    """The label that `lift` and `calibration` speak of."""
    signal: bool | None = field(repr=False)
    evidence: str | None = field(repr=False)
    interval: list[float] | None = field(repr=False)
    """The 95% interval of `auc` or `r2`."""
    notes: list[str] = field(repr=False)
    calibration: Sequence[Decile] | None = field(repr=False)
    folds: list[float] = field(repr=False)
    """Each fold's accuracy, or R²."""
    per_class: dict[str, ClassScore] = field(repr=False)
    confusion: dict[str, dict[str, float]] = field(repr=False)
    """Rows by actual, then predicted label. Pairs with no rows are left out."""
    columns: dict[str, int] = field(repr=False)
    """The number of folds that used each column."""
    rules: float | None = field(repr=False)
    """The median over the folds."""
    sample: int | None = field(repr=False)
    """The rows that were dealt into folds, unless all were."""
    set_aside: dict[str, str] = field(repr=False)
    rows_without_decision: int = field(repr=False)
    quality: Quality | None = field(repr=False)
    how: str = field(repr=False)
    """How the rows were dealt."""

    @classmethod
    def of(cls, method: str, classifier: str, found: Validation, notes: list[str]) -> Self:
        table, labels, quality = found.table, label_texts(found.table), found.quality
        by_fold = defaultdict(list)
        for prediction in found.predictions:
            by_fold[prediction.fold].append(prediction)
        if table.numeric:
            pairs = {}
            scores = [quality_of(own, None, Evidence.NONE).value for own in by_fold.values()]
        else:
            pairs, scores = _pairs(found.predictions), [_accuracy(own) for own in by_fold.values()]
        confusion: dict[str, dict[str, float]] = {label: {} for label in labels}
        for (actual, guess), rows in sorted(pairs.items()):
            confusion[labels[actual]][labels[guess]] = whole(
                round(rows, 3 if table.fractional else 0)
            )
        used = Counter(column for columns in found.columns for column in columns)
        dealt = found.folds.table
        held_out: dict[str, Any] = {key: quality and getattr(quality, key) for key in HELD_OUT}
        return cls(
            method=method,
            classifier=classifier,
            decision=table.decision,
            rows=whole(round(table.rows * table.scale, 3)),
            accuracy=None if table.numeric else _accuracy(found.predictions),
            std=statistics.pstdev(scores),
            baseline=max((label.rows / table.rows for label in table.labels), default=None),
            **held_out,
            interval=list(quality.interval) if quality and quality.interval else None,
            notes=[*notes, *related_notes(matches_of(table.source))],
            label=None if found.focus is None else labels[found.focus],
            folds=scores,
            per_class={label: _class_score(label, confusion) for label in labels},
            confusion=confusion,
            columns=dict(sorted(used.items(), key=lambda pair: (-pair[1], pair[0]))),
            rules=statistics.median(found.rules) if found.rules else None,
            sample=None
            if dealt.rows == table.rows
            else round(dealt.rows * dealt.weighting_efficiency),
            set_aside=dict(table.set_aside),
            rows_without_decision=table.unlabelled,
            quality=quality,
            how=folds_text(found.folds, len(scores)),
        )

    def to_dict(self) -> dict[str, Any]:
        plain = asdict(self) | {"calibration": [asdict(x) for x in self.calibration or ()]}
        return {key: value for key, value in plain.items() if key not in ("quality", "how")}

    def document(self) -> Document:
        quality, tenths = self.quality, self.calibration or ()
        everyone = sum(x.rows for x in self.per_class.values())
        shares = {label: x.rows / everyone for label, x in self.per_class.items()}
        outcome = Outcome(self.decision, self.label, mean(tenths), shares)
        model = f"{self.classifier}, by method {self.method}"
        model += (
            ""
            if self.rules is None
            else f", with {plural(round(self.rules), 'rule')} at the median"
        )
        about = Text(f"Each fold fitted its own model of {self.decision}: {model}.", "note")
        summary: list[Part]
        sections = []
        if quality:
            summary = [*warnings(quality.evidence, self.decision), about, verdict(quality, outcome)]
            if quality.signal:
                action = f"fit the model on all rows, {use_of(quality, outcome)}"
                summary.append(what_to_do(self.decision, action))
            trust: list[Part] = [Figures(figures(quality, outcome))]
            if quality.signal and (charts := curves(quality, outcome)):
                trust += [Detail(charts[:1]), tenths_table(quality, outcome)]
            sections.append(Section("trust", "How far to trust it", trust))
        else:
            right, guess = self.accuracy or 0, self.baseline or 0
            head = "It beats a guess." if right > guess else "It is no better than a guess."
            summary = [about, Text(right_text(right, guess), "lead", head)]
        if self.confusion:
            is_wide = len(self.confusion) > WIDEST_CONFUSION
            sections += [self._classes(), self._mistakes() if is_wide else self._confusion()]
        used = listed((f"{name} ({folds})" for name, folds in self.columns.items()), MOST_NAMES)
        spread = (
            f"{self.std:.3f} in R²" if self.accuracy is None else f"{percent(self.std)} in accuracy"
        )
        always = [name for name, folds in self.columns.items() if folds == len(self.folds)]
        notes = [
            *model_leak_notes(always if len(always) == 1 else [], quality, outcome),
            *self.notes,
            f"The folds' standard deviation is {spread}."
            + ("" if self.log_loss is None else f" Log loss is {self.log_loss:.3f}."),
            f"Columns used (folds): {used or 'none'}",
            *set_aside_notes(self.set_aside),
            rows_note(self.rows, self.rows_without_decision, how=self.how),
        ]
        if self.sample:
            notes.append(f"The folds hold {self.sample:,} rows, and counts are scaled to all.")
        return Document(f"How well {self.decision} is predicted", summary, sections, notes)

    def _classes(self) -> Section:
        scores, title = list(self.per_class.items()), "By label"
        if len(scores) > MOST_NAMES:
            scores = sorted(scores, key=lambda pair: -pair[1].rows)[:MOST_NAMES]
            title = f"The {MOST_NAMES} commonest labels"
        rows = []
        for label, x in scores:
            precision = "never predicted" if x.precision is None else percent(x.precision)
            rows.append(Row([label, rows_figure(x.rows), percent(x.recall), precision]))
        headers = [Words(self.decision), "Rows", "Found (recall)", "Right if predicted (precision)"]
        return Section("labels", title, [Table(headers, rows)])

    def _confusion(self) -> Section:
        rows = [
            Row([actual, *(rows_figure(row.get(guess, 0)) for guess in self.confusion)])
            for actual, row in self.confusion.items()
        ]
        table = Table([Words("Actual"), *self.confusion], rows)
        return Section("confusion", "Confusion: actual labels down, predicted across", [table])

    def _mistakes(self) -> Section:
        wrong = Counter(
            {(a, g): rows for a, row in self.confusion.items() for g, rows in row.items() if a != g}
        )
        rows = [Row([*pair, rows_figure(n)]) for pair, n in wrong.most_common(2 * WIDEST_CONFUSION)]
        table = Table([Words("Actual"), Words("Predicted"), "Rows"], rows)
        return Section("confusion", "Confusion: the commonest mistakes", [table] if rows else [])


def _pairs(predictions: Sequence[Prediction]) -> dict[tuple[int, int], float]:
    """The rows of each actual and predicted label."""
    pairs: dict[tuple[int, int], float] = defaultdict(float)
    for x in predictions:
        pairs[int(x.actual), x.label] += x.weight
    return pairs


def _accuracy(predictions: Sequence[Prediction]) -> float:
    return sum(x.weight for x in predictions if x.label == x.actual) / sum(
        x.weight for x in predictions
    )


def _class_score(label: str, confusion: dict[str, dict[str, float]]) -> ClassScore:
    rows, right = sum(confusion[label].values()), confusion[label].get(label, 0)
    predicted = sum(row.get(label, 0) for row in confusion.values())
    return ClassScore(rows, right / rows if rows else 0.0, right / predicted if predicted else None)
