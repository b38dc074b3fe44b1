"""Tells a table from the titles above it and the notes below it."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence

from roughsql.errors import InputError
from roughsql.io.sources.files.headers import LIMIT, votes
from roughsql.io.sources.files.records import TextRecord, are_apart
from roughsql.io.sources.text.shapes import NOT_AVAILABLE, is_ordered

LONGEST_TITLE = 50
"""Lines. An instrument's preamble fits, and the sample still has rows to compare them with."""
LAST_RECORDS = 2 * LONGEST_TITLE
"""Notes below a table may be as long as a title, and as many rows show what they differ from."""
TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum:?")


def title_length(
    file: str,
    records: Sequence[TextRecord],
    usual: int,
    missing: Collection[str],
    may_have_header: bool,
) -> int:
    """How many of these records, none of them empty, stand above the table.

    Any short or mostly empty records may stand above a plain header. Without one they could be
    damaged or sparse rows, so only lone pieces of text count.
    """
    filled = list(map(_filled, records[:LONGEST_TITLE]))
    start = 0
    while start < len(filled) - 1 and (
        filled[start] * 2 <= max(filled) or len(records[start].cells) < min(usual, max(filled))
    ):
        start += 1
    later = _later_header(records, start, missing) if may_have_header else None
    if later and filled[later] >= filled[start]:
        if max(filled[start:later]) < filled[later]:
            return later
        one, other = records[start].line, records[later].line
        raise InputError(
            f"{file}: can't tell whether line {one} or line {other} names the columns. Pass"
            f" --header {one} or --header {other}."
        )
    if start == 0:
        return 0
    for_header, for_data = votes(records[start], records[start + 1 :], missing)
    if for_header > for_data:
        return start
    for position, (_, cells) in enumerate(records[:start]):
        text = cells[0]
        is_prose = filled[position] == 1 and text and not is_ordered(text)
        is_cut_short = len(cells) < usual or not for_data
        if not (text.startswith(("#", "%", "//")) or (is_prose and is_cut_short)):
            return position
    return start


def _later_header(
    records: Sequence[TextRecord], start: int, missing: Collection[str]
) -> int | None:
    """A record after `start` that follows an empty row, and has only names above what it heads.

    A file with an empty row after every row has none.
    """
    for place in range(start + 1, min(LONGEST_TITLE, len(records) - 2)):
        above, record, *below = records[place - 1 :]
        if are_apart(above, record) and not are_apart(*below[:2]):
            words = [cell for cell in record.cells if cell]
            if record.cells == records[start].cells or not all(map(_is_word, words)):
                continue
            for_header, for_data = votes(record, below, missing)
            # One word above numbers is two votes, and may be a stray cell in a row of data.
            is_clear = for_header > 2 or len(words) > _filled(above) or len(record.cells) == 2
            if for_header > 1 and is_clear and not for_data and len(words) * 2 > _filled(below[0]):
                return place
    return None


def without_footer(
    file: str, records: Iterable[TextRecord], notes: list[str]
) -> Iterator[TextRecord]:
    """The records down to the table's last row. What follows it is told in `notes`."""
    waiting: deque[TextRecord] = deque()
    for record in records:
        waiting.append(record)
        if len(waiting) > LAST_RECORDS:
            yield waiting.popleft()
    last = [record for record in waiting if any(record.cells)]
    if length := footer_length(last):
        notes += skipped(file, last[-length:], "below the table")
        yield from (record for record in waiting if record.line <= last[-length - 1].line)
    else:
        yield from waiting


def footer_length(last: Sequence[TextRecord]) -> int:
    """How many of a file's last records, none of them empty, are notes and a row of totals."""
    end = _notes_start(last)
    if end > 2:  # A header and a row come first.
        label, *sums = filter(None, last[end - 1].cells)
        is_total = TOTAL.fullmatch(label) and sums and not any(map(_is_word, sums))
        if is_total and not any(label in record.cells for record in last[1 : end - 1]):
            end -= 1
    return len(last) - end


def _notes_start(last: Sequence[TextRecord]) -> int:
    """Notes are mostly empty, and start with a lone piece of text, such as no row of the table is.

    That follows an empty row, or is several words under a column of numbers.
    """
    full = sorted(count for count in map(_filled, last) if count > 1)
    if len(full) < 2:
        return len(last)
    usual, end = full[len(full) // 2], len(last)
    while _filled(last[end - 1]) * 2 <= usual:
        end -= 1
    start = next((p for p in range(end, len(last)) if _is_lone_text(last[p])), None)
    if start is None:
        return len(last)
    text = next(filter(None, last[start].cells))
    place = last[start].cells.index(text)
    first = next(p for p, record in enumerate(last) if _filled(record) >= usual)
    rows = [row for row in last[first + 1 : start] if any(row.cells[place : place + 1])]
    column = [row.cells[place] for row in rows]
    if text in column or any(map(_is_lone_text, rows)):
        return len(last)
    is_misplaced = " " in text and column and all(map(is_ordered, column))
    return start if is_misplaced or are_apart(last[start - 1], last[start]) else len(last)


def skipped(file: str, records: Sequence[TextRecord], why: str) -> list[str]:
    if not records:
        return []
    first, last = records[0].line, records[-1].line
    lines = f"line {first}" if first == last else f"lines {first}-{last}"
    return [f"{file}: skipped {lines}, {why}: {' '.join(filter(None, records[0].cells))[:60]!r}."]


def _filled(record: TextRecord) -> int:
    return sum(map(bool, record.cells))


def _is_word(cell: str) -> bool:
    return not (is_ordered(cell) or LIMIT.match(cell) or cell.upper() in NOT_AVAILABLE)


def _is_lone_text(record: TextRecord) -> bool:
    return _filled(record) == 1 and _is_word("".join(record.cells))
