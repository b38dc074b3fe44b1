"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import IO

from roughsql.errors import InputError
from roughsql.sources.fields import Kind
from roughsql.sources.files.cells import Cells
from roughsql.sources.files.inputs import Input
from roughsql.sources.files.layout import refuse_repeats
from roughsql.sources.files.records import Record
from roughsql.sources.files.shapes import NOT_AVAILABLE, NUMBER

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

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind
    zero: str = "0"
    """The value that a sparse row leaves out."""
    date_format: str | None = None

    def cell(self, value: str, missing: Sequence[str]) -> str:
        """The value as the cell table spells it. ValueError if it isn't of the declared kind."""
        if value in ("?", "<null>", "") or value in missing:
            return ""
        if self.kind is Kind.NOMINAL or value.upper() in NOT_AVAILABLE:
            return value
        if self.kind is Kind.NUMBER:
            if not NUMBER.fullmatch(value):
                raise ValueError(value)
            return value
        if self.date_format is None:
            return str(datetime.fromisoformat(value))
        moment = datetime.strptime(value, self.date_format)
        return str({Kind.DATE: moment.date(), Kind.TIME: moment.time()}.get(self.kind, moment))


def load_arff(file: Input, cells: Cells) -> None:
    copy = cells.in_utf8(file)
    with copy.open() as text:
        attributes, outputs = _header(file.name, _lines(text))
    names = [attribute.name for attribute in attributes]
    if not cells.names:
        cells.declared = {position: a.kind for position, a in enumerate(attributes)}
        cells.decision = outputs[0] if len(outputs) == 1 and outputs[0] in names else None

    def rows() -> Iterator[Record]:
        with copy.open() as text:
            lines = _lines(text)
            _header(file.name, lines)
            for number, line in lines:
                yield Record(number, _row(line, attributes, cells, f"{file.name}, line {number}"))

    cells.append_records(file.name, names, rows)


def _lines(text: IO[str]) -> Lines:
    stripped = enumerate(map(str.strip, text), 1)
    return ((number, line) for number, line in stripped if line and not line.startswith("%"))


def _header(file: str, lines: Lines) -> tuple[list[Attribute], list[str]]:
    """Read through @data. Gives the attributes and KEEL's outputs."""
    attributes: list[Attribute] = []
    names: set[str] = set()
    outputs: list[str] = []
    for number, line in lines:
        place = f"{file}, line {number}"
        keyword, rest = [*line.split(None, 1), ""][:2]
        match keyword.lower():
            case "@attribute":
                while OPEN_LIST.fullmatch(rest) and (more := next(lines, None)):
                    rest += more[1]
                attributes.append(_attribute(rest, place))
                if attributes[-1].name in names:
                    refuse_repeats([attribute.name for attribute in attributes], place)
                names.add(attributes[-1].name)
            case "@output" | "@outputs":
                outputs = _values(rest, place)
            case "@data" if attributes:
                return attributes, outputs
            case "@relation" | "@input" | "@inputs":
                pass
            case _:
                raise InputError(f"{place}: expected @attribute or @data, not {line[:40]!r}.")
    raise InputError(f"{file} has no @data line, so it holds no rows.")


def _attribute(declaration: str, place: str) -> Attribute:
    match = ATTRIBUTE.fullmatch(declaration)
    if match is None:
        raise InputError(f"{place}: @attribute needs a name and a type.")
    name, type_ = _unquote(match[1]), match[2]
    if type_.startswith("{"):
        values = _values(type_[1:].rpartition("}")[0], place)
        return Attribute(name, Kind.NOMINAL, values[0])
    word = re.split(r"[\s\[%]", type_)[0].lower()
    if word in ("numeric", "real", "integer"):
        return Attribute(name, Kind.NUMBER)
    if word == "string":
        return Attribute(name, Kind.NOMINAL, "")
    if word == "date":
        return _date(name, _unquote(type_[4:].strip()))
    raise InputError(
        f"{place}: {name!r} has the type {type_[:40]!r}. The types that can be read are numeric,"
        " real, integer, string, date and {a, b}."
    )


def _date(name: str, pattern: str) -> Attribute:
    def part(match: re.Match[str]) -> str:
        return match[1] if match[1] is not None else DATE_PARTS.get(match[0], match[0])

    format_ = re.sub(r"'([^']*)'|([A-Za-z])\2*", part, pattern.replace("%", "%%"))
    if len(set(parts := re.findall("%[^%]", format_))) < len(parts):
        format_ = ""
    has_day, has_time = re.search("%[Yymbd]", format_), re.search("%[HIM]", format_)
    kind = (
        Kind.TIMESTAMP if bool(has_day) == bool(has_time) else Kind.DATE if has_day else Kind.TIME
    )
    return Attribute(name, kind, "", format_ or None)


def _row(line: str, attributes: Sequence[Attribute], cells: Cells, place: str) -> list[str]:
    if line.endswith("}") and re.search(r",\s*\{[0-9.]+\}$", line):
        raise InputError(f"{place}: rows with weights can't be read. Remove the closing {{…}}.")
    values = _sparse(line, attributes, place) if line.startswith("{") else _values(line, place)
    if len(values) == 1 < len(attributes):
        values = [_unquote(value) for value in re.findall(rf"{QUOTED}|\S+", line)]
    if len(values) < len(attributes) or any(values[len(attributes) :]):
        raise InputError(
            f"{place}: {len(values)} values, but the header declares {len(attributes)} attributes."
            " Correct or delete the row."
        )
    row = []
    for attribute, value in zip(attributes, values, strict=False):
        try:
            row.append(attribute.cell(value, cells.missing))
        except ValueError as error:
            raise InputError(
                f"{place}: {value[:60]!r} is not a {attribute.kind}, as {attribute.name!r} is"
                " declared to hold. Correct it, or list it in --missing."
            ) from error
    return row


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


def _sparse(line: str, attributes: Sequence[Attribute], place: str) -> list[str]:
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
