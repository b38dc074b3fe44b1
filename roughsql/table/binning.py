"""Cut points for ordered columns: MDLP, quantiles or equal widths."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from roughsql.errors import InputError
from roughsql.io.sources.style import WORD_STEP
from roughsql.table.codings import Bins, Dictionary
from roughsql.table.decision_table import FEW_VALUES, Attribute, DecisionTable
from roughsql.table.histogram import Resolution, Span, merged, split, whole_range
from roughsql.table.mdlp import mdlp

MAX_BINS = 1000
"""More than a rule or a report could use, and fewer than the spans of a FINE grid."""
FINE = Resolution(exact=10_000, grid=1024)
"""This changes answers: a band narrower than a span, far from any cut, is missed. It bounds what a
scan fetches to about 10,000 counts a column and label."""
MEDIUM = Resolution(exact=1000, grid=256, negligible=1 / 32)
"""For held-out runs and the default method, whose cuts are never shown and needn't be exact."""
COARSE = Resolution(exact=256, grid=64)
WIDE = 200
"""With more ordered columns than this, histograms are COARSE away from the cuts, or a scan would
fetch millions of counts."""
CROWDED = 1 / 16
"""A mixed span with this share of the rows is split even far from a cut: it could hide one."""


@dataclass(frozen=True)
class Binning:
    rule: str = "mdlp"
    count: int = 0

    @classmethod
    def parse(cls, text: str | None, default: str = "mdlp") -> Self:
        text = default if text is None else text
        if text in ("mdlp", "none"):
            return cls(text)
        found = re.fullmatch(r"(quantile|width):(\d{1,9})", str(text))
        if found is None or not 2 <= int(found[2]) <= MAX_BINS:
            raise InputError(
                f"--bins takes mdlp, none, quantile:K or width:K with K from 2 to {MAX_BINS:,},"
                f" not {text!r}."
            )
        return cls(found[1], int(found[2]))

    def __str__(self) -> str:
        return f"{self.rule}:{self.count}" if self.count else self.rule


def bin_columns(
    table: DecisionTable, columns: Sequence[int], binning: Binning, finest: Resolution | None = None
) -> dict[int, Bins | Dictionary]:
    """Bins for each column, or its values if it turns out to have few."""
    resolution = (finest or FINE) if len(columns) <= WIDE else COARSE
    attributes = {column: table.attributes[column] for column in columns}
    codings: dict[int, Bins | Dictionary] = {
        column: _bins(a, a.cuts) for column, a in attributes.items() if a.cuts
    }
    spans = {column: whole_range(a, table.rows) for column, a in attributes.items() if not a.cuts}
    rough = dict(spans)
    while rough:
        for column, finer in split(table, rough, resolution).items():
            spans[column] = merged(spans[column], rough.pop(column), finer)
            codings[column], unsure = _coding(table.attributes[column], spans[column], binning)
            few = resolution.negligible * table.rows if isinstance(codings[column], Bins) else 0
            if unsure := [span for span in unsure if span.low < span.high and span.rows > few]:
                rough[column] = unsure
    return codings


def _coding(
    attribute: Attribute, spans: list[Span], binning: Binning
) -> tuple[Bins | Dictionary, list[Span]]:
    """The coding that these spans give, and the spans that could change it if they were finer."""
    if len(spans) <= FEW_VALUES:
        return Dictionary(tuple(span.low for span in spans), attribute.missing), spans
    spans = [span for span in spans if span.low not in attribute.words.values()]
    if len(spans) < 2:
        return _bins(attribute, ()), spans
    if binning.rule == "width":
        return _bins(attribute, _equal_widths(spans, binning.count)), []
    places, unsure = _by_entropy(spans) if binning.rule == "mdlp" else ([], set())
    if not places:
        holders = _quantile_spans(spans, binning.count or 2)
        places = sorted({min(holder + 1, len(spans) - 1) for holder in holders})
        unsure |= holders
    cuts = tuple(between(spans[place - 1].high, spans[place].low) for place in places)
    return _bins(attribute, cuts), [spans[place] for place in sorted(unsure)]


def _bins(attribute: Attribute, cuts: Sequence[float]) -> Bins:
    """Bins at these cuts, and one more for each word among the numbers."""
    apart = (x - math.copysign(WORD_STEP / 2, x) for x in attribute.words.values())
    return Bins(tuple(sorted([*cuts, *apart])), attribute.missing)


def _by_entropy(spans: list[Span]) -> tuple[list[int], set[int]]:
    """The places of MDLP's cuts, and those of the mixed spans that could move or add one."""
    places = mdlp([span.counts for span in spans])
    beside_a_cut = {place - side for place in places for side in (0, 1)}
    heavy = sum(span.rows for span in spans) * CROWDED
    return places, {
        place
        for place, span in enumerate(spans)
        if len(span.counts) > 1 and (place in beside_a_cut or span.rows > heavy)
    }


def _quantile_spans(spans: list[Span], count: int) -> set[int]:
    """The places of the spans that hold the last row of each bin."""
    reached = list(accumulate(span.rows * count for span in spans))
    return {bisect_left(reached, step * reached[-1] // count) for step in range(1, count)}


def _equal_widths(spans: list[Span], count: int) -> tuple[float, ...]:
    finite = [span for span in spans if math.isfinite(span.low)]
    low, width = finite[0].low, finite[-1].high / count - finite[0].low / count
    return tuple(sorted({low + step * width for step in range(1, count)}))


def between(below: float, above: float) -> float:
    """A cut with `below <= cut < above`: the midpoint, without digits of rounding noise."""
    if math.isinf(below):
        return math.nextafter(above, below)
    middle = below / 2 + above / 2
    return next(cut for cut in (float(f"{middle:.15g}"), middle, below) if below <= cut < above)
