"""Every engine draws the same sample, and the same folds, in place where it has scratch tables."""

import pyarrow as pa
import pytest
from engines.backends import orders
from table.support import surveyed, weights

from roughsql.api.job import opened
from roughsql.options import Preparing
from roughsql.table import survey
from roughsql.table.folds import deal


def weighed_orders():
    rows = orders(300).drop_columns(["order_id"])
    rows = pa.concat_tables([rows, rows.slice(0, 100)])
    rows = rows.append_column("share", pa.array([0.25 + i % 3 for i in range(400)]))
    return rows.append_column(
        "shop", pa.array([f"É{i % 30}" if i % 9 else None for i in range(400)])
    )


def facts(found):
    dealt = deal(found.sample, 3, 1)
    table = found.table
    counts = table.labels, table.rows, table.mean, table.attributes, table.scale
    return counts, weights(dealt.table, *table.carried, "fold"), dealt.splits, dealt.efficiency


@pytest.mark.parametrize(
    ("filter_from", "options"),
    [
        (1, {"decision": "outcome", "exclude": "share,shop", "cuts": "price=50"}),
        (10, {"decision": "price", "weight": "share", "group": "shop"}),
        (10, {"decision": "price", "cuts": "price=30,60", "time": "placed", "group": "shop"}),
    ],
)
def test_the_same_sample_and_folds(backend, monkeypatch, filter_from, options):
    monkeypatch.setattr(survey, "FILTER_FROM", filter_from)
    monkeypatch.setattr(survey, "MOST_CLUMPING", 100)
    rows = weighed_orders()
    with surveyed(rows, 200, **options) as found:
        expected = facts(found)
    with opened(backend.reader, {"table": backend.load(rows)}) as (source, _):
        has_scratch = backend.dialect in ("duckdb", "postgres", "spark")
        if has_scratch and ("weight" in options or "time" in options):
            source.engine.keep_rows_in_place()
        found = survey.survey(source, Preparing(**options), 200)
        assert facts(found) == expected
