from datetime import UTC, datetime, time

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

import roughsql
from roughsql.errors import InputError

COLUMNS = {"a": [1.5, None, float("nan")], "A": ["007", None, "NA"], 'say "hi"': [1, 2, 3]}
MAKERS = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
    "batch": pa.record_batch,
    "stream": lambda columns: pa.table(columns).to_reader(),
    "dict": dict,
}


@pytest.mark.parametrize("maker", MAKERS)
def test_each_kind_of_table(read, maker):
    opened = read(MAKERS[maker](COLUMNS))
    rows = [(1.5, "007", 1), (None, None, 2), (None, "NA", 3)]
    assert opened.table == (list(COLUMNS), ["number", "nominal", "number"], rows)
    assert opened.rows == rows, "a second scan gives the same rows"


def test_a_relation_of_another_connection(read):
    with duckdb.connect() as connection:
        opened = read(connection.sql("""SELECT range AS "order", 'x' AS b FROM range(2)"""))
        assert opened.table[::2] == (["order", "b"], [(0, "x"), (1, "x")])


def test_pandas_oddities(read):
    frame = pd.DataFrame(
        {
            0: pd.Series([1, "a", pd.NA, np.nan], dtype=object),
            1.5: pd.Categorical([10, 20, None, 10]),
            "text": pd.Categorical(["x", None, "y", "x"]),
            "int": pd.array([1, None, 3, 4], dtype="Int64"),
            "bool": pd.array([True, None, False, True], dtype="boolean"),
            "cut": pd.cut([1, 2, 3, 9], [0.0, 2.0, 4.0]),
            "none": [None] * 4,
            "half": np.array([1, 2, 3, 4], dtype="float16"),
            "sparse": pd.arrays.SparseArray([0, 0, 1, 0]),
            "when": pd.to_datetime(["1970-01-02", None, None, None]),
        }
    ).set_axis([5, 5, 2, 1])
    opened = read(frame)
    assert dict(zip(opened.names, zip(*opened.rows, strict=True), strict=True)) == {
        "0": ("1", "a", None, None),
        "1.5": ("10", "20", None, "10"),
        "text": ("x", None, "y", "x"),
        "int": (1, None, 3, 4),
        "bool": ("true", None, "false", "true"),
        "cut": ("(0.0, 2.0]", "(0.0, 2.0]", "(2.0, 4.0]", None),
        "none": (None,) * 4,
        "half": (1, 2, 3, 4),
        "sparse": (0, 0, 1, 0),
        "when": (86400, None, None, None),
    }


def test_polars_integers_of_128_bits():
    frame = pl.DataFrame({"x": pl.Series([1, 2, 1], dtype=pl.Int128), "d": [*"aba"]})
    assert roughsql.reduce(frame).columns == ["x"]


def test_polars_categories(read):
    frame = pl.DataFrame(
        {"c": ["x", None], "e": ["b", "a"]}, {"c": pl.Categorical, "e": pl.Enum(["a", "b"])}
    )
    assert read(frame).rows == [("x", "b"), (None, "a")]


@pytest.mark.parametrize(
    ("thing", "message"),
    [
        (42, "not a table"),
        (None, "not a table"),
        ([1, 2], "not a table"),
        (np.zeros((2, 2)), "not a table"),
        (pd.Series([1]), "not a table"),
        (pd.DataFrame(), "no columns"),
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), "both named '1'"),
    ],
)
def test_what_is_no_table(read, thing, message):
    with pytest.raises(InputError, match=message):
        read(thing)


@pytest.mark.parametrize("zone", [None, "Asia/Kolkata"])
@pytest.mark.parametrize("holder", ["frame", "parquet", "feather", "database"])
def test_nanoseconds_are_timestamps_and_times(read, tmp_path, holder, zone):
    moment = datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)
    at, clock = pa.array([moment], pa.timestamp("ns", zone)), pa.array([time(1, 2)], "time64[ns]")
    table, path, options = pa.table({"at": at, "clock": clock}), tmp_path / f"t.{holder}", {}
    if holder == "database":
        with duckdb.connect(path) as connection:
            connection.from_arrow(table).create("t")
        options = {"table": "t"}
    elif holder != "frame":
        (pyarrow.feather.write_feather if holder == "feather" else pyarrow.parquet.write_table)(
            table, path
        )
    opened = read(table if holder == "frame" else path, **options)
    assert opened.table[1:] == (["timestamp", "time"], [(moment.timestamp(), 3720)])


def test_a_model_learns_and_scores_zoned_nanoseconds(tmp_path):
    at = pd.date_range("2024-03-30", periods=60, freq="h", tz="Europe/Paris", unit="ns")
    frame = pd.DataFrame({"at": at + pd.Timedelta(7, "ns"), "d": ["early"] * 25 + ["late"] * 35})
    model = roughsql.fit(frame, method="gain", full=True, columns="at")
    scored = model.predict(frame).to_pandas()
    assert list(scored["prediction"]) == list(frame["d"])
    assert list(scored["at"]) == list(frame["at"])
    with duckdb.connect() as connection:
        connection.register("new_rows", pa.table(frame))
        assert connection.sql(model.export()).filter("prediction = d").shape[0] == 60
    for suffix in ("csv", "xlsx", "jsonl", "parquet"):
        model.predict(frame, output=(path := tmp_path / f"out.{suffix}"))
        again = model.predict(path, prefix="again_")["again_prediction"]
        assert again.to_pylist() == list(frame["d"])
