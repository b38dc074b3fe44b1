import random
from collections import Counter, defaultdict
from datetime import date, timedelta
from itertools import product

import pyarrow as pa
import pyarrow.csv
import pytest
from hypothesis import given, settings
from tables import DATASETS, arrow, decision_tables

import roughsql
from roughsql import InputError
from roughsql.learn.tree import growth
from roughsql.rough.concept_tree import grow
from roughsql.table.concepts.condition import conjunction_text


def said(tree):
    return {rule.conditions: (rule.label, rule.support) for rule in tree.rules()}


def accuracy(tree, rows):
    scored = tree.predict(rows).to_pylist()
    return sum(row["prediction"] == row["d"] for row in scored) / len(scored)


def test_table_3_of_the_paper():
    rows = pa.csv.read_csv(DATASETS / "rslrs_table_3.csv").add_column(0, "row", [range(1, 15)])
    tree = roughsql.fit(rows, method="rslrs", full=True, key="row")
    nodes = {conjunction_text(node.intent): node for node in tree.model.nodes}

    def extent(node):
        below = {other.id for other in node.walk()}
        return sorted(x["row_key"] for x in tree.extents.to_pylist() if x["node_id"] in below)

    assert tree.to_dict()["levels"] == ["B", "A", "C"]
    assert (extent(nodes["B = 2"]), float(nodes["B = 2"].label)) == ([1, 9, 12], 1)
    assert extent(nodes["B = 4 and A = 2"]) == [5, 6, 10, 14]
    assert nodes["B = 4 and A = 2"].counts.region == "boundary"
    [row] = tree.predict({"B": [4.2], "A": [2.3], "C": [3]}).to_pylist()
    assert (row["prediction"], row["status"]) == (-1, "vote")


def test_the_zoo_tree_of_the_paper():
    rules = said(roughsql.fit(DATASETS / "zoo.csv", method="quickreduct", full=True))
    assert rules["milk = 1"] == ("mammal", 41)
    assert rules["milk = 0 and legs = 2"] == ("bird", 20)
    assert rules["milk = 0 and legs = 0 and fins = 1"] == ("fish", 13)


def brute_leaves(rows, order, parent=None):
    counts = Counter(row["d"] for row in rows)
    tied = sorted(label for label in counts if counts[label] == max(counts.values()))
    label = parent if parent in tied else tied[0]
    if len(counts) == 1 or not order:
        return [(label, sorted(counts.items()), len(order))]
    groups = defaultdict(list)
    for row in rows:
        groups[row[order[0]]].append(row)
    return [leaf for group in groups.values() for leaf in brute_leaves(group, order[1:], label)]


@settings(max_examples=15)
@given(decision_tables())
def test_the_full_tree_is_the_brute_force_one(rows):
    tree = roughsql.fit(arrow(rows), full=True)
    order = tree.to_dict()["levels"]
    leaves = [
        (x.label, sorted(x.counts.by_label.items()), len(order) - x.depth)
        for x in tree.model.leaves
    ]
    assert sorted(leaves) == sorted(brute_leaves(rows, order))


@settings(max_examples=10)
@given(decision_tables(most_rows=40))
def test_a_pruned_tree_ignores_order(rows):
    tree = roughsql.fit(arrow(rows))
    turned = [dict(reversed(row.items())) for row in reversed(rows)]
    assert roughsql.fit(arrow(turned), "d").rules().rules == tree.rules().rules


def test_rules_come_strongest_first_and_filter(zoo):
    rules = zoo.rules()
    strengths = [(-rule.support, rule.length) for rule in rules]
    assert strengths == sorted(strengths)
    assert [rule.rule_id for rule in rules] == list(range(1, len(rules) + 1))
    assert [rule.support for rule in zoo.rules(min_support=13)] == [41, 20, 13]
    assert {rule.label for rule in zoo.rules("insect")} == {"insect"}
    assert zoo.rules(limit=2).to_arrow()["label"].to_pylist() == ["mammal", "bird"]
    with pytest.raises(InputError, match="Did you mean 'bird'"):
        zoo.rules("birds")


def test_values_and_intervals_with_one_outcome_share_a_rule():
    colors = {"red": "warm", "deep orange": "warm", "blue": "cool", None: "cool"}
    tree = roughsql.fit({"c": [*colors] * 5, "d": [*colors.values()] * 5})
    assert set(said(tree)) == {'c in ("deep orange", red)', "(c = blue or missing)"}
    tree = roughsql.fit({"n": [0, 2, 4, 5, 8, 9] * 5, "d": [*"aabbaa"] * 5})
    assert set(said(tree)) == {"n <= 2", "4 <= n <= 5", "n >= 8"}
    assert tree.predict({"n": [2.5, 3.5, 5.5, 7.5]})["prediction"].to_pylist() == [*"abba"]


def test_dates_are_shown_and_compared_as_dates():
    days = [date(2024, 1, 1) + timedelta(2 * k) for k in range(30)] * 2
    tree = roughsql.fit({"day": days, "d": [day.month for day in days]})
    assert set(said(tree)) == {"day <= 2024-01-31", "day >= 2024-02-02"}
    assert tree.rules()[0].conditions_sql.endswith(" <= CAST('2024-02-01' AS TIMESTAMP)")


def random_rows(seed, count, label, columns=8, values=3):
    rng = random.Random(seed)
    rows = [{f"c{j}": rng.randrange(values) for j in range(columns)} for _ in range(count)]
    return [row | {"d": label(row, rng)} for row in rows]


def test_noise_is_pruned_away():
    def label(row, rng):
        return (row["c1"] == row["c4"]) != (rng.random() < 0.05)

    tree = roughsql.fit(arrow(random_rows(0, 3000, label)))
    assert len(tree.rules()) < 20
    assert accuracy(tree, arrow(random_rows(1, 1000, label))) > 0.93


def test_columns_that_matter_only_together_are_kept():
    rows = arrow(
        [{"a": a, "b": b, "c": c, "d": a ^ b ^ c} for a, b, c in product([0, 1], repeat=3)] * 9
    )
    assert accuracy(roughsql.fit(rows), rows) == 1


@pytest.mark.parametrize("seed", range(2))
def test_a_rare_label_gets_its_rule(seed):
    rows = random_rows(seed, 5000, lambda r, _: r["c3"] == 7 and r["c20"] == 2, 30, 10)
    tree = roughsql.fit(arrow(rows))
    [rule] = tree.rules(True)
    assert set(rule.conditions.split(" and ")) == {"c3 = 7", "c20 = 2"}
    assert accuracy(tree, arrow(rows)) == 1


def test_a_junk_column_of_many_categories_makes_no_rules():
    rng = random.Random(0)
    signal = rng.choices("ab", k=3000)
    labels = [x if rng.random() < 0.8 else rng.choice("ab") for x in signal]
    tree = roughsql.fit(
        {"s": signal, "junk": [f"v{rng.randrange(900)}" for _ in signal], "d": labels}
    )
    assert tree.columns == ["s"]


def test_many_categories_and_many_labels(con):
    con.execute(
        "CREATE TABLE t AS SELECT 'v' || i % 3000 AS x, 'L' || i % 1000 AS d FROM range(9000) r(i)"
    )
    tree = roughsql.fit(con, table="t")
    scored = tree.predict(con, table="t")
    assert len(tree.rules()) == 1000
    assert scored["prediction"].equals(scored["d"])


@pytest.mark.parametrize(
    "options",
    [{"method": "shortest"}, {"method": "nrs"}, {"tolerance": 0.05}, {"max_columns": 1}],
)
def test_a_tree_uses_only_the_columns_of_a_named_search(options):
    kept = roughsql.reduce(DATASETS / "iris.csv", **options).columns
    tree = roughsql.fit(DATASETS / "iris.csv", **options).to_dict()
    assert set(tree["columns"]) <= set(kept)
    assert tree["accuracy"] > 0.9


def test_without_signal_the_tree_is_one_rule(con):
    tree = roughsql.fit({"a": [0, 0, 0, 1, 1, 1], "d": [*"xxyxxy"]}, into=con)
    assert said(roughsql.load(con)) == {"(all rows)": ("x", 6)}
    assert tree.predict({"other": [1]}).to_pylist()[0]["rule_id"] == 1
    assert con.sql(tree.export(table="rct_model")).fetchall()[0][-4:] == ("x", 1, 4 / 6, "vote")


def test_at_the_size_limit_a_full_tree_is_refused_and_a_pruned_one_stops(monkeypatch):
    monkeypatch.setattr(grow, "MOST_COUNTS", 20)
    monkeypatch.setattr(growth, "MOST_NODES", 7)
    with pytest.raises(InputError, match="Leave out --full"):
        roughsql.fit(DATASETS / "zoo.csv", full=True)
    assert 2 < len(roughsql.fit(DATASETS / "zoo.csv").rules()) < 8
