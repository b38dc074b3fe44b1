"""What a cell can look like. The patterns mean the same to Python and to every engine."""

import re
from typing import NamedTuple

NOT_AVAILABLE = ("NA", "N/A", "NULL", "NAN", "?", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "\\N")
"""Missing in a column of an ordered kind, in any case. Words like any other elsewhere."""
GROUP_MARKS = " '’\xa0\u202f\u2009"
"""What parts thousands, besides a point or a comma."""
MINUS_SIGNS = "−–‐－"


def either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def whole_cell(pattern: str) -> str:
    return f"^ *(?:{pattern}) *$"


class Numeral(NamedTuple):
    """One way to write a number, without its sign and unit."""

    pattern: str
    decimal: str = ""
    """The decimal mark that it shows beyond doubt."""
    marks: str = ""
    """What it may hold besides digits and an exponent."""


_LEAD = "[1-9][0-9]{0,2}"
_POWER = "[eE][-+]?[0-9]+"
WHOLE = Numeral("0|[1-9][0-9]{0,14}|[1-8][0-9]{15}")
CODE = Numeral("[0-9]+")
"""007, or more digits than a DOUBLE holds."""
POINT = Numeral(rf"(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:{_POWER})?", ".", ".")
POWER = Numeral(f"[1-9][0-9]*{_POWER}|0[eE][-+][0-9]+|[iI]nf(?:inity)?|INF")
IN_DOUBT = (Numeral(rf"{_LEAD}\.[0-9]{{3}}", "", "."), Numeral(f"{_LEAD},[0-9]{{3}}", "", ","))
"""1.234 and 1,234: the mark may part decimals or thousands."""


def _grouped(group: str, decimal: str) -> Numeral:
    """1,234.5 and 1,234,567, also with India's groups of two."""
    thousands = f"{_LEAD}(?:[{group}][0-9]{{2,3}})*[{group}][0-9]{{3}}"
    return Numeral(f"{thousands}[{decimal}][0-9]+", decimal, group + decimal)


FIGURES = (
    WHOLE,
    *IN_DOUBT,
    POINT,
    POWER,
    CODE,
    Numeral(f"[0-9]*,[0-9]+(?:{_POWER})?", ",", ","),
    Numeral(rf"{_LEAD}(?:\.[0-9]{{3}}){{2,}}", ",", "."),
    Numeral(f"{_LEAD}(?:,[0-9]{{2,3}})+,[0-9]{{3}}", ".", ","),
    _grouped(".", ","),
    _grouped(",", "."),
    *(Numeral(f"{_LEAD}(?:{group}[0-9]{{3}})+", "", group) for group in GROUP_MARKS),
    *(_grouped(group, decimal) for group in GROUP_MARKS for decimal in ".,"),
)
"""A number has the first of these that matches it whole."""

_SYMBOL = "(?:US|AU|CA|HK|NZ|MX|[ACRS])?[$€£¥₹₩₽₺₪₫₴₦₱฿円元원]"
CURRENCY = either(_SYMBOL, r"USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN|Rs\.|kr\.?")
POWERS = ("m2", "m3", "t2", "t3")
"""How units of area and volume end, where ² and ³ can't be typed."""
_WORD = "[A-Za-zµμ°А-я][A-Za-zµμłčА-я/]{0,9}"
UNIT = either(
    _SYMBOL, "[%‰]", f"(?:{_WORD})?{either(*POWERS)}", rf"(?:(?:sq|cu|fl)\.? )?{_WORD}[²³.]?"
)
_GAP = "[ \xa0\u202f]?"
_SIGN = f"[-+{MINUS_SIGNS}]"
BEFORE = either(rf"(?:\(|{_SIGN})?(?:{CURRENCY}{_GAP})?", rf"{CURRENCY}{_GAP}(?:\(|{_SIGN})")
AFTER = rf"[-)]?(?:{_GAP}{UNIT})?[-)]?"
"""What may stand around a figure, as in -$3, ($3), 3- and 3 kg."""
DIGITS = either(f"[.,]?[0-9](?:[0-9.,{GROUP_MARKS}]*[0-9.])?(?:{_POWER})?", POWER.pattern)
"""Any of `FIGURES`, loosely."""

DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
TIME = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
ZONE = "(?:Z| UTC| ?[-+][0-9]{2}(?::?[0-9]{2})?)"
TIMESTAMP = f"{DATE}[T ]{TIME}"
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = either(*(f"[{m[0]}{m[0].upper()}](?:{m[1:]}|{m[1:].upper()})" for m in MONTHS))
LOCAL_DAY = either(
    "[0-9]{1,2}[-/.][0-9]{1,2}[-/.][12][0-9]{3}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}",
    r"[0-3][0-9]\.[01][0-9]\.[0-9]{2}|[12][0-9]{3}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
    f"(?:[0-9]{{1,2}}[- ]{_MONTH}[a-zA-Z]*[- ]|{_MONTH}[a-zA-Z]* [0-9]{{1,2}},? )[0-9]{{2,4}}",
)
LOCAL_DATE = f"{LOCAL_DAY}(?: {TIME}(?: [AP]M)?)?"
"""31/12/2024 or 2 Feb 2024, perhaps with a time."""
_YEAR = "(?:19|20)[0-9]{2}"
MONTH = either(
    f"{_YEAR}(?:[-/M][0-9]{{1,2}}|[- ]{_MONTH}[a-zA-Z]*)|[0-9]{{1,2}}[-/.]{_YEAR}",
    f"{_MONTH}[a-zA-Z]*(?:[- ]{_YEAR}|-[0-9]{{2}})",
)
"""2024-12, 12/2024 or Dec-24. These often name columns, so `is_ordered` leaves them out."""
MOMENT = either(f"{TIMESTAMP}{ZONE}?", LOCAL_DATE, TIME)

NUMBER = re.compile("[-+]?" + either(*(f.pattern for f in (WHOLE, POINT, POWER, CODE))))
"""The numbers that a cast reads as they stand."""
ORDERED = either(BEFORE + DIGITS + AFTER, MOMENT, MONTH)
_DATUM = re.compile(either(f"{BEFORE}{DIGITS}[-)]?(?:{_GAP}(?:%|{CURRENCY}))?", MOMENT))


def is_ordered(cell: str) -> bool:
    """Whether a cell looks like a number, a date or a time, and not like a name such as 2nd."""
    return _DATUM.fullmatch(cell) is not None
