"""The scorecard."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from roughsql.models.model import Ask, Model, Scoring
from roughsql.models.scorecard.card import Card, ScoreRule
from roughsql.models.scorecard.summing import summed
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.counts import Counts


@dataclass(frozen=True, kw_only=True)
class Scorecard(Model):
    kind: ClassVar[str] = "scorecard"

    card: Card

    @property
    def counts(self) -> Counts:
        return self.card.counts

    @property
    def rules(self) -> Sequence[ScoreRule]:
        return self.card.rules

    @property
    def scored_labels(self) -> Sequence[str | None]:
        """The label that each number of a score speaks of. None stands for a numeric outcome."""
        return self.labels if len(self.labels) > 2 else [self.card.label]

    def __post_init__(self) -> None:
        assert len(self.card.base) == len(self.scored_labels)
        assert self.card.label in self.labels if len(self.labels) == 2 else self.card.label is None

    def points_by_label(
        self, points: Sequence[float], only: str | None = None
    ) -> dict[str | None, float]:
        """With two labels, the other one's log odds are the same with the sign turned."""
        found = dict(zip(self.scored_labels, points, strict=True))
        return found if only is None else {only: found.get(only, 0 - points[0])}

    def conditions(self) -> Iterable[Condition]:
        return (condition for rule in self.rules for condition in rule.conditions)

    def scoring(self, cells: Mapping[str, Cell], ask: Ask) -> Scoring:
        return summed(self, self.card, cells, ask)
