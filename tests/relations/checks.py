"""What must hold of any table, on any engine. `source` has the arguments that name the table."""

import math
from dataclasses import replace
from fractions import Fraction

import pyarrow.parquet
import pytest
from relations import brute

import roughsql


def check_regions(case, folder, **source):
    path, label = folder / "regions.parquet", case.labels[0]
    three_way = {"label": label, "accept": 0.6, "reject": 0.25} if not case.order else {}
    found = roughsql.check(**source, **case.options, **three_way, regions=path, replace=True)
    positive, reducts = case.positive(), case.reducts()
    assert found.positive == len(positive)
    assert found.core == sorted(set(case.names).intersection(*reducts))
    sizes = [
        (*x, len(case.members(*x)), len(case.lower(*x)), len(case.upper(*x)))
        for x in case.targets()
    ]
    keys = ("label", "direction", "rows", "lower", "upper")
    assert [tuple(map(x.get, keys)) for x in found.to_dict()["approximations"]] == sizes

    written = pyarrow.parquet.read_table(path).sort_by("id").to_pylist()
    assert [row["id"] for row in written] == list(range(len(case.rows)))
    assert {row["id"] for row in written if row["region"] == "positive"} == positive
    for row, own in zip(written, case.rows, strict=True):
        if case.order:
            held = [x for x in case.targets() if row["id"] in case.lower(*x)]
            assert row["at_least"] == next(
                (x for x, way in held if way == "at least"), case.order[0]
            )
            assert row["at_most"] == next(
                (x for x, way in held if way == "at most"), case.order[-1]
            )
            continue
        related = case.related(own, case.names)
        share = Fraction(len(related & case.members(label)), len(related))
        action = "accept" if share >= Fraction(3, 5) else "reject" if share <= 0.25 else "defer"
        assert (row["share"], row["action"]) == (pytest.approx(float(share)), action)
    if three_way:
        actions = [row["action"] for row in written]
        assert found.decisions == {x: actions.count(x) for x in ("accept", "defer", "reject")}


def check_reducts(case, method, folder, select=None, **source):
    """`select` runs a query where the table is, and so checks the proof."""
    if not case.positive():
        with pytest.raises(roughsql.InputError, match="no row is positive"):
            roughsql.reduce(**source, **case.options, method=method)
        return
    every, listed = case.reducts(), roughsql.reducts(**source, **case.options)
    assert (listed.reducts, listed.complete) == (every, True)
    proof = folder / "proof.sql" if select and not case.consistency else None
    found = roughsql.reduce(**source, **case.options, method=method, proof=proof, replace=True)
    assert sorted(found.columns) in (every[:1] if method == "shortest" else every)
    order = [step.column for step in found.steps]
    for end, step in enumerate(found.steps, 1):
        assert step.dependency == len(case.positive(order[:end])) / len(case.rows)
    if proof:
        lost, *pairs = map(select, proof.read_text().split(";")[:-1])
        assert (lost, len(pairs)) == ([], len(found.columns))
        for name, (first, second) in zip(found.columns, pairs, strict=True):
            pair = replace(case, rows=[case.rows[first["id"]], case.rows[second["id"]]])
            assert first["id"] in case.positive()
            assert 0 not in pair.positive(set(found.columns) - {name})


def looser(conditions):
    """The rule without each of its conditions, or without one end of a range."""
    for place, condition in enumerate(conditions):
        rest = [*conditions[:place], *conditions[place + 1 :]]
        yield rest
        low, high = condition.interval or (-math.inf, math.inf)
        if math.isfinite(low) and math.isfinite(high) and condition.span is None:
            for interval in ((low, math.inf), (-math.inf, high)):
                yield [*rest, replace(condition, interval=interval)]


def check_rules(case, possible, **source):
    """Each rule keeps to its approximation and needs every condition. Together they cover it."""
    fitted = roughsql.fit(**source, **case.options, model="rules", possible=possible)
    rules, rows = fitted.model.rules, case.rows
    for label, direction in case.targets():
        concept, slack = case.concept(label, direction, possible), case.slack(label, direction)
        allowed = case.members(label, direction) if case.consistency else concept
        own = [rule for rule in rules if (rule.label, rule.direction) == (label, direction)]
        covers = [brute.covered(rule.conditions, rows) for rule in own]
        for rule, cover in zip(own, covers, strict=True):
            assert len(cover - allowed) <= slack
            assert rule.counts.rows == len(cover)
            assert all(
                len(brute.covered(x, rows) - allowed) > slack for x in looser(rule.conditions)
            )
            others = set().union(*(other for other in covers if other is not cover))
            assert concept & cover - others
        implying = [
            brute.covered(rule.conditions, rows)
            for rule in rules
            if rule.direction == direction
            and case.members(rule.label, direction) <= case.members(label, direction)
        ]
        assert concept <= set().union(*implying)

    where = {key: source[key] for key in source if key != "source"}
    scored = fitted.predict(source["source"], **where).sort_by("id").to_pylist()
    keys = ("prediction", "at_least", "at_most") if case.order else ("prediction",)
    expected = [brute.classify(rules, rows, row, case.order) for row in rows]
    assert [tuple(row[key] for key in keys) for row in scored] == expected
    return fitted
