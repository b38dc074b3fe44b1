"""New rows are read as the training rows were, and come back as they went in."""

import csv
import dataclasses
import json
import random
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter

import roughsql
from roughsql import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CARRIED = ["1,2", "+4900000000001", "1.10", "12E3", "123 456", "007", "?", "NA", "03/04/2024"]
NOTES = [cell for cell in CARRIED if cell != "1.10"]
"""None of them has a type, even alone."""


def fitted(path, text, **options):
    (train := path / "train.csv").write_text(text, encoding=options.get("encoding"))
    return roughsql.fit(train, method="gain", full=True, **options)


def predicted(model, path, text, **options):
    (new := path / "new.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return model.predict(new, **options)["prediction"].to_pylist()


def exported(model, rows, zone="America/Los_Angeles"):
    with duckdb.connect() as con:
        con.execute(f"SET TimeZone = '{zone}'")
        con.register("new_rows", rows.append_column("place", [range(len(rows))]))
        return con.sql(model.export()).order("place").to_arrow_table()["prediction"].to_pylist()


class Locale:
    """One way to write a table, drawn at random."""

    def __init__(self, rng):
        self.separator = rng.choice(",;\t|")
        self.decimal, self.group = rng.choice([",.", ".,", ", ", ".'", (",", ""), (".", "")])
        self.negative = rng.choice(["-{}", "({})", "−{}", "{}-"])
        self.unit = rng.choice(["{}", "{}", "${}", "{} €", "{} kg", "{}%"])
        self.day = rng.choice(
            ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%m/%d/%y"]
        )
        self.truths = rng.choice([("no", "yes"), ("False", "True"), ("nein", "ja"), ("N", "Y")])
        self.gap = rng.choice(["", "NA", "?"])
        self.encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16"])

    def amount(self, value):
        if value is None:
            return self.gap
        digits = f"{abs(value):,.0f}" if value % 1 == 0 else f"{abs(value):,.2f}"
        text = self.unit.format(digits.translate({ord(","): self.group, ord("."): self.decimal}))
        return self.negative.format(text) if value < 0 else text

    def written(self, row):
        return row | {
            "amount": self.amount(row["amount"]),
            "day": row["day"].strftime(self.day),
            "member": self.truths[row["member"]],
        }

    def save(self, rows, path):
        """Rows of any types, in the format that the path names."""
        if path.suffix == ".csv":
            with path.open("w", encoding=self.encoding, newline="") as file:
                writer = csv.DictWriter(file, rows[0], delimiter=self.separator)
                writer.writeheader()
                writer.writerows(rows)
        elif path.suffix == ".jsonl":
            path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
        elif path.suffix == ".parquet":
            pyarrow.parquet.write_table(pa.Table.from_pylist(rows), path)
        else:
            with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
                sheet = book.add_worksheet()
                for line, row in enumerate([rows[0].keys(), *(row.values() for row in rows)]):
                    sheet.write_row(line, 0, row)
        return path


def rows_of(path):
    if path.suffix == ".csv":
        with path.open(newline="") as file:
            return list(csv.DictReader(file))
    if path.suffix == ".jsonl":
        return list(map(json.loads, path.read_text().splitlines()))
    return pyarrow.parquet.read_table(path).to_pylist()


@pytest.mark.parametrize("seed", range(8))
def test_any_few_rows_are_scored_as_in_the_whole_table(tmp_path, seed):
    rng = random.Random(seed)
    locale = Locale(rng)
    amounts = [-1500, -2.25, 0.5, 7.5, 950, 1001.25, 7500, 12000, None]
    days = [date(2024, 3, 9), date(2024, 9, 3), date(2024, 9, 13), date(2025, 1, 2)]
    true = [
        {"amount": x, "day": day, "member": member, "note": rng.choice(NOTES)}
        for x in amounts
        for day in days
        for member in (False, True)
    ]
    labels = [f"{(x // 8 + x // 2 % 4 * 2 + x % 2) % 5}th" for x in range(len(true))]
    written = list(map(locale.written, true))
    train = [row | {"d": label} for row, label in zip(written, labels, strict=True)]
    store, source = tmp_path / "m.duckdb", locale.save(train, tmp_path / "train.csv")
    roughsql.fit(source, method="gain", full=True, exclude="note", into=store)
    model = roughsql.load(store)

    assert model.predict(source)["prediction"].to_pylist() == labels
    for rows in (written, true):
        assert exported(model, pa.Table.from_pylist(rows)) == labels
    for number, suffix in enumerate([".csv", ".csv", ".jsonl", ".parquet", ".xlsx"]):
        chosen = rng.sample(range(len(true)), rng.choice([1, 1, 2, 9]))
        rows = written if suffix == ".csv" or rng.random() < 0.5 else true
        subset = [rows[k] for k in chosen]
        output = tmp_path / f"out{number}{rng.choice(['.csv', '.jsonl', '.parquet'])}"
        model.predict(locale.save(subset, tmp_path / f"new{suffix}"), output=output)
        scored = rows_of(output)
        assert [row["prediction"] for row in scored] == [labels[k] for k in chosen]
        assert [row["note"] for row in scored] == [row["note"] for row in subset]
        if suffix == output.suffix == ".csv":
            assert [{name: row[name] for name in subset[0]} for row in scored] == subset


def test_a_lone_column_keeps_its_decimal_comma(tmp_path):
    model = fitted(tmp_path, "x;d\n0,5;a\n7,25;b\n2.000,5;c\n")
    assert predicted(model, tmp_path, "x\n7,5\n7.500\n") == ["b", "c"]


def test_new_rows_may_show_another_mark_beyond_doubt(tmp_path):
    model = fitted(tmp_path, "x;d\n0,5;a\n7,25;b\n2.000,5;c\n")
    assert predicted(model, tmp_path, "x,n\n7.5,0\n0.25,0\n7.125,0\n") == ["b", "a", "b"]
    with pytest.raises(InputError, match=r"'7\.5'.*decimal comma.*line 2"):
        predicted(model, tmp_path, "x;n\n7.5;0\n7.500;0\n2.100;0\n")


def test_a_date_in_the_other_order_is_refused(tmp_path):
    model = fitted(tmp_path, "x,d\n13/01/2024,a\n13/09/2024,b\n")
    assert predicted(model, tmp_path, "x\n03/09/2024\n2024-01-20\n") == ["b", "a"]
    with pytest.raises(InputError, match=r"'09/13/2024'.*%d/%m/%Y"):
        predicted(model, tmp_path, "x\n03/09/2024\n09/13/2024\n")


def test_another_unit_is_refused(tmp_path):
    model = fitted(tmp_path, "x,d\n1.5 kg,a\n9 kg,b\n")
    with pytest.raises(InputError, match=r"'9 lb'.*in kg"):
        predicted(model, tmp_path, "x\n9 lb\n")


def test_a_percentage_is_the_same_in_a_sheet(tmp_path):
    model = fitted(tmp_path, "x,d\n10%,a\n90%,b\n")
    with xlsxwriter.Workbook(tmp_path / "new.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["x", 0.9], book.add_format({"num_format": "0%"}))
    assert model.predict(tmp_path / "new.xlsx")["prediction"].to_pylist() == ["b"]


def test_the_layout_is_that_of_training(tmp_path):
    model = fitted(tmp_path, "u,1,p\nv,1,q\nu,2,p\n")
    assert predicted(model, tmp_path, "v,1\n") == ["q"]
    model = fitted(tmp_path, "h,w,d\ncm,kg,\n1,5,p\n2,5,q\n")
    assert predicted(model, tmp_path, "h,w\ncm,kg\n2,5\n") == ["q"]
    model = fitted(tmp_path, '"x" "d"\n"1" "u" "p"\n"2" NA "q"\n"3" "NA" "r"\n')
    assert predicted(model, tmp_path, '"n" "x"\n"1" 0 NA\n') == ["q"]
    model = fitted(tmp_path, "x,d\nда,p\nне,q\n", encoding="cp1251")
    assert predicted(model, tmp_path, "x\nне\n".encode("cp1251")) == ["q"]


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".xlsx"])
def test_carried_cells_and_empty_rows_come_back(tmp_path, suffix):
    model = fitted(tmp_path, "x,d\nu,a\nv,b\n")
    names = [f"c{k}" for k in range(6)]
    rows = [["u", *CARRIED[:6]], [""] * 7, ["v", "3,10", "+1", "1.1", "5E10", "987 654", "?"]]
    with (tmp_path / "new.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["x", *names], *rows])
    model.predict(tmp_path / "new.csv", output=(output := tmp_path / f"out{suffix}"))
    if suffix == ".xlsx":
        from python_calamine import CalamineWorkbook

        found = CalamineWorkbook.from_path(output).get_sheet_by_index(0).to_python()[1:]
    else:
        found = [[cell or "" for cell in row.values()] for row in rows_of(output)]
    assert [row[:7] for row in found] == rows


def test_a_carried_column_is_typed_if_that_changes_no_cell(tmp_path):
    model = fitted(tmp_path, "x,d\nu,a\nv,b\n")
    text = "x,n,r,price,day,late\n" + "u,1,0.5,2.50,2024-01-02,1\n" * 3000 + "v,NA,2,3.25,,01\n"
    (tmp_path / "new.csv").write_text(text)
    first, *_, last = model.predict(tmp_path / "new.csv").to_pylist()
    assert list(first.values())[:6] == ["u", 1, 0.5, Decimal("2.50"), date(2024, 1, 2), "1"]
    assert list(last.values())[:6] == ["v", None, 2.0, Decimal("3.25"), None, "01"]


@pytest.mark.parametrize("gap", ["", "NA"])
def test_the_gaps_of_a_quoted_file_stay_as_they_are(tmp_path, gap):
    model = fitted(tmp_path, "x,d\nu,a\nv,b\n")
    (tmp_path / "new.csv").write_text(f'"x","n","s"\n"u",{gap},"BANANA"\n"v",2,{gap}\n')
    model.predict(tmp_path / "new.csv", output=tmp_path / "out.csv")
    found = [(row["n"], row["s"]) for row in rows_of(tmp_path / "out.csv")]
    assert found == [(gap, "BANANA"), ("2", gap)]


def test_an_odd_first_row_that_can_be_scored_is_scored(tmp_path):
    model = fitted(tmp_path, "x,d\nu,a\nv,b\n")
    assert len(predicted(model, tmp_path, "x,m,n\nw,refused,none\n" + "u,1,2\nv,3,4\n" * 5)) == 11
    model = fitted(tmp_path, "m,d\n1,a\n3,b\n")
    assert predicted(model, tmp_path, "m,n\nkg,cm\n1,2\n3,4\n") == ["a", "b"]


def test_a_long_json_number_keeps_its_digits(tmp_path):
    model = fitted(tmp_path, "x,d\nu,a\nv,b\n")
    (tmp_path / "new.jsonl").write_text(f'{{"x": "u", "key": {10**22 + 1}}}')
    assert model.predict(tmp_path / "new.jsonl")["key"].to_pylist() == [str(10**22 + 1)]


def test_json_keeps_a_last_zero(tmp_path):
    model = fitted(tmp_path, "x,d\nu,a\nv,b\n")
    (tmp_path / "new.csv").write_text("x,version,n\nu,1.10,2\n")
    model.predict(tmp_path / "new.csv", output=tmp_path / "out.jsonl")
    assert list(rows_of(tmp_path / "out.jsonl")[0].values())[:3] == ["u", "1.10", 2]


def test_categories_match_as_other_programs_save_them(tmp_path):
    model = fitted(tmp_path, "x,d\nK\xf6ln,a\nBonn,b\nUlm,b\n")
    assert predicted(model, tmp_path, "x\nKo\u0308ln\n") == ["a"]
    model = fitted(tmp_path, "x,d\n01234,a\n90210,b\n10001,b\n")
    (tmp_path / "new.jsonl").write_text('{"x": 1234.0}')
    assert model.predict(tmp_path / "new.jsonl")["prediction"].to_pylist() == ["a"]


def test_a_model_with_no_record_reads_each_file_by_itself(tmp_path):
    model = fitted(tmp_path, "x;d\n0,5;a\n7,25;b\n2.000,5;c\n")
    first_format = dataclasses.replace(model.model, reading=None, options={"missing": ["?"]})
    model = dataclasses.replace(model, model=first_format)
    assert predicted(model, tmp_path, "x;n\n7.500;u\n") == ["b"]
    assert predicted(model, tmp_path, "x;n\n7.500;0,5\n") == ["c"]


def test_a_blank_line_is_a_row_of_a_lone_column(tmp_path):
    model = fitted(tmp_path, "x,d\nu,a\nv,b\n,c\n")
    assert predicted(model, tmp_path, "x\nu\n\nv\n") == ["a", "c", "b"]


def test_a_reduced_table_is_as_written(tmp_path):
    text = 'x,d\n"1.001,50",a\n"7,50",b\n?,c\n'
    (tmp_path / "t.csv").write_text(text)
    roughsql.reduce(tmp_path / "t.csv", method="gain", output=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == text


@pytest.mark.parametrize(
    "codes", [["1", "2", "3"], ["01234", "00501", "90210"], ["1", "02", "2.50", "5more"]]
)
def test_exported_sql_matches_codes_in_a_column_of_numbers(codes):
    labels = [*"abcd"][: len(codes)]
    table = {"k": pa.array(codes).dictionary_encode(), "d": labels}
    model = roughsql.fit(pa.table(table), method="gain", full=True)
    numbers = [float(code) for code in codes[:3]]
    for cells in (numbers, list(map(int, numbers[:2])), [Decimal("1.00") * int(numbers[0])], codes):
        rows = pa.table({"k": cells})
        assert exported(model, rows) == model.predict(rows)["prediction"].to_pylist()
        assert exported(model, rows) == labels[: len(cells)]


@pytest.mark.parametrize("zone", ["Z", ""])
def test_exported_sql_knows_no_session_time_zone(tmp_path, zone):
    moments = [datetime(2024, 3, 9, tzinfo=UTC) + timedelta(hours=5 * k) for k in range(8)]
    cells, labels = [f"{x:%Y-%m-%dT%H:%M:%S}{zone}" for x in moments], [*"abcdefgh"]
    model = fitted(tmp_path, "at,d\n" + "\n".join(map(",".join, zip(cells, labels, strict=True))))
    for column in (cells, moments, [x.replace(tzinfo=None) for x in moments]):
        assert exported(model, pa.table({"at": column})) == labels


def test_a_float32_at_a_cut_goes_with_its_decimal():
    decimals = [k / 10 for k in range(1, 32)]
    single = pa.table({"x": pa.array(decimals, pa.float32())})
    labels = [str(sum(k > cut for cut in (10, 20))) + "th" for k in range(31)]
    for bins in ("width:3", "quantile:4", "quantile:7"):
        model = roughsql.fit(
            single.append_column("d", [labels]), method="gain", full=True, bins=bins
        )
        expected, double = model.predict(single).drop("x"), pa.table({"x": decimals})
        assert model.predict(double).drop("x") == expected
        assert exported(model, double) == expected["prediction"].to_pylist()


@pytest.mark.parametrize(
    ("new", "options", "expected"),
    [
        ("x;n\n7.500;3.125\n2.250;950\n", {}, ["7.500", "3.125"]),
        ("x,n\n7.500,3.125\n", {}, ["7.500", 3.125]),
        ("x,n\n7.500,3.125\n", {"decimal": ","}, ["7.500", "3.125"]),
        ("x;n\n7.125;3.125\n", {"decimal": "."}, [7.125, 3.125]),
        ("x;n\n7,5;3.125\n1;0.5\n", {}, ["7,5", 3.125]),
    ],
)
@pytest.mark.parametrize("suffix", [".parquet", ".jsonl"])
def test_a_point_that_marks_thousands_is_not_carried_as_a_decimal(
    tmp_path, new, options, expected, suffix
):
    model = fitted(tmp_path, "x;d\n0,5;a\n7,25;b\n2.000,5;c\n")
    (tmp_path / "new.csv").write_text(new)
    model.predict(tmp_path / "new.csv", output=(output := tmp_path / f"out{suffix}"), **options)
    assert list(rows_of(output)[0].values())[:2] == expected


@pytest.mark.parametrize("trained", [("False", "True"), ("FALSE", "TRUE"), ("no", "yes")])
def test_a_flag_matches_however_it_is_stored(tmp_path, trained):
    model = fitted(tmp_path, "x,d\n{},a\n{},b\n".format(*trained))
    texts = [["0", "1"], ["0.0", "1.0"], ["false", "true"], ["no", "yes"]]
    for cells in texts:
        assert predicted(model, tmp_path, "x,n\n{},u\n{},v\n".format(*cells)) == ["a", "b"]
    for cells in (*texts, [0, 1], [0.0, 1.0], [False, True]):
        assert model.predict({"x": cells})["prediction"].to_pylist() == ["a", "b"]
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.execute("CREATE TABLE new_rows (x)")
            connection.executemany("INSERT INTO new_rows VALUES (?)", zip(cells))
            assert [row[1] for row in connection.execute(model.export(dialect="sqlite"))] == [
                "a",
                "b",
            ]
        assert exported(model, pa.table({"x": cells})) == ["a", "b"]
    for other in (["2"], [2]):
        assert model.predict({"x": other})["status"].to_pylist() == ["fallback"]


def test_no_prediction_or_reason_is_a_formula_in_csv(tmp_path):
    labels = ["=2+2", "-1+1", "-1", "+"]
    table = {"@x": [*"abcd"] * 50, "d": labels * 50}
    roughsql.fit(table, model="scorecard").predict(table, reasons=1, output=tmp_path / "out.csv")
    scored = rows_of(tmp_path / "out.csv")[:4]
    assert [row["prediction"] for row in scored] == ["'=2+2", "'-1+1", "-1", "+"]
    assert {row["reason_1"] for row in scored} == {"'@x"}
    assert [row["d"] for row in scored] == labels


@pytest.mark.parametrize(
    "labels",
    [
        ["1", "2"],
        ["1.0", "2.5"],
        ["$5", "$1,000.50"],
        ["2024-01-02", "2024-01-03"],
        ["13/01/2024", "14/01/2024"],
        ["2024-01", "2024-02"],
    ],
)
def test_a_prediction_has_the_type_of_its_label(tmp_path, labels):
    rows = [{"x": x, "d": label} for x, label in zip("uv", labels, strict=True)] * 20
    suffixes = [".jsonl", ".parquet", ".xlsx"] + [".csv"] * ("$5" not in labels)
    files = [Locale(random.Random(0)).save(rows, tmp_path / f"t{suffix}") for suffix in suffixes]
    for source in (pa.Table.from_pylist(rows), *files):
        model = roughsql.fit(source, method="gain", full=True)
        scored = model.predict(source)
        assert scored["prediction"].to_pylist() == scored["d"].to_pylist()
        assert model.monitor(source).to_dict()["quality"]["accuracy"] == 1
