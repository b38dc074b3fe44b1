"""Reducts of the sample propose columns, and a tree on those columns says how they do.

Granules see rules that no sum of effects can, such as parity. But they shatter after a few columns,
and are too small to give good odds.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from roughsql.constants import MOST_COLUMNS
from roughsql.learn.marginals import Marginals
from roughsql.learn.sample import Sample
from roughsql.rough.greedy.criteria import GAIN
from roughsql.rough.greedy.folded import FoldedSearch
from roughsql.sql import syntax as q
from roughsql.table.binning import MEDIUM, Binning
from roughsql.table.coded import code_table
from roughsql.table.decision_table import DecisionTable, Label, value
from roughsql.table.deck import FOLD
from roughsql.table.patterns import copies_in_row
from roughsql.table.runs import Run


class FoldReducts:
    """A forward search in each run. Each gets its own columns, so that its figures are honest."""

    def __init__(self, sample: Sample, runs: Sequence[Run], binning: Binning) -> None:
        self.runs, classes = _screened(sample, runs), _in_plain_classes(sample)
        self.coded = code_table(classes, binning, MEDIUM)
        sample.engine.progress.stage("Looking for a reduct")
        population = [x.rows for x in (sample.table if classes is sample.drawn else classes).labels]
        folds = replace(sample.folds, table=classes)
        self.search = FoldedSearch.of(self.coded, folds, self.runs, population, GAIN, quick=True)

    @cached_property
    def reduct(self) -> list[int] | None:
        """The last run's."""
        return self.search.reduct(len(self.runs) - 1)

    @property
    def gain(self) -> float:
        """The most that granules' own odds gain on held-out rows."""
        return max(self.search.gains)

    @property
    def errors_left(self) -> float:
        """The least share of a guess's held-out errors that granules still make."""
        guess, best = self.search.curve[0].accuracy, max(x.accuracy for x in self.search.curve)
        return (1 - best) / (1 - guess) if guess < 1 else 1.0

    def exact(self, most: int | None = None) -> list[Run] | None:
        """Each run on its own exact reduct, if the last has one."""
        if not self.reduct:
            return None
        folds = enumerate(self.search.searches[:-1])
        reducts = [*(self.search.reduct(r) or search.order for r, search in folds), self.reduct]
        return [run.on(own[:most]) for run, own in zip(self.runs, reducts, strict=True)]

    def helping(self, most: int | None = None) -> list[Run]:
        """Each run on the part of its search that helps."""
        steps = self.search.steps_that_help(most)
        orders = [search.order[:steps] for search in self.search.searches[:-1]]
        return list(map(Run.on, self.runs, [*orders, self.search.useful(steps)]))


def has_granules(sample: Sample) -> bool:
    """Whether the sample's own rows make granules, which needs labels and whole weights."""
    return not (sample.drawn.numeric or sample.drawn.fractional)


def _in_plain_classes(sample: Sample) -> DecisionTable:
    """Without granules, rows lose their weights, and a number becomes above its median or not."""
    drawn, is_high = sample.drawn, q.col("y") > q.lit(sample.outcome.center)
    if has_granules(sample):
        return drawn
    y = q.bigint(q.case((is_high, 1), default=0)) if drawn.numeric else q.col("y")
    items = [*map(value, drawn.columns), q.named(y, "y"), q.named(copies_in_row(drawn), "w")]
    return replace(
        drawn,
        labels=drawn.labels or (Label(0, "low", 0), Label(1, "high", 0)),
        fractional=False,
        weighting_efficiency=1.0,
        group=None,
        time=None,
    ).recounted(q.subquery(q.select([*items, q.col(FOLD)], drawn.relation)))


def _screened(sample: Sample, runs: Sequence[Run]) -> Sequence[Run]:
    """Runs must share their columns. A wide table runs one fold, whose training rows pick them."""
    first, last = runs[0], runs[-1]
    if len(last.columns) <= MOST_COLUMNS:
        return runs
    alone, keep = Marginals.of(sample, first.train), sample.table.keep
    best = sorted(last.columns, key=lambda c: (c not in keep, -alone.gain(c)))[:MOST_COLUMNS]
    return [run.on(best) for run in dict.fromkeys([first, last])]
