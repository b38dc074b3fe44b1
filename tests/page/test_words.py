"""A condition's words select the rows that its SQL does."""

import math
from datetime import date, timedelta

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from page.reader import holds

from roughsql.io.sources.fields import Kind
from roughsql.report.phrases import Wording
from roughsql.sql.engines.registry import dialect_named
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.concepts.condition import Condition, ConditionSQL

NAMES = [
    "red",
    "missing",
    "a or b",
    "x, y",
    "not red",
    "<5",
    "anything",
    "3 others",
    "any value but",
]
NAMES += ["it's", "nothing", "Two year", "k1", "k2", "k3", "k4", "k5"]
NUMBERS = [-20_000.5, -1.0, 0.0, 0.1, 2.0, 3.0, 2016.0, 150_000.0]
DAYS = [0, 1, 59, 20_000]
TYPES = {Kind.NOMINAL: ValueType.TEXT, Kind.NUMBER: ValueType.NUMBER, Kind.DATE: ValueType.DATE}
CON = duckdb.connect()


def agree(test, values, wording, unseen=None, known=()):
    column = Column("x", test.kind, TYPES[test.kind])
    sql = ConditionSQL([column], [test], [], dialect_named("duckdb"), unseen)(test)
    rows = CON.from_arrow(pa.table({"x": [*values, None]}))
    words = wording(test).text(whole=True)
    by_words = {x for x in [*values, None] if holds(words, {"x": x}, known)}
    assert by_words == {x for (x,) in rows.filter(sql).fetchall()}, (words, sql)


@settings(max_examples=200)
@given(st.permutations(NAMES), st.integers(1, len(NAMES)), st.data(), *[st.booleans()] * 3)
def test_categories(order, seen, data, is_negated, missing, is_complete):
    """A model's SQL takes no category that training never saw."""
    known = order[:seen]
    listed = data.draw(st.sets(st.sampled_from(known)))
    test = (Condition.other_than if is_negated else Condition.among)("x", listed, missing)
    unseen = {"x": Condition.other_than("x", known)} if is_complete else None
    agree(test, NAMES, Wording({"x": known}, ["x"] * is_complete), unseen, known)


@settings(max_examples=200)
@given(st.sampled_from([Kind.NUMBER, Kind.DATE]), st.data(), st.booleans(), st.booleans())
def test_ranges(kind, data, missing, has_few):
    """Of a column of few values, the words name those, and so speak only of them."""
    cuts = NUMBERS if kind is Kind.NUMBER else [86_400.0 * x for x in DAYS]
    ends = st.sampled_from([-math.inf, *cuts, math.inf])
    low, high = sorted(data.draw(st.sets(ends, min_size=2, max_size=2)))
    test = Condition.between("x", kind, low, high, missing, cuts if has_few else ())
    steps = [0] if has_few else [-1, 0, 1]
    values = {x + step / 16 for x in NUMBERS for step in steps}
    if kind is Kind.DATE:
        values = {date(1970, 1, 1) + timedelta(x + step) for x in DAYS for step in steps}
    agree(test, sorted(values), Wording())


COUNTRIES = Wording({"a": [*"zyxwvutsrqpon"]}, {"a"})


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (Condition.among("b", ["<0"]), "b is “<0”"),
        (Condition.other_than("b", "xy"), "b is any value but x or y"),
        (Condition.other_than("b", "xy", True), "b is missing or any value but x or y"),
        (Condition.among("a", "nopqrstuz"), "a is z, u, t, s, r or 4 others"),
        (Condition.other_than("a", "nopqrstuvwx"), "a is z or y"),
        (Condition.other_than("a", "n"), "a is any known value but n"),
        (Condition.is_missing("b", Kind.NUMBER), "b is missing"),
        (Condition.between("b", Kind.NUMBER, 1, 5, True), "b is over 1 and up to 5, or missing"),
        (Condition.between("b", Kind.NUMBER, 2016, 25_000), "b is over 2016 and up to 25,000"),
        (Condition.between("b", Kind.NUMBER, 1, known=[0, 2, 4]), "b is 2 or more"),
        (Condition.between("b", Kind.DATE, 86_400), "b is after 1970-01-02"),
    ],
)
def test_the_commonest_come_first_and_the_shorter_side_is_named(condition, words):
    assert COUNTRIES(condition).text() == words
