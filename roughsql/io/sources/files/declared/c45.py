"""C4.5 and C5.0: rows in a .data or .test file, which a .names file declares."""

import re
from collections.abc import Iterator
from dataclasses import replace

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.io.sources.files.declared.syntax import Declaration, Declared, Role, TextLine, filled

COMMENT = re.compile(r"(?<!\\)\|.*")
PERIOD = re.compile(r"(?<!\\)\.(?:\s+|$)")
COLON, COMMA = re.compile(r"(?<!\\):"), re.compile(r"(?<!\\),")


def parse_c45(header: Iterator[TextLine], body: Iterator[TextLine]) -> Declared:
    """The first entry lists the classes, which end each row. In C5.0 it may name an attribute."""
    entries = _entries(header)
    classes = next(entries, None)
    if classes is None:
        return Declared([], [])
    # An attribute with `:=` is computed, so the rows don't hold it.
    attributes = [_attribute(entry) for entry in entries if ":=" not in entry.text]
    names, target = [a.name for a in attributes], _plain(COLON.split(classes.text)[0])
    if target in names:
        place = names.index(target)
        attributes[place] = replace(attributes[place], role=Role.DECISION)
    elif attributes and COMMA.search(classes.text):
        name = "class_" if "class" in names else "class"
        attributes.append(Declaration(name, Kind.NOMINAL, Role.DECISION))
    else:
        raise classes.unexpected("the classes, or the name of an attribute")
    rows = ((line, _values(line.text)) for line in _uncommented(body))
    return Declared(attributes, (row for row in rows if any(row[1])))


def is_c45(names: list[str], rows: list[str]) -> bool:
    """Whether the lines of a .names file declare these rows. Most such files at UCI are prose."""
    try:
        declared = parse_c45(
            *((TextLine("", 0, text) for text in lines) for lines in (names, rows))
        )
    except InputError:
        return False
    width = len(declared.attributes)
    return any(len(values) >= width and not any(values[width:]) for _, values in declared.rows)


def _uncommented(lines: Iterator[TextLine]) -> Iterator[TextLine]:
    return filled(line._replace(text=COMMENT.sub("", line.text)) for line in lines)


def _entries(lines: Iterator[TextLine]) -> Iterator[TextLine]:
    """An entry ends at a period before a space, or with a line that ends in no comma or colon."""
    lines = _uncommented(lines)
    for line in lines:
        text = line.text
        while text.endswith((",", ":")) and (more := next(lines, None)):
            text += f" {more.text}"
        yield from filled(line._replace(text=entry) for entry in PERIOD.split(text))


def _attribute(entry: TextLine) -> Declaration:
    name, *rest = map(_plain, COLON.split(entry.text, maxsplit=1))
    type_ = "".join(rest).lower()
    if type_ == "continuous":
        return Declaration(name, Kind.NUMBER)
    if type_ in ("ignore", "label"):
        return Declaration(name, None, Role.IGNORED)
    if not type_:
        raise entry.unexpected("a name, a colon and a type")
    # Dates and times are known by their values.
    return Declaration(name, Kind.NOMINAL if "," in type_ or type_.startswith("discrete") else None)


def _values(row: str) -> list[str]:
    values = COMMA.split(re.sub(r"(?<!\\)\.$", "", row))
    return [re.sub(r'^"(.*)"$', r"\1", _plain(value)) for value in values]


def _plain(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", " ".join(text.split()))
