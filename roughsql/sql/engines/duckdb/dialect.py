"""DuckDB's SQL, which defines what a tree means."""

from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.engines.rules import in_utc

FUNCTIONS = {
    "TEXT_HASH": "CAST('0x' || LEFT(SHA256({0}), 7) AS BIGINT)",
    "IS_NUMBER": "(TYPEOF({0}) SIMILAR TO '[A-Z]*INT(EGER)?|DECIMAL.*|FLOAT|DOUBLE')",
    "IN_UTC": in_utc("REGEXP_MATCHES({}, {})"),
}

DUCKDB = Dialect(
    "duckdb",
    "DuckDB",
    functions=FUNCTIONS,
    has_lists=True,
    has_strptime=True,
    compares_plainly=True,
    has_infinite_dates=True,
    scans_are_cheap=True,
)
