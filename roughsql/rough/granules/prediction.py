"""How well granules of training rows predict held-out rows, as columns are added."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from sqlglot import exp

from roughsql.rough.granules.counts import mask_table
from roughsql.rough.granules.rows import Rows, weight
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query, Relation

PARTS = 2**16
"""Losses, and what a sampled row is worth in the table, are summed in these parts of 1."""
PRIOR_ROWS = 2
"""A granule's odds count this many further rows, with labels as in the whole sample."""

Chain: TypeAlias = Mapping[int, Sequence[Collection[int]]]
"""For each run, sets of columns from the empty one on. Each holds the one before it."""


@dataclass(frozen=True)
class Score:
    loss: float
    """Log loss summed over the held-out rows, in nats."""
    accuracy: float
    """With each label weighted as in the whole table."""


def score_chains(
    rows: Rows, chains: Sequence[Chain], sampled: Sequence[int], population: Sequence[int]
) -> list[list[Score]]:
    """For each chain, the score of its first sets, its second… over all runs.

    `rows` have a further column `t`, the held-out weight; `w` is the training weight. `sampled` and
    `population` are each label's rows here and in the whole table. As in a tree, a row whose
    granule has no training rows is judged by the last one on its way that has.
    """
    found = rows.engine.fetch(_changes(rows, chains, _labels(rows, sampled, population)))
    changes = {(chain, depth): sums for chain, depth, *sums in found}
    scores: list[list[Score]] = []
    for number, chain in enumerate(chains):
        loss, right, whole = 0, 0, changes[number, 0][2]
        scores.append([])
        for depth in range(max(map(len, chain.values()))):
            more_loss, more_right, _ = changes.get((number, depth), (0, 0, 0))
            loss, right = loss + more_loss, right + more_right
            scores[-1].append(Score(loss / PARTS, right / whole))
    return scores


def _changes(rows: Rows, chains: Sequence[Chain], labels: Relation) -> Query:
    """(r, k0…, y, w, t) → (chain, depth, change in loss, change in worth that is right, worth).

    A held-out row meets one granule at each depth, until there is none. Summing what each depth
    changes, and not what it scores, lets such a row keep its last verdict.
    """
    levels = [
        (number, depth, run, columns)
        for number, chain in enumerate(chains)
        for run, sets in chain.items()
        for depth, columns in enumerate(sets)
    ]
    numbers, depths, runs, sets = zip(*levels, strict=True)
    each_set, keys = mask_table(rows, [*zip(runs, sets, strict=True)], chain=numbers, depth=depths)
    granule = ["s", *(key.alias for key in keys)]
    y, t, n = q.col("y", "t"), q.col("t", "t"), q.col("n")
    each_label = q.join(labels, "l", y.eq(q.col("label")))

    trained = q.col("w") > 0
    cells = q.grouped([q.col("s"), *keys, y], [weight("n")], rows.relation, each_set, where=trained)
    # The label with most worth wins, and on a tie the one with the higher standing.
    vote = q.maximum(n * q.col("worth") * rows.labels + q.col("standing")) % rows.labels
    sizes = [q.named(q.total(n), "size"), q.named(vote, "vote")]
    granules = q.grouped(q.cols(granule), sizes, q.table("cells"), each_label)

    held_out = q.select([q.star(), q.named(q.row_id(), "id")], rows.relation, where=t > 0)
    placed = q.select([*q.cols(["s", "chain", "depth", "id"]), y, t, *keys], held_out, each_set)
    alike = exp.Coalesce(this=q.col("n", "c"), expressions=[q.lit(0)])
    chance = q.double(alike + q.col("prior")) / q.double(q.col("size") + PRIOR_ROWS)
    verdict = [
        q.named(q.bigint(exp.Floor(this=exp.Ln(this=chance) * -PARTS)), "loss"),
        q.named(q.case((q.col("vote").eq(q.col("standing")), q.col("worth")), default=0), "hit"),
    ]
    judged = q.select(
        [*q.cols(["chain", "depth", "id", "worth"]), t, *verdict],
        placed,
        each_label,
        q.join(granules, "g", q.same(granule, "g")),
        q.join(q.table("cells"), "c", q.same([*granule, "y"], "c"), left=True),
    )

    def change(name: str) -> Expr:
        before = q.over(exp.Lag(this=q.col(name)), q.cols(["chain", "id"]), [q.col("depth")])
        return q.named(
            q.col(name) - exp.Coalesce(this=before, expressions=[q.lit(0)]), f"more_{name}"
        )

    changed = q.select(
        [*q.cols(["chain", "depth", "worth"]), t, change("loss"), change("hit")], judged
    )
    sums = (q.total(t * q.col(name)) for name in ("more_loss", "more_hit", "worth"))
    return q.with_tables(q.grouped(q.cols(["chain", "depth"]), sums, changed), cells=cells)


def _labels(rows: Rows, sampled: Sequence[int], population: Sequence[int]) -> Relation:
    """A sampled row's `worth` in the whole table, and the `standing` that breaks a tied vote."""
    labels = range(rows.labels)
    stands_for = [population[y] / max(sampled[y], 1) for y in labels]
    ranked = sorted(labels, key=lambda y: (population[y], -y))
    standing = {y: place for place, y in enumerate(ranked)}
    total, most = sum(sampled), max(stands_for)
    return rows.engine.constants(
        label=labels,
        worth=[math.ceil(PARTS * share / most) for share in stands_for],
        standing=[standing[y] for y in labels],
        prior=[PRIOR_ROWS * max(sampled[y], 1) / (total + rows.labels) for y in labels],
    )
