"""`compare` adds up on every engine, and each segment's SQL gives its rows there."""

import pytest
from compare.by_hand import check_against_sql, eventful

import roughsql


def test_a_ratio_by_month_with_customers(backend):
    rows = eventful(1200)
    rows = rows.append_column("customer", [[n // 2 for n in range(len(rows))]])
    options = {"by": "day", "weight": "visits", "group": "customer", "limit": 3}
    table = backend.load(rows.drop_columns(["bought", "quarter"]))
    found = roughsql.compare(backend.reader, "spend", table=table, **options)
    check_against_sql(found, backend.select, table, "spend", "visits")
    expected = roughsql.compare(rows, "spend", exclude="bought,quarter", **options)
    assert [x.one_period for x in found.segments] == [True, False, False]
    errors = [x.error for x in expected.segments]
    assert [x.error for x in found.segments] == pytest.approx(errors, rel=1e-3)
