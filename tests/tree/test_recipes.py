import re

import duckdb
import pytest
from tables import DATASETS, ROOT
from tree.walker import records

import roughsql
from roughsql.table.concepts.condition import conjunction_text


@pytest.fixture(scope="module")
def store():
    with duckdb.connect() as con:
        con.execute(
            f"CREATE TABLE t AS SELECT row_number() OVER () id, * FROM '{DATASETS}/zoo.csv'"
        )
        roughsql.fit(con, table="t", into=con, key="id", tolerance=0.06)
        yield con


def recipe(store, name, node=3):
    sql = (ROOT / "sql/recipes" / f"{name}.sql").read_text()
    return records(store, re.sub("SELECT 3 AS", f"SELECT {node} AS", sql))


def test_strongest_rules(store):
    found = [row["conditions"] for row in recipe(store, "strongest_rules")]
    assert found == [rule.conditions for rule in roughsql.rules(store, limit=10)]


def test_rules_for_label(store):
    found, rules = recipe(store, "rules_for_label"), roughsql.rules(store, label="invertebrate")
    assert [row["rule_id"] for row in found] == [rule.rule_id for rule in rules] != []
    assert found[0]["share_of_label"] == pytest.approx(rules[0].support * rules[0].confidence / 10)


def test_node_path(store):
    for node in roughsql.load(store).model.nodes[1:]:
        root, *steps = recipe(store, "node_path", node.id)
        assert root["support"] == 101
        assert " and ".join(step["condition"] for step in steps) == conjunction_text(node.intent)


def test_node_rows(store):
    for node in records(store, "FROM rct_nodes"):
        keys = [row["row_key"] for row in recipe(store, "node_rows", node["node_id"])]
        selected = store.sql(f"SELECT id FROM t WHERE {node['conditions_sql']} ORDER BY 1")
        assert keys == [key for (key,) in selected.fetchall()]
        assert len(keys) == node["support"]


def test_boundary_nodes(store):
    scored = roughsql.predict(store, store, table="t").to_pylist()
    wrong = [row["rule_id"] for row in scored if row["prediction"] != row["class"]]
    found = {row["node_id"]: row["outvoted"] for row in recipe(store, "boundary_nodes")}
    assert found == {rule: wrong.count(rule) for rule in wrong} != {}


def test_label_approximations(store):
    found = {row.pop("label"): list(row.values()) for row in recipe(store, "label_approximations")}
    assert found["mammal"] == [41, 41, 41]
    assert all(sizes == sorted(sizes) for sizes in found.values())
    assert any(lower < upper for lower, _, upper in found.values())
