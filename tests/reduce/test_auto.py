"""The default method: its columns, its figures and its doubts."""

import math
import random
import re
from bisect import bisect_left
from collections import defaultdict

import duckdb
import pyarrow as pa
import pytest
from tables import DATASETS, churn

import roughsql
from roughsql import InputError

TRUE = {"plan", "months", "calls"}


@pytest.fixture(scope="module")
def answer():
    return roughsql.reduce(churn())


def test_it_keeps_what_matters_and_names_a_stand_in(answer):
    assert (answer.method, set(answer.columns), answer.exact) == ("auto", TRUE, False)
    assert answer.quality.metric == "auc"
    assert 0.75 < answer.quality.kept == pytest.approx(answer.quality.all, abs=0.01)
    assert sum(driver.importance for driver in answer.drivers) == pytest.approx(1)
    assert {x.column: x.stand_ins for x in answer.drivers if x.stand_ins} == {"months": ["paid"]}
    assert "Add nothing to these: gender, region" in str(answer)


@pytest.mark.parametrize("sample", [None, 600])
def test_groups_part_all_rows_and_their_sql_selects_them(answer, sample):
    rows = churn()
    found = roughsql.reduce(rows, sample=sample) if sample else answer
    assert found.drivers and (found.sample is None) == (sample is None)
    for driver in found.drivers:
        assert sum(group.rows for group in driver.groups) == rows.num_rows
        for group in driver.groups:
            counted = duckdb.from_arrow(rows).filter(group.condition_sql)
            expected = counted.aggregate("count(*), avg((d = 'yes')::INT)").fetchall()[0]
            assert (group.rows, group.rate) == pytest.approx(expected)


def test_order_and_threads_change_nothing(answer):
    rows = churn()
    turned = rows[::-1].select(rows.column_names[::-1])
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.register("t", turned)
        again = roughsql.reduce(connection, "d", table="t")
    assert again.findings == answer.findings


def test_the_report_fits_a_screen_and_keeps_granules_for_verbose(answer):
    text = str(answer)
    assert len(text.splitlines()) <= 40 and "granules" not in text.lower()
    assert text.startswith("Kept 3 of 6 columns for d") and re.search("plan .* monthly", text)
    assert "Granules" in str(roughsql.reduce(DATASETS / "iris.csv", verbose=True))


def test_a_clean_table_gets_a_short_exact_reduct():
    result = roughsql.reduce(DATASETS / "zoo.csv")
    assert result.exact and result.dependency == 1 and len(result.columns) <= 6
    assert "leak" not in str(result)


def test_a_reduct_from_one_fold_of_a_plentiful_sample_is_counted_on_all_rows():
    rng = random.Random(0)
    table = {name: rng.choices(range(3), k=30_000) for name in "abcefghijk"}
    table["d"] = [(a + c) % 3 == 0 for a, c in zip(table["a"], table["c"], strict=True)]
    found = roughsql.reduce(table, sample=12_000)
    assert (sorted(found.columns), found.dependency, found.granules) == (["a", "c"], 1, 9)
    assert "exact reduct" in str(found)


@pytest.mark.parametrize("cuts", [{"x": [20, 35, 50]}, {}])
def test_one_census_counts_groups_and_granules_as_brute_force_does(cuts):
    rng = random.Random(3)
    odd = [35, None, math.nan, math.inf, -math.inf]
    x = [rng.choice(odd) if rng.random() < 0.2 else rng.randrange(700) / 10 for _ in range(6000)]
    kind = rng.choices(["a", "b", None], k=len(x))
    high = [(v is not None and v > 35) + (k == "a") for v, k in zip(x, kind, strict=True)]
    d = [rng.random() < (0, 0.4, 0.9)[n] for n in high]
    rows = pa.table({"x": pa.array(x, pa.float64()), "kind": kind, "d": d})
    found = roughsql.reduce(rows, sample=1500, cuts=cuts)
    assert sorted(found.columns) == ["kind", "x"]

    x = [None if v is None or math.isnan(v) else v for v in x]
    [groups] = (driver.groups for driver in found.drivers if driver.column == "x")
    assert sum(group.rows for group in groups) == len(x)
    for group in groups:
        assert group.rows == len(duckdb.from_arrow(rows).filter(group.condition_sql))
    if cuts:
        granules = defaultdict(list)
        for v, k, label in zip(x, kind, d, strict=True):
            granules[None if v is None else bisect_left(cuts["x"], v), k].append(label)
        positive = sum(len(own) for own in granules.values() if len(set(own)) == 1)
        votes = sum(max(sum(own), len(own) - sum(own)) for own in granules.values())
        assert found.granules == len(granules)
        assert (found.dependency, found.accuracy) == (positive / len(x), votes / len(x))


def test_a_column_that_never_wins_a_vote_is_found():
    rng = random.Random(1)
    rows = {name: rng.choices("ab", (1, 3), k=1500) for name in ("segment", "junk")}
    rows["d"] = [rng.random() < (0.3 if x == "a" else 0.01) for x in rows["segment"]]
    assert roughsql.reduce(rows).columns == ["segment"]
    assert len(roughsql.fit(rows).rules()) == 2


def test_two_numbers_that_matter_by_their_difference_are_found():
    rng = random.Random(0)
    rows = {name: [rng.random() for _ in range(1200)] for name in ("paid", "owed", "j1", "j2")}
    rows["d"] = [abs(a - b) < 0.2 for a, b in zip(rows["paid"], rows["owed"], strict=True)]
    assert set(roughsql.reduce(rows).columns) == {"paid", "owed"}


def test_a_column_of_thousands_of_categories_is_found():
    rng = random.Random(0)
    labels = rng.choices("ab", k=2000)
    rows = {"sku_class": [f"k{n % 2000}" for n in range(8000)], "junk": rng.choices("xyz", k=8000)}
    assert roughsql.reduce(rows | {"d": labels * 4}).columns == ["sku_class"]


def test_copies_and_repeated_people_do_not_make_a_signal():
    rng = random.Random(0)
    rows = pa.table({f"x{j}": [rng.random() for _ in range(250)] for j in range(4)})
    copied = pa.concat_tables([rows.append_column("d", [rng.choices("ab", k=250)])] * 3)
    result = roughsql.reduce(copied)
    assert result.signal is False and result.quality.interval[0] <= 0.5
    assert "67% of the rows repeat another" in str(result)
    visits = copied.add_column(0, "spent", [[rng.random() for _ in range(750)]])
    visits = visits.add_column(0, "who", [[f"p{n % 250}" for n in range(750)]])
    assert roughsql.reduce(visits, group="who").signal is False
    assert roughsql.evaluate(visits, group="who", folds=3).auc < 0.6


def test_a_leak_is_named_with_the_answer_without_it():
    rows = churn()
    status = ["closed" if label == "yes" else "open" for label in rows["d"].to_pylist()]
    result = roughsql.reduce(rows.add_column(0, "account", [status]))
    assert result.suspects == [{"kind": "giveaway", "columns": ["account"], "accuracy": 1}]
    assert set(result.without_leak.columns) == TRUE
    assert str(result).startswith("Likely leak. account alone gives d away")


def test_counts_get_a_hint_and_then_their_columns():
    cells = [(a, b, d) for a in "pqr" for b in "stu" for d in "ny"]
    weights = [
        60 + 9 * place + 150 * ((a == "p") == (d == "y")) for place, (a, _, d) in enumerate(cells)
    ]
    rows = dict(zip("abd", map(list, zip(*cells, strict=True)), strict=True)) | {"Freq": weights}
    assert "pass --weight Freq" in str(roughsql.reduce(rows, "d"))
    assert roughsql.reduce(rows, "d", weight="Freq").columns == ["a"]


def test_a_cap_keeps_the_best_columns(answer):
    capped = roughsql.reduce(churn(), max_columns=1, label="no")
    assert capped.columns == answer.columns[:1]
    assert 0.6 < capped.quality.kept < capped.quality.all - 0.02
    assert (
        capped.rate == pytest.approx(1 - answer.rate) and "add nothing" not in str(capped).lower()
    )


def test_a_budget_buys_the_cheap_stand_in():
    costs = {"plan": 5, "months": 100, "paid": 1, "calls": 20, "gender": 1, "region": 1}
    result = roughsql.reduce(churn(1200), costs=costs, budget=10)
    assert (set(result.columns), result.cost) == ({"plan", "paid"}, 6)
    for cheaper, dearer in zip(result.frontier, result.frontier[1:], strict=False):
        assert cheaper.cost < dearer.cost == sum(map(costs.get, dearer.columns))
        assert cheaper.quality < dearer.quality
    assert len(result.frontier) >= 3


def test_a_capped_answer_does_not_claim_that_nothing_else_helps():
    assert "within the cap" in roughsql.reduce(churn(300), max_columns=1).stopped


def test_one_wild_number_does_not_decide_the_answer():
    rng = random.Random(0)
    rows = {name: [rng.random() for _ in range(600)] for name in ("size", "j1", "j2")}
    revenue = [100 * x + rng.gauss(0, 10) for x in rows["size"]]
    result = roughsql.reduce(rows | {"revenue": [1e9, *revenue[1:]]})
    assert (result.columns, result.quality.metric, result.dependency) == (["size"], "r2", None)
    assert result.mean == pytest.approx(math.fsum([1e9, *revenue[1:]]) / 600)
    assert "in 1 row of those held out" in result.notes[0] and "R² is 0.8" in result.notes[0]


@pytest.mark.parametrize(
    ("options", "method"),
    [({"tolerance": 0.02}, "gain"), ({"sample": "all"}, "auto")],
)
def test_an_option_of_exact_reducts_asks_for_gain(options, method):
    assert roughsql.reduce(DATASETS / "rslrs_table_3.csv", **options).method == method


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 3}, "needs --costs"),
        ({"method": "auto", "tolerance": 0.1}, "--tolerance doesn't apply"),
        ({"method": "gain", "max_columns": 2}, "--max-columns doesn't apply"),
        ({"keep": "A,B", "max_columns": 1}, "--keep names 2"),
        ({"label": "maybe"}, "label"),
        ({"costs": {"A": 1, "B": 2, "C": 3}}, "--method cheapest"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        roughsql.reduce(DATASETS / "rslrs_table_3.csv", **options)


def test_a_sample_that_happens_to_be_empty_is_refused():
    """A sample of about one row is empty for one table in three."""
    messages = []
    for count in range(20, 32):
        rows = [{"a": f"k{n % 7}", "x": n % 5 + count, "d": n % 2} for n in range(count)]
        try:
            roughsql.reduce(pa.Table.from_pylist(rows), sample=1)
        except InputError as error:
            messages.append(str(error))
    assert any("drew no rows" in message for message in messages)


def flags(rows, seed, effects):
    rng = random.Random(seed)
    table = {f"c{j}": rng.choices((0, 1), k=rows) for j in range(len(effects))}
    totals = (
        sum(map(math.prod, zip(row, effects, strict=True)))
        for row in zip(*table.values(), strict=True)
    )
    return table | {"d": [total + rng.gauss(0, 1) > sum(effects) / 2 for total in totals]}


def test_no_fold_breaks_the_cap_or_the_budget():
    table, costs = flags(120, 0, [1, 0.9, 0.8, 0]), {"c0": 100, "c1": 1, "c2": 1, "c3": 1}
    capped = roughsql.evaluate(table, max_columns=1, folds=3)
    assert 0 < sum(capped.columns.values()) <= 3
    priced = roughsql.evaluate(table, costs=costs, budget=5, folds=3)
    assert priced.columns and "c0" not in priced.columns


def test_a_leak_is_named_though_the_budget_buys_nothing_else():
    table = flags(400, 0, [2, 0])
    found = roughsql.reduce(
        table | {"copy": table["d"]}, "d", costs={"c0": 5, "c1": 5, "copy": 1}, budget=2
    )
    assert (found.columns, found.without_leak.columns) == (["copy"], ["c0"])


def test_an_outcome_too_large_to_square_is_refused():
    with pytest.raises(InputError, match="too large"):
        roughsql.reduce({"x": list("ab" * 30), "y": [(n + 0.5) * 1e155 for n in range(60)]})


@pytest.mark.parametrize("rows", [300, 1500])
def test_of_two_columns_that_say_the_same_one_is_kept(rows):
    table = flags(rows, 1, [1.5, 0.9, 0])
    found = roughsql.reduce({"twin": ["pq"[x] for x in table["c0"]]} | table)
    assert len(found.columns) == 2 and "c1" in found.columns and found.drivers[0].stand_ins
