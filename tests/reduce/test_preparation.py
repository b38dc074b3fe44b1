"""Kinds, identifiers, bins, codes and samples."""

import datetime
import math
import random
import uuid
from bisect import bisect_left
from collections import Counter
from contextlib import contextmanager

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import roughsql
from roughsql.api.job import opened
from roughsql.options import Preparing
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace
from roughsql.table import binning, coded, scans
from roughsql.table.codings import Bins, coded_select
from roughsql.table.histogram import Resolution
from roughsql.table.prepare import prepare
from roughsql.table.sample import draw


@contextmanager
def coded_table(bins=None, **columns):
    with opened(pa.table(columns), {}) as (source, _):
        table = prepare(source, Preparing(columns=list(columns)))
        yield coded.code_table(table, binning.Binning.parse(bins))


def cuts(xs, labels, bins=None):
    with coded_table(bins, x=xs, d=labels) as table:
        return list(table.codings[0].cuts)


def mdlp_oracle(pairs):
    """The greatest value on the low side of each cut."""

    def entropy(some):
        shares = [n / len(some) for n in Counter(label for _, label in some).values()]
        return -sum(share * math.log2(share) for share in shares)

    def sides(x):
        return [p for p in pairs if p[0] <= x], [p for p in pairs if p[0] > x]

    def after(x):
        return sum(len(side) * entropy(side) for side in sides(x)) / len(pairs)

    def spread(some):
        return len({label for _, label in some}) * entropy(some)

    values, labels = sorted({x for x, _ in pairs})[:-1], len({label for _, label in pairs})
    if not values or labels == 1:
        return []
    best = min(values, key=lambda x: round(after(x), 9))
    left, right = sides(best)
    delta = math.log2(3**labels - 2) - spread(pairs) + spread(left) + spread(right)
    if entropy(pairs) - after(best) <= (math.log2(len(pairs) - 1) + delta) / len(pairs):
        return []
    return [*mdlp_oracle(left), best, *mdlp_oracle(right)]


@given(rng=st.randoms(use_true_random=True), noise=st.sampled_from([0, 0.1, 0.3, 1]))
def test_mdlp_matches_the_oracle(rng, noise):
    xs = [rng.randrange(60) / 4 for _ in range(150)]
    labels = [rng.randrange(3) if rng.random() < noise else int(x // 4) % 3 for x in xs]
    lows = mdlp_oracle(list(zip(xs, labels, strict=True))) or [sorted(xs)[74]]
    assert cuts(xs, labels) == [(low + min(x for x in xs if x > low)) / 2 for low in lows]


@pytest.mark.parametrize("rows_for_one_scan", [0, 10**6])
def test_a_grid_is_refined_to_the_exact_cut(monkeypatch, rows_for_one_scan):
    monkeypatch.setattr(binning, "FINE", Resolution(exact=20, grid=8))
    monkeypatch.setattr(scans, "FEW_ROWS", rows_for_one_scan)
    rng = random.Random(0)
    xs = [rng.lognormvariate(0, 4) for _ in range(2000)] + [1e300, math.inf, -math.inf]
    [cut] = cuts(xs, [x > 0.37 for x in xs])
    assert all((x > cut) == (x > 0.37) for x in xs)
    quartiles = cuts(xs, [rng.random() < 0.5 for _ in xs], "quantile:4")
    assert [sum(x <= cut for x in xs) for cut in quartiles] == [501, 1002, 1503]


def test_missing_values_take_no_part_in_bins(monkeypatch):
    monkeypatch.setattr(binning, "FINE", Resolution(exact=20, grid=8))
    xs = [x + 0.5 for x in range(100)] + [None] * 300
    assert cuts(xs, [0, 1] * 50 + [2] * 300, "quantile:2") == [50]


def test_equal_widths():
    assert cuts([x / 2 for x in range(25)], [0, 1] * 12 + [0], "width:3") == [4, 8]


@pytest.mark.parametrize("count", [3, 200])
def test_a_value_at_a_cut_belongs_below_it(count):
    rng = random.Random(count)
    points = tuple(sorted(rng.uniform(-5, 5) for _ in range(count)))
    steps = (-math.inf, math.inf)
    xs = [*points, *(math.nextafter(x, to) for x in points for to in steps), *steps, None]
    with Workspace() as workspace:
        engine, coding = workspace.local, {"c": (q.col("x"), Bins(points, missing=True))}
        found = engine.fetch(coded_select(engine, engine.constants(x=xs), coding, q.cols("x")))
    assert {x: code for code, x in found} == {
        x: count + 1 if x is None else bisect_left(points, x) for x in xs
    }


@pytest.mark.parametrize("longest", [5, 1000])
def test_many_values_get_codes_in_sorted_order(monkeypatch, longest):
    monkeypatch.setattr(coded, "LONGEST_DICTIONARY", longest)
    numbers = [n * 7 % 100 for n in range(100)]
    columns = {
        "a": [f"{n:02}" for n in numbers] + [None],
        "b": [n / 3 for n in numbers] + [math.nan],
    }
    with coded_table("none", **columns, d=[0, 1] * 50 + [0]) as table:
        rows = table.table.engine.fetch(table.select([0, 1], q.cols(["v0"])))
    assert {row[-1]: row[:2] for row in rows} == {f"{n:02}": (n, n) for n in numbers} | {
        None: (100, 100)
    }


def test_identifiers_are_set_aside_and_measurements_are_not():
    rng, rows = random.Random(0), range(200)
    scattered = rng.sample(range(10**6), 200)
    columns = {
        "name": [f"n{i}" for i in rows],
        "token": [str(uuid.UUID(int=rng.getrandbits(128))) for _ in rows],
        "counter": [1000.0 + i for i in rows],
        "order_no": scattered,
        "customerKey": scattered,
        "amount_paid": scattered,
        "fraction_id": [i + 0.5 for i in rows],
        "shop_id": [i % 20 for i in rows],
        "day": [datetime.date(2020, 1, 1) + datetime.timedelta(i) for i in rows],
        "same": [1] * 200,
        "nothing": [None] * 200,
        "tags": [[i] for i in rows],
        "d": [i < 90 for i in rows],
    }
    result = roughsql.reduce(pa.table(columns))
    identifiers = ["name", "token", "counter", "order_no", "customerKey"]
    assert result.set_aside == dict.fromkeys(identifiers, "identifier") | {
        "same": "constant",
        "nothing": "empty",
        "tags": "type array can't be grouped",
    }
    assert (result.columns, result.binned["day"]) == (["day"], 2)
    assert roughsql.reduce(pa.table(columns), keep="name", method="gain").columns == ["name"]


def test_integers_too_long_for_a_double_stay_apart():
    table = pa.table({"a": [2**60, 2**60 + 1] * 3, "d": [2**60, 2**60 + 1] * 3})
    assert roughsql.reduce(table).dependency == 1


def test_rows_without_a_decision_are_left_out_and_counted():
    result = roughsql.reduce(pa.table({"a": [0, 1, 0, 1, 7], "d": [0.0, 1.0, math.nan, 1.0, None]}))
    assert (result.rows, result.rows_without_decision, result.granules) == (3, 2, 2)
    assert "2 more have no decision" in " ".join(str(result).split())


def test_a_sample_takes_its_share_of_equal_rows_and_more_of_a_rare_label():
    rng = random.Random(0)
    a = [0] * 20_000 + [rng.randrange(1, 9) for _ in range(20_000)]
    b = [0.5] * 20_000 + [rng.random() for _ in range(20_000)]
    with coded_table(a=a, b=b, d=[0] * 39_900 + [1] * 100) as table:
        sample = draw(table, 1000).table
        rows = sample.engine.fetch(q.select(q.cols(["v0", "y", "w"]), sample.relation))
    assert sum(w for a, _, w in rows if a == 0) == 500
    assert 430 < sum(w for a, y, w in rows if a and not y) < 570
    assert 35 < sample.labels[1].rows < 65


@pytest.mark.parametrize("twin", ["gru\u0308n", "Grün", "grün.", " grün", "\uff47rün"])
def test_categories_that_look_alike_stay_apart_with_a_warning(twin):
    with pytest.warns(UserWarning, match="In 'colour', .* count as different values"):
        result = roughsql.reduce({"colour": ["grün", twin], "d": [0, 1]})
    assert result.dependency == 1
