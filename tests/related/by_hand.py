"""Each related column in plain Python, from nothing but its name and docs/related.md."""

import datetime as dt
import random
import re
from fractions import Fraction

import pyarrow as pa
import pytest

from roughsql.api.job import opened
from roughsql.io.outputs.files import to_arrow

DAY = dt.timedelta(days=1)
WINDOW = r"(?: in the last (?:(?P<days>\d+) days|(?P<day>day)))?"


def columns_of(source, **options):
    """The rows that any command would work on."""
    with opened(source, options) as (data, _):
        return to_arrow(data, data.fields).to_pylist()


def about(row):
    """Sums keep ten digits of a column's largest value."""
    return {x: pytest.approx(y, abs=1e-6) if isinstance(y, float) else y for x, y in row.items()}


def instant(moment):
    if not isinstance(moment, dt.datetime):
        return dt.datetime.combine(moment, dt.time())
    return moment.astimezone(dt.UTC).replace(tzinfo=None) if moment.tzinfo else moment


def aggregate(phrase, events, as_of, by_day):
    """`phrase` follows the table's name. `events` are one key's, each with its time in `at`."""
    if as_of is None:
        return None
    as_of = instant(as_of)
    end = instant(as_of.date()) if by_day else as_of
    past = [x | {"at": instant(x["at"])} for x in events if x["at"] and instant(x["at"]) < end]

    def recent(found):
        days = int(found["days"] or bool(found["day"]))
        return [x for x in past if not days or x["at"] >= end - days * DAY]

    if found := re.fullmatch(f"(?: so far)?{WINDOW}", phrase):
        return len(recent(found))
    if found := re.fullmatch(r" with (\w+) (.+)", phrase):
        return sum(str(x[found[1]]).lower() == found[2].lower() for x in past)
    if found := re.fullmatch(": days since the (first|last)", phrase):
        pick = min if found[1] == "first" else max
        return (as_of - pick(x["at"] for x in past)) / DAY if past else None
    found = re.fullmatch(rf": (total|mean|last) (\w+)(?: of (\w+))?{WINDOW}", phrase)
    how, column, test = found.group(1, 2, 3)
    rows = [x for x in recent(found) if x[column] is not None and (not test or x["test"] == test)]
    total = sum(Fraction(x[column]) for x in rows)
    if how == "total":
        return float(total)
    if not rows:
        return None
    return float(total / len(rows) if how == "mean" else max((x["at"], x[column]) for x in rows)[1])


def expected(row, name, tables, as_of, by_day=False):
    """A column of `shop`, for one customer."""

    def looked_up(table, key, wanted):
        rows = (x for x in tables[table] if wanted is not None and x[key] == wanted)
        return next(rows, dict.fromkeys(tables[table][0]))

    if name.startswith("regions: "):
        return looked_up("regions", "id", row["region_id"])[name.removeprefix("regions: ")]
    key = row["customer_id"]
    events = [
        looked_up("products", "product_id", x["product_id"]) | x | {"at": x["ordered_at"]}
        for x in tables["orders"]
        if key is not None and x["customer_id"] == key
    ]
    return aggregate(name.removeprefix("orders"), events, as_of, by_day)


def check_columns(rows, tables, as_of="snapshot", by_day=False):
    """Compares each related column of `rows`, and returns their names."""
    names = [name for name in rows[0] if name.startswith(("orders", "regions"))]
    own = [{x: row[x] for x in tables["customers"][0] if x in row} for row in rows]
    by_number = {row["number"]: row for row in tables["customers"]}
    assert sorted(row["number"] for row in own) == sorted(by_number)
    for row in rows:
        customer = by_number[row["number"]]
        when = customer[as_of] if isinstance(as_of, str) else as_of
        wanted = {name: expected(customer, name, tables, when, by_day) for name in names}
        assert {name: row[name] for name in names} == about(wanted)
    return names


LINKS = [
    "orders on customer_id at ordered_at",
    "products on orders.product_id",
    "regions on region_id=id",
]
START = dt.datetime(2021, 3, 14, 2, 30)
"""A time that New York's clocks skipped."""


def shop(customers=150, seed=0, key=int):
    """Customers at two times. They leave if they ordered little of late, or last spent much."""
    rng, base, orders = random.Random(seed), [], []

    def some(value):
        return None if rng.random() < 0.05 else value

    for customer in range(customers):
        own = [
            {
                "customer_id": some(key(customer)),
                "ordered_at": some(START + dt.timedelta(hours=6 * rng.randrange(-400, 200))),
                "amount": some(rng.randrange(100, 9000) / 100),
                "gift": some(rng.random() < 0.3),
                "product_id": some(rng.randrange(7)),
            }
            for _ in range(rng.randrange(12))
        ]
        orders += own
        for days in (0, 20):
            when, region = START + days * DAY, some(customer % 5)
            past = sorted(
                (x["ordered_at"], x["amount"] or 0) for x in own if (x["ordered_at"] or when) < when
            )
            risk = (not past or past[-1][0] < when - 20 * DAY) + (bool(past) and past[-1][1] > 60)
            row = {"number": len(base), "customer_id": key(customer), "snapshot": when}
            left = rng.random() < 0.05 + 0.45 * risk + 0.5 * (region == 1)
            base.append(row | {"region_id": region, "churned": "yes" if left else "no"})
    aisles = ["Toys", "toys", "food", "food", None, "tools"]
    return {
        "customers": base,
        "orders": orders,
        "products": [{"product_id": n, "aisle": x and f"{x}{n % 2}"} for n, x in enumerate(aisles)],
        "regions": [{"id": n, "climate": ["wet", "dry", None, "wet"][n]} for n in range(4)],
    }


def frames(tables):
    """The base table, and the others by name."""
    made = {name: pa.Table.from_pylist(rows) for name, rows in tables.items()}
    return made.pop("customers"), made
