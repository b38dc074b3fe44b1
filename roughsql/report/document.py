"""What a report is made of. Every string is plain text, which only `draw/` escapes.

Each kind of part has a case in `draw/terminal.py`, and a macro of its name in
`draw/assets/parts.html`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

from roughsql.report.numbers import series


class Text(NamedTuple):
    text: str
    role: str = ""
    """`lead`, `note` or `warning`."""
    head: str = ""
    """Its first words, which stand out."""


class Points(NamedTuple):
    """A list with bullets."""

    lines: Sequence[str]


class Code(NamedTuple):
    sql: str


class Detail(NamedTuple):
    """What a screen has no room for. With a title, a page folds it and a screen shows the title."""

    parts: Sequence["Part"]
    title: str = ""


class Figure(NamedTuple):
    name: str
    value: str
    against: str
    """What to compare it with. No figure stands without that."""


class Figures(NamedTuple):
    figures: Sequence[Figure]


class Phrase(NamedTuple):
    """A condition in words, such as `plan` `is any value but` [`basic`, `trial`]."""

    column: str
    verb: str
    values: Sequence[str] = ()
    """Any one of which will do."""
    others: Sequence[str] = ()
    """More of them, which are named only on request."""

    @property
    def last_joint(self) -> str:
        return ", or " if any(" and " in value for value in self.values) else " or "

    def text(self, whole: bool = False) -> str:
        rest = self.others if whole or not self.others else [f"{len(self.others):,} others"]
        values = series([*self.values, *rest], self.last_joint)
        return " ".join(filter(None, [self.column, self.verb, values]))

    def alone(self) -> "Phrase":
        """For a place where its column has just been named."""
        return self._replace(column="", verb=self.verb.removeprefix("is").strip())


class When(tuple[Phrase, ...]):
    """Conditions that all hold."""

    def text(self, whole: bool = False) -> str:
        return ", and ".join(phrase.text(whole) for phrase in self)


class Bar(NamedTuple):
    """A number, and where its bar lies in a cell that runs from 0 to 1."""

    text: str
    start: float
    end: float
    mark: float | None = None
    """Where the number that it is compared with lies."""
    is_above: bool = False


@dataclass(frozen=True)
class Scale:
    """Puts numbers on one axis, as bars that start at `origin`."""

    low: float
    high: float
    origin: float = 0.0

    @classmethod
    def of(cls, values: Sequence[float], origin: float = 0.0) -> Self:
        return cls(min([origin, *values]), max([origin, *values]), origin)

    def place(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low or 1)

    def bar(self, value: float, text: str, mark: float | None = None) -> Bar:
        start, end = sorted(map(self.place, (self.origin, value)))
        if mark is None:
            return Bar(text, start, end, None, value > self.origin)
        return Bar(text, start, end, self.place(mark), value > mark)


class Words(str):
    """The header of a column that holds no numbers."""


Cell: TypeAlias = str | Bar | When


class Row(NamedTuple):
    cells: Sequence[Cell]
    """The first names the row."""
    sql: str | None = None
    id: int | None = None
    data: Mapping[str, Any] = {}
    """What the page's script searches, sorts or adds up."""


class RuleFinder(NamedTuple):
    """How a page lets its reader find a rule."""

    orders: Mapping[str, str]
    """Each order's key in `Row.data`, after `-` if it descends. The first is the table's own."""
    labels: Sequence[str]
    columns: Mapping[str, Sequence[str] | str]
    """Each column's categories, or else its kind."""


@dataclass(frozen=True)
class Table:
    """A column whose cells are all empty is left out."""

    headers: Sequence[str]
    rows: Sequence[Row]
    brief: int | None = None
    """The rows that a screen or a notebook shows, unless those are all."""
    search: RuleFinder | None = None

    @cached_property
    def columns(self) -> dict[int, str]:
        """The place of each column that is drawn, and what it holds: bars, words or numbers."""
        found = {}
        for place, header in enumerate(self.headers):
            if first := next(filter(None, (row.cells[place] for row in self.rows)), None):
                is_words = isinstance(header, Words) or isinstance(first, When)
                found[place] = "bars" if type(first) is Bar else "words" if is_words else "number"
        return found


class Panel(NamedTuple):
    """A table about one column of the user's."""

    title: str
    table: Table
    size: Bar | None = None
    note: str = ""


class Panels(NamedTuple):
    """Their tables have the same headers."""

    panels: Sequence[Panel]
    size: str = ""
    """What a panel's size measures."""


class Tally(NamedTuple):
    """On a page, adds up the points of the rows that the reader ticks in these parts."""

    parts: Sequence["Part"]
    base: float
    result: str
    """The name of what a total gives."""
    is_log_odds: bool
    offset: float = 0.0
    factor: float = 1.0
    """The log odds are (total − `offset`) / `factor`."""


class Branch(NamedTuple):
    """A node of a tree. A leaf has a `rule`."""

    row: Row
    children: list["Branch"]
    rule: Row | None = None


class TreeDiagram(NamedTuple):
    table: Table
    """Its headers, and the root's row."""
    root: Branch


class PlotAxis(NamedTuple):
    title: str
    ticks: Sequence[tuple[float, str]]


class Plot(NamedTuple):
    """A curve, beside a dashed line to compare it with. All places run from 0 to 1."""

    title: str
    caption: str
    x: PlotAxis
    y: PlotAxis
    points: Sequence[tuple[float, float]]
    reference: tuple[float, float] = (0, 1)
    """The dashed line's height at the left and at the right."""
    is_joined: bool = True


class Plots(NamedTuple):
    plots: Sequence[Plot]


Part: TypeAlias = (
    Text | Points | Code | Detail | Figures | Table | Panels | Tally | TreeDiagram | Plots
)


class Section(NamedTuple):
    id: str
    title: str
    parts: Sequence[Part]

    def in_detail(self) -> "Section":
        return self._replace(parts=[Detail(self.parts)])


class Note(str):
    """A caution for every reader, and advice for one who can pass an option. As text it is both."""

    caution: Text
    advice: str

    @classmethod
    def of(cls, caution: str, advice: str = "", head: str = "") -> Self:
        """With a `head`, it is a warning."""
        note = cls(" ".join(filter(None, [head, caution, advice])))
        note.caution, note.advice = Text(caution, "warning" if head else "note", head), advice
        return note


@dataclass(frozen=True)
class Document:
    title: str
    summary: Sequence[Part]
    """The answer, for a reader who goes no further."""
    sections: Sequence[Section] = ()
    notes: Sequence[str] = ()
    """These go to the analyst, at the end. A `Note` also puts its caution in the summary."""
    is_verbose: bool = field(default=False, kw_only=True)
    """Whether a screen shows the details too."""

    @property
    def opening(self) -> list[Part]:
        """Warnings come before the answer, and lesser cautions after it."""
        cautions = [note.caution for note in self.notes if isinstance(note, Note)]
        warnings = [text for text in cautions if text.role == "warning"]
        return [*warnings, *self.summary, *(text for text in cautions if text not in warnings)]

    @property
    def body(self) -> list[Section]:
        lines = [note.advice if isinstance(note, Note) else note for note in self.notes]
        advice = [Points([*filter(None, lines)])] if any(lines) else []
        sections = [*self.sections, Section("analyst", "For the analyst", advice)]
        return [section for section in sections if section.parts]
