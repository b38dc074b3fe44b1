"""What SQLite spells differently. Its dates and times are ISO text."""

import math
import sqlite3
from contextlib import closing
from functools import cache

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import OWN_FUNCTION, Dialect, Grouping, Hiding, Rules
from roughsql.sql.engines.phrasebook import Phrasebook, T
from roughsql.sql.engines.rules import NO_NUMBER
from roughsql.sql.syntax import Expr

# SQLite's own functions round to milliseconds, so the fraction is read apart from the rest.
WALL_CLOCK = (
    "(STRFTIME('%s', SUBSTR({0}, 1, 19)) * 1000000"
    " + ROUND(CAST('0' || SUBSTR({0}, 20) AS REAL) * 1e6))"
)
ZONE = "REPLACE(LTRIM(SUBSTR({0}, 20), '.0123456789 '), ':', '')"
"""Z, +02 or -0330, or nothing."""
OFFSET = (
    f"(CAST(SUBSTR({ZONE}, 1, 3) AS INTEGER) * 60"
    f" + CAST(SUBSTR({ZONE}, 1, 1) || SUBSTR({ZONE}, 4) AS INTEGER))"
)
INSTANT = f"({WALL_CLOCK} - {OFFSET} * 60000000)"
CLOCK = WALL_CLOCK.format("'1970-01-01 ' || {0}")
REAL_DAY = "CASE WHEN DATE(SUBSTR({0}, 1, 10), '+0 days') = SUBSTR({0}, 1, 10) THEN {0} END"
PADDED = OWN_FUNCTION + r"REPLACE({0}, '(^|[- T])([0-9])\b', '\g<1>0\2')"
"""2024-03-05 01:05 for 2024-3-5 1:05."""
ISO_ONLY = (
    "CASE WHEN {0} <> '' AND {0} NOT GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*'"
    " THEN JSON_EXTRACT('0', 'Store dates as 2024-09-30, not as ' || {0}) ELSE {0} END"
)
"""Any other date would pass for a missing one. A bad JSON path is the one way to stop a SELECT."""
DIGITS = (
    "CASE {0} WHEN CAST(CAST({0} AS TEXT) AS REAL) THEN CAST({0} AS TEXT)"
    " WHEN CAST(PRINTF('%!.16g', {0}) AS REAL) THEN PRINTF('%!.16g', {0})"
    " WHEN 9e999 THEN 'inf' WHEN -9e999 THEN '-inf' WHEN {0} THEN PRINTF('%!.17g', {0}) END"
)
"""A cast alone keeps 15 digits, and so would merge values."""


@cache
def _exactly(number: str) -> str:
    """SQLite reads about one literal in a thousand as its neighbour. That becomes m × 2ⁿ."""
    with closing(sqlite3.connect(":memory:")) as connection:
        if connection.execute(f"SELECT {number}").fetchone() == (float(number),):
            return number
    fraction, exponent = math.frexp(float(number))
    times, rest = divmod(abs(exponent - 53), 62)
    sign = " * " if exponent > 53 else " / "
    factors = [f"{int(fraction * 2**53)}.0", *[str(2**62)] * times, str(2**rest)]
    return f"({sign.join(factors)})"


def _shown(microseconds: str, format_: str) -> str:
    fraction = f"(CAST({microseconds} AS INTEGER) % 1000000 + 1000000) % 1000000"
    whole = f"STRFTIME('{format_}', ({microseconds} - {fraction}) / 1000000, 'unixepoch')"
    return f"({whole} || RTRIM(RTRIM(PRINTF('.%06d', {fraction}), '0'), '.'))"


PHRASES = Phrasebook(
    dialect="sqlite",
    exact="{0} COLLATE BINARY",
    not_nan="{0}",
    unwritable={"NaN": NO_NUMBER, "Infinity": "9e999", "-Infinity": "(-9e999)"},
    number=_exactly,
    whole_division="(CAST({0} AS INTEGER) / CAST({1} AS INTEGER))",
    matches=OWN_FUNCTION + "MATCHES({0}, {1})",
    replace=OWN_FUNCTION + "REPLACE({0}, {1}, {2})",
    text="CAST({0} AS TEXT)",
    texts={
        T.BOOLEAN: "CASE {0} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END",
        T.DOUBLE: DIGITS,
        T.TIMESTAMP: _shown(WALL_CLOCK, "%Y-%m-%d %H:%M:%S"),
        T.TIMESTAMPTZ: f"({_shown(INSTANT, '%Y-%m-%d %H:%M:%S')} || '+00')",
        T.TIME: _shown(CLOCK, "%H:%M:%S"),
    },
    literals=dict.fromkeys((T.DATE, T.TIMESTAMP, T.TIMESTAMPTZ, T.TIME), "{0}"),
    parsed={
        # Beside a number, text is compared as a number if all of it is one.
        T.DOUBLE: "CASE WHEN CAST({0} AS REAL) = {0} THEN CAST({0} AS REAL) ELSE CASE"
        " REPLACE(LOWER(LTRIM({0}, '+')), 'inity', '') WHEN 'inf' THEN 9e999"
        " WHEN '-inf' THEN -9e999 END END",
        **dict.fromkeys((T.TIMESTAMP, T.TIMESTAMPTZ), REAL_DAY.format(PADDED)),
        T.TIME: f"CASE WHEN {PADDED} < '24' THEN {PADDED} END",
    },
    checks_shape=False,
    microseconds={T.TIMESTAMP: WALL_CLOCK, T.TIMESTAMPTZ: INSTANT, T.TIME: CLOCK},
)


def _values(node: exp.Values) -> Expr:
    """The columns of VALUES can't be named. They are column1, column2…"""
    alias = node.args["alias"]
    items = [q.named(q.col(f"column{n}"), c.name) for n, c in enumerate(alias.columns, 1)]
    rows = exp.From(this=exp.Subquery(this=exp.Values(expressions=node.expressions)))
    return q.aliased(exp.Select(expressions=items, from_=rows), alias.name)


def _union(node: exp.Union) -> Expr:
    """An operand of UNION can't be in brackets, and UNION ALL needs none."""
    for side in ("this", "expression"):
        if isinstance(node.args[side], exp.Subquery):
            node.set(side, node.args[side].this)
    return node


def _literal(node: exp.Literal) -> Expr:
    return node if node.is_string or node.is_int else PHRASES.spell(_exactly(node.name))


def _cast(node: exp.Cast) -> Expr:
    """SQLite's importer stores a missing number as '', which a cast would read as 0."""
    if node.to.this is T.DOUBLE and isinstance(node.this, exp.Column) and node.this.this.quoted:
        node.set("this", exp.Nullif(this=node.this, expression=q.lit("")))
    return PHRASES.rules[exp.Cast](node)


RULES: Rules = {
    **PHRASES.rules,
    exp.Cast: _cast,
    exp.Greatest: lambda node: q.call("MAX", node.this, *node.expressions),
    exp.Literal: _literal,
    exp.Values: _values,
    exp.Union: _union,
}

SQLITE = Dialect(
    "sqlite",
    "SQLite",
    RULES,
    functions={
        "TEXT_HASH": OWN_FUNCTION + "HASH({0})",
        "ISO_ONLY": ISO_ONLY,
        "LEAST": "MIN({0}, {1})",
        "IS_NUMBER": "(TYPEOF({0}) IN ('integer', 'real'))",
    },
    grouping=Grouping.ONE_SCAN,
    hiding=Hiding.SUBQUERY,
    fence={"limit": -1, "offset": 0},
    has_nan=False,
    has_patterns=False,
    cut_as_seconds=(T.DATE, T.TIMESTAMP, T.TIMESTAMPTZ, T.TIME),
)
