"""The two witnesses for a set of columns: a sum of rules, and the granules of a reduct.

Each gives every run its own columns, so its held-out figures are honest. The answer is the last
run's. Nothing is stitched together from folds that disagree.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from roughsql.learn.binned import Run
from roughsql.learn.limits import Limits
from roughsql.learn.marginals import Marginals
from roughsql.learn.scorecard.boosting import Patience
from roughsql.learn.scorecard.learn import Boosted
from roughsql.learn.study import Study
from roughsql.learn.tree.learn import Pruned, learn_tree
from roughsql.learn.validation import Learnt
from roughsql.models.metrics.predictions import Prediction
from roughsql.rough.greedy.criteria import GAIN
from roughsql.rough.greedy.witness import Witness
from roughsql.table.binning import MEDIUM, Binning
from roughsql.table.coded import CodedTable, code_table

PATIENCE = Patience(rounds=4, share=0.02)
"""Columns enter early, so choosing them needs less patience than fitting does."""
NEAR_THE_BEST = 0.015
"""The scorecard stops at the first round within this share of its best held-out fall."""
LEAST_SHARE = 0.004
"""A column is dropped if it gained less than this share of what all of them gained."""
SHARE_OF_THE_REST, CLEAR_GAIN = 0.004, 8.0
"""It must also gain this share of the loss that is left, or else more nats than chance does."""
MOST_COLUMNS = 120
"""Of more columns, granules are tried on those that gain most alone."""
CONSISTENT = 0.99
"""An exact reduct is worth testing if this share of the rows is certain under all columns."""


@dataclass(frozen=True)
class Verdict:
    runs: Sequence[Run]
    """Each with the columns that it chose."""
    gains: Mapping[int, float]
    """What each of the last run's columns explains, in nats."""
    predictions: Sequence[Prediction]
    fall: float
    """In held-out loss from a guess, in nats."""
    used: frozenset[int] = frozenset()
    """Of a tree, the columns that pruning left in it."""

    @property
    def columns(self) -> tuple[int, ...]:
        return self.runs[-1].columns

    @property
    def ranked(self) -> list[int]:
        """Its columns, from the one that explains most."""
        return sorted(self.gains, key=lambda column: (-round(self.gains[column], 6), column))


class Sums:
    """The scorecard as a witness. It adds effects up, so any number of weak columns can show."""

    def __init__(self, study: Study, runs: Sequence[Run]) -> None:
        """Its answer is only a list of columns, which a last fifth of many rows hardly changes."""
        study.binned.engine.progress.stage("Adding up effects")
        self.study, self.runs = study, study.learnt_once(runs)
        self.boosted = Boosted.of(study, self.runs, Limits(), PATIENCE)

    def at_its_best(self) -> Verdict:
        """What all columns achieve."""
        return self._after(self.boosted.rounds(0.0), self.runs)

    def verdict(self, most: int | None = None) -> Verdict:
        """If there are more than `most` columns, each run fits again on its best."""
        rounds, keep = self.boosted.rounds(NEAR_THE_BEST), self.study.table.keep
        chosen = []
        for path, size in zip(self.boosted.paths, rounds, strict=True):
            gains = path.gains(size)
            gained = sum(gains.values())
            rest = SHARE_OF_THE_REST * (path.first_loss - gained)
            least = max(LEAST_SHARE * gained, min(rest, CLEAR_GAIN))
            ranked = sorted(gains.keys() - set(keep), key=lambda c: (-round(gains[c], 6), c))
            useful = [c for c in ranked if gains[c] >= least] or ranked[:1]
            chosen.append([*keep, *useful])
        runs = [run.on(own[:most]) for run, own in zip(self.runs, chosen, strict=True)]
        if most is None or len(chosen[-1]) <= most:
            return self._after(rounds, runs)
        refitted = Sums(self.study, runs)
        return refitted._after(refitted.boosted.rounds(0.0), runs)

    def _after(self, rounds: Sequence[int], runs: Sequence[Run]) -> Verdict:
        boosted, run = self.boosted, self.boosted.answering_run(rounds)
        learnt = Learnt(runs, boosted.predictions(rounds), boosted.fall(rounds)).answered_by(run)
        gains, columns = boosted.paths[run].gains(rounds[run]), learnt.model.columns
        return Verdict(
            [*runs[:-1], runs[-1].on(columns)],
            {column: gains.get(column, 0.0) for column in columns},
            learnt.predictions,
            learnt.fall,
        )


class Granules:
    """The reduct as a witness. A tree on its columns says how they do, since single granules are
    too small to give good odds."""

    def __init__(self, study: Study, runs: Sequence[Run], coded: CodedTable) -> None:
        study.binned.engine.progress.stage("Looking for a reduct")
        self.study, self.runs = study, _screened(study, runs)
        population = [label.rows for label in study.table.labels]
        self.witness = Witness.of(coded, study.folds, self.runs, population, GAIN, quick=True)

    @staticmethod
    def coded(study: Study, binning: Binning) -> CodedTable | None:
        """The sample in codes. None where granules can't speak: for a number, or uneven weights."""
        sample = study.folds.table
        return None if sample.numeric or sample.fractional else code_table(sample, binning, MEDIUM)

    @cached_property
    def reduct(self) -> list[int] | None:
        return self.witness.reduct(len(self.runs) - 1)

    @property
    def fall(self) -> float:
        """The most that granules' own odds gain on held-out rows. 0 without signal."""
        return max(self.witness.falls) if self.witness.signal else 0.0

    @property
    def errors_left(self) -> float:
        """The share of a guess's held-out errors that the part which helps still makes."""
        guess, helping = (
            self.witness.curve[n].accuracy for n in (0, self.witness.steps_that_help())
        )
        return (1 - helping) / (1 - guess) if guess < 1 else 1.0

    def exact_runs(self) -> list[Run] | None:
        """Each run on its own exact reduct, if the table looks as if one could hold."""
        *folds, last = self.witness.searches
        if last.full.positive < CONSISTENT * last.full.rows or not self.reduct:
            return None
        reducts = [self.witness.reduct(r) or search.order for r, search in enumerate(folds)]
        return [run.on(own) for run, own in zip(self.runs, [*reducts, self.reduct], strict=True)]

    def helping_runs(self, most: int | None = None) -> list[Run]:
        """Each run on the part of its search that helps."""
        steps = self.witness.steps_that_help(most)
        orders = [search.order[:steps] for search in self.witness.searches[:-1]]
        chosen = [*orders, self.witness.useful(steps)]
        return [run.on(own) for run, own in zip(self.runs, chosen, strict=True)]

    def tree(self, runs: Sequence[Run], limits: Limits | None = None) -> Learnt[Pruned]:
        return learn_tree(self.study.binned, runs, limits or Limits(), eager=True)

    def verdict(self, runs: Sequence[Run]) -> Verdict:
        learnt = self.tree(runs)
        columns = runs[min(learnt.model.root.run, len(runs) - 1)].columns
        if not set(learnt.model.gains) <= set(runs[-1].columns):  # A fold answers.
            runs = [*runs[:-1], runs[-1].on(columns)]
        gains = {column: learnt.model.gains.get(column, 0.0) for column in runs[-1].columns}
        return Verdict(runs, gains, learnt.predictions, learnt.fall, frozenset(learnt.model.gains))


def _screened(study: Study, runs: Sequence[Run]) -> Sequence[Run]:
    """Runs must share their columns. A wide table runs one fold, whose training rows pick them."""
    first, last = runs[0], runs[-1]
    if len(last.columns) <= MOST_COLUMNS:
        return runs
    alone, keep = Marginals.of(study.binned, first.train), study.table.keep
    best = sorted(last.columns, key=lambda c: (c not in keep, -alone.gain(c)))[:MOST_COLUMNS]
    return [run.on(best) for run in dict.fromkeys([first, last])]
