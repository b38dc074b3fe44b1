"""What BigQuery spells differently, by its documents. It has not been run."""

from roughsql.engines.dialect import Dialect, Grouping
from roughsql.engines.phrasebook import Phrasebook, T

TIDY = "REGEXP_REPLACE(%s, '[.]?0+$', '')"

PHRASES = Phrasebook(
    dialect="bigquery",
    exact="COLLATE({0}, '')",
    not_nan="IF(IS_NAN({0}), NULL, {0})",
    whole_division="DIV({0}, {1})",
    matches="REGEXP_CONTAINS({0}, {1})",
    text="CAST({0} AS STRING)",
    texts={
        T.TIMESTAMP: TIDY % "FORMAT_DATETIME('%F %H:%M:%E6S', {0})",
        T.TIMESTAMPTZ: "CONCAT(%s, '+00')" % (TIDY % "FORMAT_TIMESTAMP('%F %H:%M:%E6S', {0})"),
        T.TIME: TIDY % "FORMAT_TIME('%H:%M:%E6S', {0})",
    },
    literals={
        T.DATE: "CAST({0} AS DATE)",
        T.TIMESTAMP: "CAST({0} AS DATETIME)",
        T.TIMESTAMPTZ: "CAST({0} AS TIMESTAMP)",
        T.TIME: "CAST({0} AS TIME)",
    },
    parsed={
        T.DOUBLE: "SAFE_CAST({0} AS FLOAT64)",
        T.DATE: "SAFE_CAST(LEFT({0}, 10) AS DATE)",
        T.TIMESTAMP: "SAFE_CAST({0} AS DATETIME)",
        T.TIMESTAMPTZ: "SAFE_CAST({0} AS TIMESTAMP)",
        T.TIME: "SAFE_CAST({0} AS TIME)",
    },
    microseconds={
        T.TIMESTAMP: "UNIX_MICROS(TIMESTAMP({0}, 'UTC'))",
        T.TIMESTAMPTZ: "UNIX_MICROS({0})",
        T.TIME: "TIME_DIFF({0}, TIME '00:00:00', MICROSECOND)",
    },
)

BIGQUERY = Dialect(
    "bigquery",
    "BigQuery",
    PHRASES.rules,
    functions={"TEXT_HASH": "CAST(CONCAT('0x', LEFT(TO_HEX(SHA256({0})), 7)) AS INT64)"},
    grouping=Grouping.ONE_SCAN,
    most_bytes=1_024_000,
)
