"""The page, as someone who was mailed it would use it."""

import duckdb
import pytest
from axe_playwright_python.sync_playwright import Axe

import roughsql

MODELS = ["tree", "scorecard", "number", "number_card", "no_signal", "zoo", "zoo_card", "format_1"]
PAGES = [*MODELS, "reduce", "segments", "gain", "monitor"]
RULES = "#rules .rules tbody tr"
OPEN_ALL = "document.querySelectorAll('details').forEach(x => x.open = true)"
OVERFLOWING = """[...document.querySelectorAll('main *')].filter(x =>
    !x.closest('.grid, .unseen, svg, thead') && x.checkVisibility() && (
        x.getBoundingClientRect().right > innerWidth ||
        x.matches('td, .bar, .bar > span') && x.scrollWidth > x.clientWidth + 1)
).map(x => x.outerHTML.slice(0, 120))"""


def ids(page):
    """The rules that match, in their order on the page."""
    script = "rows => rows.map(x => parseInt(x.querySelector('.id').textContent))"
    return page.locator(f"{RULES}:not([hidden])").evaluate_all(script)


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (390, "dark")])
def test_axe_finds_nothing_and_nothing_is_cut_off(show, name, width, scheme):
    page = show(name, width=width, color_scheme=scheme)
    page.evaluate(OPEN_ALL)
    assert page.evaluate(OVERFLOWING) == []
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
    for _ in range(page.locator("a, summary, button, input, select, .grid").count()):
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
    ("job = Sales", {"job": "Sales"}, None),
    ("JOB is farm work", {"job": "Farm work"}, None),
    ('job="Farm work" and sex = Female', {"job": "Farm work", "sex": "Female"}, None),
    ("Husband >50K", {"role": "Husband"}, ">50K"),
    ("male", {"sex": "Male"}, None),
    ("balance = <0", {"balance": "<0"}, None),
    ("own child, age = 60", {"role": "Own child", "age": 60}, None),
    ("husb", {"role": "Husband"}, None),
]


@pytest.mark.parametrize("name", ["tree", "whole"])
def test_search_understands_conditions(show, result, people, name):
    """A rule should match if its SQL names the columns, and can take a row with those values."""
    page, fitted = show(name), result(name)
    rules, con, found = fitted.rules(), duckdb.connect(), 0
    con.register("people", people)
    each = ", ".join(f"(SELECT DISTINCT {name} FROM people)" for name in fitted.columns)
    rows = con.execute(f"CREATE TABLE possible AS FROM {each}").table("possible")
    for query, values, label in SEARCHES:
        having = " AND ".join(f"{name} = '{value}'" for name, value in values.items())
        expected = {
            x.rule_id
            for x in rules
            if all(f'"{name}"' in x.conditions_sql for name in values)
            and label in (None, x.label)
            and len(rows.filter(f"{having} AND {x.conditions_sql}"))
        }
        page.fill("input", query)
        assert set(ids(page)) == expected, query
        assert page.inner_text(".count").startswith(f"{len(expected)} of {len(rules)} ")
        found += bool(expected)
    assert found >= len(SEARCHES) - 2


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
    page.fill("input", "Husband")
    page.select_option("[name=order]", label="Most rows")
    before, count = ids(page), page.inner_text(".count")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector(f"text={count}")
    assert (page.input_value("input"), ids(page)) == ("Husband", before)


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
    page.fill("input", "Husband >50K")
    firefox.find_element("css selector", "input").send_keys("Husband >50K")
    firefox.navigate("about:blank")
    firefox.go_back()
    assert text(".searchable tbody").split() == page.inner_text(".searchable tbody").split()
