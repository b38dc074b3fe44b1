"""What the HTML itself says, as a mail preview would show it."""

import re
import sqlite3
from pathlib import Path

import duckdb
import pytest
from bs4 import BeautifulSoup
from tables import DATASETS

import roughsql


def read(html):
    return BeautifulSoup(html if isinstance(html, str) else html.to_html(), "html.parser")


def text(node):
    return " ".join(node.get_text().split())


def cells(row):
    return [text(cell) for cell in row.select("td")]


def test_the_sections_come_in_a_readers_order(result):
    order = [x["id"] for x in read(result("tree")).select("section")]
    assert order == ["trust", "drivers", "segments", "rules", "tree", "analyst"]


def test_it_tells_how_it_does_on_new_rows_and_not_on_its_own(result):
    tree = result("tree")
    page, held_out = read(tree), f"{tree.quality.accuracy:.1%}"
    assert f"right {held_out} of the time, against {tree.baseline:.1%}" in text(page.header)
    assert [text(x) for x in page.select(".value")][:2] == [f"{tree.quality.auc:.2f}", held_out]
    assert f"{tree.accuracy:.1%}" not in text(page.header).replace(held_out, "")


def test_a_model_that_is_no_more_often_right_than_a_guess_leads_with_its_ranking():
    rare = "SELECT i % 4 AS a, hash(i) % 100 < 2 + 5 * (i % 4) AS d FROM range(4000) r(i)"
    opening = text(read(roughsql.fit(duckdb.sql(rare))).header)
    assert "score highest" in opening and "use it to rank rows" in opening
    assert "of the time" not in opening


@pytest.mark.parametrize("command", [roughsql.reduce, roughsql.fit, roughsql.evaluate])
def test_a_leak_is_the_first_thing_said(people, command):
    rows = duckdb.from_arrow(people).select("age, role, lower(income) AS band, income").limit(900)
    assert "leak" in text(read(command(rows)).select_one("h1 + .warning"))


def test_the_gains_curve_is_the_held_out_one(result):
    tree = result("tree")
    xs, ys = zip(
        *((float(x["cx"]), float(x["cy"])) for x in read(tree).figure.select("circle")), strict=True
    )
    tenths = tree.quality.calibration
    hits = [x.share * x.observed for x in tenths]
    for k in range(len(tenths) + 1):
        assert (xs[k] - xs[0]) / (xs[-1] - xs[0]) == pytest.approx(
            sum(x.share for x in tenths[:k]), abs=0.002
        )
        assert (ys[k] - ys[0]) / (ys[-1] - ys[0]) == pytest.approx(
            sum(hits[:k]) / sum(hits), abs=0.002
        )


@pytest.mark.parametrize("name", ["whole", "format_1"])
def test_an_untested_model_says_so_first_and_claims_no_drivers(result, name):
    page = read(result(name))
    assert text(page.select_one("header .warning")).startswith("Not tested on new rows.")
    assert not page.select("#trust, #drivers")
    assert len(page.select("#rules tbody tr")) == len(result(name).model.rules)


def test_no_signal_is_the_first_thing_said(result):
    page = read(result("no_signal"))
    assert text(page.select_one("header .warning")).startswith("No signal found.")
    assert "matters most" not in text(page.body)


@pytest.mark.parametrize("name", ["tree", "scorecard", "reduce"])
def test_drivers_have_their_size_and_direction(result, people, name):
    panel = read(result(name)).select_one("#drivers .panel")
    assert text(panel.h3) == "role"
    assert f"Importance {result(name).drivers[0].importance:.0%}" in text(panel)
    rates = duckdb.from_arrow(people).aggregate("role, avg((income = '>50K')::INT), count(*)")
    assert {text(x.th): [*cells(x), *x.rect["class"]] for x in panel.select("tbody tr")} == {
        role: [f"{rate:.0%}", f"{rows:,}", "above" if role == "Husband" else "below"]
        for role, rate, rows in rates.fetchall()
    }


def test_of_many_labels_a_driver_shows_the_commonest_unless_one_is_asked_for(tmp_path):
    roughsql.fit(DATASETS / "zoo.csv", into=tmp_path / "m.duckdb")
    panel = read(roughsql.load(tmp_path / "m.duckdb")).select_one(".panel")
    assert ["mammal", "100%", "41"] in map(cells, panel.select("tbody tr"))
    assert "class is bird" in text(
        read(roughsql.reduce(DATASETS / "zoo.csv", label="bird")).select_one(".panel")
    )


@pytest.mark.parametrize("name", ["tree", "scorecard", "number", "number_card", "whole"])
@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
def test_each_rules_sql_selects_its_rows(result, people, name, dialect):
    if dialect == "sqlite":
        con = sqlite3.connect(":memory:")
        people.to_pandas().drop(columns="seen").astype({"pay": float}).to_sql("people", con)
    else:
        con = duckdb.connect()
        con.register("people", people)
    rows = read(result(name).export("html", dialect=dialect)).select("#rules tbody tr:has(code)")
    assert len(rows) == len(result(name).model.rules)
    for row in rows:
        [(count,)] = con.execute(f"SELECT count(*) FROM people WHERE {row.code.text}").fetchall()
        assert f"{count:,}" == cells(row)[-1]
    con.close()


@pytest.mark.parametrize("name", ["tree", "segments"])
def test_a_segment_has_its_sql_and_its_rate_on_new_rows(result, people, name):
    rows = read(result(name)).select("#segments tbody tr")
    assert rows
    for row, segment in zip(rows, result(name).segments, strict=True):
        inside = duckdb.from_arrow(people).filter(row.code.text)
        [(rate, count)] = inside.aggregate("avg((income = '>50K')::INT), count(*)").fetchall()
        assert cells(row)[:2] == [f"{rate:.0%}", f"{segment.held_out_rate:.0%}"]
        assert cells(row)[-2] == f"{count:,}"


def test_the_rules_of_the_rare_label_come_first(result):
    assert {cells(row)[0] for row in read(result("tree")).select("#rules tbody tr")[:3]} == {">50K"}


def test_a_title_says_which_table_and_every_figure_has_a_heading(result):
    assert read(result("zoo")).title.text == "What predicts class in zoo.csv"
    assert read(result("tree")).title.text.startswith("What predicts income: role")
    for table in read(result("tree")).select("table"):
        headings = [text(x) for x in table.select("thead th")]
        assert all(headings)
        assert len(headings) == len(table.tbody.tr.select("th, td"))


@pytest.mark.parametrize("name", ["tree", "leak", "whole", "segments", "gain", "check", "rank"])
def test_only_the_analyst_is_told_to_pass_an_option(result, name):
    page = read(result(name))
    assert page.select("section")[-1].extract()["id"] == "analyst"
    assert not re.search(r"--[a-z]|roughsql ", text(page.main))


@pytest.mark.parametrize("name", ["tree", "number", "leak", "segments", "refit", "rank", "check"])
def test_the_terminal_opens_with_the_sentences_of_the_page(result, name):
    opening = " ".join(map(text, read(result(name)).select("header p")))
    assert " ".join(str(result(name)).split()).startswith(opening)
    assert "What to do:" in opening


def test_the_answer_without_a_leak_is_the_one_that_excluding_it_gives(result, people):
    found, plain = result("leak"), roughsql.reduce(people, "income", columns=["age", "role"])
    assert found.columns == ["band"]
    assert (found.without_leak.columns, found.without_leak.drivers) == (
        plain.columns,
        plain.drivers,
    )
    assert read(found).select("#trust, #drivers") == read(plain).select("#trust, #drivers")


def test_an_error_has_its_unit_and_that_of_a_guess(result, people):
    pay = [float(x) for x in people["pay"].to_pylist()]
    guess = sum(abs(x - sum(pay) / len(pay)) for x in pay) / len(pay)
    said = re.search(
        r"in the units of pay, against (\S+) for guessing", text(read(result("number")))
    )
    assert float(said[1]) == pytest.approx(guess, rel=0.05)


def test_a_rule_shows_the_models_chance_beside_the_rate_of_its_rows(result, people):
    tree = result("tree")
    scored = duckdb.from_arrow(tree.predict(people, label=">50K"))
    figures = scored.aggregate("rule_id, min(probability), avg((income = '>50K')::INT)").fetchall()
    shown = {int(text(x.span)): cells(x)[1:3] for x in read(tree).select("#rules tbody tr")}
    for rule_id, *rates in figures:
        assert [float(x.strip("%")) / 100 for x in shown[rule_id]] == pytest.approx(
            rates, abs=0.006
        )


def test_a_huge_tree_is_cut_short_and_says_so():
    query = "SELECT i % 15 a, i // 15 % 15 b, i // 225 c, hash(i) % 9 d FROM range(3375) r(i)"
    html = roughsql.fit(duckdb.sql(query), full=True, bins="none").to_html()
    assert len(html) < 5_000_000
    assert re.search(r"Only the first 1,000 of 3,\d\d\d rules", html)
    assert re.search(r"Only [\d,]+ of its 3,\d\d\d lines are drawn", html)


def test_monitor_shows_every_alert_and_period(result):
    found, page = result("monitor"), read(result("monitor"))
    assert set(map(text, page.select("#alerts li"))) == {x.message for x in found.alerts} != set()
    assert [text(x.th) for x in page.select("#periods tbody tr")] == [
        x.period for x in found.periods
    ]
    assert text(page.select_one("#columns h3")) == "age"


@pytest.mark.parametrize("name", ["tree", "scorecard", "reduce", "monitor"])
def test_a_notebook_has_the_same_charts_and_leaves_its_page_alone(result, name):
    cell, page = read(result(name)._repr_html_()), read(result(name))
    charts = "figure, #drivers .panel, #columns .panel"
    assert page.select(charts) and all(
        x in cell.select("figure, .panel") for x in page.select(charts)
    )
    assert not cell.select("script, [id], input")
    selectors = re.findall(r"([^{}]+)\{", re.sub(r"/\*.*?\*/", "", cell.style.text))
    assert all(x.strip().startswith((".roughsql", "@")) for s in selectors for x in s.split(","))


def test_html_is_written_beside_the_report_and_also_when_monitor_fails(result, people, tmp_path):
    answer = roughsql.reduce(DATASETS / "zoo.csv", html=(path := Path(tmp_path, "a.html")))
    assert path.read_text("utf-8") == answer.to_html()
    old = duckdb.from_arrow(people).filter("age > 55")
    with pytest.raises(roughsql.InputError, match="--replace"):
        result("tree").monitor(old, html=path)
    with pytest.raises(roughsql.AlertError):
        result("tree").monitor(old, html=path, replace=True, fail=True)
    assert "age has shifted" in path.read_text("utf-8")


def test_copied_rows_are_counted_on_the_whole_table_by_every_command():
    """A sample of a tenth of the rows parts most copies from their originals."""
    rows = duckdb.sql(
        "SELECT hash(k, 1) % 50 a, hash(k, 2) % 50 b, hash(k, 3) % 50 c, hash(k, 4) % 50 e,"
        " hash(k, 1) % 50 + hash(k) % 30 > 40 AS d FROM (SELECT IF(i < 5000, i, i % 250) k"
        " FROM range(7000) r(i))"
    )
    share = 1 - len(set(rows.fetchall())) / 7000
    for command, sample in ((roughsql.reduce, 700), (roughsql.segments, 1500)):
        [note] = [x for x in command(rows, sample=sample).notes if "repeat another" in x]
        assert note.startswith(f"{share:.0%} of the rows")


def test_of_many_labels_the_summary_speaks_of_the_commonest(result):
    opening = text(read(result("zoo")).header)
    assert "In 41% of 101 rows, class is mammal." in opening
    assert re.search(r"Where \w+ is \w+, 100% are mammal\.", opening)


def test_rank_says_where_the_outcome_is_highest(result):
    rows = {text(x.th).split()[-1]: cells(x)[-1] for x in read(result("rank")).select("tbody tr")}
    assert rows["sex"] == "Male" and rows["age"].startswith("over 4")


def test_monitor_does_not_vouch_for_a_model_that_never_beat_a_guess(result, people):
    warnings = read(result("no_signal").monitor(people)).select("header .warning")
    assert text(warnings[-1]).startswith("Don't rely on its scores.")


@pytest.mark.parametrize(("wrong", "is_leak"), [(2, True), (8, False)])
def test_a_stored_model_names_the_leak_that_reduce_and_fit_do(tmp_path, wrong, is_leak):
    flipped = f"(i % 2 = 0) <> (i // 2 % 100 < {wrong})"
    rows = duckdb.sql(f"SELECT i % 2 AS flag, i % 7 AS other, {flipped} AS d FROM range(6000) r(i)")
    fitted = roughsql.fit(rows, into=tmp_path / "models.duckdb")
    assert fitted.quality.auc < 0.99
    assert bool(roughsql.reduce(rows).suspects) == is_leak
    for report in (fitted, roughsql.load(tmp_path / "models.duckdb")):
        assert text(read(report)).count("flag alone gives d away") == is_leak
