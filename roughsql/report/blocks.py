"""A report is a list of paragraphs and grids, drawn as text or as HTML."""

import shutil
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from rich.cells import cell_len

from roughsql.report.inert import inert

if TYPE_CHECKING:
    from roughsql.report.page.parts import Page

WIDEST_LINE = 100


@dataclass(frozen=True)
class Paragraph:
    lines: Sequence[str]
    bold: bool = False


@dataclass(frozen=True)
class Grid:
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    """For each column, `<` or `>`."""
    title: str = ""


Block: TypeAlias = Paragraph | Grid


class Report(ABC):
    """A result that can be printed, shown in a notebook, or turned into JSON."""

    @abstractmethod
    def blocks(self) -> list[Block]: ...

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    if not TYPE_CHECKING:  # A type checker should still find a misspelled attribute.

        def __getattr__(self, name):
            """Every key of the JSON is an attribute, also one that only some methods give."""
            if not name.startswith("_") and name in (keys := self.to_dict()):
                return _with_records(keys[name])
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.to_dict()})

    def __str__(self) -> str:
        return as_text(self.blocks())

    def _page(self) -> "Page":
        """What `--html` writes and a notebook draws. Without charts of its own, its blocks."""
        from roughsql.report.page.parts import Page

        return Page(type(self).__name__, summary=self.blocks())

    def to_html(self) -> str:
        """One page that needs no network."""
        from roughsql.report.page.render import as_document

        return as_document(self._page())

    def _repr_html_(self) -> str:
        from roughsql.report.page.render import as_cell

        return as_cell(self._page())


class Record(dict[str, Any]):
    """An object of the JSON, whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def _with_records(value: Any) -> Any:
    if isinstance(value, dict):
        return Record({key: _with_records(inner) for key, inner in value.items()})
    return list(map(_with_records, value)) if isinstance(value, list) else value


def bar(share: float, width: int) -> str:
    """A bar of up to `width` characters, in eighths of one."""
    full, rest = divmod(round(8 * width * min(max(share, 0.0), 1.0)), 8)
    return "█" * full + " ▏▎▍▌▋▊▉"[rest].strip()


def percent(share: float) -> str:
    """A share with one decimal. Only all is 100.0%, and only none is 0.0%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rows_figure(rows: float) -> str:
    """Rows that may be a sum of fractional weights. A small one isn't shown as 0."""
    return f"{rows:.2g}" if 0 < rows < 1 else f"{rows:,.0f}"


def rows_text(rows: float) -> str:
    figure = rows_figure(rows)
    return f"{figure} row{'' if figure == '1' else 's'}"


def amount(number: float) -> str:
    """A mean or the like, to three digits or the nearest whole number."""
    return f"{number:,.0f}" if 100 <= abs(number) < 1e15 else f"{number:.3g}"


def as_text(blocks: Sequence[Block], styled: bool = False) -> str:
    width = max(40, min(shutil.get_terminal_size((WIDEST_LINE, 0)).columns, WIDEST_LINE))

    def wrapped(line: str, bold: bool) -> list[str]:
        lines = textwrap.wrap(
            inert(line),
            width,
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        return [f"\x1b[1m{part}\x1b[0m" if bold and styled else part for part in lines]

    drawn = []
    for block in blocks:
        if isinstance(block, Paragraph):
            lines = [part for line in block.lines for part in wrapped(line, block.bold)]
        else:
            lines = [*wrapped(block.title, bold=True), *_grid_lines(block)]
        if lines:
            drawn.append("\n".join(lines))
    return "\n\n".join(drawn)


def _grid_lines(grid: Grid) -> list[str]:
    rows = [[inert(cell) for cell in row] for row in (grid.headers, *grid.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        sides = zip(row, gaps, grid.align, strict=True)
        cells = [cell + gap if side == "<" else gap + cell for cell, gap, side in sides]
        lines.append(("  " + "  ".join(cells)).rstrip())
    return lines


def usage(statements: int, scans: int, rows_fetched: int) -> str:
    """What a run asked of its engine. Only a warehouse counts scans."""
    scanned = f" {plural(scans, 'scan')} of the table," if scans else ""
    fetched = plural(rows_fetched, "row")
    return f"SQL: {plural(statements, 'statement')},{scanned} {fetched} fetched."
