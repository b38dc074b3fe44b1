"""Sample first: what the sample holds, and what the whole table still says exactly."""

import random
import re
import statistics
from collections import Counter

import pytest
from table.support import arrow, prepared, surveyed, weights

from roughsql.api.job import opened
from roughsql.options import Preparing
from roughsql.progress import Progress
from roughsql.table import hashing, survey
from roughsql.table.binning import Binning
from roughsql.table.coded import code_table
from roughsql.table.folds import deal


def orders(count, rare=0.02, seed=0):
    rng = random.Random(seed)
    return [
        {
            "amount": round(rng.lognormvariate(3, 1), 4),
            "kind": rng.choice(["a", "b", "c", None]),
            "late": rng.random() < rare,
        }
        for _ in range(count)
    ]


@pytest.fixture(params=["filtered", "grouped"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(survey, "FILTER_FROM", 1 if request.param == "filtered" else 10**9)


def test_a_small_table_is_its_own_sample_and_is_judged_as_by_prepare():
    rows = [
        {"id": place, "same": 1, "long": 2**60 + place % 3} | row
        for place, row in enumerate(orders(200, rare=0.3))
    ]
    with surveyed(rows, 200) as found, prepared(rows) as exact:
        assert found.table.set_aside == {"id": "identifier", "same": "constant"}
        assert found.table.attributes == found.sample.attributes == exact.attributes
        assert weights(found.sample) == weights(found.table) == weights(exact)
        assert not found.table.estimated


@pytest.mark.usefixtures("either_way")
def test_a_rare_label_is_kept_whole_and_no_order_matters():
    rows = orders(6000)
    late, samples = sum(row["late"] for row in rows), []
    for data in (rows, [dict(reversed(row.items())) for row in reversed(rows)]):
        with surveyed(data, 600, decision="late") as found:
            assert [label.rows for label in found.table.labels] == [6000 - late, late]
            assert found.sample.labels[1].rows == late
            assert found.sample.rows == pytest.approx(600, rel=0.12)
            samples.append(weights(found.sample))
            assert samples[-1] <= weights(found.table)
    assert samples[0] == samples[1]
    with surveyed(rows, 600, seed=1) as found:
        common = [row for row in weights(found.sample) & samples[0] if not row[-1]]
        assert len(common) < 80


def test_the_filter_draws_from_a_lattice_as_chance_would():
    """Counters and their remainders are where a linear hash would take all of a kind or none."""
    rows = {"a": [i % 200 for i in range(40_000)], "b": [i // 200 for i in range(40_000)]}
    rows["d"] = [i % 2 for i in range(40_000)]
    for seed in range(3):
        with surveyed(rows, 2000, seed=seed) as found:
            for column in (0, 1):
                counts = Counter(row[column] for row in weights(found.sample).elements())
                spread = statistics.pvariance([counts[value] for value in range(200)])
                assert spread == pytest.approx(10 * 0.95, rel=0.35)


def test_labels_share_the_sample_evenly():
    assert survey.sampling_rates([10, 1000, 100, 500], 310) == [1, 0.1, 1, 0.2]


@pytest.mark.usefixtures("either_way")
def test_a_crowd_of_equal_rows_gets_its_share():
    rows = orders(4000, rare=0) + [{"amount": 0.0, "kind": "z", "late": False}] * 2000
    with surveyed([*rows, rows[0] | {"late": True}], 601) as found:
        assert weights(found.sample)[0, "z", 0] == pytest.approx(200, abs=30)


@pytest.mark.usefixtures("either_way")
def test_repeated_identifiers_still_show():
    rows = [{"user_id": f"u{place // 5}"} | row for place, row in enumerate(orders(5000, 0.5))]
    with surveyed(rows, 1000) as found:
        assert deal(found.sample, 3, 0).table.group.name == "user_id"


@pytest.mark.parametrize(
    ("equal", "rate"), [(3, 0.1), (8, 0.5), (60, 0.1), (60, 0.9), (5000, 0.01)]
)
def test_equal_rows_are_drawn_as_if_one_by_one(equal, rate):
    """Their mean is the binomial's, and their variance never much more."""
    patterns = 1500
    data = {"a": [k % 50 for k in range(patterns)], "b": [k // 50 for k in range(patterns)]}
    data |= {"n": [equal] * patterns, "d": [k % 7 < 3 for k in range(patterns)]}
    with surveyed(data, round(patterns * equal * rate), weight="n") as found:
        drawn = [w for (*_, y), w in weights(found.sample).items() if not y]
        rate = found.sample.labels[0].rows / found.table.labels[0].rows
        counts = drawn + [0] * (found.table.labels[0].rows // equal - len(drawn))
    assert found.sample.rows == pytest.approx(found.table.rows * rate, rel=0.2)
    binomial = equal * rate * (1 - rate)
    assert 0.7 * binomial < statistics.pvariance(counts) < 1.15 * binomial


def test_what_the_sample_never_saw_is_counted_and_not_denied():
    rows = [{"flag": 0, "size": place % 3} | row for place, row in enumerate(orders(5000, 0.5))]
    rows[7] |= {"flag": 1, "size": 70, "kind": "new", "amount": None}
    with surveyed(rows, 100) as found:
        assert found.table.set_aside == {"flag": "constant in the sample"}
        assert found.table.attributes[2].high == 2
        coded = code_table(found.table.only([1, 2]), Binning())
        codes = Counter(row[:2] for row in found.table.engine.fetch(coded.select([0, 1])))
    assert sorted(codes.values()) == sorted(Counter((r["kind"], r["size"]) for r in rows).values())


@pytest.mark.usefixtures("either_way")
def test_a_numbers_mean_is_that_of_all_rows():
    rows = orders(3000)
    with surveyed(rows, 300, decision="amount") as found:
        assert (found.table.rows, found.sample.numeric) == (3000, True)
        assert found.table.mean == pytest.approx(sum(row["amount"] for row in rows) / 3000)
        assert found.sample.rows == pytest.approx(300, rel=0.2)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("options", "scans"), [({}, 2), ({"decision": "amount", "weight": "n"}, 3)]
)
def test_the_source_is_scanned_twice_and_once_more_for_weights(options, scans):
    class Log(Progress):
        def statement(self, sql, seconds):
            ran.append(sql)

    ran, rows = [], [{"n": 0.5 + place % 2} | row for place, row in enumerate(orders(3000))]
    with opened(arrow(rows), {}) as (source, _), source.engine.reporting_to(Log()):
        survey.survey(source, Preparing(**options), 300)
        name = re.search(r"roughsql_\w+", source.engine.sql(source.relation))[0] + " "
    assert sum(name in sql for sql in ran) == scans


def test_a_category_with_one_line_in_the_sample_is_no_identifier():
    data = {"state": [f"s{i % 40}" for i in range(8000)], "d": [i % 40 < 15 for i in range(8000)]}
    with surveyed(data, 800) as found:
        assert (found.table.set_aside, len(weights(found.sample))) == ({}, 40)


def test_rows_that_differ_only_in_late_columns_are_drawn_apart(monkeypatch):
    monkeypatch.setattr(hashing, "CELLS_A_SUM", 2)
    rows = [{"a": 0, "aa": 0} | row for row in orders(2000, rare=0.5)]
    with surveyed(rows, 400) as found:
        assert [label.rows for label in found.sample.labels] == pytest.approx([200, 200], rel=0.2)
