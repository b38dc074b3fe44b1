"""ARFF, KEEL, spreadsheets, JSON Lines and Parquet."""

import gzip
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind

ARFF = r"""% a comment
@RELATION 'odd names'
@attribute 'net income' NUMERIC
@attribute code {1, 2,
   3}
@ATTRIBUTE "it's" string
@attribute day date "dd/MM/yyyy"
@attribute class{hid,hId}
@DATA
1.5, 1, 'O\'Neil, J', 02/01/1970, hid % why not
% another
?, 3, "50%", ?, hId
{1 2, 2 'a b'}
"""
HEAD = "@relation r\n@attribute a integer\n@attribute b {x,y}\n@data\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_arff(load, encoding):
    assert load(ARFF.encode(encoding), "t.txt").table == (
        ["net income", "code", "it's", "day", "class"],
        ["number", "nominal", "nominal", "date", "nominal"],
        [
            (1.5, "1", "O'Neil, J", 86400, "hid"),
            (None, "3", "50%", None, "hId"),
            (0, "2", "a b", None, "hid"),
        ],
    )


def test_keel(load):
    text = (
        "@relation r\r\n@attribute y {0, 1}\r\n@attribute a integer[1,10]\r\n"
        "@attribute b real [0.0, 1.0]\r\n@inputs a, b\r\n@outputs y\r\n@data\r\n"
        "0, 1.5, <null>\r\n1, 007, 0.5\r\n"
    )
    opened = load(text, "t.dat")
    assert opened.rows == [("0", 1.5, None), ("1", 7, 0.5)]
    assert opened.source.decision == "y"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "1,x\n2\n", "line 6: 1 values"),
        (HEAD + "one,x\n", "line 5: 'one' is not a number"),
        (HEAD + "1,'x\n", "line 5: a quoted value"),
        (HEAD + "{2 1}\n", "line 5: a sparse row"),
        (HEAD + "1,x,{5}\n", "weights"),
        (HEAD, "no rows"),
        (HEAD.replace(" b ", " a "), "line 3: .* both named 'a'"),
        (HEAD.replace("integer", "relational"), "line 2: 'a' has the type"),
        (HEAD.replace("@data\n", ""), "no @data"),
    ],
)
def test_bad_arff(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text, "t.arff")


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "See the next sheet")
        data = book.add_worksheet("Data")
        data.write(0, 1, "A title")
        data.write_row(2, 1, ["x", "X", "day", "flag"])
        data.write_row(3, 1, [1e-12, "007", date(1970, 1, 2), True])
        data.write_row(5, 1, [0.1234567890123, 12, None, False])
        late = book.add_worksheet("Late")
        late.write_column(0, 0, ["n", *range(2000), "word"])
    return path


def test_the_first_sheet_with_a_table_is_read(read, book):
    opened = read(book)
    assert opened.table == (
        ["x", "X", "day", "flag"],
        ["number", "nominal", "date", "nominal"],
        [(1e-12, "007", 86400, "TRUE"), (0.1234567890123, "12", None, "FALSE")],
    )
    assert "reading the sheet 'Data'" in opened.warnings[0]


@pytest.mark.parametrize("sheet", ["Late", "late", "3"])
def test_a_chosen_sheet_keeps_its_late_word(read, book, sheet):
    opened = read(book, sheet=sheet)
    assert opened.column("n", Kind.NOMINAL)[-2:] == ["1999", "word"]
    assert "line 2002: 'word'" in opened.warnings[0]


def test_bad_spreadsheets(read, load, book):
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        read(book, sheet="Dta")
    with pytest.raises(InputError, match="--separator doesn't apply"):
        read(book, separator=";")
    with pytest.raises(InputError, match="not a spreadsheet"):
        load(book.read_bytes()[:200], "cut.xlsx")


JSONL = (
    '{"a": 1, "zip": "12", "é/~.$": "x", "ok": true}\n\n'
    '{"a": 2.5, "A": "late", "zip": "34", "é/~.$": null, "ok": false}\n'
)


@pytest.mark.parametrize(
    "content",
    [
        JSONL,
        JSONL.encode("utf-8-sig"),
        JSONL.encode("utf-16"),
        JSONL.encode("cp1252"),
        gzip.compress(JSONL.encode(), mtime=0),
        "[" + JSONL.replace("\n\n", ",") + "]",
    ],
    ids=["plain", "BOM", "UTF-16", "Windows-1252", "gzip", "list"],
)
def test_json_lines(load, content):
    assert load(content, "t").table == (
        ["a", "A", "zip", "é/~.$", "ok"],
        ["number", "nominal", "nominal", "nominal", "nominal"],
        [(1, None, "12", "x", "true"), (2.5, "late", "34", None, "false")],
    )


def test_json_kinds(load):
    assert load('{"a": "1", "b": [1], "c": {"d": 1}}', "t.jsonl").kinds == ["number", None, None]
    opened = load('{"a": 1}\n{"a": 2}\n\n{"a": "two"}\n', "t.jsonl")
    assert opened.column("a") == ["1", "2", "two"]
    assert "line 4: 'two'" in opened.warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1}\n{"a": \n', "line 2: this row is not valid JSON"),
        ('{"a": 1}\n5\n', "line 2: each row must be an object"),
        ('{"a": 1}\nnull\n', "line 2: each row must be an object"),
        ('{"a": 1, "a": 2}\n', "line 1: .*'a' is repeated"),
        ("[]", "no rows"),
    ],
)
def test_bad_json(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text, "t.jsonl")


def test_parquet_keeps_names_and_types(read, tmp_path):
    columns = {"a": [1], "s": [{"x": [1]}], "A": ["x"], "a_1": [2.5], "__index_level_0__": [9]}
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    opened = read(tmp_path / "t.parquet")
    assert opened.names == ["__index_level_0__", "a", "s", "A", "a_1"]
    assert [opened.column(name) for name in ("a", "A", "a_1")] == [[1], ["x"], [2.5]]
    with pytest.raises(InputError, match="--missing doesn't apply"):
        read(tmp_path / "t.parquet", missing="x")


def test_parquet_parts_widen_their_types(read, tmp_path):
    for year, value in [(2023, 1), (2024, 1.5)]:
        (tmp_path / f"year={year}").mkdir()
        pq.write_table(pa.table({"a": [value]}), tmp_path / f"year={year}" / "part.parquet")
    assert read(f"{tmp_path}/**/*.parquet").table[::2] == (["year", "a"], [(2023, 1), (2024, 1.5)])
    assert read(tmp_path / "year=2023" / "part.parquet").names == ["a"]


def test_a_file_that_only_claims_to_be_parquet(load):
    with pytest.raises(InputError, match="isn't Parquet"):
        load("a,b\n1,2\n", "t.parquet")


def test_a_huge_json_row_is_refused_with_the_limit(load):
    with pytest.raises(InputError, match="line 2: this row is longer than 16 MB"):
        load('{"a": "x"}\n{"a": "' + "y" * 40_000_000 + '"}\n', "t.jsonl")
