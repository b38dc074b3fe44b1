"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.io.sources.files.declared.syntax import Declaration, Declared, Role, TextLine, filled
from roughsql.io.sources.files.names import refuse_repeats

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
ATTRIBUTE = re.compile(rf"({QUOTED}|[^\s{{]++)\s*(.+)")
OPEN_LIST = re.compile(rf"(?>{QUOTED}|[^\s{{]+)\s*\{{[^}}]*")
VALUE = re.compile(rf"""\s*+({QUOTED}|(?!['"])[^,%]*+)\s*+(?:(,)|%.*|$)""")
SPARSE_VALUE = re.compile(rf"""\s*+([0-9]{{1,9}})\s++({QUOTED}|(?!['"])[^,}}]++)\s*+(?:,|(?=}}))""")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
DATE_PARTS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f",
    "a": "%p", "Z": "%z", "X": "%z", "XXX": "%z", "EEE": "%a",
}  # fmt: skip
"""Java's date letters, and Python's."""


def parse_arff(header: Iterator[TextLine], body: Iterator[TextLine]) -> Declared:
    attributes = _header(filled(header, "%"))
    rows = ((line, _row(line.text, attributes, line.place)) for line in filled(body, "%"))
    return Declared(attributes, rows)


def _header(lines: Iterator[TextLine]) -> list[Declaration]:
    """Read through @data. KEEL's outputs are decisions."""
    attributes: list[Declaration] = []
    names: set[str] = set()
    outputs: list[str] = []
    file = "The file"
    for line in lines:
        file, (keyword, rest) = line.file, [*line.text.split(None, 1), ""][:2]
        match keyword.lower():
            case "@attribute":
                while OPEN_LIST.fullmatch(rest) and (more := next(lines, None)):
                    rest += more.text
                attributes.append(_attribute(rest, line.place))
                if attributes[-1].name in names:
                    refuse_repeats([attribute.name for attribute in attributes], line.place)
                names.add(attributes[-1].name)
            case "@output" | "@outputs":
                outputs = _values(rest, line.place)
            case "@data" if attributes:
                return [
                    replace(a, role=Role.DECISION) if [a.name] == outputs else a for a in attributes
                ]
            case "@relation" | "@input" | "@inputs":
                pass
            case _:
                raise line.unexpected("@attribute or @data")
    raise InputError(f"{file} has no @data line, so it holds no rows.")


def _attribute(declaration: str, place: str) -> Declaration:
    match = ATTRIBUTE.fullmatch(declaration)
    if match is None:
        raise InputError(f"{place}: @attribute needs a name and a type.")
    name, type_ = _unquote(match[1]), match[2]
    if type_.startswith("{"):
        values = _values(type_[1:].rpartition("}")[0], place)
        return Declaration(name, Kind.NOMINAL, zero=values[0])
    word = re.split(r"[\s\[%]", type_)[0].lower()
    if word in ("numeric", "real", "integer"):
        return Declaration(name, Kind.NUMBER)
    if word == "string":
        return Declaration(name, Kind.NOMINAL, zero="")
    if word == "date":
        return _date(name, _unquote(type_[4:].strip()))
    raise InputError(
        f"{place}: {name!r} has the type {type_[:40]!r}. The types that can be read are numeric,"
        " real, integer, string, date and {a, b}."
    )


def _date(name: str, pattern: str) -> Declaration:
    def part(match: re.Match[str]) -> str:
        return match[1] if match[1] is not None else DATE_PARTS.get(match[0], match[0])

    format_ = re.sub(r"'([^']*)'|([A-Za-z])\2*", part, pattern.replace("%", "%%"))
    if len(set(parts := re.findall("%[^%]", format_))) < len(parts):
        format_ = ""
    has_day, has_time = re.search("%[Yymbd]", format_), re.search("%[HIM]", format_)
    kind = (
        Kind.TIMESTAMP if bool(has_day) == bool(has_time) else Kind.DATE if has_day else Kind.TIME
    )
    return Declaration(name, kind, zero="", date_format=format_ or None)


def _row(line: str, attributes: Sequence[Declaration], place: str) -> list[str]:
    if line.endswith("}") and re.search(r",\s*\{[0-9.]+\}$", line):
        raise InputError(f"{place}: rows with weights can't be read. Remove the closing {{…}}.")
    values = _sparse(line, attributes, place) if line.startswith("{") else _values(line, place)
    if len(values) == 1 < len(attributes):
        return [_unquote(value) for value in re.findall(rf"{QUOTED}|\S+", line)]
    return values


def _values(text: str, place: str) -> list[str]:
    if not any(mark in text for mark in "'\"%"):
        return [value.strip() for value in text.split(",")]
    values, position = [], 0
    while match := VALUE.match(text, position):
        values.append(_unquote(match[1].strip()))
        if match[2] is None:
            return values
        position = match.end()
    raise InputError(f"{place}: a quoted value isn't closed, or no comma follows it.")


def _sparse(line: str, attributes: Sequence[Declaration], place: str) -> list[str]:
    values, position = [attribute.zero for attribute in attributes], 1
    while (match := SPARSE_VALUE.match(line, position)) and int(match[1]) < len(values):
        values[int(match[1])] = _unquote(match[2].strip())
        position = match.end()
    if not re.fullmatch(r"\s*\}\s*(%.*)?", line[position:]):
        raise InputError(
            f"{place}: a sparse row is {{index value, …}}, with indexes from 0 to"
            f" {len(values) - 1}, but this one has {line[position:][:40]!r}."
        )
    return values


def _unquote(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), value[1:-1])
