"""Moves a scorecard's points for a number until both sides of each rule have their real mean.

a side is off if its rows bear its mean error out
while some side that is off has an error:
    add the error to its points
    take it off the errors of the sides that overlap it
"""

import math
from collections.abc import Sequence
from functools import cache
from operator import sub

from sqlglot import exp

from roughsql.constants import UNPROVEN
from roughsql.learn.census import Count, cells_of, meets, take_census
from roughsql.learn.extents import Members
from roughsql.learn.means import Moments
from roughsql.learn.sample import Sample
from roughsql.learn.scorecard.rounds import Entries
from roughsql.learn.scorecard.scores import Points, RunPoints, grams, scored
from roughsql.learn.scorecard.solver import Matrix
from roughsql.sql import syntax as q
from roughsql.table.concepts.condition import Concept
from roughsql.table.runs import runs_of

MOST_PASSES, MOST_SWEEPS, CLOSE = 8, 30, 0.3
"""These only end the iteration. A pass measures the errors, and its sweeps correct them until each
side is within CLOSE standard errors."""


def at_real_means(
    sample: Sample, cards: Sequence[RunPoints], entries: Sequence[Entries]
) -> list[RunPoints]:
    """On each run's training rows. Another pass follows a move that was large for its side, since
    the errors' variance then held little but the misfit."""
    if not sample.table.numeric:
        return list(cards)
    overlaps, moved, efficiency = _overlaps(sample, cards), list(cards), sample.outcome.efficiency
    shrunk: list[list[Moments]] = []
    for _ in range(MOST_PASSES):
        errors = _errors(sample, moved)
        # What Huber's loss saw of the errors was left on purpose, by the ridge.
        shrunk = shrunk or [_sides(sums, efficiency, clipped=True) for sums in errors]
        sides = [
            [side.less(left.mean) for side, left in zip(_sides(sums, efficiency), own, strict=True)]
            for sums, own in zip(errors, shrunk, strict=True)
        ]
        moves = list(map(_moves, sides, overlaps, map(_directions, moved, entries)))
        moved = [(run, _added(sample, own, x)) for (run, own), x in zip(moved, moves, strict=True)]
        pairs = (
            pair for both in zip(moves, sides, strict=True) for pair in zip(*both, strict=True)
        )
        if not any(4 * move**2 > side.variance > 0 for move, side in pairs):
            break
    return moved


def on_all_rows(sample: Sample, points: Points, entries: Entries) -> Points:
    """One more pass, with the errors of all rows, where the sample has only some."""
    if not (sample.table.numeric and sample.is_sampled):
        return points
    cells, outcome = cells_of(sample.table), sample.outcome
    pairs = ((meets(x, cells), q.lit(-worth * outcome.spread)) for (x, _), worth in points.items())
    worths = (q.case(pair, default=0) for pair in pairs)
    census = take_census(sample, _concepts(points), error=q.add([outcome.real(), *worths]))
    sides = _sides([census.of[x] for x in _concepts(points)], sample.efficiency_of(sample.table))
    card = (runs_of(sample.folds)[-1], points)
    [overlaps] = _overlaps(sample, [card])
    return _added(sample, points, _moves(sides, overlaps, _directions(card, entries)))


def _sides(sums: Sequence[Count], efficiency: float, clipped: bool = False) -> list[Moments]:
    """The errors of each concept's rows, and then of the rest. The first concept is all rows."""
    return [x.moments(efficiency, clipped) for own in sums for x in (own, sums[0].without(own))]


def _directions(card: RunPoints, entries: Entries) -> list[int]:
    """The one direction in which each side may move, or else 0."""
    ways = (entries[term].direction if term in entries else 0 for term in card[1])
    return [sign * way for way in ways for sign in (1, -1)]


def _moves(sides: Sequence[Moments], both: Matrix, directions: Sequence[int]) -> list[float]:
    """`both` is the weight that meets each two concepts."""
    means, moves = [side.mean for side in sides], [0.0] * len(sides)
    errors = [max(side.error, 1e-300) for side in sides]
    sizes = _weights(both[0])

    @cache
    def shares(side: int) -> list[float]:
        """The share of each side's rows that this one holds."""
        concept, is_rest = divmod(side, 2)
        own = list(map(sub, both[0], both[concept])) if is_rest else both[concept]
        return [x / size if size > 0 else 0.0 for x, size in zip(_weights(own), sizes, strict=True)]

    for _ in range(MOST_SWEEPS):
        before = list(moves)
        for side in sorted(range(len(sides)), key=lambda side: -abs(means[side]) / errors[side]):
            mean = means[side]
            enough = CLOSE if moves[side] else math.sqrt(UNPROVEN)
            if abs(mean) > enough * errors[side] and mean * directions[side] >= 0:
                moves[side] += mean
                means = [x - mean * share for x, share in zip(means, shares(side), strict=True)]
        if moves == before:
            break
    return moves


def _weights(in_concepts: Sequence[float]) -> list[float]:
    """From the weight of some rows in each concept, their weight on each side."""
    return [x for own in in_concepts for x in (own, in_concepts[0] - own)]


def _added(sample: Sample, points: Points, moves: Sequence[float]) -> Points:
    """To move the rest is to move all rows, and the concept's rows back."""
    spread, rests = sample.outcome.spread, moves[1::2]
    steps = zip(points.items(), moves[::2], rests, strict=True)
    moved = {term: worth + (own - rest) / spread for (term, worth), own, rest in steps}
    return moved | {((), 0): moved[(), 0] + sum(rests) / spread}


def _concepts(points: Points) -> list[Concept]:
    return [concept for concept, _ in points]


def _members(rows: q.Query, sums: Sequence[str], cards: Sequence[RunPoints]) -> Members:
    """Each run's training rows in each of its concepts."""
    asked = [(r, x) for r, (_, points) in enumerate(cards) for x in _concepts(points)]
    runs, concepts = zip(*asked, strict=True)
    return Members(q.select([q.star()], rows, where=q.col("held").eq(0)), sums, (), concepts, runs)


def _overlaps(sample: Sample, cards: Sequence[RunPoints]) -> list[Matrix]:
    items = [q.star(), q.named(0, "g"), q.named(sample.outcome.summed(1), "h")]
    rows = q.select(items, sample.each_run([run for run, _ in cards]))
    found = grams(sample, _members(rows, ["g", "h"], cards), [len(points) for _, points in cards])
    return [gram.curvatures for gram in found]


def _errors(sample: Sample, cards: Sequence[RunPoints]) -> list[list[Count]]:
    outcome, score = sample.outcome, q.col("s0")
    spread = q.lit(outcome.spread)
    pull = q.product([q.clamped(outcome.scaled() - score, -1.0, 1.0), spread])
    errors = [q.named(outcome.real() - score * spread, "e"), q.named(pull, "pull")]
    rows = q.select([*q.cols(["id", "r", "held", "w", "size"]), *errors], scored(sample, cards))
    w, e = q.cols(["w", "e"])
    sums = [q.total(w), exp.Sum(this=e * w), exp.Sum(this=e * e * w)]
    sums.append(exp.Sum(this=q.col("pull") * w))
    query = q.grouped([q.col("n")], sums, _members(rows, ["w", "e", "pull"], cards).listed(sample))
    found = {n: Count({0: weight}, *rest) for n, weight, *rest in sample.engine.fetch(query)}
    numbered = iter(range(sum(len(points) for _, points in cards)))
    return [[found.get(next(numbered), Count()) for _ in points] for _, points in cards]
