"""Identifiers are judged alike on every engine."""

import pyarrow as pa

from roughsql.io.sources.open import open_source
from roughsql.options import Preparing, Reading
from roughsql.sql.workspace import Workspace
from roughsql.table.prepare import prepare


def test_identifiers(backend, in_place):
    rows = range(200)
    columns = {
        "x": [row + 1 for row in rows],
        "contact": [f"p{row % 20}@example.org" for row in rows],
        "order_id": [None if row % 7 == 0 else f"A{row * 37 % 200}" for row in rows],
        "score": [300 + row for row in rows],
        "d": ["yes" if row < 80 else "no" for row in rows],
    }
    reading = Reading(table=backend.load(pa.table(columns)))
    with Workspace() as workspace:
        table = prepare(open_source(backend.reader, reading, workspace), Preparing())
    assert {name: (x.repeats, x.follows_label) for name, x in table.identifiers.items()} == {
        "x": (False, True),
        "contact": (True, False),
        "order_id": (False, False),
    }


def test_a_counter_needs_no_order_in_a_warehouse(postgres):
    numbers = [row * 37 % 200 for row in range(200)]
    columns = {"x": numbers, "fico": [300 + n * 3 // 2 for n in numbers]}
    reading = Reading(table=postgres.load(pa.table(columns | {"d": [n < 80 for n in numbers]})))
    with Workspace() as workspace:
        table = prepare(open_source(postgres.reader, reading, workspace), Preparing())
    assert list(table.identifiers) == ["x"]
