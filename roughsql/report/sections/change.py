"""A change in words, and as a waterfall."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from roughsql.learn.compare.contributions import Change, Estimate, Subtotal, WaterfallLine
from roughsql.models.metrics.intervals import Z
from roughsql.report.document import (
    Bar,
    Cell,
    Detail,
    Part,
    Phrase,
    Row,
    Scale,
    Section,
    Table,
    Text,
    When,
)
from roughsql.report.numbers import round_percent, rows_figure
from roughsql.report.phrases import Wording, quoted
from roughsql.table.concepts.findings import Evidence

MOSTLY = 2
"""A change is mostly mix, or mostly rate, if that is so many times the other."""
NEARLY_ALL = 0.9
"""The smallest group of rows that holds this share of the rate is the one to name."""
ARROW = "→"
UNSPLIT = {
    Evidence.CLEAR: (
        "Everywhere alike.",
        "No segment moved differently from the rest, as far as these rows can tell. Look for a"
        " cause that reached all rows, or one that no column records.",
    ),
    Evidence.WEAK: ("Could be chance.", "No segment stands out. More rows would tell."),
    Evidence.NONE: ("Within chance.", "No segment stands out either."),
}


@dataclass(frozen=True)
class Story:
    found: Change
    lines: Sequence[WaterfallLine]
    """In the order that they are shown."""
    decision: str | None
    label: str | None
    weight: str | None
    total: bool
    names: Sequence[str]
    wording: Wording

    @property
    def _subject(self) -> str:
        rows = self.weight or "rows"
        if self.decision is None:
            return f"Total {rows}" if self.weight else "The number of rows"
        if self.label is not None:
            event = f"where {self.decision} is {quoted(self.label)}"
            return f"The {'count' if self.total else 'share'} of {rows} {event}"
        if self.total:
            return f"Total {self.decision}" + f" × {self.weight}" * bool(self.weight)
        return f"Average {self.decision}" + f", weighted by {self.weight}," * bool(self.weight)

    def summary(self) -> list[Part]:
        found, change = self.found, self.found.change
        before, after = (
            f"{self._level(x)} in {name}" for x, name in zip(found.levels, self.names, strict=True)
        )
        way = _way(change.value) if change.exceeds(Z) else "went"
        low, high = (self._signed(change.value + k * Z * change.error) for k in (-1, 1))
        said = [
            (
                f"{self._subject} {way} from {before} to {after}.",
                f"That is {self._points(change.value)} (95% interval {low} to {high}).",
            ),
            *(self._apart(line) for line in self.lines if line.is_apart),
        ]
        leaves = [line for line in self.lines if not line.is_apart]
        if len(leaves) < len(self.lines):
            like = self._points(found.mix.value + found.rate.value)
            alike = ", and no segment stands out among them" * (len(leaves) == 1)
            said.append(("Like for like:", f"The other rows changed by {like}{alike}."))
        said += self._causes(leaves) if leaves[1:] else [] if leaves else [UNSPLIT[found.evidence]]
        return [Text(text, "lead", head) for head, text in said]

    def _apart(self, line: WaterfallLine) -> tuple[str, str]:
        t = int(line.levels[1].share > line.levels[0].share)
        text = (
            f"Rows where {self._where(line).text()}. They are {round_percent(line.levels[t].share)}"
            f" of it, and account for {self._points(line.contribution.value)}."
        )
        return f"{'Almost only' if line.levels[1 - t].rows else 'Only'} in {self.names[t]}:", text

    def _causes(self, leaves: Sequence[WaterfallLine]) -> list[tuple[str, str]]:
        """Mix and rate, the larger first."""
        causes = [(self.found.mix.value, "volume" if self.total else "mix", self._mix(leaves))]
        causes += [(self.found.rate.value, "rate", self._rate(leaves))] * bool(self.decision)
        causes.sort(key=lambda cause: -abs(cause[0]))
        lesser, said = abs(causes[-1][0]), []
        for size, name, text in causes:
            head = f"Mostly {name}" if abs(size) > MOSTLY * lesser else name.capitalize()
            said.append((f"{head}, {self._points(size)}:", text))
        return said

    def _mix(self, leaves: Sequence[WaterfallLine]) -> str:
        mix = self.found.mix
        if self.found.rates_differ and not mix.exceeds(Z):
            return "Within chance."

        # One column tells it best, if it explains most. Of its two shares, that which rose does.
        way, line = math.copysign(1, mix.value), None
        for halves in _halves(leaves) if not self.total else ():
            own, other = sorted(halves, key=lambda x: x.levels[0].share - x.levels[1].share)
            gap = _pooled(own) - _pooled(other)
            part = way * gap * (own.levels[1].share - own.levels[0].share)
            if part > MOSTLY * (abs(mix.value) - part):
                line, is_high = own, gap > 0
        if line is None:
            line = max(leaves, key=lambda x: way * (x.contribution.value - x.rate))
            is_high = way * (line.levels[1].share - line.levels[0].share) > 0
        (before, after), where = line.levels, self._where(line).text()
        sizes = " to ".join(map(self._size, line.levels))
        if self.total:
            return f"Rows where {where} {_way(after.rows - before.rows)} from {sizes}."
        level = "high" if is_high else "low"
        share = f"their share {_way(after.share - before.share)} from {sizes}"
        return f"Rows where {where} have a {level} {self._noun}, and {share}."

    def _rate(self, leaves: Sequence[WaterfallLine]) -> str:
        rate, noun = self.found.rate, self._noun
        if not (self.found.rates_differ and any(line.rate for line in leaves)):
            if rate.exceeds(Z):
                return (
                    f"The {noun} {_way(rate.value)} alike in all segments, as far as can be told."
                )
            return f"Within chance. Inside the segments, the {noun} hardly moved."
        way = math.copysign(1, rate.value)
        first, *_, last = sorted(leaves, key=lambda line: -way * line.rate)
        is_offset = -way * last.rate * MOSTLY > way * first.rate
        halves = [x for pair in _halves(leaves) for x in pair if x.rate * _moved(x) > 0]
        holding = [x for x in [first, *halves] if way * x.rate >= NEARLY_ALL * abs(rate.value)]
        first = min(holding, key=lambda x: x.levels[1].share, default=first)
        return " ".join(
            f"Where {self._where(x).text()}, the {noun} {_way(x.rate)} from"
            f" {' to '.join(map(self._mean, x.levels))}"
            + ("." if holding and not is_offset else f", which makes {self._signed(x.rate)}.")
            for x in [first, *[last] * is_offset]
        )

    def waterfall(self, sql: Sequence[str]) -> Section:
        """Each bar starts where the one above it ended, and the last spans them all."""
        ends = list(accumulate((x.contribution.value for x in self.lines), initial=0.0))
        scale, found = Scale.of(ends), self.found

        def figures(
            start: float, x: Estimate, rate: float, levels: Sequence[Subtotal]
        ) -> list[Cell]:
            left, right = sorted(map(scale.place, (start, start + x.value)))
            has_sizes, has_means = self.total or levels is not found.levels, bool(self.decision)
            return [
                Bar(self._signed(x.value), left, right, scale.place(0), x.value > 0),
                self._signed(Z * x.error)[1:],
                self._signed(x.value - rate) * has_means,
                self._signed(rate) * bool(rate),
                ARROW.join(map(self._size, levels)) * has_sizes,
                ARROW.join(map(self._mean, levels)) * has_means,
            ]

        rows = [
            Row([self._where(x), *figures(start, x.contribution, x.rate, x.levels)], own, place)
            for place, (x, start, own) in enumerate(zip(self.lines, ends, sql, strict=False), 1)
        ]
        rows.append(
            Row([self.wording(), *figures(0, found.change, found.rate.value, found.levels)])
        )
        mix, size = ("Volume", "Rows") if self.total else ("Mix", "Share")
        change = "Points" if self._in_points else "Change"
        level = "Average" if self.label is None else "Its rate"
        how = (
            f"Every row is in one segment, so the bars add up to the change. “{mix}” is the part"
            f" that comes from a segment's size, and “Rate” from its own {self._noun}. “±” gives"
            " the 95% interval. Other segments would divide the change otherwise. These show where"
            " it lies, which need not be its cause."
        )
        if any(x.is_apart for x in self.lines):
            how += " Rows that only one period has are left out of the segments below them."
        table = Table(["Segment", change, "±", mix, "Rate", size, level], rows)
        parts: list[Part] = [table, Detail([Text(how, "note")])]
        return Section("waterfall", "Where the change lies", parts if self.lines else [])

    def _where(self, line: WaterfallLine) -> When:
        """It doesn't list the categories that an earlier line has taken."""
        if not line.conditions:
            return When([Phrase("All other rows", "")])
        gone = {(x.column, name) for own in line.outside for x in own for name in x.values}
        left = {
            column: [name for name in names if (column, name) not in gone]
            for column, names in self.wording.categories.items()
        }
        return replace(self.wording, categories=left)(*line.conditions)

    @property
    def _noun(self) -> str:
        return "average" if self.label is None else "rate"

    @property
    def _in_points(self) -> bool:
        return self.label is not None and not self.total

    def _decimals(self, times: float) -> int:
        """Those that show two digits of the change times this, or of its interval."""
        size = times * max(abs(self.found.change.value), Z * self.found.change.error)
        return min(max(0, 1 - math.floor(math.log10(size))), 12) if size else 0

    def _signed(self, number: float) -> str:
        unit = 100 if self._in_points else 1
        return f"{unit * number:+z,.{self._decimals(unit / 3)}f}"

    def _points(self, number: float) -> str:
        return self._signed(number) + " points" * self._in_points

    def _level(self, level: Subtotal) -> str:
        return f"{level.total:z,.{self._decimals(1)}f}" if self.total else self._mean(level)

    def _size(self, level: Subtotal) -> str:
        return rows_figure(level.rows) if self.total else round_percent(level.share)

    def _mean(self, level: Subtotal) -> str:
        a_row = 1 / self.found.levels[0].rows if self.total else 1
        if level.mean is None:
            return "none"
        if self.label is None:
            return f"{level.mean:z,.{self._decimals(a_row / 3)}f}"
        return f"{level.mean:.{max(1, self._decimals(100 * a_row))}%}"


def _halves(leaves: Sequence[WaterfallLine]) -> Iterator[list[WaterfallLine]]:
    """The leaves merged into two, by each column that parts all of them at the same place."""
    for column in dict.fromkeys(test.column for test in leaves[0].conditions):
        sides = defaultdict[object, list[WaterfallLine]](list)
        for leaf in leaves:
            own = leaf._replace(conditions=tuple(x for x in leaf.conditions if x.column == column))
            sides[tuple((x.interval, x.values, x.negated) for x in own.conditions)].append(own)
        if len(sides) == 2 and () not in sides:
            yield [_merged(some) for some in sides.values()]


def _merged(lines: Sequence[WaterfallLine]) -> WaterfallLine:
    """Its conditions, levels and rate are those of all the lines."""
    levels = []
    for own in zip(*(x.levels for x in lines), strict=True):
        rows, total = sum(x.rows for x in own), sum(x.total for x in own)
        levels.append(
            Subtotal(rows, sum(x.share for x in own), total / rows if rows else None, total)
        )
    widest = max(lines, key=lambda x: x.conditions[0].missing)
    return widest._replace(levels=levels, rate=sum(x.rate for x in lines))


def _moved(line: WaterfallLine) -> float:
    before, after = (x.mean or 0.0 for x in line.levels)
    return after - before


def _pooled(line: WaterfallLine) -> float:
    return sum(x.total for x in line.levels) / sum(x.rows for x in line.levels)


def _way(change: float) -> str:
    return "rose" if change > 0 else "fell"
