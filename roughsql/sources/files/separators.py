"""Finds the separator of delimited text.

DuckDB's sniffer can't do this: it splits `1,5;2,5` at the commas, knows no runs of spaces, and
after one short or blank row it takes another separator.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from roughsql.errors import InputError
from roughsql.sources.files.layout import names_row, usual_length
from roughsql.sources.files.records import SPACES, Record, Splitter
from roughsql.sources.style import Style
from roughsql.sources.text.shapes import is_ordered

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
    if usual:
        records = _split(lines, usual.separator or ",")
        found = names_row(records, usual) or (None if usual.header else next(iter(records), None))
        if found and len(found.cells) > 1:
            return usual.separator or ","
        if found and usual.header:  # There is one column, so a comma is part of its cell.
            return ";" if usual.separator == ";" else "\t"
    splits = {mark: _split(lines, mark) for mark in SEPARATORS.values() if mark in "".join(lines)}
    evens = {mark: _even(records) for mark, records in splits.items()}
    # A short row still counts for the separator that splits it.
    rank = {m: len(evens[m]) + sum(len(r.cells) > 1 for r in splits[m]) for m in evens if evens[m]}
    best = max(rank, key=rank.__getitem__, default=",")
    even = evens.get(best, [])
    spaced = _even(_split(lines, SPACES)) if len(even) < len(lines) else []
    if len(spaced) > len(even) and _is_spaced(spaced, lines, best):
        return SPACES
    for rival in (mark for mark in rank if mark != best != "\t" and rank[mark] == rank[best]):
        if all(is_ordered(c) for _, cells in even[1:] or even for c in cells if rival in c):
            continue
        if "," in (best, rival) and len(evens[rival][0].cells) > len(even[0].cells):
            best, even = rival, evens[rival]
        elif len(evens[rival][0].cells) == len(even[0].cells):
            raise InputError(
                f"{name}, line {even[0].line}: both {best!r} and {rival!r} split every row evenly."
                " Say which parts the cells with --separator."
            )
    return best


def _is_spaced(spaced: Sequence[Record], lines: Sequence[str], rival: str) -> bool:
    """Whether the spaces part columns, and don't just stand inside some cells."""
    return (
        len(spaced) + lines[0].startswith('"') >= 0.7 * len(lines)  # R's header is a cell short.
        and all(is_ordered(cell) for _, cells in spaced for cell in cells if rival in cell)
        and (spaced[0].line == 1 or len(spaced[0].cells) > 2)
    )


def _split(lines: Sequence[str], separator: str) -> list[Record]:
    records: list[Record] = []
    with suppress(InputError):
        records.extend(Splitter(separator).records(lines, ""))
    return records


def _even(records: Sequence[Record]) -> list[Record]:
    """The records of the usual length, among those that were split at all."""
    split = [record for record in records if len(record.cells) > 1]
    usual = usual_length(split) if split and len(split) * 4 >= len(records) else 0
    return [record for record in split if len(record.cells) == usual]
