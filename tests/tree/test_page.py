import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import roughsql


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if chromium is None:
        (pytest.fail if os.environ.get("ROUGHSQL_TEST_ALL") else pytest.skip)("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a tree's page. It must raise no error, and ask for nothing but itself."""
    page, troubles, path = browser.new_page(), [], tmp_path / "tree.html"
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or troubles.append(request.url))

    def show(tree):
        tree.export(output=path)
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert troubles == []


def test_the_page_of_zoo(show, zoo):
    page, rules = show(zoo), zoo.rules()
    assert page.locator(".step").count() == len(zoo.model.levels)
    assert page.locator(".row:visible").count() == len(zoo.model.nodes)
    assert "mammal\n41" in "\n".join(page.locator(".row.strong").all_inner_texts())
    assert page.locator("tbody td:nth-child(2)").all_inner_texts() == [r.conditions for r in rules]
    page.click("#collapse")
    assert page.locator(".row:visible").count() == 3
    page.fill("#search", "FISH")
    page.click("tbody tr")
    assert page.locator("tbody tr").count() == 1
    assert page.locator(".chosen").is_visible()
    assert zoo.rules("fish")[0].conditions in page.inner_text("#intent")
    page.click("summary >> nth=0")
    assert page.locator(".row:visible").count() == 1


def test_a_large_tree_is_drawn_as_it_is_opened(show, con):
    query = "SELECT i % 10 a, i // 10 % 10 b, i // 100 c, hash(i) % 15 d FROM range(1000) r(i)"
    page = show(roughsql.fit(con, query=query, full=True))
    assert page.locator(".row").count() < 100
    assert "100 of 1,000 rules" in page.inner_text("#shown")
    page.click("#more")
    assert page.locator("tbody tr").count() == 200
    page.fill("#search", "a = 3")
    assert "100 that match" in page.inner_text("#shown")
    page.click("#expand")
    assert page.locator(".row").count() == 1111


def test_the_users_text_stays_text(show):
    markup = "</script><img src=x onerror=alert(1)><!--$data"
    page = show(roughsql.fit({markup: [markup, "b"], f"{markup}!": [markup, "c"]}, full=True))
    assert page.locator("img").count() == 0
    for part in ("h1", "#chart", "#tree", "#rules"):
        assert markup in page.inner_text(part)


def test_a_tree_of_one_rule(show):
    page = show(roughsql.fit({"a": [0, 0, 0, 1, 1, 1], "d": [*"xxyxxy"]}))
    assert "all rows" in page.inner_text("#rules")
