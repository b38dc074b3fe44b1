"""A decision rule: if its conditions hold, then its label, or at least or at most that."""

from collections.abc import Sequence
from dataclasses import dataclass

from roughsql.models.model import Rule

AT_LEAST, AT_MOST = "at least", "at most"


@dataclass(frozen=True)
class DecisionRule(Rule):
    label: str
    direction: str | None = None
    """Under dominance, AT_LEAST or AT_MOST."""

    def claimed(self, order: Sequence[str]) -> Sequence[str]:
        """The labels for which the rule is right. `order` has them all, worst first."""
        if self.direction is None:
            return [self.label]
        place = order.index(self.label)
        return order[place:] if self.direction == AT_LEAST else order[: place + 1]

    def right(self, order: Sequence[str]) -> float:
        """The training rows that it gets right."""
        return sum(self.counts.by_label.get(label, 0) for label in self.claimed(order))

    def has_exceptions(self, order: Sequence[str]) -> bool:
        return not set(self.counts.by_label) <= set(self.claimed(order))
