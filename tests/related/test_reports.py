"""Every command takes related tables, and says how many rows matched each."""

import json

import pytest
from related.by_hand import LINKS, frames, shop

import roughsql

ROWS = shop(40)
BASE, OTHERS = frames(ROWS)
OPTIONS = {"related": LINKS, "as_of": "snapshot", "tables": OTHERS}


def earlier(customer):
    own = (x for x in ROWS["orders"] if x["customer_id"] == customer["customer_id"])
    return [x for x in own if x["ordered_at"] and x["ordered_at"] < customer["snapshot"]]


MATCHED = sum(bool(earlier(customer)) for customer in ROWS["customers"])


@pytest.mark.parametrize(
    "command", ["reduce", "check", "reducts", "rank", "segments", "evaluate", "fit"]
)
def test_the_report_gives_the_matches(command):
    own = {"evaluate": {"folds": 2}, "reducts": {"bins": "none"}}.get(command, {})
    few = ["orders: last amount", "regions*"]
    found = getattr(roughsql, command)(BASE, columns=few, **OPTIONS, **own)
    text = " ".join(str(found).split())
    assert f"{MATCHED} of 80 rows ({MATCHED / 80:.0%}) have an earlier event in orders." in text
    assert "Not cut off, for want of a time: products and regions." in text
    assert json.dumps(found.to_dict())


def test_a_dry_run_counts_the_joins_and_makes_no_column(capsys):
    plan = roughsql.reduce(BASE, dry_run=True, show_sql=True, **OPTIONS).to_dict()
    assert "FLOOR((t.rel_" not in capsys.readouterr().err
    assert "FLOOR((t.rel_" in plan["statements"][0]["sql"]
    assert "orders: total amount" in [column["column"] for column in plan["columns"]]

    events = [x for customer in ROWS["customers"][1::2] for x in earlier(customer)]
    known = sum(x["product_id"] in range(6) for x in events)
    placed = sum(customer["region_id"] in range(4) for customer in ROWS["customers"])
    orders, products, regions = plan["related"]
    assert (orders["rows"], orders["matched"], orders["events"]) == (80, MATCHED, len(events))
    joined = sum(len(earlier(customer)) for customer in ROWS["customers"])
    assert joined <= orders["joined_rows"] <= 2 * len(events)
    assert (products["parent"], products["rows"], products["matched"]) == (
        "orders",
        len(events),
        known,
    )
    assert (regions["rows"], regions["matched"]) == (80, placed)


def test_no_match_at_all_is_a_warning():
    found = roughsql.reduce(BASE, **OPTIONS | {"as_of": "2001-01-01"})
    assert str(found).startswith("No match. 0 of 80 rows")
