"""Orange's tables: rows of names, types and flags, or one row of names such as `cD#iris`."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from roughsql.errors import InputError
from roughsql.sources.fields import Kind
from roughsql.sources.files.declared.syntax import Attribute, Declared, Line, Role

KINDS = {
    **dict.fromkeys(["c", "continuous", "n", "numeric"], Kind.NUMBER),
    **dict.fromkeys(["d", "discrete", "categorical", "s", "string", "text"], Kind.NOMINAL),
    **dict.fromkeys(["t", "time", ""]),
}
ROLES = {
    **dict.fromkeys(["c", "class"], Role.DECISION),
    **dict.fromkeys(["i", "ignore", "m", "meta"], Role.IGNORED),
    **dict.fromkeys(["w", "weight"], Role.WEIGHT),
}
MISSING = frozenset({"~", ".", "NA", "nan"})
PREFIXED = re.compile(r"(?=[^#])([cimw]?)([CDST]?)#(.+)")

Rows = Iterator[tuple[Line, list[str]]]


def is_orange(lines: Sequence[str], is_tab: bool) -> bool:
    """Single letters might be data, so outside a .tab file some word must be spelled out."""
    rows = _split(Line("", 0, line) for line in lines[:6])
    try:
        names, *more = [cells for _, cells in islice(rows, 3)] or [[]]
    except InputError:
        return False
    prefixes = [match for name in names if (match := PREFIXED.fullmatch(name))]
    if any(match[2] and (is_tab or match[1]) for match in prefixes):
        return True
    if not _declares(more):
        return False
    types, flags = more
    spelled = any(len(word) > 1 for word in _words(flags) if word in ROLES)
    typed = any(type_ in KINDS for type_ in types if type_)
    return spelled or (typed and is_tab) or "discrete" in types or "continuous" in types


def parse_orange(header: Iterator[Line], _: Iterator[Line]) -> Declared:
    rows = _split(header)
    (_, names), *more = islice(rows, 3)
    if _declares([cells for _, cells in more]):
        columns = list(zip_longest(names, more[0][1], more[1][1], fillvalue=""))
    else:
        columns, rows = [_unprefixed(name) for name in names], chain(more, rows)
    while not any(columns[-1]):
        columns.pop()
    attributes = [_attribute(*column) for column in columns]
    return Declared(attributes, (row for row in rows if any(row[1])))


def _split(lines: Iterator[Line]) -> Rows:
    """An empty line stays, since the row of flags may be one."""
    first = next((line for line in lines if line.text.strip()), None)
    if first is None:
        return
    separator = "\t" if "\t" in first.text else max(",;", key=first.text.count)
    texts = (line.text for line in chain([first], lines))
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    line = first
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = first._replace(number=first.number + reader.line_num)
    except csv.Error as error:
        raise InputError(f"{line.place}: a quoted cell isn't closed where it ends.") from error


def _declares(rows: Sequence[Sequence[str]]) -> bool:
    """Whether these are a row of types, where a list of values is one, and a row of flags."""
    return (
        len(rows) == 2
        and all(type_ in KINDS or " " in type_ for type_ in rows[0])
        and all(word in ROLES or "=" in word for word in _words(rows[1]))
    )


def _words(cells: Sequence[str]) -> list[str]:
    return [word for cell in cells for word in re.findall(r"(?:\\ |\S)+", cell)]


def _unprefixed(name: str) -> tuple[str, str, str]:
    match = PREFIXED.fullmatch(name)
    return (match[3], match[2].lower(), match[1]) if match else (name, "", "")


def _attribute(name: str, type_: str, flags: str) -> Attribute:
    usual = Role.IGNORED if type_ in ("s", "string", "text") else Role.CONDITION
    role = next((ROLES[word] for word in _words([flags]) if word in ROLES), usual)
    return Attribute(name, KINDS.get(type_, Kind.NOMINAL), role, MISSING - set(type_.split()))
