"""Splits lines into cells.

Spaces around a cell are padding, and spaces inside its quotes are data. The `csv` module can't
tell the two apart, nor split at runs of spaces.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from roughsql.errors import InputError

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""
PADDING = " \t\xa0"
LONGEST_RECORD = 2_000_000
"""Bytes, as in DuckDB's reader. Without a limit, an unclosed quote would take in the whole file."""
TEXT_FORMULA = re.compile('^="([^"]*)"$')
"""="0012" is how a program makes Excel keep the zeros of the text 0012."""


class TextRecord(NamedTuple):
    line: int
    cells: list[str]


def are_apart(above: TextRecord, below: TextRecord) -> bool:
    """Whether an empty row stands between two records."""
    return below.line > above.line + 1 + "".join(above.cells).count("\n")


class Quoted(str):
    """A cell that stood in quotes."""


class Splitter:
    """Reads RFC 4180 quoting, and takes a quote in the middle of a cell as it stands."""

    def __init__(self, separator: str) -> None:
        self.separator, self.keeps_blank_lines = separator, False
        stop = " \t" if separator == SPACES else re.escape(separator)
        pad = "[" + PADDING.replace(separator, "") + "]*+" if separator != SPACES else ""
        gap = "[ \t]++" if separator == SPACES else stop
        quoted = r'"((?:[^"]++|"")*+)"'
        bare = rf'(?!")[^{stop}\r\n]*+|"[^"{stop}\r\n]*+"(?!")[^{stop}\r\n]++'
        self._cell = re.compile(rf"{pad}(?:{quoted}{pad}|({bare}))(?:[ \r\n]*+\Z|({gap}))")
        self._unclosed = re.compile(rf'{pad}"(?:[^"]++|"")*+\Z')

    def records(self, lines: Iterable[str], name: str) -> Iterator[TextRecord]:
        """Each record, with the number of its first line."""
        numbered = enumerate(lines, 1)
        for number, line in numbered:
            if '"' in line:
                cells = self._quoted(line, numbered, f"{name}, line {number}")
                if '="' in line:
                    cells = [m[1] if (m := TEXT_FORMULA.fullmatch(c)) else c for c in cells]
            elif self.separator == SPACES:
                cells = line.split()
            else:
                cells = [cell.strip(PADDING) for cell in line.rstrip("\r\n").split(self.separator)]
            if len(cells) > 1 or line.strip("\x1a\r\n" + PADDING) or self.keeps_blank_lines:
                yield TextRecord(number, cells)

    def _quoted(self, text: str, more: Iterator[tuple[int, str]], place: str) -> list[str]:
        cells = []
        position = len(text) - len(text.lstrip()) if self.separator == SPACES else 0
        while True:
            if match := self._cell.match(text, position):
                inside, bare, gap = match.groups()
                cells.append(
                    Quoted(inside.replace('""', '"')) if bare is None else bare.strip(PADDING)
                )
                if gap is None:
                    return cells
                position = match.end()
            elif self._unclosed.match(text, position) and (rest := _until_quote(more, place)):
                text += rest
            else:
                raise InputError(
                    f"{place}: a quoted cell isn't closed where the cell ends. Close it, and"
                    ' write a quote inside it as "".'
                )


def too_long(place: str, limit: int = LONGEST_RECORD, other_cause: str = "") -> InputError:
    return InputError(
        f"{place}: this row is longer than {limit // 10**6} MB, the limit for this format."
        f" Shorten its longest cell, or save the table as Parquet.{other_cause}"
    )


def _until_quote(lines: Iterator[tuple[int, str]], place: str) -> str:
    """The lines up to the one that closes an open quote, or nothing if none does."""
    taken, size = [], 0
    for _, line in lines:
        taken.append(line)
        size += len(line)
        if size > LONGEST_RECORD:
            raise too_long(place, other_cause=" Or else a quoted cell isn't closed there.")
        if '"' in line.replace('""', ""):
            return "".join(taken)
    return ""
