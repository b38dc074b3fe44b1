"""Opens a URL, a SQLite file, a SQLAlchemy engine or a DB-API connection as a `DriverLink`."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

from roughsql.errors import InputError
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.engines.portable.link import DriverLink, brief
from roughsql.sql.engines.registry import dialect_named
from roughsql.sql.engines.warehouse import ENCODE

DEFAULT_DRIVERS = {
    "mysql": "mysql+pymysql",
    "clickhouse": "clickhousedb",
    "athena": "awsathena+rest",
}
"""Those that the extras install, where SQLAlchemy would look for another."""
DRIVER_PACKAGES = {
    "redshift": "sqlalchemy-redshift redshift-connector",
    "databricks": "databricks-sqlalchemy",
    "athena": "'pyathena[sqlalchemy]'",
}
SECRET_WORDS = ("password", "token", "secret", "key", "credential")


def open_file(path: Path, write: bool, stack: ExitStack) -> DriverLink:
    """A SQLite file. One transaction gives the run one snapshot."""

    def connect() -> sqlite3.Connection:
        uri = f"{path.absolute().as_uri()}?mode={'rw' if write else 'ro'}"
        connection = sqlite3.connect(uri, uri=True, isolation_level=None)
        stack.callback(connection.close)
        connection.execute("BEGIN")
        return connection

    return _link(dialect_named("sqlite"), connect)


def open_url(address: str, dialect: Dialect, stack: ExitStack) -> DriverLink:
    """Errors are raised without their causes, since those may quote the address."""
    package = DRIVER_PACKAGES.get(dialect.name, f"'roughsql[{dialect.name}]'")
    absent = InputError(
        f"{dialect.title} needs a further package. Install it with: pip install {package}"
    )
    try:
        import sqlalchemy
    except ImportError:
        raise absent from None
    try:
        url = sqlalchemy.make_url(address)
        # After a stray @ or /, part of the password would be taken for the host.
        if address.partition("?")[0].count("@") > 1 or "@" in (url.database or ""):
            raise ValueError
        scheme = url.drivername.lower()
        url = url.set(drivername=DEFAULT_DRIVERS.get(scheme, scheme))
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    except (ImportError, sqlalchemy.exc.NoSuchModuleError):
        raise absent from None
    except (ValueError, sqlalchemy.exc.ArgumentError):
        form = f"{dialect.name}://user:password@host:port/database"
        raise InputError(f"The address is not of the form {form}. {ENCODE}") from None
    return open_pool(engine, dialect, stack)


def open_pool(engine: Any, dialect: Dialect, stack: ExitStack) -> DriverLink:
    """A connection from a SQLAlchemy engine, which gets it back at the end."""

    def release(pooled: Any) -> None:
        with suppress(Exception):  # It may have been lost.
            pooled.close()

    def connect() -> Any:
        pooled = engine.raw_connection()
        stack.callback(release, pooled)
        return pooled.dbapi_connection

    hidden = [v for k, v in engine.url.query.items() if any(w in k.lower() for w in SECRET_WORDS)]
    words = [str(word) for word in (engine.url.password, *hidden) if word]
    return _link(dialect, connect, [f(word) for word in words for f in (str, quote, quote_plus)])


def _link(dialect: Dialect, connect: Callable[[], Any], secrets: Sequence[str] = ()) -> DriverLink:
    try:
        return DriverLink(dialect, connect(), connect, secrets)
    except Exception as error:
        cause = brief(error, secrets)
        raise InputError(f"Can't connect to {dialect.title}. {cause}.") from None
