"""One transaction for a whole run, on a connection that is handed back as it was found."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from roughsql.errors import EngineError, InputError, RoughSQLError
from roughsql.sql.engines.warehouse import ENCODE

Connection: TypeAlias = psycopg.Connection[Any]
Cursor: TypeAlias = psycopg.Cursor[tuple[Any, ...]]

SETTINGS = {
    "client_encoding": "UTF8",
    "standard_conforming_strings": "on",
    "DateStyle": "ISO",
    "extra_float_digits": "3",
    "bytea_output": "hex",
    "jit": "off",  # compiling hundreds of expressions takes longer than it saves
}
LEAST_WORK_MEM_KB = 65_536


def connect(address: str) -> Connection:
    """Errors are raised without their causes, since those may quote the address."""
    address = re.sub(r"^\w+(\+\w+)?://", "postgresql://", address)
    try:
        given = conninfo_to_dict(address)
    except (psycopg.Error, UnicodeError):
        raise InputError(
            f"The address is not of the form postgresql://user:password@host:port/name. {ENCODE}"
        ) from None
    defaults = {"fallback_application_name": "roughsql", "client_encoding": "UTF8"}
    try:
        return psycopg.connect(autocommit=True, **(defaults | given))  # type: ignore[arg-type]
    except (psycopg.Error, UnicodeError) as error:
        # After a stray @, / or ?, part of the password is taken for the host or the database.
        is_garbled = re.search(r"://.*[@/?].*@", address)
        cause = ENCODE if is_garbled else str(error).splitlines()[0]
        raise InputError(f"Can't connect to PostgreSQL. {cause}") from None


class PostgresSession:
    """Everything is rolled back at the end, unless `keep` was called.

    A savepoint follows each change, so that the run can go on after a failed or cancelled
    statement. In a caller's own transaction, the whole run is a savepoint.
    """

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._settings_before: dict[str, str] = {}
        self._keeps = False
        if connection.closed:
            raise InputError("The PostgreSQL connection is closed.")
        status = connection.info.transaction_status
        if status not in (TransactionStatus.IDLE, TransactionStatus.INTRANS):
            raise InputError(
                "The connection is busy, or its transaction has failed. Call its rollback() first."
            )
        self._is_nested = status == TransactionStatus.INTRANS
        self._autocommit = connection.autocommit

    def begin(self) -> None:
        with self.translated():
            if self._is_nested:
                self.run("SAVEPOINT roughsql_run")
            else:
                self.connection.autocommit = True
                mode = " READ ONLY" if self.connection.read_only else ""
                self.run(f"BEGIN ISOLATION LEVEL REPEATABLE READ{mode}")
            self.run("SAVEPOINT roughsql_step")
            [(self.is_read_only, self.has_snapshot, has_temporary, work_mem)] = self.run(
                "SELECT current_setting('transaction_read_only')::boolean,"
                " current_setting('transaction_isolation') IN ('repeatable read', 'serializable'),"
                " has_database_privilege(current_database(), 'TEMPORARY'),"
                " pg_size_bytes(current_setting('work_mem')) / 1024"
            )
        self.has_scratch: bool = has_temporary and not self.is_read_only
        self.set(**SETTINGS, work_mem=str(max(work_mem, LEAST_WORK_MEM_KB)))

    def cursor(self) -> Cursor:
        return psycopg.Cursor(self.connection, row_factory=tuple_row)

    def run(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self.cursor() as cursor:
            cursor.execute(sql.encode(), parameters or None, prepare=False)
            return cursor.fetchall() if cursor.description else []

    def set(self, **settings: str) -> None:
        """Change settings until the run ends."""
        with self.changing():
            self._settings_before = self._apply(settings) | self._settings_before

    @contextmanager
    def reading(self) -> Iterator[None]:
        """After an error or Ctrl-C in the block, the transaction is as it was before."""
        with self.translated():
            try:
                yield
            except BaseException:
                self._end_statement()
                with suppress(psycopg.Error):
                    self.run("ROLLBACK TO roughsql_step")
                raise

    @contextmanager
    def changing(self) -> Iterator[None]:
        """The block's changes are all made, or none."""
        with self.reading():
            yield
            self.run("RELEASE roughsql_step; SAVEPOINT roughsql_step")

    def keep(self) -> None:
        self._keeps = True

    def end(self, cleanup: str = "") -> None:
        """`cleanup` removes what must not be kept."""
        try:
            if self._keeps:
                with self.translated():
                    self.run(cleanup)
                    self._apply(self._settings_before)
                    self.run("RELEASE roughsql_run" if self._is_nested else "COMMIT")
        except BaseException:
            self._keeps = False
            raise
        finally:
            with suppress(psycopg.Error):  # the server rolls back a lost connection itself
                if not self._keeps:
                    self._end_statement()
                    undo = "ROLLBACK TO roughsql_run; RELEASE roughsql_run"
                    self.run(undo if self._is_nested else "ROLLBACK")
                if not self._is_nested:
                    self.connection.autocommit = self._autocommit

    @contextmanager
    def translated(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise self._explained(error) from error

    def _apply(self, settings: dict[str, str]) -> dict[str, str]:
        """Returns the values that these replace."""
        found = self.run(
            "SELECT name, current_setting(name), set_config(name, value, true)"
            " FROM unnest(%s::text[], %s::text[]) AS t(name, value)",
            list(settings),
            list(settings.values()),
        )
        return {name: before for name, before, _ in found}

    def _end_statement(self) -> None:
        """Cancel a statement whose results are no longer being read."""
        server = self.connection.pgconn
        with suppress(psycopg.Error):
            if server.transaction_status == TransactionStatus.ACTIVE:
                self.connection.cancel_safe()
                while (result := server.get_result()) is not None:
                    while result.status == psycopg.pq.ExecStatus.COPY_OUT:
                        if server.get_copy_data(0)[0] < 0:
                            break

    def _explained(self, error: psycopg.Error) -> RoughSQLError:
        cause = (error.diag.message_primary or str(error)).splitlines()[0].rstrip(".")
        if "conflict with recovery" in cause:
            return EngineError(
                f"This server is a standby, and it stopped the run to replay the primary's changes"
                f" ({cause}). Use the primary, or ask for hot_standby_feedback = on or a longer"
                " max_standby_streaming_delay."
            )
        if "statement pooling mode" in cause:
            return InputError(
                "This address is a pooler in statement mode, and a run needs a transaction. Connect"
                " to the server itself, or to a pool in transaction or session mode."
            )
        if self.connection.closed:
            return EngineError(f"The connection to PostgreSQL was lost: {cause}. Try again.")
        if isinstance(error, errors.InsufficientPrivilege):
            return InputError(
                f"PostgreSQL refused: {cause}. Ask for that permission, or use another role."
            )
        if isinstance(error, errors.ReadOnlySqlTransaction):
            return InputError(f"PostgreSQL refused: {cause}. Use a connection that may write.")
        # Two CREATEs of one name at once collide in an index of the catalogue.
        in_catalogue = (
            isinstance(error, errors.UniqueViolation) and error.diag.schema_name == "pg_catalog"
        )
        if in_catalogue or isinstance(error, errors.DuplicateTable):
            return InputError(
                "Another run made a table of the same name meanwhile. Choose another name, or pass"
                " --replace."
            )
        if isinstance(error, errors.DependentObjectsStillExist):
            return InputError(
                f"PostgreSQL refused: {cause} ({error.diag.message_detail}). A table is replaced in"
                " place only if its columns stay the same. Drop what depends on it, or use another"
                " name."
            )
        is_input = isinstance(
            error, psycopg.ProgrammingError | psycopg.DataError | psycopg.NotSupportedError
        )
        return (InputError if is_input else EngineError)(f"PostgreSQL says: {cause}.")
