"""Keeps a planner's query to what every engine computes alike, each time that it is read."""

import re

from sqlglot import exp

from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Query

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
    # Rows are numbered anew for each use of a WITH, so only an order makes the numbers hold.
    numbers_rows = any(
        isinstance(window.this, exp.RowNumber) and not window.args.get("order")
        for window in query.find_all(exp.Window)
    )
    return None if numbers_rows or query.find(*BIT_OPERATORS) else query


def _masked(word: Expr, mask: int) -> Expr:
    runs = re.finditer("1+", f"{mask:b}"[::-1])
    return q.bigint(q.add(word % (1 << run.end()) - word % (1 << run.start()) for run in runs))
