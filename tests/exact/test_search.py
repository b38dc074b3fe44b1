import random
from functools import cache

import oracle
import pytest
from exact import brute
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from tables import DATASETS, arrow, decision_tables

import roughsql
from roughsql import InputError
from roughsql.progress import Progress
from roughsql.rough.exact import astar, reducts
from roughsql.rough.granules import relation

few = settings(max_examples=10)
ZOO = DATASETS / "zoo.csv"


@st.composite
def problems(draw):
    rows = draw(decision_tables(most_columns=6))
    names = oracle.conditions(rows)
    assume(oracle.positive(rows, names))
    return rows, draw(st.lists(st.sampled_from(names), max_size=1))


def prices_for(names, seed):
    """With zeros, ties, and groups whose discounts differ."""
    rng, prices = random.Random(seed), {}
    for name in names:
        cost = rng.choice([0, 1, 1, 2.5, 7, 20])
        discount = rng.choice([0, cost / 2, cost])
        prices[name] = {
            "cost": cost,
            "discount_cost": discount,
            "group": rng.choice("AB") * rng.randrange(2),
        }
    return prices


def agree_with_brute_force(rows, keep, every, seed=0):
    table, prices = arrow(rows), prices_for(oracle.conditions(rows), seed)
    by_granules = sorted(every, key=lambda reduct: brute.granules(rows, reduct))
    by_cost = sorted(every, key=lambda reduct: brute.cost(prices, reduct))

    listed = roughsql.reducts(table, keep=keep, costs=prices)
    assert (listed.reducts, listed.complete) == (by_cost, True)
    assert listed.core == sorted(set(every[0]).intersection(*every))
    assert listed.granules == [brute.granules(rows, reduct) for reduct in by_cost]
    assert listed.costs == [brute.cost(prices, reduct) for reduct in by_cost]
    for best, options in [
        (every, {"method": "shortest"}),
        (by_granules, {"method": "astar"}),
        (by_cost, {"method": "cheapest", "costs": prices}),
    ]:
        result = roughsql.reduce(table, keep=keep, **options)
        assert (sorted(result.columns), result.optimal) == (best[0], True)
        assert result.columns[: len(keep)] == keep
        assert result.granules == brute.granules(rows, best[0])
        assert result.dependency == oracle.positive(rows, best[0]) / len(rows)


@few
@given(problems(), st.integers(0, 99))
def test_small_tables_agree_with_brute_force(problem, seed):
    rows, keep = problem
    agree_with_brute_force(rows, keep, brute.reducts(rows, keep), seed)


@cache
def tangled(seed):
    """A table with dozens of reducts, and one conflict."""
    rows = brute.random_rows(seed, 24, 10, labels=3)
    rows.append({**rows[0], "d": "other"})
    return rows, brute.reducts(rows)


@pytest.mark.parametrize("seed", [0, 1])
def test_tables_with_many_reducts_agree_with_brute_force(seed):
    rows, every = tangled(seed)
    assert len(every) > 30
    agree_with_brute_force(rows, [], every, seed)


def test_samples_and_tight_memory_change_no_answer(monkeypatch):
    for module in (relation, reducts):
        monkeypatch.setattr(module, "LARGEST_UNSAMPLED", 5)
    monkeypatch.setattr(relation, "SAMPLE_ROWS", 12)
    monkeypatch.setattr(astar, "MOST_OPEN", 2)
    monkeypatch.setattr(astar, "MOST_REMEMBERED", 2)
    rows, every = tangled(0)
    agree_with_brute_force(rows, [], every)
    assert roughsql.reducts(arrow(rows), limit=20).reducts == every[:20]


def test_rows_that_span_several_words():
    rng = random.Random(3)
    rows = brute.random_rows(3, 24, 8)
    copies = {f"b{j:02}": f"a{j % 2:02}" for j in range(40)}
    wide = [{name: row[of] for name, of in copies.items()} | row for row in rows]
    rng.shuffle(wide)
    assert sorted(roughsql.reduce(arrow(wide), method="shortest").columns) == brute.reducts(rows)[0]


@pytest.mark.parametrize("sort", ["size", "granules", "cost"])
def test_a_limit_gives_the_first_of_the_whole_list(sort):
    rows, every = tangled(1)
    options = {"sort": sort, "costs": prices_for(oracle.conditions(rows), 5)}
    whole, first = (roughsql.reducts(arrow(rows), limit=n, **options) for n in (None, 4))
    assert sorted(whole.reducts) == sorted(every)
    assert (first.reducts, first.core) == (whole.reducts[:4], whole.core)
    assert (first.complete, first.stopped_by) == (False, None)


def test_a_limit_that_is_not_reached_is_complete():
    result = roughsql.reducts(DATASETS / "rslrs_table_1.csv", limit=2)
    assert result.reducts == [["a1", "a2", "a6"], ["a1", "a3", "a4", "a6"]]
    assert (result.core, result.complete, result.dependency) == (["a1", "a6"], True, 6 / 8)


def test_zoo():
    every = roughsql.reducts(ZOO)
    assert (len(every.reducts), every.core, every.complete) == (33, ["aquatic", "legs"], True)
    assert len(roughsql.reduce(ZOO, method="shortest").columns) == min(every.sizes) == 5
    assert roughsql.reduce(ZOO, method="astar").granules == min(every.granules) == 20


def test_the_order_of_rows_and_columns_does_not_matter():
    rows, _ = tangled(0)
    turned = [dict(reversed(row.items())) for row in reversed(rows)]
    one, other = (roughsql.reduce(arrow(r), "d", method="astar") for r in (rows, turned))
    assert (one.steps, one.statements, one.rows_fetched) == (
        other.steps,
        other.statements,
        other.rows_fetched,
    )


def test_a_billion_equally_short_reducts():
    rows = [
        {f"{side}{j:02}": int(j == i) for j in range(30) for side in "ab"} | {"d": i < 30}
        for i in range(31)
    ]
    result = roughsql.reducts(arrow(rows), limit=2)
    firsts = [f"a{j:02}" for j in range(30)]
    assert result.reducts == [firsts, [*firsts[:-1], "b29"]]
    assert (result.core, result.complete, result.stopped_by) == ([], False, None)


HARD = brute.random_rows(7, 150, 50, values=2)


@pytest.mark.parametrize(("method", "figure"), [("shortest", len), ("astar", None)])
def test_a_time_limit_gives_a_true_reduct_and_a_bound(method, figure):
    result = roughsql.reduce(arrow(HARD), method=method, time_limit=0.001)
    assert result.optimal is False
    assert brute.is_reduct(HARD, result.columns)
    assert 0 < result.details["lower_bound"] < (len(result.columns) if figure else result.granules)
    assert "Not proven: the time limit" in str(result)


class Interrupter(Progress):
    """Presses Ctrl-C once, when the search has been going for some rounds."""

    def __init__(self, rounds):
        self.rounds = rounds

    def stage(self, text):
        self.rounds -= text.startswith("Searching with")
        if self.rounds == 0:
            self.rounds = -1
            raise KeyboardInterrupt


@pytest.mark.parametrize("rounds", [1, 3])
def test_ctrl_c_gives_true_reducts_and_a_true_bound(rounds):
    rows, every = tangled(0)
    result = roughsql.reduce(arrow(rows), method="astar", progress=Interrupter(rounds))
    assert sorted(result.columns) in every
    assert result.details["lower_bound"] <= min(brute.granules(rows, one) for one in every)
    assert "Ctrl-C" in str(result)
    listed = roughsql.reducts(arrow(rows), progress=Interrupter(rounds))
    assert (listed.complete, listed.stopped_by) == (False, "Ctrl-C")
    assert listed.reducts
    assert all(reduct in every for reduct in listed.reducts)
    assert listed.core == sorted(set(every[0]).intersection(*every))


def test_cheapest_reports_its_saving():
    prices = dict.fromkeys(["a1", "a3", "a4", "a5", "a6"], 1) | {"a2": 5}
    result = roughsql.reduce(DATASETS / "rslrs_table_1.csv", method="cheapest", costs=prices)
    assert (sorted(result.columns), result.cost) == (["a1", "a3", "a4", "a6"], 4)
    assert "a saving of 6 (60.0%)" in str(result)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("a,1\nb,1\nzz,1", "unknown column.*'zz'"),
        ("a,1", "no price for 'b'"),
        ("a,1\nb,1\nb,2", "'b' more than once"),
        ("a,1\nb,-2", "'b' is negative"),
    ],
)
def test_a_bad_cost_file_is_refused_by_name(tmp_path, lines, message):
    (costs := tmp_path / "costs.csv").write_text(f"attribute,cost\n{lines}\n")
    table = {"a": [0, 0, 1], "b": [0, 1, 1], "d": ["x", "y", "x"]}
    with pytest.raises(InputError, match=message):
        roughsql.reduce(table, method="cheapest", costs=costs)
    with pytest.raises(InputError, match=message):
        roughsql.reducts(table, costs=costs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sort": "name"}, "--sort takes"),
        ({"sort": "cost"}, "needs --costs"),
        ({"limit": 0}, "--limit takes"),
        ({"time_limit": 0}, "--time-limit takes"),
        ({"tolerance": 0.1}, "--tolerance doesn't apply"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        roughsql.reducts(ZOO, **options)


def test_no_positive_row_points_to_gain():
    table = {"a": [0, 0, 0, 1, 1, 1], "d": list("xxyyyx")}
    with pytest.raises(InputError, match="--method gain"):
        roughsql.reduce(table, method="shortest")
    with pytest.raises(InputError, match="--method gain"):
        roughsql.reducts(table)


@pytest.mark.parametrize(
    ("lower", "ending"), [(1, "the best reduct found."), (2, "; none has fewer than 2 columns.")]
)
def test_a_lower_bound_is_stated_only_if_it_rules_something_out(monkeypatch, lower, ending):
    def interrupted(known, leaders, deadline):
        with deadline.attempt():
            raise KeyboardInterrupt
        return lower

    monkeypatch.setattr("roughsql.rough.exact.reducts.cheapest_first", interrupted)
    rows = [{"a": i & 1, "b": i >> 1 & 1, "c": i >> 2, "d": i.bit_count() % 2} for i in range(8)]
    table = {name: [row[name] for row in rows] for name in "abcd"}
    assert roughsql.reduce(table, method="shortest").stopped.caution.text.endswith(ending)
