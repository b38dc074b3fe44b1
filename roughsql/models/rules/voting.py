"""The SQL that scores a row with rules.

As in LERS, each rule that a row meets votes with its right training rows times its conditions. If
none is met, each votes with its right rows times the conditions that are. Under dominance the rules
bound the label instead, and the labels within those bounds vote with their training rows.

One more vote is shared among the labels as the training rows are, which breaks ties.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from roughsql.models.model import Ask, Scoring
from roughsql.models.rules.rule import AT_LEAST, AT_MOST, DecisionRule
from roughsql.sql import syntax as q
from roughsql.sql.lookup import constant
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.counts import Counts

MOST_FLAGS = 500
"""The commonest conditions are tested once, into working columns. PostgreSQL allows 1,664."""


@dataclass
class Ballot:
    rules: Sequence[DecisionRule]
    everyone: Counts
    labels: Sequence[str]
    order: Sequence[str] = ()
    unit_weight: float = 1.0
    steps: list[dict[str, Expr]] = field(default_factory=list, init=False)
    met: dict[Condition, Expr] = field(default_factory=dict, init=False)
    """1 where a row meets the condition, and else 0."""

    def scoring(
        self,
        cells: Mapping[str, Cell],
        ask: Ask,
        spelled: Callable[[str], str | int | float | bool] = str,
        certain_from: float | None = None,
    ) -> Scoring:
        uses = Counter(condition for rule in self.rules for condition in rule.conditions)
        self.met = {x: q.case((x.test(cells[x.column]), 1), default=0) for x in uses}
        shared = [condition for condition, count in uses.most_common(MOST_FLAGS) if count > 1]
        self.met |= zip(shared, self._step("met", [self.met[x] for x in shared]), strict=True)
        votes, rule_ids, is_fallback, bounds = self._bounded() if self.order else self._counted()

        places = sorted(range(len(self.labels)), key=lambda k: -self.everyone.share(self.labels[k]))
        most = exp.Greatest(this=votes[0], expressions=votes[1:], ignore_nulls=True)
        winner, total = self._step(
            "winner", [q.switch(most, ((votes[k], k) for k in places)), q.double(q.add(votes)) + 1]
        )
        shares = [
            exp.Paren(this=vote + q.lit(self.everyone.share(label))) / total
            for vote, label in zip(votes, self.labels, strict=True)
        ]
        confidence = q.switch(winner, enumerate(shares))
        statuses = [(is_fallback, q.lit("fallback"))]
        if certain_from is not None:
            statuses.append((confidence >= q.lit(certain_from), q.lit("certain")))
        added = {
            "prediction": q.switch(winner, enumerate(map(constant, map(spelled, self.labels)))),
            "rule_id": q.switch(winner, enumerate(rule_ids)),
            "confidence": confidence,
            "status": q.case(*statuses, default=q.lit("vote")),
        }
        for name, rank in bounds.items():
            added[name] = q.switch(rank, enumerate(map(constant, map(spelled, self.order))))
        for name, label in ask.probabilities(self.labels).items():
            added[name] = shares[self.labels.index(label)]
        return Scoring(added, self.steps)

    def _counted(self) -> tuple[list[Expr], list[Expr], Expr, dict[str, Expr]]:
        """Each label's votes and strongest rule, and whether no rule is met."""
        by_label = [[rule for rule in self.rules if rule.label == x] for x in self.labels]
        rule_ids = self._step("rule", [self._first(rules) for rules in by_label])
        none_met = q.all_of(map(q.is_null, rule_ids))
        votes = [q.case((none_met, self._partly(x)), default=self._fully(x)) for x in by_label]
        return self._step("votes", votes), rule_ids, none_met, {}

    def _fully(self, rules: Iterable[DecisionRule]) -> Expr:
        return q.add(
            q.product([q.bigint(self._strength(rule) * len(rule.conditions)), self._all(rule)])
            for rule in rules
        )

    def _partly(self, rules: Iterable[DecisionRule]) -> Expr:
        strengths: dict[Condition, int] = defaultdict(int)
        for rule in rules:
            for condition in rule.conditions:
                strengths[condition] += self._strength(rule)
        return q.add(q.product([q.bigint(n), self.met[x]]) for x, n in strengths.items())

    def _bounded(self) -> tuple[list[Expr], list[Expr], Expr, dict[str, Expr]]:
        """As `_counted`, with the ranks of the highest "at least" and the lowest "at most" met."""
        rank = {rule.id: self.order.index(rule.label) for rule in self.rules}
        ups = sorted((x for x in self.rules if x.direction == AT_LEAST), key=lambda x: -rank[x.id])
        downs = sorted((x for x in self.rules if x.direction == AT_MOST), key=lambda x: rank[x.id])
        up, down = self._step("rule", [self._first(ups), self._first(downs)])

        def bound(rule_id: Expr, rules: Sequence[DecisionRule], widest: int) -> Expr:
            ranks = [(x.id, rank[x.id]) for x in rules]
            return q.switch(rule_id, ranks, widest) if rules else q.lit(widest)

        low, high = self._step(
            "bound", [bound(up, ups, 0), bound(down, downs, len(self.order) - 1)]
        )
        votes, rule_ids = [], []
        for label in self.labels:
            own = self.order.index(label)
            between = q.any_of([(low <= own) & (high >= own), (high <= own) & (low >= own)])
            rows = self._whole(self.everyone.by_label.get(label, 0))
            votes.append(q.case((between, q.bigint(rows)), default=0))
            nearer = (up, down) if 2 * own >= len(self.order) - 1 else (down, up)
            rule_ids.append(exp.Coalesce(this=nearer[0], expressions=[nearer[1]]))
        is_fallback = q.any_of([low > high, q.is_null(up) & q.is_null(down)])
        bounds = {"at_least": low, "at_most": high}
        return self._step("votes", votes), [*rule_ids], is_fallback, bounds

    def _first(self, rules: Sequence[DecisionRule]) -> Expr:
        """The id of the first rule that a row meets."""
        met = [(exp.Paren(this=self._all(rule)).eq(1), rule.id) for rule in rules]
        return q.case(*met) if met else q.bigint(q.lit(None))

    def _all(self, rule: DecisionRule) -> Expr:
        return q.product(self.met[condition] for condition in rule.conditions)

    def _strength(self, rule: DecisionRule) -> int:
        return self._whole(rule.right(self.order))

    def _whole(self, rows: float) -> int:
        """Whole votes add up alike on every engine."""
        return max(1, round(rows / self.unit_weight))

    def _step(self, name: str, values: Sequence[Expr]) -> list[Expr]:
        """Compute `values` once, and return the working columns that hold them."""
        step = {f"roughsql_{name}_{place}": value for place, value in enumerate(values)}
        self.steps += [step] * bool(step)
        return q.cols(step)
