"""A Spark session for the length of a run: its settings, its errors, and cancelling its jobs."""

import logging
import re
import warnings
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace
from typing import Any

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException
from pyspark.logger import PySparkLogger

from roughsql.errors import EngineError, InputError, RoughSQLError

SETTINGS = {
    "spark.sql.variable.substitute": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.groupByOrdinal": "true",
    "spark.sql.orderByOrdinal": "true",
    "spark.sql.scripting.enabled": "true",
    # Inferring filters takes time that doubles with each column of a hash.
    "spark.sql.constraintPropagation.enabled": "false",
}
RETRIES = 4
"""A few seconds' worth. By default, a client retries a dead server for ten minutes."""
LOST = re.compile(
    r"UNAVAILABLE|RETRIES_EXCEEDED|INVALID_HANDLE|INVALID_CURSOR|NO_ACTIVE_SESSION"
    r"|session identifier|SparkContext (was|has been) shut ?down|stopped SparkContext"
)
REFUSED = re.compile(r"PERMISSION|UNAUTHENTICATED|Permission denied|AccessControl|AccessDenied")


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A new Spark Connect session. Any session that the caller has stays the active one."""
    with _quiet():
        from pyspark.sql.connect.client.retries import DefaultPolicy
        from pyspark.sql.connect.session import SparkSession

    try:
        spark = SparkSession(address)
    except (PySparkException, ValueError):  # its message may quote a token
        raise InputError("The address is not of the form sc://host:port/;name=value.") from None
    spark.client.set_retry_policies([DefaultPolicy(max_retries=RETRIES)])
    try:
        try:
            with _quiet():
                _ = spark.version
        except PySparkException as error:
            raise InputError(
                f"Can't connect to Spark at {spark.client.host}. {_cause(error)}."
            ) from None
        yield spark
    finally:
        spark.client.set_retry_policies([DefaultPolicy(max_retries=0)])
        with _quiet():
            # The client frees results in the background, which needs the session.
            wait(list(getattr(spark.client, "_release_futures", ())), timeout=10)
            with suppress(PySparkException):
                spark.client.release_session()
            spark.client.close()


class Session(ExitStack):
    """Closing it puts the caller's settings back."""

    def __init__(self, spark: Any, tag: str) -> None:
        super().__init__()
        self.spark, self._tag = spark, tag
        self._is_lost = False

    def begin(self) -> None:
        with self.working():
            self.spark.addTag(self._tag)
            self.callback(self.attempt, self.spark.removeTag, self._tag)
            conf = self.spark.conf
            for key, wanted in SETTINGS.items():
                if conf.get(key).lower() != wanted:
                    before = conf.get(key, None)
                    undo = (conf.unset, key) if before is None else (conf.set, key, before)
                    self.callback(self.attempt, *undo)
                    conf.set(key, wanted)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Ctrl-C in the block cancels this run's jobs, and no others."""
        try:
            with _quiet(), _active(self.spark):
                yield
        except (KeyboardInterrupt, SystemExit):
            self.attempt(self.spark.interruptTag, self._tag)
            raise
        except (PySparkException, Py4JError, ConnectionError) as error:
            raise self._explained(error) from error

    def attempt(self, step: Any, *arguments: object) -> None:
        """A step of cleaning up. What a lost session held went with it."""
        if not self._is_lost:
            with suppress(RoughSQLError), self.working():
                step(*arguments)

    def _explained(self, error: Exception) -> RoughSQLError:
        cause = _cause(error)
        if LOST.search(cause) or isinstance(error, ConnectionError):
            self._is_lost = True
            return EngineError(f"The connection to Spark was lost: {cause}. Try again.")
        if "CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND" in str(error):
            return EngineError(
                "Spark lost an executor that held part of this run's copy of the table. Try again,"
                " with dynamic allocation off if it is on."
            )
        if REFUSED.search(cause):
            return InputError(f"Spark refused: {cause}. Ask for that permission.")
        kind = InputError if isinstance(error, AnalysisException) else EngineError
        return kind(f"Spark says: {cause}.")


def _cause(error: Exception) -> str:
    """The message without its plan, its stack trace and gRPC's wrapping."""
    message = error.java_exception.toString() if isinstance(error, Py4JJavaError) else str(error)
    if wrapped := re.search(r'StatusCode\.(\w+)\s+details = "(.*)', message):
        message = f"{wrapped[1]}: {wrapped[2]}"
    return message.strip().partition("\n")[0].partition(" SQLSTATE")[0].rstrip('.;"')


@contextmanager
def _active(spark: Any) -> Iterator[None]:
    """Spark Connect ties a checkpoint to the thread's active session, whichever one made it."""
    active = getattr(type(spark), "_active_session", SimpleNamespace())
    before, active.session = getattr(active, "session", None), spark
    try:
        yield
    finally:
        active.session = before


@contextmanager
def _quiet() -> Iterator[None]:
    """PySpark logs each error with a stack trace, and warns of pandas features not used here."""
    logger = PySparkLogger.getLogger("SQLQueryContextLogger")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pyspark")
            yield
    finally:
        logger.setLevel(level)
