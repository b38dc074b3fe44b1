"""Noise is never a clear signal, however its rows repeat, and the report says what it could see."""

import random
import re

import pyarrow as pa
import pytest
from pyarrow import csv
from tables import DATASETS

import roughsql

both = pytest.mark.parametrize("model", ["tree", "scorecard"])


def coins(rng, rows, chance=0.5):
    return [int(rng.random() < chance) for _ in range(rows)]


def test_a_sample_of_patterns_that_each_have_a_few_rows_holds_no_signal():
    rng = random.Random(0)
    table = {f"c{size}": rng.choices("abcdefghi"[:size], k=30_000) for size in (9, 8, 7, 5, 2)}
    table["d"] = coins(rng, 30_000, 0.3)
    assert roughsql.reduce(table, sample=3000).evidence == "none"
    assert roughsql.fit(table, sample=3000).columns == []
    assert not any(x.beats_shuffled for x in roughsql.rank(table, sample=3000).ranking)


def test_a_sample_of_recurring_patterns_keeps_only_the_column_that_matters():
    rng = random.Random(0)
    table = {f"f{j}": coins(rng, 20_000) for j in range(9)}
    table["d"] = [x ^ flip for x, flip in zip(table["f4"], coins(rng, 20_000, 0.1), strict=True)]
    assert roughsql.reduce(table, sample=3000).columns == ["f4"]


@both
def test_a_skewed_number_gains_nothing_from_moving_off_its_median(model):
    rng = random.Random(0)
    table = {name: rng.choices("abc", k=3000) for name in "xz"}
    table["d"] = [rng.lognormvariate(0, 1.2) for _ in range(3000)]
    found = roughsql.fit(table, model=model)
    assert (found.evidence, found.columns) == ("none", [])
    [predicted] = set(found.predict(table)["prediction"].to_pylist())
    assert predicted == pytest.approx(sum(table["d"]) / 3000, rel=0.05)


def patients(count, visits=8):
    """No column names them, and each has a coin."""
    rng = random.Random(0)
    people = [
        {"born": rng.randrange(1940, 2000), "weight": round(rng.gauss(75, 12), 2)}
        | {"ward": rng.choice("NSEW"), "d": rng.choice("pq")}
        for _ in range(count)
    ]
    rows = [{"pulse": rng.gauss(70, 9)} | person for person in people for _ in range(visits)]
    return pa.Table.from_pylist(rows)


def test_people_without_an_id_are_held_out_whole():
    found = roughsql.reduce(patients(150))
    assert not found.signal and found.quality.kept < 0.65
    assert "about 149 cases" in found.notes[0] and "keeping each case together" in str(found)
    assert not roughsql.fit(patients(150)).quality.signal


@pytest.mark.parametrize("nominal", [(), "nr"])
def test_the_number_of_a_person_is_no_driver(nominal):
    rows = patients(120).add_column(0, "nr", [[7 * (place // 8) for place in range(960)]])
    found = roughsql.reduce(rows.drop_columns(["weight", "ward"]), nominal=nominal)
    assert not found.signal and found.set_aside == {"nr": "identifier"}


def test_a_dozen_people_with_an_id_are_held_out_whole_and_counted():
    rows = patients(12).add_column(0, "patient_id", [[place // 8 for place in range(96)]])
    found = roughsql.reduce(rows)
    assert "keeping each patient_id together" in str(found)
    assert "Rates count rows, and the rows are those of 12 values of patient_id." in found.notes


def test_columns_that_merely_decide_each_other_name_no_people():
    rng = random.Random(0)
    ages = rng.choices(range(20, 80), k=1500)
    table = {"age": ages, "born": [2024 - age for age in ages], "x": [rng.random() for _ in ages]}
    table["d"] = [rng.random() < age / 100 for age in ages]
    found = roughsql.reduce(table)
    assert found.signal and found.notes == []


@pytest.mark.parametrize("seed", [6, 15, 22])
def test_a_few_large_kinds_of_animal_are_not_held_out_as_people(seed):
    zoo = csv.read_csv(DATASETS / "zoo.csv")
    model = roughsql.fit(zoo.take(random.Random(seed).sample(range(len(zoo)), 67)))
    assert "It holds on new rows" in str(model) and "cases" not in str(model)


def test_a_short_table_gets_its_model_and_is_told_that_it_could_be_chance():
    found = [roughsql.fit(short(seed), model="scorecard") for seed in range(6)]
    weak = [x for x in found if x.evidence == "weak"]
    assert weak and all(x.columns and not x.quality.signal for x in weak)
    assert "Could be chance" in str(weak[0]) and "Could be chance" in weak[0].to_html()
    assert all(not x.columns for x in found if x.evidence == "none")


def short(seed):
    rng = random.Random(seed)
    table = {name: [rng.gauss(0, 1) for _ in range(90)] for name in "abc"}
    return table | {"d": [x + rng.gauss(0, 2) > 0 for x in table["a"]]}


@pytest.mark.parametrize("command", [roughsql.reduce, roughsql.rank, roughsql.segments])
def test_an_effect_that_could_have_been_shown_is_shown(command):
    def table(seed, low, high):
        rng = random.Random(seed)
        columns = {name: coins(rng, 1500) for name in "abc"}
        return columns | {"d": [int(rng.random() < (high if x else low)) for x in columns["a"]]}

    [note] = command(table(0, 0.2, 0.2)).notes
    low, high = (float(x) / 100 for x in re.findall(r"([\d.]+)%", note))
    assert 0.1 < low < 0.2 < high < 0.3
    assert sum(not command(table(seed, low, high)).notes for seed in range(1, 6)) >= 3


def test_people_are_held_out_whole_though_their_number_is_asked_for():
    rows = patients(60).add_column(0, "nr", [[7 * (place // 8) for place in range(480)]])
    assert not roughsql.reduce(rows, columns=["nr", "born", "pulse"]).signal


def test_columns_that_are_picked_for_their_cost_make_no_signal():
    rng = random.Random(5)
    table = {f"f{j}": coins(rng, 80) for j in range(16)} | {"d": coins(rng, 80)}
    found = roughsql.reduce(table, costs={f"f{j}": 1 + j % 3 for j in range(16)})
    assert not found.signal and found.quality.kept <= found.quality.all + 0.02


def test_a_few_rows_that_were_each_copied_stay_together():
    rng = random.Random(0)
    rows = [{f"f{j}": rng.randrange(2) for j in range(30)} | {"d": n % 2} for n in range(16)]
    found = roughsql.fit(pa.Table.from_pylist([x for x in rows for _ in range(rng.randint(2, 6))]))
    assert not found.quality.signal and "repeat another" in str(found)


def test_in_time_the_report_says_that_people_who_came_back_count():
    rows = patients(60).add_column(0, "patient_id", [[place // 8 for place in range(480)]])
    rows = rows.add_column(0, "week", [[place % 8 for place in range(480)]])
    assert "add --group patient_id" in roughsql.reduce(rows, time="week").notes[0]


def test_a_cross_of_two_columns_that_each_have_a_twin_names_no_people():
    rng = random.Random(0)
    days, shops = rng.choices(range(60), k=900), rng.choices(range(5), k=900)
    busy = {(day, shop): rng.random() for day in range(60) for shop in range(5)}
    table = {
        "day": days,
        "heat": [day * 37 % 61 for day in days],
        "x": [rng.random() for _ in days],
    }
    table |= {"shop": [f"s{x}" for x in shops], "town": [f"t{x}" for x in shops]}
    table["d"] = [rng.random() < busy[cell] for cell in zip(days, shops, strict=True)]
    assert "cases" not in str(roughsql.reduce(table))
