"""Tells the rows that describe columns from the rows of data."""

import re
from collections.abc import Collection, Sequence

from roughsql.errors import InputError
from roughsql.io.sources.files.names import has_repeats, joined
from roughsql.io.sources.files.records import Quoted, TextRecord, are_apart
from roughsql.io.sources.style import Style
from roughsql.io.sources.text.shapes import NOT_AVAILABLE, is_ordered

TYPE_NAME = re.compile(
    r"(?i)<?(?:discrete|continuous|nominal|categor(?:y|ical)|factor|fct"
    r"|str(?:ing)?|text|object|chr|(?:var)?char(?:acter)?|(?:big)?int(?:eger)?|num(?:ber|eric)?"
    r"|float|double|dbl|real|decimal|bool(?:ean)?|date(?:time)?|time(?:stamp)?)[0-9(,)]*>?"
)
LIMIT = re.compile("[<>≤≥] ?(?:[0-9.]|LO)")
"""A measurement beyond what an instrument can tell, such as <0.5."""
ANSWER_HEADINGS = ("Response", "Open-Ended Response")
"""What SurveyMonkey writes under a question that has one column."""
BARE_MISSING = ("NA", "NULL", "\\N")
"""How R and databases write a missing value."""


def is_header(
    file: str, first: TextRecord, rest: Sequence[TextRecord], missing: Collection[str]
) -> bool:
    for_header, for_data = votes(first, rest, missing)
    if for_header >= for_data:
        return True
    if for_data > 2 * for_header:
        return False
    raise InputError(
        f"{file}, line {first.line}: can't tell whether {', '.join(first.cells)[:60]!r} holds"
        " names or data. Pass --header or --no-header."
    )


def votes(
    first: TextRecord, rest: Sequence[TextRecord], missing: Collection[str]
) -> tuple[int, int]:
    """How strongly the columns say that `first` is a header, and that it is data."""
    rows = [cells for _, cells in rest if cells != first.cells]
    if len(first.cells) > 3 and _counts_columns(first.cells, rows):
        return 1, 0
    for_header = for_data = numerals = 0
    for position, cell in enumerate(first.cells):
        below = [cells[position] for cells in rows if position < len(cells) and cells[position]]
        values = {v for v in set(below) if v not in missing and v.upper() not in NOT_AVAILABLE}
        if not cell:
            continue
        if cell in missing or cell in below:
            for_data += 1
        elif is_ordered(cell):
            # A year or a number may well name a column, if other cells show that this is a header.
            numerals += cell.isdigit()
            for_data += not cell.isdigit() and (not values or any(map(is_ordered, values)))
        elif values and cell.upper() not in NOT_AVAILABLE:
            if sum(map(is_ordered, values)) * 2 > len(values):
                for_header += 2
            elif len(values) * 2 <= len(below):
                for_header += 1
    return for_header, for_data + (0 if for_header else numerals)


def _counts_columns(cells: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether the cells are 0, 1, 2…, as pandas names columns, above rows that are unlike them."""
    names = [cell for cell in cells if cell]
    return names == [str(number) for number in range(len(names))] and not all(
        any(row[position : position + 1] == [cell] for row in rows)
        for position, cell in enumerate(cells)
    )


def is_heading(
    header: TextRecord, rows: Sequence[TextRecord], missing: Collection[str], usual: Style | None
) -> bool:
    """Whether the first of `rows` holds further names, units or types.

    None of its cells is a value, and it takes two columns to show that, since a row of data may
    have one odd cell. Beside a word above numbers, a label that never comes again shows it too.
    A new row that the model can score is data, unless the training table had that heading.
    """
    row, *below = rows
    filled = set(row.cells) - {"", *missing}
    if not filled or (usual and filled <= set(usual.headings)):
        return bool(filled)
    words = [word for form in usual.forms.values() for word in form.words] if usual else []
    if any(
        is_ordered(c) or LIMIT.match(c) or c.upper() in NOT_AVAILABLE or c in words for c in filled
    ):
        return False
    over_numbers = over_labels = over_types = 0
    unread = set()
    for name, cell, *column in zip(
        header.cells, row.cells, *(r.cells for r in below), strict=False
    ):
        if cell and cell in column:
            return False
        if sum(map(is_ordered, column)) * 2 > sum(map(bool, column)):
            over_numbers += (cell in filled) + cell.startswith(("[", "("))
            unread |= {name.lower()} if cell in filled else set()
        elif all(column) and len(column) >= 4 * len(set(column)) > 0:
            over_labels += 1
            over_types += TYPE_NAME.fullmatch(cell) is not None
    if usual and unread.isdisjoint(map(str.lower, usual.forms)):
        return False
    return over_numbers + over_labels >= 2 if over_numbers else over_types >= 2 and all(row.cells)


def is_split_header(records: Sequence[TextRecord], is_lower_names: bool) -> bool:
    """Whether the first two records name the columns together, as questions above their choices.

    `is_lower_names` if the second would otherwise be the header, and the first a title.
    """
    if len(records) < 3:
        return False
    upper, lower, *below = (record.cells for record in records)
    if sum(map(bool, upper)) < 2:
        return False
    # In an export, every row of data starts with the respondent's number.
    has_no_key = bool(upper[0]) and not lower[0] and all(row[0] for row in below)
    answers = sum(
        cell in ANSWER_HEADINGS and not any(row[place : place + 1] == [cell] for row in below)
        for place, cell in enumerate(lower)
    )
    if answers + has_no_key > 1:
        return True
    spans = has_repeats(upper) or any(
        sub and not top for top, sub in zip(upper, lower, strict=False)
    )
    if not spans or has_repeats(joined(upper, lower)):
        return False
    if is_lower_names:
        is_title = len(upper) < len(lower) or are_apart(*records[:2])
        return not is_title and (has_no_key or has_repeats(lower))
    if any(is_ordered(cell) or cell.upper() in NOT_AVAILABLE for cell in lower):
        return False
    for_header, for_data = votes(records[1], records[2:], ())
    return has_no_key or (has_repeats(lower) and for_header > 0 == for_data)


def has_row_names(
    header: TextRecord, rows: Sequence[TextRecord], separator: str, usual: Style | None
) -> bool:
    """Whether each row starts with a name that the header has no cell for, as R writes it."""
    firsts = [cells[0] for _, cells in rows]
    are_longer = {len(cells) - len(header.cells) for _, cells in rows} == {1}
    if not (are_longer and any(cells[-1] for _, cells in rows) and len(set(firsts)) == len(rows)):
        return False
    # Bare digits before a comma may as well be the whole part of a decimal.
    counts = separator != "," and firsts == [str(number + 1) for number in range(len(rows))]
    are_names = all(isinstance(first, Quoted) or not is_ordered(first) for first in firsts)
    return counts or are_names or bool(usual and usual.row_names)


def bare_missing(
    heads: Sequence[TextRecord], rows: Sequence[TextRecord], usual: Style | None
) -> str:
    """Where all other text has quotes, a bare NA is missing, and "NA" is a category."""
    cells = [cell for _, row in (*heads, *rows) for cell in row if cell]
    words = {cell for cell in cells if not isinstance(cell, Quoted) and not is_ordered(cell)}
    marks = words - {"TRUE", "FALSE", "true", "false", "NaN", "?"}
    has_quotes = any(isinstance(cell, Quoted) for _, row in rows for cell in row)
    if not marks <= set(BARE_MISSING) or not any(isinstance(cell, Quoted) for cell in cells):
        return ""
    default = usual.bare_missing if usual else ""
    return min(marks, default=default or "NA") if has_quotes else default
