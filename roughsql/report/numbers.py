"""Numbers and lists, as a report writes them."""

import math
from collections.abc import Sequence

MOST_NAMES = 60
"""A report lists this many names at most in one place. The JSON has them all."""
MOST_DECIMALS = 4


def percent(share: float) -> str:
    """A share with one decimal. Only all is 100.0%, and only none is 0.0%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def round_percent(share: float) -> str:
    """43%, 4.3% or 0.43%. Only all is 100%, and only none is 0%."""
    if 0.995 <= share < 1:
        return ">99%"
    if 0 < share < 0.0001:
        return "<0.01%"
    return f"{share:.0%}" if share >= 0.0995 or not share else f"{100 * share:#.2g}%"


def amount(number: float) -> str:
    """A mean or the like, to three digits or the nearest whole number."""
    return f"{number:,.0f}" if 100 <= abs(number) < 1e15 else f"{number:.3g}"


def figure(rate: float, is_share: bool) -> str:
    """A share or a mean, where a small difference may matter."""
    return amount(rate) if not is_share else round_percent(rate) if rate < 0.01 else percent(rate)


def told_apart(one: float, other: float, is_share: bool) -> tuple[str, str]:
    """Two shares or means, with more digits where they would otherwise look the same."""
    if one == other or figure(one, is_share) != figure(other, is_share):
        return figure(one, is_share), figure(other, is_share)
    unit, sign = (100, "%") if is_share else (1, "")
    decimals = min(max(0, 1 - math.floor(math.log10(unit * abs(one - other)))), MOST_DECIMALS)
    return f"{unit * one:,.{decimals}f}{sign}", f"{unit * other:,.{decimals}f}{sign}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rows_figure(rows: float) -> str:
    """Rows that may be a sum of fractional weights. A small one isn't shown as 0."""
    return f"{rows:.2g}" if 0 < rows < 1 else f"{rows:,.0f}"


def rows_text(rows: float) -> str:
    figure = rows_figure(rows)
    return f"{figure} row{'' if figure == '1' else 's'}"


def series(names: Sequence[str], last: str = " and ") -> str:
    """`a, b and c`."""
    return last.join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
