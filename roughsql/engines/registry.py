"""Every dialect by name. A dialect is imported when it is asked for, and needs no driver."""

from importlib import import_module

from roughsql.engines.dialect import Dialect
from roughsql.errors import unknown

FOLDERS = {
    "duckdb": "duckdb",
    "postgres": "postgres",
    "spark": "spark",
    "trino": "trino",
    "clickhouse": "clickhouse",
    "mysql": "mysql",
    "sqlite": "sqlite",
    "athena": "trino",
    "databricks": "spark",
    "snowflake": "snowflake",
    "bigquery": "bigquery",
    "redshift": "redshift",
}
"""The folder whose `dialect.py` has each dialect, under its name in capitals."""
DIALECTS = tuple(FOLDERS)
ALIASES = {"postgresql": "postgres", "awsathena": "athena", "clickhousedb": "clickhouse"}
"""Other names, as SQLAlchemy has them."""


def dialect_named(name: str) -> Dialect:
    known = ALIASES.get(name.lower(), name.lower())
    if known not in FOLDERS:
        raise unknown("dialect", name, DIALECTS)
    module = import_module(f"roughsql.engines.{FOLDERS[known]}.dialect")
    dialect: Dialect = getattr(module, known.upper())
    return dialect
