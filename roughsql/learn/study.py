"""A table made ready for learners: its sample, dealt into folds and binned."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.learn.binned import Binned, Run
from roughsql.learn.outcome import Outcome
from roughsql.learn.validation import FOLDS, clear_from, evidence_of
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.quality import quality_of
from roughsql.sql.engines.alongside import alongside
from roughsql.sql.engines.base import Engine
from roughsql.table.binning import Binning, bin_columns
from roughsql.table.codings import Bins
from roughsql.table.concepts.column import Column
from roughsql.table.concepts.findings import Evidence, Quality
from roughsql.table.concepts.values import label_named
from roughsql.table.decision_table import DecisionTable
from roughsql.table.folds import Folds, deal
from roughsql.table.labels import label_texts
from roughsql.table.survey import Survey

T = TypeVar("T")

ENOUGH_FOR_A_RATE = 30
"""Of many labels, reports speak of the rarest that has this many rows."""
AFFIRMATIVE = object()
"""Asks for the label that means yes, if the decision is a flag."""
NO_AND_YES = {("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), ("-1", "1")}


@dataclass(frozen=True)
class Study:
    table: DecisionTable
    """All rows, in the source's engine."""
    folds: Folds
    binned: Binned

    @classmethod
    def of(
        cls, survey: Survey, label: Any, binning: Binning, folds: int = FOLDS, seed: int = 0
    ) -> Self:
        """`label` is the user's --label. Learners choose their own cuts, unless `binning` has a
        number of bins."""
        focus = focus_label(survey.table, label)
        survey.sample.engine.progress.stage("Dealing the folds")
        dealt = deal(_with_cuts(survey.sample, binning), folds, seed)
        outcome = Outcome.of(survey.table, survey.sample, dealt.evidence, focus)
        return cls(survey.table, dealt, Binned.of(dealt, outcome))

    @property
    def outcome(self) -> Outcome:
        return self.binned.outcome

    @property
    def is_sampled(self) -> bool:
        return self.folds.table.rows != self.table.rows

    @property
    def whole(self) -> DecisionTable:
        """All rows, where they are cheapest to read."""
        return self.table if self.is_sampled else self.folds.table

    @property
    def labels(self) -> tuple[str, ...]:
        return label_texts(self.table)

    @property
    def label(self) -> str | None:
        """The label that rates speak of. None for a number."""
        return None if self.outcome.focus is None else self.labels[self.outcome.focus]

    def evidence(self, fall: float) -> Evidence:
        return evidence_of(fall, len(self.table.columns))

    @property
    def clear_together(self) -> float:
        """The fall in held-out loss that the luckiest pair or three of columns seldom reaches."""
        return clear_from(len(self.table.columns) ** 2)

    def quality(self, predictions: Sequence[Prediction], fall: float) -> Quality | None:
        """Of held-out predictions, whose loss is `fall` below that of a guess.

        A narrow pass is clear only if the interval leaves out the guess too. A wide one needn't:
        a rule for a few rows hardly moves an AUC, and one wild value can sink an R².
        """
        if not predictions:
            return None
        outcome = self.outcome
        found = quality_of(predictions, outcome.focus, self.evidence(fall), outcome.rows_in)
        is_narrow = found.signal and self.evidence(fall / 2) is not Evidence.CLEAR
        if is_narrow and found.interval and found.interval[0] <= found.guess:
            return replace(found, evidence=Evidence.WEAK)
        return found

    def thrifty(self, runs: Sequence[Run]) -> Sequence[Run]:
        """`learnt_once` where rows are plentiful: where no label was kept whole."""
        labels = zip(self.folds.table.labels, self.table.labels, strict=True)
        is_plentiful = self.is_sampled and all(part.rows < whole.rows for part, whole in labels)
        return self.learnt_once(runs) if is_plentiful else runs

    def learnt_once(self, runs: Sequence[Run]) -> Sequence[Run]:
        """Where one fold is enough, its fit is the answer too, which halves the work. Not with
        --time: it lacks the latest rows."""
        if len(runs) != 2 or self.table.time:
            return runs
        fold, last = runs
        if last.test or last.columns != fold.columns:
            return runs
        return [fold, last._replace(train=fold.train)]

    def meanwhile(self, job: Callable[[Self], T]) -> AbstractContextManager[Callable[[], T]]:
        """Runs `job` `alongside`. It may read the sample, but not all rows."""

        def there(engine: Engine) -> T:
            folds = replace(self.folds, table=replace(self.folds.table, engine=engine))
            binned = replace(self.binned, table=replace(self.binned.table, engine=engine))
            return job(replace(self, folds=folds, binned=binned))

        return alongside(self.binned.engine, there)

    def described(self, names: Iterable[str]) -> tuple[Column, ...]:
        axes = (self.binned.axes[self.binned.column(name)] for name in dict.fromkeys(names))
        return tuple(Column.of(self.table.source.field(a.name), a.kind, a.categories) for a in axes)


def focus_label(table: DecisionTable, label: Any) -> int | None:
    """The label that rates speak of: the user's, or else the rarest that has enough rows."""
    if label is AFFIRMATIVE:
        words = [text.lower().removesuffix(".0") for text in label_texts(table)]
        is_flag = tuple(sorted(words)) in NO_AND_YES
        return words.index(max(words)) if is_flag else focus_label(table, None)
    if table.numeric:
        if label is not None:
            raise InputError(
                f"--label doesn't apply: {table.decision!r} is a number. Leave it out."
            )
        return None
    if label is not None:
        texts = label_texts(table)
        return texts.index(label_named(texts, label))
    # Of two as rare, the later: 1 after 0, true after false, and yes after no.
    by_size = sorted(range(len(table.labels)), key=lambda y: (table.labels[y].rows, -y))
    enough = min(ENOUGH_FOR_A_RATE / table.evidence, table.rows / (2 * len(by_size)))
    return (
        by_size[0]
        if len(by_size) == 2
        else next(y for y in by_size if table.labels[y].rows >= enough)
    )


def _with_cuts(sample: DecisionTable, binning: Binning) -> DecisionTable:
    if not binning.count:
        return sample
    ordered = [c for c in sample.columns if sample.attributes[c].kind is not Kind.NOMINAL]
    attributes = list(sample.attributes)
    for column, coding in bin_columns(sample, ordered, binning).items():
        if isinstance(coding, Bins):
            attributes[column] = replace(attributes[column], cuts=coding.cuts)
    return replace(sample, attributes=tuple(attributes))
