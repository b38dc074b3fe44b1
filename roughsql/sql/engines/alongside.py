"""Runs a job on scratch tables while the caller goes on.

A statement on a small table is written, planned and run on one core. So two series of them finish
sooner side by side.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, partial
from typing import TypeVar

from roughsql.progress import Progress
from roughsql.sql.engines.base import Engine
from roughsql.sql.engines.duckdb import DuckDB

T = TypeVar("T")

SECONDS_BETWEEN_STAGES = 0.1
"""While the caller waits, it tells the job's stage so often."""


class _Recorder(Progress):
    """Keeps what the job says until its result is asked for."""

    def __init__(self) -> None:
        self.latest: str | None = None
        self.said: list[Callable[[Progress], None]] = []

    def stage(self, text: str) -> None:
        self.latest = text

    def statement(self, sql: str, seconds: float) -> None:
        self.said.append(lambda progress: progress.statement(sql, seconds))

    def warn(self, text: str) -> None:
        self.said.append(lambda progress: progress.warn(text))


@contextmanager
def alongside(engine: Engine, job: Callable[[Engine], T]) -> Iterator[Callable[[], T]]:
    """Start `job` with an engine that reads the same scratch, and yield a function that waits for
    its result. That engine ends with the block. A job that nobody waits for leaves no trace.

    Only a private DuckDB can be shared with a thread. On any other engine, waiting runs the job.
    """
    if not (isinstance(engine, DuckDB) and engine.is_private):
        yield cache(partial(job, engine))
        return
    recorder = _Recorder()

    @cache
    def result() -> T:
        while wait([future], SECONDS_BETWEEN_STAGES).not_done:
            if recorder.latest:
                engine.progress.stage(recorder.latest)
        for repeat in recorder.said:
            repeat(engine.progress)
        return future.result()

    with engine.twin(recorder) as twin, ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(job, twin)
            yield result
        finally:
            twin.abort()
    if result.cache_info().currsize:
        engine.statements += twin.statements
        engine.rows_fetched += twin.rows_fetched
