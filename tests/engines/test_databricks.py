"""Databricks' dialect and catalog on Spark, whose own catalog is like hive_metastore."""

import pyarrow as pa
import pytest
from engines.backends import new_name, orders
from engines.emulated import Databricks
from engines.test_same_results import facts

import roughsql

ORDERS = orders(200)
ORDERS = ORDERS.add_column(0, "seen", ORDERS["placed"].cast(pa.timestamp("us", "UTC")))
ON = {"dialect": "databricks"}


@pytest.fixture
def databricks(spark):
    return Databricks(spark.session)


@pytest.fixture(scope="module")
def table(spark):
    return spark.load(ORDERS)


def test_timestamps_with_and_without_a_zone_are_told_apart(databricks, table):
    databricks.execute(f"SELECT seen, placed FROM {table} LIMIT 0")
    assert [column[1] for column in databricks.description] == ["timestamp"] * 2
    found = roughsql.reduce(databricks, table=table, sample=150, **ON)
    assert facts(found) == facts(roughsql.reduce(ORDERS, sample=150))


def test_types_are_read_from_the_engines_own_description(databricks):
    query = (
        "SELECT array(id) AS list, named_struct('a', id) AS pair, NULL AS nothing,"
        " CAST(id AS DECIMAL(8, 2)) AS amount, 'a' COLLATE UTF8_LCASE AS word, id FROM range(3)"
    )
    planned = roughsql.reduce(databricks, query=query, dry_run=True, **ON)
    types = [column.type for column in planned.columns]
    assert types == ["array", "struct", "null", "decimal", "text", "bigint"]


def test_a_model_is_stored_replaced_and_scores_in_place(databricks, spark, table):
    name, scored, model = new_name("model"), new_name(), roughsql.fit(ORDERS, exclude="order_id")
    roughsql.fit(ORDERS, columns="gift", into=databricks, name=name, **ON)
    before = spark.catalog()
    roughsql.fit(ORDERS, exclude="order_id", into=databricks, name=name, replace=True, **ON)
    assert spark.catalog() == before
    roughsql.predict(databricks, databricks, name=name, table=table, output_table=scored, **ON)
    found = spark.run(f"SELECT prediction FROM {scored} ORDER BY order_id")
    assert [label for (label,) in found] == model.predict(ORDERS)["prediction"].to_pylist()
    [created] = [sql for sql in databricks.received if sql.startswith("CREATE") and table in sql]
    assert "delta.columnMapping.mode" in created  # One of the columns has spaces in its name.


def test_views_are_seen_through_and_never_replaced(databricks, spark, table):
    view, model = new_name("view"), roughsql.fit(ORDERS, columns="gift")
    spark.run(f"CREATE VIEW {view} AS SELECT * FROM {table}")
    for source, target, refusal in ((view, table, "source of this run"), (table, view, "a view")):
        with pytest.raises(roughsql.InputError, match=refusal):
            roughsql.predict(
                model,
                databricks,
                table=f"default.{source}",
                output_table=target,
                replace=True,
                **ON,
            )
    with pytest.raises(roughsql.InputError, match="Can't list the tables of none"):
        roughsql.reduce(databricks, table="none.orders", **ON)


@pytest.mark.filterwarnings("ignore:.*count as different values")
def test_a_default_collation_does_not_merge_categories(spark):
    rows = pa.table({"grade": [*"aAbB"], "d": [*"wxyz"]})
    sql = roughsql.fit(rows, full=True).export(dialect="databricks", table=spark.load(rows))
    spark.run(f"CREATE VIEW {(view := new_name())} DEFAULT COLLATION UTF8_LCASE AS {sql}")
    assert sorted(spark.run(f"SELECT d, prediction FROM {view}")) == [(x, x) for x in "wxyz"]
