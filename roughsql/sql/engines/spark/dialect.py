"""What Spark 4 spells differently."""

import re
from dataclasses import replace

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect, Grouping, Rules
from roughsql.sql.engines.rules import NUMBER, TIME, TIMESTAMP, cast_to, reads
from roughsql.sql.syntax import Expr

EPOCH = cast_to(q.lit("1970-01-01"), "TIMESTAMP_NTZ")
ALWAYS_WHOLE = 2**52
"""A double of this size or more has no fraction."""


def _floor(node: exp.Floor) -> Expr:
    """FLOOR gives a BIGINT, and the greatest one for anything greater."""
    if isinstance(node.parent, exp.Cast):
        return node
    return q.case((exp.Abs(this=node.this) < ALWAYS_WHOLE, node), default=node.this)


def _row_id(node: exp.Window) -> Expr:
    """A window over all rows would move them to one partition."""
    if isinstance(node.this, exp.RowNumber) and not any(
        map(node.args.get, ["partition_by", "order"])
    ):
        return q.call("MONOTONICALLY_INCREASING_ID")
    return node


def _broadcast(node: exp.Select) -> Expr:
    """Without the hint, Spark would shuffle both sides before it found that one is small."""
    if names := [j.this.alias for j in node.args.get("joins") or () if j.meta.get("small")]:
        node.set("hint", exp.Hint(expressions=[q.call("BROADCAST", *q.cols(names))]))
    return node


def _literal(node: exp.Literal) -> Expr:
    """Spark substitutes ${name} in a statement's text, and reads \\0 with digits as octal."""
    if "${" not in node.name and "\0" not in node.name:
        return node
    escaped = re.sub(r"[\0-\x1f$'\\]", lambda found: f"\\u{ord(found[0]):04x}", node.name)
    return exp.Var(this=f"'{escaped}'")


def _name(node: exp.Identifier | exp.Column) -> Expr:
    """A column is wrapped whole, since Spark takes t.IDENTIFIER(…) for a function."""
    if isinstance(node.parent, exp.Column) or "${" not in node.name:
        return node
    return exp.Var(this=f"IDENTIFIER({_literal(exp.Literal.string(node.sql('spark'))).name})")


def _collate(node: exp.Collate) -> Expr:
    """A cast to text gives the default collation, which a schema or a view may have set."""
    return q.call("COLLATE", node.left, q.lit("UTF8_BINARY"))


def _seconds(node: exp.TimeToUnix) -> Expr:
    """UNIX_TIMESTAMP drops fractions, and reads a date in the session's time zone."""
    if reads(node, exp.DType.TIMESTAMPTZ):
        return q.double(q.call("UNIX_MICROS", node.this)) / q.lit(1e6)
    moment = node.this
    if reads(node, exp.DType.TIME):
        moment = _on_first_day(q.text(moment))
    since = exp.Sub(this=cast_to(moment, "TIMESTAMP_NTZ"), expression=EPOCH)
    return q.double(cast_to(since, "DECIMAL(20, 6)"))


def _cast(node: exp.Cast) -> Expr:
    """A cell's text as DuckDB writes it."""
    if reads(node, exp.DType.FLOAT, exp.DType.DOUBLE):
        plain = _replaced(q.text(cast_to(node, "DECIMAL(38, 21)")), r"(\.\d+?)0+$", "$1")
        short = _replaced(_replaced(node, r"(\.0)?E", "e+"), r"\+-(\d)$", "-0$1")
        return q.case(
            (q.matches(node, r"E(-4|\d|1[0-5])$"), plain),
            default=_replaced(_replaced(short, r"\+-", "-"), "Infinity", "inf"),
        )
    if reads(node, exp.DType.TIMESTAMPTZ):
        return q.call("CONCAT", q.text(_in_utc(node.this)), q.lit("+00"))
    return node


def _try_cast(node: exp.TryCast) -> Expr:
    """TRY_CAST takes more than DuckDB's does, such as 1d for a number or 2024 for a date."""
    cell = q.text(node.this)

    def attempt(value: Expr, type_name: str) -> Expr:
        to = exp.DataType(this=exp.DType.USERDEFINED, kind=type_name)
        return exp.TryCast(this=value, to=to, safe=True)

    if node.to.is_type(exp.DType.TIME):
        return q.case((q.matches(cell, TIME), attempt(_on_first_day(cell), "TIMESTAMP_NTZ")))
    if node.to.is_type(*exp.DataType.TEMPORAL_TYPES):
        name = "TIMESTAMP_LTZ" if node.to.is_type(exp.DType.TIMESTAMPTZ) else "TIMESTAMP_NTZ"
        return q.case((q.matches(cell, TIMESTAMP), attempt(cell, name)))
    return q.case((q.matches(cell, NUMBER), attempt(cell, node.to.sql("spark"))))


def _in_utc(instant: Expr) -> Expr:
    seconds = cast_to(q.call("UNIX_MICROS", instant), "DECIMAL(20, 0)") / 1_000_000
    return exp.Paren(this=EPOCH + cast_to(seconds, "INTERVAL SECOND"))


def _on_first_day(time: Expr) -> Expr:
    return q.call("CONCAT", q.lit("1970-01-01 "), q.call("TRIM", time))


def _replaced(text: Expr, pattern: str, replacement: str) -> Expr:
    return q.call("REGEXP_REPLACE", text, q.lit(pattern), q.lit(replacement))


RULES: Rules = {
    exp.Floor: _floor,
    exp.Select: _broadcast,
    exp.Window: _row_id,
    exp.Literal: _literal,
    exp.Identifier: _name,
    exp.Column: _name,
    exp.Collate: _collate,
    exp.TimeToUnix: _seconds,
    exp.Cast: _cast,
    exp.TryCast: _try_cast,
}
FUNCTIONS = {
    "TEXT_HASH": "CAST(CONV(LEFT(SHA2({0}, 256), 7), 16, 10) AS BIGINT)",
    "IS_NUMBER": "(TYPEOF({0}) RLIKE '^([a-z]*int|decimal.*|float|double)$')",
    "IN_UTC": (
        "CASE WHEN TYPEOF({0}) = 'timestamp' OR CAST({0} AS STRING) RLIKE ':.*(Z|UTC|[-+][0-9:]+)$'"
        " THEN TIMESTAMP_NTZ '1970-01-01 00:00:00' + CAST(CAST(UNIX_MICROS(CAST({0} AS"
        " TIMESTAMP_LTZ)) AS DECIMAL(20, 0)) / 1000000 AS INTERVAL SECOND)"
        " ELSE CAST({0} AS TIMESTAMP_NTZ) END"
    ),
}

SPARK = Dialect(
    "spark",
    "Spark SQL",
    RULES,
    functions=FUNCTIONS,
    grouping=Grouping.ONE_SCAN,
    compares_plainly=True,
    utc_type=exp.DType.TIMESTAMPNTZ,
)
DATABRICKS = replace(SPARK, name="databricks", title="Databricks", most_bytes=16 * 2**20)
