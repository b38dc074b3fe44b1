"""SQL that finds a value among constants. A long list is searched by halves."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr

LONGEST_LIST = 48
"""Beyond this, a search by halving beats trying the values in turn."""
Key = str | float | bool
Target = TypeVar("Target", bound=Hashable)


def constant(value: Key | int | None) -> Expr:
    """A short literal. Every engine reads a float's as exactly that DOUBLE, not as a decimal."""
    if type(value) is int:
        return exp.Literal.number(value)
    if not isinstance(value, float) or math.isinf(value):
        return q.lit(value)
    size = abs(value)
    text = str(int(size)) if size.is_integer() and size < 1e15 else repr(size)
    if "e" not in text and not ((size * 4).is_integer() and size < 1e12):
        text += "e0"
    literal = exp.Literal(this=text, is_string=False)
    return exp.Neg(this=literal) if value < 0 else literal


def among(value: Expr, keys: Sequence[Key], negated: bool = False) -> Expr:
    """`value IN (keys)`, or NOT IN, in its shortest form. A negated list is not empty."""
    literals = list(map(constant, keys))
    if len(literals) > 1:
        listed = exp.In(this=value, expressions=literals)
        return exp.Not(this=listed) if negated else listed
    if not literals:
        return q.lit(1).eq(0)
    return (exp.NEQ if negated else exp.EQ)(this=value, expression=literals[0])


def unless(value: Expr, marks: Sequence[Key]) -> Expr:
    """NULL where `value` is one of `marks`."""
    marks = list(dict.fromkeys(marks))
    if len(marks) < 2:
        return exp.Nullif(this=value, expression=constant(marks[0])) if marks else value
    return q.case((among(value, marks), q.lit(None)), default=value)


def looked_up(
    value: Expr, pairs: Sequence[tuple[Key, Target]], result: Callable[[Target], Expr], other: Expr
) -> Expr:
    """The `result` of the target that `value` has in `pairs`, which are in order, or `other`."""
    if len(pairs) > LONGEST_LIST:
        lower, upper = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
        last = lower[-1][0]
        ordered = q.exact(value) if isinstance(last, str) else value
        first = (ordered <= constant(last), looked_up(value, lower, result, other))
        return q.case(first, default=looked_up(value, upper, result, other))
    keys: dict[Target, list[Key]] = {}
    for key, target in pairs:
        keys.setdefault(target, []).append(key)
    whens = [(among(value, some), result(target)) for target, some in keys.items()]
    return q.case(*whens, default=other) if whens else other


def found_in(value: Expr, keys: Sequence[Key], negated: bool = False) -> Expr:
    """`among`, for any number of keys, which are in order. It is never true of a NULL."""
    if len(keys) <= LONGEST_LIST:
        return among(value, keys, negated) if keys or not negated else q.not_null(value)
    is_found = looked_up(value, [(key, 1) for key in keys], q.lit, q.lit(0))
    return q.all_of([q.not_null(value), is_found.eq(0)]) if negated else is_found.eq(1)
