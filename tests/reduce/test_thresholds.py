"""The paths for large tables, reached on small ones by lowering the thresholds of speed."""

import math
import random
from bisect import bisect_left

import numpy as np
import oracle
import pytest
from exact import brute
from hypothesis import assume, given, settings
from tables import arrow, decision_tables

import roughsql
from roughsql.progress import Progress

GRANULES = {
    "rough.granules.relation.FEW_WORDS": 0,
    "rough.granules.bitmasks.MOST_VALUES": 3,
    "rough.granules.boundary.FEWEST_ROWS_FOR_CHUNKS": 0,
    "rough.granules.boundary.FEWEST_ROWS_FOR_MASKS": 0,
    "rough.granules.boundary.FEWEST_ROWS_TO_SHRINK": 0,
    "rough.granules.boundary.GROUPS_A_STATEMENT": 400,
    "rough.granules.boundary.ROWS_A_CHUNK_GROUP": 1,
    "rough.granules.counts.GROUPS_A_STATEMENT": 400,
    "rough.granules.counts.WORTH_NARROWING": 0,
    "rough.granules.prefixes.FEWEST_ROWS_FOR_EXCEPTIONS": 0,
    "rough.granules.prefixes.MOST_EXCEPTIONS": 10,
    "rough.granules.prefixes.ROWS_A_RULE": 2,
    "rough.granules.prefixes.WORTH_HALVING": 0,
    "rough.granules.splits.FEWEST_ROWS_FOR_SCANS": 250,
    "rough.granules.suspects.COLUMNS_A_STATEMENT": 2,
    "rough.greedy.forward.MANY_ROWS": 0,
    "rough.greedy.method.MANY_ROWS": 0,
    "rough.greedy.removal.ROWS_A_MIXED_GRANULE": 20,
    "rough.greedy.removal.SMALL": 0,
}
CLAUSES = {
    "rough.granules.clauses.GROUPS_A_STATEMENT": 400,
    "rough.exact.cheapest.AT_ONCE_SECONDS": 1e-9,
    "rough.exact.hitting.CLAUSES_TO_COMPARE": 1,
    "rough.exact.hitting.NODES_BETWEEN_PAUSES": 50,
    "rough.granules.clauses.CLAUSES_A_FETCH": 8,
    "rough.exact.implicit.MOST_CLAUSES": 24,
    "rough.granules.relation.ROWS_A_BATCH": 400,
}
NEIGHBORHOODS = {
    "rough.neighborhoods.blocks.WORTH_SCREENING": 0,
    "rough.neighborhoods.distances.THREADED_POINTS": 100,
    "rough.neighborhoods.distances.TILE_CELLS": 2000,
    "rough.neighborhoods.pairs.NEW_PAIRS": 1,
    "rough.neighborhoods.models.SIDE_BY_SIDE": 0,
}


def lowered(thresholds, function, *arguments, **options):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in thresholds.items():
            patch.setattr(f"roughsql.{name}", value)
        return function(*arguments, **options)


def noisy(seed, rows=400, columns=9, values=4):
    """Two columns decide all but a few rows, some of which conflict."""
    rng = random.Random(seed)
    table = [
        {f"a{j:02}": rng.randrange(2 + j % (values - 1)) for j in range(columns)}
        for _ in range(rows)
    ]
    table += [dict(row) for row in table[:20]]
    for row in table:
        row["d"] = rng.randrange(3) if rng.random() < 0.06 else (row["a01"] + row["a02"]) % 3
    return table


def assert_exact(result, rows, method):
    order, kept = [step.column for step in result.steps], set(result.columns)
    for end, step in enumerate(result.steps, 1):
        assert step.granules == len(oracle.granules(rows, order[:end]))
        assert step.dependency == oracle.positive(rows, order[:end]) / len(rows)
        assert step.accuracy == oracle.votes(rows, order[:end]) / len(rows)
    wanted = oracle.kept_counts(rows, oracle.conditions(rows), method)
    expected = set(order)
    for name in reversed(order):
        if oracle.kept_counts(rows, expected - {name}, method) == wanted:
            expected.remove(name)
    assert kept == expected
    assert oracle.kept_counts(rows, kept, method) == wanted
    assert result.granules == (len(oracle.granules(rows, kept)) if kept else 0)


@pytest.mark.parametrize("method", ["gain", "rslrs"])
@settings(max_examples=8)
@given(rows=decision_tables())
def test_forward_methods_on_odd_tables(method, rows):
    names = oracle.conditions(rows)
    assume(oracle.positive(rows, names))
    result = lowered(GRANULES, roughsql.reduce, arrow(rows), method=method, columns=names)
    assert [step.column for step in result.steps] == oracle.forward_order(rows, method)
    assert_exact(result, rows, method)


class Statements(Progress):
    def __init__(self):
        self.sql = ""

    def statement(self, sql, seconds):
        self.sql += sql


@pytest.mark.parametrize(
    ("method", "sample", "paths"),
    [
        ("gain", 60, ["commonest", "LAG("]),
        ("entropy", "all", ["commonest", "0 AS chunk"]),
        ("quickreduct", None, ["once0"]),
        ("rslrs", None, ["once0"]),
    ],
)
def test_forward_methods_on_a_noisy_table(method, sample, paths):
    rows, seen = noisy(1), Statements()
    options = {"method": method, "sample": sample}
    result = lowered(GRANULES, roughsql.reduce, arrow(rows), progress=seen, **options)
    assert [path for path in paths if path not in seen.sql] == []
    assert_exact(result, rows, method)
    assert result.steps == roughsql.reduce(arrow(rows), **options).steps


def test_an_order_that_spans_several_words(monkeypatch):
    monkeypatch.setattr("roughsql.rough.granules.layout.WORD_BITS", 5)
    rows = noisy(2, columns=12, values=6)
    result = lowered(GRANULES, roughsql.reduce, arrow(rows), method="gain", sample=100)
    assert_exact(result, rows, "gain")


def test_a_tolerance():
    options = {"method": "gain", "tolerance": 0.02, "sample": 80}
    plain = roughsql.reduce(arrow(noisy(3)), **options)
    tuned = lowered(GRANULES, roughsql.reduce, arrow(noisy(3)), **options)
    assert (tuned.steps, tuned.columns) == (plain.steps, plain.columns)


def test_check():
    rows = [row | {"twin": row["a02"] * 2} for row in noisy(4, rows=100)]
    plain, tuned = (
        roughsql.check(arrow(rows), "d"),
        lowered(GRANULES, roughsql.check, arrow(rows), "d"),
    )
    names, full = set(oracle.conditions(rows)), oracle.positive(rows, oracle.conditions(rows))
    assert tuned.core == sorted(n for n in names if oracle.positive(rows, names - {n}) < full)
    assert tuned.suspects == plain.suspects != []


def test_an_exact_search_that_forgets_clauses():
    rows = brute.random_rows(0, 24, 9, labels=3)
    every = brute.reducts(rows)
    listed = lowered(CLAUSES, roughsql.reducts, arrow(rows), time_limit=6)
    assert (listed.reducts, listed.complete) == (every, True)
    shortest = lowered(CLAUSES, roughsql.reduce, arrow(rows), method="shortest", time_limit=6)
    assert (sorted(shortest.columns), shortest.optimal) == (every[0], True)


@pytest.mark.parametrize("method", ["nrs", "vpnrs", "nmcbrs", "shortest"])
def test_neighborhoods(method):
    cells = np.random.default_rng(0).random((4, 110)).round(2)
    table = dict(zip("abcd", cells, strict=True)) | {"y": cells[0] + cells[1] * cells[2] > 0.7}
    plain = roughsql.reduce(table, method=method, delta=0.15)
    tuned = lowered(NEIGHBORHOODS, roughsql.reduce, table, method=method, delta=0.15)
    assert (tuned.steps, tuned.columns) == (plain.steps, plain.columns)


@pytest.mark.parametrize("thresholds", [{"MOST_JOINS": 0}, {"MOST_JOINS": 1, "LONGEST_SEARCH": 35}])
def test_more_long_dictionaries_than_joins(thresholds):
    rng, seen = random.Random(0), Statements()
    rows = [
        {f"a{j}": rng.choice([None, *(f"v{n}" for n in range(30 + 5 * j))]) for j in range(4)}
        | {"d": rng.choice("pq")}
        for _ in range(150)
    ]
    thresholds = {f"table.codings.{name}": value for name, value in thresholds.items()}
    result = lowered(thresholds, roughsql.reduce, arrow(rows), method="rslrs", progress=seen)
    assert "list_position" in seen.sql.lower()
    assert [step.column for step in result.steps] == oracle.forward_order(rows, "rslrs")
    assert_exact(result, rows, "rslrs")


@pytest.mark.parametrize("seed", range(3))
def test_many_cuts_are_found_through_a_grid(seed):
    rng, seen = random.Random(seed), Statements()
    cuts = sorted({round(rng.uniform(-50, 50), 1) for _ in range(60)})
    beside = [math.nextafter(cut, way) for cut in cuts for way in (-math.inf, math.inf)]
    values = [*cuts, *beside, -1e308, 1e308, -math.inf, math.inf]
    table = {"x": [*values, None], "d": [*(f"bin {bisect_left(cuts, x)}" for x in values), "none"]}
    options = {"method": "gain", "cuts": {"x": cuts}}
    result = roughsql.reduce(table, progress=seen, **options)
    assert "slot" in seen.sql
    assert (result.dependency, result.granules) == (1, len(cuts) + 2)
    halved = lowered({"table.cut_grid.FEWEST_CUTS": 1000}, roughsql.reduce, table, **options)
    assert halved.steps == result.steps


@pytest.mark.parametrize("bins", ["mdlp", "quantile:3"])
def test_a_coarse_histogram_is_refined_to_the_same_cuts(bins):
    rng = random.Random(0)
    values = [rng.lognormvariate(0, 2) for _ in range(900)]
    table = {"x": values, "d": ["low" if x < 0.3 else "mid" if x < 9 else "high" for x in values]}
    options = {"method": "gain", "full": True, "bins": bins}
    coarse = lowered({"table.binning.WIDE": 0}, roughsql.fit, table, **options)
    assert coarse.export() == roughsql.fit(table, **options).export()


@pytest.mark.parametrize("spell", ["it's \"é\\{}".format, int, lambda n: n * 10**17, float])
def test_long_lists_of_categories_are_hashed_to_the_same_end(spell):
    rng = random.Random(0)
    kinds = rng.choices([None, *range(-4, 20)], k=900)
    table = {
        "kind": [kind if kind is None else spell(kind) for kind in kinds],
        "d": [rng.random() < (0.9 if (kind or 0) % 3 else 0.1) for kind in kinds],
    }

    def answers():
        model = roughsql.fit(table, nominal=["kind"], sample=500)
        drivers = roughsql.reduce(table, nominal=["kind"], sample=500).drivers
        return drivers, model.export(), model.rules().to_arrow(), model.predict(table)

    plain = answers()
    assert plain[0] and lowered({"sql.engines.duckdb.engine.LONGEST_IN": 1}, answers) == plain
