"""Moves a scorecard's points for a number until each side of each split has its real mean.

a side is off if its rows bear its mean error out
while some side that is off has an error:
    add the error to its points
    take it off the errors of the sides that overlap it
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqlglot import exp

from roughsql.learn.binned import Binned, Concept
from roughsql.learn.census import Sums, cells_of
from roughsql.learn.means import Moments
from roughsql.learn.scorecard.steps import Points, Rulebook, summed
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.syntax import Expr, Query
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
    _overlaps: dict[Concept, dict[Concept, float]] = field(default_factory=dict)

    def fitted(self, points: Points, table: DecisionTable, passes: int = MOST_PASSES) -> Points:
        """`points` include the base. Another pass follows a move that was large for its side,
        since the errors' variance then held little but the misfit."""
        binned, spread = self.binned, self.binned.outcome.spread
        for _ in range(passes):
            moments = _errors(binned, table, points, list(self.sides))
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
                    for other, share in self._overlap(side).items():
                        moments[other] = moments[other].less(own.mean * share)
            if moves == before:
                break
        return moves

    def _overlap(self, side: Concept) -> dict[Concept, float]:
        """The share of each side's rows that this one holds, in the sample."""
        if side not in self._overlaps:
            both, terms = self._in_both, self.rulebook.terms
            common = {
                rule: sum(n * both[rule].get(x, 0) for x, n in terms(side).items()) for rule in both
            }
            self._overlaps[side] = {
                other: sum(n * common[x] for x, n in terms(other).items()) / size
                for other, size in self._sizes.items()
                if size
            }
        return self._overlaps[side]

    @cached_property
    def _sizes(self) -> dict[Concept, int]:
        everyone, terms = self._in_both[()], self.rulebook.terms
        return {
            side: sum(n * everyone.get(x, 0) for x, n in terms(side).items()) for side in self.sides
        }

    @cached_property
    def _in_both(self) -> dict[Concept, dict[Concept, int]]:
        """The sample's weight that meets each two rules. Every side is a sum of rules."""
        binned, engine, terms = self.binned, self.binned.engine, self.rulebook.terms
        rules = list(dict.fromkeys(rule for side in self.sides for rule in terms(side)))
        granules = _granules([*map(binned.meets, rules)], {"w": q.total(q.col("w"))}, binned.table)
        numbered = q.select([q.star(), q.named(q.row_id(), "id")], granules)
        met = engine.materialize(_each_met(engine, numbered, len(rules), ["id", "w"]))
        same = q.join(met, "m", q.col("id", "t").eq(q.col("id", "m")))
        pair = [q.col("k", "t"), q.col("k", "m")]
        pairs = q.grouped(pair, [q.total(q.col("w", "t"))], met, same, where=pair[0] <= pair[1])
        both: dict[Concept, dict[Concept, int]] = {rule: {} for rule in rules}
        for one, other, weight in engine.fetch(pairs):
            both[rules[one]][rules[other]] = both[rules[other]][rules[one]] = weight
        engine.drop(met)
        return both


def _doubt(moments: Moments) -> float:
    return moments.error / abs(moments.mean) if moments.mean else math.inf


def _errors(
    binned: Binned, table: DecisionTable, points: Points, sides: Sequence[Concept]
) -> dict[Concept, Moments]:
    """Those of each side's rows in `table`, in one scan: rows → granules → sides."""
    cells, outcome, w, e = cells_of(table), binned.outcome, q.col("w"), q.col("e")

    def meets(concept: Concept) -> Expr:
        return q.all_of([q.lit(1).eq(1), *(test.test(cells[test.column]) for test in concept)])

    worths = ((meets(concept), q.lit(-x * outcome.spread)) for (concept, _), x in points.items())
    error = q.add([outcome.real(), *(q.case(worth, default=0) for worth in worths)])
    used = sorted({binned.column(test.column) for side in sides for test in side})
    items = [*map(value, used), q.named(error, "e"), w]
    errors = replace(table, relation=q.subquery(q.select(items, table.select(items))))
    sums = {"w": q.total(w), "e": exp.Sum(this=e * w), "ee": exp.Sum(this=e * e * w)}
    met = _each_met(table.engine, _granules([*map(meets, sides)], sums, errors), len(sides), sums)
    totals = q.grouped([q.col("k")], [q.total(w), exp.Sum(this=e), exp.Sum(this=q.col("ee"))], met)
    found = {k: Sums({0: weight}, *rest) for k, weight, *rest in table.engine.fetch(totals)}
    evidence = binned.evidence_of(table)
    return {side: found.get(k, Sums()).moments(evidence) for k, side in enumerate(sides)}


def _granules(tests: Sequence[Expr], sums: Mapping[str, Expr], table: DecisionTable) -> Query:
    """The `sums` of the rows that pass the same tests, which are the bits of word0, word1…"""
    words = [
        q.add(q.case((test, q.bigint(1 << bit)), default=0) for bit, test in enumerate(some))
        for some in batches(tests, BITS_A_WORD)
    ]
    keys = [q.named(word, f"word{n}") for n, word in enumerate(words)]
    return q.grouped(keys, map(q.named, sums.values(), sums), table.relation)


def _each_met(engine: Engine, granules: Query, tests: int, carried: Iterable[str]) -> Query:
    """Each granule once for each test `k` that it passes."""
    places = [divmod(k, BITS_A_WORD) for k in range(tests)]
    bits = engine.constants(
        k=range(tests), n=[n for n, _ in places], mask=[1 << bit for _, bit in places]
    )
    word = q.switch(q.col("n"), ((n, q.col(f"word{n}")) for n in range(places[-1][0] + 1)))
    passes = q.bit_and(word, q.col("mask")) > 0
    return q.select(q.cols(["k", *carried]), granules, q.small(q.join(bits, "b")), where=passes)
