"""The figures of `compare`, against plain SQL and a jackknife; and the segments that it finds."""

import random

import duckdb
import pyarrow as pa
import pytest
from compare.by_hand import check_against_sql, eventful, jackknife, visits
from hypothesis import given, settings
from hypothesis import strategies as st

import roughsql

COLUMNS = ["channel", "device", "age"]


def compared(rows, decision="bought", **options):
    """The result, once it has been checked against SQL."""
    found = roughsql.compare(rows, decision, **{"by": "quarter", "columns": COLUMNS} | options)
    with duckdb.connect() as con:
        con.register("t", rows)

        def select(sql):
            return pa.table(con.sql(sql)).to_pylist()

        check_against_sql(found, select, "t", decision or "1", options.get("weight", "1"))
    return found


def named(found):
    return {name for segment in found.segments for name in segment.columns}


@settings(max_examples=12)
@given(
    seed=st.integers(0, 1000),
    decision=st.sampled_from(["bought", "spend"]),
    total=st.booleans(),
    weight=st.sampled_from([{}, {"weight": "visits"}]),
    by=st.sampled_from(["quarter", "day"]),
    sample=st.sampled_from([None, 1200]),
    limit=st.integers(2, 7),
)
def test_segments_part_the_rows_and_add_up(seed, decision, weight, limit, **options):
    options["sample"] = None if weight else options["sample"]
    found = compared(eventful(2400, seed), decision, limit=limit, **weight, **options)
    assert 2 <= len(found.segments) <= limit


def test_a_shift_in_mix_is_named_and_no_other_column():
    found = compared(visits(4000, paid=0.5))
    assert named(found) == {"channel"}
    assert found.mix == pytest.approx(0.3 * 0.4, abs=0.02)
    assert "Mostly mix" in str(found)
    assert "channel is paid have a high rate, and their share rose" in " ".join(str(found).split())


def test_two_changes_are_each_told_by_their_own_column():
    found = compared(visits(12_000, paid=0.5, lift=lambda row: 0.3 * (row["device"] == "phone")))
    text = " ".join(str(found).split())
    assert [len(x.columns) for x in found.segments] == [2] * 4
    assert "Rows where channel is paid have a high rate" in text
    assert "Where device is phone, the rate rose" in text


def test_a_change_where_two_conditions_meet_is_found_though_neither_is_clear_alone():
    """Each cell has exactly its rate: 20%, and afterwards 45% for phones in the north."""
    rows = [
        {"quarter": quarter, "region": region, "device": device, "bought": bought}
        | {"n": hits if bought else 150 - hits}
        for quarter in ("Q1", "Q2")
        for region in ("north", "east", "south", "west")
        for device in ("desk", "phone")
        for hits in [67 if (quarter, region, device) == ("Q2", "north", "phone") else 30]
        for bought in (0, 1)
    ]
    found = compared(pa.Table.from_pylist(rows), columns=None, weight="n")
    assert found.segments[0].conditions == "device != desk and region = north"


def test_changes_that_cancel_are_found():
    found = compared(visits(4000, lift=lambda x: 0.3 if x["device"] == "phone" else -0.1))
    assert abs(found.change) < 2 * found.error
    assert (found.evidence, named(found)) == ("clear", {"device"})
    assert max(found.segments, key=lambda x: x.rate).conditions == "device = phone"


@pytest.mark.parametrize(
    ("lift", "evidence", "words"),
    [
        (lambda row: 0, "none", "Within chance"),
        (lambda row: 0.1, "clear", "Everywhere alike"),
        (lambda row: 0.275 if row["channel"] == "paid" else 0.075, "clear", "Everywhere alike"),
    ],
    ids=["nothing", "by one amount", "by one factor"],
)
def test_no_segment_stands_out_if_all_moved_alike(lift, evidence, words):
    found = compared(visits(12_000, lift=lift))
    assert (found.evidence, found.segments, found.mix) == (evidence, [], 0)
    assert words in str(found)


def test_a_shift_in_shares_that_changes_no_rate_is_not_blamed():
    def edit(row, rng):
        return {"device": "desk"} if row["quarter"] == "Q2" and rng.random() < 0.5 else {}

    assert compared(visits(4000, edit=edit)).segments == []


def test_a_gap_in_a_range_that_one_period_has_gets_its_own_line():
    def edit(row, rng):
        return {"age": rng.choice([x for x in range(1, 13) if x != 7 or row["quarter"] == "Q1"])}

    found = compared(visits(3000, edit=edit))
    assert [(x.conditions, x.one_period) for x in found.segments[:1]] == [("age = 7", True)]
    assert "Only in Q1" in str(found)


def test_a_column_that_stands_for_the_period_is_set_aside():
    found = compared(visits(2000, paid=0.5), columns=[*COLUMNS, "day"])
    assert named(found) == {"channel"}
    assert found.set_aside["day"] == "the periods share few of its values"


def test_values_that_the_sample_lacks_are_still_in_a_segment():
    rows = visits(8000, paid=0.5).to_pylist()
    rows[0]["channel"], rows[1]["channel"] = None, "radio"
    found = compared(pa.Table.from_pylist(rows), sample=800)
    assert named(found) == {"channel"}
    assert found.sample < 1000


def test_rows_are_counted_where_no_metric_is_named():
    rows = visits(4000).to_pylist()
    rows = [x for k, x in enumerate(rows) if k % 4 != 1 or x["device"] != "phone"]
    found = compared(pa.Table.from_pylist(rows), None, total=True)
    assert (found.decision, found.change) == (None, len(rows) - 4000)
    assert found.segments[0].conditions == "device = phone"


@pytest.mark.parametrize("group", [None, "customer"])
def test_errors_are_those_of_a_jackknife(group):
    """Of a ratio of sums, whose whole weights count no rows. Some rows have no customer."""
    rows = [x for x in visits(700, paid=0.7).to_pylist() if x["spend"] is not None]
    rows.sort(key=lambda row: (row["quarter"], row["channel"], row["age"] or 0))
    for place, row in enumerate(rows):
        row["customer"] = place // 3 if place % 7 else None
        row["spend"] += random.Random(place // 3).gauss(0, 20)
    options = {"weight": "visits", "group": group, "columns": "channel"}
    found = compared(pa.Table.from_pylist(rows), "spend", **options)

    def contribution(some, channels):
        sums = {(t, x): [0, 0] for t in ("Q1", "Q2") for x in (False, True, None)}
        for row in some:
            for key in (None, row["channel"] in channels):
                sums[row["quarter"], key][0] += row["visits"]
                sums[row["quarter"], key][1] += row["visits"] * row["spend"]
        level = sum(sums[t, None][1] / sums[t, None][0] for t in ("Q1", "Q2")) / 2
        before, after = (
            (sums[t, True][1] - level * sums[t, True][0]) / sums[t, None][0] for t in ("Q1", "Q2")
        )
        return after - before

    def unit(place, row):
        return row["customer"] if group and row["customer"] is not None else -1 - place

    [paid] = [x for x in found.segments if x.conditions in ("channel = paid", "channel != organic")]
    for error, channels in ((found.error, ["paid", "organic"]), (paid.error, ["paid"])):
        expected = jackknife(rows, lambda some, own=channels: contribution(some, own), unit)
        assert error == pytest.approx(expected, rel=0.03)


def test_a_table_of_counts_gives_what_its_rows_give():
    rows = visits(4000, paid=0.5).select(["quarter", "channel", "bought"])
    counts = rows.group_by(rows.column_names).aggregate([([], "count_all")])
    short = compared(counts, columns="channel", weight="count_all")
    long = compared(rows, columns="channel")
    assert (short.error, short.segments) == (long.error, long.segments)
    assert named(short) == {"channel"}


def test_the_rows_of_one_customer_raise_no_alarm():
    """Which customers came is chance, but row by row it looks like a shift in their channel."""
    rng, rows = random.Random(3), []
    for customer in range(120):
        own = {"quarter": f"Q{1 + customer % 2}", "customer": customer}
        own["channel"] = "paid" if customer // 2 < (38 if customer % 2 else 30) else "organic"
        for _ in range(40):
            bought = int(rng.random() < (0.25 if own["channel"] == "paid" else 0.15))
            rows.append(own | {"age": rng.random(), "bought": bought})
    rows, columns = pa.Table.from_pylist(rows), ["channel", "age"]
    assert named(compared(rows, columns=columns)) == {"channel"}
    assert compared(rows, columns=columns, group="customer").segments == []


def test_a_few_rows_are_never_clear():
    rows = pa.table({"quarter": ["Q1", "Q2"] * 3, "spend": [1.0, 9.0, 1.1, 9.2, 1.2, 9.1]})
    found = compared(rows, "spend", columns=None)
    assert (found.evidence, found.segments) == ("weak", [])
    assert "too few" in str(found)


def test_a_record_of_the_metric_is_pointed_out():
    rows = visits(2000, lift=lambda row: 0.2)
    rows = rows.append_column(
        "status", [["paid" if x else "open" for x in rows["bought"].to_pylist()]]
    )
    assert "--exclude status" in str(compared(rows, columns=[*COLUMNS, "status"]))


def test_the_waterfall_is_unbroken_and_keeps_text_as_text():
    def edit(row, rng):
        return {"device": "<i>"} if row["quarter"] == "Q2" and rng.random() < 0.2 else {}

    found = compared(visits(3000, paid=0.5, edit=edit))
    *bars, whole = (row.cells[1] for row in found.document().sections[0].parts[0].rows)
    place = whole.mark
    for bar in bars:
        start, end = (bar.start, bar.end) if bar.is_above else (bar.end, bar.start)
        assert start == pytest.approx(place)
        place = end
    assert (len(bars), place) == (3, pytest.approx(whole.end))
    assert "&lt;i&gt;" in found.to_html()
    assert "<i>" not in found.to_html()
