"""What is peculiar to Snowflake, through its connector on fakesnow."""

import re
from contextlib import closing

import pyarrow as pa
import pytest
import yaml
from engines.backends import new_name, orders
from engines.test_same_results import facts
from hypothesis import given
from hypothesis import strategies as st

import roughsql
from roughsql.sql.engines.snowflake.patterns import posix

LOWER = orders(300).select(["order_id", "gift", "price", "items", "outcome"])
UPPER = LOWER.rename_columns([name.upper() for name in LOWER.column_names])


@pytest.fixture(scope="module")
def table(snowflake):
    """As it would be if it had been created without quotes."""
    return snowflake.load(UPPER)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT REGEXP_INSTR('a', '(?:a)')", "Invalid regular expression"),
        ("SELECT REPLACE(COLLATE('a', 'utf8'), 'a', 'b')", "does not support collation"),
        ('SELECT a FROM (SELECT 1 AS "a")', "invalid identifier"),
        ("SELECT 1 AS start", "unexpected 'start'"),
    ],
)
def test_the_server_refuses_what_snowflake_would_and_the_cause_is_shown(snowflake, sql, cause):
    with pytest.raises(roughsql.InputError, match=f"compilation error: .*{cause}"):
        roughsql.reduce(snowflake.reader, query=sql)


@given(st.lists(st.text("(?:)[]\\- .^a#\n", max_size=6), min_size=1, max_size=3))
def test_a_pattern_of_a_users_words_keeps_its_meaning(words):
    pattern = posix(f"(?:{'|'.join(map(re.escape, words))})")
    assert re.compile(pattern).groups == 1
    assert all(re.fullmatch(pattern, word) for word in words)
    assert not re.fullmatch(pattern, "other")


def test_only_groups_and_needless_escapes_are_respelled():
    assert posix(r"(?:\(?:|[(?:\]]\ \-\s\\(?:a))") == r"(\(?:|[(?:\]] -\s\\(a))"


def test_options_name_columns_in_any_case(snowflake, table):
    def options(spelled):
        names = {"decision": "price", "weight": "order_id", "exclude": "item*", "keep": "gift"}
        return {key: spelled(name) for key, name in (names | {"cuts": "price=40"}).items()}

    found = roughsql.reduce(snowflake.reader, table=table, **options(str.lower))
    assert facts(found) == facts(roughsql.reduce(UPPER, **options(str.upper)))
    model = roughsql.fit(snowflake.reader, table=table, **options(str.lower))
    watched = model.monitor(snowflake.reader, table=table)
    assert facts(watched) == facts(roughsql.fit(UPPER, **options(str.upper)).monitor(UPPER))


def test_names_that_differ_only_by_case_are_not_guessed(postgres):
    table = postgres.load(pa.table({"ab": [1, 2], "AB": [2, 2], "d": [*"xy"]}))
    assert roughsql.reduce(postgres.reader, table=table, decision="D", method="gain").columns == [
        "ab"
    ]
    with pytest.raises(roughsql.InputError, match="no column 'Ab'"):
        roughsql.reduce(postgres.reader, table=table, decision="Ab")


@pytest.mark.parametrize("prefix", ["", "rct_"])
def test_added_columns_need_no_quotes(snowflake, table, prefix, tmp_path):
    model, scored = roughsql.fit(LOWER, exclude="order_id"), new_name()
    with closing(snowflake.connect()) as connection:
        roughsql.predict(model, connection, table=table, output_table=scored, prefix=prefix)
    wanted = model.predict(LOWER)["prediction"].to_pylist()
    for rows in (scored, f"({model.export(dialect='snowflake', table=table, prefix=prefix)})"):
        _, found = snowflake.described(f"SELECT {prefix}prediction FROM {rows} ORDER BY order_id")
        assert [label for (label,) in found] == wanted
    model.export("dbt", dialect="snowflake", table="rows", prefix=prefix, output=tmp_path)
    [described] = yaml.safe_load((tmp_path / "rows_scored.yml").read_text())["models"]
    known = described["data_tests"][0]["not_null"]["column_name"]
    assert snowflake.described(f"SELECT SUM({known}) FROM {scored}")[1] == [(len(LOWER),)]


def test_an_export_keeps_the_quoted_names_that_it_was_fitted_on(snowflake):
    table, name, address = snowflake.load(LOWER), new_name(), snowflake.address
    model = roughsql.fit(address, table=table, into=address, name=name, exclude="order_id")
    names, rows = snowflake.described(roughsql.export(address, name, table=table))
    found = [row[names.index("PREDICTION")] for row in sorted(rows, key=lambda row: row[0])]
    assert found == model.predict(LOWER)["prediction"].to_pylist()


def test_a_segments_sql_keeps_quoted_names(snowflake):
    table = snowflake.load(pa.table({"age": [20, 60] * 100, "d": ["no", "yes"] * 100}))
    segment = roughsql.segments(snowflake.reader, table=table).to_dict()["segments"][0]
    [(count,)] = snowflake.described(
        f"SELECT COUNT(*) FROM {table} WHERE {segment['conditions_sql']}"
    )[1]
    assert count == segment["rows"] == 100


def test_an_export_reads_a_zone_however_it_is_spelled(snowflake):
    model = roughsql.fit(
        {"at": ["2024-03-09T01:00:00Z", "2024-03-09T03:00:00Z"], "d": [*"ab"]},
        method="gain",
        full=True,
    )
    cells = ["2024-03-09 01:00:00 UTC", "2024-03-09T03:00:00Z", "2024-03-09T06:30:00+0530"]
    table = snowflake.load(pa.table({"AT": cells, "D": [*"aba"]}))
    scored = snowflake.select(model.export(dialect="snowflake", table=table))
    assert [row["prediction"] for row in scored] == [row["d"] for row in scored]
