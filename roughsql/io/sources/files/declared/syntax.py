"""What a file declares about its attributes."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.io.sources.text.shapes import NOT_AVAILABLE, NUMBER


class TextLine(NamedTuple):
    file: str
    number: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.number}"

    def unexpected(self, wanted: str) -> InputError:
        return InputError(f"{self.place}: expected {wanted}, not {self.text.strip()[:40]!r}.")


class Role(Enum):
    CONDITION = auto()
    DECISION = auto()
    IGNORED = auto()
    WEIGHT = auto()


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: Kind | None
    """None where the format leaves it to the values."""
    role: Role = Role.CONDITION
    missing: Collection[str] = ()
    """The format's marks for a missing value, besides `?`."""
    zero: str = "0"
    """The value that a sparse row leaves out."""
    date_format: str | None = None

    def cell(self, value: str, missing: Collection[str]) -> str:
        """The value as the cell table spells it. ValueError if it isn't of the declared kind."""
        if value in ("?", "<null>", "") or value in missing or value in self.missing:
            return ""
        if self.kind in (None, Kind.NOMINAL) or value.upper() in NOT_AVAILABLE:
            return value
        if self.kind is Kind.NUMBER:
            if not NUMBER.fullmatch(value):
                raise ValueError(value)
            return value
        if self.date_format is None:
            return str(datetime.fromisoformat(value))
        moment = datetime.strptime(value, self.date_format)
        return str({Kind.DATE: moment.date(), Kind.TIME: moment.time()}.get(self.kind, moment))


class Declared(NamedTuple):
    attributes: Sequence[Declaration]
    rows: Iterable[tuple[TextLine, list[str]]]


Parser = Callable[[Iterator[TextLine], Iterator[TextLine]], Declared]
"""Takes the lines that declare and those that hold rows: one iterator, unless two files."""


def filled(lines: Iterable[TextLine], comment: str | None = None) -> Iterator[TextLine]:
    """The lines without their padding, but for the empty ones and those that are a comment."""
    for line in lines:
        text = line.text.strip(" \t\r\n\xa0\x1a")
        if text and not (comment and text.startswith(comment)):
            yield line._replace(text=text)
