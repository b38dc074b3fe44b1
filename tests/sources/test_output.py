import gzip
import json
import zipfile

import duckdb
import pyarrow as pa
import pytest

from roughsql.errors import InputError
from roughsql.io.outputs.files import to_arrow, write_table
from roughsql.sql import syntax as q

SUFFIXES = [".csv", ".tsv", ".csv.gz", ".jsonl", ".jsonl.gz", ".parquet", ".xlsx"]
GERMAN = (
    "code;Größe;größe;day;at;note\n"
    '007;1,234;1.000;01.02.2024;2024-01-02 03:04:05;"=1+1"\n'
    '12;2,5;NA;03.02.2024;;"<r>a;b</r>"\n'
)


@pytest.fixture
def write(workspace, tmp_path):
    def write(source, suffix, **more):
        path = tmp_path / f"out{suffix}"
        write_table(source, source.fields, path, workspace, **more)
        return path

    return write


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_table_reads_back_the_same(load, read, write, suffix):
    opened = load(GERMAN)
    assert opened.kinds == ["nominal", "number", "number", "date", "timestamp", "nominal"]
    assert read(write(opened.source, suffix, as_read=True)).table == opened.table


def test_csv_keeps_cells_as_written(load, write):
    text = 'order,"a,b",A,a\n007,1.10,yes,O\'Neil\n=1+1,2,no,"say ""hi"""\n'
    source = load(text).source
    assert write(source, ".csv").read_text() == text
    assert gzip.decompress(write(source, ".csv.gz").read_bytes()).decode() == text


def test_json_keeps_its_types(load, write):
    row = {"a": 1, "b": 1.5, "c": True, "d": "12", "e": {"x": [1]}, "f": None}
    assert json.loads(write(load(json.dumps(row), "t.jsonl").source, ".jsonl").read_text()) == row


def test_a_sheet_holds_no_formula(load, write):
    path = write(load("=a,b\n=1+1,1\n{=2},2\nhttp://x,3\n").source, ".xlsx")
    with zipfile.ZipFile(path) as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert "<t>=1+1</t>" in sheet
    assert "<f" not in sheet
    assert "hyperlink" not in sheet


def test_a_sheet_too_long_leaves_nothing_behind(read, write, tmp_path):
    source = read(duckdb.connect().sql("FROM range(1048576)")).source
    with pytest.raises(InputError, match="1,048,575 rows"):
        write(source, ".xlsx")
    assert list(tmp_path.iterdir()) == []


def test_extra_columns_and_a_filter(load, read, write):
    source = load("a,b\n1,x\n2,y\n3,z\n").source
    a = source.fields[0].read(source.fields[0].kind)
    more = {
        "extra": {"twice": a * 2},
        "relation": q.subquery(q.select([q.star()], source.relation, where=a > 1)),
    }
    assert to_arrow(source, source.fields[1:], **more) == pa.table(
        {"b": ["y", "z"], "twice": [4.0, 6.0]}
    )
    assert read(write(source, ".csv", **more)).rows == [(2, "y", 4), (3, "z", 6)]


def test_no_rows_leave_the_header(load, write):
    source = load("a,b\n1,x\n").source
    none = q.subquery(q.select([q.star()], source.relation, where=q.lit(False)))
    assert write(source, ".csv", relation=none).read_text() == "a,b\n"
    assert write(source, ".jsonl", relation=none).read_text() == ""


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_row_order_is_kept(read, write, suffix):
    numbers = list(range(300_000, 0, -1))
    path = write(read(pa.table({"n": numbers})).source, suffix)
    assert read(path).column("n") == numbers
