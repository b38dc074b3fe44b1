"""The kinds of model that `fit` and `evaluate` can learn, behind one interface."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from roughsql.constants import CLEAR_GAIN, MOST_OUTPUTS
from roughsql.errors import InputError, unknown
from roughsql.learn.census import Census, cells_of
from roughsql.learn.fitting.rules import learn_rules
from roughsql.learn.fitting.trees import best_tree, filled, outline
from roughsql.learn.limits import Limits
from roughsql.learn.sample import AFFIRMATIVE, Sample
from roughsql.learn.scorecard.bins import Sheet
from roughsql.learn.scorecard.learn import learn_scorecard
from roughsql.learn.validation import Learnt
from roughsql.models.description import Description
from roughsql.models.metrics.quality import certain_from
from roughsql.models.model import Model
from roughsql.models.rules.model import RuleSet
from roughsql.models.rules.voting import Ballot
from roughsql.models.scorecard.card import Card
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.scorecard.scale import PointScale
from roughsql.models.tree.model import Tree
from roughsql.models.tree.routing import end_node
from roughsql.options import EQUAL, Comparing, Modelling, directions
from roughsql.rough.relations.method import checked
from roughsql.sql.syntax import Expr
from roughsql.table.binning import Binning
from roughsql.table.concepts.condition import Concept
from roughsql.table.runs import Run

COSTLY = 0.1
"""A constraint is named if it forbids a split worth this share of all that the model gains."""


@dataclass(frozen=True)
class Draft:
    """What a learner found on the sample. The last run's model still waits for its counts."""

    learnt: Learnt[Any]
    sizes: Sequence[int]
    """Each run's number of rules."""
    columns: Sequence[Sequence[int]]
    """Those that each run uses."""
    gains: Mapping[int, float]
    """What each column explains in the last run."""
    model: Callable[[Census, Description], Model]
    concepts: Sequence[Concept] = ()
    key: Expr | None = None
    """What `model` needs a census of."""
    constrained: Sequence[int] = ()
    """The columns whose --monotone costs much."""


@dataclass(frozen=True)
class Learner(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    """What `evaluate` calls it."""
    reads_all_rows: ClassVar[bool] = False
    """Whether its answer is learnt from the whole table, so that a longer sample adds nothing."""

    options: Modelling

    @abstractmethod
    def learn(self, sample: Sample, runs: Sequence[Run], binning: Binning) -> Draft: ...

    def label(self, asked: Any) -> Any:
        """The label for a sample. For --monotone up is toward yes, and for --points the risk is."""
        return AFFIRMATIVE if asked is None and (self.options.monotone or self.scale) else asked

    @property
    def scale(self) -> PointScale | None:
        return None if self.options.points is None else PointScale.parse(self.options.points)

    @property
    def limits(self) -> Limits:
        return Limits(self.options.max_rules, self.options.max_conditions, self.options.min_rows)


class TreeLearner(Learner):
    name, title = Tree.kind, "pruned tree"

    def learn(self, sample: Sample, runs: Sequence[Run], binning: Binning) -> Draft:
        learnt = best_tree(sample, runs, self.limits, binning)
        top, tree = outline(sample, learnt.model), learnt.model

        def model(census: Census, described: Description) -> Model:
            sure = _certain_from(sample, learnt)
            root = filled(top, census, tree.shrinkage, sure, _fewest_weight(sample, self))
            return Tree(root=root, **described)

        return Draft(
            learnt,
            sizes=[tree.leaves for tree in learnt.models],
            columns=[list(tree.gains) for tree in learnt.models],
            gains=tree.gains,
            model=model,
            key=end_node(top, cells_of(sample.whole)) if top.children else None,
        )


class ScorecardLearner(Learner):
    name = title = Scorecard.kind

    def learn(self, sample: Sample, runs: Sequence[Run], binning: Binning) -> Draft:
        if len(sample.labels) > MOST_OUTPUTS:
            raise InputError(
                f"{sample.table.decision!r} has {len(sample.labels):,} labels, and a scorecard can"
                f" score at most {MOST_OUTPUTS}. Use --model tree."
            )
        if self.scale and len(sample.labels) != 2:
            what = f"has {len(sample.labels):,} labels" if sample.labels else "is a number"
            raise InputError(
                f"--points needs two labels, for their odds, and {sample.table.decision!r} {what}."
            )
        limits = replace(self.limits, monotone=self._monotone(sample))
        if limits.min_rows and sample.is_sampled:  # Three standard errors of the sample's estimate.
            a_row = max(sample.real_rows)
            limits = replace(
                limits, min_rows=limits.min_rows + 3 * math.sqrt(limits.min_rows * a_row)
            )
        learnt = learn_scorecard(sample, runs, limits)
        if self.scale:
            learnt = replace(
                learnt,
                predictions=[
                    self.scale.rounded(x, sample.outcome.focus or 0) for x in learnt.predictions
                ],
            )
        sheet = learnt.model
        folds = [x.gains for x, run in zip(learnt.models, runs, strict=True) if run.test]
        entered = {sample.axes[c].name: sum(c in fold for fold in folds) for c in sheet.gains}
        costly = max(CLEAR_GAIN, COSTLY * sum(sheet.gains.values()))

        def model(census: Census, described: Description) -> Model:
            sure = _certain_from(sample, learnt)
            card = replace(self._card(sheet, census, sure), folds=len(folds), entered=entered)
            return Scorecard(card=card, **described)

        return Draft(
            learnt,
            sizes=[len(sheet.rules) for sheet in learnt.models],
            columns=[list(sheet.gains) for sheet in learnt.models],
            gains=sheet.gains,
            model=model,
            concepts=list(sheet.rules),
            constrained=[c for c, nats in sheet.forgone.items() if nats >= costly],
        )

    def _card(self, sheet: Sheet, census: Census, certain: float | None) -> Card:
        sample, everything = census.sample, census.of[()]
        rules = [
            (tests, worth, census.counts(census.of[tests])) for tests, worth in sheet.rules.items()
        ]
        rules = [rule for rule in rules if rule[2].rows >= (_fewest_weight(sample, self) or 1e-9)]
        counts, base = census.counts(everything), sheet.base
        return Card.of(
            base, rules, counts, sample.label if len(sample.labels) == 2 else None, certain
        )

    def _monotone(self, sample: Sample) -> dict[int, int]:
        wanted, axes = directions(self.options.monotone), sample.axes
        if wanted and len(sample.labels) > 2:
            raise InputError(
                f"--monotone needs two labels or a number, and {sample.table.decision!r} has"
                f" {len(sample.labels):,} labels."
            )
        named = {sample.table.source.field(name).name: way for name, way in wanted.items()}
        if sample.table.decision in named:
            raise InputError(f"--monotone names {sample.table.decision!r}, which is the decision.")
        for axis in axes:
            if axis.name in named and not axis.ordered:
                raise InputError(f"--monotone names {axis.name!r}, whose categories have no order.")
        return {axis.column: named[axis.name] for axis in axes if axis.name in named}


@dataclass(frozen=True)
class RulesLearner(Learner):
    name, title = RuleSet.kind, "minimal rules"
    reads_all_rows = True

    comparing: Comparing = EQUAL
    bins: str | None = None
    """Unless the user asks for bins, the rules cut the raw numbers themselves."""

    def learn(self, sample: Sample, runs: Sequence[Run], binning: Binning) -> Draft:
        binning = Binning.parse(self.bins, default="none")
        learnt = learn_rules(sample, runs, binning, self.comparing, self.options)
        ballot, names = learnt.model, sample.table.names(sample.table.columns)

        def gains(ballot: Ballot) -> dict[int, float]:
            """The rows that each column's rules get right, shared among a rule's columns."""
            found: dict[int, float] = defaultdict(float)
            for rule in ballot.rules:
                for test in rule.conditions:
                    found[names.index(test.column)] += rule.right(ballot.order) / len(
                        rule.conditions
                    )
            return dict(sorted(found.items()))

        def model(census: Census, described: Description) -> Model:
            return RuleSet(
                everyone=ballot.everyone,
                members=tuple(ballot.rules),
                order=tuple(ballot.order),
                certain_from=_certain_from(sample, learnt),
                **described,
            )

        sizes = [len(ballot.rules) for ballot in learnt.models]
        return Draft(learnt, sizes, [list(gains(x)) for x in learnt.models], gains(ballot), model)


LEARNERS = {learner.name: learner for learner in (TreeLearner, ScorecardLearner, RulesLearner)}


def learner_for(options: Modelling, comparing: Comparing, bins: str | None) -> Learner:
    """Refuses all that can be refused before any reading."""
    if options.model not in LEARNERS:
        raise unknown("model", options.model, LEARNERS)
    if options.full:
        options.refuse_all_but(("full", "key"), "--full, which is the paper's whole tree")
    if options.special and options.model != ScorecardLearner.name:
        raise InputError("--special is for a scorecard. Add --model scorecard.")
    if options.points is not None:
        if options.model != ScorecardLearner.name:
            raise InputError("--points is for a scorecard. Add --model scorecard.")
        PointScale.parse(options.points)
        options = replace(options, max_conditions=options.max_conditions or 1)
    if options.key is not None and options.model != TreeLearner.name:
        raise InputError("--key records each row's leaf, and only a tree has leaves.")
    if options.model == RulesLearner.name:
        if checked(comparing).consistency and options.possible:
            raise InputError("--consistency is for certain rules. Leave it or --possible out.")
        return RulesLearner(options, comparing, bins)
    if options.possible or comparing.given().keys() - {"monotone"}:
        raise InputError("--possible, --relation and its options need --model rules.")
    if directions(options.monotone) and options.model != ScorecardLearner.name:
        raise InputError("--monotone is for a scorecard. Add --model scorecard.")
    return LEARNERS[options.model](options)


def _fewest_weight(sample: Sample, learner: Learner) -> float:
    """What the census can check of --min-rows. Fractional weights say nothing of real rows."""
    return 0 if sample.table.fractional else learner.options.min_rows or 0


def _certain_from(sample: Sample, learnt: Learnt[Any]) -> float | None:
    """Nothing is certain until held-out rows have shown that the model beats a guess."""
    quality = None if sample.table.numeric else sample.quality(learnt.predictions, learnt.gain)
    return certain_from(learnt.predictions) if quality and quality.signal else None
