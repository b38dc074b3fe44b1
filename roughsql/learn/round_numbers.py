"""Cuts that people can read: 40 rather than 39.62, and the end of a month rather than its 29th."""

import math
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal

from roughsql.io.sources.fields import Kind
from roughsql.table.concepts.values import DAY, EPOCH, FIRST_SECOND, LAST_SECOND

MONTHS = (12, 6, 3, 1)
SECONDS = (DAY, 6 * 3600, 3600, 900, 60)
YEAR = 366 * DAY
DIGITS = 17
"""As many tell any two doubles apart."""


def roundest(low: float, high: float, near: float, kind: Kind) -> float:
    """The roundest cut with `low <= cut < high`. Of two as round, the one closer to `near`.

    >>> roundest(37.2, 44.9, 39.62, Kind.NUMBER)
    40.0
    """
    for below, above in _roundings(near, kind):
        if inside := [cut for cut in (below, above) if low <= cut < high and math.isfinite(cut)]:
            return min(inside, key=lambda cut: abs(cut - near)) + 0.0  # never −0.0
    return min(max(low, -sys.float_info.max), sys.float_info.max)


def cut_between(below: float, above: float, kind: Kind) -> float:
    """A round cut between two neighbouring values, near the middle, where new rows risk least.

    >>> cut_between(1.9, 3.0, Kind.NUMBER), cut_between(2.0, 3.0, Kind.NUMBER)
    (2.5, 2.0)
    """
    if math.isinf(below) or math.isinf(above):
        finite = below if math.isfinite(below) else above if math.isfinite(above) else 0.0
        return roundest(below, above, finite, kind)
    middle, quarter = below / 2 + above / 2, above / 4 - below / 4
    cut = roundest(middle - quarter, middle + quarter, middle, kind)
    # A cut with more decimals than the values suggests a precision that the column doesn't have.
    if not below <= cut < above or _decimals(cut) > max(_decimals(below), _decimals(above)):
        return roundest(below, above, middle, kind)
    return cut if kind is not Kind.DATE else max(cut // DAY * DAY, below)


def _roundings(near: float, kind: Kind) -> Iterator[tuple[float, float]]:
    """The round values on either side of `near`, from the coarsest to the finest."""
    if kind is not Kind.NUMBER:
        if kind is not Kind.TIME and FIRST_SECOND + YEAR < near < LAST_SECOND - 2 * YEAR:
            yield from _month_ends(near, DAY if kind is Kind.DATE else 0)
        for step in SECONDS:
            yield near // step * step, near // step * step + step
    exact = Decimal(repr(near))
    first = 0 if kind is not Kind.NUMBER else exact.adjusted() + 1
    for power in range(first, first - DIGITS, -1):
        for size in (Decimal(1).scaleb(power), Decimal(5).scaleb(power - 1)):
            steps = math.floor(exact / size)
            yield float(steps * size), float((steps + 1) * size)


def _month_ends(near: float, before: int) -> Iterator[tuple[float, float]]:
    """Turns of the year, half, quarter and month. `day <= cut` wants the day `before` the turn."""
    moment = EPOCH + timedelta(seconds=near + before)
    month = moment.year * 12 + moment.month - 1
    for step in MONTHS:
        first, second = (
            (datetime(turn // 12, turn % 12 + 1, 1) - EPOCH).total_seconds() - before
            for turn in (month // step * step, month // step * step + step)
        )
        yield first, second


def _decimals(value: float) -> int:
    return 0 if value.is_integer() else -int(Decimal(repr(value)).as_tuple().exponent)
