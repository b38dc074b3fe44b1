"""What the HTML itself says, as a mail preview would show it."""

import re
import sqlite3
from pathlib import Path

import duckdb
import pytest
from bs4 import BeautifulSoup
from tables import DATASETS

import roughsql
from roughsql.io.sources.fields import Kind
from roughsql.table.concepts.condition import Condition


def read(html):
    return BeautifulSoup(html if isinstance(html, str) else html.to_html(), "html.parser")


def text(node):
    return " ".join(node.get_text().split())


def cells(row):
    return [text(cell) for cell in row.select("td")]


def test_the_sections_come_in_a_readers_order(result):
    order = [x["id"] for x in read(result("tree")).select("section")]
    assert order == ["trust", "drivers", "segments", "rules", "tree", "notes"]


def test_it_tells_how_it_does_on_new_rows_and_not_on_its_own(result):
    tree = result("tree")
    page, held_out = read(tree), f"{tree.quality.accuracy:.1%}"
    assert f"right {held_out} of the time, against {tree.baseline:.1%}" in text(page.header)
    assert [text(x) for x in page.select(".value")][:2] == [held_out, f"{tree.quality.auc:.2f}"]
    assert f"{tree.accuracy:.1%}" not in text(page.header).replace(held_out, "")


def test_a_model_that_is_no_more_often_right_than_a_guess_leads_with_its_ranking():
    rare = "SELECT i % 4 AS a, hash(i) % 100 < 2 + 5 * (i % 4) AS d FROM range(4000) r(i)"
    last = read(roughsql.fit(duckdb.sql(rare))).select("header .lead")[-1]
    assert "ranks highest" in text(last.b)
    assert "not to label them" in text(last)


@pytest.mark.parametrize("command", [roughsql.reduce, roughsql.fit])
def test_a_leak_is_the_first_thing_said(people, command):
    rows = duckdb.from_arrow(people).select("age, role, lower(income) AS band, income").limit(900)
    assert "leak" in text(read(command(rows)).select_one("h1 + p + .warning"))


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
    assert not page.select("#trust, #drivers, .star")
    assert len(page.select("#rules tbody tr")) == len(result(name).model.rules)


def test_no_signal_is_the_first_thing_said(result):
    page = read(result("no_signal"))
    assert text(page.select_one("header .warning")).startswith("No signal found.")
    assert "matters most" not in text(page.body)


@pytest.mark.parametrize("name", ["tree", "scorecard", "reduce"])
def test_drivers_have_their_size_and_direction(result, people, name):
    panel = read(result(name)).select_one("#drivers .panel")
    assert text(panel.h3) == "role"
    assert f"{result(name).drivers[0].importance:.0%} importance" in text(panel)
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
    rows = read(result(name).export("html", dialect=dialect)).select("#rules .rules tbody tr")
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
        assert cells(row)[:3] == [f"{rate:.0%}", f"{segment.held_out_rate:.0%}", f"{count:,}"]


def test_stars_go_to_rules_of_the_rare_label(result):
    starred = read(result("tree")).select("#rules tr:has(.star)")
    assert {cells(row)[0] for row in starred} == {">50K"}


def test_a_title_says_which_table_and_every_figure_has_a_heading(result):
    assert read(result("zoo")).title.text == "What predicts class in zoo.csv"
    assert read(result("tree")).title.text.startswith("What predicts income: role")
    for table in read(result("tree")).select(".chart"):
        headings = [text(x) for x in table.select("thead th")]
        assert all(headings)
        assert len(headings) == len(table.tbody.tr.select("th, td"))


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (Condition.among("balance", ["<0"]), "balance is “<0”"),
        (
            Condition.among("a", ["missing", "x or y"], True),
            "a is “missing” or “x or y” or missing",
        ),
        (Condition.other_than("a", ["x"]), "a is not x"),
        (Condition.other_than("a", ["x", "y"]), "a is anything but x or y"),
        (Condition.other_than("a", []), "a is not missing"),
        (Condition.among("a", "abcdefghijklm"), "a is a or b or c or d or e or f or one of 7 more"),
        (Condition.is_missing("a", Kind.NUMBER), "a is missing"),
        (Condition.between("a", Kind.NUMBER, high=5), "a is up to 5"),
        (Condition.between("a", Kind.NUMBER, 1, 5, True), "a is over 1, up to 5 or missing"),
        (Condition.between("5", Kind.NUMBER, 5, 7), "5 is over 5, up to 7"),
        (Condition.between("a", Kind.NUMBER, 1), "a is over 1"),
        (Condition.between("a", Kind.NUMBER, 1, known=[0, 2, 4]), "a is 2 or more"),
        (Condition.between("a", Kind.NUMBER, 1, 5, known=[0, 2, 4, 6]), "a is 2 to 4"),
        (Condition.between("a", Kind.NUMBER, 1, 3, known=[0, 2, 4]), "a is 2"),
        (Condition.between("a", Kind.NUMBER), "a is not missing"),
        (Condition.between("a", Kind.DATE, 86_400), "a is after 1970-01-02"),
    ],
)
def test_conditions_in_words(condition, words):
    assert Wording()(condition).text() == words


def test_a_huge_tree_is_cut_short_and_says_so():
    query = "SELECT i % 15 a, i // 15 % 15 b, i // 225 c, hash(i) % 9 d FROM range(3375) r(i)"
    html = roughsql.fit(duckdb.sql(query), full=True, bins="none").to_html()
    assert len(html) < 5_000_000
    assert re.search(r"Only the first 1,000 of 3,\d\d\d rules", html)
    assert re.search(r"Only [\d,]+ of its 3,\d\d\d lines are drawn", html)


def test_monitor_shows_every_alert_and_period(result):
    found, page = result("monitor"), read(result("monitor"))
    assert set(map(text, page.select("header li"))) == {x.message for x in found.alerts} != set()
    assert [cells(x)[0] for x in page.select("#periods tbody tr")] == [
        x.period for x in found.periods
    ]
    assert text(page.select_one("#columns h3")) == "age"


@pytest.mark.parametrize("name", ["tree", "scorecard", "reduce", "monitor"])
def test_a_notebook_has_the_same_charts_and_leaves_its_page_alone(result, name):
    cell, page = read(result(name)._repr_html_()), read(result(name))
    assert cell.select("figure, .panel") == page.select("figure, .panel") != []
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
