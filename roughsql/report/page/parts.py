"""What a page is made of. Every string is plain text, which only `render` turns into HTML.

Each part has a macro of its name in `assets/parts.html`. So do `Paragraph` and `Grid`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    parts: Sequence[object]


@dataclass(frozen=True)
class Page:
    title: str
    facts: Sequence[str] = ()
    """What it was made from."""
    summary: Sequence[object] = ()
    """The parts that come before the first section."""
    sections: Sequence[Section] = ()


class Text(NamedTuple):
    text: str
    role: str = ""
    """`lead`, `note` or `warning`."""
    head: str = ""
    """Its first words, which stand out."""


class Points(NamedTuple):
    """A list with bullets."""

    lines: Sequence[str]


class Folded(NamedTuple):
    """Parts that show once their title is clicked."""

    title: str
    parts: Sequence[object]


class Figure(NamedTuple):
    name: str
    value: str
    against: str
    """What to compare it with. No figure stands without that."""


class Figures(NamedTuple):
    figures: Sequence[Figure]


class Words(str):
    """A cell that is no number."""


class Bar(NamedTuple):
    """A number, and where its bar lies in a cell that runs from 0 to 1."""

    text: str
    start: float
    end: float
    mark: float | None
    """Where the number that it is compared with lies."""
    is_above: bool


@dataclass(frozen=True)
class Scale:
    """Puts numbers on one axis, as bars that start at `origin`."""

    low: float
    high: float
    origin: float = 0.0

    @classmethod
    def of(cls, values: Sequence[float], origin: float = 0.0) -> "Scale":
        return cls(min([origin, *values]), max([origin, *values]), origin)

    def place(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low or 1)

    def bar(self, value: float, text: str, mark: float | None = None) -> Bar:
        start, end = sorted(map(self.place, (self.origin, value)))
        if mark is None:
            return Bar(text, start, end, None, value > self.origin)
        return Bar(text, start, end, self.place(mark), value > mark)


class Phrase(NamedTuple):
    """A condition in words, such as `plan` `is not` [`basic`, `trial`] `or is missing`."""

    column: str
    verb: str
    values: Sequence[str] = ()
    rest: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.column, self.verb, " or ".join(self.values), self.rest]))


@dataclass(frozen=True)
class Row:
    name: Sequence[Phrase]
    cells: Sequence[str | Bar]
    sql: str | None = None
    id: int | None = None
    is_starred: bool = False
    data: dict[str, Any] = field(default_factory=dict)
    """What the script searches and sorts by."""


class Chart(NamedTuple):
    """A table whose cells may be bars. The first header is that of the rows' names."""

    headers: Sequence[str]
    rows: Sequence[Row]


class Panel(NamedTuple):
    """A chart about one column."""

    title: str
    size: Bar
    notes: Sequence[str]
    chart: Chart


class Rules(NamedTuple):
    """A chart that can be searched and sorted."""

    chart: Chart
    orders: Sequence[tuple[str, str]]
    """Each order's name and key in `Row.data`, after `-` if it descends. The first is theirs."""
    labels: Sequence[str]


class Branch(NamedTuple):
    """A node of a tree. A leaf has a `rule`."""

    row: Row
    children: list["Branch"]
    rule: Row | None = None


class Tree(NamedTuple):
    headers: Sequence[str]
    root: Branch


class Axis(NamedTuple):
    title: str
    ticks: Sequence[tuple[float, str]]


class Plot(NamedTuple):
    """A curve, beside a dashed line to compare it with. All places run from 0 to 1."""

    title: str
    caption: str
    x: Axis
    y: Axis
    points: Sequence[tuple[float, float]]
    reference: tuple[float, float] = (0, 1)
    """The dashed line's height at the left and at the right."""
    is_joined: bool = True


class Plots(NamedTuple):
    plots: Sequence[Plot]
