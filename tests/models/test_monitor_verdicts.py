"""`monitor` sets outcomes against predictions, and says what it couldn't check."""

import math
import random
from dataclasses import replace

import pyarrow as pa
import pytest
from models.test_monitor_alerts import customers, named, rescaled

import roughsql

KINDS = ["tree", "scorecard"]


def drawn(size, seed, row):
    rng = random.Random(seed)
    return pa.Table.from_pylist([row(rng) for _ in range(size)])


def book(rates, mix=(5, 3, 2), size=60_000):
    """Loans of three grades, as counts that have just these rates of default."""
    rows = [
        {"grade": grade, "bad": bad, "n": round(size * part / sum(mix) * share)}
        for grade, rate, part in zip("ABC", rates, mix, strict=True)
        for bad, share in ((1, rate), (0, 1 - rate))
    ]
    return pa.Table.from_pylist(rows)


@pytest.fixture(scope="module")
def fitted():
    return roughsql.fit(customers(3000, 0), exclude="day")


@pytest.mark.parametrize("kind", KINDS)
def test_outcomes_are_set_against_predictions_at_a_low_rate(kind):
    rates = (0.01, 0.02, 0.045)
    model = roughsql.fit(book(rates), "bad", weight="n", model=kind)
    assert model.monitor(book(rates)).verdict == "holds"

    risen = model.monitor(book([1.5 * x for x in rates]))
    [alert] = (x for x in risen.alerts if x.column == "bad")
    assert (risen.verdict, alert.kind) == ("refit", "rate")
    assert (alert.expected, alert.observed) == pytest.approx((0.02, 0.03), abs=5e-4)
    assert risen.quiet_range == pytest.approx([0.016, 0.024], abs=5e-4)

    riskier = model.monitor(book(rates, mix=(2, 3, 5)))  # The model foresees this rise.
    assert (riskier.verdict, named(riskier)) == ("watch", {("spread", "grade", None)})
    assert riskier.predicted_rate == pytest.approx(riskier.observed_rate, rel=0.03)

    hidden = model.monitor(book([x * 2 / 3.05 for x in rates], mix=(2, 3, 5)))
    assert hidden.observed_rate == pytest.approx(hidden.expected_rate, rel=0.01)
    assert (hidden.verdict, "upstream in grade" in hidden.advice) == ("refit", True)


def test_a_rise_by_half_in_an_amount_that_is_mostly_zero():
    def claims(seed, chance):
        def row(rng):
            young = rng.random() < 0.3
            paid = rng.uniform(500, 1500) * (rng.random() < chance * (1 + young))
            return {"young": young, "paid": round(paid, 2)}

        return drawn(60_000, seed, row)

    model = roughsql.fit(claims(0, 0.015), "paid", numeric="paid")
    assert model.monitor(claims(1, 0.015)).verdict == "holds"
    assert ("rate", "paid", None) in named(model.monitor(claims(1, 0.0225)))


def test_a_claimed_r2_that_the_rows_dont_bear_out():
    """The errors are rare and even, so neither the mean nor the mean error tells."""

    def rows(seed, wild):
        def row(rng):
            x, error = rng.randrange(2), rng.choice([-900, 900]) * (rng.random() < wild)
            return {"x": x, "y": 100 * x + rng.gauss(0, 10) + error}

        return drawn(4000, seed, row)

    model = roughsql.fit(rows(0, 0), "y")
    found = model.monitor(rows(1, 0.02))
    [alert] = found.alerts
    assert (found.verdict, alert.kind) == ("refit", "r2")
    assert alert.expected > 0.9 > 0.2 > alert.observed
    assert model.monitor(rows(1, 0.0003)).alerts == []  # One wild row proves nothing.


def leaves(rng):
    return {f"x{k}": round(rng.gauss(0, 1), 2) for k in range(3)} | {"c": f"c{rng.randrange(80)}"}


def steady(rng):
    row = leaves(rng)
    odds = 1.5 * row["x0"] + row["x1"] + math.sin(int(row["c"][1:]))
    return row | {"y": rng.random() < 1 / (1 + math.exp(-odds))}


def skewed(rng):
    row = leaves(rng)
    return row | {"y": round(rng.lognormvariate(3 + row["x0"], 1.5), 2)}


def long_tail(rng):
    town = int(rng.paretovariate(0.3))
    return {"town": f"t{town}", "y": rng.random() < (0.8 if town < 4 else 0.2)}


def class_weights(rng):
    x = rng.gauss(0, 1)
    y = rng.random() < 0.02 * (1 + 4 * (x > 1))
    return {"x": round(x, 2), "w": 25.5 if y else 1.0, "y": y}


@pytest.mark.parametrize(
    ("row", "size", "options"),
    [
        (steady, 60, {"model": "scorecard"}),
        (steady, 1200, {}),
        (skewed, 800, {}),
        (long_tail, 2000, {"nominal": "town"}),
        (class_weights, 2000, {"weight": "w"}),
    ],
)
def test_unchanged_rows_raise_no_alert(row, size, options):
    model = roughsql.fit(drawn(size, 0, row), "y", **options)
    results = [model.monitor(drawn(rows, rows, row)) for rows in (50, 150, 1000, 10_000)]
    assert [x.message for result in results for x in result.alerts] == []
    assert sum(x.observed_share for x in results[-1].columns[0].groups) == pytest.approx(1)


def test_a_person_with_many_rows_counts_for_what_they_tell():
    def visits(people, seed):
        rng, rows = random.Random(seed), []
        for person in range(people):
            age, habit = rng.uniform(20, 70), rng.gauss(0, 2)
            for _ in range(20):
                hour = rng.randrange(24)
                odds = (age - 45) / 6 + habit + 3 * (hour > 11) - 1.5
                y = rng.random() < 1 / (1 + math.exp(-odds))
                rows.append({"person": person, "age": round(age, 1), "hour": hour, "y": y})
        return pa.Table.from_pylist(rows)

    fitted = roughsql.fit(visits(150, 0), "y", group="person", max_rules=6)
    effects = fitted.model.column_effects
    assert (effects["age"], effects["hour"]) == pytest.approx((20, 1), abs=0.4)
    draws = [visits(40, seed) for seed in range(1, 6)]
    assert [fitted.monitor(rows).alerts for rows in draws] == [[]] * 5
    naive = replace(fitted, model=replace(fitted.model, design_effect=1.0, column_effects={}))
    assert sum(bool(naive.monitor(rows).alerts) for rows in draws) >= 4


def test_people_come_in_clumps_even_if_their_outcomes_dont():
    def purchases(people, seed):
        def person(rng):
            age, income = round(rng.uniform(20, 70), 2), round(rng.gauss(5e4, 9e3))
            return {"age": age, "income": income, "region": rng.choice("NESW")}

        rng, rows = random.Random(seed), []
        for own in drawn(people, seed, person).to_pylist() * 10:
            amount = round(rng.uniform(0, 100), 2)
            rows.append(own | {"amount": amount, "y": amount + own["age"] / 10 > 55})
        return pa.Table.from_pylist(rows)

    fitted = roughsql.fit(purchases(200, 0), "y")
    assert fitted.model.column_effects["age"] == pytest.approx(10, abs=1)
    assert [fitted.monitor(purchases(30, seed)).alerts for seed in (1, 2, 3)] == [[]] * 3


@pytest.mark.parametrize("factor", [100, 0.01])
@pytest.mark.parametrize("owing", [0.08, 0.01])
def test_a_change_of_unit_in_amounts_that_are_mostly_zero(owing, factor):
    def accounts(seed, factor):
        def row(rng):
            owed = round(rng.uniform(10, 500)) * (rng.random() < owing)
            return {"owed": owed * factor, "y": rng.random() < (0.9 if owed else 0.05)}

        return drawn(8000, seed, row)

    model = roughsql.fit(accounts(0, 1), "y")
    assert model.monitor(accounts(1, 1)).alerts == []
    assert ("spread", "owed", None) in named(model.monitor(accounts(1, factor)))


def test_too_few_rows_prove_nothing(fitted):
    found = fitted.monitor(customers(8, 1))
    assert (found.verdict, found.alerts) == ("unknown", [])
    assert "too few rows" in found.advice
    asked = int(found.advice.split("about ")[1].split()[0])
    assert fitted.monitor(customers(asked, 1)).verdict == "holds"


def test_it_says_what_it_could_not_check(fitted):
    rows = customers(1000, 1)
    assert fitted.monitor(rows).unchecked == []
    blank = rows.set_column(4, "left", pa.nulls(1000, pa.string()))
    for without in (rows.drop_columns("left"), blank):
        found = fitted.monitor(without)
        assert found.verdict == "unknown"
        assert found.unchecked == ["Rates and quality: these rows have no left."]
        assert found.unchecked[0] in str(found)
    half = fitted.monitor(pa.concat_tables([rows, blank.slice(0, 300)]))
    assert (half.verdict, half.unchecked) == (
        "holds",
        ["The predictions for 300 rows with no left."],
    )
    by_batch = fitted.monitor(rows.append_column("batch", [["a"] * 990 + ["b"] * 10]), by="batch")
    assert by_batch.unchecked == ["Rates and quality in 1 period (b): too few rows have left."]


def test_a_column_is_blamed_only_for_its_own_period(fitted):
    def broken(row):
        changes = {1: rescaled(row) | {"left": None}, 3: {"left": "yes"}}
        return row | changes.get(row["day"].month, {})

    found = fitted.monitor(customers(1500, 1, broken), by="day")
    assert ("spread", "spent", "2024-01") in named(found)
    assert (found.verdict, "2024-03" in found.advice, "spent" in found.advice) == (
        "refit",
        True,
        False,
    )


def test_the_report_and_the_page_open_with_the_verdict(fitted):
    def flipped(row):
        return row | {"left": "no" if row["left"] == "yes" else "yes"}

    results = {
        "holds": fitted.monitor(customers(1000, 1)),
        "watch": fitted.monitor(customers(1000, 1, rescaled).drop_columns("left")),
        "refit": fitted.monitor(customers(1000, 1, flipped)),
        "unknown": fitted.monitor(customers(8, 1)),
    }
    for verdict, result in results.items():
        opening = " ".join(str(result).split()).partition("How the columns moved")[0]
        assert opening.startswith(f"Verdict: {verdict}.") and result.advice in opening
        page = result.to_html()
        assert page.index(f"Verdict: {verdict}.") < page.index("<section")


@pytest.mark.parametrize("kind", KINDS)
def test_a_period_of_harder_rows_asks_for_no_refit(kind):
    def months(hard_rates):
        parts = {"jan": book(rates, (8, 1, 1)), "feb": book(hard_rates, (1, 1, 8), size=6000)}
        return pa.concat_tables(x.append_column("month", [[m] * len(x)]) for m, x in parts.items())

    rates = (0.02, 0.1, 0.45)
    model = roughsql.fit(months(rates), "bad", weight="n", exclude="month", model=kind)
    for by in ("month", "grade"):
        same = model.monitor(months(rates), by=by)
        assert same.verdict != "refit"
        assert min(x.quality.accuracy for x in same.periods) < model.quality.accuracy - 0.2
    assert model.monitor(months((0.02, 0.1, 0.6)), by="month").verdict == "refit"
