"""Which concepts one run of boosting looks into, and which splits it finds there."""

import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from roughsql.constants import CLEAR_GAIN, CONCEPTS, CONDITIONS, LEAST_GAIN, MOST_COLUMNS
from roughsql.learn.criteria import Newton, added
from roughsql.learn.histogram import Histogram
from roughsql.learn.limits import Limits
from roughsql.learn.sample import Sample
from roughsql.learn.scorecard.scores import Term
from roughsql.learn.splits import Split, best_split, halves, quartiles
from roughsql.table.concepts.condition import Concept, Condition, narrowed


class Offer(NamedTuple):
    """A split of a concept, for one output."""

    concept: Concept
    output: int
    split: Split
    columns: frozenset[int]
    """Those of the concept and the split."""
    alone: Condition | None = None
    """The special code or the missing values, if the offer is a bin of their own."""

    def sides(self, sample: Sample) -> list[Concept]:
        """The lighter side, which would become a rule, and the other. So a value that training
        never saw is scored like the heavier side."""
        if self.alone:
            return [(self.alone,)]
        sides = self.split.sides(sample.axes[self.split.column])
        return [narrowed(self.concept, x) for x in (sides[::-1] if self.split.lighter else sides)]


class ConceptSearch:
    """The sides of each split that is taken become concepts to look into."""

    def __init__(self, sample: Sample, columns: Sequence[int], limits: Limits) -> None:
        self.sample, self.columns, self.limits = sample, list(columns), limits
        self.outputs, self.used = len(sample.loss.base), set(sample.table.keep)
        self.forgone: dict[int, float] = {}
        """The gain of the best split that each monotone column was refused."""
        self._clear: set[int] = set()
        self._promise: dict[Term, float] = {}
        """What each concept offered when it was last looked into."""
        self._random, self._longest = random.Random(0), limits.max_conditions or CONDITIONS

    @property
    def idle(self) -> list[int]:
        """The columns that have shown no clear gain."""
        return [column for column in self.columns if column not in self._clear]

    def terms(self) -> list[Term]:
        """All rows for each output, the concepts that promise most, and a few by a seeded draw."""
        ranked = sorted(self._promise, key=lambda term: -round(self._promise[term], 6))
        best = self.scaled(CONCEPTS)
        drawn = self._random.sample(ranked[best:], min(CONCEPTS // 2, len(ranked[best:])))
        return [*(((), k) for k in range(self.outputs)), *ranked[:best], *drawn]

    def halves(self, root: Histogram) -> list[Term]:
        """Of the `idle` columns, for the first output. A monotone one can't be a concept."""
        free = [column for column in self.idle if column not in self.limits.monotone]
        tests = (split.sides(axis)[0] for axis, split in halves(root, self.sample.axes, free))
        return [((test,), 0) for test in tests if self._longest > 1]

    def scaled(self, count: int) -> int:
        """Each further output adds half as much to look at."""
        return count * (self.outputs + 1) // 2

    def offers(
        self, seen: Mapping[Term, Histogram], criterion: Newton, fewest: float, above: float
    ) -> list[Offer]:
        """Each column's best split of each concept, if it gains `above`."""
        offers = []
        for term, histogram in seen.items():
            own = list(self._splits(term, histogram, criterion, fewest, above))
            if term in self._promise:
                self._promise[term] = max((self.worth(x, x.split.gain) for x in own), default=0.0)
            offers += own
        return offers

    def apart(
        self, output: int, root: Histogram, criterion: Newton, fewest: float
    ) -> Iterator[Offer]:
        """A bin for each special code that has the rows. Missing values get one beside those, and
        in every column of a classic scorecard."""
        for axis in (self.sample.axes[column] for column in self.columns):
            own, bins = dict(axis.special_codes), root.along(axis, with_special=True)
            if own or self._longest == 1:
                own[axis.missing] = Condition.is_missing(axis.name, axis.kind)
            for k, code in enumerate(bins.codes):
                if code in own and max(fewest, 1) <= bins.sizes[k] <= sum(bins.sizes) - max(
                    fewest, 1
                ):
                    rest = added([*bins.sums[:k], *bins.sums[k + 1 :]])
                    split = Split(axis.column, criterion.gains([bins.sums[k], rest])[0], False)
                    yield Offer((), output, split, frozenset([axis.column]), own[code])

    def worth(self, offer: Offer, gain: float) -> float:
        """Each further condition costs as much as a rule, so the shorter of two equals wins."""
        share = 1.0 if offer.columns <= self.used else self.limits.new_column_share
        return round(share * gain - LEAST_GAIN * (len(offer.columns) - 1), 6)

    def note(self, offer: Offer, gain: float) -> None:
        """It was taken. A monotone column can't stand above a split, whose points go both ways.

        A weak split may be the trace of a strong one inside it. So the first rule of a column is
        looked into in the next round, however little it gained.
        """
        is_first = gain >= CLEAR_GAIN and offer.split.column not in self._clear
        self.used |= offer.columns
        self._clear |= offer.columns if gain >= CLEAR_GAIN else set()
        if offer.split.column not in self.limits.monotone and not offer.alone:
            for place, side in enumerate(offer.sides(self.sample)):
                promise = math.inf if is_first and not place else gain
                self._promise.setdefault((side, offer.output), promise)

    def screen(self, offers: Iterable[Offer]) -> None:
        """Go on with the columns that offer most."""
        best = {x.split.column: x.split.gain for x in sorted(offers, key=lambda x: x.split.gain)}
        self.columns.sort(key=lambda c: (c not in self.used, -round(best.get(c, 0.0), 6)))
        self.columns = sorted(self.columns[:MOST_COLUMNS])

    def _splits(
        self, term: Term, histogram: Histogram, criterion: Newton, fewest: float, above: float
    ) -> Iterator[Offer]:
        tested = frozenset(self.sample.columns_of(term[0]))
        for column in sorted(tested) if len(tested) >= self._longest else self.columns:
            bins = histogram.along(self.sample.axes[column]).without_stray(fewest)
            direction = self.limits.monotone.get(column, 0)
            if direction and (refused := best_split(bins, criterion, above, fewest, -direction)):
                self.forgone[column] = max(self.forgone.get(column, 0.0), refused.gain)
            splits = [best_split(bins, criterion, above, fewest, direction)]
            splits += [] if tested else quartiles(bins, criterion, fewest, direction)
            for split in splits:
                if split and split.gain > above:
                    yield Offer(*term, split, tested | {column})
