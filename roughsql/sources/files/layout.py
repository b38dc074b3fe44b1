"""Finds the table among the first records of a file: its title, header and width."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from roughsql.errors import InputError
from roughsql.sources.files.records import Record
from roughsql.sources.files.shapes import NOT_AVAILABLE, is_ordered

SAMPLE_RECORDS = 200
LONGEST_TITLE = 50


@dataclass(frozen=True)
class Layout:
    file: str
    names: list[str]
    """Empty for a column that has no name."""
    header: Record | None
    sample: list[Record]
    """The first rows of data."""
    shortest: int
    """The fewest cells that a row may have. Any after these come from trailing separators."""
    notes: list[str]

    def rows(self, records: Iterable[Record], header_given: bool) -> Iterator[Record]:
        """The rows of data among all of a file's records, each as wide as the table."""
        width = len(self.names)
        start = self.header.line + 1 if self.header else self.sample[0].line
        for record in records:
            line, cells = record
            if line < start:
                continue
            if len(cells) != width:
                if len(cells) < self.shortest or any(cells[width:]):
                    raise InputError(self._ragged(record))
                cells = (cells + [""] * width)[:width]
            if cells == self.names and not header_given:
                raise InputError(
                    f"{self.file}, line {line}: this row repeats the header. Delete it, or pass"
                    " --header to keep it as data."
                )
            yield Record(line, cells)

    def _ragged(self, record: Record) -> str:
        found, width = len(record.cells), len(self.names)
        model = f"the header on line {self.header.line} has" if self.header else "most rows have"
        advice = (
            "Put quotes around any cell that holds the separator"
            if found > width
            else "Complete or delete the row"
        )
        return (
            f"{self.file}, line {record.line}: {found} cell{'s' * (found > 1)}, but {model}"
            f" {width}. {advice}, or pass the right --separator."
        )


def find_layout(
    file: str, records: Sequence[Record], header: bool | None, missing: Collection[str]
) -> Layout:
    """`header` says whether the table has one. None leaves that to the evidence."""
    if not records:
        raise InputError(f"{file} is empty.")
    usual = usual_length(records)
    start = _title_length(records, usual, missing)
    notes = [_title_note(file, records[:start])] if start else []
    first, *rest = records[start:]
    if header is None:
        header = _is_header(file, first, rest, missing)
        if not header:
            notes.append(
                f"{file} has no header, since line {first.line} looks like data. The columns are"
                " named c1, c2 and so on. If that line holds names, pass --header."
            )
    sample = rest if header else [first, *rest]
    if not sample:
        raise InputError(f"{file} has a header but no rows.")
    width = max(_extent(first.cells), min(len(first.cells), usual)) if header else usual
    names = first.cells[:width] if header else [""] * width
    refuse_repeats(names, f"{file}, line {first.line}")
    shortest = min(width, max(_extent(record.cells) for record in records[start:]))
    return Layout(file, names, first if header else None, sample, shortest, notes)


def usual_length(records: Sequence[Record]) -> int:
    lengths = Counter(len(record.cells) for record in records)
    return max(lengths, key=lambda length: (lengths[length], length))


def refuse_repeats(names: Sequence[str], place: str) -> None:
    seen: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        if name and seen.setdefault(name, position) != position:
            raise InputError(
                f"{place}: columns {seen[name]} and {position} are both named {name!r}."
                " Rename one of them."
            )


def _title_length(records: Sequence[Record], usual: int, missing: Collection[str]) -> int:
    """How many records stand above the table.

    Any short or mostly empty records may stand above a plain header. Without one they could be
    damaged or sparse rows, so only lone pieces of text count.
    """
    filled = [sum(map(bool, record.cells)) for record in records[:LONGEST_TITLE]]
    start = 0
    while start < len(filled) - 1 and (
        filled[start] * 2 <= max(filled) or len(records[start].cells) < min(usual, max(filled))
    ):
        start += 1
    if start == 0:
        return 0
    for_header, for_data = _votes(records[start], records[start + 1 :], missing)
    if for_header > for_data:
        return start
    for position, (_, cells) in enumerate(records[:start]):
        text = cells[0]
        is_prose = filled[position] == 1 and text and not is_ordered(text)
        is_cut_short = len(cells) < usual or not for_data
        if not (text.startswith(("#", "%", "//")) or (is_prose and is_cut_short)):
            return position
    return start


def _title_note(file: str, title: Sequence[Record]) -> str:
    lines = (
        f"line {title[0].line}" if len(title) == 1 else f"lines {title[0].line}-{title[-1].line}"
    )
    text = " ".join(filter(None, title[0].cells))
    return f"{file}: skipped {lines}, above the table: {text[:60]!r}."


def _is_header(file: str, first: Record, rest: Sequence[Record], missing: Collection[str]) -> bool:
    for_header, for_data = _votes(first, rest, missing)
    if for_header >= for_data:
        return True
    if for_data > 2 * for_header:
        return False
    raise InputError(
        f"{file}, line {first.line}: can't tell whether {', '.join(first.cells)[:60]!r} holds"
        " names or data. Pass --header or --no-header."
    )


def _votes(first: Record, rest: Sequence[Record], missing: Collection[str]) -> tuple[int, int]:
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


def _extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next(count for count in range(len(cells), 0, -1) if cells[count - 1])
