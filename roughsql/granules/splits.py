"""What each candidate column would do to the boundary, from counts, in one statement.

Only mixed granules are read (Theorem 1 of the RSLRS paper), and of those only the ones on which
the column varies, its active region (Theorem 4). A column with no active region gets no answer,
and can be forgotten (Theorem 3).
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlglot import exp

from roughsql.granules.counts import granule_totals, pure_rows
from roughsql.granules.layout import WORD_BITS, Layout
from roughsql.granules.rows import Rows, Sets, weight
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Query

FEWEST_ROWS_FOR_SCANS = 50_000
"""From here DuckDB is three times faster with a scan for each chunk than with a cross join."""


@dataclass(frozen=True)
class Split:
    """The change in the boundary's counts."""

    granules: int
    positive: int
    votes: int = 0
    fall: float = 0.0
    """The fall in `Counts.entropy`."""


Splits = dict[int, Split]
"""By column."""


def splits_query(rows: Rows, sets: Sets, candidates: Collection[int], chunk_bits: int) -> Query:
    """Rows of (run, column, *Split).

    With `chunk_bits`, the rows are first grouped by neighbouring columns of that many bits
    together. While granules are few, that leaves few groups to repeat for each column.
    """
    layout, engine = rows.layout, rows.engine
    chunks = _chunks(layout, candidates, chunk_bits or WORD_BITS)
    chunk_masks = [layout.masks(chunk).popitem() for chunk in chunks]
    words = sorted({word for word, _ in chunk_masks})
    chunk_table = engine.constants(
        c=range(len(chunks)), word=[w for w, _ in chunk_masks], bits=[m for _, m in chunk_masks]
    )
    members = [(c, column) for c, chunk in enumerate(chunks) for column in chunk]
    column_table = engine.constants(
        chunk=[c for c, _ in members],
        s=[column for _, column in members],
        mask=[layout.places[column].mask for _, column in members],
    )
    each_chunk = q.join(chunk_table, "c")
    is_active = q.bit_and(q.col("x"), q.col("mask")).neq(0)
    each_active = q.join(column_table, "a", q.all_of([q.col("c").eq(q.col("chunk")), is_active]))

    def of_chunk(prefix: str) -> Expr:
        if len(words) == 1:
            return q.col(f"{prefix}{words[0]}")
        return q.switch(q.col("word"), [(word, q.col(f"{prefix}{word}")) for word in words])

    keys = rows.named_keys(sets)
    names = [key.alias for key in keys]
    piece = [
        *q.cols(["c", "word"]),
        q.named(q.bit_and(of_chunk("k"), q.col("bits")), "k"),
        q.col("y"),
    ]
    if not chunk_bits:
        long: Query = q.select([*keys, *piece, q.col("w")], rows.relation, each_chunk)
    elif engine.dialect.scans_are_cheap and rows.size >= FEWEST_ROWS_FOR_SCANS:
        long = q.union_all([_scan(rows, keys, c, *mask) for c, mask in enumerate(chunk_masks)])
    else:
        long = q.grouped([*keys, *piece], [weight()], rows.relation, each_chunk)
    in_boundary = q.all_of(q.col(name, "t").eq(q.col(name, "m")) for name in names)
    pieces = q.select(
        [*q.cols("gckyw"), q.named(of_chunk("x"), "x")],
        long,
        q.join(q.table("mixed"), "m", in_boundary),
    )
    part = q.named(q.bit_and(q.col("k"), q.col("mask")), "v")
    cells = q.grouped([*q.cols("gs"), part, q.col("y")], [weight("n")], pieces, each_active)
    parts = q.grouped(q.cols("gsv"), granule_totals(), cells)
    run = q.named(q.col("g") % rows.runs if rows.runs > 1 else q.lit(0), "r")
    top, entropy = q.total(q.col("top")), exp.Sum(this=q.col("h"))
    after = q.grouped([run, q.col("s")], _signed(q.total(pure_rows()), top, -entropy, 1), parts)

    granule = [*q.cols(["g", "c", "top", "h"]), q.named(of_chunk("x"), "x")]
    wholes = q.select(granule, q.table("mixed"), each_chunk)
    before = q.grouped(
        [run, q.col("s")], _signed(q.bigint(0), -top, entropy, -1), wholes, each_active
    )

    sums = [*(q.total(q.col(name)) for name in ("granules", "positive", "votes"))]
    change = q.grouped(
        q.cols("rs"), [*sums, exp.Sum(this=q.col("fall"))], q.union_all([after, before])
    )
    return q.with_tables(change, mixed=_mixed(rows, sets, words))


def _scan(rows: Rows, keys: Sequence[Expr], chunk: int, word: int, mask: int) -> Query:
    piece = q.named(q.bit_and(q.col(rows.layout.words[word]), mask), "k")
    groups = q.grouped([*keys, piece, q.col("y")], [weight()], rows.relation)
    return q.select([q.named(chunk, "c"), q.named(word, "word"), q.star()], groups)


def _signed(positive: Expr, votes: Expr, fall: Expr, sign: int) -> list[Expr]:
    values = {
        "granules": q.count() * q.lit(sign),
        "positive": positive,
        "votes": votes,
        "fall": fall,
    }
    return [q.named(value, name) for name, value in values.items()]


def _mixed(rows: Rows, sets: Sets, words: Sequence[int]) -> Query:
    """Each mixed granule's keys, number `g`, totals, and the bits that vary in it: `x0`, `x1`…"""
    keys = rows.named_keys(sets)
    bits, varying = [], []
    for word in words:
        packed = q.col(rows.layout.words[word])
        bits.append(q.named(exp.BitwiseOrAgg(this=packed), f"some{word}"))
        bits.append(q.named(exp.BitwiseAndAgg(this=packed), f"all{word}"))
        some = exp.BitwiseOrAgg(this=q.col(f"some{word}"))
        varying.append(q.named(some - exp.BitwiseAndAgg(this=q.col(f"all{word}")), f"x{word}"))
    where = rows.among(sets)
    cells = q.grouped([*keys, q.col("y")], [weight("n"), *bits], rows.relation, where=where)
    names = q.cols(key.alias for key in keys)
    mixed = q.grouped(names, [*granule_totals(), *varying], cells, having=q.count() > 1)
    # The last key is the run, which a granule's number carries as its remainder.
    number = q.row_id() * rows.runs + names[-1] if rows.runs > 1 else q.row_id()
    return q.select([q.star(), q.named(number, "g")], mixed)


def _chunks(layout: Layout, columns: Collection[int], bits: int) -> list[list[int]]:
    chunks: list[list[int]] = []
    word, used = -1, 0
    for column in sorted(columns, key=layout.places.__getitem__):
        place = layout.places[column]
        if place.word != word or used + place.bits > bits:
            chunks.append([])
            word, used = place.word, 0
        chunks[-1].append(column)
        used += place.bits
    return chunks
