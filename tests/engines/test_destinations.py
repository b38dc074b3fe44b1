"""Tables of results, in each kind of database."""

from concurrent.futures import ThreadPoolExecutor, wait

import pyarrow as pa
import pytest
from engines.backends import new_name

import roughsql
from roughsql.progress import Progress

ROWS = pa.table({"Size": [1, 2, 1, 2] * 10, "z": [0, 0, 1, 1] * 10, "d": ["a", "b"] * 20})


def test_the_reduced_table_is_made_beside_its_source(backend):
    table, small = backend.load(ROWS), new_name()
    options = {"table": table, "method": "gain", "replace": True}
    for _ in range(2):
        roughsql.reduce(backend.address, output_table=small, **options)
    assert sorted(backend.run(f"SELECT * FROM {small}")) == [(1, "a")] * 20 + [(2, "b")] * 20
    with pytest.raises(roughsql.InputError, match="source"):
        roughsql.reduce(backend.address, output_table=table, **options)


def test_a_table_that_another_run_made_meanwhile_is_kept(postgres):
    class Theirs(Progress):
        def stage(self, text):
            if text.startswith("Writing"):
                postgres.run(f"CREATE TABLE {small} AS SELECT 7")

    table, small = postgres.load(ROWS), new_name()
    with pytest.raises(roughsql.InputError, match="Another run made"):
        roughsql.reduce(postgres.address, table=table, output_table=small, progress=Theirs())
    assert postgres.run(f"TABLE {small}") == [(7,)]


def test_of_two_first_fits_at_once_the_later_is_told_why(postgres):
    name, model = new_name(), roughsql.fit(ROWS)
    with ThreadPoolExecutor(1) as pool, postgres.connect() as first:
        first.execute("SELECT 1")  # Its open transaction keeps the first model uncommitted.
        model.save(first, name)
        second = pool.submit(model.save, postgres.address, name)
        while not (second.done() or postgres.run("SELECT 1 FROM pg_locks WHERE NOT granted")):
            wait([second], timeout=0.05)
        first.commit()
        with pytest.raises(roughsql.InputError, match="Another run made"):
            second.result()
    assert roughsql.load(postgres.address, name).columns == model.columns
