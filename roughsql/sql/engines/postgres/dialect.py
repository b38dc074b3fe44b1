"""What PostgreSQL 14 and later spell differently."""

import math
import sys

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect, Grouping, Hiding, Rules
from roughsql.sql.engines.rules import NUMBER, TIME, TIMESTAMP, cast_to, in_utc, reads
from roughsql.sql.syntax import Expr


def _shift(node: exp.Binary) -> Expr:
    """A shift wraps around in an INTEGER, and its distance must be one."""
    distance = node.right if node.right.is_int else q.cast(node.right, exp.DType.INT)
    return exp.Paren(this=type(node)(this=q.bigint(node.left), expression=distance))


def _bits(node: exp.Binary) -> Expr:
    """Bitwise operators all have one precedence here, below that of +."""
    return node if isinstance(node.parent, exp.Paren | exp.Alias) else exp.Paren(this=node)


def _whole_division(node: exp.IntDiv) -> Expr:
    return exp.Div(this=q.bigint(node.left), expression=q.bigint(node.right), typed=True)


def _bit_count(node: exp.BitwiseCount) -> Expr:
    return q.call("BIT_COUNT", cast_to(node.this, "BIT(64)"))


def _literal(node: exp.Literal) -> Expr:
    if "\0" in node.name:
        raise InputError(f"PostgreSQL's text can't hold the NUL character in {node.name!r}.")
    return node


def _seconds(node: exp.TimeToUnix) -> Expr:
    is_zoned_time = reads(node, exp.DType.TIMETZ)
    seconds = q.call(
        "DATE_PART", q.lit("epoch"), cast_to(node.this, "TIME") if is_zoned_time else node.this
    )
    finite = q.call("NULLIF", seconds, q.lit(math.inf))
    return q.call("NULLIF", finite, q.lit(-math.inf))


def _cast(node: exp.Cast) -> Expr:
    """A cell's text as DuckDB writes it."""
    if reads(node, exp.DType.MONEY):
        return exp.Cast(this=cast_to(node.this, "NUMERIC"), to=node.to)
    if reads(node, exp.DType.FLOAT, exp.DType.DOUBLE):
        size, plain = exp.Abs(this=node.this), q.text(cast_to(node, "NUMERIC"))
        return q.case(
            (size.eq(q.lit(math.inf)), q.call("REPLACE", node, q.lit("Infinity"), q.lit("inf"))),
            (q.any_of([q.matches(node, "e-"), size >= q.lit(1e16)]), node),
            default=q.call("REGEXP_REPLACE", plain, q.lit(r"^(-?\d+)$"), q.lit(r"\1.0")),
        )
    if reads(node, exp.DType.TIMESTAMPTZ):
        in_utc = q.text(q.call("TIMEZONE", q.lit("UTC"), node.this))
        return exp.Paren(this=exp.DPipe(this=in_utc, expression=q.lit("+00")))
    if reads(node, exp.DType.DECFLOAT):  # 1.5 and 1.50 are one value
        return q.text(q.call("TRIM_SCALE", node.this))
    return node


def _try_cast(node: exp.TryCast) -> Expr:
    """There is no TRY_CAST, so the text is checked first."""
    cell = exp.Collate(this=q.text(node.this), expression=exp.to_identifier("C", quoted=True))
    if node.to.is_type(exp.DType.TIME):
        return q.case((q.matches(cell, TIME), cast_to(cell, "TIME")))
    if node.to.is_type(*exp.DataType.TEMPORAL_TYPES):
        return q.case(
            (
                q.matches(cell, TIMESTAMP),
                q.case((_day_exists(cell), exp.Cast(this=cell, to=node.to))),
            )
        )
    exact = cast_to(cell, "NUMERIC")
    size = exp.Abs(this=exact)
    number = q.case(
        (size > exp.Literal.number(sys.float_info.max), q.call("SIGN", exact) * q.lit(math.inf)),
        (size < exp.Literal.number(math.ulp(0)), q.lit(0)),
        default=q.double(cell),
    )
    return exp.Cast(this=q.case((q.matches(cell, NUMBER), number)), to=node.to)


def _day_exists(cell: Expr) -> Expr:
    """Whether the month of a date in ISO form is long enough."""
    year, month, day = (
        cast_to(q.call("SUBSTRING", cell, q.lit(pattern)), "INT")
        for pattern in (r"\d+", r"-(\d+)", r"-\d+-(\d+)")
    )
    date = q.call("MAKE_DATE", year, month, 1) + day - 1
    return q.call("DATE_PART", q.lit("month"), date).eq(month)


RULES: Rules = {
    exp.BitwiseAnd: _bits,
    exp.BitwiseOr: _bits,
    exp.BitwiseXor: _bits,
    exp.BitwiseLeftShift: _shift,
    exp.BitwiseRightShift: _shift,
    exp.BitwiseCount: _bit_count,
    exp.IntDiv: _whole_division,
    exp.Literal: _literal,
    exp.TimeToUnix: _seconds,
    exp.Cast: _cast,
    exp.TryCast: _try_cast,
}
FUNCTIONS = {
    "TEXT_HASH": "CAST(CAST('x' || "
    "LEFT(ENCODE(SHA256(CONVERT_TO({0}, 'UTF8')), 'hex'), 7) AS BIT(28)) AS BIGINT)",
    "IS_NUMBER": "(CAST(PG_TYPEOF({0}) AS TEXT)"
    " IN ('smallint', 'integer', 'bigint', 'numeric', 'real', 'double precision'))",
    "IN_UTC": in_utc("{} ~ {}"),
}

POSTGRES = Dialect(
    "postgres",
    "PostgreSQL",
    RULES,
    functions=FUNCTIONS,
    grouping=Grouping.GROUPING_SETS,
    has_infinite_dates=True,
    names_differ_by_case=True,
    compares_plainly=True,
    hiding=Hiding.LATERAL,
    fence={"offset": 0},
)
