"""A Spark session for the length of a run: its settings, its errors, and cancelling its jobs."""

import logging
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException
from pyspark.logger import PySparkLogger

from roughsql.errors import EngineError, InputError, RoughSQLError

SCRIPTING = "spark.sql.scripting.enabled"
SETTINGS = {
    "spark.sql.variable.substitute": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.groupByOrdinal": "true",
    "spark.sql.orderByOrdinal": "true",
    SCRIPTING: "true",
    # Inferring filters takes time that doubles with each column of a hash.
    "spark.sql.constraintPropagation.enabled": "false",
}
"""Set where the cluster allows it. Serverless ones don't, and their own values will do."""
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
        spark = SparkSession.Builder().remote(address).create()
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
            with suppress(PySparkException):
                spark.client.release_session()
            spark.release_session_on_close = False  # `stop` would log a failure.
            # Beside a caller's local server, `stop` would end that too.
            (spark.client.close if "SPARK_LOCAL_REMOTE" in os.environ else spark.stop)()


class Session(ExitStack):
    """Closing it puts the caller's settings back."""

    def __init__(self, spark: Any, tag: str) -> None:
        super().__init__()
        self.spark, self._tag = spark, tag
        self.settings: set[str] = set()
        """Those of SETTINGS that are known to hold."""
        self._is_lost = False

    def begin(self) -> None:
        with self.working():
            self.spark.addTag(self._tag)
            self.callback(self.attempt, self.spark.removeTag, self._tag)
        self.settings = {key for key in SETTINGS if self.allows(partial(self._set, key))}

    def allows(self, step: Callable[[], object]) -> bool:
        """Takes a step that a cluster may refuse, and says whether it could."""
        try:
            with self.working():
                step()
        except RoughSQLError:
            if self._is_lost:
                raise
            return False
        return True

    def checkpoint(self, frame: Any, eager: bool = True) -> Any:
        """A local checkpoint. A classic session would keep its blocks until some later collection
        of garbage, so closing frees them, where the cluster allows it."""
        kept = frame.localCheckpoint(eager)
        if "_jdf" in vars(kept):
            self.attempt(self._free_on_closing, kept._jdf)
        return kept

    def _free_on_closing(self, kept: Any) -> None:
        context, number = self.spark._jsc.sc(), kept.queryExecution().analyzed().rdd().id()
        self.callback(self.attempt, lambda: context.unpersistRDD(number, False))

    def _set(self, key: str) -> None:
        conf = self.spark.conf
        if conf.get(key).lower() != SETTINGS[key]:
            before = conf.get(key, None)
            undo = (conf.unset, key) if before is None else (conf.set, key, before)
            self.callback(self.attempt, *undo)
            conf.set(key, SETTINGS[key])

    @contextmanager
    def working(self) -> Iterator[None]:
        """Ctrl-C in the block cancels this run's jobs, and no others."""
        try:
            with _quiet():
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
