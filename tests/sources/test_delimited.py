import gzip
import io
import subprocess
import sys

import pytest

from roughsql.errors import InputError

CLEAN = "name,größe,price €,class\nO'Neil,1.5,10,yes\ncafé,2.25,?,no\nAnn,,30,yes\nBob,4.0,40,no\n"
TABLE = (
    ["name", "größe", "price €", "class"],
    ["nominal", "number", "number", "nominal"],
    [
        ("O'Neil", 1.5, 10, "yes"),
        ("café", 2.25, None, "no"),
        ("Ann", None, 30, "yes"),
        ("Bob", 4.0, 40, "no"),
    ],
)
LINES = CLEAN.splitlines()
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in LINES)
FORMS = {
    "clean": CLEAN,
    "semicolons, decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs, decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "pipes": CLEAN.replace(",", "|"),
    "runs of spaces": CLEAN.replace(",,", ",?,")
    .replace("price €", '"price €"')
    .replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces all round": CLEAN.replace(",", "  , ").replace("\n", " \n"),
    "quotes": QUOTED,
    "spaces before quotes": QUOTED.replace(",", ",  "),
    "BOM": CLEAN.encode("utf-8-sig"),
    "BOM before a quote": QUOTED.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "title": "Customers\n\n" + CLEAN,
    "title with commas": "Customers, by size\r\n" + CLEAN,
    "title from a sheet": "Customers,,,\nExported,2024-01-01,,\n,,,\n" + CLEAN,
    "sep= line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("no\n", "no\n\n,,,\n"),
    "blank rows": CLEAN.replace("no\n", "no\n   \n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators in the rows": CLEAN.replace("s\n", "s,\n").replace("class,", "class"),
    "trailing separator in the header": CLEAN.replace("\n", ",\n", 1),
    "NA": CLEAN.replace("?", "NA").replace(",,", ",n/a,"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_file(load, form):
    assert load(FORMS[form]).table == TABLE


def test_a_clean_file_needs_no_warning_and_few_statements(load):
    opened = load(CLEAN)
    assert opened.warnings == []
    assert opened.source.engine.statements <= 3


def test_a_clean_file_needs_no_heavy_library(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN, encoding="utf-8")
    script = (
        "import sys; from roughsql.io.sources.open import *\n"
        "with Workspace() as w: open_source('t.csv', Reading(), w)\n"
        "print({'pyarrow', 'numpy', 'pandas', 'bs4'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"set()"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["größe", "€", "café", "½", "°C"])
def test_short_files_in_each_encoding(load, word, encoding):
    assert load(f"{word},b\r\n1,2\n".encode(encoding)).names == [word, "b"]


def test_windows_1252_that_shows_late(load):
    opened = load(("a,b\n" + "1,x\n" * 20_000 + "2,café\n").encode("cp1252"))
    assert opened.column("b")[-1] == "café"
    assert "--encoding" in opened.warnings[0]


def test_overrides(load):
    text = "город:n\nМосква:-999\n?:2\n"
    opened = load(text.encode("cp1251"), encoding="cp1251", separator=":", missing="-999,none")
    assert opened.table == (["город", "n"], ["nominal", "number"], [("Москва", None), ("?", 2)])


def test_quotes_keep_what_they_hold(load):
    opened = load('a,b\n" x ",1\n"two\nlines, ""quoted""",2\n y ,3\n5" pipe,4\n')
    assert opened.column("a") == [" x ", 'two\nlines, "quoted"', "y", '5" pipe']


def test_odd_names_come_back_unchanged(load):
    opened = load('order,net income,a=b,"say ""hi""",it\'s,A,a,rowid\n1,2,3,4,5,6,7,8\n')
    assert opened.names == ["order", "net income", "a=b", 'say "hi"', "it's", "A", "a", "rowid"]
    assert opened.rows == [(1, 2, 3, 4, 5, 6, 7, 8)]


@pytest.mark.parametrize("header", ['\ufeff"x,",y', 'a,  "x,"', '"""\nx",y', '5" a,"b,"'])
def test_odd_quotes_in_the_header_lose_no_rows(load, header):
    assert load(header + '\n"a",1\n"b",2\n').rows == [("a", 1), ("b", 2)]


def test_an_unnamed_column_is_named_by_its_place(load):
    assert load(",x,c1\n0,5,a\n1,6,b\n").names == ["c1_", "x", "c1"]


@pytest.mark.parametrize(
    "text",
    [
        "1,2.5,0\n3,4.5,1\n",
        "7,8,9\n3,4,1\n",
        "ant,1,0\nbee,0,1\ncat,1,0\n",
        "p,x,s\ne,x,y\np,b,s\n",
        "?,a,b\nq,a,c\n",
        "1,,\n2,x,3\n4,y,5\n",
    ],
)
def test_a_first_row_of_data_is_no_header(load, text):
    opened = load(text)
    assert opened.names == ["c1", "c2", "c3"]
    assert len(opened.rows) == text.count("\n")
    assert "no header" in opened.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "outlook,wind,play\nsunny,weak,no\nrain,strong,yes\n",
        "sales,2019,2020\n1,5,6\n2,7,8\n",
        "0,1,2,3\n0.5,0.1,0.2,a\n0.6,0.3,0.1,b\n",
        "a,b,d\na,1,x\nb,2,y\n",
        "one column\n1\n2\n",
        "city\nNew York\nLos Angeles\nSan Jose\n",
    ],
)
def test_a_header_is_recognised(load, text):
    assert load(text).names == text.splitlines()[0].split(",")


def test_the_header_can_be_dictated(load):
    assert load("a,b\nx,y\n", header=False).rows == [("a", "b"), ("x", "y")]
    assert load("1,2\n1,2\n3,4\n", header=True).table[::2] == (["1", "2"], [(1, 2), (3, 4)])


def test_a_skipped_title_is_reported(load):
    opened = load("|1x3 Cross validator\n25, Private, a\n38, Private, b\n")
    assert len(opened.rows) == 2
    assert "skipped line 1" in opened.warnings[0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b,c\n1,2,x\n4,y\n6,7,z\n", {}, "line 3: 2 cells, but the table has 3"),
        ("a,b\n1,2\n\n4,5,6\n", {}, "line 4: 3 cells"),
        ("a,b\n" + "1,2\n" * 5000 + "Part two\n3,4\n", {}, "line 5002: 1 cell"),
        ("a,b\n1,2,3\n4,5,6\n7,8,9\n", {}, "line 2: 3 cells"),
        ("a,b\n1,2\na,b\n3,4\n", {}, "line 3: this row repeats the header"),
        ('a,b\n1,2\n3,"x\n5,6\n', {}, "line 3: a quoted cell isn't closed"),
        ("a,b;c\nx,y;z\n", {}, "--separator"),
        ("a,b,d\na,b,x\nb,a,y\na,a,x\nb,b,y\n", {}, "--header or --no-header"),
        ("a,b\n", {}, "no rows"),
        ("\n \n", {}, "empty"),
        ("a,b\n1,2\n".encode("utf-16-le"), {}, "--encoding utf-16-le"),
        (b"a,b\n1,\xe9\n", {"encoding": "utf-8"}, "line 2: this is not utf-8"),
        ("a,b\n1,2\n", {"encoding": "klingon"}, "no encoding 'klingon'"),
        ("a,b\n1,2\n", {"separator": "::"}, "one character"),
        ("a,b\n1,2\n", {"sheet": "x"}, "--sheet doesn't apply"),
        ("a,b\n1,2\n", {"table": "x"}, "--table doesn't apply"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], {}, "damaged gzip"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refusals_name_the_cause(load, text, options, message):
    with pytest.raises(InputError, match=message):
        load(text, **options)


def test_a_glob_joins_files_in_order_and_by_name(read, tmp_path):
    (tmp_path / "p1.csv").write_text("a,b\n1,x\n2,y\n")
    (tmp_path / "p2.csv.gz").write_bytes(gzip.compress(b"b;a\nz;3.5\n"))
    opened = read(str(tmp_path / "p*"))
    assert opened.rows == [(1, "x"), (2, "y"), (3.5, "z")]
    assert len(opened.source.files) == 2
    (tmp_path / "p3.csv").write_text("a,c\n1,x\n")
    with pytest.raises(InputError, match="different columns: only one has b, c"):
        read(str(tmp_path / "p*"))


def test_a_name_that_looks_like_a_glob(load, tmp_path):
    (tmp_path / "t1.csv").write_text("a,b\n9,9\n")
    assert load("a,b\n1,2\n", "t[1].csv").rows == [(1, 2)]


def test_standard_input(read, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS["gzip"])))
    assert read("-").table == TABLE


def test_no_such_file(read, tmp_path):
    (tmp_path / "churn.csv").write_text(CLEAN, encoding="utf-8")
    for name, message in [
        ("chrun.csv", "Did you mean 'churn.csv'"),
        ("*.tsv", "No file matches"),
        ("", "is a folder"),
        ("x/y.csv", "no folder"),
    ]:
        with pytest.raises(InputError, match=message):
            read(tmp_path / name)


@pytest.mark.parametrize("end", ["\n", "\r\n\n"], ids=["read by DuckDB", "read in Python"])
def test_a_formula_that_only_protects_text_is_that_text(load, end):
    opened = load(f'="zip",n,note\n="0012",1,=A1{end}"=""0450""",="2",a="b"\n="",3,="x"&"y"\n')
    assert opened.names == ["zip", "n", "note"]
    assert opened.rows == [("0012", 1, "=A1"), ("0450", 2, 'a="b"'), (None, 3, '="x"&"y"')]


@pytest.mark.parametrize(
    ("before", "piece", "times", "quote"),
    [(1, "€", 1_500_000, ""), (300_000, "y", 9_000_000, ""), (1, "words\n", 1_000_000, '"')],
)
def test_a_huge_cell_is_refused_with_the_limit(load, before, piece, times, quote):
    with pytest.raises(InputError, match=f"line {before + 2}: this row is longer than 2 MB"):
        load("a,b\n" + "1,x\n" * before + f"2,{quote}{piece * times}{quote}\n3,z\n")
