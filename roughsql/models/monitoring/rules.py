"""The new rows of each rule: how many they are, and their outcome beside the model's prediction."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sqlglot import exp

from roughsql.constants import BINS
from roughsql.io.sources.fields import Kind
from roughsql.models.model import Model, Rule
from roughsql.models.monitoring.surprise import (
    Difference,
    least_surprise,
    mean_change,
    share_change,
)
from roughsql.models.monitoring.watched import Period, Watched, added, where
from roughsql.models.tree.model import Tree
from roughsql.sql import syntax as q
from roughsql.table.concepts.condition import Condition

Predicted = Mapping[str | None, float]
"""Sums of each label's probability. Under None, of a number, measured from the training's mean."""


@dataclass
class Seen:
    """Some new rows, counted as effective rows."""

    rows: float = 0.0
    known: float = 0.0
    """Those that have the decision."""
    by_label: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    moments: Sequence[float] = (0.0, 0.0, 0.0)
    """The sums of a numeric outcome and of its square, both measured from the training's mean, and
    that of its absolute value."""
    predicted: dict[tuple[bool, str | None], float] = field(
        default_factory=lambda: defaultdict(float)
    )
    """By whether the rows have the decision, and then as in `Predicted`."""

    def add(
        self, label: int | None, rows: float, moments: Sequence[float], predicted: Predicted
    ) -> None:
        """`label` is None where the decision is missing, and 0 for a number."""
        self.rows += rows
        for name, total in predicted.items():
            self.predicted[label is not None, name] += total
        if label is not None:
            self.known += rows
            self.by_label[label] += rows
            self.moments = added(self.moments, moments) if moments else self.moments


@dataclass(frozen=True)
class RuleShift:
    """A *rate* is the share of a label, or for the label None the mean."""

    model: Model
    rule: Rule
    """Rule 0 has no conditions, and stands for all rows."""
    seen: Seen
    all_rows: float

    @property
    def share(self) -> Difference:
        """A rule loses the rows whose category is new, and some of those may be expected."""
        model, effect = self.model, self._effect_of_columns
        share = self.rule.counts.rows / model.counts.rows
        rows = model.counts.rows / model.unit_weight
        observed = self.seen.rows / self.all_rows if self.all_rows else 0.0
        lost = sum(_expected_unseen(model, test.column) for test in self.rule.conditions)
        nearest = sorted([share - lost, share, observed])[1]
        counts = nearest * rows, rows, self.seen.rows, self.all_rows
        return share_change(*(x / effect for x in counts))._replace(expected=share)

    def predicted(self, label: str | None) -> float | None:
        """The model's mean prediction: for the rows that have the decision, if any has."""
        seen = self.seen
        if not seen.rows:
            return None
        mean = seen.predicted[bool(seen.known), label] / (seen.known or seen.rows)
        return mean + self.model.counts.rate(None) if label is None else min(mean, 1.0)

    def observed(self, label: str | None) -> float | None:
        model, seen = self.model, self.seen
        if not seen.known:
            return None
        if label is None:
            return model.counts.rate(None) + seen.moments[0] / seen.known
        return seen.by_label.get(model.labels.index(label), 0.0) / seen.known

    def rate(self, label: str | None) -> Difference | None:
        """The observed rate against the predicted. None if no new row has the decision."""
        observed = self.observed(label)
        return None if observed is None else self.rate_if(label, observed)

    def rate_if(self, label: str | None, observed: float) -> Difference:
        """The prediction was learnt from a limited number of rows, so this compares two samples.

        A rule's prediction is shrunk on purpose. A rate between that and the rate of its training
        rows only shows that it was shrunk too far, so the test starts at the nearer of the two.
        """
        predicted = nearest = self.predicted(label) or 0.0
        if self.rule.id:
            nearest = sorted([predicted, self.rule.counts.rate(label), observed])[1]
        effect = max(self.model.design_effect, self._effect_of_columns)
        rows, new = self._unchosen_rows / effect, self.seen.known / effect
        if label is None:
            change = mean_change(nearest, rows, observed, new, self.deviation(label, nearest))
        else:
            change = share_change(nearest * rows, rows, observed * new, new)
        gap, scale = abs(observed - nearest), self.scale(label, nearest)
        size = gap / scale if scale else math.inf if gap else 0.0
        return Difference(predicted, observed, size, change.surprise)

    def deviation(self, label: str | None, rate: float) -> float:
        """Of one row's outcome. A number's is that of the old or the new rows, whichever is more,
        since either may have missed the rare large values."""
        if label is not None:
            return math.sqrt(rate * (1 - rate))
        mean, square, _ = (x / self.seen.known for x in self.seen.moments)
        return max(math.sqrt(max(square - mean**2, 0)), self.rule.counts.deviation or 0)

    def scale(self, label: str | None, rate: float) -> float:
        """What a change of rate is measured in: the deviation, but at most twice the rate.

        The two agree at 20%. Of a rarer label, or an amount that is mostly 0, the deviation is many
        times the rate, and a rise by half would look like nothing.
        """
        level = self.seen.moments[2] / self.seen.known if label is None else min(rate, 1 - rate)
        return min(self.deviation(label, rate), 2 * max(level, abs(rate) * (label is None)))

    @cached_property
    def _effect_of_columns(self) -> float:
        effects = (self.model.column_effects.get(x.column, 1.0) for x in self.rule.conditions)
        return max(effects, default=1.0)

    @cached_property
    def _unchosen_rows(self) -> float:
        """The training rows, less what choosing the rule has used up of their evidence.

        Where chance gives one rule a surprise of s, it gives the best of exp(c) rules s + c.
        """
        model = self.model
        chosen = max((_choices(model, x) for x in self.rule.conditions), default=0.0)
        least = least_surprise(len(model.rules))
        return self.rule.counts.rows / model.unit_weight * least / (least + chosen)


def _expected_unseen(model: Model, column: str) -> float:
    shares = model.profile.get(column, ())
    return sum(x.rows for x in shares if x.condition.negated) / (sum(x.rows for x in shares) or 1)


def _choices(model: Model, test: Condition) -> float:
    """The log of the number of conditions like this one that a learner could choose from."""
    ways = math.log(BINS)
    if test.kind is Kind.NOMINAL:
        every, listed = len(model.categories[test.column]), len(test.values)
        ways = math.lgamma(every + 1) - math.lgamma(listed + 1) - math.lgamma(every - listed + 1)
    return ways + math.log(len(model.source_columns) or 1)


def rule_shifts(watched: Watched) -> dict[Period, list[RuleShift]]:
    """Rule 0, then each of the model's. One statement."""
    model, outcome = watched.model, watched.outcome
    label, moments = outcome or q.bigint(q.lit(None)), []
    if model.is_numeric and outcome:
        offset = q.add([outcome, q.lit(-model.counts.rate(None))])
        label = q.case((q.not_null(outcome), 0))
        moments = [offset, offset * offset, exp.Abs(this=outcome)]
    rules = [Rule(0, (), model.counts), *model.rules]
    if isinstance(model, Tree):
        found = _by_node(watched, model, label, moments)
    else:
        found = _each_rule(watched, label, moments)
    return {
        period: [RuleShift(model, x, seen[x.id], seen[0].rows) for x in rules]
        for period, seen in found.items()
    }


def _by_node(
    watched: Watched, tree: Tree, label: q.Expr, moments: Sequence[q.Expr]
) -> dict[Period, list[Seen]]:
    """A tree's rules are disjoint, so the rows are grouped by the node where they stop."""
    nodes, mean, found = {node.id: node for node in tree.nodes}, tree.counts.rate(None), {}
    for period, groups in watched.sums([label, watched.scored.added["node_id"]], moments).items():
        seen = found[period] = [Seen() for _ in range(len(tree.rules) + 1)]
        for (y, id_), (rows, *sums) in groups.items():
            node = nodes[id_]
            each = node.rates.items() if node.estimate is None else [(None, node.estimate - mean)]
            for rule in [0] if node.children else [0, id_]:
                seen[rule].add(y, rows, sums, {name: rows * x for name, x in each})
    return found


def _each_rule(
    watched: Watched, label: q.Expr, moments: Sequence[q.Expr]
) -> dict[Period, list[Seen]]:
    """Rules that overlap each get their own sums."""
    model, scored = watched.model, watched.scored
    predicted: dict[str | None, q.Expr] = {
        name: scored.added[f"probability_{k}"] for k, name in enumerate(model.labels)
    } or {None: q.add([scored.added["prediction"], q.lit(-model.counts.rate(None))])}
    values = [*moments, *predicted.values()]
    tests = [q.all_of(x.test(scored.cells[x.column]) for x in r.conditions) for r in model.rules]
    each = [where(test, value) for test in tests for value in (q.lit(1), *values)]
    size, found = 1 + len(values), {}
    for period, groups in watched.sums([label], [*values, *each]).items():
        seen = found[period] = [Seen() for _ in range(len(tests) + 1)]
        for (y,), sums in groups.items():
            for id_, own in enumerate(seen):
                rows, *rest = sums[id_ * size : (id_ + 1) * size]
                totals = dict(zip(predicted, rest[len(moments) :], strict=True))
                own.add(y, rows, rest[: len(moments)], totals)
    return found
