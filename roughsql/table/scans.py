"""Asks the same question of many columns in few statements."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine, Row
from roughsql.sql.engines.dialect import Grouping
from roughsql.sql.pruning import pruner
from roughsql.sql.syntax import Expr, Query, Relation

T = TypeVar("T")

COLUMNS_A_STATEMENT = 200
"""For speed only, like FEW_ROWS. PostgreSQL allows 1,664 items in a SELECT; a column takes 4."""
FEW_ROWS = 25_000
"""Up to this, planning a branch for each column costs more than repeating each row for each."""


def aggregate_columns(
    engine: Engine, relation: Relation, aggregates: Sequence[Sequence[Expr]]
) -> list[Row]:
    """The values of each column's aggregates."""
    prune, results = pruner(relation), []
    for batch in batches(aggregates, COLUMNS_A_STATEMENT):
        wanted = [item for items in batch for item in items]
        [row] = engine.fetch(q.select(wanted, prune(wanted)))
        cells = iter(row)
        results += [tuple(next(cells) for _ in items) for items in batch]
    return results


def group_columns(
    engine: Engine,
    relation: Relation,
    rows: int,
    keys: Mapping[int, Expr],
    *,
    by: Sequence[str] = (),
    values: Mapping[int, Expr] | None = None,
    aggregates: Sequence[Expr] = (),
    count_only: bool = False,
) -> list[Row]:
    """Group about `rows` rows by each key in turn, leaving out those where it is NULL.

    A group is (`c`, the key's number; `k`, its value; the `by` columns; the aggregates), and the
    aggregates see the key's entry in `values` as `x`. Keys must share one type. With `count_only`
    they needn't, and the result is each key's number of groups.
    """
    prune, found = pruner(relation), []
    stacked = {"k": keys} | ({"x": values} if values else {})
    carried = q.cols([*by, "w"] if aggregates else by)

    def groups(cells: Sequence[Expr], *joins: exp.Join) -> Query:
        long = q.select([*cells, *carried], prune([*cells, *carried]), *joins)
        return q.grouped(q.cols(["c", "k", *by]), aggregates, long, where=q.not_null(q.col("k")))

    def unnested(columns: Sequence[int]) -> Query:
        lists = {"c": [q.lit(column) for column in columns]} | {
            name: [q.text(of[c]) if count_only else of[c] for c in columns]
            for name, of in stacked.items()
        }
        arrays = {name: exp.Array(expressions=cells) for name, cells in lists.items()}
        return groups([q.named(q.call("UNNEST", array), name) for name, array in arrays.items()])

    def one_scan(columns: Sequence[int]) -> Query:
        number = q.col("c", "m")
        cells = [
            q.named(
                q.switch(number, [(c, q.text(of[c]) if count_only else of[c]) for c in columns]),
                name,
            )
            for name, of in stacked.items()
        ]
        return groups([number, *cells], q.join(engine.constants(c=columns), "m"))

    def scan_of(column: int) -> Query:
        cells = [q.named(of[column], name) for name, of in stacked.items()]
        alone = groups([q.named(column, "c"), *cells])
        return q.select([q.col("c")], alone) if count_only else alone

    def grouping_sets(columns: Sequence[int]) -> Query:
        cells = [q.named(keys[column], f"k{column}") for column in columns]
        names = q.cols(cell.alias for cell in cells)
        number = q.case(*zip(map(q.not_null, names), columns, strict=True))
        key = [] if count_only else [q.named(q.call("COALESCE", *names), "k")]
        sets = exp.GroupingSets(expressions=[exp.Tuple(expressions=[name]) for name in names])
        found = q.select([q.named(number, "c"), *key], q.select(cells, prune(cells)), group=[sets])
        return q.select([q.star()], found, where=q.not_null(q.col("c")))

    for batch in batches(list(keys), COLUMNS_A_STATEMENT):
        if rows <= FEW_ROWS and engine.dialect.has_lists:
            query = unnested(batch)
        elif rows <= FEW_ROWS or engine.dialect.grouping is Grouping.ONE_SCAN:
            query = one_scan(batch)
        elif engine.dialect.grouping is Grouping.GROUPING_SETS and not (by or aggregates):
            query = grouping_sets(batch)
        else:
            query = q.union_all([*map(scan_of, batch)])
        found += engine.fetch(q.grouped([q.col("c")], [q.count()], query) if count_only else query)
    return found


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), size):
        yield items[start : start + size]
