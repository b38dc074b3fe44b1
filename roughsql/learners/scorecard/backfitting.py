"""Moves a scorecard's points for a number until each side of each split has its real mean.

while some side's mean error is borne out by its rows:
    add the correction to that side
    take it off the errors of the sides that overlap it
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from roughsql.learners.binned import Binned, Concept
from roughsql.learners.census import cells_of, sums_in
from roughsql.learners.means import Moments
from roughsql.learners.scorecard.steps import Points, Rulebook, summed
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.table.decision_table import DecisionTable, value
from roughsql.table.scans import batches

MOST_SWEEPS = 100
"""Sides that overlap much converge slowly, and are within their errors long before this."""
BITS_A_WORD = 62


def backfitted(
    binned: Binned,
    table: DecisionTable,
    points: Points,
    rulebook: Rulebook,
    sides: Mapping[Concept, int],
) -> tuple[Points, bool]:
    """The points that fit `table`, and whether its errors fell so much that another pass may see
    more. Each side comes with the one direction in which it may move, or 0 for either."""
    spread, terms = binned.outcome.spread, {side: rulebook.terms(side) for side in sides}
    found = sums_in(_with_errors(binned, table, points), binned.outcome, list(sides))[0]
    moments = {side: found[side].moments(binned.evidence_of(table)) for side in sides}
    if not any(x.correction for x in moments.values()):
        return points, False
    overlap = _overlaps(binned, terms)
    added = dict.fromkeys(sides, 0.0)
    for _ in range(MOST_SWEEPS):
        before = dict(added)
        for side in sorted(sides, key=lambda side: _doubt(moments[side])):
            if (step := moments[side].correction) and step * sides[side] >= 0:
                added[side] += step
                for other, share in overlap[side].items():
                    moments[other] = moments[other].less(step * share)
        if added == before:
            break
    gain = max(step**2 * moments[side].rows for side, step in added.items())
    is_gross = 2 * gain > moments[()].variance * moments[()].rows
    steps = ((side, 0, step / spread) for side, step in added.items() if step)
    return summed([points, rulebook.as_rules(steps)]), is_gross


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
