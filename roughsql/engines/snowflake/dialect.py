"""What Snowflake spells differently, by its documents. It has not been run."""

from roughsql.engines.dialect import Dialect, Grouping
from roughsql.engines.phrasebook import Phrasebook, T

WALL_CLOCK = "CAST({0} AS TIMESTAMP_NTZ)"
IN_UTC = "CAST(CONVERT_TIMEZONE('UTC', {0}) AS TIMESTAMP_NTZ)"
TIDY = "REGEXP_REPLACE(TO_VARCHAR(%s, '%s.FF6'), '[.]?0+$', '')"
MOMENT = "YYYY-MM-DD HH24:MI:SS"

PHRASES = Phrasebook(
    dialect="snowflake",
    exact="COLLATE({0}, 'utf8')",
    unwritable={
        "NaN": "CAST('NaN' AS DOUBLE)",
        "Infinity": "CAST('inf' AS DOUBLE)",
        "-Infinity": "CAST('-inf' AS DOUBLE)",
    },
    has_double_literals=False,
    whole_division="(({0} - MOD({0}, {1})) / {1})",
    # Regular expressions and hashes refuse text that has a collation.
    matches="(REGEXP_INSTR(COLLATE({0}, ''), {1}) > 0)",
    replace="REGEXP_REPLACE(COLLATE({0}, ''), {1}, {2})",
    text="CAST({0} AS VARCHAR)",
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
        T.DATE: "TRY_TO_DATE({0})",
        T.TIMESTAMP: "TRY_TO_TIMESTAMP_NTZ({0})",
        T.TIMESTAMPTZ: "TRY_TO_TIMESTAMP_TZ({0})",
        T.TIME: "TRY_TO_TIME({0})",
    },
    microseconds={
        T.TIMESTAMP: f"DATE_PART(EPOCH_MICROSECOND, {WALL_CLOCK})",
        T.TIMESTAMPTZ: "DATE_PART(EPOCH_MICROSECOND, {0})",
        T.TIME: "DATEDIFF(MICROSECOND, CAST('00:00:00' AS TIME), {0})",
    },
)

SNOWFLAKE = Dialect(
    "snowflake",
    "Snowflake",
    PHRASES.rules,
    functions={"TEXT_HASH": "TO_NUMBER(UPPER(LEFT(SHA2(COLLATE({0}, ''), 256), 7)), 'XXXXXXX')"},
    grouping=Grouping.ONE_SCAN,
    names_differ_by_case=True,
    folds_to_upper=True,
    most_bytes=2**20,
)
