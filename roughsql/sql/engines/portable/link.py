"""A DB-API connection: runs a statement, cancels it, and explains its errors."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from roughsql.errors import EngineError, InputError, RoughSQLError
from roughsql.sql.engines.base import Row
from roughsql.sql.engines.dialect import Dialect

LOST = re.compile(
    r"(?i)lost connection|gone away|connection (refused|reset|aborted|closed)|closed database"
    r"|max retries|failed to execute|broken pipe|^InterfaceError$"
)
REFUSED = re.compile(r"(?i)denied|read-?only|(not enough|insufficient).(privileges|permissions)")
MISTAKEN = re.compile(
    r"(?i)ProgrammingError|UserError|BadRequest|syntax|no such|unknown|not exist|n't exist"
    r"|not.?found"
)
LONGEST_CAUSE = 300


class Result(NamedTuple):
    columns: Sequence[Sequence[Any]]
    """The cursor's description."""
    rows: list[Row]


@dataclass
class DriverLink:
    dialect: Dialect
    connection: Any
    reconnect: Callable[[], Any] | None = None
    """Gives another connection like it. None if this one is the caller's own."""
    secrets: Sequence[str] = ()
    """What no message may show."""
    escape: Callable[[str], str] = str
    """Protects a statement from a driver that would change it."""

    def run(self, sql: str) -> Result:
        with self._translated():
            cursor = self.connection.cursor()
            try:
                cursor.execute(self.escape(sql))
                rows = [tuple(row) for row in cursor.fetchall()] if cursor.description else []
                return Result(cursor.description or (), rows)
            except (KeyboardInterrupt, SystemExit):
                with suppress(Exception):  # Not every driver can.
                    cursor.cancel()
                raise
            finally:
                with suppress(Exception):
                    cursor.close()

    def commit(self) -> None:
        with self._translated():
            self.connection.commit()

    def clean_up(self, sql: str) -> None:
        """Run a statement if at all possible. After Ctrl-C a driver may have hung up."""
        with suppress(RoughSQLError):
            try:
                self.run(sql)
            except EngineError:
                if self.reconnect:
                    with self._translated():
                        self.connection = self.reconnect()
                    self.run(sql)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        """Drivers share no base class of errors. The cause is left off, as it may quote a URL."""
        try:
            yield
        except RoughSQLError:
            raise
        except Exception as error:
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> RoughSQLError:
        cause, title = brief(error, self.secrets), self.dialect.title
        if LOST.search(cause):
            return EngineError(f"The connection to {title} was lost: {cause}. Try again.")
        if REFUSED.search(cause):
            return InputError(
                f"{title} refused: {cause}. Ask for that permission, or use another account."
            )
        named = f"{type(error).__name__} {type(_unwrapped(error)).__name__} {cause}"
        is_mistake = MISTAKEN.search(named) or "SQLSTATE: 42" in str(error)
        kind = InputError if is_mistake else EngineError
        return kind(f"{title} says: {cause}.")


def brief(error: Exception, secrets: Sequence[str]) -> str:
    """The start of a driver's message, with no password."""
    error = _unwrapped(error)
    match error.args:
        case (int(), message) | ({"M": message},):  # MySQL's drivers, and Redshift's
            text = str(getattr(error, "message", None) or message)
        case _:
            text = str(getattr(error, "message", None) or error)
    text = text.partition("DB::Exception: ")[2] or text
    text = re.sub(r"^(GET|POST) \S+: ", "", text)  # Google's client starts with its request.
    text = re.sub(r"(compilation error:.*)\n", r"\1 ", text)  # Snowflake's cause is on line 2.
    for secret in secrets:
        text = text.replace(secret, "***")
    return text.strip().partition("\n")[0][:LONGEST_CAUSE].rstrip(".") or type(error).__name__


def _unwrapped(error: Exception) -> Exception:
    """SQLAlchemy wraps a driver's error, and Google's driver that of its client."""
    error = getattr(error, "orig", None) or error
    return error.args[0] if error.args and isinstance(error.args[0], Exception) else error
