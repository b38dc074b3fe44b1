import csv
import json
from datetime import date

import pyarrow as pa
import pyarrow.parquet
import pytest
from tables import DATASETS

import roughsql
from roughsql import InputError


def fitted(tmp_path, text, **options):
    (tmp_path / "train.csv").write_text(text)
    return roughsql.fit(tmp_path / "train.csv", full=True, **options)


def scored(tree, tmp_path, text, **options):
    (tmp_path / "new.csv").write_text(text)
    return answers(tree.predict(tmp_path / "new.csv", **options))


def answers(table):
    return [row["prediction"] if row["rule_id"] else None for row in table.to_pylist()]


def test_codes_are_read_as_in_training(tmp_path):
    tree = fitted(tmp_path, "code,d\n01,a\nA1,b\n1,c\n2.0,e\n")
    assert scored(tree, tmp_path, "code,n\n01,0\n1,0\n2.0,0\n2,0\n") == ["a", "c", "e", None]
    assert answers(tree.predict({"CODE": [1, 3]})) == ["c", None]


def test_numbers_taken_as_categories_match_in_any_type(tmp_path):
    tree = roughsql.fit({"zip": [10, 20, None], "d": [*"abc"]}, nominal="zip", full=True)
    assert answers(tree.predict({"zip": [20.0, 15.0, float("nan")]})) == ["b", None, "c"]
    assert scored(tree, tmp_path, "zip,n\n10.0,0\nnone,0\n,0\n") == ["a", None, "c"]


def test_booleans_match_in_any_spelling(tmp_path):
    tree = roughsql.fit({"ok": [True, False], "d": [*"ab"]}, full=True)
    assert scored(tree, tmp_path, "ok,n\nTrue,0\nno,0\n1,0\nmaybe,0\n") == ["a", "b", "a", None]
    assert answers(tree.predict({"ok": [0, 1]})) == ["b", "a"]
    tree = fitted(tmp_path, "flag,d\n0,a\n1,b\n")
    assert answers(tree.predict({"flag": [True, False]})) == ["b", "a"]


def test_the_trainings_missing_marks_carry_over(tmp_path, con):
    tree = fitted(tmp_path, "x,d\n1,a\n5,b\n-999,c\nn.a.,c\n", missing="-999,n.a.")
    assert scored(tree, tmp_path, "x,n\n-999,0\nn.a.,0\n-998,0\n") == ["c", "c", "a"]
    con.execute("CREATE TABLE new_rows AS SELECT -999 AS x")
    assert answers(tree.predict(con, table="new_rows")) == ["c"]
    assert answers(con.sql(tree.export()).to_arrow_table()) == ["c"]


@pytest.mark.parametrize("words", ["ab", "yn", ("True", "False")])
def test_exported_sql_knows_the_default_missing_mark(tmp_path, con, words):
    tree = fitted(tmp_path, f"x,d\n{words[0]},a\n{words[1]},b\n?,c\n")
    for nulls, cells in (("", "as text"), ("?", "as loaded")):
        con.read_csv(str(tmp_path / "train.csv"), na_values=nulls).create_view("new_rows")
        exported = con.sql(tree.export()).order("d").to_arrow_table()
        assert answers(exported) == answers(tree.predict(con, table="new_rows")) == [*"abc"], cells


def test_a_question_mark_that_was_a_category_stays_one(tmp_path):
    tree = roughsql.fit({"x": ["a", "?", None], "d": [*"abc"]}, full=True)
    assert scored(tree, tmp_path, "x,n\n?,0\n,0\n") == ["b", "c"]


def test_true_and_false_match_across_files(tmp_path, con):
    tree = fitted(tmp_path, "ok,d\nTrue,a\nFalse,b\n")
    assert scored(tree, tmp_path, "ok,n\nTRUE,0\nfalse,0\nyes,0\nmaybe,0\n") == [
        "a",
        "b",
        "a",
        None,
    ]
    con.execute("CREATE TABLE new_rows AS SELECT 'FALSE' AS ok")
    assert answers(con.sql(tree.export()).to_arrow_table()) == ["b"]


def test_the_missing_values_of_a_lone_column_are_scored(tmp_path):
    tree = fitted(tmp_path, "x,d\nu,a\nv,b\n,c\n")
    assert scored(tree, tmp_path, 'x\n""\nu\n""\n\nv\n') == [*"cacb"]


def test_exported_sql_takes_infinite_dates_for_missing(con):
    con.execute("CREATE TABLE new_rows (x DATE, d TEXT)")
    con.execute("INSERT INTO new_rows VALUES ('2024-01-01', 'a'), ('2025-01-01', 'b')")
    con.execute("INSERT INTO new_rows VALUES ('infinity', 'c'), ('-infinity', 'c')")
    tree = roughsql.fit(con, table="new_rows", full=True)
    assert answers(con.sql(tree.export()).order("d").to_arrow_table().drop("x")) == [*"abcc"]


def test_an_export_never_doubles_a_column_of_the_training_table(con):
    roughsql.fit({"x": [1, 2], "Status": ["open", "open"], "d": [*"ab"]}, into=con, full=True)
    with pytest.raises(InputError, match=r"'Status'.*--prefix"):
        roughsql.export(con)
    assert "rct_status" in roughsql.export(con, prefix="rct_")


@pytest.mark.filterwarnings("error")
def test_a_cell_that_is_no_number_is_refused(tmp_path):
    tree = fitted(tmp_path, "x,d\n1,a\n5,b\n,c\n")
    assert scored(tree, tmp_path, "x,n\nNA,0\n,0\n004,0\n") == ["c", "c", "b"]
    with pytest.raises(
        InputError, match=r"'x' in .*new.csv holds '5O', but the model needs a number"
    ):
        scored(tree, tmp_path, "x,n\n1,0\n5O,0\n")
    for cells in (["1", "five"], [date(2024, 1, 1)], [[1]]):
        with pytest.raises(InputError, match="needs a number"):
            tree.predict({"x": cells})
    assert answers(tree.predict({"x": [None, None]})) == ["c", "c"]
    assert tree.predict(pa.table({"x": pa.array([], pa.int64())})).num_rows == 0


def test_a_missing_column_is_named(zoo):
    with pytest.raises(InputError, match="needs 'milk'"):
        zoo.predict({"hair": [1]})


def test_added_names_never_shadow_an_input_column():
    tree = roughsql.fit({"Status": [*"xy"], "d": [*"ab"]}, full=True)
    for attempt in (lambda: tree.predict({"Status": ["x"]}), tree.export):
        with pytest.raises(InputError, match="--prefix"):
            attempt()
    names = tree.predict({"Status": ["x"]}, prefix="m ").column_names
    assert names == ["Status", "m prediction", "m rule_id", "m confidence", "m status"]
    assert '"m status"' in tree.export(prefix="m ")


@pytest.mark.parametrize(
    "labels", [[True, False], [-1, 10], [0.5, 2.0], ["007", "7"], [date(2024, 1, 1), date.min]]
)
def test_predictions_have_the_type_of_the_decision(con, labels):
    rows = pa.table({"x": [0, 1], "d": labels})
    roughsql.fit(rows, full=True, into=con)
    con.register("new_rows", rows)
    for table in (roughsql.predict(con, rows), con.sql(roughsql.export(con)).to_arrow_table()):
        assert table["prediction"].equals(table["d"])


def test_a_text_file_keeps_its_cells_and_the_labels_spelling(run):
    source = DATASETS / "rslrs_table_3.csv"
    run("fit", source, "--into", "m.duckdb", "--full")
    assert "--output FILE" in run("predict", "m.duckdb", source)
    done = json.loads(run("predict", "m.duckdb", source, "-o", "out.csv", "--json"))
    assert done["status"] == {"certain": 11, "vote": 3, "fallback": 0}
    with open("out.csv") as out, source.open() as original:
        rows = list(csv.reader(out))
        assert [row[:4] for row in rows] == list(csv.reader(original))
    assert {row[4] for row in rows} == {"prediction", "+1", "-1"}
    assert "--replace" in run("predict", "m.duckdb", source, "-o", "out.csv", status=2)


def test_rows_keep_their_order(tmp_path, con):
    tree = roughsql.fit({"x": [f"v{k}" for k in range(90)] * 2, "d": [*"abc"] * 60})
    rows = con.sql("SELECT i, 'v' || hash(i) % 99 AS x FROM range(300000) AS r(i)")
    rows.write_parquet(str(tmp_path / "in.parquet"), row_group_size=20_000)
    tree.predict(tmp_path / "in.parquet", output=tmp_path / "out.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["i"].to_pylist() == [
        *range(300_000)
    ]
