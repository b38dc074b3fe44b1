"""A job beside the caller reads the same scratch, and counts only if its result is used."""

import duckdb
import pytest

from roughsql.errors import InputError
from roughsql.progress import Progress
from roughsql.sql import syntax as q
from roughsql.sql.engines.alongside import alongside
from roughsql.sql.engines.duckdb import DuckDB


class Listener(Progress):
    def __init__(self):
        self.warnings = []

    def warn(self, text):
        self.warnings.append(text)


@pytest.fixture(params=["private", "attached", "a caller's"])
def engine(request, tmp_path):
    given = duckdb.connect() if request.param == "a caller's" else None
    with DuckDB(Listener(), given) as engine:
        if request.param == "attached":
            duckdb.connect(tmp_path / "shop.duckdb").close()
            engine.attach(tmp_path / "shop.duckdb")
        yield engine


@pytest.mark.parametrize("is_used", [True, False])
def test_it_is_heard_only_if_it_is_waited_for(engine, is_used):
    numbers = engine.materialize(q.select([q.star()], engine.constants(n=[1, 2, 3])))

    def job(there):
        there.progress.warn("odd")
        return there.fetch(q.select([q.total(q.col("n"))], numbers))

    with alongside(engine, job) as result:
        assert not is_used or result() == result() == [(6,)]
    assert (engine.progress.warnings, engine.rows_fetched) == (["odd"] * is_used, int(is_used))


def test_its_error_reaches_the_caller(engine):
    def job(there):
        raise InputError("no good")

    with pytest.raises(InputError, match="no good"), alongside(engine, job) as result:
        result()


def test_an_endless_job_ends_with_the_block(engine):
    def job(there):
        while True:
            there.execute("SELECT COUNT(*) FROM range(1000000)")

    with alongside(engine, job):
        pass
    assert engine.execute("SELECT 1") == [(1,)]
