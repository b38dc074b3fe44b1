"""How numbers and dates are written, judged alike from every kind of source."""

from datetime import UTC, datetime

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter

import roughsql
from roughsql.errors import InputError
from roughsql.io.sources.style import Form, Style

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
DAY = datetime(2024, 3, 13, tzinfo=UTC).timestamp()
COLUMNS = {
    "blanks": (["1.5", " ", "?", "N/A"], [1.5, None, None, None]),
    "brackets": (["(12.50)", "($1,200.00)", "$(3)", "$4"], [-12.5, -1200, -3, 4]),
    "minus": (["−3", "–0.5", "7.25-", "+2"], [-3, -0.5, -7.25, 2]),
    "no zero": (["-,01", ",5", "1,25", "(,75)"], [-0.01, 0.5, 1.25, -0.75]),
    "unit": (["12.50 kg", "-3 kg", "1,000.5kg", "0"], [12.5, -3, 1000.5, 0]),
    "degrees": (["21,5 °C", "−4 °C", "0,0 °C", ""], [21.5, -4, 0, None]),
    "code": (["EUR 1.200,50", "EUR 3", "5,25 EUR", ""], [1200.5, 3, 5.25, None]),
    "area": (["12.5 m2", "32 m2", "1,200 m2", "0"], [12.5, 32, 1200, 0]),
    "feet": (["12.5 sq ft", "32 sq ft", "1,200 sq ft", ""], [12.5, 32, 1200, None]),
    "crowns": (["1.200,50 kr.", "3 kr.", "kr. 5,25", ""], [1200.5, 3, 5.25, None]),
    "rupees": (["Rs. 1,200.50", "Rs.3", "-Rs. 5", ""], [1200.5, 3, -5, None]),
    "roubles": (["1\u2009200,5 ₽", "3 ₽", "－5 ₽", ""], [1200.5, 3, -5, None]),
    "cyrillic": (["1,5 кг", "3 кг", "5 кг", ""], [1.5, 3, 5, None]),
    "dotted": (["13.03.24", "14.03.24", "NA", ""], [DAY, DAY + 86400, None, None]),
    "month": (["Mar 13 2024", "March 14 2024", "NA", ""], [DAY, DAY + 86400, None, None]),
    "offset": (["2024-03-13 02:00:00 +0200", "2024-03-12 16:01 -08:00"] * 2, [DAY, DAY + 60] * 2),
    "lakhs": (["1,23,456", "12,34,567.5", "5", ""], [123456, 1234567.5, 5, None]),
    "swiss": (["1’234.5", "1'000", "5", ""], [1234.5, 1000, 5, None]),
    "day": (["13/03/2024", "14/03/2024", "NA", ""], [DAY, DAY + 86400, None, None]),
    "zoned": (["2024-03-13T02:00+02:00", "2024-03-13 00:01 UTC"] * 2, [DAY, DAY + 60] * 2),
    "phone": (["+4930123456789", "+14155550123"] * 2, ["+4930123456789", "+14155550123"] * 2),
    "names": (["2D", "3D", "?", ""], ["2D", "3D", None, None]),
}  # fmt: skip
CELLS = {name: cells for name, (cells, _) in COLUMNS.items()}


@pytest.mark.parametrize("kind", ["csv", "jsonl", "xlsx", "parquet", "frame", "database"])
def test_text_is_read_alike_from_every_source(read, tmp_path, kind):
    frame, path, options = pd.DataFrame(CELLS), tmp_path / f"t.{kind}", {}
    if kind == "csv":
        frame.to_csv(path, index=False)
    elif kind == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    elif kind == "xlsx":
        frame.to_excel(path, index=False, engine="xlsxwriter")
    elif kind == "parquet":
        pyarrow.parquet.write_table(pa.table(CELLS), path)
    elif kind == "database":
        with duckdb.connect(path) as connection:
            connection.from_arrow(pa.table(CELLS)).create("t")
        options = {"table": "t"}
    opened = read(frame if kind == "frame" else path, **options)
    found = dict(zip(opened.names, map(list, zip(*opened.rows, strict=True)), strict=True))
    assert found == {name: values for name, (_, values) in COLUMNS.items()}


def test_blanks_in_a_frame_leave_amounts_ordered():
    charges = [" " if i % 50 == 0 else f"{i * 7.13:.2f}" for i in range(200)]
    frame = pd.DataFrame({"charges": charges, "d": [i > 120 for i in range(200)]})
    for options in ({}, {"numeric": "charges"}):
        assert roughsql.reduce(frame, method="gain", **options).columns == ["charges"]


def test_categoricals_and_declared_codes_stay_labels(read):
    assert read(pd.DataFrame({"x": pd.Categorical(["1", "2"])})).kinds == ["nominal"]


@pytest.mark.parametrize(
    ("first", "late", "value"),
    [
        ("{}", "1,250.5", 1250.5),
        ("{}", "(5)", -5),
        ("+{}", "−5", -5),
        ("1.{:03}", "1.000,5", 1000.5),
        ("<LOD", "{}", 2999),
        (None, "{},5", 2999.5),
    ],
)
def test_cells_far_below_the_first_rows_count(read, first, late, value):
    cells = [first and first.format(i % 1000) for i in range(2500)]
    opened = read({"x": cells + [late.format(i) for i in range(2500, 3000)]})
    assert (opened.kinds, opened.column("x")[-1]) == (["number"], value)


def test_a_late_day_settles_the_order(read):
    assert read({"x": ["03/04/2024"] * 2500 + ["03/13/2024"]}).column("x")[0] == DAY - 9 * 86400


@pytest.mark.parametrize("separator", [";", "\t"])
def test_thousands_beside_hundreds(load, separator):
    opened = load(f"x{separator}y\n950{separator}a\n1.210{separator}b\n")
    assert opened.column("x") == [950, 1210]
    assert "'1.210', in 'x', is taken to mark thousands" in opened.warnings[0]


@pytest.mark.parametrize("other", ['"1,2"', "0.5", '"1.234,5"', "x"])
def test_another_column_never_changes_a_value(load, other):
    assert load(f"a,b\n1.250,{other}\n2.125,{other}\n").column("a") == [1.25, 2.125]


def test_a_doubt_stops_only_a_run_that_uses_the_column(tmp_path):
    (path := tmp_path / "t.tsv").write_text("a\tb\td\n1,234\tx\tp\n5,678\ty\tq\n")
    with pytest.raises(InputError, match="--decimal"):
        roughsql.reduce(path, method="gain")
    assert roughsql.reduce(path, method="gain", exclude="a").columns == ["b"]


def test_points_in_a_file_of_semicolons_are_not_taken_for_thousands(load):
    with pytest.raises(InputError, match=r"line 2: the point in '1\.250'"):
        load("a;b\n1.250;0.5\n").column("a")


def test_words_among_numbers_are_values_of_their_own(tmp_path):
    rows = [(f"{i / 4}", "low" if i <= 40 else "high") for i in range(1, 81)]
    rows += [("<LOD", "clean")] * 90 + [("", "lost")] * 9 + [(">100", "off")] * 9
    rows += [("spilt", "again")] * 9
    (path := tmp_path / "t.csv").write_text("lead,d\n" + "".join(f"{x},{d}\n" for x, d in rows))
    model = roughsql.fit(path, method="gain", full=True)
    assert model.predict(path)["prediction"].to_pylist() == [d for _, d in rows]
    assert model.predict({"lead": [0.01, 3.3, 500]})["prediction"].to_pylist() == [
        "low",
        "low",
        "high",
    ]
    assert "lead is “<LOD”" in str(model.rules())
    assert "e+300" not in str(model.rules())


def test_one_stray_word_leaves_the_column_in_use():
    cells = [str(i * 3) for i in range(100)]
    cells[7] = "n.a."
    found = roughsql.reduce({"x": cells, "d": [i > 60 for i in range(100)]}, method="gain")
    assert (found.columns, found.dependency) == (["x"], 1)


def test_a_few_labels_with_a_unit_keep_their_spelling():
    labels = ["36 months", "60 months"]
    model = roughsql.fit({"x": [*"ab"], "d": labels}, method="gain", full=True)
    assert model.predict({"x": [*"ab"]})["prediction"].to_pylist() == labels


def test_a_blank_label_far_down_is_no_label():
    table = {"x": [0, 1] * 1500 + [1], "d": [*"ab"] * 1500 + [""]}
    found = roughsql.reduce(table, method="gain")
    assert (found.labels, found.rows_without_decision) == (2, 1)


def test_a_sheet_shows_percentages_as_text_does(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b", "c"])
        for column, format_ in enumerate([9, "0.0%", '0.0"%"']):
            sheet.write_column(1, column, [0.9, 0.075], book.add_format({"num_format": format_}))
    assert read(tmp_path / "t.xlsx").rows == [(90, 90, 0.9), (7.5, 7.5, 0.075)]


def test_the_record_survives_json(load):
    style = load("a;b\n1.000,5 kg;31.12.2024\n").source.style
    assert style.forms["a"] == Form(decimal=",", signs=" ,.", unit="kg")
    assert Style.from_json(style.to_json()) == style
    for damaged in ([], {"separator": 1}, {"forms": {"a": {"words": [1]}}}, {"odd": ""}):
        with pytest.raises(ValueError, match=r"expected|can't be"):
            Style.from_json(damaged)
