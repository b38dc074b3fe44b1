"""Asks the same question of many columns in few statements."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from roughsql.engines.base import Engine, Row
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Query, Relation

T = TypeVar("T")

COLUMNS_A_STATEMENT = 200


def aggregate_columns(
    engine: Engine, relation: Relation, aggregates: Sequence[Sequence[Expr]]
) -> list[Row]:
    """The values of each column's aggregates."""
    results = []
    for batch in batches(aggregates, COLUMNS_A_STATEMENT):
        [row] = engine.fetch(q.select([item for items in batch for item in items], relation))
        cells = iter(row)
        results += [tuple(next(cells) for _ in items) for items in batch]
    return results


def group_columns(
    engine: Engine,
    relation: Relation,
    keys: Mapping[int, Expr],
    *,
    by: Sequence[str] = (),
    aggregates: Callable[[int], Sequence[Expr]] = lambda column: (),
    then: Callable[[Query], Query] | None = None,
) -> list[Row]:
    """Group the rows by each key in turn, leaving out those where it is NULL.

    A group is (`c`, the key's number; `k`, its value; the `by` columns; the aggregates). The keys
    must share one type, unless `then`, which reduces the groups in the engine, is given: it sees
    only `c`.
    """
    rows = []
    for batch in batches(list(keys.items()), COLUMNS_A_STATEMENT):
        branches: list[Query] = []
        for column, key in batch:
            groups = q.grouped([q.named(key, "k"), *q.cols(by)], aggregates(column), relation)
            shown = [q.named(column, "c"), *([] if then else [q.star()])]
            branches.append(q.select(shown, groups, where=q.not_null(q.col("k"))))
        stacked = q.union_all(branches)
        rows += engine.fetch(then(stacked) if then else stacked)
    return rows


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), size):
        yield items[start : start + size]
