"""How well granules of training rows predict held-out rows, as columns are added."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from roughsql.granules.counts import mask_table
from roughsql.granules.rows import Rows, weight
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Query

MICRO = 1_000_000
LEVEL = 2**32
"""A verdict is one number: its priority times this, then its loss and whether it is right."""
DEEPEST = 2**20
PRIOR_ROWS = 2
"""A granule's odds count this many further rows, with labels as in the whole sample."""


@dataclass(frozen=True)
class Score:
    rows: int
    right: int
    changed: int
    """Rows that the last column turned from wrong to right, or back."""
    loss: float
    """Log loss summed over the rows, in nats."""
    accuracy: float
    """With each label weighted as in the whole table."""


Chain = Mapping[int, Sequence[int]]
"""Each run's columns, in the order in which they are added."""


def score_chains(
    rows: Rows, chains: Sequence[Chain], sampled: Sequence[int], population: Sequence[int]
) -> list[list[Score]]:
    """For each chain, the scores with none of its columns, one, two… summed over the runs.

    `rows` have a further column `t`, the held-out weight; `w` is the training weight. `sampled` and
    `population` are each label's rows here and in the whole table. As in a tree, a row is judged by
    the first pure granule on its way, or else by the last that has training rows.
    """
    scores: list[list[Score]] = [[] for _ in chains]
    found = rows.engine.fetch(chains_query(rows, chains, sampled, population))
    for chain, _, tested, right, changed, loss, weighted, weights in sorted(found):
        scores[chain].append(Score(tested, right, changed, loss / MICRO, weighted / weights))
    return scores


def chains_query(
    rows: Rows, chains: Sequence[Chain], sampled: Sequence[int], population: Sequence[int]
) -> Query:
    levels = [
        (number, level, run, order[:level])
        for number, chain in enumerate(chains)
        for run, order in chain.items()
        for level in range(max(map(len, chain.values())) + 1)
    ]
    each_set, keys = mask_table(
        rows,
        [(run, columns) for _, _, run, columns in levels],
        chain=[level[0] for level in levels],
        depth=[level[1] for level in levels],
    )
    names = ["s", *(key.alias for key in keys)]
    y, t = q.col("y", "t"), q.col("t", "t")
    each_label = q.join(_labels(rows, sampled, population), "l", y.eq(q.col("label")))

    used = rows.layout.masks({column for *_, columns in levels for column in columns})
    words = [rows.layout.words[word] for word in used]
    kept = [q.named(q.bit_and(q.col(w), m), w) for w, m in zip(words, used.values(), strict=True)]
    totals = [weight(), q.named(q.total(t), "t")]
    merged = q.grouped([*rows.run_key, *kept, y], totals, rows.relation)
    base = q.select([q.star(), q.named(q.row_id(), "id")], merged)

    trained = q.col("w") > 0
    cells = q.grouped(
        [q.col("s"), *keys, y], [weight("n")], q.table("base"), each_set, where=trained
    )
    ballot = q.col("n") * q.col("worth") * rows.labels + q.col("standing")
    vote = [q.named(q.total(q.col("n")), "size"), q.named(q.count(), "labels")]
    vote.append(q.named(q.maximum(ballot) % rows.labels, "vote"))
    granules = q.grouped(q.cols(names), vote, q.table("cells"), each_label)

    tested = q.select(
        [*q.cols(["s", "chain", "depth", "id"]), y, t, *keys],
        q.table("base"),
        each_set,
        where=t > 0,
    )
    seen = exp.Coalesce(this=q.col("n", "c"), expressions=[q.lit(0)])
    chance = exp.Div(
        this=exp.Paren(this=seen + q.col("prior")), expression=q.double(q.col("size") + PRIOR_ROWS)
    )
    loss = q.bigint(exp.Floor(this=exp.Ln(this=chance) * q.lit(-MICRO)))
    right = q.case((q.col("vote").eq(q.col("standing")), 1), default=0)
    depth = q.bigint(q.col("depth"))
    priority = q.case((q.col("labels").eq(1), q.lit(DEEPEST) - depth), default=depth)
    way = q.cols(["chain", "id"]), [q.col("depth")]
    verdict = q.over(q.maximum(priority * LEVEL + loss * 2 + right), *way)

    def same(alias: str, columns: Sequence[str]) -> q.Expr:
        return q.all_of(q.col(name, "t").eq(q.col(name, alias)) for name in columns)

    judged = q.select(
        [*q.cols(["chain", "depth", "id", "worth"]), t, q.named(verdict % LEVEL, "v")],
        tested,
        each_label,
        q.join(granules, "g", same("g", names), left=True),
        q.join(q.table("cells"), "c", same("c", [*names, "y"]), left=True),
    )
    is_right = q.col("v") % 2
    before = q.named(q.over(exp.Lag(this=is_right), *way), "earlier")
    compared = q.select([q.star(), before], judged)
    changed = q.case((is_right.neq(q.col("earlier")), t), default=0)
    sums = [t, t * is_right, changed, t * q.shift_right(q.col("v"), 1)]
    sums += [t * q.col("worth") * is_right, t * q.col("worth")]
    summed = q.grouped(q.cols(["chain", "depth"]), map(q.total, sums), compared)
    return q.with_tables(summed, base=base, cells=cells)


def _labels(rows: Rows, sampled: Sequence[int], population: Sequence[int]) -> q.Relation:
    """A sampled row's `worth` in the whole table, and the `standing` that breaks a tied vote."""
    labels = range(rows.labels)
    stands_for = [population[y] / max(sampled[y], 1) for y in labels]
    ranked = sorted(labels, key=lambda y: (population[y], -y))
    standing = {y: place for place, y in enumerate(ranked)}
    total, most = sum(sampled), max(stands_for)
    return rows.engine.constants(
        label=labels,
        worth=[max(1, round(MICRO * share / most)) for share in stands_for],
        standing=[standing[y] for y in labels],
        prior=[PRIOR_ROWS * max(sampled[y], 1) / (total + rows.labels) for y in labels],
    )
