"""Dialects whose services can't be run here. What their vendors' documents demand is checked."""

import datetime as dt

import duckdb
import pyarrow as pa
import pytest
import sqlglot
from engines.backends import new_name, orders
from engines.test_same_results import facts
from models.random_models import random_model

import roughsql
from roughsql.sql import syntax as q
from roughsql.sql.engines.portable.link import DriverLink, brief
from roughsql.sql.engines.registry import catalog_of, dialect_named
from roughsql.sql.engines.trial import try_out

UNRUN = ["athena", "databricks", "snowflake", "bigquery", "redshift"]


@pytest.mark.parametrize("dialect", UNRUN)
@pytest.mark.parametrize("kind", ["tree", "scorecard"])
def test_an_export_is_one_statement_of_the_dialect(dialect, kind):
    for seed in range(4):
        sql = random_model(kind, "four", seed).export(dialect=dialect, table="sales.orders")
        [statement] = sqlglot.parse(sql, dialect)
        assert statement.named_selects[-4:] == ["prediction", "rule_id", "confidence", "status"]


@pytest.mark.parametrize("dialect", UNRUN)
def test_wrong_answers_to_the_statement_of_constants_stop_a_run(dialect):
    def fetch(query):
        [statement] = sqlglot.parse(dialect_named(dialect).render(query), dialect)
        return [(0,) * len(statement.selects)]

    with pytest.raises(roughsql.EngineError, match="treats NULL otherwise"):
        try_out(dialect_named(dialect), fetch)


def test_snowflake_finds_a_column_that_was_created_without_quotes():
    model = roughsql.fit({"age": [1, 9], "net pay": [1, 1], "d": [*"ab"]}, full=True)
    assert 't."AGE"' in model.export(dialect="snowflake", table="people")


def test_databricks_substitutes_nothing_in_a_category():
    model = roughsql.fit({"plan": ["${x}", "y"], "d": [*"ab"]}, full=True)
    sql = model.export(dialect="databricks", table="t")
    assert "${" not in sql
    assert sql == model.export(dialect="spark", table="t")


@pytest.mark.parametrize("dialect", ["tsql", "oracle", "hive"])
def test_a_dialect_that_was_neither_run_nor_checked_is_not_offered(dialect):
    with pytest.raises(roughsql.InputError, match="no dialect"):
        random_model("tree", "two", 0).export(dialect=dialect, table="t")


@pytest.mark.parametrize("dialect", ["snowflake", "redshift"])
def test_points_are_doubles_where_a_literal_would_be_a_decimal(dialect):
    statement = sqlglot.parse_one(
        random_model("scorecard", "number", 1).export(dialect=dialect, table="t"), dialect
    )
    numbers = [x.name for x in statement.find_all(sqlglot.exp.Literal) if not x.is_string]
    assert numbers and not any("e" in number for number in numbers)


def test_redshift_excludes_working_columns_after_the_whole_list():
    sql = random_model("scorecard", "two", 1).export(dialect="redshift", table="t")
    assert sql.index("AS status") < sql.index("EXCLUDE") < sql.index("FROM")


def test_redshift_frames_a_running_total_and_keeps_ties_together():
    w, v, part = q.cols(["w", "v", "part"])
    cells = [(n % 2, [None, 1, 2, 2, 2][n % 5], n) for n in range(30)]
    totals = [q.named(q.total_over(w, keys, [v]), f"n{len(keys)}") for keys in ([], [part])]
    query = q.select([q.star(), *totals], q.values(["part", "v", "w"], cells), where=w > 2)
    sql = dialect_named("redshift").render(query)
    statement = sqlglot.parse_one(sql, "redshift")
    ordered = [x for x in statement.find_all(sqlglot.exp.Window) if x.args.get("order")]
    assert [x.args["spec"].args["kind"] for x in ordered] == ["ROWS", "ROWS"]
    found, wanted = (duckdb.sql(x.sql("duckdb")).order("w").fetchall() for x in (statement, query))
    assert found == wanted


def test_a_remainder_in_redshift_has_room_for_the_next_product():
    sql = dialect_named("redshift").render(q.col("h") % 7 * 2**30)
    assert "CAST(h AS BIGINT) % CAST(7 AS BIGINT)" in sql


def test_redshifts_catalog_tells_scales_apart_and_finds_a_views_table(postgres):
    """On PostgreSQL, whose catalog Redshift's began as."""
    narrow, wide, view, redshift = new_name(), new_name(), new_name(), dialect_named("redshift")
    with postgres.connect() as connection, connection.transaction(force_rollback=True):
        connection.execute(
            f"CREATE TABLE {narrow} (x DECIMAL(8, 2)); CREATE TABLE {wide} (x DECIMAL(8, 4));"
            f"CREATE VIEW {view} AS SELECT x FROM {wide};"
            "CREATE VIEW svv_all_tables (database_name, schema_name, table_name, table_type) AS"
            " SELECT table_catalog, table_schema, table_name, table_type"
            " FROM information_schema.tables"
        )
        catalog = catalog_of(redshift)(DriverLink(redshift, connection))
        catalog.begin()
        listed = {found.table.name: found for found in catalog.tables("", "PUBLIC")}
        assert [listed[name].is_view for name in (wide, view)] == [False, True]
        assert wide in catalog.definition(listed[view].table)
        assert [] != catalog.shape(listed[narrow].table) != catalog.shape(listed[wide].table)


def test_redshifts_error_is_the_message_in_its_record():
    error = Exception({"S": "ERROR", "C": "42703", "M": 'column "x" does not exist', "L": "27"})
    assert brief(error, []) == 'column "x" does not exist'


def test_athenas_sql_on_trino(trino):
    class Unnamed:
        """Hides whose connection it is."""

        def cursor(self):
            return connection.cursor()

        def close(self):
            connection.close()

    connection, rows = trino.connect(), orders(200)
    twice = dt.datetime(2021, 11, 7, 5, 30, 0, 250001, dt.UTC)  # New York had this hour twice.
    seen = [twice + dt.timedelta(hours=n % 2) for n in range(200)]
    rows = rows.add_column(0, "seen", pa.array(seen))
    options = {"table": trino.load(rows), "dialect": "athena"}
    assert facts(roughsql.reduce(Unnamed(), **options)) == facts(roughsql.reduce(rows))
    model = roughsql.fit(rows)
    scored = model.predict(Unnamed(), **options).sort_by("order_id")
    assert scored.to_pylist() == model.predict(rows).to_pylist()
    before = trino.catalog()
    with pytest.raises(roughsql.InputError, match="Athena can't put finished tables"):
        roughsql.fit(rows, into=Unnamed(), dialect="athena", name=new_name())
    assert trino.catalog() == before
    connection.close()
