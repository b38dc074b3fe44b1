"""Columns that look like codes or counts."""

import itertools
import random

import pytest
from table.support import surveyed

from roughsql.options import Preparing
from roughsql.table.doubts import Doubts, find_doubts


def doubts(data, rows=None, **options):
    with surveyed(data, rows, **options) as found:
        return find_doubts(found, Preparing(**options))


def test_codes_are_told_from_measurements():
    rng, rows = random.Random(0), range(3000)
    brokers, shares = rng.sample(range(1, 400), 200), [1 / rank for rank in range(1, 201)]
    data = {
        "broker": rng.choices(brokers, shares, k=len(rows)),
        "zip": [10_001 + rng.randrange(40) for _ in rows],
        "nights": [round(rng.lognormvariate(2, 1)) for _ in rows],
        "term": [rng.choice([6, 12, 24, 36, 48, rng.randrange(60)]) for _ in rows],
        "loan": [250 * rng.randrange(1, 90) for _ in rows],
        "d": [rng.random() < 0.5 for _ in rows],
    }
    assert doubts(data) == Doubts(("broker", "zip"), None)
    assert doubts(data, numeric="zip", nominal="broker").codes == ()


@pytest.mark.parametrize(("name", "revenue"), [("households", False), ("n", True)])
def test_a_column_of_counts_is_noticed(name, revenue):
    rng = random.Random(0)
    rows = [
        {"a": a, "b": b, name: rng.randrange(50), "d": d}
        | ({"sum": rng.random()} if revenue else {})
        for a, b, d in itertools.product("pqr", range(4), "xy")
    ]
    assert doubts(rows, decision="d").counts == name
    assert doubts(rows, decision="d", weight=name).counts is None
    assert doubts(rows + rows[:1], decision="d").counts is None
