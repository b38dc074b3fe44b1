"""Scored rows that go to no file: a preview on the command line, or the caller's own frame."""

import json

import pandas as pd
import polars as pl
import pytest
from tables import DATASETS
from typer.testing import CliRunner

import roughsql
from roughsql.cli.app import app

ZOO = DATASETS / "zoo.csv"
pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")


def test_with_no_output_the_command_shows_the_first_rows(store):
    expected = roughsql.predict(store, ZOO).slice(0, 10).to_pylist()
    found = json.loads(CliRunner().invoke(app, ["predict", str(store), str(ZOO), "--json"]).stdout)
    assert (found["output"], found["rows"], found["preview"]) == (None, 101, expected)
    shown = CliRunner().invoke(app, ["predict", str(store), str(ZOO)]).stdout
    lines = shown.partition("The first rows\n")[2].splitlines()[1:11]
    assert [line.split()[2] for line in lines] == [row["prediction"] for row in expected]


def test_a_pandas_frame_comes_back_with_its_index_and_its_types(store):
    frame = pd.read_csv(ZOO).sample(frac=1, random_state=0).astype({"legs": "Int8"})
    frame.index = pd.Index([f"r{k % 7}" for k in range(len(frame))], name="shelf")
    before, scored = frame.copy(), roughsql.load(store).predict(frame, as_frame=True, prefix="m_")
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(scored[frame.columns], frame)
    assert list(scored["m_prediction"]) == roughsql.predict(store, frame)["prediction"].to_pylist()


def test_so_does_a_polars_frame_and_nothing_else(store):
    frame = pl.read_csv(ZOO)
    scored = roughsql.predict(store, frame, as_frame=True)
    assert scored.select(frame.columns).equals(frame)
    assert scored["rule_id"].to_list() == roughsql.predict(store, frame)["rule_id"].to_pylist()
    with pytest.raises(roughsql.InputError, match="pandas or Polars"):
        roughsql.predict(store, ZOO, as_frame=True)
