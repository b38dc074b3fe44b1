"""Orange's tables: rows of names, types and flags, or one row of names such as `cD#iris`."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice, zip_longest

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.io.sources.files.declared.syntax import Declaration, Declared, Role, TextLine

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
HEAD_ROWS = 12
"""The header may follow a title, as in any delimited file."""

Row = tuple[TextLine, list[str]]


def is_orange(lines: Sequence[str], is_tab: bool) -> bool:
    try:
        head = list(islice(_split(TextLine("", 0, line) for line in lines), HEAD_ROWS))
    except InputError:
        return False
    prefixes = (PREFIXED.fullmatch(name) for _, names in head[:1] for name in names)
    if any(match and match[2] and (is_tab or match[1]) for match in prefixes):
        return True
    return _find_header(head, is_tab) is not None


def parse_orange(header: Iterator[TextLine], _: Iterator[TextLine]) -> Declared:
    rows = _split(header)
    head = list(islice(rows, HEAD_ROWS))
    if places := _find_header(head, is_tab=True):
        columns = list(zip_longest(*(head[place][1] for place in places), fillvalue=""))
    else:
        places, columns = (0, 0, 0), [_unprefixed(name) for name in head[0][1]]
    while not any(columns[-1]):
        columns.pop()
    attributes = [_attribute(head[places[-1]][0], *column) for column in columns]
    body = chain(head[places[-1] + 1 :], rows)
    return Declared(attributes, (row for row in body if any(row[1])))


def _split(lines: Iterator[TextLine]) -> Iterator[Row]:
    """Empty lines stay after the first, since the row of flags may be one."""
    head = list(islice(dropwhile(lambda line: not line.text.strip(), lines), HEAD_ROWS))
    if not head:
        return
    start = "".join(line.text for line in head)
    separator = "\t" if "\t" in start else max(";,", key=start.count)
    texts = (line.text for line in chain(head, lines))
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    line = head[0]
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = line._replace(number=head[0].number + reader.line_num)
    except csv.Error as error:
        raise InputError(f"{line.place}: a quoted cell isn't closed where it ends.") from error


def _find_header(head: Sequence[Row], is_tab: bool) -> tuple[int, int, int] | None:
    """The places of the names, the types and the flags.

    Single letters might be data, so they count only in the second row of a .tab file.
    """
    rows = [cells for _, cells in head]
    filled = [place for place, cells in enumerate(rows) if any(cells)]
    for names, types, below in zip(filled, filled[1:], filled[2:], strict=False):
        cells, words = [cell for cell in rows[types] if cell], _words(rows[below])
        if not _mostly([cell in KINDS or " " in cell for cell in cells]):
            continue
        flagged = _mostly([word in ROLES or "=" in word for word in words])
        if flagged and any(len(word) > 1 and word in ROLES for word in words):
            return names, types, below
        keywords = [cell for cell in cells if cell in KINDS]
        if names == 0 and _mostly([cell in keywords for cell in cells]):
            sure = is_tab or "discrete" in keywords or "continuous" in keywords
            if sure and (flagged or 2 * sum(map(bool, rows[types + 1])) < len(cells)):
                return names, types, types + 1
    return None


def _mostly(marks: Sequence[bool]) -> bool:
    """A stray word in a header must not turn the header into data."""
    return any(marks) and 2 * sum(marks) >= len(marks)


def _words(cells: Sequence[str]) -> list[str]:
    return [word for cell in cells for word in re.findall(r"(?:\\ |\S)+", cell)]


def _unprefixed(name: str) -> tuple[str, str, str]:
    match = PREFIXED.fullmatch(name)
    return (match[3], match[2].lower(), match[1]) if match else (name, "", "")


def _attribute(line: TextLine, name: str, type_: str, flags: str) -> Declaration:
    if not all(word in ROLES or "=" in word for word in _words([flags])):
        raise line._replace(text=flags).unexpected("class, meta, ignore or weight")
    usual = Role.IGNORED if type_ in ("s", "string", "text") else Role.CONDITION
    role = next((ROLES[word] for word in _words([flags]) if word in ROLES), usual)
    return Declaration(name, KINDS.get(type_, Kind.NOMINAL), role, MISSING - set(type_.split()))
