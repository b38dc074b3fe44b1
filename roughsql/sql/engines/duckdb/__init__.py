"""DuckDB: the engine for files, data frames and DuckDB databases."""

from roughsql.sql.engines.duckdb.engine import DuckDB, as_list, first_lines

__all__ = ["DuckDB", "as_list", "first_lines"]
