"""Finds the table among the first records of a file: its title, header and width."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from roughsql.errors import InputError
from roughsql.sources.files.cells import Cells
from roughsql.sources.files.headers import bare_missing, has_row_names, is_header, is_heading, votes
from roughsql.sources.files.records import Quoted, Record
from roughsql.sources.style import Style
from roughsql.sources.text.shapes import is_ordered

SAMPLE_RECORDS = 200
LONGEST_TITLE = 50


@dataclass(frozen=True)
class Layout:
    file: str
    names: list[str]
    """Empty for a column that has no name."""
    header: list[str]
    """The record that must not come again among the rows, if there is one."""
    start: int
    """The line of the first row."""
    sample: list[Record]
    style: Style
    keeps_empty_rows: bool
    notes: list[str]

    def rows(self, records: Iterable[Record]) -> Iterator[Record]:
        """The rows of data among all of a file's records, each as wide as the table."""
        width, short, mark = len(self.names), [], self.style.bare_missing
        fewest = max(_extent(cells) for cells in [self.names, *(r.cells for r in self.sample)])
        for line, cells in records:
            is_lone_gap = width == 1 and isinstance(cells[0], Quoted)
            if line < self.start or not (any(cells) or self.keeps_empty_rows or is_lone_gap):
                continue
            is_short = len(cells) < min(width, fewest) and any(cells)
            if any(cells[width:]) or (is_short and self._is_shifted(cells)):
                raise InputError(
                    f"{self.file}, line {line}: {len(cells)} cell{'s' * (len(cells) > 1)}, but the"
                    f" table has {width} columns. Complete or delete the row, put quotes around"
                    " any cell that holds the separator, or pass the right --separator."
                )
            if cells == self.header:
                raise InputError(
                    f"{self.file}, line {line}: this row repeats the header. Delete it, or pass"
                    " --header to keep it as data."
                )
            if is_short:
                short.append(line)
            if mark:
                cells = ["" if cell == mark and type(cell) is str else cell for cell in cells]
            yield Record(line, (cells + [""] * width)[:width] if len(cells) != width else cells)
        if short:
            more = f", as do {len(short) - 1:,} more rows" if len(short) > 1 else ""
            note = f"this row lacks cells{more}. Its last cells are read as missing."
            self.notes.append(f"{self.file}, line {short[0]}: {note}")

    def _is_shifted(self, cells: Sequence[str]) -> bool:
        """Whether a short row is a remark, or lacks another cell than its last ones."""
        unlike = (
            self._ordered[p] == {not is_ordered(c)}
            for p, c in enumerate(cells)
            if c not in ("", "?", "NA")
        )
        return len(cells) == 1 < len(self.names) - 1 or any(unlike)

    @cached_property
    def _ordered(self) -> list[set[bool]]:
        """For each column, whether its cells in the first full rows are numbers or dates."""
        full = (cells for _, cells in self.sample if len(cells) >= len(self.names))
        columns = list(zip(*full, strict=False)) or [()] * len(self.names)
        return [{is_ordered(cell) for cell in column if cell} for column in columns]


def find_layout(file: str, every: Iterable[Record], cells: Cells, separator: str = "") -> Layout:
    """The user says whether there is a header, or a model's names do, or else the evidence."""
    usual, missing, header = cells.usual, cells.missing, cells.header()
    records = list(islice((record for record in every if any(record.cells)), SAMPLE_RECORDS))
    if not records:
        raise InputError(f"{file} is empty.")
    if usual and header is not False and (found := names_row(records, usual)):
        title, header = records.index(found), True
    elif usual and not usual.header and not header:
        title, header = 0, False
    else:
        title = _title_length(records, usual_length(records), missing)
    first, *rest = records[title:]
    notes = [_skipped(file, records[:title], "above the table")] if title else []
    if header is None and not (header := is_header(file, first, rest, missing)):
        notes.append(
            f"{file} has no header, since line {first.line} looks like data. The columns are"
            " named c1, c2 and so on. If that line holds names, pass --header."
        )
    heads = [first] if header else []
    while header and rest and is_heading(rest[0], rest[1:], missing, usual):
        heads.append(rest.pop(0))
    sample = rest if header else [first, *rest]
    if not (sample or usual):
        raise InputError(f"{file} has a header but no rows.")

    names, row_names = [""] * usual_length(sample or heads), False
    if heads:
        # Units and types leave gaps and repeat themselves, so the fullest row has the names.
        named = first if usual else max(heads, key=lambda head: len(set(head.cells) - {""}))
        if others := [head for head in heads if head is not named]:
            notes.append(_skipped(file, others, "as part of the header"))
        row_names = has_row_names(named, sample, separator, usual)
        names = ["row_id"] * row_names + list(map(str, named.cells))
        names = names[: max(_extent(names), min(len(names), usual_length(sample or heads)))]
        refuse_repeats(names, f"{file}, line {named.line}")
    style = Style(
        separator=separator,
        header=bool(heads),
        headings=tuple(sorted({c for h in heads if h is not named for c in h.cells if c})),
        row_names=row_names,
        bare_missing=bare_missing(heads, sample, usual),
        skipped=_records_above(records, sample),
    )
    repeated = named.cells if heads and not cells.reading.header else []
    last = heads[-1] if heads else None
    start = last.line + 1 + "".join(last.cells).count("\n") if last else first.line
    return Layout(file, names, repeated, start, sample, style, usual is not None, notes)


def names_row(records: Sequence[Record], usual: Style) -> Record | None:
    """The first record that names all of a model's columns."""
    wanted = {name.lower() for name in usual.forms}
    having = (r for r in records[:LONGEST_TITLE] if wanted <= {cell.lower() for cell in r.cells})
    return next(having, None) if wanted else None


def _records_above(records: Sequence[Record], sample: Sequence[Record]) -> int:
    """The lines above the first row, but for those that a quoted cell runs on to."""
    start = sample[0].line if sample else 1
    return start - 1 - sum("".join(cells).count("\n") for line, cells in records if line < start)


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


def _skipped(file: str, records: Sequence[Record], why: str) -> str:
    first, last = records[0].line, records[-1].line
    text = " ".join(filter(None, records[0].cells))
    lines = f"line {first}" if first == last else f"lines {first}-{last}"
    return f"{file}: skipped {lines}, {why}: {text[:60]!r}."


def _extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1]), 0)
