"""The neighborhood methods as users call them."""

import math
import random
import subprocess
import sys

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from neighborhoods.brute import MODELS, deltas, points, quick, tables
from sklearn.datasets import load_wine

import roughsql
from roughsql import InputError
from roughsql.api.job import opened
from roughsql.options import Preparing
from roughsql.rough.neighborhood_search.folds import spaces
from roughsql.rough.neighborhoods import rows
from roughsql.rough.neighborhoods.radius import choose_delta
from roughsql.sklearn import ReductSelector
from roughsql.table.folds import deal
from roughsql.table.prepare import prepare

WINE = load_wine(as_frame=True).frame
SMALL = pa.table({"a": [0.0, 0.1, 0.9, 1.0], "b": [0.0, 0.1, 0.9, 1.0], "y": list("AABB")})


def varied(table):
    return all(len(set(column)) > 1 for column in zip(*table.cells, strict=True))


@quick(30)
@given(tables().filter(varied), deltas, st.sampled_from(MODELS))
def test_reduce_counts_what_the_definition_counts(table, delta, method):
    options = {"method": method, "delta": delta, "columns": table.names}
    full = table.count(method, table.columns, delta)
    if not full:
        with pytest.raises(InputError, match="no row is positive"):
            roughsql.reduce(pa.table(table.frame()), **options)
        return
    result = roughsql.reduce(pa.table(table.frame()), **options)
    kept = [table.names.index(name) for name in result.columns]
    assert result.full_dependency == full / result.rows
    assert result.dependency == table.count(method, kept, delta) / result.rows


@quick(15)
@given(tables().filter(varied), deltas)
def test_neighborhoods_and_blocks_match_the_definition(table, delta):
    frame, options = pa.table(table.frame()), {"delta": delta, "columns": table.names}
    expected = table.neighborhoods(table.columns, delta)
    assert roughsql.neighbors(frame, **options) == dict(enumerate(map(sorted, expected)))
    blocks = roughsql.consistent_blocks(frame, **options)
    assert sorted(blocks) == sorted(map(sorted, table.blocks(table.columns, delta)))


def test_rows_are_named_by_key_or_by_their_place_in_the_file(tmp_path):
    path = tmp_path / "example.csv"
    path.write_text("row,v,y\nx1,4,A\nx2,6,B\nx0,4,\nx3,2,A\nx4,12,B\nx5,2.5,A\n")
    blocks = [["x1", "x3", "x5"], ["x1", "x2"], ["x4"]]
    assert roughsql.consistent_blocks(path, delta=0.2, key="row") == blocks
    assert roughsql.neighbors(path, delta=0.2, columns="v")[3] == [0, 3, 5]
    with pytest.raises(InputError, match="different value in every row"):
        roughsql.neighbors(SMALL.append_column("k", [[1, 1, 2, 3]]), "y", key="k")


def test_infinities_and_missing_values_are_values_of_their_own():
    cells = [-1.7e308, 1.7e308, 1.6e308, math.inf, math.inf, -math.inf, None, math.nan]
    table = pa.table({"v": cells, "y": list("ABABABAB")})
    assert roughsql.consistent_blocks(table, delta=0.9) == [[1, 2], [3, 4], [6, 7], [0], [5]]
    assert roughsql.consistent_blocks(table, delta=1) == [list(range(8))]


@pytest.mark.parametrize("method", [*MODELS, "shortest"])
def test_order_of_rows_and_columns_does_not_matter_and_the_named_delta_repeats_the_run(method):
    first = roughsql.reduce(WINE, "target", method=method, delta="auto")
    shuffled = WINE.sample(frac=1, random_state=1)[random.Random(1).sample([*WINE], 14)]
    again = roughsql.reduce(shuffled, "target", method=method, delta=first.to_dict()["delta"])
    assert again.steps == first.steps
    assert "δ = 0.13 (auto)" in str(first)


def test_auto_delta_is_a_fifth_of_the_median_distance_to_another_label():
    space = points([[0], [0], [0.1], [0.3], [0.6], [1]], list("ABBAAB"))
    assert choose_delta(space) == 0.06  # The distances above 0 are 0.1, 0.2, 0.4 and 0.4.
    assert choose_delta(points([[3] * 9, [4] * 9], list("AB"))) == 0.5


def test_cheapest_reports_group_costs_and_the_saving(tmp_path):
    table = pa.table({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "c": [0, 1, 1, 0], "y": list("ABBA")})
    costs = tmp_path / "costs.csv"
    costs.write_text(
        "attribute,cost,discount_cost,group,delay\na,7.27,0.1,G,x\nb,7.27,0.1,G,x\nc,9,9,,x\n"
    )
    result = roughsql.reduce(table, method="cheapest", delta=0.1, costs=costs)
    assert (result.columns, result.cost, result.optimal) == (["a", "b"], 7.37, True)
    assert result.to_dict()["full_cost"] == 16.37
    assert "a saving of 9 (55.0%)" in str(result)
    plain = {"a": 7.27, "b": 7.27, "c": 9}
    assert roughsql.reduce(table, method="cheapest", delta=0.1, costs=plain).columns == ["c"]
    assert roughsql.reduce(table, method="test-cost", costs=plain, keep="a").cost == 14.54


def test_an_unfinished_search_is_not_called_optimal():
    result = roughsql.reduce(WINE, method="shortest", delta=0.2, time_limit=1e-9)
    assert (result.optimal, result.dependency) == (False, 1)
    assert "Not proven: the time limit" in str(result)


def test_a_column_that_only_follows_the_commonest_label_is_pointed_out():
    cells = [(a, b, "A") for a in (0, 1) for b in (0, 1) for _ in range(8 if a == b else 40)]
    cells += [(0, 0, "B"), (1, 1, "B")]
    table = pa.table(list(zip(*cells, strict=True)), names=["a", "b", "y"])
    assert "All the certain rows have one label" in str(roughsql.reduce(table, method="vpnrs"))


def priced(**columns):
    return {"method": "test-cost", "costs": pa.table(columns)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "nrs", "delta": 3}, "no row is positive.*auto picks 0.24"),
        ({"method": "nrs", "delta": -1}, "--delta takes"),
        ({"method": "nrs", "delta": "nan"}, "--delta takes"),
        ({"method": "nrs", "beta": 0.8}, "--beta doesn't apply"),
        ({"method": "nrs", "bins": "none"}, "--bins doesn't apply"),
        ({"method": "vpnrs", "beta": 0.5}, "--beta takes"),
        ({"method": "nmcbrs", "time_limit": 0}, "--time-limit takes"),
        ({"method": "nmcbrs", "time_limit": 1e-9}, "clique search reached its time limit"),
        ({"method": "test-cost"}, "needs --costs"),
        ({"method": "test-cost", "costs": {"a": 1, "b": 1}, "rho": -1}, "--rho takes"),
        (priced(attribute=["a"], cost=[1]), "no price for 'b'"),
        (priced(attribute=["a", "b", "z"], cost=[1, 1, 1]), "no column 'z'"),
        (priced(attribute=["a", "b", "a"], cost=[1, 1, 1]), "'a' more than once"),
        (priced(attribute=["a", "b"], cost=[1, -1]), "cost of 'b' is negative"),
        (priced(attribute=["a", "b"], cost=["1", "free"]), "cost of 'b' is 'free'"),
        (priced(attribute=["a", "b"], cost=[1, None]), "cost of 'b' is missing"),
        (priced(attribute=["a", "b"], cost=[1, 1], discount_cost=[1, 2]), "'b' is above its cost"),
        (priced(name=["a", "b"], cost=[1, 1]), "columns attribute and cost"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        roughsql.reduce(SMALL, **options)


def test_an_excluded_column_may_be_priced():
    result = roughsql.reduce(SMALL, method="test-cost", costs={"a": 0, "b": 2}, exclude="a")
    assert (result.columns, result.cost) == (["b"], 2)


def test_the_row_limit_counts_distinct_rows():
    def table(values):
        return duckdb.sql(f"SELECT i % {values} / 7 AS v, i % {values} < 9 FROM range(30000) t(i)")

    with pytest.raises(InputError, match=r"30,000 distinct rows.*20,000.*nrs.*gain"):
        roughsql.reduce(table(30_000), method="nmcbrs")
    assert roughsql.reduce(table(20), method="nmcbrs", delta=0.01).dependency == 1


def test_too_long_an_answer_is_refused(monkeypatch):
    monkeypatch.setattr(rows, "MOST_MEMBERS", 1000)
    with pytest.raises(InputError, match="more than 1,000 rows"):
        roughsql.neighbors(WINE, delta=1)


def split(columns, folds, **options):
    with opened(pa.table(columns), {}) as (source, _):
        return list(spaces(deal(prepare(source, Preparing("y", **options)), folds)))


def test_folds_are_stratified_and_scaled_by_their_training_rows():
    row = np.arange(60)
    folds = split({"a": row / 7, "b": np.array(list("pqr"))[row % 3], "y": row % 15 < 5}, 10)
    assert len(folds) == 10
    for training, held in folds:
        assert np.bincount(held.labels, held.weights).tolist() == [4, 2]
        assert training.rows == 54
        assert set(training.coordinates[:, 1]) == {3, 4, 5}
    folds = split({"a": [0, 0.1, 0.2, 1], "y": list("ABAB")}, 4)
    assert all(np.ptp(training.coordinates) == 1 for training, _ in folds)
    assert max(held.coordinates.max() for _, held in folds) == 2


def test_a_row_is_not_scored_by_its_own_copies():
    random = np.random.default_rng(0)
    noise = {f"x{column}": random.random(80) for column in range(4)} | {"y": [0, 1] * 40}
    thrice = pa.concat_tables([pa.table(noise)] * 3)
    assert roughsql.evaluate(thrice, method="nrs", folds=4).accuracy < 0.65


def test_importing_the_package_does_not_load_numpy():
    code = "import sys, roughsql; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@quick(12)
@given(tables().filter(varied), deltas, st.sampled_from(MODELS))
def test_check_gives_the_models_regions_and_boundary_rows(tmp_path_factory, table, delta, method):
    path = tmp_path_factory.mktemp("check") / "boundary.parquet"
    frame = pa.table({"id": table.rows, **table.frame()})
    result = roughsql.check(frame, method=method, delta=delta, columns=table.names, output=path)
    found = list(zip(table.labels, table.upper(method, table.columns, delta), strict=True))
    assert [(one.lower, one.upper) for one in result.approximations] == [
        (
            sum(own == label and positive for own, (positive, _) in found),
            sum(label in upper for _, (_, upper) in found),
        )
        for label in sorted(set(table.labels))
    ]
    without = {
        n: table.count(method, {*table.columns} - {c}, delta) for c, n in enumerate(table.names)
    }
    assert result.core == [name for name, count in without.items() if count < result.positive]
    boundary = [row for row, (_, (positive, _)) in enumerate(found) if not positive]
    assert pq.read_table(path)["id"].to_pylist() == boundary


@pytest.mark.parametrize("options", [{"method": "gain"}, {"delta": 0.1}])
def test_check_takes_only_neighborhood_models(options):
    with pytest.raises(InputError, match="set --method to one of nrs"):
        roughsql.check(SMALL, **options)


def test_evaluate_fit_and_the_selector_use_the_chosen_columns():
    chosen = set(roughsql.reduce(WINE, method="nrs").columns)
    selector = ReductSelector(method="nrs").fit(WINE.iloc[:, :-1], WINE["target"])
    assert set(selector.get_feature_names_out()) == chosen
    assert set(roughsql.fit(WINE, method="nrs").columns) <= chosen
    assert roughsql.evaluate(WINE, method="nrs", folds=3).accuracy > 0.88


def test_evaluate_finds_no_skill_in_noise():
    random = np.random.default_rng(0)
    noise = {f"x{column}": random.random(90) for column in range(30)}
    table = pa.table({**noise, "y": [0, 1] * 45})
    assert roughsql.evaluate(table, method="nrs", folds=3).accuracy < 0.62
