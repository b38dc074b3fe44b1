"""A rule's tests of codes as conditions on the user's own values."""

import math
from dataclasses import replace

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.rough.relations.base import RowRelation
from roughsql.rough.relations.dominance import Dominance
from roughsql.rough.relations.matching import ANY, DO_NOT_CARE, Tolerance
from roughsql.rough.rules.blocks import Test
from roughsql.rough.rules.lem2 import Tests
from roughsql.table.binning import between
from roughsql.table.coded import LONGEST_DICTIONARY
from roughsql.table.codings import Bins, Ranks
from roughsql.table.concepts.condition import Condition, merged


def refuse_unwritable(relation: RowRelation) -> None:
    for attribute, coding in zip(relation.table.attributes, relation.coded.codings, strict=True):
        if isinstance(coding, Ranks):
            raise InputError(
                f"{attribute.name!r} has {coding.count:,} values, and rules can tell at most"
                f" {LONGEST_DICTIONARY:,} apart. Use --bins quantile:100, or --exclude it."
            )
        if isinstance(relation, Tolerance) and DO_NOT_CARE in attribute.words:
            raise InputError(
                f"{attribute.name!r} has * among its numbers, which a range can't take in. Name it"
                " in --nominal, or pass --relation tolerance --missing '?,*'."
            )


def conditions_of(tests: Tests, relation: RowRelation) -> tuple[Condition, ...]:
    """One for each column. Under tolerance each also takes the values that match anything."""
    exact = merged(_condition(test, relation) for test in tests)
    if not isinstance(relation, Tolerance):
        return exact
    return tuple(_with_gaps(condition, relation) for condition in exact)


def _condition(test: Test, relation: RowRelation) -> Condition:
    attribute, coding = relation.table.attributes[test.column], relation.coded.codings[test.column]
    name, kind, words, code = attribute.name, attribute.kind, attribute.words, test.code
    assert not isinstance(coding, Ranks)
    if code == coding.count:
        return Condition.is_missing(name, kind)
    known: list[float] = []
    if isinstance(coding, Bins):
        low, high = [-math.inf, *coding.cuts, math.inf][code : code + 2]
    elif kind is Kind.NOMINAL:
        return Condition.among(name, [str(coding.values[code])])
    elif isinstance(relation, Dominance):  # "At least as good as this row" is cut at its value.
        high = float(coding.values[code])
        low = math.nextafter(high, -math.inf)
        # Known values make the text read `= 3` or `>= 3`, where the cut lies just below 3.
        known = {-1: [], 0: [high], 1: [high, math.nextafter(high, math.inf)]}[test.sign]
    else:
        near = [float(x) for x in coding.values[max(code - 1, 0) : code + 2]]
        low = between(*near[:2]) if code else -math.inf
        high = between(*near[-2:]) if code < coding.count - 1 else math.inf
    low, high = low if test.sign >= 0 else -math.inf, high if test.sign <= 0 else math.inf
    return Condition.between(name, kind, low, high, known=known, words=words)


def _with_gaps(condition: Condition, relation: Tolerance) -> Condition:
    """The text stays short: the report says once what a gap matches."""
    is_gap = not (condition.values or condition.interval)
    stars = [DO_NOT_CARE] * (condition.kind is Kind.NOMINAL)
    return replace(
        condition,
        text=f"{condition.column} is {DO_NOT_CARE}" if is_gap else condition.text,
        values=tuple(sorted([*condition.values, *stars])),
        missing=relation.missing_code == ANY,
    )
