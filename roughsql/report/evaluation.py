"""The result of `evaluate`."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from roughsql.errors import listed
from roughsql.fitting.fit import label_texts
from roughsql.fitting.folds import Fold
from roughsql.report.blocks import Block, Grid, Paragraph, Report, percent, plural
from roughsql.report.reduction import MOST_NAMES, set_aside_lines
from roughsql.search.method import Task

WIDEST_CONFUSION = 10
"""With more labels, a report lists the commonest mistakes. The JSON has the whole table."""


@dataclass(frozen=True)
class ClassScore:
    rows: int
    recall: float
    precision: float | None
    """None for a label that was never predicted."""


@dataclass(frozen=True)
class Evaluation(Report):
    method: str
    classifier: str
    decision: str
    rows: int
    accuracy: float
    """The share of all rows that were predicted right while held out."""
    std: float
    """The standard deviation of the folds' accuracies."""
    baseline: float
    """The share of the commonest label."""
    folds: list[float] = field(repr=False)
    """Each fold's accuracy."""
    per_class: dict[str, ClassScore] = field(repr=False)
    confusion: dict[str, dict[str, int]] = field(repr=False)
    """Rows by actual, then predicted label. Pairs with no rows are left out."""
    columns: dict[str, int] = field(repr=False)
    """The number of folds that used each column."""
    rules: float | None = field(repr=False)
    """The median over the folds."""
    set_aside: dict[str, str] = field(repr=False)
    rows_without_decision: int = field(repr=False)

    @classmethod
    def of(cls, task: Task, classifier: str, folds: Sequence[Fold]) -> Self:
        table, labels = task.table, label_texts(task.table)
        pairs = sum((fold.confusion for fold in folds), Counter[tuple[int, int]]())
        confusion: dict[str, dict[str, int]] = {label: {} for label in labels}
        predicted: Counter[int] = Counter()
        for (actual, guess), rows in sorted(pairs.items()):
            confusion[labels[actual]][labels[guess]] = rows
            predicted[guess] += rows
        shares = [_accuracy(fold.confusion) for fold in folds if fold.confusion]
        used = Counter(column for fold in folds for column in fold.columns)
        rules = [fold.rules for fold in folds if fold.rules is not None]
        return cls(
            method=task.method.name,
            classifier=classifier,
            decision=table.decision,
            rows=table.rows,
            accuracy=_accuracy(pairs),
            std=statistics.pstdev(shares),
            baseline=max(label.rows for label in table.labels) / table.rows,
            folds=shares,
            per_class={
                labels[y]: ClassScore(
                    label.rows,
                    pairs[y, y] / label.rows,
                    pairs[y, y] / predicted[y] if predicted[y] else None,
                )
                for y, label in enumerate(table.labels)
            },
            confusion=confusion,
            columns=dict(sorted(used.items(), key=lambda pair: (-pair[1], pair[0]))),
            rules=statistics.median(rules) if rules else None,
            set_aside=dict(table.set_aside),
            rows_without_decision=table.unlabelled,
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def blocks(self) -> list[Block]:
        headline = [
            f"Accuracy {percent(self.accuracy)} ± {100 * self.std:.1f} on held-out rows, against"
            f" {percent(self.baseline)} for always guessing the commonest label."
        ]
        if self.accuracy <= self.baseline:
            headline.append("That is no better than the guess.")
        facts = [plural(self.rows, "row"), f"{len(self.folds)} stratified folds"]
        facts += [f"method {self.method}", self.classifier]
        if self.rules is not None:
            facts.append(f"{plural(round(self.rules), 'rule')} at the median")
        summary = [f"Decision {self.decision}: {', '.join(facts)}."]
        if self.rows_without_decision:
            summary.append(
                f"Left out: {plural(self.rows_without_decision, 'row')} with no decision."
            )
        used = listed((f"{name} ({folds})" for name, folds in self.columns.items()), MOST_NAMES)
        return [
            Paragraph(headline, bold=True),
            Paragraph(summary),
            self._classes(),
            self._confusion() if len(self.confusion) <= WIDEST_CONFUSION else self._mistakes(),
            Paragraph(
                [f"Columns used (folds): {used or 'none'}", *set_aside_lines(self.set_aside)]
            ),
        ]

    def _classes(self) -> Grid:
        scores, title = list(self.per_class.items()), "By label"
        if len(scores) > MOST_NAMES:
            scores = sorted(scores, key=lambda pair: -pair[1].rows)[:MOST_NAMES]
            title = f"The {MOST_NAMES} commonest labels"
        rows = [
            [
                label,
                f"{s.rows:,}",
                percent(s.recall),
                "-" if s.precision is None else percent(s.precision),
            ]
            for label, s in scores
        ]
        return Grid([self.decision, "rows", "recall", "precision"], rows, "<>>>", title)

    def _confusion(self) -> Grid:
        labels = list(self.confusion)
        rows = [
            [actual, *(f"{row[guess]:,}" if guess in row else "." for guess in labels)]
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
        rows = [[*pair, f"{rows:,}"] for pair, rows in wrong.most_common(2 * WIDEST_CONFUSION)]
        title = "Confusion: the commonest mistakes (--json has them all)"
        return Grid(["actual", "predicted", "rows"], rows, "<<>", title)


def _accuracy(confusion: Counter[tuple[int, int]]) -> float:
    right = sum(rows for (actual, guess), rows in confusion.items() if actual == guess)
    return right / confusion.total()
