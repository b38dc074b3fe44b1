"""The new rows of each rule, beside its training rows."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from roughsql.evaluation.monitoring.surprise import Change, mean_change, share_change
from roughsql.evaluation.monitoring.watched import Period, Watched, where
from roughsql.models.model import Model, Rule
from roughsql.models.tree.model import Tree
from roughsql.queries import syntax as q


@dataclass
class Seen:
    """Some new rows, counted as rows of evidence."""

    rows: float = 0.0
    known: float = 0.0
    """Those that have the decision."""
    by_label: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    total: float = 0.0
    squares: float = 0.0
    """The sums of a numeric outcome and of its square, both measured from the training's mean."""

    def add(self, label: int | None, sums: Sequence[float]) -> None:
        """`label` is None where the decision is missing, and 0 for a number."""
        self.rows += sums[0]
        if label is not None:
            self.known += sums[0]
            self.by_label[label] += sums[0]
            if len(sums) > 1:
                self.total, self.squares = self.total + sums[1], self.squares + sums[2]


@dataclass(frozen=True)
class RuleShift:
    model: Model
    rule: Rule
    """Rule 0 has no conditions, and stands for all rows."""
    seen: Seen
    all_rows: float

    @property
    def share(self) -> Change:
        unit = self.model.unit_weight
        before = self.rule.counts.rows / unit, self.model.counts.rows / unit
        return share_change(*before, self.seen.rows, self.all_rows)

    def rate(self, label: str | None) -> Change | None:
        """Of a label, or for None the mean. None if no new row has the decision."""
        model, counts, seen = self.model, self.rule.counts, self.seen
        rows = counts.rows / model.unit_weight
        if not seen.known:
            return None
        if label is not None:
            hits = seen.by_label.get(model.labels.index(label), 0.0)
            return share_change(counts.share(label) * rows, rows, hits, seen.known)
        offset = seen.total / seen.known
        deviation = math.sqrt(max(seen.squares / seen.known - offset**2, 0))
        deviation = max(deviation, counts.deviation or 0)
        mean = model.counts.rate(None) + offset
        return mean_change(counts.rate(None), rows, mean, seen.known, deviation)


def rule_shifts(watched: Watched) -> dict[Period, list[RuleShift]]:
    """Rule 0, then each of the model's. One statement.

    A tree's rules are disjoint, so the rows are grouped by their rule. Others each get a sum.
    """
    model, scored, outcome = watched.model, watched.scored, watched.outcome
    label, moments = outcome or q.bigint(q.lit(None)), []
    if model.is_numeric and outcome:
        offset = q.add([outcome, q.lit(-model.counts.rate(None))])
        label, moments = q.case((q.not_null(outcome), 0)), [offset, offset * offset]
    size = 1 + len(moments)
    if isinstance(model, Tree):
        counted = watched.sums([label, scored.added["rule_id"]], moments)
    else:
        tests = [
            q.all_of(x.test(scored.cells[x.column]) for x in r.conditions) for r in model.rules
        ]
        each = [where(test, value) for test in tests for value in (q.lit(1), *moments)]
        counted = watched.sums([label], [*moments, *each])
    found = {}
    for period, groups in counted.items():
        seen = [Seen() for _ in range(len(model.rules) + 1)]
        for (y, *leaf), sums in groups.items():
            for id_, start in enumerate(range(0, len(sums), size)):
                seen[id_].add(y, sums[start : start + size])
            if leaf and leaf[0] is not None:
                seen[leaf[0]].add(y, sums)
        rules = [Rule(0, (), model.counts), *model.rules]
        found[period] = [RuleShift(model, x, seen[x.id], seen[0].rows) for x in rules]
    return found
