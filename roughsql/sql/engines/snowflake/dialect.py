"""What Snowflake spells differently."""

import re

from sqlglot import exp

from roughsql.sql.engines.dialect import Dialect, Grouping
from roughsql.sql.engines.phrasebook import Phrasebook, T
from roughsql.sql.engines.rules import ZONED
from roughsql.sql.engines.snowflake.patterns import posix
from roughsql.sql.syntax import Expr

WALL_CLOCK = "CAST({0} AS TIMESTAMP_NTZ)"
IN_UTC = "CAST(CONVERT_TIMEZONE('UTC', {0}) AS TIMESTAMP_NTZ)"
TIDY = "REGEXP_REPLACE(TO_VARCHAR(%s, '%s.FF6'), '[.]?0+$', '')"
MOMENT = "YYYY-MM-DD HH24:MI:SS"
TEXT = "COLLATE(CAST({0} AS VARCHAR), '')"
"""Text with no collation, which is compared by its bytes. Most functions refuse any other."""
WITH_OFFSET = (
    "REGEXP_REPLACE(REPLACE(REGEXP_REPLACE(%s, ' ?(Z|UTC)$', '+00:00'), 'T', ' '),"
    r" '([-+][0-9][0-9])([0-9][0-9])$', '\\1:\\2')"
)
"""Spells a zone as the formats that Snowflake detects do."""
TYPE = "TYPEOF(TO_VARIANT({0}))"
TEXT_IN_UTC = IN_UTC.format(f"CAST({WITH_OFFSET % TEXT} AS TIMESTAMP_TZ)")
ANY_IN_UTC = (
    f"CASE WHEN {TYPE} IN ('TIMESTAMP_TZ', 'TIMESTAMP_LTZ')"
    f" THEN {IN_UTC.format('CAST({0} AS TIMESTAMP_TZ)')}"
    f" WHEN {TYPE} = 'VARCHAR' AND REGEXP_INSTR({TEXT}, '{ZONED}') > 0 THEN {TEXT_IN_UTC}"
    f" ELSE {WALL_CLOCK} END"
)

PHRASES = Phrasebook(
    dialect="snowflake",
    exact=TEXT,
    unwritable={
        "NaN": "CAST('NaN' AS DOUBLE)",
        "Infinity": "CAST('inf' AS DOUBLE)",
        "-Infinity": "CAST('-inf' AS DOUBLE)",
    },
    has_double_literals=False,
    whole_division="(({0} - MOD({0}, {1})) / {1})",
    matches="(REGEXP_INSTR({0}, {1}) > 0)",
    pattern=posix,
    text=TEXT,
    texts={
        T.DATE: "TO_VARCHAR({0}, 'YYYY-MM-DD')",
        T.TIMESTAMP: TIDY % ("{0}", MOMENT),
        T.TIMESTAMPTZ: f"({TIDY % (IN_UTC, MOMENT)} || '+00')",
        T.TIME: TIDY % ("{0}", "HH24:MI:SS"),
    },
    literals={
        T.DATE: "CAST({0} AS DATE)",
        T.TIMESTAMP: WALL_CLOCK,
        T.TIMESTAMPTZ: "CAST({0} AS TIMESTAMP_TZ)",
        T.TIME: "CAST({0} AS TIME)",
    },
    parsed={
        T.DOUBLE: "TRY_TO_DOUBLE({0})",
        T.TIMESTAMP: "TRY_TO_TIMESTAMP_NTZ({0})",
        T.TIMESTAMPTZ: f"TRY_TO_TIMESTAMP_TZ({WITH_OFFSET % '{0}'})",
        T.TIME: "TRY_TO_TIME({0})",
    },
    microseconds={
        T.TIMESTAMP: f"DATE_PART(EPOCH_MICROSECOND, {WALL_CLOCK})",
        T.TIMESTAMPTZ: "DATE_PART(EPOCH_MICROSECOND, {0})",
        T.TIME: "DATEDIFF(MICROSECOND, CAST('00:00:00' AS TIME), {0})",
    },
)
RESERVED = re.compile(
    "(?i)alter|connect|current|delete|drop|exists|following|grant|increment|insert|minus|of|regexp"
    "|revoke|rlike|rows?|sample|set|start|trigger|update|values|whenever"
)
"""The words that Snowflake reserves, and DuckDB doesn't."""


def _name(node: exp.Identifier) -> Expr:
    if node.quoted or not RESERVED.fullmatch(node.name):
        return node
    return exp.Identifier(this=node.name.upper(), quoted=True)


SNOWFLAKE = Dialect(
    "snowflake",
    "Snowflake",
    {**PHRASES.rules, exp.Identifier: _name},
    functions={
        "TEXT_HASH": "TO_NUMBER(UPPER(LEFT(SHA2({0}, 256), 7)), 'XXXXXXX')",
        "IS_NUMBER": f"({TYPE} IN ('INTEGER', 'DECIMAL', 'DOUBLE', 'DECFLOAT'))",
        "IN_UTC": ANY_IN_UTC,
    },
    grouping=Grouping.ONE_SCAN,
    names_differ_by_case=True,
    folds_to_upper=True,
    most_bytes=2**20,
)
