"""CSV, TSV and other delimited text."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from duckdb import NotImplementedException

from roughsql.errors import InputError, RoughSQLError
from roughsql.io.sources.files.inputs import InputFile, path_literal
from roughsql.io.sources.files.layout import SAMPLE_RECORDS, FileLayout, find_layout
from roughsql.io.sources.files.margins import LAST_RECORDS, footer_length
from roughsql.io.sources.files.records import PADDING, SPACES, TEXT_FORMULA, Splitter, TextRecord
from roughsql.io.sources.files.separators import find_separator
from roughsql.io.sources.files.staging import LOADING, Staging, cell, find, read_csv
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr

BLOCK = 1 << 20


def load_delimited(file: InputFile, staging: Staging) -> None:
    """The first lines decide the layout. DuckDB loads the rows, or if it can't, Python does."""
    file = staging.in_utf8(file)
    with file.open() as text:
        deque(islice(text, (staging.header_line or 1) - 1), maxlen=0)
        lines = list(filter(str.strip, text.readlines(BLOCK // 2)))[: SAMPLE_RECORDS // 2]
    splitter = Splitter(find_separator(file.name, lines, staging.reading.separator, staging.usual))

    def records() -> Iterator[TextRecord]:
        with file.open() as text:
            yield from splitter.records(text, file.name)

    layout = find_layout(file.name, records(), staging, splitter.separator)
    try:
        is_untidy = _stream(file, layout, staging) or not all(layout.names)
        staging.finders.append(lambda position, value: find(file.name, records(), position, value))
    except RoughSQLError as error:
        # DuckDB calls a row that outgrows its buffers "not implemented".
        if not (
            isinstance(error, InputError) or isinstance(error.__cause__, NotImplementedException)
        ):
            raise
        # With one column, a missing value is a blank line unless the file writes it "".
        splitter.keeps_blank_lines = layout.width == 1 and not _held(file.path, 0, ['""'])
        staging.append_records(file.name, layout.names, lambda: layout.rows(records()))
        is_untidy = True
    if mark := layout.style.bare_missing:  # A file that quotes its text may leave gaps empty.
        edges = f"{splitter.separator}\r\n"
        if _held(file.path, 0, [before + mark + after for before in edges for after in edges]):
            staging.null_mark = mark
    staging.adopt(replace(layout.style, untidy=is_untidy), layout.notes)


def _stream(file: InputFile, layout: FileLayout, staging: Staging) -> bool:
    """Load the rows as they lie, and say if they had padding. Fails where `Splitter` is needed."""
    style, padding = layout.style, PADDING.replace(layout.style.separator, "")
    with file.open() as text:
        *above, first = islice(text, layout.start)
    if (
        style.separator == SPACES
        or layout.width == 1
        or not _can_skip(above, first, style.separator)
        or _may_have_footer(file.path, style.separator)
    ):
        raise InputError("DuckDB can't split these rows.")
    by_quotes = [pair for pad in padding for pair in (pad + '"', '"' + pad)]
    wanted = [*padding, *by_quotes, '="', *staging.missing]
    held = _held(file.path, len("".join(above).encode()), wanted)
    texts: list[Expr] = [cell(position) for position in range(layout.width)]
    names = (text.name for text in texts)
    rows = read_csv(path_literal(file.path), names, style, skip=len(above), **LOADING)
    named = [
        text.eq(q.lit(name)) for text, name in zip(texts, layout.header[:20], strict=False) if name
    ]
    odd, pads = [q.all_of(named)] if named else [], "".join(sorted(held & set(padding)))
    if held.intersection(by_quotes):  # DuckDB doesn't say if a cell's padding stood in its quotes.
        joined = q.call("concat_ws", q.lit("\x01"), *texts)
        odd.append(q.matches(joined, f"(^|\x01)[{padding}]|[{padding}](\x01|$)"))
    elif pads:
        texts = [q.call("nullif", q.call("trim", text, q.lit(pads)), q.lit("")) for text in texts]
    if '="' in held:
        inner = (
            q.call("regexp_replace", x, q.lit(TEXT_FORMULA.pattern), q.lit(r"\1")) for x in texts
        )
        texts = [q.call("nullif", text, q.lit("")) for text in inner]
    is_row = q.lit(True) if layout.keeps_empty_rows else q.not_null(q.call("coalesce", *texts))
    keep = q.case((q.any_of(odd), q.call("error", q.lit("Irregular row"))), default=is_row)
    staging.expect([record.cells for record in layout.sample[:20]], file.path)
    staging.append(
        file.name, layout.names, texts, rows, keep, held | {""} if style.bare_missing else held
    )
    return bool(pads)


def _can_skip(above: Sequence[str], first_row: str, separator: str) -> bool:
    """Whether DuckDB skips the lines `above` one by one. With others it would lose rows silently.

    It doesn't see a quote that follows a byte order mark, hence the stricter first cell.
    """
    mark = re.escape(separator)
    bare = rf'[^"{mark}]*'
    strict = re.compile(rf'(?:"{bare}"|{bare})(?:{mark}(?:"(?:[^"]|"")*"|{bare}))*[\r\n]*')
    ends = {line[len(line.rstrip("\r\n")) :] for line in (*above, first_row)} - {""}
    return len(ends) <= 1 and all(map(strict.fullmatch, above))


def _may_have_footer(path: Path, separator: str) -> bool:
    """Whether the last lines look like notes. They may also be the end of a cell of many lines."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - BLOCK, 0))
        lines = file.read().splitlines()[-LAST_RECORDS:]
    splitter, last = Splitter(separator), []
    for number, line in enumerate(lines):
        with suppress(InputError):
            split = splitter.records([line.decode(errors="replace")], "")
            last += [TextRecord(number, cells) for _, cells in split if any(cells)]
    return footer_length(last) > 0


def _held(path: Path, start: int, texts: Sequence[str]) -> set[str]:
    """Which of `texts` stand in a file from byte `start`. Most cleaning then proves needless."""
    wanted = [(text, text.encode(errors="replace")) for text in texts]
    with path.open("rb") as file:
        file.seek(start)
        blocks = iter(lambda: file.read(BLOCK) + file.readline(BLOCK), b"")
        # Looking for single bytes is many times faster, and mostly settles it.
        return {t for b in blocks for t, x in wanted if x[0] in b and x[-1] in b and x in b}
