"""Recognizes an address, a file or a connection, and opens its engine. Drivers load only then."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from roughsql.errors import InputError
from roughsql.imported import is_instance
from roughsql.sql.engines.base import Engine
from roughsql.sql.engines.registry import ALIASES, DIALECTS, DRIVERS, catalog_of, dialect_named
from roughsql.sql.workspace import Workspace

if TYPE_CHECKING:
    from roughsql.sql.engines.portable.link import DriverLink
    from roughsql.sql.engines.spark.engine import Spark

SCHEME = re.compile(r"(\w+)(\+\w+)?://")
FILE_SCHEMES = re.compile("s3[an]?|gs|gcs|https?|file|abfss?|wasbs?|az(ure)?|adl|hdfs|dbfs|s?ftps?")
"""Where files are kept, whether or not roughsql can read them there."""
SPARK_MODULES = ("pyspark.sql", "pyspark.sql.connect.session")
NATIVE = ("duckdb", "postgres", "spark")
"""The dialects that have an engine of their own. All others use the portable one."""


class Opened(NamedTuple):
    engine: Engine
    name: str
    """What messages call it. Never holds a password."""
    files: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Opener:
    workspace: Workspace
    """Closes the engines, and the connections that were made for them."""

    def open(self, location: Any, write: bool) -> Opened | None:
        """None for anything but a warehouse or a SQLite file."""
        if isinstance(location, str) and (scheme := SCHEME.match(location)):
            return self._address(location, scheme[1].lower(), write)
        if isinstance(location, str | os.PathLike):
            if first_bytes(Path(location), 16) == b"SQLite format 3\0":
                return self._sqlite(Path(location), write)
            if re.search(r"(^|\s)password\s*=|://.*@", str(location)):
                raise _no_such_address()
            return None
        if is_instance(location, "Connection", "psycopg"):
            return self._postgres(location)
        if is_instance(location, "SparkSession", *SPARK_MODULES):
            return Opened(self.spark(location), "Spark")
        if is_instance(location, "Engine", "sqlalchemy"):
            return self._pool(location)
        if is_instance(location, "Connection", "sqlalchemy"):
            return self._connection(location.connection.dbapi_connection, location.dialect.name)
        if all(callable(getattr(type(location), name, None)) for name in ("cursor", "close")):
            return self._connection(location, driver_of(location) or self.workspace.dialect)
        return None

    def spark(self, location: Any) -> "Spark":
        with _extra("spark", "Spark"):
            from roughsql.sql.engines.spark.engine import Spark
            from roughsql.sql.engines.spark.session import connect

            if isinstance(location, str):
                location = self.workspace.enter_context(connect(location))
        return self.workspace.enter_context(Spark(self.workspace, location))

    def _address(self, address: str, scheme: str, write: bool) -> Opened | None:
        from roughsql.sql.engines.portable.connect import open_url

        name = ALIASES.get(scheme, scheme)
        if FILE_SCHEMES.fullmatch(name):
            return None
        if name == "postgres":
            return self._postgres(address)
        if name == "sc":
            return Opened(self.spark(address), "Spark")
        if name == "sqlite":  # SQLAlchemy would make the file if there were none.
            return self._sqlite(Path(address.partition(":///")[2]), write)
        if name not in DIALECTS or name in NATIVE:
            raise _no_such_address()
        return self._portable(open_url(address, dialect_named(name), self.workspace))

    def _postgres(self, location: Any) -> Opened:
        with _extra("postgres", "PostgreSQL"):
            from roughsql.sql.engines.postgres.engine import Postgres
            from roughsql.sql.engines.postgres.session import connect
        if isinstance(location, str):
            location = self.workspace.enter_context(closing(connect(location)))
        engine = self.workspace.enter_context(Postgres(self.workspace, location))
        return Opened(engine, f"the database {location.info.dbname}")

    def _sqlite(self, path: Path, write: bool) -> Opened:
        from roughsql.sql.engines.portable.connect import open_file

        if not path.is_file():
            raise InputError(f"There is no SQLite file {path}.")
        link = open_file(path, write, self.workspace)
        return Opened(self._portable(link).engine, str(path), (path,))

    def _pool(self, engine: Any) -> Opened:
        from roughsql.sql.engines.portable.connect import open_pool

        dialect = dialect_named(engine.dialect.name)
        if dialect.name == "postgres" and engine.driver != "psycopg":
            return self._postgres(engine.url.render_as_string(hide_password=False))
        link = open_pool(engine, dialect, self.workspace)
        if dialect.name in NATIVE:
            return self._connection(link.connection, dialect.name)
        return self._portable(link)

    def _connection(self, connection: Any, name: str | None) -> Opened:
        from roughsql.sql.engines.portable.link import DriverLink

        if name is None:
            others = ", ".join(name for name in DIALECTS if name not in NATIVE)
            raise InputError(f"Say whose connection this is, with dialect=. Choose from: {others}.")
        dialect = dialect_named(name)
        if dialect.name == "postgres" and is_instance(connection, "Connection", "psycopg"):
            return self._postgres(connection)
        if dialect.name in NATIVE:
            raise InputError(
                f"For {dialect.title}, pass its address, or a connection of duckdb or psycopg 3, or"
                " a SparkSession."
            )
        return self._portable(DriverLink(dialect, connection))

    def _portable(self, link: "DriverLink") -> Opened:
        from roughsql.sql.engines.portable.engine import Portable

        engine = Portable(self.workspace, catalog_of(link.dialect)(link))
        return Opened(self.workspace.enter_context(engine), link.dialect.title)


def driver_of(connection: Any) -> str | None:
    """The dialect of a DB-API connection, if its driver serves only one."""
    modules = [f"{class_.__module__}." for class_ in type(connection).__mro__]
    known = (name for start, name in DRIVERS.items() for m in modules if m.startswith(f"{start}."))
    return next(known, None)


def is_spark_frame(source: Any) -> bool:
    return is_instance(source, "DataFrame", *SPARK_MODULES)


def first_bytes(path: Path, count: int) -> bytes:
    """Empty for anything but an ordinary file that may be read."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with path.open("rb") as file:
        return file.read(count)


def _no_such_address() -> InputError:
    others = ", ".join(f"{name}://" for name in DIALECTS if name not in NATIVE)
    return InputError(
        f"A database's address starts with postgresql://, sc:// for Spark Connect, or one of"
        f" {others}. For any other source, pass a file."
    )


@contextmanager
def _extra(extra: str, engine: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{engine} needs a further package ({str(error).splitlines()[0]})."
            f" Install it with: pip install 'roughsql[{extra}]'"
        ) from None
