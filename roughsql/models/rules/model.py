"""The rule set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from roughsql.errors import InputError
from roughsql.models.model import Ask, Model, Scoring
from roughsql.models.rules.rule import DecisionRule
from roughsql.models.rules.voting import Ballot
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.counts import Counts


@dataclass(frozen=True, kw_only=True)
class RuleSet(Model):
    kind: ClassVar[str] = "rules"

    everyone: Counts
    members: tuple[DecisionRule, ...]
    """Strongest first."""
    order: tuple[str, ...] = ()
    """Under dominance, the labels from worst to best."""
    certain_from: float | None = None
    """The confidence from which held-out predictions were nearly always right, if any."""

    @property
    def noun(self) -> str:
        return "rule set"

    @property
    def counts(self) -> Counts:
        return self.everyone

    @property
    def rules(self) -> Sequence[DecisionRule]:
        return self.members

    @property
    def guarded(self) -> Mapping[str, Condition]:
        """Every condition names its values, so an unseen one meets none without being tested."""
        return {}

    def conditions(self) -> Iterable[Condition]:
        return (condition for rule in self.members for condition in rule.conditions)

    def ask(self, *asked: Any, **named: Any) -> Ask:
        return replace(super().ask(*asked, **named), bounds=bool(self.order))

    def scoring(self, cells: Mapping[str, Cell], ask: Ask) -> Scoring:
        if ask.reasons:
            raise InputError(
                "--reasons is for a scorecard. Here rule_id names the strongest rule behind a"
                " prediction: see roughsql rules. Or fit with --model scorecard."
            )
        ballot = Ballot(self.members, self.everyone, self.labels, self.order, self.unit_weight)
        return ballot.scoring(
            cells, ask, str if ask.as_text else self.label_value, self.certain_from
        )
