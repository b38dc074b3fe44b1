"""Short constructors for the SQL that the planner builds.

Nothing here parses text, so a user's names and values can only become quoted identifiers and
literals. The constructors don't copy their arguments: a node may sit in several trees, because
rendering works on a copy. sqlglot's own operators (`+`, `*`, `.eq()`, `&` for AND) work on the
results.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from sqlglot import exp

Expr: TypeAlias = exp.Expr
Query: TypeAlias = exp.Select | exp.Union
Relation: TypeAlias = exp.Table | exp.Subquery
"""Anything that can follow FROM."""
Constant: TypeAlias = str | int | float | bool | None
Term: TypeAlias = Expr | int

OFFSET = r"(Z|[-+](0[0-9]|1[0-5])(:?[0-5][0-9])?)"
"""The time zones that every engine reads at the end of a timestamp."""


def col(name: str, table: str | None = None) -> exp.Column:
    """A column that the planner named. For a user's column, use `quoted`."""
    return exp.Column(this=_identifier(name), table=_identifier(table) if table else None)


def cols(names: Iterable[str], table: str | None = None) -> list[Expr]:
    return [col(name, table) for name in names]


def quoted(name: str) -> exp.Column:
    """A column that the user named."""
    return exp.Column(this=exp.Identifier(this=name, quoted=True))


def named(value: Term, name: str, *, quote: bool = False) -> Expr:
    return exp.Alias(this=_term(value), alias=exp.Identifier(this=name, quoted=quote))


def lit(value: Constant) -> Expr:
    """A literal. Floats are cast from text, since engines read a bare 0.94 as a decimal."""
    if value is None:
        return exp.Null()
    if isinstance(value, bool):
        return exp.Boolean(this=value)
    if isinstance(value, str):
        return exp.Literal.string(value)
    if isinstance(value, float):
        text = repr(value) if math.isfinite(value) else "-Infinity" if value < 0 else "Infinity"
        return double(exp.Literal.string("NaN" if math.isnan(value) else text))
    number = exp.Literal(this=str(abs(value)), is_string=False)
    return exp.Paren(this=exp.Neg(this=number)) if value < 0 else number


def cast(value: Term, to: exp.DType) -> Expr:
    return exp.Cast(this=_term(value), to=exp.DataType(this=to))


def bigint(value: Term) -> Expr:
    return cast(value, exp.DType.BIGINT)


def double(value: Term) -> Expr:
    return cast(value, exp.DType.DOUBLE)


def text(value: Term) -> Expr:
    return cast(value, exp.DType.TEXT)


def exact(words: Expr) -> Expr:
    """Text that is compared and sorted by its code points, whatever its column's collation."""
    return exp.Collate(this=words, expression=exp.to_identifier("C", quoted=True))


def not_nan(number: Expr) -> Expr:
    """A DOUBLE, and NULL for NaN."""
    guarded = exp.Nullif(this=number, expression=lit(math.nan))
    guarded.meta["nan"] = True
    return guarded


def matches(words: Expr, pattern: str) -> Expr:
    """Whether a regular expression is found anywhere in the text."""
    return exp.RegexpLike(this=words, expression=exp.Literal.string(pattern))


def text_hash(words: Expr) -> Expr:
    """A BIGINT below 2**28, the same on every engine: 7 hex digits of the text's SHA-256."""
    return call("TEXT_HASH", words)


def reading(type_: exp.DataType, conversion: Expr) -> Expr:
    """`conversion`, marked with the type of the cell that it reads, for dialects that need it."""
    conversion.meta["reads"] = type_.this.name
    if type_.this is exp.DType.DECIMAL and len(type_.expressions) == 2:
        conversion.meta["scale"] = int(type_.expressions[1].name)
    return conversion


def call(function: str, *arguments: Term) -> Expr:
    """A function that sqlglot leaves as it is. A dialect's `functions` may respell it."""
    return exp.Anonymous(this=function, expressions=[_term(value) for value in arguments])


def case(*branches: tuple[Expr, Term], default: Term | None = None) -> Expr:
    return exp.Case(
        ifs=[exp.If(this=when, true=_term(then)) for when, then in branches],
        default=None if default is None else _term(default),
    )


def switch(on: Expr, branches: Iterable[tuple[Term, Term]], default: Term | None = None) -> Expr:
    """CASE `on` WHEN … THEN … END."""
    return exp.Case(
        this=on,
        ifs=[exp.If(this=_term(when), true=_term(then)) for when, then in branches],
        default=None if default is None else _term(default),
    )


def bisect(
    value: Expr,
    cuts: Sequence[float],
    outcomes: Sequence[Expr],
    written: Callable[[float], Expr] = lit,
) -> Expr:
    """`outcomes[i]` where `cuts[i - 1] < value <= cuts[i]`, by nested halving."""
    if not cuts:
        return outcomes[0]
    middle = len(cuts) // 2
    below = bisect(value, cuts[:middle], outcomes[: middle + 1], written)
    above = bisect(value, cuts[middle + 1 :], outcomes[middle + 1 :], written)
    return case((exp.LTE(this=value, expression=written(cuts[middle])), below), default=above)


def is_null(value: Expr) -> Expr:
    return exp.Is(this=_operand(value), expression=exp.Null())


def not_null(value: Expr) -> Expr:
    return exp.Not(this=is_null(value))


def _chain(operator: type[exp.Binary], identity: Constant) -> Callable[[Iterable[Term]], Expr]:
    def chain(terms: Iterable[Term]) -> Expr:
        # A balanced tree, since engines limit the depth of an expression.
        every = list(terms)
        if len(every) < 2:
            return _term(every[0]) if every else lit(identity)
        left, right = every[: len(every) // 2], every[len(every) // 2 :]
        return operator(this=_operand(chain(left)), expression=_operand(chain(right)))

    return chain


add = _chain(exp.Add, 0)
product = _chain(exp.Mul, 1)
all_of = _chain(exp.And, True)
any_of = _chain(exp.Or, False)
bit_or = _chain(exp.BitwiseOr, 0)


def bit_and(left: Term, right: Term) -> Expr:
    return exp.BitwiseAnd(this=_operand(left), expression=_operand(right))


def bit_xor(left: Term, right: Term) -> Expr:
    return exp.BitwiseXor(this=_operand(left), expression=_operand(right))


def shift_left(value: Term, bits: Term) -> Expr:
    return exp.BitwiseLeftShift(this=_operand(value), expression=_operand(bits))


def shift_right(value: Term, bits: Term) -> Expr:
    return exp.BitwiseRightShift(this=_operand(value), expression=_operand(bits))


def whole_division(left: Term, right: Term) -> Expr:
    return bigint(exp.IntDiv(this=_operand(left), expression=_operand(right)))


def smaller(left: Term, right: Term) -> Expr:
    """The smaller of two values that are not NULL."""
    return call("LEAST", left, right)


def clamped(number: Expr, low: float, high: float) -> Expr:
    bottom, top = lit(low), lit(high)
    return case((number < bottom, bottom), (number > top, top), default=number)


def fixed(number: Expr) -> Expr:
    """The nearest whole number. Sums of those don't depend on their order."""
    return bigint(exp.Floor(this=add([number, lit(0.5)])))


def star() -> Expr:
    return exp.Star()


def count(value: Expr | None = None) -> Expr:
    return exp.Count(this=exp.Star() if value is None else value)


def total(value: Term) -> Expr:
    """SUM of whole numbers, as a BIGINT on every engine."""
    return bigint(exp.Sum(this=_term(value)))


def minimum(value: Expr) -> Expr:
    return exp.Min(this=value)


def maximum(value: Expr) -> Expr:
    return exp.Max(this=value)


def over(function: Expr, partition: Sequence[Expr] = (), order: Sequence[Expr] = ()) -> Expr:
    """A window. With `order`, an aggregate runs from the first row to the current one."""
    ordered = [exp.Ordered(this=key) for key in order]
    return exp.Window(
        this=function,
        partition_by=list(partition),
        order=exp.Order(expressions=ordered) if ordered else None,
        over="OVER",
    )


def total_over(value: Expr, partition: Sequence[Expr] = (), order: Sequence[Expr] = ()) -> Expr:
    """`total` as a window."""
    return bigint(over(exp.Sum(this=value), partition, order))


def row_id() -> Expr:
    """A number that differs in each row. Results must not depend on which row gets which."""
    return over(exp.RowNumber())


def aliased(source: Relation | Query | exp.Values, alias: str) -> Expr:
    """`source` under a name, ready for FROM or JOIN."""
    name = exp.TableAlias(this=_identifier(alias))
    if isinstance(source, exp.Select | exp.Union):
        return exp.Subquery(this=source, alias=name)
    if isinstance(source, exp.Values):
        name.set("columns", source.args["alias"].columns)
    return type(source)(**{**_shallow(source), "alias": name})


def values(names: Sequence[str], rows: Iterable[Sequence[Constant]]) -> exp.Values:
    """A small constant table, written into the statement."""
    return exp.Values(
        expressions=[exp.Tuple(expressions=[lit(value) for value in row]) for row in rows],
        alias=exp.TableAlias(this=_identifier("v"), columns=[_identifier(n) for n in names]),
    )


def join(
    source: Relation | Query | exp.Values, alias: str, on: Expr | None = None, *, left: bool = False
) -> exp.Join:
    """An inner or left join, or a cross join when there is no condition."""
    if on is None:
        return exp.Join(this=aliased(source, alias), kind="CROSS")
    return exp.Join(this=aliased(source, alias), on=on, side="LEFT" if left else None)


def same(names: Iterable[str], alias: str = "m") -> Expr:
    """The condition that joins `t` to `alias` on columns that both have."""
    return all_of(col(name, "t").eq(col(name, alias)) for name in names)


def small(joined: exp.Join) -> exp.Join:
    """Marks a joined table as small, so that a cluster sends it to the rows, not the reverse."""
    joined.meta["small"] = True
    return joined


def select(
    items: Iterable[Expr],
    source: Relation | Query | exp.Values,
    *joins: exp.Join,
    where: Expr | None = None,
    group: Sequence[Expr] = (),
    having: Expr | None = None,
    order: Sequence[Expr] = (),
    limit: int | None = None,
) -> exp.Select:
    """SELECT `items` FROM `source` AS t."""
    return exp.Select(
        expressions=list(items),
        from_=exp.From(this=aliased(source, "t")),
        joins=list(joins),
        where=None if where is None else exp.Where(this=where),
        group=exp.Group(expressions=list(group)) if group else None,
        having=None if having is None else exp.Having(this=having),
        order=exp.Order(expressions=[_ordered(key) for key in order]) if order else None,
        limit=None if limit is None else exp.Limit(expression=lit(limit)),
    )


def grouped(
    keys: Sequence[Expr],
    aggregates: Iterable[Expr],
    source: Relation | Query,
    *joins: exp.Join,
    where: Expr | None = None,
    having: Expr | None = None,
) -> exp.Select:
    """SELECT `keys`, `aggregates` … GROUP BY `keys`, by position."""
    positions = [lit(place + 1) for place in range(len(keys))]
    return select([*keys, *aggregates], source, *joins, where=where, group=positions, having=having)


def union_all(queries: Sequence[Query]) -> Query:
    if len(queries) == 1:
        return queries[0]
    halves = union_all(queries[: len(queries) // 2]), union_all(queries[len(queries) // 2 :])
    left, right = (exp.Subquery(this=q) if isinstance(q, exp.Union) else q for q in halves)
    return exp.Union(this=left, expression=right, distinct=False)


def with_tables(query: Query, **tables: Query) -> Query:
    """`query` after WITH. Refer to the tables through `table(name)`."""
    ctes = [exp.CTE(this=q, alias=exp.TableAlias(this=_identifier(n))) for n, q in tables.items()]
    query.set("with_", exp.With(expressions=ctes))
    return query


def table(name: str) -> exp.Table:
    """A table that the planner named."""
    return exp.Table(this=_identifier(name))


def subquery(query: Query) -> exp.Subquery:
    """A query as a relation that is computed again by each statement that reads it."""
    return exp.Subquery(this=query)


def _identifier(name: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=False)


def _term(value: Term) -> Expr:
    return lit(value) if isinstance(value, int) else value


def _operand(value: Term) -> Expr:
    node = _term(value)
    return exp.Paren(this=node) if isinstance(node, exp.Binary | exp.Not) else node


def _ordered(key: Expr) -> Expr:
    return key if isinstance(key, exp.Ordered) else exp.Ordered(this=key)


def _shallow(node: Expr) -> dict[str, object]:
    return {key: list(arg) if isinstance(arg, list) else arg for key, arg in node.args.items()}
