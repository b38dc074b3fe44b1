"""What Trino spells differently. Athena's engine version 3 is Trino."""

from dataclasses import replace

from roughsql.engines.dialect import Dialect, Grouping, Hiding
from roughsql.engines.phrasebook import Phrasebook, T

TIDY = r"REGEXP_REPLACE(CAST(%s AS VARCHAR), '\.?0+$', '')"
"""Six places of seconds, without the zeros at their end."""
WALL_CLOCK = "CAST({0} AS TIMESTAMP(6))"
IN_UTC = "CAST(AT_TIMEZONE({0}, 'UTC') AS TIMESTAMP(6))"
ON_FIRST_DAY = "CAST('1970-01-01 ' || CAST(CAST({0} AS TIME(6)) AS VARCHAR) AS TIMESTAMP(6))"
SINCE_1970 = "ROUND(TO_UNIXTIME(WITH_TIMEZONE(%s, 'UTC')) * 1e6)"
JAVA = "NULLIF(FORMAT('%s', {0}), 'null')"
DIGITS = f"IF(ABS({{0}}) >= 1e-4 AND ABS({{0}}) < 1e16, {TIDY % f'CAST({JAVA} AS DECIMAL(38, 21))'}, {JAVA})"
ANY_IN_UTC = IN_UTC.format("CAST({0} AS TIMESTAMP(6) WITH TIME ZONE)")
WITH_SPACE = "REPLACE(REPLACE({0}, 'T', ' '), 'Z', '+00:00')"

PHRASES = Phrasebook(
    dialect="trino",
    not_nan="IF(IS_NAN({0}), NULL, {0})",
    whole_division="(CAST({0} AS BIGINT) / {1})",
    matches="REGEXP_LIKE({0}, {1})",
    text="CAST({0} AS VARCHAR)",
    texts={
        T.FLOAT: DIGITS,
        T.DOUBLE: DIGITS,
        T.TIMESTAMP: TIDY % WALL_CLOCK,
        T.TIMESTAMPTZ: f"({TIDY % IN_UTC} || '+00')",
        T.TIME: TIDY % "CAST({0} AS TIME(6))",
    },
    literals={
        T.TIMESTAMP: WALL_CLOCK,
        T.TIMESTAMPTZ: "CAST({0} AS TIMESTAMP(6) WITH TIME ZONE)",
        T.TIME: "CAST({0} AS TIME(6))",
        T.DATE: "CAST({0} AS DATE)",
    },
    parsed={
        T.DOUBLE: "TRY_CAST(REGEXP_REPLACE({0}, '(?i)inf(inity)?', 'Infinity') AS DOUBLE)",
        T.DATE: "TRY_CAST(SUBSTR({0}, 1, 10) AS DATE)",
        T.TIMESTAMP: f"TRY_CAST({WITH_SPACE} AS TIMESTAMP(6))",
        T.TIMESTAMPTZ: f"TRY_CAST({WITH_SPACE} AS TIMESTAMP(6) WITH TIME ZONE)",
        T.TIME: "TRY_CAST({0} AS TIME(6))",
    },
    microseconds={
        T.TIMESTAMP: SINCE_1970 % WALL_CLOCK,
        T.TIMESTAMPTZ: SINCE_1970 % IN_UTC,
        T.TIME: SINCE_1970 % ON_FIRST_DAY,
    },
)

TRINO = Dialect(
    "trino",
    "Trino",
    PHRASES.rules,
    functions={
        "TEXT_HASH": "FROM_BASE(SUBSTR(TO_HEX(SHA256(TO_UTF8({0}))), 1, 7), 16)",
        "IS_NUMBER": "REGEXP_LIKE(TYPEOF({0}), '^([a-z]*int|integer|real|double|decimal.*)$')",
        "IN_UTC": f"IF(TYPEOF({{0}}) LIKE '%zone', {ANY_IN_UTC}, {WALL_CLOCK})",
    },
    grouping=Grouping.ONE_SCAN,
    hiding=Hiding.LATERAL,
    most_bytes=1_000_000,
)
ATHENA = replace(TRINO, name="athena", title="Athena", most_bytes=262_144)
