"""Recognizes PostgreSQL and Spark, and connects. Their libraries are imported only then."""

import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from roughsql.engines.base import Engine
from roughsql.errors import InputError
from roughsql.sources.fields import Source, describe
from roughsql.workspace import Workspace

if TYPE_CHECKING:
    from roughsql.engines.spark.engine import Spark

POSTGRES = re.compile(r"postgres(ql)?(\+\w+)?://", re.IGNORECASE)
SPARK_MODULES = ("pyspark.sql", "pyspark.sql.connect.session")


def open_warehouse(location: Any, workspace: Workspace) -> tuple[Engine, str] | None:
    """The engine for an address or a session, and a name for it that holds no password."""
    is_address = isinstance(location, str)
    if (is_address and POSTGRES.match(location)) or _is(location, "Connection", "psycopg"):
        with _extra("postgres", "PostgreSQL"):
            from roughsql.engines.postgres.engine import Postgres
            from roughsql.engines.postgres.session import connect
        if is_address:
            location = workspace.enter_context(closing(connect(location)))
        engine = Postgres(workspace.progress, lambda: workspace.local, location)
        return workspace.adopt(engine), f"the database {location.info.dbname}"
    if (is_address and location.startswith("sc://")) or _is(
        location, "SparkSession", *SPARK_MODULES
    ):
        return _open_spark(location, workspace), "Spark"
    is_file = is_address and re.match(r"(?i)(https?|s3a?|gc?s|file)://", location)
    if is_address and not is_file and re.search(r"(^|\s)password\s*=|://.*@", location):
        raise InputError(
            "A database's address starts with postgresql:// or, for Spark Connect, sc://."
            " For any other source, pass a file."
        )
    return None


def is_spark_frame(source: Any) -> bool:
    return _is(source, "DataFrame", *SPARK_MODULES)


def open_spark_frame(frame: Any, workspace: Workspace) -> Source:
    engine = _open_spark(frame.sparkSession, workspace)
    relation = engine.register(frame)
    fields = describe(engine, relation)
    return Source(engine, engine.snapshot(relation), fields, "the table")


def _open_spark(location: Any, workspace: Workspace) -> "Spark":
    with _extra("spark", "Spark"):
        from roughsql.engines.spark.engine import Spark
        from roughsql.engines.spark.session import connect

        if isinstance(location, str):
            location = workspace.enter_context(connect(location))
    return workspace.adopt(Spark(workspace.progress, lambda: workspace.local, location))


def _is(value: object, name: str, *modules: str) -> bool:
    loaded = (sys.modules.get(module) for module in modules)
    return any(isinstance(value, getattr(module, name, ())) for module in loaded)


@contextmanager
def _extra(extra: str, engine: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{engine} needs a further package ({str(error).splitlines()[0]})."
            f" Install it with: pip install 'roughsql[{extra}]'"
        ) from None
