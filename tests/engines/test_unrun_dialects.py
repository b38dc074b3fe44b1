"""Dialects whose engines can't be run here. What their vendors' documents demand is checked."""

import pytest
import sqlglot
from models.random_models import random_model

import roughsql
from roughsql.engines.registry import dialect_named
from roughsql.engines.trial import try_out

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
