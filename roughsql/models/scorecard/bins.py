"""A column of a scorecard as bins that hold every training row, also those that get no points."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from roughsql.io.sources.fields import Kind
from roughsql.models.scorecard.card import ScoreRule
from roughsql.models.scorecard.model import Scorecard
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.findings import Group

NO_ROWS = 1e-9
"""Of all rows, the share that rounding can leave over from a sum of weights."""


class Bin(NamedTuple):
    conditions: tuple[Condition, ...]
    """Those of a rule on several columns must all hold. On one column, any of them will do."""
    rule: ScoreRule | None
    """None where no rule gives points."""
    rows: float
    rate: float


def bins_of(
    model: Scorecard, rules: Sequence[ScoreRule], column: str | None, label: str | None
) -> list[Bin]:
    """A bin for each of `rules`, which test only `column`, or without one several columns.

    If they are all the column's rules, its other values make one more bin. Missing values are
    parted from any range that shares their points, where the drivers have counted them.
    """
    bins = [Bin(x.conditions, x, x.counts.rows, x.counts.rate(label)) for x in rules]
    own = [x for x in model.rules if [test.column for test in x.conditions] == [column]]
    if column is None or len(rules) < len(own):
        return bins
    found = model.findings
    groups = (
        [x for one in found.drivers if one.column == column for x in one.groups] if found else []
    )
    tests, everyone = [rule.conditions[0] for rule in rules], model.counts
    rest = _less(Bin((), None, everyone.rows, everyone.rate(label)), bins)
    if rest.rows > NO_ROWS * everyone.rows and (others := _others(model, tests, groups)):
        bins.append(rest._replace(conditions=others))
    if tests[0].kind is Kind.NOMINAL:
        return bins
    missing = next((x for x in groups if x.condition.missing and not x.condition.interval), None)
    if missing and found and found.label == label:
        bins = [part for one in bins for part in _parted(one, missing)]
    return sorted(bins, key=lambda x: (x.conditions[0].interval or (math.inf,))[0])


def _others(
    model: Scorecard, tests: Sequence[Condition], groups: Sequence[Group]
) -> tuple[Condition, ...]:
    """The values that training had and none of `tests` takes."""
    column, kind, unseen = tests[0].column, tests[0].kind, model.unseen.get(tests[0].column)
    missing = not any(x.missing for x in (*tests, *filter(None, [unseen])))
    if kind is Kind.NOMINAL:
        rest = Condition.other_than(column, (), missing)
        for test in tests:
            opposite = Condition.among if test.negated else Condition.other_than
            rest &= opposite(column, test.values, missing)
        return (rest,)
    words = dict(pair for x in model.watched(column) for pair in x.words)
    spans = {x.condition.interval: x.condition.span for x in groups if x.condition.span}
    ends = [-math.inf, *sorted(end for x in tests for end in x.interval or ()), math.inf]
    gaps = []
    for low, high in zip(ends[::2], ends[1::2], strict=True):
        if low < high:
            inside = sorted(x for x in spans if x and low <= x[0] and x[1] <= high)
            is_covered = inside and (inside[0][0], inside[-1][1]) == (low, high)
            known = [end for x in inside for end in spans[x]] if is_covered else []
            gaps.append(Condition.between(column, kind, low, high, known=known, words=words))
    return (*gaps, *[Condition.is_missing(column, kind)] * missing)


def _parted(whole: Bin, missing: Group) -> list[Bin]:
    ranges = [x for x in whole.conditions if x.interval]
    if not (ranges and whole.conditions[-1].missing and missing.rows < whole.rows):
        return [whole]
    gaps = Bin((missing.condition,), whole.rule, missing.rows, missing.rate)
    return [_less(whole, [gaps])._replace(conditions=tuple(x.present() for x in ranges)), gaps]


def _less(whole: Bin, parts: Sequence[Bin]) -> Bin:
    """The rows of `whole` that are in none of its `parts`."""
    rows = whole.rows - sum(x.rows for x in parts)
    total = whole.rows * whole.rate - sum(x.rows * x.rate for x in parts)
    return whole._replace(rows=rows, rate=round(total / rows, 9) + 0.0 if rows else 0.0)
