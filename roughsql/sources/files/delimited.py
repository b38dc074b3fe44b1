"""CSV, TSV and other delimited text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from roughsql.errors import InputError
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.sources.files.cells import Cells, cell, find, read_csv
from roughsql.sources.files.inputs import Input, path_literal
from roughsql.sources.files.layout import SAMPLE_RECORDS, Layout, find_layout
from roughsql.sources.files.records import PADDING, SPACES, Record, Splitter
from roughsql.sources.files.separators import find_separator


def load_delimited(file: Input, cells: Cells) -> None:
    """The first lines decide the layout. DuckDB loads the rows, or if it can't, Python does."""
    file = cells.in_utf8(file)
    with file.open() as text:
        lines = list(islice(filter(str.strip, text), SAMPLE_RECORDS // 2))
    splitter = Splitter(find_separator(file.name, lines, cells.reading.separator, cells.usual))

    def records() -> Iterator[Record]:
        with file.open() as text:
            yield from splitter.records(text, file.name)

    layout = find_layout(file.name, records(), cells, splitter.separator)
    try:
        is_untidy = _stream(file, layout, cells)
        cells.finders.append(lambda position, value: find(file.name, records(), position, value))
    except InputError:
        # With one column, a missing value is a blank line unless the file writes it "".
        splitter.keeps_blank_lines = len(layout.names) == 1 and not _held(file.path, 0, ['""'])
        is_untidy = True
        cells.append_records(file.name, layout.names, lambda: layout.rows(records()))
    style = replace(layout.style, encoding=cells.reading.encoding or "", untidy=is_untidy)
    cells.adopt(style, layout.notes)


def _stream(file: Input, layout: Layout, cells: Cells) -> bool:
    """Load the rows as they lie, and say whether they needed tidying.

    Fails wherever DuckDB would not read what `Splitter` does.
    """
    separator, bare_missing = layout.style.separator, layout.style.bare_missing
    with file.open() as text:
        *above, first_row = islice(text, layout.start)
    if separator == SPACES or len(layout.names) == 1 or not _can_skip(above, first_row, separator):
        raise InputError("DuckDB can't split these rows.")
    padding = PADDING.replace(separator, "")
    beside_quotes = [pair for pad in padding for pair in (pad + '"', '"' + pad)]
    start = len("".join(above).encode())
    held = _held(file.path, start, [*padding, *beside_quotes, *cells.missing])
    texts: list[Expr] = [cell(position) for position in range(len(layout.names))]
    irregular = []
    if layout.header and not cells.reading.header:
        named = [(text, name) for text, name in zip(texts, layout.header, strict=False) if name]
        irregular.append(q.all_of(text.eq(q.lit(name)) for text, name in named[:20]))
    if held.intersection(beside_quotes):
        # DuckDB doesn't say whether a cell was quoted, so its padding may be data.
        joined = q.call("concat_ws", q.lit("\x01"), *texts)
        irregular.append(q.matches(joined, f"(^|\x01)[{padding}]|[{padding}](\x01|$)"))
    elif pads := "".join(pad for pad in padding if pad in held):
        texts = [q.call("nullif", q.call("trim", text, q.lit(pads)), q.lit("")) for text in texts]
    is_row = q.lit(True) if layout.keeps_empty_rows else q.not_null(q.call("coalesce", *texts))
    keep = q.case((q.any_of(irregular), q.call("error", q.lit("Irregular row"))), default=is_row)
    rows = read_csv(
        path_literal(file.path),
        len(texts),
        layout.style,
        skip=q.lit(len(above)),
        compression=q.lit("none"),
    )
    cells.expect([record.cells for record in layout.sample[:20]], file.path)
    cells.append(file.name, layout.names, texts, rows, keep, held | {""} if bare_missing else held)
    return texts[0] != cell(0) or not all(layout.names)


def _can_skip(above: Sequence[str], first_row: str, separator: str) -> bool:
    """Whether DuckDB skips the lines `above` one by one. With others it would lose rows silently.

    It doesn't see a quote that follows a byte order mark, hence the stricter first cell.
    """
    mark = re.escape(separator)
    bare = rf'[^"{mark}]*'
    strict = re.compile(rf'(?:"{bare}"|{bare})(?:{mark}(?:"(?:[^"]|"")*"|{bare}))*[\r\n]*')
    ends = {line[len(line.rstrip("\r\n")) :] for line in (*above, first_row)} - {""}
    return len(ends) <= 1 and all(map(strict.fullmatch, above))


def _held(path: Path, start: int, texts: Sequence[str]) -> set[str]:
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
