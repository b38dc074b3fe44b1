"""Conditions and rates in everyday words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from roughsql.io.sources.fields import Kind
from roughsql.report.blocks import amount
from roughsql.report.drivers import round_percent, round_rate
from roughsql.report.page.parts import Bar, Phrase, Scale
from roughsql.table.concepts.condition import LONGEST_LIST_SHOWN, SHOWN_OF_A_LONGER, Condition
from roughsql.table.concepts.values import shown

MISREAD = re.compile(r"^[\s<>=≤≥]|\s$|^$|^missing$|^not |\b(or|and)\b")
"""A category that could pass for a comparison, or for the words around it."""


@dataclass(frozen=True)
class Outcome:
    """What rates speak of: the share of one label of the decision, or its mean."""

    decision: str
    label: str | None
    usual: float
    """The rate of all rows."""

    @property
    def event(self) -> str:
        """`Churn is Yes`, or `Average price`."""
        if self.label is None:
            return f"Average {self.decision}"
        return f"{self.decision} is {quoted(self.label)}"

    @property
    def noun(self) -> str:
        return "average" if self.label is None else "rate"

    @property
    def overall(self) -> str:
        if self.label is None:
            return f"{self.decision} is {amount(self.usual)} on average."
        return f"{self.event} in {self.text(self.usual)} of the rows."

    def text(self, rate: float) -> str:
        return round_rate(rate, self.label)

    def scale(self, rates: Iterable[float]) -> Scale:
        """Means start from the usual one, since zero may be far from all of them."""
        return Scale.of([self.usual, *rates], self.usual if self.label is None else 0.0)

    def bar(self, scale: Scale, rate: float) -> Bar:
        return scale.bar(rate, self.text(rate), self.usual)


def share_bar(share: float) -> Bar:
    """A share that has nothing to be compared with."""
    return Bar(round_percent(share), 0, share, None, False)


def quoted(category: str) -> str:
    return f"“{category}”" if MISREAD.search(category) else category


def series(names: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def phrases(conditions: Iterable[Condition]) -> list[Phrase]:
    return list(map(phrase, conditions)) or [Phrase("All rows", "")]


def phrase(test: Condition) -> Phrase:
    """`plan is basic or trial`, `age is over 18, up to 40`."""
    also = ["or missing"] * test.missing
    if test.values:
        is_long = len(test.values) > LONGEST_LIST_SHOWN
        named = test.values[:SHOWN_OF_A_LONGER] if is_long else test.values
        more = [f"or one of {len(test.values) - len(named):,} more"] * is_long
        verb = "is" if not test.negated else "is not" if len(named) == 1 else "is anything but"
        return Phrase(test.column, verb, list(map(quoted, named)), ", ".join(more + also))
    if test.words or test.text.endswith(("is a number", "is a number or missing)")):
        return Phrase("", "", [test.text])
    if text := _range(test):
        return Phrase(test.column, "is", [text], "".join(also))
    if test.negated or test.interval:
        return Phrase(test.column, "is", ["anything" if test.missing else "not missing"])
    return Phrase(test.column, "is", ["missing" if test.missing else "nothing"])


def _range(test: Condition) -> str:
    """An end that the condition's own text leaves out is left out here too."""
    if not test.interval or (test.value is None and test.low is None and test.high is None):
        return ""
    low, high = (shown(end, test.kind) for end in test.span or test.interval)
    if low == high:
        return low
    above, below = ("over", "more") if test.kind is Kind.NUMBER else ("after", "later")
    if test.text.removeprefix("(").startswith(f"{test.column} <= "):
        return f"up to {high}"
    if f"{test.column} <= {high}" not in test.text:
        return f"{low} or {below}" if test.span else f"{above} {low}"
    return f"{low} to {high}" if test.span else f"{above} {low}, up to {high}"
