"""What a cell can look like. The patterns serve both Python and DuckDB."""

import re
from collections.abc import Iterable
from enum import IntEnum, auto

NOT_AVAILABLE = ("NA", "N/A", "NULL", "NAN", "?", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!")
"""Missing in a column of an ordered kind, in any case. Words like any other elsewhere."""


class Shape(IntEnum):
    WHOLE = auto()
    """12"""
    POINT = auto()
    """1.5: has a decimal point."""
    POINT_OR_GROUPS = auto()
    """1.234: a thousand times more where decimals take a comma."""
    POWER = auto()
    """1e6, or inf."""
    CODE = auto()
    """007, or more digits than a DOUBLE holds."""
    GROUPED = auto()
    """1,234.5 or 1 234.5: has a decimal point, or would."""
    COMMA = auto()
    """1,5 or 1.234,5: has a decimal comma, or would."""
    COMMA_OR_GROUPS = auto()
    """1,234"""
    SPACED = auto()
    """1 234"""
    AMOUNT = auto()
    """$1,200 or 12%"""
    DATE = auto()
    TIMESTAMP = auto()
    TIME = auto()
    LOCAL_DATE = auto()
    """31/12/2024 or 2 Feb 2024, perhaps with a time."""
    NOT_AVAILABLE = auto()
    WORD = auto()


GROUP_MARKS = " '’\xa0\u202f"
"""What parts thousands, besides a point or a comma."""
SYMBOLS = "$€£¥₹%"

_LEAD = "[1-9][0-9]{0,2}"
_POWER = "[eE][-+]?[0-9]+"
_SPACED = f"{_LEAD}(?:[{GROUP_MARKS}][0-9]{{3}})+"
_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
_FIGURE = f"[0-9][0-9.,{GROUP_MARKS}]*"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}"
_LOCAL_DATE = "|".join(
    [
        "[0-9]{1,2}[-/.][0-9]{1,2}[-/.][12][0-9]{3}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}",
        "[12][0-9]{3}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
        f"(?:[0-9]{{1,2}}[- ]{_MONTH}[- ]|{_MONTH} [0-9]{{1,2}}, )[0-9]{{2,4}}",
    ]
)


def _signed(*forms: str) -> str:
    return f"[-+]?(?:{'|'.join(forms)})"


def _grouped(group: str, mark: str) -> str:
    three = f"{group}[0-9]{{3}}"
    return f"{_LEAD}(?:{three}){{2,}}|(?:{_LEAD}(?:{three})+|{_SPACED}){mark}[0-9]+"


PATTERNS = {
    Shape.WHOLE: _signed("0|[1-9][0-9]{0,14}|[1-8][0-9]{15}"),
    Shape.POINT_OR_GROUPS: _signed(rf"{_LEAD}\.[0-9]{{3}}"),
    Shape.POINT: _signed(rf"(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:{_POWER})?"),
    Shape.POWER: _signed(f"[1-9][0-9]*{_POWER}|0[eE][-+][0-9]+", "(?i:inf|infinity)"),
    Shape.CODE: _signed("[0-9]+"),
    Shape.COMMA_OR_GROUPS: _signed(f"{_LEAD},[0-9]{{3}}"),
    Shape.COMMA: _signed(f"[0-9]+,[0-9]+(?:{_POWER})?", _grouped(r"\.", ",")),
    Shape.GROUPED: _signed(_grouped(",", r"\.")),
    Shape.SPACED: _signed(_SPACED),
    Shape.AMOUNT: _signed(f"[{SYMBOLS}] ?-?{_FIGURE}", f"{_FIGURE}[{SYMBOLS}]"),
    Shape.DATE: _DATE,
    Shape.TIMESTAMP: f"{_DATE}[T ]{_TIME}(?:Z| UTC|[-+][0-9]{{2}}(?::?[0-9]{{2}})?)?",
    Shape.TIME: _TIME,
    Shape.LOCAL_DATE: f"(?:{_LOCAL_DATE})(?: {_TIME}(?: [AP]M)?)?",
}
"""A cell has the first shape that matches it whole."""

CASTABLE = (Shape.WHOLE, Shape.POINT, Shape.POWER, Shape.CODE)
"""The shapes of the numbers that a cast reads as they stand."""


def pattern(shapes: Iterable[Shape]) -> str:
    return "|".join(PATTERNS[shape] for shape in shapes)


NUMBER = re.compile(pattern(CASTABLE))
ORDERED = re.compile(pattern(PATTERNS))


def is_ordered(cell: str) -> bool:
    """Whether a cell looks like a number, a date or a time."""
    return ORDERED.fullmatch(cell) is not None
