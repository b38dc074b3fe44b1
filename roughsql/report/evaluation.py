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
from roughsql.report.blocks import (
    Block,
    Grid,
    Paragraph,
    Report,
    percent,
    plural,
    rows_figure,
    rows_text,
)
from roughsql.report.evidence import held_out_lines
from roughsql.report.findings import WEAK, folds_text, quality_text, rate_text
from roughsql.report.reduction import MOST_NAMES, set_aside_lines
from roughsql.table.concepts.counts import whole
from roughsql.table.concepts.findings import Decile, Evidence, Quality
from roughsql.table.labels import label_texts

WIDEST_CONFUSION = 10
"""With more labels, a report lists the commonest mistakes. The JSON has the whole table."""
HELD_OUT = ("auc", "r2", "log_loss", "lift", "mae", "signal", "evidence", "calibration")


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
    def of(cls, method: str, classifier: str, found: Validation) -> Self:
        table, labels, quality = found.table, label_texts(found.table), found.quality
        by_fold = defaultdict(list)
        for prediction in found.predictions:
            by_fold[prediction.fold].append(prediction)
        if table.numeric:
            pairs, scores = (
                {},
                [quality_of(own, None, Evidence.NONE).value for own in by_fold.values()],
            )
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
            notes=held_out_lines(found.study, quality, found.predictions) if found.study else [],
            label=None if found.focus is None else labels[found.focus],
            folds=scores,
            per_class={label: _class_score(label, confusion) for label in labels},
            confusion=confusion,
            columns=dict(sorted(used.items(), key=lambda pair: (-pair[1], pair[0]))),
            rules=statistics.median(found.rules) if found.rules else None,
            sample=None
            if dealt.rows == table.rows
            else round(dealt.rows * dealt.evidence_of_weights),
            set_aside=dict(table.set_aside),
            rows_without_decision=table.unlabelled,
            quality=quality,
            how=folds_text(found.folds, len(scores)),
        )

    def to_dict(self) -> dict[str, Any]:
        plain = asdict(self) | {"calibration": [asdict(x) for x in self.calibration or ()]}
        return {key: value for key, value in plain.items() if key not in ("quality", "how")}

    def blocks(self) -> list[Block]:
        facts = [rows_text(self.rows), self.how, f"method {self.method}", self.classifier]
        if self.rules is not None:
            facts.append(f"{plural(round(self.rules), 'rule')} at the median")
        summary = [f"Decision {self.decision}: {', '.join(facts)}."]
        if self.sample:
            summary.append(
                f"The folds hold a sample of {self.sample:,} rows; counts are scaled to all."
            )
        if self.rows_without_decision:
            summary.append(
                f"Left out: {plural(self.rows_without_decision, 'row')} with no decision."
            )
        used = listed((f"{name} ({folds})" for name, folds in self.columns.items()), MOST_NAMES)
        by_label = [
            self._classes(),
            self._confusion() if len(self.confusion) <= WIDEST_CONFUSION else self._mistakes(),
        ]
        return [
            Paragraph(self._headline(), bold=True),
            Paragraph([*summary, *self.notes]),
            *self._calibration(),
            *(by_label if self.confusion else []),
            Paragraph(
                [f"Columns used (folds): {used or 'none'}", *set_aside_lines(self.set_aside)]
            ),
        ]

    def _headline(self) -> list[str]:
        lines = (
            [f"On held-out rows: {quality_text(self.quality, self.label)}"] if self.quality else []
        )
        if self.accuracy is not None and self.baseline is not None:
            lines.append(
                f"Accuracy {percent(self.accuracy)} ± {100 * self.std:.1f} over the folds, against"
                f" {percent(self.baseline)} for always guessing the commonest label."
                + (f" Log loss {self.log_loss:.3f}." if self.log_loss is not None else "")
            )
        if self.evidence == Evidence.WEAK:
            lines.append(f"Could be chance. {WEAK}")
        if self.evidence == Evidence.NONE or (
            self.signal is None and (self.accuracy or 0) <= (self.baseline or 0)
        ):
            lines.append("That is no better than the guess.")
        return lines

    def _calibration(self) -> list[Block]:
        if not self.signal or not self.calibration or len(self.calibration) < 2:
            return []
        rows = [
            [
                percent(x.share),
                rate_text(x.predicted, self.label),
                rate_text(x.observed, self.label),
            ]
            for x in self.calibration
        ]
        subject = f"rate of {self.label}" if self.label else self.decision
        title = f"Calibration: rows from the highest predicted {subject} to the lowest"
        return [Grid(["rows", "predicted", "observed"], rows, ">>>", title)]

    def _classes(self) -> Grid:
        scores, title = list(self.per_class.items()), "By label"
        if len(scores) > MOST_NAMES:
            scores = sorted(scores, key=lambda pair: -pair[1].rows)[:MOST_NAMES]
            title = f"The {MOST_NAMES} commonest labels"
        rows = [
            [
                label,
                rows_figure(s.rows),
                percent(s.recall),
                "-" if s.precision is None else percent(s.precision),
            ]
            for label, s in scores
        ]
        return Grid([self.decision, "rows", "recall", "precision"], rows, "<>>>", title)

    def _confusion(self) -> Grid:
        labels = list(self.confusion)
        rows = [
            [actual, *(rows_figure(row[guess]) if guess in row else "." for guess in labels)]
            for actual, row in self.confusion.items()
        ]
        title = "Confusion: actual labels down, predicted across"
        return Grid(["", *labels], rows, "<" + ">" * len(labels), title)

    def _mistakes(self) -> Block:
        wrong = Counter(
            {(a, g): rows for a, row in self.confusion.items() for g, rows in row.items() if a != g}
        )
        if not wrong:
            return Paragraph([])
        rows = [
            [*pair, rows_figure(rows)] for pair, rows in wrong.most_common(2 * WIDEST_CONFUSION)
        ]
        title = "Confusion: the commonest mistakes (--json has them all)"
        return Grid(["actual", "predicted", "rows"], rows, "<<>", title)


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
