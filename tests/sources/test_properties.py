"""Random tables read back unchanged, and damaged files fail with a message."""

import csv
import io
import random
from datetime import date

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from roughsql.errors import InputError
from roughsql.io.outputs.files import write_table

DAMAGES = 30
seeded = settings(
    max_examples=15,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
# Each holds a letter, so that none is a number or a mark for a missing value.
PIECES = st.text(" \t\n\r,;|\"'\\%{}=?07é€日", max_size=3)
WORDS = st.builds("{}{}{}".format, PIECES, st.sampled_from("xX"), PIECES)
VALUES = {
    pa.string(): WORDS,
    pa.int64(): st.integers(-(10**14), 10**14),
    pa.float64(): st.floats(-1e9, 1e9).map(lambda number: float(f"{number:.12g}")),
    pa.date32(): st.dates(date(1950, 1, 1), date(2100, 1, 1)),
}


@st.composite
def tables(draw):
    names = draw(st.lists(WORDS, min_size=1, max_size=4, unique=True))
    gaps = draw(st.integers(0, 5))
    columns = []
    for _ in names:
        type_ = draw(st.sampled_from(list(VALUES)))
        rest = draw(st.lists(st.none() | VALUES[type_], min_size=gaps, max_size=gaps))
        columns.append(pa.array([draw(VALUES[type_]), *rest], type_))
    return pa.table(columns, names=names)


def as_arff(table):
    def spell(value):
        if not isinstance(value, str):
            return "?" if value is None else str(value)
        escapes = {"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r"}
        return "'" + value.translate(str.maketrans(escapes)) + "'"

    types = {pa.string(): "string", pa.date32(): "date 'yyyy-MM-dd'"}
    lines = [f"@attribute {spell(c.name)} {types.get(c.type, 'real')}" for c in table.schema]
    rows = [",".join(map(spell, row.values())) for row in table.to_pylist()]
    return "\n".join(["@relation r", *lines, "@data", *rows])


@pytest.mark.parametrize("suffix", [".csv", ".tsv.gz", ".jsonl", ".parquet", ".xlsx"])
@seeded
@given(table=tables())
def test_written_tables_read_back(read, workspace, tmp_path, suffix, table):
    original = read(table)
    path = tmp_path / f"t{suffix}"
    write_table(original.source, original.source.fields, path, workspace)
    names, kinds, rows = original.table
    if suffix == ".xlsx":  # a sheet's padding and empty rows are dropped
        names = [name.strip(" \t") for name in names]
        rows = [
            tuple(cell.strip(" \t") if isinstance(cell, str) else cell for cell in row)
            for row in rows
            if set(row) != {None}
        ]
        if len(set(names)) < len(names):
            return
    options = {} if suffix in (".jsonl", ".parquet") else {"header": True}
    assert read(path, **options).table == (names, kinds, rows)


@seeded
@given(table=tables())
def test_arff_reads_back(read, load, table):
    assert load(as_arff(table), "t.arff").table == read(table).table


@settings(seeded, max_examples=40)
@given(
    table=tables(),
    separator=st.sampled_from(",;\t|"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_the_csv_module_writes_reads_back(read, load, table, separator, end, encoding):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(table.column_names)
    writer.writerows(["?" if c is None else c for c in row.values()] for row in table.to_pylist())
    assert load(text.getvalue().encode(encoding), header=True).table == read(table).table


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".jsonl", ".parquet", ".xlsx", ".arff"])
def test_damaged_files_are_read_or_refused(read, load, workspace, tmp_path, suffix):
    days = [date(2024, 1, day) for day in (1, 2, 3)]
    table = pa.table({"a": [1.5, 2, None], "b c": ['x,"y', "é", "z"], "d": days})
    path = tmp_path / f"whole{suffix}"
    if suffix == ".arff":
        path.write_text(as_arff(table), encoding="utf-8")
    else:
        source = read(table).source
        write_table(source, source.fields, path, workspace)
    chance, refused = random.Random(suffix), 0
    for _ in range(DAMAGES):
        data = bytearray(path.read_bytes())
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(data) + 1)
            noise = chance.choice([b"", b'"', b"\n", b",", b"\0", b"{", chance.randbytes(1)])
            data[start : start + chance.choice([0, 1, 1, 5, 10_000])] = noise
        try:
            opened = load(bytes(data), f"damaged{suffix}")
            assert all(len(row) == len(opened.names) for row in opened.rows)
        except InputError:
            refused += 1
    assert refused
