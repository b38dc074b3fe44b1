"""Finds the separator of delimited text.

DuckDB's sniffer can't do this: it splits `1,5;2,5` at the commas, knows no runs of spaces, and
after one short or blank row it takes another separator.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from roughsql.errors import InputError
from roughsql.io.sources.files.layout import names_row, usual_length
from roughsql.io.sources.files.records import SPACES, Splitter, TextRecord
from roughsql.io.sources.style import Style
from roughsql.io.sources.text.shapes import is_ordered

SEPARATORS = {"tab": "\t", "\\t": "\t", "semicolon": ";", "pipe": "|", "comma": ","}
"""In the order in which they win a tie."""


def find_separator(name: str, lines: Sequence[str], given: str | None, usual: Style | None) -> str:
    """The user's, the file's own `sep=`, the training table's if it fits, or the evenest."""
    if given is not None:
        mark = (SEPARATORS | {"space": SPACES}).get(given.lower(), given)
        if len(mark) != 1 or mark in '"\r\n\0':
            choices = "one character, or tab, comma, semicolon, pipe or space"
            raise InputError(f"--separator takes {choices}, not {given!r}.")
        return mark
    if lines and (hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):
        return hint[1]
    if usual and (records := _split(lines, own := usual.separator or ",")):
        found = names_row(records, usual) if usual.header else records[0]
        if found and (usual.header or len(found.cells) > 1):
            # With one column, a comma is part of its cell.
            return own if len(found.cells) > 1 or own == ";" else "\t"
    splits = {mark: _split(lines, mark) for mark in SEPARATORS.values() if mark in "".join(lines)}
    merits = {mark: _merit(records, mark) for mark, records in splits.items() if _even(records)}
    best = max(merits, key=merits.__getitem__, default=",")
    even = _even(splits.get(best, []))
    spaced = _even(_split(lines, SPACES)) if len(even) < len(lines) else []
    if len(spaced) > len(even) and _is_spaced(spaced, lines, best):
        return SPACES
    for rival in (mark for mark in merits if mark != best != "\t" and merits[mark] == merits[best]):
        raise InputError(
            f"{name}, line {even[0].line}: both {best!r} and {rival!r} split every row evenly."
            " Say which parts the cells with --separator."
        )
    return best


def _merit(records: Sequence[TextRecord], mark: str) -> tuple[int, bool, int]:
    """The rows split, twice if evenly. Then whether all commas left are in numbers. Then width."""
    even = _even(records)
    commas = [cell for _, cells in even[1:] or even for cell in cells if "," in cell]
    is_clean = mark == "\t" or (mark != "," and bool(commas) and all(map(is_ordered, commas)))
    return len(even) + sum(len(cells) > 1 for _, cells in records), is_clean, len(even[0].cells)


def _is_spaced(spaced: Sequence[TextRecord], lines: Sequence[str], rival: str) -> bool:
    """Whether the spaces part columns, and don't just stand inside some cells."""
    return (
        len(spaced) + lines[0].startswith('"') >= 0.7 * len(lines)  # R's header is a cell short.
        and all(is_ordered(cell) for _, cells in spaced for cell in cells if rival in cell)
        and (spaced[0].line == 1 or len(spaced[0].cells) > 2)
    )


def _split(lines: Sequence[str], separator: str) -> list[TextRecord]:
    records: list[TextRecord] = []
    with suppress(InputError):
        records.extend(Splitter(separator).records(lines, ""))
    return records


def _even(records: Sequence[TextRecord]) -> list[TextRecord]:
    """The records of the usual length, among those that were split at all."""
    split = [record for record in records if len(record.cells) > 1]
    usual = usual_length(split) if split and len(split) * 4 >= len(records) else 0
    return [record for record in split if len(record.cells) == usual]
