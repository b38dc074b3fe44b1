"""Conditions and rates in everyday words."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from roughsql.io.sources.fields import Kind
from roughsql.models.model import Model
from roughsql.models.scorecard.model import Scorecard
from roughsql.report.document import Bar, Phrase, Scale, When
from roughsql.report.numbers import amount, round_percent, series
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.values import shown

MISREAD = re.compile(r"^[\s<>=≤≥“]|\s$|^$|^(missing|nothing)$|^(not |any)|\b(or|and)\b|,|others$")
"""A category that could pass for a comparison, or for the words around it."""
LONGEST_LIST, SHOWN_OF_A_LONGER = 7, 5
"""The days of a week can still be read at a glance. Of more names, the commonest serve."""
SEPARATED_FROM = 10_000
"""Smaller numbers may be years, which take no separator."""


@dataclass(frozen=True)
class Outcome:
    """What rates speak of: the share of one label of the decision, or its mean."""

    decision: str
    label: str | None
    usual: float
    """The rate of all rows."""
    shares: Mapping[str, float] = field(default_factory=dict)
    """Of every label."""
    is_asked: bool = False
    """Whether the user chose the label."""
    end: str = "highest"
    """Where the rows of the label score. On a lender's scale that is `lowest`."""

    @classmethod
    def of(cls, model: Model, label: str | None = None) -> Self:
        rated = model.rated_label if label is None else label
        shares = {x: model.counts.share(x) for x in model.labels}
        is_asked = "label" in model.options or label is not None
        is_risk = isinstance(model, Scorecard) and model.card.scale and rated == model.card.label
        end = "lowest" if is_risk else "highest"
        return cls(model.decision, rated, model.counts.rate(rated), shares, is_asked, end)

    @property
    def baseline(self) -> float | None:
        """The share of the commonest label."""
        return max(self.shares.values(), default=None)

    @property
    def has_rate(self) -> bool:
        """Of more than two labels none stands out, unless it was asked for."""
        return len(self.shares) <= 2 or self.is_asked

    @property
    def event(self) -> str:
        """`Churn is Yes`, or `Average price`."""
        if self.label is None:
            return f"Average {self.decision}"
        return f"{self.decision} is {quoted(self.label)}"

    @property
    def noun(self) -> str:
        return "average" if self.label is None else "rate"

    def stated(self, rate: str, rows: str) -> str:
        """What follows `In`: `27% of these rows, Churn is Yes.`"""
        if self.label is None:
            return f"{rows}, {self.decision} is {rate} on average."
        return f"{rate} of {rows}, {self.event}."

    def text(self, rate: float | None) -> str:
        if rate is None:
            return ""
        return amount(rate) if self.label is None else round_percent(rate)

    def scale(self, rates: Iterable[float]) -> Scale:
        """Means start from the usual one, since zero may be far from all of them."""
        return Scale.of([self.usual, *rates], self.usual if self.label is None else 0.0)

    def bar(self, scale: Scale, rate: float) -> Bar:
        return scale.bar(rate, self.text(rate), self.usual)


@dataclass(frozen=True)
class Wording:
    """Puts conditions into words that select the same rows as their SQL."""

    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Those of each column, from the commonest."""
    complete: Collection[str] = ()
    """The columns that have no other categories, or whose others meet no condition."""

    @classmethod
    def of(cls, model: Model) -> Self:
        seen = {name: test.values for name, test in model.unseen.items() if test.negated}
        categories = {}
        for name, shares in model.profile.items():
            common = (x for share in shares for x in share.condition.values)
            categories[name] = [*dict.fromkeys([*common, *seen.get(name, ())])]
        return cls({**seen, **categories}, set(seen))

    def __call__(self, *conditions: Condition) -> When:
        return When(map(self.phrase, conditions) if conditions else [Phrase("All rows", "")])

    def phrase(self, test: Condition) -> Phrase:
        """`plan is basic or trial`, `age is over 18 and up to 40, or missing`."""
        column, missing = test.column, ["missing"] * test.missing
        codes = [_value(code, test.kind) for code in test.special]
        if codes and not test.interval:
            return Phrase(column, "is", [*codes, *missing])
        if codes:
            numbers = (f"{x} (not {series(codes, ' or ')})" for x in _range(test))
            return Phrase(column, "is", [*numbers, *(quoted(w) for w, _ in test.words), *missing])
        takes_all = test.interval == (-math.inf, math.inf) or (test.negated and not test.values)
        if takes_all and column not in self.complete and not test.value:
            return Phrase(column, "is", ["anything" if test.missing else "not missing"])
        if test.interval:
            return Phrase(
                column, "is", [*_range(test), *(quoted(w) for w, _ in test.words), *missing]
            )
        names, verb = self._by_frequency(column, test.values), "is"
        if test.negated:
            but, is_complete = set(names), column in self.complete
            others = [x for x in self.categories.get(column, ()) if x not in but]
            if is_complete and (len(others) <= LONGEST_LIST or not 0 < len(but) <= LONGEST_LIST):
                names = others
            else:
                verb = f"is {'missing or ' * test.missing}any {'known ' * is_complete}value but"
                missing = []
        # Without quotes, `Yes or No internet` could be one category or three.
        names = [f"“{x}”" if " " in x and names[1:] else quoted(x) for x in names]
        cut = SHOWN_OF_A_LONGER if len(names) > LONGEST_LIST else LONGEST_LIST
        return Phrase(column, verb, [*names[:cut], *missing] or ["nothing"], names[cut:])

    @cached_property
    def _ranks(self) -> dict[str, dict[str, int]]:
        return {name: {x: k for k, x in enumerate(xs)} for name, xs in self.categories.items()}

    def _by_frequency(self, column: str, names: Iterable[str]) -> list[str]:
        ranks = self._ranks.get(column, {})
        return sorted(names, key=lambda name: ranks.get(name, len(ranks)))


def quoted(category: str) -> str:
    return f"“{category}”" if MISREAD.search(category) else category


def share_bar(share: float) -> Bar:
    """A share that has nothing to be compared with."""
    return Bar(round_percent(share), 0, share)


def _range(test: Condition) -> list[str]:
    """Nothing, if it holds only words such as <LOD."""
    if (ends := test.measured) is None:
        return []
    low, high = (_value(end, test.kind) for end in test.span or ends)
    above, more = ("over", "more") if test.kind is Kind.NUMBER else ("after", "later")
    if test.span and low == high:
        return [low]
    if ends[0] == -math.inf:
        return ["any number" if ends[1] == math.inf else f"up to {high}"]
    if ends[1] == math.inf:
        return [f"{low} or {more}" if test.span else f"{above} {low}"]
    return [f"{low} to {high}" if test.span else f"{above} {low} and up to {high}"]


def _value(value: float, kind: Kind) -> str:
    if kind is Kind.NUMBER and SEPARATED_FROM <= abs(value) < 1e15:
        return f"{value:,}".removesuffix(".0")
    return shown(value, kind)
