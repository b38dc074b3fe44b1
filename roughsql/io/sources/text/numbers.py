"""Finds how a column's numbers are written: their decimal mark, signs and unit.

Only the column's own cells and the table's separator decide between two readings. Other columns
can raise a doubt or lift one, so leaving a column out never turns one value into another.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from roughsql.io.sources.fields import Kind
from roughsql.io.sources.style import Form
from roughsql.io.sources.text import shapes
from roughsql.io.sources.text.judgement import CellNote, Hints, Judgement
from roughsql.io.sources.text.shapes import CODE, FIGURES, IN_DOUBT, WHOLE, Numeral, either

OTHER_MARK = {".": ",", ",": "."}
MOST_NAMES = 5
"""A unit after up to this many whole numbers makes labels, as in 36 months and 60 months."""
PHONE_DIGITS = 9
"""A plus and this many digits are a telephone number. Amounts that large don't take a plus."""
PLAIN_WHOLE = f"-?(?:{WHOLE.pattern})"
PLAIN = either(PLAIN_WHOLE, f"[-+]?{shapes.POINT.pattern}")
"""Once a decimal point has shown itself, these can show nothing more."""

_PARTS = f"({shapes.BEFORE})({shapes.DIGITS})({shapes.AFTER})"
_FIGURE = "|".join(f"({figure.pattern})" for figure in FIGURES)
_ALIKE = str.maketrans("2345678", "1111111")
"""No pattern tells these digits apart."""


class Amount(NamedTuple):
    """The shape of one number."""

    before: str
    figure: Numeral
    after: str
    unit: str
    signs: str
    """As in `Form`, with the figure's point or comma."""

    @property
    def pattern(self) -> str:
        """Matches only cells that show no more than this one."""
        is_short = (self.before, self.figure) == ("+", WHOLE)
        digits = f"0|[1-9][0-9]{{0,{PHONE_DIGITS - 2}}}" if is_short else self.figure.pattern
        return re.escape(self.before) + either(digits) + re.escape(self.after)


def amount(cell: str) -> Amount | None:
    text = cell.strip(" ")
    shape = text.translate(_ALIKE)
    return _amount(shape[:-1] + text[-1] if text.endswith(shapes.POWERS) else shape)


@lru_cache(maxsize=1 << 14)
def _amount(cell: str) -> Amount | None:
    parts = re.fullmatch(_PARTS, cell)
    match = parts and re.fullmatch(_FIGURE, parts[2])
    if not (parts and match and match.lastindex):
        return None
    before, digits, after = parts.groups()
    units = re.findall(shapes.UNIT, f"{before} {after}")
    negations = sum(map((before + after).count, "-(" + shapes.MINUS_SIGNS))
    if len(units) > 1 or negations > 1 or before.count("(") != after.count(")"):
        return None
    figure = FIGURES[match.lastindex - 1]
    if before == "+" and digits.isdigit() and len(digits) >= PHONE_DIGITS:
        figure = CODE
    unit = "".join(units)
    signs = (before.replace("-", "") + after).replace(unit, "").replace("+", "")
    return Amount(before, figure, after, unit, signs + figure.marks)


def judge_numbers(cells: Collection[str], hints: Hints) -> Judgement:
    """The form that reads the most of these distinct cells. NOMINAL if some are codes."""
    amounts = {cell: found for cell in cells if (found := amount(cell))}
    unit = _unit(amounts.values(), hints)
    amounts = {cell: found for cell, found in amounts.items() if found.unit in ("", unit)}
    decimal, note, doubt = _decimal(amounts, hints)
    amounts = {c: found for c, found in amounts.items() if found.figure.decimal in ("", decimal)}

    kinds = set(amounts.values())
    signs = {sign for found in kinds for sign in found.signs} - ({"."} if decimal != "," else set())
    has_unit = any(found.unit for found in kinds)
    fractions = (a.figure is shapes.POWER or decimal in set(a.figure.marks) for a in kinds)
    form = Form(
        decimal=decimal,
        whole=not any(fractions),
        signs="".join(sorted(signs)),
        unit=unit if has_unit else "",
    )
    strays = tuple(sorted(set(cells) - set(amounts)))
    plain = PLAIN if any(found.figure is shapes.POINT for found in kinds) else PLAIN_WHOLE
    settled = either(plain, *sorted({found.pattern for found in kinds}))
    if code := min((c for c, found in amounts.items() if found.figure is CODE), default=None):
        text = "digits such as {cell} are read as codes in {name}. For amounts, pass --numeric."
        return Judgement(Kind.NOMINAL, form, strays, settled, CellNote(code, text), doubt)
    is_shown = any(found.figure.decimal for found in kinds)
    by_custom = not is_shown and not signs.isdisjoint(".,")
    return Judgement(Kind.NUMBER, form, strays, settled, note, doubt, by_custom)


def shown_mark(cells: Collection[str]) -> str:
    """The decimal mark that a column of nothing but numbers shows beyond doubt."""
    marks = set()
    for cell in cells:
        if not (found := amount(cell)):
            return ""
        marks.add(found.figure.decimal)
    return "".join(marks)


def _unit(amounts: Collection[Amount], hints: Hints) -> str:
    """The one unit that the column may have. Numbers with another are strays."""
    units = Counter(found.unit for found in amounts if found.unit)
    unit = max(sorted(units), key=units.__getitem__, default="")
    is_money = re.fullmatch(shapes.CURRENCY, unit) is not None
    if hints.trained is not None and not hints.as_first_format:
        # Whether a model's bare 0.9 or 90 was 90%, or grams, can't be known.
        return hints.trained.unit or (unit if is_money else "")
    if is_money or unit == "%":
        return unit
    has_fraction = any(found.figure is not WHOLE for found in amounts if found.unit)
    is_measured = units[unit] > MOST_NAMES or has_fraction
    return unit if 2 * units[unit] > len(amounts) and is_measured else ""


def _decimal(
    amounts: Mapping[str, Amount], hints: Hints
) -> tuple[str, CellNote | None, CellNote | None]:
    """The decimal mark, a note if it is only the likelier one, and a doubt if neither is."""
    if hints.decimal:
        return hints.decimal, None, None
    shown = Counter(found.figure.decimal for found in amounts.values() if found.figure.decimal)
    open_ = {cell: a.figure.marks for cell, a in amounts.items() if a.figure in IN_DOUBT}
    trained = hints.trained.decimal if hints.trained else ""
    if trained and shown[OTHER_MARK[trained]] < len(open_):
        mark, is_sure = trained, hints.custom in ("", trained) or trained in shown
    elif shown or not open_:
        return max(sorted(shown, reverse=True), key=shown.__getitem__, default=""), None, None
    else:
        mark, is_sure = _likelier(open_, amounts, hints)
    cell = min(open_)
    subject = f"the {'point' if open_[cell] == '.' else 'comma'} in {{cell}}, in {{name}},"
    if not mark:
        advice = "Pass --decimal , or --decimal . to say which mark decimals take."
        return "", None, CellNote(cell, f"{subject} may mark decimals or thousands. {advice}")
    taken = "decimals" if mark == open_[cell] else "thousands"
    text = f"{subject} is taken to mark {taken}. If it doesn't, pass --decimal {OTHER_MARK[mark]}"
    return mark, None if is_sure else CellNote(cell, text), None


def _likelier(
    open_: Mapping[str, str], amounts: Mapping[str, Amount], hints: Hints
) -> tuple[str, bool]:
    """The decimal mark of a column that has only numbers such as 950 and 1.250, or 1,250.

    Also whether that needs no warning. The mark is empty if it would be a guess.
    """
    held = set(open_.values())
    if hints.as_first_format:
        return hints.neighbours() or (hints.custom if "," in held else "."), True
    if held == {".", ","}:
        return "", False
    [mark] = held
    # Beside 950, a number such as 1.250 is more likely the next thousand than a much smaller one.
    hundreds = any(a.figure is WHOLE and re.search("[0-9]{3}", c) for c, a in amounts.items())
    if hints.custom == ".":
        return ".", mark == "." and not hundreds
    # Whoever writes 950 without decimals would write 1.25 without the zero.
    if hundreds and any(re.search("[.,][0-9]{2}0", cell) for cell in open_):
        return OTHER_MARK[mark], False
    if hints.custom == ",":
        return "" if hints.neighbours() == "." else ",", False
    if mark == ".":
        return ".", not hundreds and hints.neighbours() != ","
    return hints.neighbours(), False
