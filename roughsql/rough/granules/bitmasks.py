"""New positive rows and granules for all candidate columns, from one grouping of bit masks.

Each value of each column has a bit of its own. OR the rows of a granule, and a column's set bits
are the parts into which it would split. A bit that is seen under two labels marks a part that
stays mixed; the rows whose bit is not marked become positive.
"""

from collections.abc import Collection
from dataclasses import replace

from sqlglot import exp

from roughsql.rough.granules.layout import Place, places
from roughsql.rough.granules.rows import Rows, is_mixed
from roughsql.rough.relation import Split, Splits
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query

# These change only the speed: the columns beyond them are scored from counts.
MOST_VALUES = 31
"""Half a word."""
MOST_COLUMNS = 400
"""Each takes two columns of a result, of which PostgreSQL allows 1,664."""


def one_hot_places(rows: Rows) -> dict[int, Place]:
    few = [(column, size) for column, size in rows.layout.sizes.items() if size <= MOST_VALUES]
    return places(dict(few[:MOST_COLUMNS]))


def with_one_hot(rows: Rows) -> Rows:
    """The same rows with further words, `h0`, `h1`…, which `Rows.boundary` carries along."""
    bits: dict[int, list[Expr]] = {}
    for column, place in one_hot_places(rows).items():
        first = q.bigint(1 << place.shift)
        bits.setdefault(place.word, []).append(
            q.shift_left(first, q.cast(rows.layout.code(column), exp.DType.INT))
        )
    words = [q.named(q.bit_or(terms), f"h{word}") for word, terms in bits.items()]
    return replace(
        rows, relation=rows.engine.materialize(q.select([q.star(), *words], rows.relation))
    )


def score_by_masks(rows: Rows, chosen: Collection[int], candidates: Collection[int]) -> Splits:
    """Splits without votes or entropy. `rows` come from `with_one_hot` and hold one run."""
    columns = sorted(candidates)
    [(boundary, *found)] = rows.engine.fetch(_masks_query(rows, chosen, columns))
    parts, positive = found[: len(columns)], found[len(columns) :]
    return {
        column: Split(granules - boundary, gained or 0)
        for column, granules, gained in zip(columns, parts, positive, strict=True)
        if boundary and granules > boundary
    }


def _masks_query(rows: Rows, chosen: Collection[int], columns: list[int]) -> Query:
    """(k0…, y, w, h0…) → one row: the mixed granules, each column's parts, its positive rows.

    On the way, `mixed` is (g0…, seen0…, once0…): the bits of a mixed granule's rows, and those of
    them that only one label has.
    """
    hot, sets = one_hot_places(rows), {0: chosen}
    words = sorted({hot[column].word for column in columns})
    masks = [mask for word in words for mask in _seen_and_once(word, rows.labels)]
    mixed = q.grouped(rows.named_keys(sets), masks, rows.relation, having=is_mixed())

    def field(prefix: str, column: int) -> Expr:
        return q.bit_and(q.col(f"{prefix}{hot[column].word}"), hot[column].mask)

    parts = [
        q.named(q.total(exp.BitwiseCount(this=field("seen", c))), f"parts{c}") for c in columns
    ]
    granules = q.select([q.named(q.count(), "boundary"), *parts], q.table("mixed"))

    pure = {word: q.bit_and(q.col(f"h{word}"), q.col(f"once{word}")) for word in words}
    gainers = q.select(
        [q.col("w"), *(q.named(bits, f"pure{word}") for word, bits in pure.items())],
        rows.relation,
        q.join(q.table("mixed"), "m", rows.same_granule(sets)),
        where=q.bit_or(pure.values()).neq(0),
    )
    gained = [
        q.named(q.total(q.case((field("pure", c).neq(0), q.col("w")), default=0)), f"gained{c}")
        for c in columns
    ]
    both = q.select([q.star()], granules, q.join(q.select(gained, gainers), "p"))
    return q.with_tables(both, mixed=mixed)


def _seen_and_once(word: int, labels: int) -> list[Expr]:
    """Two labels differ in some bit of their codes, so a value under both is on its two sides."""
    sides = []
    for bit in range((labels - 1).bit_length()):
        has, values = q.bit_and(q.col("y"), 1 << bit), q.col(f"h{word}")
        cases = (q.case((side, values), default=0) for side in (has.eq(0), has > 0))
        sides.append([exp.BitwiseOrAgg(this=case) for case in cases])
    seen, twice = q.bit_or(sides[0]), q.bit_or(q.bit_and(*pair) for pair in sides)
    return [q.named(seen, f"seen{word}"), q.named(q.bit_xor(seen, twice), f"once{word}")]
