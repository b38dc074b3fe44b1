"""Finds the table among the first records of a file: its title, header and width."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from roughsql.errors import InputError, listed
from roughsql.io.sources.files.headers import (
    bare_missing,
    has_row_names,
    is_header,
    is_heading,
    is_split_header,
)
from roughsql.io.sources.files.margins import LONGEST_TITLE, skipped, title_length, without_footer
from roughsql.io.sources.files.names import distinct, joined
from roughsql.io.sources.files.records import Quoted, TextRecord
from roughsql.io.sources.files.staging import Staging
from roughsql.io.sources.style import Style
from roughsql.io.sources.text.shapes import is_ordered

SAMPLE_RECORDS, FEWEST_RECORDS, WIDE = 200, 20, 500
"""Each cell of the sample is looked at, so a table of many columns shows fewer rows."""
GAPS = ("", "?", "NA")


@dataclass(frozen=True)
class FileLayout:
    file: str
    names: list[str]
    """Empty for a column that has no name."""
    header: list[str]
    """The record that must not come again among the rows, if there is one."""
    start: int
    """The line of the first row."""
    sample: list[TextRecord]
    style: Style
    keeps_empty_rows: bool
    notes: list[str]

    @property
    def width(self) -> int:
        return len(self.names)

    def rows(self, records: Iterable[TextRecord]) -> Iterator[TextRecord]:
        """The rows of data among all of a file's records, each as wide as the table."""
        width, short, mark = self.width, [], self.style.bare_missing
        full = [cells for _, cells in self.sample[:20] if len(cells) >= width]
        ordered = [set(map(is_ordered, filter(None, some))) for some in zip(*full, strict=False)]
        fewest = max(map(_extent, [self.names, *full]))
        for line, cells in without_footer(self.file, records, self.notes):
            is_kept = (
                any(cells) or self.keeps_empty_rows or (width == 1 and type(cells[0]) is Quoted)
            )
            if line < self.start or not is_kept:
                continue
            is_wrong = any(cells[width:])
            if len(cells) < min(width, fewest) and any(cells):
                short.append(line)
                # A remark, or a row that lacks another cell than its last ones, is unlike the rest.
                pairs = (pair for pair in zip(cells, ordered, strict=False) if pair[0] not in GAPS)
                is_wrong = len(cells) == 1 < width - 1 or any(
                    o == {not is_ordered(c)} for c, o in pairs
                )
            if is_wrong:
                raise InputError(
                    f"{self.file}, line {line}: {len(cells)} cell{'s' * (len(cells) > 1)}, but the"
                    f" table has {width} columns. Complete or delete the row, put quotes around"
                    " any cell that holds the separator, or pass the right --separator."
                )
            if cells == self.header:
                advice = "Delete it, or pass --header to keep it as data."
                raise InputError(f"{self.file}, line {line}: this row repeats the header. {advice}")
            if mark:
                cells = ["" if cell == mark and type(cell) is str else cell for cell in cells]
            yield TextRecord(line, (cells + [""] * width)[:width] if len(cells) != width else cells)
        if short:
            more = f", as do {len(short) - 1:,} more rows" if len(short) > 1 else ""
            note = f"this row lacks cells{more}. Its last cells are read as missing."
            self.notes.append(f"{self.file}, line {short[0]}: {note}")


def find_layout(
    file: str, every: Iterable[TextRecord], staging: Staging, separator: str = ""
) -> FileLayout:
    """The user says whether there is a header, or a model's names do, or else the evidence."""
    usual, missing, header = staging.usual, staging.missing, staging.header()
    filled = (record for record in without_footer(file, every, []) if any(record.cells))
    line = staging.header_line
    records = list(islice((r for r in filled if r.line >= (line or 0)), FEWEST_RECORDS))
    records += islice(filled, SAMPLE_RECORDS * all(len(r.cells) < WIDE for r in records))
    if line and not (records and records[0].line == line):
        raise InputError(f"{file} has no names on line {line}. Pass another --header.")
    if not records:
        raise InputError(f"{file} is empty.")
    if line:
        title = 0
    elif usual and header is not False and (found := names_row(records, usual)):
        title, header = records.index(found), True
    elif usual and not usual.header and not header:
        title, header = 0, False
    else:
        title = title_length(file, records, usual_length(records), missing, header is not False)
    # The upper row of a header in two is often so sparse that it passes for a title.
    starts = [] if header is False else range(max(title - 1, 0), title + 1)
    split = next((s for s in starts if is_split_header(records[s:], s < title)), None)
    if split is not None:
        title, header = split, True
    first, *rows = records[title:]
    notes = skipped(file, records[:title], "above the table")
    if header is None and not (header := is_header(file, first, rows, missing)):
        notes.append(
            f"{file} has no header, since line {first.line} looks like data. The columns are"
            " named c1, c2 and so on. If that line holds names, pass --header."
        )
    heads, rows = ([first], rows) if header else ([], [first, *rows])
    if split is not None:
        heads.append(rows.pop(0))
    while heads and rows and is_heading(first, rows, missing, usual):
        heads.append(rows.pop(0))
    if not (rows or usual):
        raise InputError(f"{file} has a header but no rows.")
    # Units and types leave gaps and repeat themselves, so the fullest row has the names.
    fullest = max(heads, key=lambda head: len(set(head.cells) - {""}), default=first)
    named = first if usual or line or split is not None else fullest
    others, width = [head for head in heads if head is not named], usual_length(rows or heads)
    row_names = bool(heads) and has_row_names(named, rows, separator, usual)
    cells = named.cells if split is None else joined(first.cells, heads[1].cells)
    written = ["row_id"] * row_names + list(map(str, cells)) if heads else [""] * width
    names = distinct(written[: max(_extent(written), width)])
    if renamed := [new for new, old in zip(names, written, strict=False) if new != old]:
        notes.append(f"{file}, line {named.line}: repeated names got a number: {listed(renamed)}.")

    # A line break in a cell starts another line of a text file, but no other row of a sheet.
    above = (*records[:title], *heads)
    breaks = ["".join(record.cells).count("\n") if separator else 0 for record in above]
    start = heads[-1].line + breaks[-1] + 1 if heads else first.line
    style = Style(
        separator=separator,
        skipped=start - 1 - sum(breaks),
        header=bool(heads),
        headings=tuple(sorted({cell for head in others for cell in head.cells if cell})),
        row_names=row_names,
        bare_missing=bare_missing(heads, rows, usual),
    )
    once = named.cells if heads and not staging.reading.header else []
    notes += skipped(file, others, "as part of the header")
    return FileLayout(file, names, once, start, rows, style, usual is not None, notes)


def names_row(records: Sequence[TextRecord], usual: Style) -> TextRecord | None:
    """The first record that names all of a model's columns."""
    wanted = {name.lower() for name in usual.forms}
    having = (
        r for r in records[:LONGEST_TITLE] if wanted <= set(map(str.lower, distinct(r.cells)))
    )
    return next(having, None) if wanted else None


def usual_length(records: Sequence[TextRecord]) -> int:
    lengths = Counter(len(record.cells) for record in records)
    return max(lengths, key=lambda length: (lengths[length], length))


def _extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1]), 0)
