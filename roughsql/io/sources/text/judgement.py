"""What a judge of a column is told, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from roughsql.io.sources.fields import Kind
from roughsql.io.sources.style import Form


@dataclass(frozen=True)
class Hints:
    """All that is known of a column besides its own cells."""

    decimal: str = ""
    """The decimal mark, if the user or the format has given it."""
    date_format: str = ""
    custom: str = ""
    """The decimal mark that goes with the table's separator."""
    neighbours: Callable[[], str] = str
    """The decimal mark that all other columns show, if they agree."""
    trained: Form | None = None
    """The column's form when a model was fitted."""
    as_first_format: bool = False
    """Whether numbers are read for a model that has no record, as its release read them."""


class CellNote(NamedTuple):
    """Something to tell the user, after the place where `cell` first stands."""

    cell: str
    text: str
    """With {name} for the column's name, and {cell}."""


@dataclass(frozen=True)
class Judgement:
    kind: Kind
    form: Form = field(default_factory=Form)
    strays: tuple[str, ...] = ()
    """The cells that `form` doesn't read as `kind`."""
    settled: str | None = None
    """A pattern for cells that can't change this verdict. None if no cell can."""
    note: CellNote | None = None
    doubt: CellNote | None = None
    """Why the cells can't be read as values until the user says how."""
    by_custom: bool = False
    """Whether something other than the cells settled their decimal mark."""
    rival: Form | None = None
    """Another form that reads all the cells so far."""
