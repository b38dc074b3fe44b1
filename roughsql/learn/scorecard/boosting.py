"""Boosting: round after round, add the rules that reduce the loss most, and fit all points again.

    while the held-out loss still falls:
        find each row's gradient
        in the histograms of all rows and of a few concepts, each column offers its best split
        count how the offers overlap with each other and with the rules so far
        take the offers that add something, and move all points by one Newton step

All runs advance together, so a round is the same few statements for any number of folds.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from roughsql.constants import CLEAR_GAIN, MOST_ROUNDS, PATIENCE, TIE, UNTESTED_ROUNDS
from roughsql.learn.limits import Limits
from roughsql.learn.refinement import can_refine
from roughsql.learn.sample import Sample
from roughsql.learn.scorecard.booster import Booster
from roughsql.learn.scorecard.rounds import Entry, Round
from roughsql.learn.scorecard.scores import Gradients, Points, Term, held_out_losses
from roughsql.learn.validation import choices
from roughsql.models.metrics.selection import Curve, Guess, pooled, smallest
from roughsql.table.runs import Run, distinct


@dataclass(frozen=True)
class Boosted:
    sample: Sample
    runs: Sequence[Run]
    boosters: Sequence[Booster]
    """One for each run. The last may be that of the fold before it."""
    for_columns: bool
    """Whether only the columns are wanted. They enter early, and one of two equals will do."""

    @property
    def guess(self) -> Guess:
        tested = zip(self.runs, self.boosters, strict=True)
        losses = (x.totals[0].held_out_loss / x.nat for run, x in tested if run.test)
        return Guess(sum(losses), self.sample.table.numeric)

    def curves(self, losses: Sequence[Sequence[float]] | None = None) -> list[Curve]:
        """Each run's held-out gain with these losses, or else after each round."""
        losses = losses or [[x.held_out_loss for x in own.totals] for own in self.boosters]
        return [
            [(own.totals[0].held_out_loss - loss) / own.nat * bool(run.test) for loss in some]
            for run, own, some in zip(self.runs, self.boosters, losses, strict=True)
        ]

    def judged(self, candidates: Sequence[Sequence[Points]]) -> list[Curve]:
        """The held-out gain of each run's candidates."""
        cards = [(run, x) for run, own in zip(self.runs, candidates, strict=True) for x in own]
        losses = iter(held_out_losses(self.sample, cards))
        return self.curves([[next(losses) for _ in own] for own in candidates])

    @cached_property
    def _best(self) -> list[int]:
        """Each run's best round. At least the first, whose weak rules may hide a good one."""
        return [max(place, 1) for place in choices(self.runs, self.curves(), self.guess)]

    @cached_property
    def rounds(self) -> list[list[Round]]:
        """Each run's best round and the next. The next has better points for the same rules."""
        pairs = (
            x.rounds[best : best + 2] for x, best in zip(self.boosters, self._best, strict=True)
        )
        made = ([x.unshared() if self.for_columns else x for x in pair] for pair in pairs)
        return [[pair[0], pair[-1]] for pair in made]

    def candidates(self, run: int, place: Callable[[Entry], int], count: int) -> list[Points]:
        """Both `rounds`, in turn, `pruned` to each size. Without a rule they are the guess."""
        guess = self.boosters[run].rounds[0].points
        pruned = zip(*(made.pruned(place, count) for made in self.rounds[run]), strict=True)
        return [points if len(points) > len(guess) else guess for pair in pruned for points in pair]

    def gains(self, run: int) -> dict[int, float]:
        """What each column has gained on the run's training rows by then, in nats."""
        own, (best, following) = self.boosters[run], self.rounds[run]
        gains = best.gains() | following.gains()
        whole = (own.totals[0].loss - own.totals[: self._best[run] + 2][-1].loss) / own.nat
        return {c: gain * max(whole, 0.0) / (sum(gains.values()) or 1) for c, gain in gains.items()}


def boost(
    sample: Sample, runs: Sequence[Run], limits: Limits, for_columns: bool = False
) -> Boosted:
    folds = len(sample.folds.totals)
    boosters = [Booster(sample, run, limits.of_run(run, folds)) for run in distinct(runs)]
    boosted = Boosted(sample, runs, [*boosters, boosters[-1]][: len(runs)], for_columns)
    looked_at_pairs = False
    with closing(Gradients(sample, in_the_table=bool(limits.min_rows))) as gradients:
        while True:
            sample.engine.progress.stage(f"Adding rules, round {len(boosters[0].rounds)}")
            totals = gradients.update([(x.run, x.rounds[-1].points) for x in boosters])
            for booster, own in zip(boosters, totals, strict=True):
                booster.review(own)
            if _is_level(boosted):
                return boosted
            searches = [booster.search for booster in boosters]
            _look(gradients, boosters, [(x.terms(), x.columns) for x in searches], 0.0)
            if not looked_at_pairs and _are_stuck(boosters):
                sample.engine.progress.stage("Looking at pairs of columns")
                halves = [
                    (x.search.halves(x.caps.root), [*x.search.idle, *limits.monotone])
                    for x in boosters
                ]
                _look(gradients, boosters, halves, CLEAR_GAIN)
                looked_at_pairs = True
            if not limits.min_rows:  # Its bins are counted in whole codes.
                _refine(gradients, boosters)
            _step(gradients, boosters)


def _is_level(boosted: Boosted) -> bool:
    rounds = len(boosted.boosters[0].rounds) - 1
    if not any(run.test for run in boosted.runs):
        return rounds == UNTESTED_ROUNDS
    curve = pooled(boosted.curves())
    if boosted.for_columns and rounds > 1 and curve[-1] <= (1 + TIE) * curve[-2]:
        return True
    return rounds >= min(smallest(curve, boosted.guess) + PATIENCE, MOST_ROUNDS)


def _are_stuck(boosters: Sequence[Booster]) -> bool:
    """Whether half of the runs have no clear offer."""
    stuck = [all(x.split.gain < CLEAR_GAIN for x in booster.offers) for booster in boosters]
    return 2 * sum(stuck) >= len(stuck)


def _look(
    gradients: Gradients,
    boosters: Sequence[Booster],
    wanted: Sequence[tuple[Sequence[Term], Sequence[int]]],
    above: float,
) -> None:
    """Each booster looks into some terms, in some columns."""
    if asked := [(run, term) for run, (terms, _) in enumerate(wanted) for term in terms]:
        found = iter(gradients.histograms(asked, {c for _, columns in wanted for c in columns}))
        for booster, (own, _) in zip(boosters, wanted, strict=True):
            booster.look({term: next(found) for term in own}, above)


def _refine(gradients: Gradients, boosters: Sequence[Booster]) -> None:
    """Only sharp cuts are refined. The others stay on the edges of bins, where rules share them."""
    sharp = [
        (run, place, offer)
        for run, booster in enumerate(boosters)
        for place, offer in enumerate(booster.offers)
        if offer.split.sharp and can_refine(offer.split, booster.totals[0].rows)
    ]
    if sharp:
        asked = [(run, (offer.concept, offer.output)) for run, _, offer in sharp]
        splits = gradients.refined(asked, ((x.split, boosters[r].criterion) for r, _, x in sharp))
        for (run, place, offer), split in zip(sharp, splits, strict=True):
            boosters[run].offers[place] = offer._replace(split=split)


def _step(gradients: Gradients, boosters: Sequence[Booster]) -> None:
    concepts = {(r, k): own for r, x in enumerate(boosters) for k, own in enumerate(x.concepts())}
    grams = gradients.grams(concepts)
    for run, booster in enumerate(boosters):
        booster.step([grams[run, output] for output in range(booster.search.outputs)])
