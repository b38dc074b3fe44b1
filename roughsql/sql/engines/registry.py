"""Every dialect by name. A dialect is imported when it is asked for, and needs no driver."""

from importlib import import_module
from typing import TYPE_CHECKING

from roughsql.errors import unknown
from roughsql.sql.engines.dialect import Dialect

if TYPE_CHECKING:
    from roughsql.sql.engines.portable.catalog import Catalog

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
DRIVERS = {
    **dict.fromkeys(("pymysql", "MySQLdb", "mysql.connector"), "mysql"),
    **dict.fromkeys(("clickhouse_connect", "clickhouse_driver", "chdb"), "clickhouse"),
    "sqlite3": "sqlite",
    "trino": "trino",
    "pyathena": "athena",
    "databricks.sql": "databricks",
    "snowflake.connector": "snowflake",
    "google.cloud.bigquery": "bigquery",
    "redshift_connector": "redshift",
}
"""The dialect of each DB-API package that serves only one."""


def dialect_named(name: str) -> Dialect:
    known = ALIASES.get(name.lower(), name.lower())
    if known not in FOLDERS:
        raise unknown("dialect", name, DIALECTS)
    module = import_module(f"roughsql.sql.engines.{FOLDERS[known]}.dialect")
    dialect: Dialect = getattr(module, known.upper())
    return dialect


def catalog_of(dialect: Dialect) -> type["Catalog"]:
    """The class in the folder's `catalog.py` that is named as the dialect's title."""
    module = import_module(f"roughsql.sql.engines.{FOLDERS[dialect.name]}.catalog")
    catalog: type[Catalog] = getattr(module, dialect.title)
    return catalog
