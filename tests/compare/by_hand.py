"""Tables whose change is known, and a comparison that is worked out from plain SQL and lists."""

import datetime as dt
import math
import random
from collections import defaultdict

import pyarrow as pa
import pytest


def visits(rows, seed=0, paid=0.2, lift=lambda row: 0.0, edit=lambda row, rng: {}):
    """March and April 2024. In April, `paid` is that channel's share, and `lift` adds to a rate."""
    rng, made = random.Random(seed), []
    for n in range(rows):
        after = n % 2
        row = {
            "day": dt.date(2024, 3 + after, rng.randint(1, 31 - after)),
            "quarter": f"Q{1 + after}",
            "channel": "paid" if rng.random() < (paid if after else 0.2) else "organic",
            "device": rng.choice(["phone", "desk", "it's a TV", None]),
            "age": rng.choice([None, *range(18, 70)]),
        }
        row |= edit(row, rng)
        rate = 0.15 + 0.4 * (row["channel"] == "paid") + after * lift(row)
        row["bought"] = int(rng.random() < rate)
        row["spend"] = None if n % 50 < 2 else round(rng.gauss(100 * rate, 20), 2)
        made.append(row | {"visits": rng.randint(1, 900)})
    return pa.Table.from_pylist(made)


def eventful(rows, seed=0):
    """A shift in mix, one in rate, and a device that only April has."""

    def edit(row, rng):
        return {"device": "watch"} if row["quarter"] == "Q2" and rng.random() < 0.15 else {}

    return visits(rows, seed, 0.5, lambda row: 0.4 * ((row["age"] or 0) > 45), edit)


def check_against_sql(found, select, table, y, w="1"):
    """Each segment's SQL has its rows and mean, no row is lost, and Kitagawa's formulas hold."""

    def change(parts):
        (n0, s0), (n1, s1) = ([sum(x[t][k] for x in parts) for k in (0, 1)] for t in (0, 1))
        return (s1 - s0 if found.total else s1 / n1 - s0 / n0), (n0, n1), (s0 / n0 + s1 / n1) / 2

    sums = [
        f"SUM(CASE WHEN {period.conditions_sql} AND {test} THEN {x} ELSE 0 END)"
        for test in ["1 = 1", *(x.conditions_sql for x in found.segments)]
        for period in (found.before, found.after)
        for x in (w, f"{w} * {y}")
    ]
    items = ", ".join(f"{item} AS s{k}" for k, item in enumerate(sums))
    [row] = select(f"SELECT {items} FROM {table} WHERE {y} IS NOT NULL")
    cells = list(map(float, row.values()))
    whole, *parts = ([cells[k : k + 2], cells[k + 2 : k + 4]] for k in range(0, len(cells), 4))
    for record, own in zip([found, *found.segments], [whole, *parts], strict=True):
        for level, (n, s) in zip((record.before, record.after), own, strict=True):
            assert (level.rows, level.total) == pytest.approx((n, s))
            assert level.mean == (pytest.approx(s / n) if n else None)
    assert found.change == pytest.approx(change([whole])[0], rel=1e-8, abs=1e-9)
    assert found.mix + found.rate == pytest.approx(found.change, rel=1e-8, abs=1e-9)
    if not parts:
        return
    assert change(parts)[1] == pytest.approx([n for n, _ in whole])
    assert sum(x.contribution for x in found.segments) == pytest.approx(
        found.change, rel=1e-8, abs=1e-9
    )
    apart = sum(x.one_period for x in found.segments)
    _, sizes, level = change(parts[apart:])
    sizes, level = ((1, 1), 0) if found.total else (sizes, level)
    for k, (segment, ((n0, s0), (n1, s1))) in enumerate(zip(found.segments, parts, strict=True)):
        if segment.one_period:
            expected = change(parts[k:])[0] - change(parts[k + 1 :])[0]
            assert (segment.mix, segment.rate) == pytest.approx((expected, 0), rel=1e-8, abs=1e-9)
        elif segment.rate:
            w0, w1, m0, m1 = n0 / sizes[0], n1 / sizes[1], s0 / n0, s1 / n1
            expected = (w1 - w0) * ((m0 + m1) / 2 - level), (w0 + w1) / 2 * (m1 - m0)
            assert (segment.mix, segment.rate) == pytest.approx(expected, rel=1e-8, abs=1e-9)


def jackknife(rows, figure, unit):
    """The standard error of `figure(rows)`, from leaving out each unit in turn."""
    units = defaultdict(set)
    for place, row in enumerate(rows):
        units[unit(place, row)].add(place)
    each = [figure([x for k, x in enumerate(rows) if k not in gone]) for gone in units.values()]
    mean = sum(each) / len(each)
    return math.sqrt(sum((x - mean) ** 2 for x in each))
