"""LERS: `< a a x d >` gives the roles, `[ … ]` the names, and `!` starts a comment."""

import re
from collections.abc import Iterator

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.io.sources.files.declared.syntax import Declaration, Declared, Role, TextLine, filled

HEADER = re.compile(r"<([A-Za-z\s]*)>\s*\[([^\]]*)\]")
ROLES = {"d": Role.DECISION, "x": Role.IGNORED}
MISSING = ("-",)
"""An attribute-concept value, read as a lost one, `?`. A do-not-care value, `*`, stays itself."""


def is_lers(lines: list[str]) -> bool:
    return bool(re.match(r"\s*<[A-Za-z\s]*>\s*\[", " ".join(x.partition("!")[0] for x in lines)))


def parse_lers(header: Iterator[TextLine], _: Iterator[TextLine]) -> Declared:
    lines = filled(line._replace(text=line.text.partition("!")[0]) for line in header)
    line = next(lines)
    while "]" not in line.text and (more := next(lines, None)):
        line = line._replace(text=f"{line.text} {more.text}")
    if (match := HEADER.fullmatch(line.text)) is None:
        raise line.unexpected("< the roles > and [ the names ], and then a new line")
    roles, names = re.findall(r"\S", match[1].lower()), match[2].split()
    if len(roles) != len(names):
        if "x" in roles or "d" in roles[:-1]:
            raise InputError(f"{line.place}: {len(roles)} roles for {len(names)} names.")
        roles = [*"a" * (len(names) - 1), "d"]  # Many files abridge the usual roles.
    attributes = [
        Declaration(
            name, Kind.NOMINAL if role == "d" else None, ROLES.get(role, Role.CONDITION), MISSING
        )
        for name, role in zip(names, roles, strict=False)
    ]
    return Declared(attributes, _rows(lines, len(names)))


def _rows(lines: Iterator[TextLine], width: int) -> Iterator[tuple[TextLine, list[str]]]:
    """A row may take several lines, but must end with one, so that a lost value is noticed."""
    for line in lines:
        own = line.text.split()
        values = own.copy()
        while len(values) < width and (more := next(lines, None)):
            values += more.text.split()
        yield line, values if len(values) == width else own
