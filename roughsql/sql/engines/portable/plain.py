"""Keeps a planner's query to what every engine computes alike, each time that it is read."""

import re

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.warehouse import numbers_rows
from roughsql.sql.syntax import Expr, Query

BIT_OPERATORS = (
    *(exp.BitwiseAnd, exp.BitwiseOr, exp.BitwiseXor, exp.BitwiseCount),
    *(exp.BitwiseLeftShift, exp.BitwiseRightShift, exp.BitwiseOrAgg, exp.BitwiseAndAgg),
)


def plain(query: Query) -> Query | None:
    """The query with arithmetic for its constant masks, or None if it needs a working table.

    `k & 12` becomes `k % 16 - k % 4`. Packed words are never negative.
    """
    if not query.find(*BIT_OPERATORS, exp.Window):
        return query
    query = query.copy()
    for node in reversed(list(query.find_all(exp.BitwiseAnd, exp.BitwiseRightShift))):
        if node.right.is_int:
            number = int(node.right.name)
            is_mask = isinstance(node, exp.BitwiseAnd)
            node.replace(
                _masked(node.left, number) if is_mask else q.whole_division(node.left, 1 << number)
            )
    return None if numbers_rows(query) or query.find(*BIT_OPERATORS) else query


def in_order(query: Query) -> Query:
    """The query, sorted as the subquery that it reads row by row. Engines drop an inner order."""
    if not _has_only(query) or not isinstance(inner := query.args["from_"].this.this, exp.Select):
        return query
    inner = in_order(inner)
    if not inner.args.get("order"):
        return query
    if [item.is_star for item in query.expressions] == [True]:
        return inner
    sums = any(item.find(exp.AggFunc, exp.Window) for item in query.expressions)
    if sums or not (inner.is_star and _has_only(inner, "order")):
        return query
    order = inner.args["order"].copy()
    for column in order.find_all(exp.Column):  # so that no alias hides it
        column.set("table", exp.to_identifier(query.args["from_"].this.alias))
    query = query.copy()
    query.set("order", order)
    return query


def _has_only(query: Query, *clauses: str) -> bool:
    return {key for key, given in query.args.items() if given} == {"expressions", "from_", *clauses}


def _masked(word: Expr, mask: int) -> Expr:
    runs = re.finditer("1+", f"{mask:b}"[::-1])
    return q.bigint(q.add(word % (1 << run.end()) - word % (1 << run.start()) for run in runs))
