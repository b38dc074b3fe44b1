"""The page, as someone who was mailed it would use it."""

import math
import re

import duckdb
import pytest
from axe_playwright_python.sync_playwright import Axe
from page.conftest import COLUMNS
from page.reader import holds, number

import roughsql

MODELS = ["tree", "scorecard", "number", "number_card", "no_signal", "zoo", "zoo_card", "format_1"]
OTHERS = [
    "reduce",
    "leak",
    "countries",
    "segments",
    "compare",
    "gain",
    "monitor",
    "refit",
    "rank",
    "check",
]
PAGES = [*MODELS, *OTHERS, "countries_tree", "evaluate", "lender"]
RULES = "#rules .rules tbody tr"
OPEN_ALL = "document.querySelectorAll('details').forEach(x => x.open = true)"
OVERFLOWING = """[...document.querySelectorAll('main *')].filter(x =>
    !x.closest('.name, svg, thead') && x.checkVisibility() && (
        x.getBoundingClientRect().right > innerWidth ||
        x.matches('td, .bar, .bar > span') && x.scrollWidth > x.clientWidth + 1)
).map(x => x.outerHTML.slice(0, 120))"""


BROKEN_WORDS = """[...document.querySelectorAll('main :is(td, .test, .words, b, h3)')].filter(x => {
    const box = x.getBoundingClientRect(), letters = x.textContent.trim().length;
    return !x.closest('thead, svg') && x.checkVisibility() && !x.matches('td') && letters > 2
        && !x.children.length && x.getClientRects().length > 1 + letters / 6 && box.width < 60;
}).map(x => x.outerHTML.slice(0, 120))"""


def ids(page):
    """The rules that match, in their order on the page."""
    script = "rows => rows.map(x => parseInt(x.querySelector('.id').textContent))"
    return page.locator(f"{RULES}:not([hidden])").evaluate_all(script)


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (320, "dark")])
def test_axe_finds_nothing_and_nothing_is_cut_off(show, name, width, scheme):
    page = show(name, width=width, color_scheme=scheme)
    page.evaluate(OPEN_ALL)
    assert page.evaluate(OVERFLOWING) == page.evaluate(BROKEN_WORDS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    found = Axe().run(page).response["violations"]
    assert [(x["id"], x["nodes"][0]["html"]) for x in found] == []


def test_without_scripts_every_rule_its_sql_and_the_tree_are_there(show, result):
    page, model = show("whole", java_script_enabled=False), result("whole").model
    assert page.locator(f"{RULES}:visible").count() == len(model.rules) > 50
    assert page.locator("#tree summary:visible").count() == len(model.nodes)
    assert page.locator("input:visible, button:visible").count() == 0
    page.click(f"{RULES} summary")
    assert page.locator("code:visible").count() == 1


@pytest.mark.parametrize("has_script", [True, False])
def test_print_has_every_rule_node_and_bar_in_dark_ink(show, result, has_script):
    page, model = (
        show("whole", color_scheme="dark", java_script_enabled=has_script),
        result("whole").model,
    )
    page.emulate_media(media="print")
    assert page.locator(f"{RULES}:visible").count() == len(model.rules)
    assert page.locator("#tree summary:visible").count() == len(model.nodes)
    assert page.locator("#tree svg:visible").count() == len(model.nodes)
    assert page.locator("input:visible, button:visible").count() == 0
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 33, 40)"


def test_the_keyboard_reaches_every_rule_and_leaf(show, result):
    """Tab goes round the page once, and Enter opens whatever is closed."""
    page = show("zoo")
    for _ in range(page.locator("a, summary, button, input, select").count()):
        page.keyboard.press("Tab")
        while page.evaluate("document.activeElement.matches(':not([open]) > summary, .more')"):
            page.keyboard.press("Enter")
    shown = page.locator(":is(#rules, #tree) code:visible").all_text_contents()
    assert sorted(shown) == sorted(2 * [x.conditions_sql for x in result("zoo").rules()])


def test_a_rule_opens_in_place_and_its_sql_is_copied(show, result):
    page = show("tree", permissions=["clipboard-read", "clipboard-write"])
    for opener in (
        page.locator(f"{RULES} summary").first,
        page.locator(".leaf > summary:visible").first,
    ):
        opener.scroll_into_view_if_needed()
        before = opener.bounding_box()["y"]
        opener.click()
        assert opener.bounding_box()["y"] == pytest.approx(before, abs=1)
    page.click(f"{RULES} button")
    page.wait_for_selector("text=Copied")
    rule = result("tree").rules()[ids(page)[0] - 1]
    assert page.evaluate("navigator.clipboard.readText()") == rule.conditions_sql


def test_selecting_text_is_no_click(show):
    page = show("zoo")
    line = page.locator(".fork .fork > summary .test").first
    line.scroll_into_view_if_needed()
    box, before = line.bounding_box(), page.locator("details[open]").count()
    page.mouse.move(box["x"] + 1, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 1, box["y"] + 8, steps=4)
    page.mouse.up()
    assert page.evaluate("getSelection().toString()").strip()
    assert page.locator("details[open]").count() == before
    page.evaluate("getSelection().empty()")
    line.click()
    assert page.locator("details[open]").count() == before - 1


SEARCHES = [
    ("job", "Sales", "'Sales'"),
    ("job", "farm work", "'Farm work'"),
    ("sex", "male", "'Male'"),
    ("balance", "<0", "'<0'"),
    ("age", "45", "45"),
    ("age", "1,046", "1046"),
    ("age", "missing", "NULL"),
]


@pytest.mark.parametrize("name", ["tree", "whole"])
def test_a_column_and_a_value_find_the_rules_that_take_it(show, result, people, name):
    """A rule should match if its SQL names the column, and can take a row with that value."""
    page, fitted = show(name), result(name)
    rules, con, found = fitted.rules(), duckdb.connect(), 0
    con.register("people", people)
    for column, typed, value in SEARCHES:
        others = (f"(SELECT DISTINCT {x} FROM people)" for x in fitted.columns if x != column)
        rows = con.sql(f"FROM (SELECT {value} AS {column}), {', '.join(others)}")
        naming = [x for x in rules if f'"{column}"' in x.conditions_sql]
        page.select_option("[name=column]", label=column)
        assert set(ids(page)) == {x.rule_id for x in naming}
        page.fill("[name=value]", typed)
        expected = {x.rule_id for x in naming if len(rows.filter(x.conditions_sql))}
        assert set(ids(page)) == expected, (column, typed)
        assert page.inner_text(".count").startswith(f"{len(expected)} of {len(rules)} ")
        found += bool(expected)
    assert found == len(SEARCHES) - 1
    page.fill("[name=value]", "old")
    assert page.inner_text(".count").startswith("That is no value of age.")
    page.select_option("[name=column]", label="Any column")
    page.fill("[name=number]", "10")
    assert ids(page) == [10]


def test_a_leak_is_named_first_and_the_charts_are_those_without_it(show):
    page = show("leak")
    assert page.inner_text("h1 + p").startswith("Likely leak. band alone gives income away")
    assert page.locator("#drivers h3").all_inner_texts() == ["role", "age"]
    assert "100.0%" not in page.inner_text("header") + page.inner_text("#trust dl")
    assert "--exclude band" in page.inner_text("#analyst")


@pytest.mark.parametrize("name", ["countries", "countries_tree"])
def test_a_long_list_starts_with_the_commonest_and_opens_to_all_of_it(show, people, name):
    page = show(name)
    assert "where country is PRT, " in page.inner_text("header")
    named = []
    for cell in page.locator("#drivers tbody th").all():
        if cell.locator("summary").count():
            assert cell.inner_text().count(",") == 4
            cell.locator("summary").click()
        named += re.findall(r"PRT|c\d+", cell.inner_text())
    assert named[0] == "PRT"
    assert sorted(named) == sorted(set(people["country"].to_pylist()))


@pytest.mark.parametrize(("name", "label"), [("scorecard", ">50K"), ("number_card", None)])
def test_a_row_is_scored_by_ticking_its_lines_on_the_card(show, result, people, name, label):
    """Which lines a row meets is read from their words alone."""
    page, rows = show(name), people.select(COLUMNS).slice(0, 4)
    for row in result(name).predict(rows, label=label).to_pylist():
        page.reload()
        total = number(re.search(r"Start from (\S+),", page.inner_text("#rules"))[1])
        for panel in page.locator("#rules .panel").all():
            column, met = panel.locator("h3").inner_text(), 0
            for line in panel.locator("tbody tr").all():
                tests = [
                    x.strip().removeprefix("and ") for x in line.locator(".test").all_inner_texts()
                ]
                tests = tests if column == "Together" else [f"{column} is {tests[0]}"]
                if all(holds(test, row) for test in tests):
                    line.locator("input").check()
                    total, met = total + number(line.locator("td").first.inner_text()), met + 1
            assert met == 1 or column == "Together"
        shown = number(page.inner_text("output").rstrip("%"))
        if label:
            assert shown == pytest.approx(100 * row["probability"], abs=0.1)
            assert 1 / (1 + math.exp(-total)) == pytest.approx(row["probability"], abs=0.01)
        else:
            assert shown == pytest.approx(row["prediction"], abs=0.01)
            assert total == pytest.approx(row["prediction"], abs=0.2)


def test_a_lenders_score_has_its_chance(show):
    page = show("lender")
    for score, chance in (("600", "2.0%"), ("620", "1.0%"), ("487.12", "50.0%")):
        page.fill("[name=total]", score)
        assert page.inner_text("output") == chance


def test_any_total_of_the_card_has_its_chance(show, result, people):
    page = show("scorecard")
    totals = list(map(number, page.locator("#rules thead").first.inner_text().split()[1:]))
    chances = result("scorecard").predict(people, label=">50K")["probability"].to_pylist()
    assert all(totals[0] <= math.log(x / (1 - x)) <= totals[-1] for x in chances)
    page.fill("[name=total]", "−1.1")
    assert page.inner_text("output") == "25.0%"


@pytest.mark.parametrize(
    ("verdict", "words"),
    [
        ("holds", "Keep using the model"),
        ("watch", "Find out why age changed"),
        ("refit", "Likely cause: It ranks rows backwards"),
        ("unknown", "Check again when these rows have income"),
    ],
)
def test_monitor_opens_with_its_verdict_the_rates_and_what_to_do(show, result, verdict, words):
    page, found = show(verdict, width=320), result(verdict)
    assert page.inner_text("h1 + p").startswith(f"Verdict: {verdict}.")
    assert page.locator("h1 + p").bounding_box()["y"] < 400
    opening = page.inner_text("header")
    assert words in opening and f"What to do: {found.advice}" in opening
    assert all(f"{x:.1%}" in opening for x in (found.predicted_rate, found.observed_rate) if x)


def test_rules_are_sorted_filtered_and_all_shown_on_request(show, result):
    page, rules = show("whole"), result("whole").model.rules
    page.select_option("[name=order]", label="Lowest rate")
    assert ids(page) == [x.id for x in sorted(rules, key=lambda x: x.counts.share(">50K"))]
    page.select_option("[name=label]", label=">50K")
    assert set(ids(page)) == {x.rule_id for x in result("whole").rules(">50K")}
    page.select_option("[name=label]", label="Anything")
    assert page.locator(f"{RULES}:visible").count() < len(rules)
    page.click(".more")
    assert page.locator(f"{RULES}:visible").count() == len(rules)


def test_after_back_the_filters_that_show_apply(show):
    page = show("whole")
    page.select_option("[name=column]", label="role")
    page.fill("[name=value]", "Husband")
    page.select_option("[name=order]", label="Most rows")
    before, count = ids(page), page.inner_text(".count")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector(f"text={count}")
    assert (page.input_value("[name=value]"), ids(page)) == ("Husband", before)


def test_the_users_text_stays_text(show):
    markup = "</script></title><img src=x onerror=alert(1)>'\"{{ 7 * 7 }}<!--"
    value = f"{markup}\r\n\u202e"
    rows = {markup: [value, "b"] * 30, f"{markup}!": [markup, "c"] * 30}
    tree = roughsql.fit(rows)
    for found in (roughsql.reduce(rows), tree.monitor(rows), tree):
        page = show(found)
        assert page.locator("img").count() == 0
        assert markup in page.title()
        assert "\u202e" not in page.inner_text("main")
    written = page.locator("#rules code").all_text_contents()
    assert sorted(written) == sorted(x.conditions_sql for x in tree.rules())


def test_firefox_reads_and_searches_the_same(firefox, show):
    def text(selector):
        return firefox.execute_script(f"return document.querySelector('{selector}').innerText")

    for name in ("scorecard", "monitor", "tree"):
        page = show(name)
        firefox.navigate(page.url)
        for part in ("header", "#trust dl", "#rules tbody"):
            assert text(part).split() == page.inner_text(part).split()
        assert firefox.find_element("css selector", "#rules rect").rect["width"] > 1
        for width in (1100, 500):  # Its window gets no narrower.
            firefox.set_window_rect(width=width, height=800)
            assert firefox.execute_script(f"return {OVERFLOWING}") == []
    page.select_option("[name=column]", label="role")
    page.fill("[name=value]", "Husband")
    firefox.find_element("xpath", "//option[.='role']").click()
    firefox.find_element("css selector", "[name=value]").send_keys("Husband")
    firefox.navigate("about:blank")
    firefox.go_back()
    assert text(".searchable tbody").split() == page.inner_text(".searchable tbody").split()
