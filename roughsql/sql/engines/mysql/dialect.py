"""What MySQL 8.0.19 and later spell differently."""

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect, Grouping, Hiding, Rules
from roughsql.sql.engines.phrasebook import Phrasebook, T
from roughsql.sql.engines.rules import LARGEST, NO_NUMBER
from roughsql.sql.syntax import Expr

TEXT = "CONVERT({0} USING utf8mb4) COLLATE utf8mb4_0900_bin"
"""The default collation takes Lodz for Łódź, and utf8mb4_bin ignores spaces at the end."""
SINCE_1970 = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', %s)"
# A TIMESTAMP is shown in the session's zone. It holds no time before 1970, for which this gives 0.
INSTANT = f"COALESCE(NULLIF(UNIX_TIMESTAMP({{0}}), 0) * 1000000, {SINCE_1970 % '{0}'})"
IN_UTC = f"TIMESTAMPADD(MICROSECOND, {INSTANT}, CAST('1970-01-01' AS DATETIME(6)))"
TIDY = r"REGEXP_REPLACE(CAST(%s AS CHAR), '[.]?0+$', '')"
MOMENT = "CAST({0} AS DATETIME(6))"
WALL_CLOCK = MOMENT.format("REGEXP_REPLACE({0}, '(:[0-9.]+) ?[-+ZU].*', '$1')")
ZONE = "CONCAT_WS('', REGEXP_SUBSTR({0}, '(?<=:[0-9.]{{2,12}})[-+][0-9:]+'), '0')"
TEXT_IN_UTC = f"SUBTIME({WALL_CLOCK}, CAST(RPAD(REPLACE({ZONE}, ':', ''), 7, '0') AS SIGNED))"
"""A cast would go through the session's zone, which has an hour twice. +053000 is 5½ hours."""

PHRASES = Phrasebook(
    dialect="mysql",
    exact=TEXT,
    not_nan="{0}",
    unwritable={"NaN": NO_NUMBER, "Infinity": LARGEST, "-Infinity": f"(-{LARGEST})"},
    whole_division="({0} DIV {1})",
    matches="REGEXP_LIKE({0}, {1}, 'c')",
    text=TEXT,
    texts={
        # BOOLEAN is TINYINT(1), which can hold 7.
        T.BOOLEAN: TEXT.format("CASE {0} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE {0} END"),
        # A FLOAT is written with six digits, which would merge values.
        T.FLOAT: "IF(CAST(CONCAT({0}) AS FLOAT) = {0}, CONCAT({0}), CONCAT(CAST({0} AS DOUBLE)))",
        T.TIMESTAMP: TIDY % MOMENT,
        T.TIMESTAMPTZ: f"CONCAT({TIDY % IN_UTC}, '+00')",
        T.TIME: TIDY % "CAST({0} AS TIME(6))",
    },
    literals={
        T.DATE: "CAST({0} AS DATE)",
        T.TIMESTAMP: MOMENT,
        T.TIMESTAMPTZ: MOMENT,
        T.TIME: "CAST({0} AS TIME(6))",
    },
    parsed={
        T.DOUBLE: f"IF({{0}} REGEXP '[iI]', IF({{0}} LIKE '-%', -1, 1) * {LARGEST},"
        " CAST({0} AS DOUBLE))",
        T.TIMESTAMP: WALL_CLOCK,
        T.TIMESTAMPTZ: TEXT_IN_UTC,
        T.TIME: "CAST({0} AS TIME(6))",
    },
    parses_to_utc=True,
    microseconds={
        T.TIMESTAMP: SINCE_1970 % "{0}",
        T.TIMESTAMPTZ: INSTANT,
        T.TIME: SINCE_1970 % "ADDTIME(CAST('1970-01-01' AS DATETIME(6)), {0})",
    },
)


def _values(node: exp.Values) -> Expr:
    rows = [q.call("ROW", *row.expressions) for row in node.expressions]
    listed = exp.Var(this="VALUES " + ", ".join(PHRASES.spell("{0}", row).name for row in rows))
    return exp.Subquery(this=listed, alias=node.args["alias"])


RULES: Rules = {**PHRASES.rules, exp.Values: _values}

MYSQL = Dialect(
    "mysql",
    "MySQL",
    RULES,
    functions={
        "TEXT_HASH": "CAST(CONV(LEFT(SHA2({0}, 256), 7), 16, 10) AS SIGNED)",
        "IS_NUMBER": "(CHARSET({0}) = 'binary')",
        # Only JSON tells a TIMESTAMP from a DATETIME.
        "IN_UTC": "CASE JSON_TYPE(JSON_EXTRACT(JSON_ARRAY({0}), '$[0]'))"
        f" WHEN 'TIMESTAMP' THEN {IN_UTC} WHEN 'STRING' THEN {TEXT_IN_UTC} ELSE {MOMENT} END",
    },
    grouping=Grouping.ONE_SCAN,
    hiding=Hiding.LATERAL,
    has_correlated_with=False,
    fence={"limit": 2**63 - 1},
    has_nan=False,
    most_bytes=64 * 2**20,
)
