"""A column of a scorecard as bins that hold every training row, also those that get no points."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from roughsql.io.sources.fields import Kind
from roughsql.models.model import Model
from roughsql.models.scorecard.card import Card, Points, ScoreRule
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.counts import whole
from roughsql.table.concepts.findings import Group

NO_ROWS = 1e-9
"""Of all rows, the share that rounding can leave over from a sum of weights."""


class Bin(NamedTuple):
    conditions: tuple[Condition, ...]
    """Those of a rule on several columns must all hold. On one column, any of them will do."""
    rule: ScoreRule | None
    """None where no rule gives points."""
    points: Points
    rows: float
    rate: float
    woe: float | None = None
    """Its weight of evidence: the log of its share of the other rows over its share of the events.
    None unless there are two labels, and all the column's bins are known."""
    information: float = 0.0
    """Its part of the column's information value."""
    is_unseen: bool = False
    """Whether it stands for the values that training never had."""

    @property
    def events(self) -> float:
        """The rows that have the label."""
        return whole(round(self.rows * self.rate, 3 if self.rows == int(self.rows) else 9))


def bin_tables(
    model: Model, card: Card, ids: Iterable[int], label: str | None
) -> dict[str | None, list[Bin]]:
    """The rules with these `ids`, by column. Those on several columns come last, under None.

    On a lender's scale, an unseen value has a line too, so that every row's points are listed.
    """
    rules: dict[str | None, list[ScoreRule]] = defaultdict(list)
    for rule in (card.rules[id_ - 1] for id_ in ids):
        rules[None if rule.conditions[1:] else rule.conditions[0].column].append(rule)
    tables = {x: _bins(model, card, some, x, label) for x, some in rules.items()}
    if card.scale and sum(map(len, rules.values())) == len(card.rules):
        for name, test in model.unseen.items():
            unseen = Bin((test,), None, card.if_unseen(name), 0, 0.0, is_unseen=True)
            tables.setdefault(name, []).append(unseen)
    return dict(sorted(tables.items(), key=lambda table: table[0] is None))


def information_value(bins: Sequence[Bin]) -> float | None:
    return math.fsum(x.information for x in bins) if bins[0].woe is not None else None


def _bins(
    model: Model, card: Card, rules: Sequence[ScoreRule], column: str | None, label: str | None
) -> list[Bin]:
    """A bin for each of `rules`, which test only `column`, or without one several columns.

    If they are all the column's rules, its other values make one more bin. Missing values are
    parted from any range that shares their points, where the drivers have counted them.
    """
    bins = [Bin(x.conditions, x, x.points, x.counts.rows, x.counts.rate(label)) for x in rules]
    if column is None or len(rules) < len(card.bins[column]):
        return bins
    found = model.findings
    groups = (
        [x for one in found.drivers if one.column == column for x in one.groups] if found else []
    )
    tests, everyone = [rule.conditions[0] for rule in rules], model.counts
    rest = _less(Bin((), None, (0.0,) * len(card.base), everyone.rows, everyone.rate(label)), bins)
    if rest.rows > NO_ROWS * everyone.rows and (others := _others(model, tests, groups)):
        bins.append(rest._replace(conditions=others))
    if tests[0].kind is not Kind.NOMINAL:
        missing = next(
            (x for x in groups if x.condition.missing and not x.condition.interval), None
        )
        if missing and found and found.label == label:
            bins = [part for one in bins for part in _parted(one, missing)]
        bins.sort(key=lambda x: x.conditions[0].interval or (math.inf, not x.conditions[0].special))
    return _weighed(bins, model.unit_weight) if len(model.labels) == 2 else bins


def _weighed(bins: Sequence[Bin], one_row: float) -> list[Bin]:
    """A bin that lacks one of the labels counts half a row of it, so that its logarithm exists."""
    counts = [(x.events, round(x.rows - x.events, 9)) for x in bins]
    all_events, all_others = map(math.fsum, zip(*counts, strict=True))
    weighed = []
    for one, (events, others) in zip(bins, counts, strict=True):
        of_events = (events if events > 0 else one_row / 2) / all_events
        of_others = (others if others > 0 else one_row / 2) / all_others
        woe = math.log(of_others / of_events)
        weighed.append(one._replace(woe=woe, information=(of_others - of_events) * woe))
    return weighed


def _others(
    model: Model, tests: Sequence[Condition], groups: Sequence[Group]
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
    codes = {code for x in model.watched(column) for code in x.special}
    spans = {x.condition.interval: x.condition.span for x in groups if x.condition.span}
    ends = [-math.inf, *sorted(end for x in tests for end in x.interval or ()), math.inf]
    gaps = []
    for low, high in zip(ends[::2], ends[1::2], strict=True):
        if low < high:
            inside = sorted(x for x in spans if x and low <= x[0] and x[1] <= high)
            is_covered = inside and (inside[0][0], inside[-1][1]) == (low, high)
            known = [end for x in inside for end in spans[x]] if is_covered else []
            gaps.append(Condition.between(column, kind, low, high, False, known, words, codes))
    if left := [x for x in codes if not any(y.takes(x) for y in (*tests, *filter(None, [unseen])))]:
        gaps.append(Condition.is_code(column, left))
    return (*gaps, *[Condition.is_missing(column, kind)] * missing)


def _parted(outer: Bin, missing: Group) -> list[Bin]:
    ranges = [x for x in outer.conditions if x.interval]
    if not (ranges and outer.conditions[-1].missing and missing.rows < outer.rows):
        return [outer]
    gaps = Bin((missing.condition,), outer.rule, outer.points, missing.rows, missing.rate)
    return [_less(outer, [gaps])._replace(conditions=tuple(x.present() for x in ranges)), gaps]


def _less(outer: Bin, parts: Sequence[Bin]) -> Bin:
    """The rows of `outer` that are in none of its `parts`."""
    rows = outer.rows - sum(x.rows for x in parts)
    total = outer.rows * outer.rate - sum(x.rows * x.rate for x in parts)
    return outer._replace(rows=rows, rate=round(total / rows, 12) + 0.0 if rows else 0.0)
