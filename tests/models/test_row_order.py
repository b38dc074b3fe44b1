"""Scored rows come back in the order they had, though threads score them in blocks."""

import random

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import roughsql
from roughsql.sklearn import ScorecardClassifier

ROWS = 150_000
"""More than DuckDB gives to one thread."""


@pytest.fixture(scope="module")
def rows():
    rng = random.Random(0)
    kinds, flags = rng.choices(range(40), k=ROWS), rng.choices((0, 1), k=ROWS)
    rates = [
        0.02 + 0.024 * (kind * (1 + 6 * flag) % 40) for kind, flag in zip(kinds, flags, strict=True)
    ]
    cells = {"id": range(ROWS), "kind": [f"k{kind}" for kind in kinds], "flag": flags}
    return pa.table(cells | {"d": ["yes" if rng.random() < rate else "no" for rate in rates]})


@pytest.mark.parametrize("model", ["tree", "scorecard"])
def test_predict(rows, model, tmp_path, monkeypatch):
    monkeypatch.setattr("roughsql.sql.engines.duckdb.engine.LONGEST_IN", 3)
    fitted = roughsql.fit(rows[:20_000], model=model)
    pq.write_table(rows, path := tmp_path / "rows.parquet", row_group_size=4096)
    assert fitted.predict(path)["id"].equals(rows["id"])
    for name in ("scored.csv", "scored.parquet"):
        fitted.predict(path, output=tmp_path / name)
        written = duckdb.sql(f"SELECT id FROM '{tmp_path / name}'").fetchall()
        assert [number for (number,) in written] == list(range(ROWS))


def test_an_estimator_scores_many_rows_as_it_scores_a_few(rows):
    X = rows.select(["kind", "flag"]).to_pandas()
    estimator = ScorecardClassifier().fit(X[:20_000], rows["d"][:20_000].to_pylist())
    X = X.iloc[np.tile(np.arange(ROWS // 3), 8)]
    assert (estimator.predict(X) == np.tile(estimator.predict(X[: ROWS // 3]), 8)).all()
