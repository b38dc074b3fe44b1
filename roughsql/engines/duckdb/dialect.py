"""DuckDB's SQL, which defines what a tree means."""

from roughsql.engines.dialect import Dialect

FUNCTIONS = {"TEXT_HASH": "CAST('0x' || LEFT(MD5({0}), 7) AS BIGINT)"}

DUCKDB = Dialect(
    "duckdb",
    "DuckDB",
    functions=FUNCTIONS,
    has_lists=True,
    has_infinite_dates=True,
    scans_are_cheap=True,
)
