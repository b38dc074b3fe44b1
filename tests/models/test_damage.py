"""A store that was changed by hand gets one message, and never gives other predictions."""

from pathlib import Path

import duckdb
import pytest
from models.random_models import random_model, with_findings

import roughsql

FORMAT_1 = (Path(__file__).parents[1] / "tree/format_1.sql").read_text("utf-8")
CHANGES = {"VARCHAR": "{} || 'x'", "BOOLEAN": "NOT {}", "BIGINT": "{} + 1", "DOUBLE": "{} * 2 + 1"}


def edits(con):
    """For each column of each table, a change to one cell and the loss of all. And lost rows."""
    for (table,) in con.sql("SHOW TABLES").fetchall():
        if table.startswith("rct_") and con.sql(f"FROM {table}").fetchall():
            last = f"rowid = (SELECT max(rowid) FROM {table})"
            yield from (f"DELETE FROM {table} WHERE {last}", f"DROP TABLE {table}")
            yield f"INSERT INTO {table} FROM {table} WHERE {last}"
            for column, type_, *_ in con.sql(f"DESCRIBE {table}").fetchall():
                if con.sql(f'SELECT count("{column}") FROM {table}').fetchall() != [(0,)]:
                    known = f'rowid = (SELECT max(rowid) FROM {table} WHERE "{column}" NOT NULL)'
                    new = CHANGES[type_].format(f'"{column}"')
                    yield f'UPDATE {table} SET "{column}" = {new} WHERE {known}'
                    yield f'UPDATE {table} SET "{column}" = NULL'


def after(con, edit):
    """The model that is loaded after an edit, or None if it is refused."""
    con.execute(f"BEGIN; {edit}")
    try:
        return roughsql.load(con)
    except roughsql.InputError:
        return None
    finally:
        con.execute("ROLLBACK")


@pytest.mark.parametrize("kind", ["tree", "scorecard"])
def test_any_change_to_a_new_model_is_refused(kind):
    fitted = with_findings(random_model(kind, "two", 24))
    with duckdb.connect() as con:
        fitted.save(con)
        loaded = roughsql.load(con)
        assert loaded.model.findings == fitted.model.findings
        assert loaded.model.profile == fitted.model.profile
        assert loaded.to_dict() == fitted.to_dict()
        assert [edit for edit in list(edits(con))[::9] if after(con, edit)] == []
        assert after(con, "ALTER TABLE rct_rules ADD COLUMN remark TEXT DEFAULT 'checked'")
        assert not after(con, "ALTER TABLE rct_rules DROP COLUMN label")
        reordered = "CREATE OR REPLACE TABLE rct_rules AS FROM rct_rules ORDER BY rule_id DESC"
        assert after(con, reordered).rules() == fitted.rules()


def test_a_change_to_format_1_is_refused_or_changes_no_prediction():
    def scoring(fitted):
        return fitted.export(), fitted.to_dict()["rows"]

    with duckdb.connect() as con:
        con.execute(FORMAT_1)
        whole = scoring(roughsql.load(con))
        loaded = {edit: after(con, edit) for edit in list(edits(con))}
    assert [edit for edit, x in loaded.items() if x and scoring(x) != whole] == []


@pytest.mark.parametrize(
    "edit",
    [
        "rct_model SET format_version = NULL",
        "rct_model SET format_version = 0",
        "rct_model SET options = '[1]'",
        "rct_model SET options = '{\"missing\": 7}'",
        "rct_model SET options = '{\"date_format\": [1]}'",
        "rct_model SET labels = '\"123\"'",
        "rct_model SET row_count = 0",
        "rct_nodes SET low = NULL, high = NULL",
        "rct_nodes SET low = low + 86400, high = high + 86400",
        "rct_nodes SET low = low + 86400, high = high + 86400 WHERE column_name = 'since'",
        "rct_nodes SET parent_id = node_id",
        "rct_counts SET row_count = 0",
        "rct_columns SET kind = 'number'",
    ],
)
def test_the_message_says_that_the_tables_were_changed(edit):
    with duckdb.connect() as con:
        con.execute(f"{FORMAT_1}; UPDATE {edit}")
        with pytest.raises(roughsql.InputError, match=r"'rct' .* have been changed: .* --replace"):
            roughsql.load(con)
