"""SQL that finds a category in a list. A long list is searched by halves."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.cell import Key, among, constant

LONGEST_LIST = 48
"""Beyond this, a search by halving beats trying the values in turn."""
Target = TypeVar("Target", bound=Hashable)


def is_among(value: Expr, keys: Sequence[Key]) -> Expr:
    """`keys` are in order."""
    if len(keys) <= LONGEST_LIST:
        return among(value, keys)
    lower, upper = keys[: len(keys) // 2], keys[len(keys) // 2 :]
    first = (_up_to(value, lower[-1]), is_among(value, lower))
    return q.case(first, default=is_among(value, upper))


def looked_up(
    value: Expr, pairs: Sequence[tuple[Key, Target]], result: Callable[[Target], Expr], other: Expr
) -> Expr:
    """The `result` of the target that `value` has in `pairs`, which are in order, or `other`."""
    if len(pairs) > LONGEST_LIST:
        lower, upper = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
        first = (_up_to(value, lower[-1][0]), looked_up(value, lower, result, other))
        return q.case(first, default=looked_up(value, upper, result, other))
    keys: dict[Target, list[Key]] = {}
    for key, target in pairs:
        keys.setdefault(target, []).append(key)
    whens = [(among(value, some), result(target)) for target, some in keys.items()]
    return q.case(*whens, default=other) if whens else other


def _up_to(value: Expr, key: Key) -> Expr:
    return exp.LTE(this=q.exact(value) if isinstance(key, str) else value, expression=constant(key))
