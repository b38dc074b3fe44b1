"""Moves a scorecard's points for a number until each side of each split has its real mean.

a side is off if its rows bear its mean error out
while some side that is off has an error:
    add the error to its points
    take it off the errors of the sides that overlap it
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from roughsql.learners.binned import Binned, Concept
from roughsql.learners.census import cells_of, sums_in
from roughsql.learners.means import Moments
from roughsql.learners.scorecard.steps import Points, Rulebook, summed
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.table.decision_table import DecisionTable, value
from roughsql.table.scans import batches

MOST_PASSES, MOST_SWEEPS = 8, 30
"""A pass measures the errors, and its sweeps correct them. Each pass leaves about a fifth of a
gross error. Sides that overlap much converge slowly, but are soon within their standard errors."""
CLOSE = 0.3
"""The standard errors within which a side that was off is left alone."""
BITS_A_WORD = 62


@dataclass
class Backfitting:
    binned: Binned
    rulebook: Rulebook
    sides: Mapping[Concept, int]
    """Each with the one direction in which it may move, or else 0."""
    _off: set[Concept] = field(default_factory=set)

    def fitted(self, points: Points, table: DecisionTable, passes: int = MOST_PASSES) -> Points:
        """`points` include the base. Another pass follows a move that was large for its side,
        since the errors' variance then held little but the misfit."""
        binned, spread = self.binned, self.binned.outcome.spread
        for _ in range(passes):
            found, _ = sums_in(_with_errors(binned, table, points), binned.outcome, self.sides)
            moments = {side: found[side].moments(binned.evidence_of(table)) for side in self.sides}
            moves = self._moves(dict(moments))
            steps = ((side, 0, move / spread) for side, move in moves.items())
            points = summed([points, self.rulebook.as_rules(steps)])
            if not any(4 * move**2 > moments[side].variance > 0 for side, move in moves.items()):
                break
        return points

    def _moves(self, moments: dict[Concept, Moments]) -> dict[Concept, float]:
        moves: dict[Concept, float] = {}
        for _ in range(MOST_SWEEPS):
            before = dict(moves)
            for side in sorted(self.sides, key=lambda side: _doubt(moments[side])):
                own = moments[side]
                is_off = own.correction or (side in self._off and _doubt(own) < 1 / CLOSE)
                if is_off and own.mean * self.sides[side] >= 0:
                    self._off.add(side)
                    moves[side] = moves.get(side, 0.0) + own.mean
                    for other, share in self._overlap[side].items():
                        moments[other] = moments[other].less(own.mean * share)
            if moves == before:
                break
        return moves

    @cached_property
    def _overlap(self) -> dict[Concept, dict[Concept, float]]:
        return _overlaps(self.binned, {side: self.rulebook.terms(side) for side in self.sides})


def _doubt(moments: Moments) -> float:
    return moments.error / abs(moments.mean) if moments.mean else math.inf


def _with_errors(binned: Binned, table: DecisionTable, points: Points) -> DecisionTable:
    """The table with `y` less the points, so that its errors lie around the outcome's center."""
    cells, spread = cells_of(table), binned.outcome.spread

    def worth(concept: Concept, points: float) -> Expr:
        meets = q.all_of(test.test(cells[test.column]) for test in concept)
        return (
            q.case((meets, q.lit(-points * spread)), default=0)
            if concept
            else q.lit(-points * spread)
        )

    error = q.add([q.col("y"), *(worth(concept, x) for (concept, _), x in points.items())])
    used = sorted({binned.column(test.column) for concept, _ in points for test in concept})
    items = [*map(value, used), q.named(error, "y"), q.col("w")]
    return replace(table, relation=q.subquery(q.select(items, table.select(items))))


def _overlaps(
    binned: Binned, terms: Mapping[Concept, Mapping[Concept, int]]
) -> dict[Concept, dict[Concept, float]]:
    """For each side, the share of each other side's rows that it holds, in the sample."""
    rules = list(dict.fromkeys(rule for own in terms.values() for rule in own))
    place, both = {rule: k for k, rule in enumerate(rules)}, _in_both(binned, rules)
    own = {
        side: [(place[rule], times) for rule, times in some.items()] for side, some in terms.items()
    }
    with_rule = {
        side: [sum(times * row[k] for k, times in some) for row in both]
        for side, some in own.items()
    }

    def common(one: Concept, other: Concept) -> int:
        return sum(times * with_rule[one][k] for k, times in own[other])

    sizes = {side: size for side in terms if (size := common(side, side))}
    return {one: {x: common(one, x) / size for x, size in sizes.items()} for one in terms}


def _in_both(binned: Binned, rules: Sequence[Concept]) -> list[list[int]]:
    """The weight that meets each two rules: rows → granules → (granule, rule) → pairs."""
    engine, w = binned.engine, q.col("w")
    words = [
        q.add(
            q.case((binned.meets(rule), q.bigint(1 << bit)), default=0)
            for bit, rule in enumerate(some)
        )
        for some in batches(rules, BITS_A_WORD)
    ]
    keys = [q.named(word, f"word{n}") for n, word in enumerate(words)]
    granules = q.grouped(keys, [q.named(q.total(w), "w")], binned.table.relation)
    numbers = range(len(rules))
    bits = engine.constants(
        k=numbers,
        n=[k // BITS_A_WORD for k in numbers],
        mask=[1 << k % BITS_A_WORD for k in numbers],
    )
    word = q.switch(q.col("n"), enumerate(q.cols(key.alias for key in keys)))
    met = engine.materialize(
        q.select(
            q.cols(["id", "w", "k"]),
            q.select([q.star(), q.named(q.row_id(), "id")], granules),
            q.join(bits, "b"),
            where=q.bit_and(word, q.col("mask")) > 0,
        )
    )
    same = q.join(met, "m", q.col("id", "t").eq(q.col("id", "m")))
    pair = [q.col("k", "t"), q.col("k", "m")]
    both = [[0] * len(rules) for _ in rules]
    for one, other, weight in engine.fetch(
        q.grouped(pair, [q.total(q.col("w", "t"))], met, same, where=pair[0] <= pair[1])
    ):
        both[one][other] = both[other][one] = weight
    engine.drop(met)
    return both
