"""Browsers, and pages to open in them. Without a browser its tests are skipped, or in CI fail."""

import os
import shutil
from functools import cache

import duckdb
import pytest
from engines.servers import free_port
from playwright.sync_api import sync_playwright
from tables import DATASETS, ROOT

import roughsql

PEOPLE = """
SELECT *, IF(hash(i, 9) % 1000 < 60 + 380 * (role = 'Husband')::INT + 300 * (age > 45)::INT
    * (job IN ('Sales', 'Law', 'Tech'))::INT + 200 * (sex = 'Male' AND balance = '<0')::INT,
    '>50K', '<=50K') AS income,
  20 + 0.5 * age + 10 * (job = 'Law')::INT + hash(i, 8) % 9 AS pay,
  IF(hash(i, 10) % 10 < 6, 'PRT', 'c' || (hash(i, 11) % 40 * (hash(i, 12) % 40) // 40)) AS country,
  IF(hash(i, 7) % 3 = 0, 'yes', 'no') AS coin, DATE '2025-01-01' + (i // 40)::INT AS seen
FROM (SELECT i, (18 + hash(i, 1) % 50)::INT AS age,
    ['Male', 'Female'][1 + (hash(i, 2) % 2)::INT] AS sex,
    ['Sales', 'Law', 'Tech', 'Farm work', 'Care'][1 + (hash(i, 3) % 5)::INT] AS job,
    ['Husband', 'Wife', 'Own child'][1 + (hash(i, 4) % 3)::INT] AS role,
    ['<0', '0<=X<200', 'none'][1 + (hash(i, 5) % 3)::INT] AS balance,
    'r' || hash(i, 6) % 4 AS race
  FROM range(6000) r(i))
"""
COLUMNS = ["age", "sex", "job", "role", "balance", "race"]


@pytest.fixture(scope="session")
def people():
    """Income depends on all of `COLUMNS` but race."""
    return duckdb.sql(PEOPLE).to_arrow_table()


@pytest.fixture(scope="session")
def result(people):
    """Each kind of result that has a page, by name."""

    def fit(decision="income", **options):
        return roughsql.fit(people, decision, columns=COLUMNS, **options)

    def format_1():
        with duckdb.connect() as con:
            con.execute((ROOT / "tests/tree/format_1.sql").read_text("utf-8"))
            return roughsql.load(con)

    def monitor():
        older = duckdb.from_arrow(people).filter("age > 30 OR i < 3000").to_arrow_table()
        return made("tree").monitor(older, by="seen")

    def with_columns(select):
        return duckdb.from_arrow(people).select(select).to_arrow_table()

    def judged(select="*", where="true"):
        rows = duckdb.from_arrow(people).select(select).filter(where)
        return made("tree").monitor(rows.to_arrow_table())

    leaky = "age, role, lower(income) AS band, income"
    abroad = (
        "country, hash(i, 13) % 100 < IF(country = 'PRT' OR hash(country) % 2 = 0, 70, 10) AS d"
    )
    swapped = "* REPLACE (IF(income = '>50K', '<=50K', '>50K') AS income)"
    makers = {
        "leak": lambda: roughsql.reduce(with_columns(leaky)),
        "countries": lambda: roughsql.reduce(with_columns(abroad), label="true"),
        "countries_tree": lambda: roughsql.fit(with_columns(abroad), label="true"),
        "holds": judged,
        "watch": lambda: judged(where="age > 35"),
        "refit": lambda: judged(swapped),
        "unknown": lambda: judged("* EXCLUDE (income)"),
        "rank": lambda: roughsql.rank(people, "income", columns=COLUMNS[:3]),
        "check": lambda: roughsql.check(people, "income", columns=COLUMNS),
        "evaluate": lambda: roughsql.evaluate(DATASETS / "zoo.csv", folds=2),
        "tree": fit,
        "scorecard": lambda: fit(model="scorecard"),
        "lender": lambda: fit(model="scorecard", label=">50K", points="600,50,20"),
        "number": lambda: fit("pay"),
        "number_card": lambda: fit("pay", model="scorecard"),
        "no_signal": lambda: fit("coin"),
        "whole": lambda: fit(full=True, bins="quantile:2", exclude="race"),
        "zoo": lambda: roughsql.fit(DATASETS / "zoo.csv"),
        "zoo_card": lambda: roughsql.fit(DATASETS / "zoo.csv", model="scorecard"),
        "format_1": format_1,
        "reduce": lambda: roughsql.reduce(people, "income", columns=COLUMNS),
        "segments": lambda: roughsql.segments(people, "income", columns=COLUMNS),
        "compare": lambda: roughsql.compare(people, "income", by="sex", columns=COLUMNS[:3]),
        "gain": lambda: roughsql.reduce(DATASETS / "zoo.csv", method="gain"),
        "monitor": monitor,
    }
    made = cache(lambda name: makers[name]())
    return made


def program(*names):
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    (pytest.fail if os.environ.get("ROUGHSQL_TEST_ALL") else pytest.skip)(f"needs {names[0]}")


@pytest.fixture(scope="module")
def chromium():
    path = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def firefox(tmp_path):
    """Playwright drives only its own build of Firefox. Marionette drives the one people have."""
    from marionette_driver.marionette import Marionette

    options = {"port": free_port(), "headless": True, "gecko_log": str(tmp_path / "firefox.log")}
    browser = Marionette(bin=program("firefox-esr", "firefox"), workspace=str(tmp_path), **options)
    browser.start_session()
    yield browser
    browser.cleanup()


@pytest.fixture
def show(chromium, result, tmp_path):
    """Opens a result's page. It must raise no error, and ask for nothing but itself."""
    contexts, troubles = [], []

    def show(what, width=1100, **options):
        path = tmp_path / f"{len(contexts)}.html"
        what = result(what) if isinstance(what, str) else what
        path.write_text(what.to_html(), "utf-8")
        size = {"width": width, "height": 800}
        contexts.append(chromium.new_context(viewport=size, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("request", lambda x: x.url == path.as_uri() or troubles.append(x.url))
        page.goto(path.as_uri())
        return page

    yield show
    for context in contexts:
        context.close()
    assert troubles == []
