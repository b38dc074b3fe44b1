"""DuckDB's SQL, which defines what a tree means."""

from roughsql.engines.dialect import Dialect

DUCKDB = Dialect("duckdb", "DuckDB", has_lists=True, has_infinite_dates=True, scans_are_cheap=True)
