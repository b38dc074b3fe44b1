"""Runs a job on a small table while the caller goes on.

Statements on small tables spend their time being written and planned, on one core. So two series
of them finish sooner side by side.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from roughsql.engines.base import Engine
from roughsql.engines.duckdb import DuckDB
from roughsql.progress import Progress
from roughsql.queries.syntax import Relation

T = TypeVar("T")


class _Recorder(Progress):
    def __init__(self) -> None:
        self.statements: list[tuple[str, float]] = []

    def statement(self, sql: str, seconds: float) -> None:
        self.statements.append((sql, seconds))


@contextmanager
def alongside(
    engine: Engine, relation: Relation, job: Callable[[Engine, Relation], T]
) -> Iterator[Callable[[], T]]:
    """Start `job`, and yield a function that waits for its result.

    Only a private DuckDB can be shared with a thread. On any other engine the job runs at once.
    """
    if not (isinstance(engine, DuckDB) and engine.is_private):
        result = job(engine, relation)
        yield lambda: result
        return
    recorder = _Recorder()
    twin, copy = engine.twin(relation, recorder)
    with twin, ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(job, twin, copy)
            yield future.result
        finally:
            twin.abort()
    engine.statements += twin.statements
    engine.rows_fetched += twin.rows_fetched
    for statement in recorder.statements:
        engine.progress.statement(*statement)
