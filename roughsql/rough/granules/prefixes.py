"""Counts for the first column of an order, the first two, and so on, in a few passes in all."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from sqlglot import exp

from roughsql.rough.granules.counts import Counts, count, count_boundary, count_runs
from roughsql.rough.granules.rows import Exceptions, Rows, weight
from roughsql.sql import syntax as q

# These change only the speed.
WORTH_HALVING = 200_000
"""Rows times prefixes from which grouping them all costs more than the statements of a halving."""
FEWEST_ROWS_FOR_EXCEPTIONS = 200_000
"""Below this a GROUP BY of all rows costs no more than looking for exceptions."""
ROWS_A_RULE = 20
"""The columns that define exceptions form so few granules that grouping by them is nearly free."""
MOST_EXCEPTIONS = 0.25
"""Of the rows. With more, joining to them costs as much as the GROUP BY that it saves."""


def count_prefixes(rows: Rows, order: Sequence[int]) -> list[Counts]:
    """The rows, granules, positive rows and votes of `order[:1]`, `order[:2]`…, in one run."""
    counted = _by_halves(rows, order, range(1, len(order) + 1))
    if rows.size * len(order) < WORTH_HALVING:
        return counted
    return [replace(c, granules=n) for c, n in zip(counted, _granules(rows, order), strict=True)]


def count_reduct(rows: Rows, columns: Sequence[int]) -> Counts:
    """The rows, granules, positive rows and votes of these columns, in one run.

    Where they tell nearly all rows apart, a sort counts the granules sooner than a GROUP BY.
    """
    if not rows.exceptions or rows.layout.capacity(columns) <= rows.size:
        return count(rows, [columns])[0]
    as_packed = sorted(columns, key=rows.layout.places.__getitem__, reverse=True)
    counts = count_boundary(rows, columns, rows.weight)
    return replace(counts, granules=_granules(rows, as_packed)[-1])


def with_exceptions(rows: Rows, order: Sequence[int], like: Rows | None = None) -> Rows:
    """The same rows with their exceptions to a short prefix, if one gets most of them right.

    That is the usual noisy table: a few columns decide nearly all rows, and the rest of a reduct
    only tells the exceptions from their neighbours. `like` has them for the start of `order`.
    """
    columns = like.exceptions.columns if like and like.exceptions else _usual_rule(rows, order)
    if columns is None:
        return rows
    rule = {0: columns}
    keys, y = rows.named_keys(rule), q.col("y")
    cells = q.grouped([*keys, y], [weight("n")], rows.relation)
    commonest = q.named(q.maximum(q.col("n") * rows.labels + y) % rows.labels, "commonest")
    votes = q.grouped(q.cols(key.alias for key in keys), [commonest], cells)
    wrong = rows.within(votes, rule, rows.relation, y.neq(q.col("commonest")))
    return replace(rows, exceptions=Exceptions(columns, rows.engine.materialize(wrong)))


def _usual_rule(rows: Rows, order: Sequence[int]) -> frozenset[int] | None:
    if rows.size < FEWEST_ROWS_FOR_EXCEPTIONS:
        return None
    room = rows.size // ROWS_A_RULE
    head = [c for end, c in enumerate(order, 1) if rows.layout.capacity(order[:end]) <= room]
    coarse = rows.project(head)
    counted = _by_halves(coarse, head, range(len(head) + 1))
    coarse.drop()
    errors = [counts.rows - counts.votes for counts in counted]
    if errors[-1] > MOST_EXCEPTIONS * rows.size:
        return None
    # The shorter the prefix, the more sets hold it.
    end = next(end for end, wrong in enumerate(errors) if wrong <= 1.5 * errors[-1])
    return frozenset(head[:end])


def _by_halves(rows: Rows, order: Sequence[int], ends: range) -> list[Counts]:
    """Counts of `order[:end]`, which may lack pure granules.

    The short prefixes need only their own columns. The long ones need only the boundary of the
    first of them, since a pure granule stays pure.
    """
    if len(ends) < 3 or rows.size * len(ends) < WORTH_HALVING:
        return count_runs(rows, {0: [order[:end] for end in ends]})[0]
    short, long = ends[: len(ends) // 2], ends[len(ends) // 2 :]
    narrow, boundary = rows.project(order[: short[-1]]), rows.boundary({0: order[: long[0]]})
    first, rest = _by_halves(narrow, order, short), _by_halves(boundary, order, long)
    narrow.drop()
    boundary.drop()
    return first + [counts.with_pure(first[0].rows - counts.rows) for counts in rest]


def _granules(rows: Rows, order: Sequence[int]) -> list[int]:
    """The granules of every prefix, from one sort: (k0…) → (depth, rows).

    A row's depth is the place of the first column in which it differs from the row before. It
    starts a granule of each prefix that is longer than that.
    """
    layout, words = rows.layout.repack(order[::-1])  # The last word's top bits now hold `order[0]`.
    # A warehouse sorts in parallel only by partitions, each of which starts a granule.
    partition = [] if rows.engine.is_local else [layout.code(order[0])]
    names = q.cols(layout.words)
    changed = [q.bit_xor(k, q.over(exp.Lag(this=k), partition, names[::-1])) for k in names]
    changes = [q.named(bits, f"d{word}") for word, bits in enumerate(changed)]
    compared = q.select(changes, q.select(words, rows.relation))
    places = [layout.places[column] for column in order]
    # The fields above a column's are equal by its turn, so it differs if any bit that high does.
    differs = [(q.col(f"d{p.word}") >= 1 << p.shift, depth) for depth, p in enumerate(places)]
    depth = q.named(q.case((q.is_null(q.col("d0")), 0), *differs), "depth")
    starts: dict[int, int] = dict(rows.engine.fetch(q.grouped([depth], [q.count()], compared)))
    return list(accumulate(starts.get(depth, 0) for depth in range(len(order))))
