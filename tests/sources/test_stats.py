"""SPSS, Stata and SAS files."""

import sys
from datetime import UTC, date, datetime, time

import pandas as pd
import pytest

import roughsql
from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind

CODES = {"sex": [1, 2, 2, 1], "liking": [1, 3, 5, 5], "d": ["a", "b", "", "a"]}
LABELS = {"sex": {1: "male", 2: "female"}, "liking": {1: "low", 5: "high"}}


@pytest.fixture
def pyreadstat(needs):
    return needs("pyreadstat")


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize("format_", ["sav", "dta"])
def test_value_labels_make_categories_but_leave_scales_ordered(pyreadstat, read, tmp_path, format_):
    write = getattr(pyreadstat, f"write_{format_}")
    write(pd.DataFrame(CODES), path := tmp_path / "t", variable_value_labels=LABELS)
    opened = read(path)
    assert opened.rows == [
        ("male", 1, "a"),
        ("female", 3, "b"),
        ("female", 5, None),
        ("male", 5, "a"),
    ]
    assert opened.column("sex", Kind.NUMBER) == CODES["sex"]
    assert opened.column("liking", Kind.NOMINAL) == ["low", "3", "high", "high"]


def test_new_rows_are_scored_alike_whichever_codes_they_have(pyreadstat, tmp_path):
    rows = pd.DataFrame({"liking": [1, 2, 3, 4, 5] * 20, "d": list("nnnyy") * 20})
    labels = {"liking": LABELS["liking"]}
    pyreadstat.write_sav(rows, tmp_path / "old.sav", variable_value_labels=labels)
    pyreadstat.write_sav(rows.iloc[[4, 0]], tmp_path / "new.sav", variable_value_labels=labels)
    scored = roughsql.fit(tmp_path / "old.sav").predict(tmp_path / "new.sav")
    assert scored["prediction"].to_pylist() == ["y", "n"]


def test_declared_missing_values_are_missing(pyreadstat, read, tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"age": [30, 99, -3], "d": ["a", "none", "b"]}),
        tmp_path / "t.sav",
        missing_ranges={"age": [99, {"lo": -9, "hi": -1}], "d": ["none"]},
        variable_value_labels={"age": {99: "refused"}},
    )
    assert read(tmp_path / "t.sav").rows == [(30, "a"), (None, None), (None, "b")]
    frame = pd.DataFrame({"age": [30, "a"]})
    pyreadstat.write_dta(frame, tmp_path / "t.dta", missing_user_values={"age": ["a"]})
    assert read(tmp_path / "t.dta").rows == [(30,), (None,)]


@pytest.mark.parametrize("format_", ["sav", "dta", "xport", "por"])
def test_dates_and_times(pyreadstat, read, tmp_path, format_):
    moments = {
        "DAY": [date(1955, 3, 4), None],
        "MOMENT": [datetime(9999, 12, 31, 23, 59, 58), None],
        "CLOCK": [time(10, 30), None],
    }
    getattr(pyreadstat, f"write_{format_}")(
        pd.DataFrame(moments), path := tmp_path / f"t.{format_}"
    )
    opened = read(path)
    assert opened.kinds == ["date", "timestamp", "time"]
    assert opened.rows == [
        (seconds(1955, 3, 4), seconds(9999, 12, 31, 23, 59, 58), 37_800),
        (None, None, None),
    ]


def test_any_display_format_of_a_date_counts_and_durations_keep_their_days(
    pyreadstat, read, tmp_path
):
    frame = pd.DataFrame({"a": [366.0], "b": [100_000.0]})
    pyreadstat.write_dta(frame, tmp_path / "t.dta", variable_format={"a": "%tdDD/NN/CCYY"})
    pyreadstat.write_xport(
        frame, tmp_path / "t.xpt", variable_format={"a": "MONYY7.", "b": "TIME8."}
    )
    for name in ("t.dta", "t.xpt"):
        assert read(tmp_path / name).rows == [(seconds(1961, 1, 1), 100_000)]


def test_a_damaged_file_and_a_missing_extra_are_named(pyreadstat, load, tmp_path, monkeypatch):
    pyreadstat.write_sav(pd.DataFrame(CODES), path := tmp_path / "whole.sav")
    with pytest.raises(InputError, match="is damaged"):
        load(path.read_bytes()[:-20], "t.sav")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"roughsql\[stats\]"):
        load(path.read_bytes(), "t.sav")
