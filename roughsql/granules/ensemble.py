"""Many random parts of a sample, with shuffled copies of its columns, as the runs of one table."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from roughsql.engines.base import Engine
from roughsql.granules.layout import Layout
from roughsql.granules.rows import Rows, packed
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Query, Relation
from roughsql.table.coded import CodedTable
from roughsql.table.hashing import PRIME, scramble
from roughsql.table.sample import deal


def real(column: int) -> int:
    """A column's number in an ensemble."""
    return 2 * column + 1


def shuffled(column: int) -> int:
    """The number of a column's shuffled copy. It comes first, so that ties don't flatter."""
    return 2 * column


def ensemble_rows(
    sample: CodedTable, offered: Sequence[Collection[int]], share: float, seed: int
) -> Rows:
    """For each run, a random `share` of the rows, with all but its `offered` columns blanked."""
    table, engine = sample.table, sample.table.engine
    own = Layout(sample.sizes(table.columns))
    dealt = replace(sample, table=replace(table, relation=deal(sample, seed)))
    singles = _one_by_one(engine, packed(dealt, own, ["p"]), own, table.rows)

    used = set().union(*offered)
    sources = {number: number // 2 for number in sorted(used)}
    layout = Layout({number: own.sizes[column] for number, column in sources.items()})
    codes = {n: own.code(c, "t" if n == real(c) else "other") for n, c in sources.items()}
    partner = q.col("i", "t") * _stride(table.rows) + (seed % table.rows + 1)
    widened = q.select(
        [*layout.pack(codes), q.col("y", "t"), q.col("i", "t")],
        singles,
        q.join(singles, "other", (partner % table.rows).eq(q.col("i", "other"))),
    )

    masks = [layout.masks(columns) for columns in offered]
    by_word = {f"m{j}": [mask.get(j, 0) for mask in masks] for j in range(len(layout.words))}
    words = [q.named(q.bit_and(q.col(k), q.col(f"m{j}")), k) for j, k in enumerate(layout.words)]
    ticket = scramble(q.col("i") * len(offered) + q.col("r"), seed)
    parts = q.grouped(
        [q.col("r"), *words, q.col("y")],
        [q.named(q.count(), "w")],
        widened,
        q.join(engine.constants(r=range(len(offered)), **by_word), "m"),
        where=ticket < int(share * PRIME),
    )
    held = engine.hold(parts)
    return Rows(held.engine, held.relation, layout, len(table.labels), held.size, len(offered))


def _one_by_one(engine: Engine, dealt: Query, layout: Layout, rows: int) -> Relation:
    """Each dealt row once for each unit of its weight, numbered `i` from 0."""
    deck, i = engine.materialize(dealt), q.bigint(q.col("i"))
    owner = q.over(q.minimum(q.col("p")), order=[q.col("i") * q.lit(-1)])
    places = q.select(
        [q.named(i, "i"), q.named(owner, "owner")],
        engine.constants(i=range(rows)),
        q.join(deck, "d", (i + 1).eq(q.col("p")), left=True),
    )
    of_owner = q.join(deck, "d", q.col("owner").eq(q.col("p")))
    return engine.materialize(q.select(q.cols(["i", *layout.words, "y"]), places, of_owner))


def _stride(rows: int) -> int:
    """Multiplying by this permutes 0..rows - 1, and sends neighbours far apart."""
    return next(step for step in range(int(0.618 * rows), 2 * rows) if math.gcd(step, rows) == 1)
