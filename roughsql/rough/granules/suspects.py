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
from roughsql.table.scans import batches

GIVEAWAY_SHARE = 0.9
"""Of the errors of always guessing the commonest label, a giveaway alone avoids this share."""
COLUMNS_A_STATEMENT = 100
"""Speed only: each row picks its word among those of these columns."""


def giveaways(rows: Rows, labels: Sequence[int]) -> dict[int, int]:
    """The votes of each column that nearly gives away the label.

    A value that occurs once is always right, so each value beyond one a label counts as an error.
    """
    total, found = sum(labels), {}
    for batch in _batches(rows):
        cells = _by_value(rows, batch, [q.col("y")], [weight()])
        largest = q.named(q.maximum(q.col("w")), "votes")
        granules = q.grouped(q.cols(["attribute", "code"]), [largest], cells)
        totals = q.grouped([q.col("attribute")], [q.total(q.col("votes")), q.count()], granules)
        for column, votes, values in rows.engine.fetch(totals):
            errors = total - votes + max(0, values - len(labels))
            if errors <= round((1 - GIVEAWAY_SHARE) * (total - max(labels)), 6):
                found[column] = votes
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
