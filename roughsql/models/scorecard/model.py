"""The scorecard."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from roughsql.errors import InputError
from roughsql.models.model import Ask, Model, Scoring
from roughsql.models.scorecard.card import Card, ScoreRule
from roughsql.models.scorecard.scale import PointScale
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
        """With two labels, the other one's log odds are the same with the sign turned.

        A lender's points are the same whichever label is asked about.
        """
        found = dict(zip(self.scored_labels, points, strict=True))
        other = points[0] if self.card.scale else 0 - points[0]
        return found if only is None else {only: found.get(only, other)}

    def on_scale(self, scale: PointScale) -> Self:
        return replace(self, card=self.card.on_scale(scale, self.unseen))

    def ask(
        self, label: Any, reasons: int, as_text: bool = False, reason_text: bool = False
    ) -> Ask:
        if reason_text and (len(self.labels) > 2 or any(x.conditions[1:] for x in self.rules)):
            raise InputError(
                "--reason-text names one bin and its points, so it needs a scorecard of two labels"
                " or a number, with one column in each rule. Fit it with --max-conditions 1."
            )
        asked = super().ask(label, reasons, as_text, reason_text)
        return replace(asked, score=self.card.scale is not None)

    def conditions(self) -> Iterable[Condition]:
        return (condition for rule in self.rules for condition in rule.conditions)

    def scoring(self, cells: Mapping[str, Cell], ask: Ask) -> Scoring:
        return summed(self, self.card, cells, ask)
