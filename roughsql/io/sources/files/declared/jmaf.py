"""The ISF files of jMAF, 4eMka and ROSE: **ATTRIBUTES, **PREFERENCES, **EXAMPLES and **END."""

import re
from collections.abc import Iterator
from itertools import takewhile

from roughsql.errors import unknown
from roughsql.io.sources.fields import Kind
from roughsql.io.sources.files.declared.syntax import Declaration, Declared, Role, TextLine, filled
from roughsql.io.sources.text.shapes import NUMBER

ENTRY = re.compile(r"([-+]?)\s*([^:]+?)\s*:\s*(.+)")
KINDS = {"(continuous)": Kind.NUMBER, "(integer)": Kind.NUMBER, "(nominal)": Kind.NOMINAL}
ROLES = {"decision": Role.DECISION, "description": Role.IGNORED}


def is_jmaf(lines: list[str]) -> bool:
    return any(line.strip().upper() == "**ATTRIBUTES" for line in lines[:100])


def parse_jmaf(header: Iterator[TextLine], _: Iterator[TextLine]) -> Declared:
    lines, section = filled(header), ""
    types: list[tuple[str, str]] = []
    roles: dict[str, Role] = {}
    criteria = set()
    for line in lines:
        if line.text.startswith("**"):
            if (section := line.text.upper()) == "**EXAMPLES":
                break
        elif section in ("**ATTRIBUTES", "**PREFERENCES"):
            sign, name, rest = _entry(line, lines)
            if section == "**PREFERENCES":
                criteria |= {name} if rest.lower() in ("gain", "cost") else set()
            elif rest.startswith(("(", "[")):
                types.append((name, rest))
                roles |= {name: Role.IGNORED} if sign == "-" else {}
            elif name.lower() not in ROLES:
                raise line.unexpected("a type in ( ) or values in [ ]")
            elif rest not in dict(types):
                raise unknown("attribute", rest, dict(types), line.place)
            else:
                roles[rest] = ROLES[name.lower()]
    attributes = []
    for name, type_ in types:
        role = roles.get(name, Role.CONDITION)
        ordered = name in criteria and role is not Role.DECISION
        attributes.append(Declaration(name, _kind(type_, ordered), role))
    examples = takewhile(lambda line: line.text.upper() != "**END", lines)
    return Declared(attributes, ((line, re.split(r"\s*,\s*|\s+", line.text)) for line in examples))


def _entry(line: TextLine, lines: Iterator[TextLine]) -> tuple[str, ...]:
    text = line.text
    while "[" in text and "]" not in text and (more := next(lines, None)):
        text += more.text
    if (match := ENTRY.fullmatch(text)) is None:
        raise line.unexpected("a name and a colon, or **EXAMPLES")
    return match.groups()


def _kind(type_: str, ordered: bool) -> Kind | None:
    """Listed numbers keep their order where a preference says that they have one."""
    if not type_.startswith("["):
        return KINDS.get(type_.lower())
    values = re.findall(r"[^\[\],\s]+", type_)
    return Kind.NUMBER if ordered and all(map(NUMBER.fullmatch, values)) else Kind.NOMINAL
