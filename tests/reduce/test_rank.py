"""`rank`, on tables whose columns have known parts to play."""

import math

import numpy as np
import pyarrow as pa
import pytest

import roughsql


def junk(rows, seed=0):
    rng = np.random.default_rng(seed)
    columns = {f"x{j}": rng.normal(size=rows).round(2) for j in range(3)}
    columns |= {f"k{n}": np.array([f"v{x}" for x in rng.integers(n, size=rows)]) for n in (2, 40)}
    return rng, columns


def above_chance(result):
    return [x.column for x in result.ranking if x.beats_shuffled]


def with_a_stand_in(rows=2000):
    rng, table = junk(rows)
    table["echo"] = (table["x0"] + 0.2 * rng.normal(size=rows)).round(2)
    log_odds = -1.5 + 1.5 * table["x0"] + (table["k2"] == "v1")
    return table | {"d": rng.random(rows) < 1 / (1 + np.exp(-log_odds))}


@pytest.mark.parametrize("seed", range(3))
def test_a_stand_in_ranks_high_and_the_count_is_the_same_for_any_seed(seed):
    result = roughsql.rank(with_a_stand_in(), seed=seed)
    assert above_chance(result) == ["x0", "echo", "k2"]
    assert result.ranking[0].frequency > 0.8 and result.ranking[1].stands_in_for == "x0"
    assert "Above chance for d: 3 of 6 columns." in str(result)


def test_alone_is_the_share_of_entropy_even_where_a_label_never_wins_a_vote():
    counts = {("a", "yes"): 3000, ("a", "no"): 7000, ("b", "yes"): 900, ("b", "no"): 89100}
    rows = [
        {"segment": segment, "coin": coin, "n": n // 2, "d": d}
        for (segment, d), n in counts.items()
        for coin in ("heads", "tails")
    ]
    first, second = roughsql.rank(pa.Table.from_pylist(rows), weight="n", sample="all").ranking

    def entropy(rate):
        return -rate * math.log(rate) - (1 - rate) * math.log(1 - rate)

    left = (0.1 * entropy(0.3) + 0.9 * entropy(0.01)) / entropy(0.039)
    assert first.alone == pytest.approx(1 - left, abs=0.002)
    assert (first.column, first.beats_shuffled, second.importance) == ("segment", True, 0)


@pytest.mark.parametrize("options", [{}, {"method": "gain", "tolerance": 0.02, "reducts": 8}])
def test_columns_that_matter_only_together(options):
    rng, table = junk(1000)
    table |= {name: rng.integers(2, size=1000) for name in "ab"}
    result = roughsql.rank(table | {"d": table["a"] ^ table["b"]}, **options)
    assert sorted(above_chance(result)) == ["a", "b"]
    assert all(x.alone < 0.01 for x in result.ranking)
    assert result.reducts >= options.get("reducts", 2)


def test_a_number_with_heavy_tails_and_fractional_weights():
    rng, table = junk(2000)
    table |= {
        "w": rng.uniform(0.5, 3, 2000),
        "d": 2.0 * (table["x1"] > 0) + rng.standard_t(2, 2000),
    }
    table["d"][0] = 1e9
    assert above_chance(roughsql.rank(table, weight="w")) == ["x1"]


@pytest.mark.parametrize("copies", [1, 3])
def test_nothing_beats_chance_for_random_labels(copies):
    rng, table = junk(600)
    table["d"] = rng.random(600) < 0.3
    result = roughsql.rank({name: np.tile(cells, copies) for name, cells in table.items()})
    assert above_chance(result) == []


def test_order_does_not_matter():
    table = pa.table(with_a_stand_in(400))
    backwards = table.select(table.column_names[::-1]).take(list(range(399, -1, -1)))
    assert roughsql.rank(backwards, "d").ranking == roughsql.rank(table).ranking
