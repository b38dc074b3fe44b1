"""Ordered values are held as numbers. This shows them as the numbers, dates and times they are."""

import json
import math
import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from roughsql.errors import unknown
from roughsql.io.sources.fields import Kind

EPOCH = datetime(1970, 1, 1)
DAY = 86_400
FIRST_SECOND = (datetime.min - EPOCH).total_seconds()
LAST_SECOND = (datetime.max.replace(microsecond=0) - EPOCH).total_seconds()
PLAIN_WORD = re.compile(r"(?!missing$|and$|or$|…)[^\s,()\"<>=]+")


def on_grid(cut: float, kind: Kind) -> float:
    """The last whole day or microsecond up to `cut`. It parts the same dates or times."""
    if kind is Kind.NUMBER:
        return cut
    cut = min(max(cut, FIRST_SECOND), LAST_SECOND)
    if kind is Kind.DATE:
        return float(cut // DAY * DAY)
    nearest = _microseconds(cut)
    return (nearest if nearest / 10**6 <= cut else nearest - 1) / 10**6


def shown(value: float, kind: Kind) -> str:
    """Text that reads back as exactly this value."""
    if kind is Kind.NUMBER or not FIRST_SECOND <= value <= LAST_SECOND:
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else repr(value)
    moment = EPOCH + timedelta(microseconds=_microseconds(value))
    if kind is Kind.DATE:
        return moment.date().isoformat()
    return moment.time().isoformat() if kind is Kind.TIME else moment.isoformat(" ")


def word(category: str) -> str:
    """A category inside a rule: in quotes, unless it can't be misread without them."""
    return category if PLAIN_WORD.fullmatch(category) else json.dumps(category, ensure_ascii=False)


def as_number(text: str) -> float | None:
    """The number that a category or label spells, if any."""
    try:
        number = float(text)
    except ValueError:
        return None
    return None if math.isnan(number) or "_" in text or not text.isascii() else number


def label_named(labels: Sequence[str], wanted: object) -> str:
    """The label that is spelled so, or else the one that is the same number or truth value."""
    text = str(wanted)
    if text in labels:
        return text
    number = as_number(text)
    for label in labels:
        if label == text.lower() in ("true", "false") or as_number(label) == number is not None:
            return label
    raise unknown("label", text, labels)


def _microseconds(seconds: float) -> int:
    whole = math.floor(seconds)
    return whole * 10**6 + round((seconds - whole) * 10**6)
