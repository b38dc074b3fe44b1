"""Columns that deserve a second look before a table is trusted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sqlglot import exp

from roughsql.rough.granules.clauses import fingerprint
from roughsql.rough.granules.counts import GROUPS_A_STATEMENT, count
from roughsql.rough.granules.rows import Rows, weight
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.hashing import PRIME, scramble
from roughsql.table.identifiers import DISTINCT_SHARE
from roughsql.table.leaks import gives_label_away
from roughsql.table.scans import batches

MOST_VALUES = 200_000
"""A column of more isn't tested for a leak, which bounds the fetch."""
COLUMNS_A_STATEMENT = 100
"""Speed only: each row picks its word among those of these columns."""


def giveaways(rows: Rows) -> dict[int, int]:
    """The votes of each column that gives away the label."""
    values = defaultdict[int, dict[int, dict[int, int]]](lambda: defaultdict(dict))
    for batch in _batches(rows):
        if some := [column for column in batch if rows.layout.sizes[column] <= MOST_VALUES]:
            cells = _by_value(rows, some, [q.col("y")], [weight()])
            for column, code, y, n in sorted(rows.engine.fetch(cells)):
                values[column][code][y] = n
    found = {
        column: sum(max(own.values()) for own in codes.values())
        for column, codes in values.items()
        if gives_label_away(list(codes.values()))
    }
    return dict(sorted(found.items(), key=lambda pair: (-pair[1], pair[0])))


def stand_ins(rows: Rows) -> list[list[int]]:
    """Groups of columns that split the rows alike, so that each can replace any other.

    Columns whose values nearly all differ do that by chance. They count only if they also sort the
    rows alike or in reverse. One scan gives each column a signature, and only columns with equal
    signatures are compared.
    """
    mark = q.named(fingerprint(rows.layout), "hash")
    marked = rows.derive(q.select([q.star(), mark], rows.relation))
    candidates = defaultdict(list)
    # A part's hash doesn't depend on its code, so their sum names the split. The sum of code times
    # hash names the order, and turning the codes round gives the other of two such sums.
    part, code = q.col("hash"), q.col("code")
    for batch in _batches(marked):
        values = _by_value(marked, batch, [], [q.named(q.total(part) % PRIME, "hash")])
        sums = map(q.total, [scramble(part, 0), part, code * part % PRIME])
        signatures = q.grouped([q.col("attribute")], [q.count(), *sums, q.maximum(code)], values)
        for column, size, parts, flat, sloped, top in marked.engine.fetch(signatures):
            in_order = size >= DISTINCT_SHARE * rows.size
            slope = min(sloped % PRIME, (top * flat - sloped) % PRIME) if in_order else None
            candidates[size, parts, slope].append(column)
    marked.drop()
    groups = []
    for (size, _, _), columns in candidates.items():
        while len(columns) > 1:
            first, *others = sorted(columns)
            pairs = count(rows, [[first, other] for other in others])
            alike = [c for c, pair in zip(others, pairs, strict=True) if pair.granules == size]
            groups += [[first, *alike]] if alike else []
            columns = sorted(set(others) - set(alike))
    return sorted(groups)


def _by_value(
    rows: Rows, columns: Sequence[int], keys: Sequence[Expr], aggregates: Sequence[Expr]
) -> Query:
    """(k0…) → (attribute, code, *keys, *aggregates), for each of the columns."""
    places = [rows.layout.places[column] for column in columns]
    table = rows.engine.constants(
        attribute=columns,
        word=[place.word for place in places],
        shift=[place.shift for place in places],
        mask=[(1 << place.bits) - 1 for place in places],
    )
    words = sorted({place.word for place in places})
    word = q.switch(q.col("word"), [(n, q.col(rows.layout.words[n])) for n in words])
    shifted = q.shift_right(word, q.cast(q.col("shift"), exp.DType.INT))
    code = q.named(q.bit_and(shifted, q.col("mask")), "code")
    each_column = q.join(table, "m")
    return q.grouped([q.col("attribute"), code, *keys], aggregates, rows.relation, each_column)


def _batches(rows: Rows) -> Iterator[Sequence[int]]:
    groups = max(1, min(rows.size, max(rows.layout.sizes.values()) * rows.labels))
    return batches(rows.columns, max(1, min(COLUMNS_A_STATEMENT, GROUPS_A_STATEMENT // groups)))
