"""Candidate sets of columns, with how each does on held-out rows.

Each run has its own columns, so the figures are honest. The answer is the last run's, and is never
stitched together from folds that disagree.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from roughsql.constants import NEW_COLUMN_SHARE
from roughsql.learn.limits import Limits
from roughsql.learn.sample import Sample
from roughsql.learn.scorecard.boosting import Boosted, boost
from roughsql.learn.scorecard.rounds import Entry
from roughsql.learn.scorecard.scores import predictions
from roughsql.learn.tree.learn import learn_tree
from roughsql.learn.validation import Learnt, choices, gain_of
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.selection import Guess, smallest
from roughsql.table.runs import Run


@dataclass(frozen=True)
class Candidate:
    runs: Sequence[Run]
    """Each with the columns that it chose."""
    gains: Mapping[int, float]
    """What each of the last run's columns gains on its training rows."""
    predictions: Sequence[Prediction]
    gain: float
    """On the held-out rows."""

    @property
    def columns(self) -> tuple[int, ...]:
        return self.runs[-1].columns

    @property
    def ranked(self) -> list[int]:
        """Its columns, from the one that gains most."""
        return _ranked(self.gains)


def of_a_tree(sample: Sample, runs: Sequence[Run]) -> Candidate:
    """These runs' columns, as a tree on them does."""
    learnt = learn_tree(sample, runs, Limits(), eager=True)
    columns = runs[learnt.model.root.run].columns if learnt.is_of_a_fold else runs[-1].columns
    gains = {column: learnt.model.gains.get(column, 0.0) for column in columns}
    return Candidate([*runs[:-1], runs[-1].on(columns)], gains, learnt.predictions, learnt.gain)


def of_a_scorecard(
    sample: Sample, runs: Sequence[Run], most: int | None
) -> tuple[Candidate, Candidate]:
    """The fewest of a scorecard's columns that do as well as all, but at most `most`; and all."""
    boosted = boost(sample, runs, Limits(new_column_share=NEW_COLUMN_SHARE), for_columns=True)
    subsets, keep = _Subsets(boosted), sample.table.keep
    kept, best = subsets.chosen(strict=True), subsets.chosen(strict=False)
    every = subsets.candidate(best)
    if most is not None and len(keep) + max(kept) // 2 > most:  # Each run fits again on its best.
        capped = [
            run.on([*keep, *own][:most]) for run, own in zip(runs, subsets.orders, strict=True)
        ]
        return of_a_scorecard(sample, capped, None)[1], every
    return every if kept == best else subsets.candidate(kept), every


class _Subsets:
    """Each run's scorecard with only its best column, its best two… as in `Boosted.candidates`."""

    def __init__(self, boosted: Boosted) -> None:
        self.boosted, self.keep = boosted, boosted.sample.table.keep
        self.gains = list(map(boosted.gains, range(len(boosted.runs))))
        self.orders = [[c for c in _ranked(own) if c not in self.keep] for own in self.gains]
        count = 1 + max(map(len, self.orders))
        self.cards = [
            boosted.candidates(run, partial(_place, order), count)
            for run, order in enumerate(self.orders)
        ]
        self.curves = boosted.judged(self.cards)

    def chosen(self, strict: bool) -> list[int]:
        if self.boosted.runs[0].test:
            return choices(self.boosted.runs, self.curves, self.boosted.guess, strict)
        curve = [0.0, *accumulate(self.gains[0][column] for column in self.orders[0])]
        return [2 * smallest(curve, Guess.of(self.boosted.sample.drawn), strict)]

    def candidate(self, chosen: Sequence[int]) -> Candidate:
        sample, runs = self.boosted.sample, self.boosted.runs
        cards = [
            (run, own[place]) for run, own, place in zip(runs, self.cards, chosen, strict=True)
        ]
        gain = max(gain_of(runs, self.curves, chosen), 0.0)
        learnt = Learnt(range(len(runs)), predictions(sample, cards), gain)
        learnt = learnt.checked(runs, [sum(own.values()) for own in self.gains])
        sets = [[*self.keep, *self.orders[r][: chosen[r] // 2]] for r in learnt.models]
        gains = {column: self.gains[learnt.model].get(column, 0.0) for column in sets[-1]}
        return Candidate(list(map(Run.on, runs, sets)), gains, learnt.predictions, gain)


def _ranked(gains: Mapping[int, float]) -> list[int]:
    return sorted(gains, key=lambda column: (-round(gains[column], 6), column))


def _place(order: Sequence[int], entry: Entry) -> int:
    """A rule needs all its columns. Those that the user keeps are not in `order`."""
    return max(order.index(column) + 1 if column in order else 0 for column in entry.columns)
