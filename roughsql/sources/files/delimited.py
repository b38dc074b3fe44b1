"""CSV, TSV and other delimited text."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO

from roughsql.errors import InputError
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.sources.files.cells import Cells, cell, find, read_csv, unless_among
from roughsql.sources.files.inputs import Input
from roughsql.sources.files.layout import SAMPLE_RECORDS, Layout, find_layout, usual_length
from roughsql.sources.files.records import PADDING, SPACES, Record, Splitter
from roughsql.sources.files.shapes import is_ordered

SEPARATORS = ("\t", ";", "|", ",")
SEPARATOR_NAMES = {
    "tab": "\t",
    "\\t": "\t",
    "semicolon": ";",
    "pipe": "|",
    "comma": ",",
    "space": SPACES,
}


def load_delimited(file: Input, cells: Cells) -> None:
    """DuckDB loads a regular file as it lies. Any other is first rewritten as one."""
    if cells.reading.encoding in (None, "utf-8") and _load_regular(file, cells):
        return
    copy = cells.in_utf8(file)
    if copy.path.stat().st_size != file.path.stat().st_size and _load_regular(copy, cells):
        return
    with copy.open() as text:
        splitter, layout = _survey(file, text, cells)

    def rows() -> Iterator[Record]:
        with copy.open() as text:
            records = splitter.records(text, file.name, lone=len(layout.names) == 1)
            yield from layout.rows(records, bool(cells.reading.header))

    cells.append_records(file.name, layout.names, rows)
    cells.warn(*layout.notes)


def _load_regular(file: Input, cells: Cells) -> bool:
    """Load UTF-8 with one kind of line end and even rows. False for any other file."""
    try:
        with file.open() as text:
            splitter, layout = _survey(file, text, cells)
            text.seek(0)
            *above, first_row = islice(text, layout.sample[0].line)
        if splitter.separator == SPACES or not _are_regular(above, first_row, splitter.separator):
            return False
        if len(layout.names) == 1 and _find_texts(file.path, 0, ['""']):
            return False  # DuckDB doesn't tell that missing value from a blank line.
        _stream(file, layout, splitter.separator, above, cells)
    except (UnicodeError, InputError):
        return False

    def finder(position: int, value: str) -> str | None:
        with file.open() as text, suppress(InputError):
            lines = (line if value in line or line.count('"') % 2 else "" for line in text)
            return find(file.name, splitter.records(lines, file.name), position, value)
        return None

    cells.finders.append(finder)
    cells.warn(*layout.notes)
    return True


def _are_regular(above: Sequence[str], first_row: str, separator: str) -> bool:
    """Whether DuckDB skips the lines `above` one by one. With others it would lose rows silently.

    It doesn't see a quote that follows a byte order mark, hence the stricter first cell.
    """
    mark = re.escape(separator)
    bare = rf'[^"{mark}\0]*'
    strict = re.compile(rf'(?:"{bare}"|{bare})(?:{mark}(?:"(?:[^"\0]|"")*"|{bare}))*[\r\n]*')
    ends = {line[len(line.rstrip("\r\n")) :] for line in (*above, first_row)} - {""}
    return len(ends) <= 1 and all(map(strict.fullmatch, above))


def _stream(file: Input, layout: Layout, separator: str, above: list[str], cells: Cells) -> None:
    """Load the rows below the lines `above`. Fails at a row that only `Splitter` reads right."""
    padding = PADDING.replace(separator, "")
    beside_quotes = [pair for pad in padding for pair in (pad + '"', '"' + pad)]
    wanted = ["\0", *padding, *beside_quotes, *cells.missing]
    held = _find_texts(file.path, len("".join(above).encode()), wanted)
    if "\0" in held:
        raise InputError("The file is not UTF-8 text.")
    texts: list[Expr] = [cell(position) for position in range(len(layout.names))]
    irregular = []
    if layout.header and not cells.reading.header:
        named = [(text, name) for text, name in zip(texts, layout.names, strict=True) if name]
        irregular.append(q.all_of(text.eq(q.lit(name)) for text, name in named[:20]))
    if held.intersection(beside_quotes):
        # DuckDB doesn't say whether a cell was quoted, so its padding may be data.
        padded = q.lit(f"(^|\x01)[{padding}]|[{padding}](\x01|$)")
        irregular.append(
            q.call("regexp_matches", q.call("concat_ws", q.lit("\x01"), *texts), padded)
        )
    elif pads := "".join(pad for pad in padding if pad in held):
        texts = [q.call("nullif", q.call("trim", text, q.lit(pads)), q.lit("")) for text in texts]
    keep = q.case(
        (q.any_of(irregular), q.call("error", q.lit("The row is irregular."))),
        default=q.not_null(q.call("coalesce", *texts)),
    )
    values = [unless_among(text, [m for m in cells.missing if m in held]) for text in texts]
    rows = read_csv(file.path, len(texts), separator, skip=q.lit(len(above)))
    cells.expect([record.cells for record in layout.sample[:20]], file.path)
    cells.append(file.name, layout.names, values, rows, keep)


def _find_texts(path: Path, start: int, texts: Sequence[str]) -> set[str]:
    """Which of `texts` stand in a file from byte `start`. Most cleaning then proves needless."""
    wanted = {text: text.encode(errors="replace") for text in texts}
    overlap, block = max(map(len, wanted.values())), b""
    with path.open("rb") as file:
        file.seek(start)
        while more := file.read(1 << 20):
            block = block[-overlap:] + more
            # Looking for single bytes is many times faster, and mostly settles it.
            wanted = {
                text: data
                for text, data in wanted.items()
                if not (data[0] in block and data[-1] in block and data in block)
            }
    return set(texts) - set(wanted)


def _survey(file: Input, text: IO[str], cells: Cells) -> tuple[Splitter, Layout]:
    separator = _given(cells.reading.separator) or _find_separator(file.name, text)
    splitter = Splitter(separator)
    text.seek(0)
    records = list(islice(splitter.records(text, file.name), SAMPLE_RECORDS))
    cells.decimal = {";": ",", ",": "."}.get(separator)
    return splitter, find_layout(file.name, records, cells.header(), cells.missing)


def _given(separator: str | None) -> str | None:
    if separator is None:
        return None
    character = SEPARATOR_NAMES.get(separator.lower(), separator)
    if len(character) != 1 or character in '"\r\n\0':
        raise InputError(
            f"--separator takes one character, or tab, comma, semicolon, pipe or space,"
            f" not {separator!r}."
        )
    return character


def _find_separator(name: str, text: IO[str]) -> str:
    """The separator that splits the most records into the same number of cells."""
    lines = list(islice(filter(str.strip, text), SAMPLE_RECORDS // 2))
    if lines and (hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):
        return hint[1]
    splits = {mark: _sample(lines, mark) for mark in SEPARATORS if any(mark in x for x in lines)}
    evens = {mark: _even(records) for mark, records in splits.items()}
    best = max(evens, key=lambda mark: len(evens[mark]), default=",")
    even = evens.get(best, [])
    spaced = _even(_sample(lines, SPACES)) if len(even) < len(lines) else []
    if len(spaced) > len(even) and _is_spaced(spaced, lines, best):
        return SPACES
    for rival in evens:
        if rival != best and len(evens[rival]) == len(even) > 0 and best != "\t":
            held = [c for _, cells in even[1:] or even for c in cells if rival in c]
            if not all(map(is_ordered, held)):
                if "," in (best, rival) and len(evens[rival][0].cells) > len(even[0].cells):
                    best, even = rival, evens[rival]
                elif len(evens[rival][0].cells) == len(even[0].cells):
                    raise InputError(
                        f"{name}, line {even[0].line}: both {best!r} and {rival!r} split every"
                        " row evenly. Say which parts the cells with --separator."
                    )
    return best if even else ","


def _is_spaced(spaced: Sequence[Record], lines: Sequence[str], rival: str) -> bool:
    """Whether the spaces part columns, and don't just stand inside some cells."""
    cells = {cell for record in spaced for cell in record.cells}
    return (
        len(spaced) >= 0.7 * len(lines)
        and all(is_ordered(cell) for cell in cells if rival in cell)
        and (spaced[0].line == 1 or len(spaced[0].cells) > 2)
    )


def _sample(lines: Sequence[str], separator: str) -> list[Record]:
    records: list[Record] = []
    with suppress(InputError):
        records.extend(Splitter(separator).records(lines, ""))
    return records


def _even(records: Sequence[Record]) -> list[Record]:
    """The records of the usual length, among those that were split at all."""
    split = [record for record in records if len(record.cells) > 1]
    if len(split) * 4 < len(records) or not split:
        return []
    usual = usual_length(split)
    return [record for record in split if len(record.cells) == usual]
