"""Columns of months, and the codes and decimals that look like them."""

from datetime import UTC, date, datetime

import pytest

import roughsql
from roughsql.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MONTHS = [date(2023, 9, 1), date(2023, 10, 1), date(2024, 1, 1), date(2024, 5, 1)]
FORMATS = ["%Y-%m", "%Y/%m", "%YM%m", "%m/%Y", "%m-%Y", "%m.%Y", "%b %Y", "%B %Y", "%b-%y", "%Y-%b"]


def seconds(year, month):
    return datetime(year, month, 1, tzinfo=UTC).timestamp()


@pytest.mark.parametrize("written", FORMATS)
def test_a_month_is_its_first_day(load, written):
    opened = load("month,n\n" + "".join(f"{x:{written}},1\n" for x in MONTHS) + "NA,1\n")
    assert opened.kinds[0] == "date"
    assert opened.column("month") == [*(seconds(x.year, x.month) for x in MONTHS), None]
    assert len(opened.warnings) == ("%y" in written)


def test_months_that_could_be_decimals_get_a_warning(load):
    text = "month;n\n9.2023;1\n10.2023;1\n1.2024;1\n"
    opened = load(text)
    assert opened.column("month") == [seconds(2023, 9), seconds(2023, 10), seconds(2024, 1)]
    assert "--numeric" in opened.warnings[0]
    assert opened.column("month", opened.source.field("n").kind) == [9.2023, 10.2023, 1.2024]
    assert load(text, decimal=".").column("month") == [9.2023, 10.2023, 1.2024]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1.1985", "1.2031", "1.2007"], "number"),
        (["1.2000", "3.2000"], "number"),
        (["10.2024", "11.2024", "13.2024"], "number"),
        (["2008-09", "2009-10", "2010-11"], "nominal"),
        ([f"2024-{week:02}" for week in range(1, 15)], "nominal"),
        (["1234-01", "5678-02"], "nominal"),
    ],
)
def test_what_only_looks_like_months(read, cells, kind):
    assert read({"x": cells}).kinds == [kind]


@pytest.mark.parametrize(
    ("first", "last", "kind"),
    [
        (["10.2024"], "11.2024", "date"),
        (["10.2024", "11.2024"], "11.5", "number"),
        (["2024-01", "2024-02"], "2024-13", "nominal"),
    ],
)
def test_the_last_row_of_a_long_file_counts(load, monkeypatch, first, last, kind):
    monkeypatch.setattr("roughsql.io.sources.files.staging.LARGE_BYTES", 0)
    text = "x,y\n" + "".join(f"{cell},a\n" for cell in first) * 12_000 + f"{last},b\n"
    assert load(text).kinds[0] == kind


def test_months_may_name_columns(load):
    assert load("2024-01,2024-02\n1,2\n3,4\n").names == ["2024-01", "2024-02"]


def test_time_puts_months_in_order(tmp_path):
    rows = [(x, k % 2, "ab"[k % 2 ^ (k % 7 < x.month % 4)]) for x in MONTHS for k in range(40)]
    found = []
    for written in ("%Y-%m-%d", "%m.%Y", "%b %Y"):
        text = "".join(f"{month:{written}},{x},{d}\n" for month, x, d in rows)
        (path := tmp_path / "t.csv").write_text("month,x,d\n" + text)
        found.append(str(roughsql.evaluate(path, time="month", folds=3)))
    assert found[1:] == found[:1] * 2


def test_new_rows_are_read_as_the_trained_months():
    model = roughsql.fit({"m": ["09.2023", "01.2024"], "d": [*"ab"]}, method="gain", full=True)
    for cells in (["10.2022", "10.2024"], ["2022-10-01", "2024-10-01"], MONTHS[::3]):
        assert model.predict({"m": cells})["prediction"].to_pylist() == ["a", "b"]
    with pytest.raises(InputError, match=r"'13\.2024'.*%m\.%Y"):
        model.predict({"m": ["10.2024"] * 3000 + ["13.2024"]})
