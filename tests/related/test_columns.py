"""The related columns are those of their definitions, and know nothing of the future."""

import datetime as dt
import random
from zoneinfo import ZoneInfo

import duckdb
import pyarrow as pa
import pyarrow.csv
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from related.by_hand import (
    DAY,
    LINKS,
    about,
    aggregate,
    check_columns,
    columns_of,
    frames,
    instant,
    shop,
)

import roughsql

NOON = dt.datetime(2024, 3, 10, 12)
TICK = dt.timedelta(microseconds=1)
ZONES = [dt.timezone(dt.timedelta(minutes=m)) for m in (0, -300, 330, 780)]
STYLES = {
    "dates": (pa.date32(), pa.date32()),
    "dated events": (pa.date32(), pa.timestamp("us")),
    "dates at midnight": (pa.timestamp("ns"), pa.timestamp("us")),
    "dated rows": (pa.timestamp("us"), pa.date32()),
    "timestamps": (pa.timestamp("us"), pa.timestamp("us")),
    "zones": (pa.timestamp("us", "Asia/Kolkata"), pa.timestamp("us", "America/New_York")),
    "zones as text": (pa.string(), pa.string()),
}
"""The types of the events' times and of the as-of times."""

keys = st.sampled_from([1, 2, 3, 2**53 + 1, 2**53, None])
amounts = st.sampled_from([None, 0.0, 0.1, 0.2, -3.5, 19.99, 1234.5678])
moments = st.builds(
    lambda days, hours, ticks: NOON + days * DAY + dt.timedelta(hours=hours) + ticks * TICK,
    st.sampled_from([-400, -90, -30, -7, -1, 0, 0, 0, 1]),
    st.sampled_from([-12, 0, 0, 5]),
    st.sampled_from([-1, 0, 0, 1]),
)
events = st.lists(st.tuples(keys, moments, amounts, st.sampled_from(["a", "b", None])), max_size=25)
rows = st.lists(st.tuples(keys, moments), min_size=1, max_size=6)


def stamped(moment, style, is_event):
    type_ = STYLES[style][not is_event]
    if type_ == pa.date32():
        return moment.date()
    if style == "dates at midnight" and is_event:
        return instant(moment.date())
    if style.startswith("zones"):
        return moment.replace(tzinfo=dt.UTC).astimezone(ZONES[moment.toordinal() % 4])
    return moment


def made(style, base, orders):
    def times(cells, type_):
        return pa.array([x.isoformat() for x in cells] if type_ == pa.string() else cells, type_)

    own = [[row[place] for row in orders] for place in range(4)]
    table = {
        "id": pa.array(own[0], pa.int64()),
        "at": times(own[1], STYLES[style][0]),
        "amount": pa.array(own[2], pa.float64()),
        "kind": pa.array(own[3], pa.string()),
    }
    ids, when = zip(*base, strict=True)
    source = {"id": pa.array(ids, pa.int64()), "now": times(when, STYLES[style][1]), "y": ids}
    return columns_of(source, related="orders on id at at", as_of="now", tables={"orders": table})


def prepared(style, base, orders):
    """An old event shows, whatever the others are, whether the times have a time of day."""
    base = [(key, stamped(when, style, False)) for key, when in [(9, NOON), *base]]
    orders = [(9, NOON - 999 * DAY + TICK, 1.0, "a"), *orders]
    return base, [(key, stamped(when, style, True), *rest) for key, when, *rest in orders]


def is_by_day(style):
    return style in ("dates", "dated events", "dates at midnight")


@given(st.sampled_from(list(STYLES)), rows, events)
def test_the_columns_are_the_oracles(style, base, orders):
    base, orders = prepared(style, base, orders)
    found = made(style, base, orders)
    assert [row["id"] for row in found] == [key for key, _ in base]
    for row, (key, when) in zip(found, base, strict=True):
        own = [x for x in orders if key is not None and x[0] == key]
        own = [dict(zip(("id", "at", "amount", "kind"), x, strict=True)) for x in own]
        names = [name for name in row if name.startswith("orders")]
        assert len(names) >= 9
        wanted = {
            x: aggregate(x.removeprefix("orders"), own, when, is_by_day(style)) for x in names
        }
        assert {name: row[name] for name in names} == about(wanted)


@pytest.mark.parametrize("style", STYLES)
@given(base=rows, orders=events, others=events)
@settings(max_examples=5)
def test_events_at_or_after_the_as_of_time_change_nothing(style, base, orders, others):
    """Neither the values, nor which columns are offered. A date is late until its day has ended."""
    _, others = prepared(style, base, [(key, when, 1e9, "new") for key, when, *_ in others])
    base, orders = prepared(style, base, orders)
    others += [(key, stamped(instant(when), style, True), -7.0, "now") for key, when in base]

    def is_late(event):
        known = instant(event[1]) + (DAY - TICK) * is_by_day(style)
        return all(known >= instant(when) for key, when in base if key == event[0])

    past = [x for x in orders if not is_late(x)]
    changed = past + [x for x in others if is_late(x)]
    assert len(changed) > len(past)
    assert made(style, base, past) == made(style, base, orders) == made(style, base, changed)


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(
    "zone", ["UTC", "Europe/Berlin", "Europe/London", "America/New_York", "Australia/Lord_Howe"]
)
def test_a_date_at_a_zones_midnight_counts_once_its_day_has_ended(zone, as_text):
    """There is an event on each day of a year, so the clocks change twice."""
    days = [dt.datetime(2023, 1, 1, tzinfo=ZoneInfo(zone)) + n * DAY for n in range(365)]
    ends = [(n, days[n] + x) for n in (20, 200, 350) for x in (0 * DAY, DAY / 2, DAY - TICK)]
    cell = dt.datetime.isoformat if as_text else lambda moment: moment
    base = {"id": [1] * 9, "now": [cell(when) for _, when in ends], "y": [0] * 9}
    dated = {"id": [1] * 365, "at": [*map(cell, days)]}
    found = columns_of(base, related="e on id at at", as_of="now", tables={"e": dated})
    assert [row["e so far"] for row in found] == [n for n, _ in ends]
    assert [row["e in the last day"] for row in found] == [1] * 9


@pytest.mark.parametrize("minutes", [(0, 120), (7, 7), (0, 60, 1380)])
def test_zoned_times_that_no_midnight_explains_count_at_once(minutes):
    midnight = dt.datetime(2024, 3, 10, tzinfo=dt.UTC)
    timed = {"id": [1] * len(minutes), "at": [midnight + n * DAY / 1440 for n in minutes]}
    options = {"related": "e on id at at", "as_of": midnight + DAY - TICK, "tables": {"e": timed}}
    assert columns_of({"id": [1], "y": [0]}, **options)[0]["e so far"] == len(minutes)


@pytest.mark.filterwarnings("ignore:These rows look unlike")
def test_a_model_of_plain_dates_scores_zoned_ones_by_their_own_days():
    base = {"id": [*range(40)], "y": ["yes", "no"] * 20}
    dated = {"id": [*range(0, 40, 2)], "at": [NOON.date() - DAY] * 20}
    options = {"related": "e on id at at", "as_of": NOON, "tables": {"e": dated}}
    fitted = roughsql.fit(base, columns="e so far", **options)
    midnight = dt.datetime(2024, 6, 1, tzinfo=ZoneInfo("America/New_York"))
    zoned = {"id": [1, 1], "at": [midnight - DAY, midnight]}
    scored = fitted.predict({"id": [1]}, as_of=midnight + DAY - TICK, tables={"e": zoned})
    assert scored["e so far"].to_pylist() == [1]


@pytest.fixture(scope="module")
def tables():
    return shop(60)


def test_lookups_hops_and_a_date(tables):
    base, others = frames(tables)
    when = dt.datetime(2021, 3, 20)
    names = check_columns(columns_of(base, related=LINKS, as_of=when, tables=others), tables, when)
    assert {"regions: climate", "orders with aisle food1", "orders with gift true"} <= {*names}
    assert not [name for name in names if "product_id" in name]


@pytest.mark.parametrize("key", [int, "{:03}".format])
def test_files_of_text_beside_a_database(key, tmp_path):
    tables = shop(40, key=key)
    base, others = frames(tables)
    for name, table in others.items():
        pyarrow.csv.write_csv(table, tmp_path / f"{name}.csv")
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.from_arrow(base).create("customers")
    links = [f"{tmp_path}/{link.replace(' ', '.csv ', 1)}" for link in LINKS]
    options = {"table": "customers", "related": links, "as_of": "snapshot"}
    check_columns(columns_of(tmp_path / "shop.duckdb", **options), tables)


def test_no_order_of_the_events_changes_a_bit(tables):
    base, others = frames(tables)
    _, shuffled = frames(
        tables | {"orders": random.Random(1).sample(tables["orders"], k=len(tables["orders"]))}
    )
    options = {"related": LINKS, "as_of": "snapshot"}
    assert columns_of(base, tables=others, **options) == columns_of(
        base, tables=shuffled, **options
    )


def offered(cells, rows=200):
    """The columns of a table with one event for each of so many keys, a day before the cut-off."""
    events = {"id": list(range(rows)), "at": [NOON - DAY] * rows}
    events |= {name: [cell(n) for n in range(rows)] for name, cell in cells.items()}
    base = {"id": list(range(rows)), "y": [0] * rows}
    found = columns_of(base, related="e on id at at", as_of=NOON, tables={"e": events})
    return list(found[0])[2:], found


def test_values_of_different_tests_are_not_pooled():
    cells = {"test": lambda n: ["hdl", "sbp"][n % 2], "value": lambda n: [40, 130][n % 2] + n % 7}
    names, found = offered(cells)
    each = [f"e: {how} value of {test}" for test in ("hdl", "sbp") for how in ("last", "mean")]
    assert [name for name in names if "value" in name] == each
    assert [found[3][name] for name in each] == [None, None, 133, 133]
    assert "e: total value" in offered(cells | {"value": lambda n: 50 + n % 7})[0]


def test_ids_people_and_free_text_give_no_column():
    cells = {
        "store_id": lambda n: n % 3,
        "coupon_upc": lambda n: n,
        "contact": lambda n: f"ann{n % 2}@example.com",
        "last_name": lambda n: ["Lee", "Ray"][n % 2],
        "remark": lambda n: f"said {n}",
        "shipped": lambda n: NOON + n * DAY,
    }
    assert offered(cells)[0] == offered({})[0]


def test_only_the_commonest_of_many_categories_are_counted():
    names, _ = offered({"aisle": lambda n: f"a{n % 5 if n < 150 else n % 20}"})
    assert [name for name in names if "aisle" in name] == [f"e with aisle a{n}" for n in range(5)]


def test_tiny_values_keep_their_digits():
    _, found = offered({"dose": lambda n: 1.2345e-12 * (n + 1)})
    assert found[0]["e: total dose"] == pytest.approx(1.2345e-12, rel=1e-6, abs=0)


def test_names_suit_every_engine_and_differ():
    texts = ["x" * 70 + "1", "x" * 70 + "2", "é" * 40, "a,b=(c).'\"`\n", "A b c"]
    names, found = offered({"k": lambda n: texts[n % 5]})
    counts = [name for name in names if " with " in name]
    assert len({name.lower() for name in counts}) == 5
    assert all(len(x.encode()) <= 63 and not {*x} & {*",=().'\"`\n"} for x in counts)
    assert [sum(row[name] for row in found) for name in counts] == [40] * 5


def test_the_windows_follow_the_events():
    times = [NOON - days * DAY for days in (20, 200, 500)]
    events = {"id": [1, 1, 1], "at": times}
    [row] = columns_of(
        {"id": [1], "y": [0]}, related="e on id at at", as_of=NOON, tables={"e": events}
    )
    windows = {name: count for name, count in row.items() if "in the last" in name}
    assert windows == {"e in the last 30 days": 1, "e in the last 365 days": 2}


def test_many_keys_are_planned_on_some_and_computed_for_all(tables, monkeypatch):
    monkeypatch.setattr("roughsql.table.related.vocabulary.PLANNED_EVENTS", 100)
    monkeypatch.setattr("roughsql.table.related.vocabulary.FEWEST_KEYS", 30)
    base, others = frames(tables)
    names = check_columns(columns_of(base, related=LINKS, as_of="snapshot", tables=others), tables)
    assert "orders with aisle food0" in names


def test_an_entitys_rows_stay_in_one_fold():
    """Its history tells each shop apart, and its outcome is a coin that was tossed once."""
    rng, shops = random.Random(0), range(40)
    tosses, sizes = [rng.random() < 0.5 for _ in shops], [rng.random() for _ in shops]
    base = [{"k": n, "now": NOON + d * DAY, "y": tosses[n]} for n in shops for d in range(12)]
    sales = {"k": list(shops), "at": [NOON - DAY] * 40, "amount": sizes}
    options = {"related": "sales on k at at", "as_of": "now", "tables": {"sales": sales}}
    found = roughsql.reduce(pa.Table.from_pylist(base), **options)
    assert not found.signal
    assert "keeping each k together" in " ".join(str(found).split())
    assert found.decision == "y" and found.set_aside["now"] == "--as-of"
