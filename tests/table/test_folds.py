"""The splitter: strata, copies, groups, time and nesting."""

import datetime
import itertools
import random
from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table.support import prepared, weights
from tables import decision_tables

from roughsql import InputError
from roughsql.table import folds, patterns
from roughsql.table.folds import deal


def people(count, seed=0, values=1000, columns=3):
    """Rows with random labels."""
    rng = random.Random(seed)
    return [
        {f"a{j}": rng.randrange(values) / 2 for j in range(columns)} | {"d": rng.choice("pq")}
        for _ in range(count)
    ]


def folds_of(dealt, key, *others):
    """The folds that the rows of each key reach."""
    found = defaultdict(set)
    for row in weights(dealt.table, *others, "fold"):
        found[key(row)].add(row[-1])
    return found


def pattern(row):
    return row[:-2]


@given(rows=decision_tables(), count=st.integers(2, 4))
@settings(max_examples=12)
def test_folds_are_stratified_and_hold_each_row_once(rows, count):
    with prepared(rows) as table:
        dealt = deal(table, count, 0)
        assert weights(dealt.table) == weights(table)
        by_fold = Counter()
        for (*_, y, fold), w in weights(dealt.table, "fold").items():
            by_fold[y, fold] += w
        for y in range(len(table.labels)):
            sizes = [by_fold[y, fold] for fold in range(count)]
            assert max(sizes) - min(sizes) <= 1
        assert [split.test for split in dealt.splits] == [{fold} for fold in range(count)]
        for split in dealt.splits:
            assert split.train == set(range(count)) - split.test
            counted = [sum(by_fold[y, f] for f in split.train) for y in range(len(table.labels))]
            assert [label.rows for label in dealt.part(split.train).labels] == counted


@pytest.mark.parametrize("options", [{}, {"group": "a0"}, {"time": "a0"}, {"decision": "a1"}])
@pytest.mark.parametrize("rows_a_deck", [50, 10**6])
def test_no_order_of_rows_or_columns_changes_a_fold(monkeypatch, options, rows_a_deck):
    monkeypatch.setattr(folds, "ROWS_A_DECK", rows_a_deck)
    rows = people(150, values=60) + people(40, values=60)
    turned = [dict(reversed(row.items())) for row in reversed(rows)]
    found = []
    for data in (rows, turned):
        with prepared(data, **{"decision": "d"} | options) as table:
            found.append(weights(deal(table, 3, 7).table, "fold"))
            assert sum(found[-1].values()) == len(rows)
    assert found[0] == found[1]


def test_rows_that_share_a_hash_are_still_told_apart(monkeypatch):
    monkeypatch.setattr(patterns, "HASHED_CELLS", 1)
    with prepared(people(60, values=4, columns=6) * 2) as table:
        dealt = deal(table, 3, 0)
        assert dealt.copies == 120 - len(folds_of(dealt, pattern))


def test_the_seed_changes_the_folds():
    with prepared(people(90)) as table:
        assert weights(deal(table, 3, 0).table, "fold") != weights(deal(table, 3, 1).table, "fold")


def test_equal_rows_are_different_people_where_patterns_are_few():
    with prepared(people(2000, values=4, columns=3)) as table:
        dealt = deal(table, 3, 0)
        assert (dealt.copies, dealt.efficiency) == (0, 1)
        assert all(len(reached) == 3 for reached in folds_of(dealt, pattern).values())


@pytest.mark.parametrize("usual", [8, 200, 10**9])
def test_equal_rows_fall_into_folds_by_chance(usual):
    """Pearson's statistic of piles against folds has its degrees of freedom as its mean."""
    rng = random.Random(0)
    sizes = {(a, y): rng.randint(usual, 3 * usual) for a in range(60) for y in range(2)}
    rows = [{"a": f"k{a}", "n": n, "d": "pq"[y]} for (a, y), n in sizes.items()]
    with prepared(rows, weight="n") as table:
        dealt, piles = weights(deal(table, 5, 0).table, "fold"), weights(table)
    shares = {pile: [dealt.get((*pile, fold), 0) for fold in range(5)] for pile in piles}
    assert {pile: sum(own) for pile, own in shares.items()} == piles
    pearson = sum((n - piles[x] / 5) ** 2 / (piles[x] / 5) for x in piles for n in shares[x])
    assert pearson == pytest.approx(2 * 59 * 4, rel=0.2)
    for y in range(2):
        by_fold = [sum(own[fold] for x, own in shares.items() if x[-1] == y) for fold in range(5)]
        assert max(by_fold) - min(by_fold) <= 2


def test_a_replicated_design_has_no_copies():
    cross = itertools.product((0, 1), repeat=5)
    rows = [dict(zip("abcef", bits, strict=True)) | {"d": sum(bits) % 2} for bits in cross]
    with prepared(rows * 4) as table:
        assert deal(table, 4, 0).copies == 0


@pytest.mark.parametrize("times", [3, 25])
def test_copies_stay_together_and_are_worth_one_row(times):
    with prepared(people(500) * times) as table:
        dealt = deal(table, 5, 0)
        assert dealt.copies == 500 * (times - 1)
        assert dealt.efficiency == pytest.approx(1 / times)
        assert all(len(reached) == 1 for reached in folds_of(dealt, pattern).values())


@pytest.mark.parametrize("columns", [3, 6, 9])
def test_copies_are_found_among_few_valued_columns(columns):
    with prepared(people(500, values=3, columns=columns) * 3) as table:
        dealt = deal(table, 5, 0)
        assert dealt.efficiency == pytest.approx(1 / 3, abs=0.04)
        assert all(w % 3 == 0 for w in weights(dealt.table, "fold").values())


def test_uneven_copies_stay_together_and_a_crowd_does_not():
    rng, crowd = random.Random(0), {"a0": 0.0, "a1": 0.0, "a2": 0.0}
    rows = [row for row in people(300) for _ in range(rng.randint(1, 6))]
    with prepared(rows + [crowd | {"d": "p"}] * 70 + [crowd | {"d": "q"}] * 31) as table:
        reached = folds_of(deal(table, 4, 0), pattern)
    assert len(reached.pop((0, 0, 0))) == 4
    assert all(len(some) == 1 for some in reached.values())


def visits(alike):
    """400 customers with 5 rows each, who keep their label if `alike`."""
    labels = [row["d"] for row in people(400, seed=1)]
    return [
        {"customer_id": f"c{place // 5}"} | row | ({"d": labels[place // 5]} if alike else {})
        for place, row in enumerate(people(2000))
    ]


@pytest.mark.parametrize("options", [{"group": "customer_id"}, {}])
@pytest.mark.parametrize(("alike", "evidence"), [(True, 0.2), (False, 1)])
def test_a_customers_rows_stay_together(options, alike, evidence):
    with prepared(visits(alike), **options) as table:
        dealt = deal(table, 4, 0)
        assert (dealt.groups, table.names(table.columns)) == (400, ["a0", "a1", "a2"])
        assert dealt.efficiency == pytest.approx(evidence, rel=0.15)
        inner = deal(dealt.part(dealt.splits[0].train), 3, 0)
        assert (inner.table.rows, inner.efficiency) == (1500, pytest.approx(evidence, rel=0.15))
        for some, count in ((dealt, 400), (inner, 300)):
            reached = folds_of(some, lambda row: row[-2], "group_key")
            assert [len(x) for x in reached.values()] == [1] * count


def test_rows_without_a_group_are_dealt_singly_and_few_groups_give_few_splits():
    rows = [{"g": "xy"[place % 2]} | row for place, row in enumerate(people(40))]
    with prepared(rows, group="g") as table:
        assert len(deal(table, 5, 0).splits) == 2
    with prepared(rows + [{"g": None} | row for row in people(40, seed=1)], group="g") as table:
        assert len(folds_of(deal(table, 5, 0), lambda row: row[-2], "group_key")[None]) == 5
    with pytest.raises(InputError, match="only one value"), prepared(rows[::2], group="g"):
        pass


@given(st.lists(st.none() | st.integers(0, 9), min_size=20, max_size=40), st.booleans())
@settings(max_examples=10)
def test_held_out_rows_are_later_than_their_training_rows(days, grouped):
    days, start = [*days, 0, 10], datetime.date(2024, 1, 1)
    rows = [
        {"day": None if day is None else start + datetime.timedelta(day), "g": place % 15} | row
        for place, (day, row) in enumerate(zip(days, people(len(days)), strict=True))
    ]
    with prepared(rows, time="day", group="g" if grouped else None) as table:
        dealt = deal(table, 3, 0)
        assert "day" not in table.names(table.columns)
        assert dealt.table.rows == len(rows) and (dealt.splits or grouped)
        for split in dealt.splits:
            past, future = (
                weights(dealt.part(x), *table.carried) for x in (split.train, split.test)
            )
            assert max(row[-1] for row in past) < min(row[-1] for row in future)
            if grouped:
                assert {row[-2] for row in past}.isdisjoint(row[-2] for row in future)


def test_a_number_is_stratified_by_rank():
    rows = [row | {"d": 1.5**place} for place, row in enumerate(people(96))]
    with prepared(rows) as table:
        dealt = deal(table, 4, 0)
        found = sorted((y, fold) for *_, y, fold in weights(dealt.table, "fold"))
        for half in (found[:48], found[48:]):
            assert Counter(fold for _, fold in half) == dict.fromkeys(range(4), 12)
        mine = [y for y, fold in found if fold == 2]
        assert dealt.part({2}).mean == pytest.approx(sum(mine) / len(mine))


def test_a_fractional_weight_is_never_split():
    rows = [{"a": place % 2, "n": 0.5 + place % 3, "d": place % 5 < 2} for place in range(90)]
    with prepared(rows, weight="n") as table:
        dealt = deal(table, 3, 0)
        assert weights(dealt.table) == weights(table)
        assert dealt.efficiency == table.efficiency
        for (*_, w, records), _ in weights(dealt.table, "w", "records").items():
            assert w * table.scale / records in (0.5, 1.5, 2.5)


@pytest.mark.parametrize("options", [{}, {"group": "g"}, {"weight": "g"}])
def test_a_wide_table_is_dealt_alike_without_grouping_it(monkeypatch, options):
    rows = [{"g": 0.5 + place % 9} | row for place, row in enumerate(people(50, columns=4))]
    monkeypatch.setattr(patterns, "HASHED_CELLS", 3)
    with prepared(rows, **options) as table:
        quick = weights(deal(table, 3, 0).table, "fold")
        monkeypatch.setattr(patterns, "_if_hashes_differ", lambda *_: None)
        assert weights(deal(table, 3, 0).table, "fold") == quick
