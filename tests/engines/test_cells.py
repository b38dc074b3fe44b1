"""Staging, constants and ranks mean the same on every engine."""

import datetime as dt
import hashlib
import math
from contextlib import contextmanager
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from engines.backends import HOSTILE, Portable, new_name
from sqlglot import exp

import roughsql
from roughsql.io.sources.fields import Kind, describe
from roughsql.io.sources.open import open_source
from roughsql.options import Reading
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace

MOMENTS = [dt.datetime(2021, 3, 14, 2, 30, 0, 250001), dt.datetime(1969, 12, 31, 23, 59, 59, 5)]
DOUBLES = [0.0, 1.0, -2.5, 0.1 + 0.2, 1e-4, 1.5e-5, 1e-100, 12345678.0, 1e15, 1e16, -1.5e300]
COLUMNS = {
    "double": pa.array([*DOUBLES, math.inf, -math.inf, math.nan]),
    "float": pa.array([1.1, 1234567.5, 2.0, 1e-7], pa.float32()),
    "decimal": pa.array([Decimal("1.50"), Decimal("-1234.00")], pa.decimal128(9, 2)),
    "bigint": pa.array([-(2**63), 2**53 + 1]),
    "boolean": pa.array([True, False]),
    "date": pa.array([dt.date(2021, 3, 14), dt.date(1900, 1, 1)]),
    "timestamp": pa.array(MOMENTS),
    "instant": pa.array(MOMENTS, pa.timestamp("us", "UTC")),
    "text": pa.array(HOSTILE),
}
SPELLED = {
    Kind.NUMBER: ["1", " -2.50 ", "+.5", "1e3", "1e999", "1e-999", "-inf", "NaN", "1d", "", "1,5"],
    Kind.TIMESTAMP: [
        *("2021-03-14", "2021-03-14 02:30:00.25", "2021-03-14T02:30:00+02:00"),
        *("2021-03-14 02:30:00.5Z", "2021-03-14 02:30:00-03", "2021-03-14 02:30:00+0530"),
        *("2021-11-07 01:30:00-05:00", "1950-01-02 03:04:05+01", "2021-3-4 1:05:00"),
        *("2024-02-29 10:00:00", "2023-02-29", "2021-13-01", "2021", "today", ""),
    ],
    Kind.TIME: ["02:30", "3:05", "23:59:59.5", "25:00", "noon"],
}
ANY_CASE = {
    "duckdb_file": "TEXT COLLATE NOCASE",
    "postgres": "TEXT COLLATE any_case",
    "spark": "STRING COLLATE UTF8_LCASE",
    "sqlite": "TEXT COLLATE NOCASE",
    "mysql": "TEXT CHARACTER SET latin1",
}
EXPONENTS = {("double", Kind.NOMINAL): float, ("float", Kind.NOMINAL): np.float32}
DIFFERENCES = {
    "trino": EXPONENTS,
    "clickhouse": EXPONENTS,
    "bigquery": {("decimal", Kind.NOMINAL): float, ("float", Kind.NOMINAL): float},
    "mysql": EXPONENTS | {("numbers", Kind.NUMBER): np.nan_to_num},
    "sqlite": EXPONENTS | {("decimal", Kind.NOMINAL): float},
}
"""What the manual owns up to: the spelling of a number as a category, and MySQL's infinity."""


def padded(columns):
    rows = 1 + max(map(len, columns.values()))
    filled = {
        name: pa.concat_arrays([cells, pa.nulls(rows - len(cells), cells.type)])
        for name, cells in columns.items()
    }
    return pa.table({"place": range(rows), **filled})


@contextmanager
def opened(source, **reading):
    with Workspace() as workspace:
        yield open_source(source, Reading(**reading), workspace)


def cells(source, asked):
    fields = {field.name: field for field in describe(source.engine, source.relation)}
    items = [fields[name].read(kind or fields[name].kind) for name, kind in asked]
    place = source.field("place").raw
    rows = sorted(source.engine.fetch(q.select([place, *items], source.relation)))
    return dict(zip(asked, list(zip(*rows, strict=True))[1:], strict=True))


def test_cells_read_alike(backend):
    table = padded(COLUMNS | {kind.value + "s": pa.array(texts) for kind, texts in SPELLED.items()})
    asked = [(name, kind) for name in COLUMNS for kind in (None, Kind.NOMINAL)]
    asked += [("boolean", Kind.NUMBER), *((kind.value + "s", kind) for kind in SPELLED)]
    table = backend.storable(table)
    with duckdb.connect() as connection:
        connection.from_arrow(table).create("cells")
        with opened(connection, table="cells") as local:
            wanted = cells(local, asked)
    with opened(backend.reader, table=backend.load(table)) as source:
        found = cells(source, asked)
    for key, alike in DIFFERENCES.get(backend.dialect, {}).items():
        assert found[key] != wanted[key]
        for cells_of in (found, wanted):
            cells_of[key] = [cell if cell is None else alike(cell) for cell in cells_of[key]]
    assert found == wanted


def test_labels_are_spelled_alike(backend):
    table = pa.table({"grade": ["a", "b", "c", "d"], "score": [1.0, 2.5, math.nan, -0.0]})
    found = roughsql.fit(backend.reader, table=backend.load(table), full=True)
    assert found.model.labels == roughsql.fit(table, full=True).model.labels


def test_arithmetic_is_alike(backend):
    numbers = [0, 5, 2**40 + 3, 2**62 - 1]
    doubles = [-1.5, 1e300, 0.5, 2.0**63]
    n, x = q.col("n"), q.col("x")
    items = [exp.Floor(this=x), q.whole_division(n, 7), q.bit_and(q.shift_right(n, 1), 0b110110)]
    wanted = [(x // 1, n // 7, n >> 1 & 0b110110) for n, x in zip(numbers, doubles, strict=True)]
    if not isinstance(backend, Portable):
        items += [exp.BitwiseCount(this=n), q.shift_left(1, n % 50) - q.bit_xor(n, 1)]
        more = [(n.bit_count(), (1 << n % 50) - (n ^ 1)) for n in numbers]
        wanted = [a + b for a, b in zip(wanted, more, strict=True)]
    with opened(backend.reader, query="SELECT 1 AS one") as source:
        constants = source.engine.constants(n=numbers, x=doubles)
        found = source.engine.fetch(q.select(items, constants, order=[n]))
    assert found == wanted


def test_text_is_hashed_alike(backend):
    table = padded({"word": pa.array(HOSTILE)})
    with opened(backend.reader, table=backend.load(table)) as source:
        hashed = q.text_hash(q.text(source.field("word").raw))
        found = source.engine.fetch(q.select([source.field("place").raw, hashed], source.relation))
    wanted = [int(hashlib.sha256(word.encode()).hexdigest()[:7], 16) for word in HOSTILE]
    assert sorted(found) == list(enumerate([*wanted, None]))


@pytest.mark.parametrize("extra", [0, 200_000])
def test_constants_and_ranks_keep_text_as_it_is(backend, extra):
    extra = min(extra, 5000) if isinstance(backend, Portable) else extra
    texts = [*HOSTILE, *(f"value {number}" for number in range(extra))]
    gaps = [None, True, *[False] * (len(texts) - 2)]
    with opened(backend.reader, query="SELECT 1 AS one") as source:
        engine = source.engine
        constants = engine.constants(value=texts, share=[0.1] * len(texts), gap=gaps)
        found = engine.fetch_arrow(q.select([q.star()], constants)).to_pydict()
        assert found == {"value": texts, "share": [0.1] * len(texts), "gap": gaps}
        assert engine.count(engine.constants(empty=[])) == 0
        ranks = engine.ranks(q.select([q.col("value")], constants))
        ranked = engine.fetch(q.select(q.cols(["code", "value"]), ranks))
    assert sorted(ranked) == list(enumerate(sorted(texts)))


@pytest.mark.parametrize("backend", list(ANY_CASE), indirect=True)
def test_a_columns_collation_is_ignored(backend):
    name, text = new_name(), ANY_CASE[backend.dialect.replace("duckdb", "duckdb_file")]
    if backend.dialect == "postgres":
        options = "provider = icu, locale = 'und-u-ks-level2', deterministic = false"
        backend.run(f"CREATE COLLATION IF NOT EXISTS any_case ({options})")
    backend.run(f"CREATE TABLE {name} (grade {text}, outcome {text})")
    backend.run(f"INSERT INTO {name} VALUES ('a', 'x'), ('A', 'X'), ('B', 'y'), ('b', 'x')")
    found = roughsql.reduce(backend.reader, table=name, method="gain")
    assert (found.granules, found.labels, found.dependency) == (4, 3, 1)
    exported = roughsql.fit(backend.reader, table=name, full=True).export(
        dialect=backend.dialect, table=name
    )
    assert all(row["prediction"] == row["outcome"] for row in backend.select(exported))


def test_postgres_types(postgres):
    schema = new_name("Sales")
    postgres.run(
        f"""CREATE SCHEMA "{schema}"; CREATE TYPE "{schema}".mood AS ENUM ('sad', 'glad');
        CREATE DOMAIN "{schema}".amount AS numeric;
        CREATE TABLE "{schema}"."Odd Types" AS SELECT * FROM (VALUES
          ('sad'::"{schema}".mood, gen_random_uuid(), 1.50::"{schema}".amount, 'a'::char(3),
           '10:00:00.5'::time, '10:00+02'::timetz, 2.5::money, 'infinity'::date,
           '{{}}'::jsonb, ARRAY[1], '\\x00ff'::bytea, 1),
          ('glad', gen_random_uuid(), 'NaN', 'b', '11:00', '11:00-02', 3::money, '2020-01-02',
           '[]', ARRAY[2], '', 2)
        ) AS v(mood, token, amount, code, clock, zoned, price, day, extra, list, bytes, place)"""
    )
    with opened(postgres.address, table=f"{schema}.odd types") as source:
        asked = [
            (name, None) for name in ("mood", "amount", "code", "clock", "zoned", "price", "day")
        ]
        assert list(cells(source, [*asked, ("amount", Kind.NOMINAL)]).values()) == [
            *[("sad", "glad"), (1.5, None), ("a", "b"), (36000.5, 39600), (36000, 39600)],
            *[(2.5, 3), (None, 1577923200), ("1.5", "NaN")],
        ]
        whole = source.engine.fetch_arrow(q.select([q.star()], source.relation))
    assert whole["bytes"].to_pylist() == [b"\x00\xff", b""]
    assert whole["clock"].to_pylist() == [dt.time(10, 0, 0, 500000), dt.time(11)]
    found = roughsql.reduce(postgres.address, table=f'"{schema}"."Odd Types"', keep="token")
    assert found.columns == ["token"]
    assert found.set_aside == {
        "extra": "type jsonb can't be grouped",
        "list": "type array can't be grouped",
        "bytes": "type bytea can't be grouped",
    }


def test_spark_types_and_names(spark):
    schema = new_name("sales")
    spark.run(f"CREATE SCHEMA {schema}")
    spark.run(
        f"CREATE VIEW {schema}.Odd AS SELECT map(id, 1) AS pairs, array(id) AS list,"
        " CAST(id % 2 AS TINYINT) AS `a.b`, id % 2 = 0 AS outcome FROM range(6)"
    )
    found = roughsql.reduce(spark.address, table=f"{schema}.ODD")
    assert found.columns == ["a.b"]
    assert found.set_aside == {
        "pairs": "type map can't be grouped",
        "list": "type array can't be grouped",
    }


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({"table": "no_such_table"}, "no table 'no_such_table'"),
        ({"query": "SELECT nothing"}, "The query failed.*nothing"),
        ({"query": "SELECT 1 AS a, 2 AS b; SELECT 2"}, "one SELECT"),
        (
            {"query": "CREATE TABLE made AS SELECT 1 AS a"},
            "(?i)one SELECT|syntax|mismatched input|expected table",
        ),
    ],
)
def test_bad_names_and_queries_are_refused(backend, reading, message):
    before = backend.catalog()
    with pytest.raises(roughsql.InputError, match=message):
        roughsql.reduce(backend.address, **reading)
    assert backend.catalog() == before
