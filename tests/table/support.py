"""Opens tables for the tests of this folder, and reads their rows back."""

from collections import Counter
from contextlib import contextmanager

import pyarrow as pa

from roughsql.api.job import opened
from roughsql.options import Preparing
from roughsql.sql import syntax as q
from roughsql.table.decision_table import value
from roughsql.table.prepare import prepare
from roughsql.table.survey import survey


def arrow(data):
    return pa.Table.from_pylist(data) if isinstance(data, list) else pa.table(data)


@contextmanager
def prepared(data, **options):
    """`data` is a list of rows or a dictionary of columns."""
    with opened(arrow(data), {}) as (source, _):
        yield prepare(source, Preparing(**options))


@contextmanager
def surveyed(data, rows, seed=0, **options):
    with opened(arrow(data), {}) as (source, _):
        yield survey(source, Preparing(**options), rows, seed)


def weights(table, *others):
    """The weight of each (attributes…, y, others…)."""
    items = [*map(value, table.columns), *q.cols(["y", *others, "w"])]
    found = Counter()
    for *row, w in table.engine.fetch(q.select(items, table.relation)):
        found[tuple(row)] += w
    return found
