"""How `compare` chooses its two periods, and what it refuses."""

import datetime as dt
import json
import sqlite3
from contextlib import closing

import pyarrow as pa
import pytest
from typer.testing import CliRunner

import roughsql
from roughsql.cli.app import app


def table(periods, metric=None):
    metric = metric or [float(k % 5) for k in range(len(periods))]
    return pa.table({"y": metric, "when": periods})


def days(first, last, keep=lambda day: True):
    first, last = map(dt.date.fromisoformat, (first, last))
    return [*filter(keep, (first + dt.timedelta(k) for k in range((last - first).days + 1)))]


@pytest.mark.parametrize(
    ("periods", "options", "expected"),
    [
        (days("2024-01-01", "2024-04-20"), {}, [("2024-02", 29), ("2024-03", 31)]),
        (days("2024-01-10", "2024-03-31"), {}, [("2024-02", 29), ("2024-03", 31)]),
        (
            days("2024-01-01", "2024-03-31", lambda day: day.weekday() < 5),
            {},
            [("2024-02", 21), ("2024-03", 21)],
        ),
        (
            days("2024-01-01", "2024-04-01", lambda day: day.day == 1),
            {},
            [("2024-03", 1), ("2024-04", 1)],
        ),
        (
            days("2023-12-01", "2024-12-31"),
            {"before": 2023, "after": "2024-Q2"},
            [("2023", 31), ("2024-Q2", 91)],
        ),
        (
            [dt.datetime(2024, 1, 1) + dt.timedelta(hours=k) for k in range(200)],
            {"before": dt.date(2024, 1, 2), "after": "2024-01-03..2024-01-04"},
            [("2024-01-02", 24), ("2024-01-03 to 2024-01-04", 48)],
        ),
        ([1, 2, 3, 4, None] * 3, {"before": "1..2", "after": 4}, [("1 to 2", 6), ("4", 3)]),
        (["a", "b", None] * 3, {"after": "a"}, [("b", 3), ("a", 3)]),
        (["after", "before"] * 3, {}, [("before", 3), ("after", 3)]),
        (["week 10", "week 9"] * 3, {}, [("week 9", 3), ("week 10", 3)]),
        (["June", "May"] * 3, {}, [("May", 3), ("June", 3)]),
        ([True, False] * 3, {}, [("false", 3), ("true", 3)]),
    ],
)
def test_the_periods(periods, options, expected):
    found = roughsql.compare(table(periods), by="when", **options)
    assert [(x.name, x.rows) for x in (found.before, found.after)] == expected


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (table(["a"] * 4), {}, "only one value, a, and it takes two periods"),
        (table([*"abab"]), {"before": "a", "after": "c"}, "--after c has no rows. when has a, b."),
        (table([*"abc"]), {}, "has 3 values: a, b, c. Choose two, as in --before b --after c"),
        (table([*"abc"]), {"before": "a"}, "Give both --before and --after"),
        (table([*"abab"], [1, None, 2, None]), {}, "'y' is missing in all 2 rows where when is b"),
        (table([*"abab"]), {"by": None}, "such as --by quarter"),
        (table([*"abab"]), {"decision": "when"}, "--by and --decision both name"),
        (table(list(range(20_001))), {}, "more than 20,000 values"),
        (table(days("2024-01-05", "2024-02-29")), {}, "less than two whole months"),
        *(
            (table(days("2024-01-01", "2024-02-29")), {"before": "2024-01", "after": x}, message)
            for x, message in [
                ("2024-03", "has no rows. when runs from 2024-01-01 to 2024-02-29"),
                ("2024", "share rows"),
                ("2024-13", "--after takes a year"),
                ("soon", "--after takes a year"),
            ]
        ),
    ],
)
def test_refusals(rows, options, message):
    with pytest.raises(roughsql.InputError, match=message):
        roughsql.compare(rows, **{"by": "when"} | options)


def test_a_number_of_few_values_has_a_mean_unless_a_label_is_asked_for():
    rows = table([*"aabb"], [1, 5, 5, 5])
    assert roughsql.compare(rows, by="when").change == 2
    assert roughsql.compare(rows, by="when", label=1).change == -0.5


def test_the_command(tmp_path):
    (path := tmp_path / "a.csv").write_text("won,when\nyes,Q1\nno,Q1\nyes,Q2\nyes,Q2\n")
    command = ["compare", str(path), "--by", "when", "--html", str(tmp_path / "why.html")]
    assert "Find the periods" in CliRunner().invoke(app, [*command, "--dry-run"]).output
    assert not (tmp_path / "why.html").exists()
    found = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    assert (found["label"], found["change"], found["after"]["mean"]) == ("yes", 0.5, 1)
    assert "from 50.0% in Q1 to 100.0% in Q2" in (tmp_path / "why.html").read_text()


def test_dates_that_a_database_holds_as_text_with_related_columns(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop.sqlite")) as shop, shop:
        shop.execute("CREATE TABLE shops (shop_id INT, size TEXT)")
        shop.execute("INSERT INTO shops VALUES (0, 'small'), (1, 'large')")
        shop.execute("CREATE TABLE sales (shop_id INT, day TEXT, amount REAL)")
        rows = [
            (k % 2, f"2024-0{1 + k // 200}-{1 + k % 29:02}", k % 7 + 20 * (k % 2) * (k // 200))
            for k in range(400)
        ]
        shop.executemany("INSERT INTO sales VALUES (?, ?, ?)", rows)
    options = {"table": "sales", "by": "day", "before": "2024-01", "after": "2024-02"}
    for more in ({"columns": "shop_id"}, {"related": "shops on shop_id", "columns": "*size"}):
        found = roughsql.compare(path, "amount", **options, **more)
        assert [round(x.contribution) for x in found.segments] == [10, 0]
