"""The one best segment among some rows.

beam search: look into the best few rules, and give each the best further condition on each column
then, given the others, choose each condition again, and drop each that isn't needed
move the cuts to round numbers
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from roughsql.constants import (
    BEAM,
    DISTINCT_CUTS,
    LEARNING,
    MOST_COLUMNS,
    MOST_LISTED,
    MOST_NAMED,
    NAME_PRICE,
    SIGNAL,
    TIE,
)
from roughsql.learn.axes import Axis
from roughsql.learn.criteria import Sums, added
from roughsql.learn.extents import Members
from roughsql.learn.histogram import ColumnBins, Histogram, histograms
from roughsql.learn.refinement import can_refine, refine
from roughsql.learn.sample import Sample
from roughsql.learn.segments.contrast import SUMS, Contrast
from roughsql.learn.splits import Split, best_split, halves
from roughsql.sql.syntax import Relation
from roughsql.table.concepts.condition import Concept, Condition, conjunction_text, merged, narrowed


class Selector(NamedTuple):
    """One side of a split."""

    split: Split
    side: int
    owed: float = 0.0
    """What its choice of categories gains by chance alone, and the price of naming them."""

    def condition(self, axis: Axis) -> Condition:
        """Categories are named by those left out, where that list is shorter."""
        test = self.split.sides(axis)[self.side]
        left_out = set(axis.categories).difference(test.values)
        if not test.negated and len(test.values) > max(len(left_out), 1):
            return Condition.other_than(axis.name, left_out, test.missing)
        return test


class Subgroup(NamedTuple):
    steps: tuple[Selector, ...] = ()
    nats: float = 0.0

    @property
    def worth(self) -> float:
        price = max(LEARNING, TIE * self.nats)
        return round(self.nats - sum(price + step.owed for step in self.steps), 6)


@dataclass(frozen=True)
class Beam:
    sample: Sample
    rows: Relation
    """As `Hits.rows`, after any discounts."""
    contrast: Contrast
    longest: int
    """The most columns in a rule. Both ends of an interval make one condition, and two steps."""

    def best(self, look_ahead: bool) -> tuple[Condition, ...]:
        """Empty if nothing beats chance. With `look_ahead`, halves of each column are tried too."""
        [root] = self._histograms([()], every := self.sample.table.columns)
        singles = self._ranked(self._extended(Subgroup(), root, every))
        # After discounts the rows are below the usual rate, and it may take two steps to pass it.
        level = replace(
            self.contrast, whole=_total(root.along(self.sample.axes[0], with_special=True).sums)
        )
        hopeful = self._ranked(replace(self, contrast=level)._extended(Subgroup(), root, every))
        beam = singles[: BEAM if level.whole == self.contrast.whole else BEAM // 2]
        taken = [self._concept(rule.steps) for rule in beam]
        beam += [Subgroup(x.steps) for x in hopeful if self._concept(x.steps) not in taken]
        columns = [*dict.fromkeys([*(x.steps[0].split.column for x in hopeful), *every])]
        columns = columns[:MOST_COLUMNS]
        steps = self._needed(self._searched(beam[:BEAM], columns))
        if not steps and look_ahead and self.longest > 1:
            beam = [
                Subgroup((Selector(split, 0),))
                for _, split in halves(root, self.sample.axes, columns)
            ]
            steps = self._needed(self._searched(beam, columns))
        return merged(self._conditions(self._rounded(steps)))

    def _searched(self, beam: Sequence[Subgroup], columns: Collection[int]) -> tuple[Selector, ...]:
        best = max([Subgroup(), *beam], key=lambda rule: rule.worth)
        for _ in range(self.longest):
            if not beam:
                break
            allowed = [own if len(own := _tested(x)) >= self.longest else columns for x in beam]
            seen = self._histograms([rule.steps for rule in beam], set().union(*allowed))
            longer = map(self._extended, beam, seen, allowed)
            beam = self._ranked(rule for rules in longer for rule in rules)[:BEAM]
            best = max([best, *beam], key=lambda rule: rule.worth)
        return best.steps

    def _extended(
        self, rule: Subgroup, own: Histogram, columns: Collection[int]
    ) -> Iterator[Subgroup]:
        """`rule` with the best step on each column, where that adds to its worth."""
        above = rule.nats + max(LEARNING, TIE * rule.nats) if rule.steps else 0.0
        for column in columns:
            axis = self.sample.axes[column]
            bins = own.along(axis)
            choose = _few_of_many if len(axis.categories) > MOST_LISTED else best_split
            if split := choose(bins, self.contrast, above):
                sides = _sides(split, bins)
                side = int(sides[0][0] * sides[1][1] <= sides[1][0] * sides[0][1])
                nats = self.contrast.nats(*sides[side][:2])
                owed = nats - split.gain + NAME_PRICE * len(split.listed[1:])
                yield Subgroup((*rule.steps, Selector(split, side, owed)), nats)

    def _ranked(self, rules: Iterator[Subgroup]) -> list[Subgroup]:
        """From the best. Rules with just the same nats have the same rows: the briefest stays."""
        alike = defaultdict(list)
        for rule in sorted(rules, key=lambda rule: -rule.worth):
            alike[rule.nats].append(rule)
        return [min(same, key=self._cost) if same[1:] else same[0] for same in alike.values()]

    def _cost(self, rule: Subgroup) -> tuple[float, int]:
        return -rule.worth, len(conjunction_text(self._conditions(rule.steps)))

    def _needed(self, steps: tuple[Selector, ...]) -> tuple[Selector, ...]:
        """Each turn drops a step or raises the worth, so it ends, and on a value reduct."""
        nats = self.contrast.nats
        while steps:
            rests = [steps[:place] + steps[place + 1 :] for place in range(len(steps))]
            axes = [self.sample.axes[step.split.column] for step in steps]
            own, *seen = self._histograms([steps, *rests], [x.column for x in axes])
            inside, *wider = (
                _total(x.along(axes[0], with_special=True).sums) for x in (own, *seen)
            )
            rule = Subgroup(steps, nats(*inside[:2]))
            shorter = [Subgroup(rest, nats(*x[:2])) for rest, x in zip(rests, wider, strict=True)]
            again = map(self._extended, shorter, seen, ([axis.column] for axis in axes))
            best = max((x for rules in again for x in rules), key=lambda x: x.worth, default=rule)
            if best.worth > rule.worth + 1e-3:
                steps = best.steps
                continue
            evidence = self.contrast.target.evidence
            spare = [
                rest
                for rest, step, around in zip(shorter, steps, wider, strict=True)
                if rest.worth >= rule.worth or evidence(inside, around) < self._chance(step)
            ]
            chance = sum(map(self._chance, steps)) + SIGNAL
            if not spare and evidence(inside, self.contrast.whole) >= chance:
                return tuple(sorted(steps, key=lambda x: shorter[steps.index(x)].worth))
            steps = max(spare or shorter, key=lambda rest: rest.worth).steps
        return ()

    def _chance(self, step: Selector) -> float:
        """About the nats that the best of all steps like this one gains on random labels."""
        axis = self.sample.axes[step.split.column]
        tries = len(self.sample.axes) * min(max(axis.missing - axis.first - 1, 1), DISTINCT_CUTS)
        return math.log(tries) + step.owed

    def _rounded(self, steps: Sequence[Selector]) -> list[Selector]:
        """Each cut is refined on the rows that meet the other steps."""
        sample, rows = self.sample, self.sample.drawn.rows * self.sample.outcome.efficiency
        asked = {
            n: (x.split, self.contrast) for n, x in enumerate(steps) if can_refine(x.split, rows)
        }
        if not asked:
            return list(steps)
        others = [[*steps[:n], *steps[n + 1 :]] for n in range(len(steps))]
        moved = refine(sample, self._members(others), asked)
        return [step._replace(split=moved.get(n, step.split)) for n, step in enumerate(steps)]

    def _histograms(
        self, rules: Sequence[Sequence[Selector]], columns: Collection[int]
    ) -> list[Histogram]:
        found = histograms(self.sample, self._members(rules), set(columns))
        return [found[n] for n in range(len(rules))]

    def _members(self, rules: Sequence[Sequence[Selector]]) -> Members:
        return Members(self.rows, SUMS, concepts=list(map(self._concept, rules)))

    def _conditions(self, steps: Sequence[Selector]) -> list[Condition]:
        return [step.condition(self.sample.axes[step.split.column]) for step in steps]

    def _concept(self, steps: Sequence[Selector]) -> Concept:
        nothing: Concept = ()
        return reduce(narrowed, self._conditions(steps), nothing)


def _tested(rule: Subgroup) -> Collection[int]:
    return sorted({step.split.column for step in rule.steps})


def _few_of_many(column: ColumnBins, contrast: Contrast, above: float) -> Split | None:
    """As `best_split`, but it names only the few categories that are furthest from the rest, up or
    down. It is charged the log of the number of ways to pick them."""
    axis, codes, bins, _ = column
    if len(codes) < 2:
        return None
    (hits, size, *_), unit, best = _total(bins), contrast.target.unit, None
    excess = [(x[0] - x[1] * hits / size) / math.sqrt(x[1] + unit) for x in bins]
    order, most = sorted(range(len(bins)), key=excess.__getitem__), min(MOST_NAMED, len(bins) - 1)
    for ends in (order[::-1][:most], order[:most]):
        named = [bins[place] for place in ends]
        rest = hits - sum(x[0] for x in named), size - sum(x[1] for x in named)
        for count, nats in enumerate(contrast.gains([*named, rest]), 1):
            if (gain := nats - math.log(math.comb(len(bins), count))) > above:
                picked = {codes[place] for place in ends[:count]}
                listed = tuple(sorted(picked - {axis.missing}))
                best, above = Split(axis.column, gain, axis.missing in picked, listed=listed), gain
    return best


def _sides(split: Split, bins: ColumnBins) -> list[Sums]:
    """What each side of a split adds up to."""
    first = split.first_codes(bins.axis)
    return [_total(bins.only(codes).sums) for codes in (first, set(bins.codes) - first)]


def _total(bins: Sequence[Sums]) -> Sums:
    return added(bins) or (0,) * len(SUMS)
