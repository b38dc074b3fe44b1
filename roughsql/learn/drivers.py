"""Describes the columns that matter: a few groups of each one's values, and its stand-ins."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Self

from roughsql.constants import MOST_COLUMNS, MOST_GROUPS, MOST_LISTED, SIGNAL, STANDS_IN, TIE
from roughsql.learn.axes import Axis
from roughsql.learn.census import Census
from roughsql.learn.criteria import Criterion, entropy
from roughsql.learn.extents import Members
from roughsql.learn.histogram import ColumnBins, histograms
from roughsql.learn.marginals import Marginals, members_of
from roughsql.learn.refinement import can_refine, refine
from roughsql.learn.sample import Sample
from roughsql.learn.splits import Split, best_split
from roughsql.sql import syntax as q
from roughsql.table.concepts.condition import Concept, Condition
from roughsql.table.concepts.findings import Driver, Group


@dataclass(frozen=True)
class Drivers:
    """As found on the sample. A census then counts their `concepts` on all rows."""

    names: Mapping[int, str]
    gains: Mapping[int, float]
    groups: Mapping[int, Sequence[Condition]]
    stand_ins: Mapping[int, Sequence[str]]

    @classmethod
    def of(cls, marginals: Marginals, gains: Mapping[int, float]) -> Self:
        """`gains` has the drivers, with what each explains."""
        axes = marginals.sample.axes
        marginals.sample.engine.progress.stage("Describing the columns")
        groups = _groups(marginals, [axes[column] for column in gains])
        names = {column: axes[column].name for column in gains}
        return cls(names, gains, groups, _stand_ins(marginals, groups))

    @property
    def concepts(self) -> list[Concept]:
        return [(test,) for tests in self.groups.values() for test in tests]

    def counted(self, census: Census) -> tuple[Driver, ...]:
        """From the most important. Ordered groups stay in order, and categories go by rate."""
        drivers, whole = [], sum(self.gains.values())
        for column in sorted(self.gains, key=lambda c: (-round(self.gains[c], 6), c)):
            groups = []
            for test in self.groups[column]:
                counts = census.counts(census.of[test,])
                if counts.rows:
                    shares = {label: counts.share(label) for label in counts.by_label}
                    groups.append(
                        Group(test, counts.rows, counts.rate(census.sample.label), shares)
                    )
            if not any(group.condition.interval for group in groups):
                groups.sort(key=lambda group: -group.rate)
            share = self.gains[column] / whole if whole else 1 / len(self.gains)
            stand_ins = tuple(self.stand_ins.get(column, ()))
            drivers.append(Driver(self.names[column], share, tuple(groups), stand_ins))
        return tuple(drivers)


def _groups(marginals: Marginals, axes: Sequence[Axis]) -> dict[int, list[Condition]]:
    """Conditions that part all values of each column, also those that the sample lacks."""
    groups, cuts = {}, {}
    for axis in axes:
        present = marginals.along(axis.column).only(range(axis.missing))
        parts, splits = _parted(present, marginals.criterion)
        if not axis.ordered:
            groups[axis.column] = _by_category(axis, parts)
        elif not splits and (axis.is_given or len(axis.cuts) < MOST_GROUPS):
            groups[axis.column] = _by_cuts(axis, axis.cuts)
        else:
            cuts[axis.column] = sorted(splits, key=lambda split: split.cut)
    for column, splits in _sharpened(marginals, cuts).items():
        groups[column] = _by_cuts(marginals.sample.axes[column], [split.cut for split in splits])
    return groups


def _parted(bins: ColumnBins, criterion: Criterion | None) -> tuple[list[list[int]], list[Split]]:
    """Split the codes where that gains most, again and again. The user's own bins all show."""
    axis, codes = bins.axis, list(bins.codes)
    if len(codes) <= MOST_GROUPS + (not axis.ordered) or axis.is_given or criterion is None:
        return [[code] for code in codes], []
    parts, splits = [codes], list[Split]()
    while len(parts) < MOST_GROUPS:
        least = max(SIGNAL, TIE * splits[0].gain) if splits else -math.inf
        found = [
            (split, part)
            for part in parts
            if (split := best_split(bins.only(set(part)), criterion, least))
        ]
        if not found:
            break
        split, part = max(found, key=lambda pair: pair[0].gain)
        first = sorted(split.first_codes(axis).intersection(part))
        parts.remove(part)
        parts += [first, sorted(set(part).difference(first))]
        splits.append(split)
    return parts, splits


def _sharpened(marginals: Marginals, cuts: dict[int, list[Split]]) -> dict[int, list[Split]]:
    """Each sharp cut is refined on the rows between the cuts beside it."""
    sample, criterion, asked = marginals.sample, marginals.criterion, []
    for column, splits in cuts.items():
        ends = [-math.inf, *(split.cut for split in splits), math.inf]
        for place, split in enumerate(splits):
            if split.sharp and can_refine(split, sample.drawn.rows * sample.outcome.efficiency):
                asked.append(
                    (column, place, sample.axes[column].between(ends[place], ends[place + 2]))
                )
    if not asked or criterion is None:
        return cuts
    members = members_of(sample)._replace(concepts=[(test,) for *_, test in asked])
    wanted = {n: (cuts[column][place], criterion) for n, (column, place, _) in enumerate(asked)}
    for n, split in refine(sample, members, wanted).items():
        cuts[asked[n][0]][asked[n][1]] = split
    return cuts


def _by_cuts(axis: Axis, cuts: Sequence[float]) -> list[Condition]:
    spans = pairwise([-math.inf, *sorted(set(cuts)), math.inf])
    return [
        *(axis.between(*span) for span in spans),
        *axis.special_codes.values(),
        Condition.is_missing(axis.name, axis.kind),
    ]


def _by_category(axis: Axis, parts: Sequence[Sequence[int]]) -> list[Condition]:
    """Of very many categories, the largest part is shown as all the others."""
    named = sorted(
        ([axis.categories[code - axis.first] for code in part] for part in parts), key=len
    )
    if len(axis.categories) > MOST_LISTED:
        named.pop()
    return [
        *(Condition.among(axis.name, names) for names in named),
        Condition.other_than(axis.name, (name for names in named for name in names)),
        Condition.is_missing(axis.name, axis.kind),
    ]


def _stand_ins(
    marginals: Marginals, groups: Mapping[int, Sequence[Condition]]
) -> dict[int, list[str]]:
    """Each left-out column goes to the driver that it tells most about, if it tells enough.

    It must also say something about the outcome, or it merely shares a driver's idle part.
    """
    sample = marginals.sample
    alone = {c: marginals.gain(c) for c in sample.table.columns}
    others = sorted((c for c in alone if c not in groups), key=lambda c: -alone[c])[:MOST_COLUMNS]
    others = [c for c in others if any(alone[c] >= alone[kept] / 4 - 1 for kept in groups)]
    best: dict[int, tuple[float, int]] = {}
    for kept, other, told in _told(sample, groups, others):
        if alone[other] >= alone[kept] / 4 - 1 and told >= best.get(other, (STANDS_IN,))[0]:
            best[other] = told, kept
    found = defaultdict(list)
    for other in sorted(best, key=lambda c: (-best[c][0], c)):
        found[best[other][1]].append(sample.axes[other].name)
    return found


def _told(
    sample: Sample, groups: Mapping[int, Sequence[Condition]], others: Sequence[int]
) -> Iterator[tuple[int, int, float]]:
    """(driver, other column, the share of the entropy of the driver's groups that it removes)."""
    if not groups or not others:
        return
    concepts = [(test,) for tests in groups.values() for test in tests]
    rows = q.select([q.col("id"), sample.size()], sample.drawn.relation)
    found, numbers = (
        histograms(sample, Members(rows, (), concepts=concepts), others),
        count(),
    )
    for kept, tests in groups.items():
        own = [found[next(numbers)] for _ in tests]
        for other in others:
            by_code, every = defaultdict(list), [x.along(sample.axes[other]) for x in own]
            for bins in every:
                for code, size in zip(bins.codes, bins.sizes, strict=True):
                    by_code[code].append(size)
            # A column of many values seems to tell about anything, so each value is charged a row.
            sizes = [sum(bins.sizes) for bins in every]
            whole = entropy(sizes)
            left = sum(map(entropy, by_code.values())) + whole * len(by_code) / sum(sizes)
            yield kept, other, 1 - left / whole if whole else 0.0
