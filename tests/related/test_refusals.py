"""A join that would be wrong, or too large, is refused before it is made."""

import datetime as dt

import duckdb
import pyarrow as pa
import pyarrow.parquet
import pytest
from related.by_hand import columns_of

import roughsql
from roughsql.table.related.links import parse_links

NOON = dt.datetime(2024, 3, 10, 12)
BASE = {"id": [1, 2], "now": [NOON, NOON], "y": ["a", "b"]}
EVENTS = {"id": [1, 1], "at": [NOON.replace(day=1), NOON.replace(day=2)], "item": [5, 6]}
IN_UTC = [NOON.replace(tzinfo=dt.UTC)] * 2
TIMED = "e on id at at"


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(
    ("base", "events", "options", "message"),
    [
        ({}, {}, {"related": "e on id", "as_of": None}, "several rows for 1 of .* at COLUMN"),
        ({}, {"id": ["00001", "1"]}, {}, "'id' in the table is a number, and 'id' in e is text"),
        ({"id": ["1", "2"]}, {}, {}, "keys differ in type"),
        ({}, {"at": IN_UTC}, {}, "'at' in e has a time zone and --as-of has none"),
        ({}, {"at": IN_UTC}, {"as_of": "2024-03-10"}, "--as-of 2024-03-10T00:00Z"),
        ({"now": IN_UTC}, {}, {}, "--as-of has a time zone and 'at' in e has none"),
        ({}, {"at": [1, 2]}, {}, "takes dates or timestamps, but 'at' in e holds '1'"),
        ({"now": [NOON, None]}, {}, {}, "1 of the 2 rows of the table have no 'now'"),
        ({}, {}, {"as_of": None}, "pass --as-of"),
        ({}, {}, {"as_of": "nov"}, "or a date.*Did you mean 'now'"),
        ({}, {}, {"as_of": 2024}, "--as-of takes"),
        ({}, {}, {"as_of": "y"}, "--as-of takes dates"),
        ({}, {}, {"related": "e on id"}, "no related table has a time"),
        ({}, {}, {"related": None}, "only with --related"),
        ({}, {}, {"related": "e by id"}, '"TABLE on KEY"'),
        ({}, {}, {"related": "e on id=ident at at"}, "no column 'ident' in e"),
        ({}, {}, {"related": [TIMED, "e on id"]}, "twice"),
        ({}, {}, {"related": [TIMED, "f on id"]}, "--tables f=FILE"),
        ({}, {}, {"related": [TIMED, "f on e.item at at"]}, "must be a lookup"),
        ({}, {}, {"tables": {"ee": EVENTS}}, "no related table 'ee'"),
        ({}, {}, {"tables": "e"}, "NAME=TABLE"),
        ({}, {}, {"proof": "proof.sql"}, "one table"),
        (
            {},
            {},
            {"related": [TIMED, "f on e.item"], "tables": {"e": EVENTS, "f": {"item": [5, 5]}}},
            "second hop needs one row",
        ),
        (
            {},
            {},
            {"related": ["f on e.item", TIMED], "tables": {"e": EVENTS, "f": {"item": [5]}}},
            "starts from first",
        ),
    ],
)
def test_it_is_refused(base, events, options, message, dry_run):
    usual = {"related": TIMED, "as_of": "now", "tables": {"e": EVENTS | events}}
    with pytest.raises(roughsql.InputError, match=message):
        roughsql.reduce(BASE | base, dry_run=dry_run, **usual | options)


def test_a_join_past_the_limit_is_never_made():
    """30,000 flights from one airport, each at its own time, with as many weather reports."""
    times = [NOON + dt.timedelta(seconds=n) for n in range(30_000)]
    base = {"id": [1] * len(times), "now": times, "y": [0, 1] * 15_000}
    events = {"id": base["id"], "at": [when - dt.timedelta(days=1) for when in times]}
    with pytest.raises(roughsql.InputError, match="about 900,000,000 rows of its 30,000 events"):
        roughsql.reduce(base, related=TIMED, as_of="now", tables={"e": events})


def test_no_output_replaces_a_related_table(tmp_path):
    file = tmp_path / "e.parquet"
    pyarrow.parquet.write_table(pa.table(EVENTS), file)
    with pytest.raises(roughsql.InputError, match="is a source"):
        roughsql.reduce(BASE, related=f"{file} on id at at", as_of="now", output=file, replace=True)
    with duckdb.connect() as connection:
        connection.from_arrow(pa.table(BASE)).create("base")
        connection.from_arrow(pa.table(EVENTS)).create("stored")
        connection.execute("CREATE VIEW e AS FROM stored")
        options = {"table": "base", "related": TIMED, "as_of": "now", "replace": True}
        with pytest.raises(roughsql.InputError, match="source of this run"):
            roughsql.reduce(connection, output_table="stored", **options)
        assert len(columns_of(connection, **options, tables={"e": file})) == 2
        assert connection.sql("SHOW TABLES").fetchall() == [("base",), ("e",), ("stored",)]


def test_tables_of_two_engines_are_refused():
    with duckdb.connect() as other, pytest.raises(roughsql.InputError, match="in one engine"):
        roughsql.reduce(BASE, related=TIMED, as_of="now", tables={"e": other})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("shop.orders ON id AT placed", ("orders", "id", "id", "placed")),
        ("my data/orders.csv.gz on a = b", ("orders", "a", "b", None)),
        ("lake/orders/part-*.parquet on id", ("part", "id", "id", None)),
        (
            "lake/orders/*.parquet on customer id at sent on",
            ("orders", *["customer id"] * 2, "sent on"),
        ),
        ('"on call" on "a=b" at "x at y"', ("on call", "a=b", "a=b", "x at y")),
        ("mysql+pymysql://ann:se/cret@host on id", ("related", "id", "id", None)),
        ("https://ann:secret@host/orders.csv?token=secret on id", ("orders", "id", "id", None)),
    ],
)
def test_the_text_of_a_link(text, expected):
    [link] = parse_links(text)
    assert (link.name, link.parent_key, link.key, link.time) == expected
