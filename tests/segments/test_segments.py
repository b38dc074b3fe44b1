"""`segments` against brute force, and on tables with a planted rule or none."""

import csv
import math
import random
from itertools import combinations, product

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import roughsql

CELLS = list(product("pqr", (1, 2, 3), ("on", "off", None)))
SUBSETS = {
    0: [set(some) for size in (1, 2) for some in combinations("pqr", size)],
    1: [{1}, {1, 2}, {2, 3}, {3}],
    2: [set(some) for size in (1, 2) for some in combinations(("on", "off", None), size)],
}


def counts_table(counts):
    """The counts are large, so that the searched rows are all but in proportion."""
    cells = [(*cell, d, n) for cell in counts for d, n in zip("yn", counts[cell], strict=True)]
    return pa.table(dict(zip("abcdn", zip(*cells, strict=True), strict=True)))


def nats(hits, rows, every_hit, every_row):
    """Half the G statistic, and 0 unless the rate is above the usual one."""
    if hits * every_row <= every_hit * rows:
        return 0.0
    misses, every_miss, others = rows - hits, every_row - every_hit, every_row - rows
    cells = [(hits, rows, every_hit), (misses, rows, every_miss)]
    cells += [(every_hit - hits, others, every_hit), (every_miss - misses, others, every_miss)]
    return sum(n * math.log(n * every_row / (a * b)) for n, a, b in cells if n)


def every_rule(counts, longest):
    """The nats of each conjunction."""
    totals = sum(y for y, _ in counts.values()), sum(map(sum, counts.values()))
    for length in range(1, longest + 1):
        for columns in combinations(range(3), length):
            for sets in product(*(SUBSETS[column] for column in columns)):
                tests = list(zip(columns, sets, strict=True))
                inside = [n for cell, n in counts.items() if all(cell[j] in s for j, s in tests)]
                yield nats(sum(y for y, _ in inside), sum(map(sum, inside)), *totals)


def nats_of(result):
    first = result.segments[0]
    return nats(first.rate * first.rows, first.rows, result.rate * result.rows, result.rows)


def noise(rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    columns = {f"x{j}": rng.normal(size=rows).round(2) for j in range(4)}
    for size in (2, 5, 300):
        columns[f"k{size}"] = np.array([f"v{x}" for x in rng.zipf(1.4, rows) % size])
    return rng, columns


def planted(rows=3000, seed=0, high=0.6, low=0.05):
    rng, columns = noise(rows, seed)
    inside = (columns["x0"] > 0.5) & (columns["k2"] == "v1")
    return columns | {"d": rng.random(rows) < np.where(inside, high, low)}


some_rows = st.integers(101, 600).map(lambda n: n * 1000)
all_counts = st.fixed_dictionaries(dict.fromkeys(CELLS, st.tuples(some_rows, some_rows)))


@settings(max_examples=12)
@given(all_counts)
def test_the_first_single_condition_is_the_best_of_all(counts):
    best = max(every_rule(counts, 1))
    assume(best > 100_000)
    table = counts_table(counts)
    options = {"weight": "n", "label": "y", "sample": "all"}
    result = roughsql.segments(table, "d", max_conditions=1, limit=1, **options)
    assert nats_of(result) >= 0.99 * best  # A range with two ends may do better still.


@settings(max_examples=8)
@given(all_counts, st.tuples(*map(st.sampled_from, SUBSETS.values())))
def test_a_raised_block_is_found_as_well_as_by_brute_force(counts, block):
    for cell, (y, n) in counts.items():
        if all(x in some for x, some in zip(cell, block, strict=True)):
            counts[cell] = (y + 5_000_000, n)
    table = counts_table(counts)
    result = roughsql.segments(table, "d", weight="n", label="y", sample="all")
    # A condition that adds under 2% is left out.
    assert nats_of(result) >= 0.95 * max(every_rule(counts, 3))
    seen = "FALSE"
    for x in result.segments:
        sums = f"sum(n), sum(n * (d = 'y')::INT), coalesce(sum(n) FILTER (({seen}) IS NOT TRUE), 0)"
        [(rows, hits, new)] = (
            duckdb.from_arrow(table).filter(x.conditions_sql).aggregate(sums).fetchall()
        )
        assert (x.rows, x.new_rows) == (rows, new)
        assert x.rate == pytest.approx(hits / rows)
        assert x.lift == pytest.approx(x.rate / result.rate) and x.lift > 1
        assert x.caught == pytest.approx(hits / (result.rate * result.rows))
        seen += f" OR ({x.conditions_sql})"
    assert result.together.rows == sum(x.new_rows for x in result.segments)


def test_a_planted_rule_is_found_alone_and_with_a_round_cut():
    result = roughsql.segments(planted())
    assert [x.conditions for x in result.segments] == ["x0 > 0.5 and k2 = v1"]
    assert "1 segment with a higher rate. Where x0 is over 0.5, and k2 is v1 (" in str(result)
    assert "0.5" in result._repr_html_().partition("</style>")[2]


def test_segments_differ_and_the_limits_hold():
    rng, table = noise(4000)
    inside = (table["x0"] > 1) | ((table["x1"] > 0) & (table["x2"] < -1))
    table["d"] = rng.random(4000) < np.where(inside, 0.7, 0.03)
    found = [set(x.conditions.split()) for x in roughsql.segments(table).segments]
    assert "x0" in found[0] and {"x1", "x2"} <= found[1] and len(found) == 2
    [only] = roughsql.segments(table, limit=1, max_conditions=1, min_rows=1000).segments
    assert only.length == 1 and only.rows >= 1000


def test_both_corners_of_an_xor_are_found():
    rng, table = noise(3000)
    table |= {f"z{j}": rng.normal(size=3000).round(1) for j in range(12)}
    table["d"] = (table["x1"] > 0) != (table["x3"] > 0)
    first, second = roughsql.segments(table).segments
    assert min(first.rate, second.rate, first.caught + second.caught) > 0.97


@pytest.mark.parametrize("kind", ["even", "rare", "copied", "weighted", "grouped", "number"])
def test_random_outcomes_have_no_segments(kind):
    for seed in range(3):
        rng, table = noise(seed=seed)
        table["d"], options = rng.random(1500) < (0.04 if kind == "rare" else 0.4), {}
        if kind == "number":
            table["d"] = np.exp(1.5 * rng.normal(size=1500))
        if kind == "weighted":
            table["w"], options = np.exp(1.5 * rng.normal(size=1500)), {"weight": "w"}
        if kind in ("copied", "grouped"):
            table = {name: np.repeat(cells[:400], 5) for name, cells in table.items()}
        if kind == "grouped":
            table |= {"who": np.arange(2000) // 5, "visit": rng.random(2000)}
            options = {"group": "who"}
        result = roughsql.segments(table, "d", **options)
        assert result.segments == []
    assert str(result).startswith("No segments found")


def test_held_out_rows_take_no_part_in_the_search():
    table = planted() | {"day": np.arange(3000) // 100}
    before = roughsql.segments(table, "d", time="day")
    late = table["day"] >= 25
    table["d"] = np.where(late, table["x1"] > 1, table["d"])
    after = roughsql.segments(table, "d", time="day")
    [first] = after.segments
    assert first.conditions == before.segments[0].conditions == "x0 > 0.5 and k2 = v1"
    inside = late & (table["x0"] > 0.5) & (table["k2"] == "v1")
    assert first.held_out_rows == inside.sum()
    assert first.held_out_rate == pytest.approx(table["d"][inside].mean())
    assert "the latest 500 rows by day" in " ".join(str(after).split())


def test_a_sample_is_searched_and_all_rows_are_counted():
    table = pa.table(planted(40_000, high=0.15, low=0.005))
    result = roughsql.segments(table, sample=8000)
    first = result.segments[0]
    own = duckdb.from_arrow(table).filter(first.conditions_sql).aggregate("count(*), avg(d::INT)")
    assert (first.rows, first.rate) == pytest.approx(own.fetchall()[0])
    assert first.length == 2 and result.sample < 9000
    assert first.held_out_rate == pytest.approx(0.15, abs=0.05)


@pytest.mark.parametrize("lowest", [False, True])
def test_a_number_with_a_wild_value(lowest):
    rng, table = noise()
    table["d"] = rng.standard_t(3, 1500) + (
        -3 * (table["k5"] == "v2") if lowest else 3 * (table["x2"] > 1)
    )
    table["d"][0] = 1e9
    result = roughsql.segments(table, lowest=lowest, max_conditions=1)
    first = result.segments[0]
    inside = table["k5"] == "v2" if lowest else table["x2"] > 1
    assert first.conditions == ("k5 = v2" if lowest else "x2 > 1")
    assert first.mean == pytest.approx(table["d"][inside].mean()) and first.caught is None
    assert "wild" in result.notes[0]


def test_where_a_label_is_rarest():
    result = roughsql.segments(planted(high=0.01, low=0.3), lowest=True)
    assert result.segments[0].lift < 0.1 and result.segments[0].length == 2


def test_whole_weights_are_the_expanded_table_and_fractions_only_scale():
    table = planted(600)
    n = np.random.default_rng(1).integers(1, 4, 600)
    expanded = roughsql.segments({name: np.repeat(cells, n) for name, cells in table.items()})
    assert roughsql.segments(table | {"n": n}, "d", weight="n").segments == expanded.segments != []
    [small], [large] = (
        roughsql.segments(table | {"n": n * scale}, "d", weight="n").segments
        for scale in (0.3, 1000.3)
    )
    assert small.conditions == large.conditions
    assert small.rate == pytest.approx(large.rate, rel=1e-3)


def test_order_does_not_matter():
    table = pa.table(planted(high=0.4))
    order = random.Random(0).sample(range(3000), 3000)
    shuffled = table.select(table.column_names[::-1]).take(order)
    assert roughsql.segments(shuffled, "d").to_dict() == roughsql.segments(table).to_dict()


def test_fit_stores_the_same_segments(tmp_path):
    table, store = planted(), tmp_path / "models.duckdb"
    [found] = roughsql.segments(table, output=tmp_path / "segments.csv").segments
    roughsql.fit(table, into=store)
    [stored] = roughsql.load(store).segments
    assert stored == {key: found[key] for key in stored}
    with (tmp_path / "segments.csv").open() as file:
        [written] = csv.DictReader(file)
    assert (written["conditions"], int(written["rows"])) == (found.conditions, found.rows)


def test_a_giveaway_is_named():
    table = planted(500)
    result = roughsql.segments({"status": np.where(table["d"], "gone", "here")} | table)
    assert result.suspects == ["status"] and "--exclude status" in result.notes[0]
