"""Which sets of columns keep the positive region, and pairs of rows that show why others don't.

A *clause* is the set of columns in which two rows of different labels differ, as a bit mask. A set
that misses a clause leaves those rows in one granule.
"""

from collections.abc import Iterable

from sqlglot import exp

from roughsql.rough.granules.counts import GROUPS_A_STATEMENT, mask_table
from roughsql.rough.granules.layout import Layout
from roughsql.rough.granules.rows import Rows, is_mixed, packed, weight
from roughsql.rough.relation import ColumnSets
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.coded import CodedTable
from roughsql.table.hashing import PRIME, scramble
from roughsql.table.scans import batches

CLAUSES_A_FETCH, CLAUSE_BITS_A_FETCH = 2000, 200_000
"""Speed only: only the shortest clauses prune much, and Python decodes each bit by bit."""


def consistent_rows(coded: CodedTable, one_in: int = 1) -> Rows:
    """(k0…, y, w, tag): the distinct rows, where all those in the boundary share one new label.

    A set of columns keeps the table's positive region exactly if it has no mixed granule here.
    `one_in` samples by content, so equal rows stay together and get the label that they have in
    the whole table. A clause of the sample is therefore one of the table.
    """
    table, y = coded.table, q.col("y")
    layout = Layout(coded.sizes(table.columns))
    label = q.case((is_mixed(), len(table.labels)), default=q.minimum(y))
    distinct = q.grouped(
        q.cols(layout.words),
        [q.named(label, "y"), weight()],
        packed(coded, layout),
        where=(fingerprint(layout, seed=1) % one_in).eq(0) if one_in > 1 else None,
    )
    tag = q.named(y * PRIME + fingerprint(layout), "tag")
    engine, relation, size = table.engine.hold(q.select([q.star(), tag], distinct))
    return Rows(engine, relation, layout, len(table.labels) + 1, size)


def positive_rows(consistent: Rows) -> int:
    """The table's positive rows, which are those that have kept their label."""
    kept = q.case((q.col("y") < consistent.labels - 1, q.col("w")), default=0)
    return int(consistent.engine.fetch(q.select([q.total(kept)], consistent.relation))[0][0])


def fingerprint(layout: Layout, seed: int = 0, table: str | None = None) -> Expr:
    """A number below PRIME that depends on all of a row's codes. Two rows may share it."""
    terms = (
        q.col(word, table) % PRIME * pow(48271, place + 2, PRIME) % PRIME
        for place, word in enumerate(layout.words)
    )
    return scramble(exp.Paren(this=q.add(terms)), seed)


def count_if_pure(rows: Rows, sets: ColumnSets) -> list[int | None]:
    """The granules of each set, or None if any of them is mixed."""
    mixed = q.named(q.case((is_mixed(), 1), default=0), "mixed")
    return _count_groups(rows, sets, [], [mixed], q.maximum(q.col("mixed")).eq(0))


def count_cells(rows: Rows, sets: ColumnSets) -> list[int]:
    return [cells or 0 for cells in _count_groups(rows, sets, [q.col("y")], [], None)]


def _count_groups(
    rows: Rows, sets: ColumnSets, by: list[Expr], aggregates: list[Expr], having: Expr | None
) -> list[int | None]:
    """A lighter `counts.count`, for the millions of sets that an exact search may try."""
    found: list[int | None] = []
    for batch in _batches(rows, sets):
        each_set, keys = mask_table(rows, [(0, columns) for columns in batch])
        groups = q.grouped([q.col("s"), *keys, *by], aggregates, rows.relation, each_set)
        totals = q.grouped([q.col("s")], [q.count()], groups, having=having)
        counted: dict[int, int] = dict(rows.engine.fetch(totals))
        found += [counted.get(s) if rows.size else 0 for s in range(len(batch))]
    return found


def missed_clauses(rows: Rows, sets: ColumnSets) -> set[int]:
    """Short clauses that some of the sets miss."""
    most = min(CLAUSES_A_FETCH, CLAUSE_BITS_A_FETCH // len(rows.columns))
    columns: list[dict[int, int]] = [{} for _ in rows.layout.words]
    for column, place in rows.layout.places.items():
        if place.bits:
            columns[place.word][place.shift + place.bits] = 1 << column
    clauses = set()
    for batch in _batches(rows, sets):
        for words in rows.engine.fetch(_clauses_query(rows, batch, most)):
            clause = 0
            for word, by_top_bit in zip(words, columns, strict=True):
                while word:
                    clause |= by_top_bit[top := word.bit_length()]
                    word ^= 1 << top - 1
            clauses.add(clause)
    return clauses


def _clauses_query(rows: Rows, sets: ColumnSets, most: int) -> Query:
    """(k0…, y, tag) → the shortest clauses, as words with the top bit of each differing column set.

    In each mixed granule only the *anchors*, the rows with the least and the greatest tag, are
    compared with the others, so there are about two pairs a row. Tags sort by label, so the two
    anchors disagree.
    """
    words, tag = rows.layout.words, q.col("tag")
    each_set, keys = mask_table(rows, [(0, columns) for columns in sets])
    granule = ["s", *(key.alias for key in keys)]
    ends = [q.named(q.minimum(tag), "low"), q.named(q.maximum(tag), "high")]
    mixed = q.grouped([q.col("s"), *keys], ends, rows.relation, each_set, having=is_mixed())
    is_anchor = q.named(q.case((tag.isin(*q.cols(["low", "high"])), 1), default=0), "is_anchor")
    boundary = q.select(
        [*q.cols([*granule, *words, "y"], "t"), is_anchor],
        q.select([q.col("s"), *keys, *q.cols([*words, "y", "tag"])], rows.relation, each_set),
        q.join(mixed, "m", q.same(granule)),
    )
    anchors = q.select([q.star()], q.table("boundary"), where=q.col("is_anchor").eq(1))
    clauses = q.grouped(
        [q.named(_differing(rows.layout, place), word) for place, word in enumerate(words)],
        [],
        q.table("boundary"),
        q.join(anchors, "m", q.same(granule)),
        where=q.col("y", "t").neq(q.col("y", "m")),
    )
    length = q.add(exp.BitwiseCount(this=word) for word in q.cols(words))
    shortest = q.select(q.cols(words), clauses, order=[length, *q.cols(words)], limit=most)
    return q.with_tables(shortest, boundary=boundary)


def _differing(layout: Layout, word: int) -> Expr:
    """The top bit of each field in which rows `t` and `m` differ.

    Adding all ones to a field's lower bits carries into its top bit unless they are all zero.
    """
    fields = [place for place in layout.places.values() if place.word == word and place.bits]
    tops = sum(1 << place.shift + place.bits - 1 for place in fields)
    lower = sum(place.mask for place in fields) - tops
    xor = q.bit_xor(q.col(layout.words[word], "t"), q.col(layout.words[word], "m"))
    return q.bit_and(q.bit_or([q.add([q.bit_and(xor, lower), lower]), xor]), tops)


def _batches(rows: Rows, sets: ColumnSets) -> Iterable[ColumnSets]:
    return batches(sets, max(1, GROUPS_A_STATEMENT // max(rows.size, 1)))
