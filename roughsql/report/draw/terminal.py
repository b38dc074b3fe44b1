"""A `Document` as text. It has no curves and no tree, and details only on request."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len

from roughsql.inert import inert
from roughsql.report import document as d

WIDEST_LINE, NARROWEST_LINE, NARROWEST_COLUMN = 100, 40, 24
BAR = 10


def as_text(document: d.Document, styled: bool = False) -> str:
    width = min(shutil.get_terminal_size((WIDEST_LINE, 0)).columns, WIDEST_LINE)
    screen = _Screen(max(width, NARROWEST_LINE), styled, document.is_verbose)
    blocks = [[*screen.parts(document.opening)]]
    for section in document.body:
        if lines := [*screen.parts(section.parts)]:
            blocks.append([screen.bold(inert(section.title)), *lines])
    return "\n\n".join("\n".join(lines).strip("\n") for lines in blocks)


@dataclass(frozen=True)
class _Screen:
    width: int
    is_styled: bool
    is_verbose: bool

    def parts(self, parts: Iterable[d.Part]) -> Iterator[str]:
        for part in parts:
            match part:
                case d.Text(text, role, head):
                    lines = _wrapped(f"{head} {text}".strip(), self.width)
                    lines = [x.replace(head, self.bold(head), 1) for x in lines[:1]] + lines[1:]
                    yield from [*lines, ""] if role == "warning" else lines
                case d.Points(points):
                    yield from (line for x in points for line in _wrapped(f"- {x}", self.width))
                case d.Code(sql):
                    yield from map(inert, sql.splitlines())
                case d.Detail() if not self.is_verbose:
                    yield from _wrapped(part.title, self.width)
                case d.Detail() | d.Tally():
                    yield from self.parts(part.parts)
                case d.Figures(figures):
                    yield from self._grid(figures, "<><")
                case d.Table():
                    yield from self._table(part)
                case d.Panels():
                    yield from self._table(_joined(part))

    def bold(self, line: str) -> str:
        return f"\x1b[1m{line}\x1b[0m" if self.is_styled and line else line

    def _table(self, table: d.Table) -> Iterator[str]:
        rows = table.rows if self.is_verbose else table.rows[: table.brief]
        columns: list[Sequence[d.Cell]] = [["#", *(str(row.id or "") for row in rows)]]
        sides = ">"
        for place, holds in table.columns.items():
            cells = [row.cells[place] for row in rows]
            columns.append([table.headers[place], *(_bars(cells) if holds == "bars" else cells)])
            sides += ">" if holds == "number" else "<"
        first = 0 if any(row.id for row in rows) else 1
        if rows:
            yield from self._grid([*zip(*columns[first:], strict=True)], sides[first:])
        if len(rows) < len(table.rows):
            yield f"  and {len(table.rows) - len(rows):,} more"

    def _lines(self, cell: d.Cell) -> list[str]:
        """A condition a line."""
        texts = [x.text(self.is_verbose) for x in cell] if isinstance(cell, d.When) else [str(cell)]
        return [inert(f"and {text}" if place else text) for place, text in enumerate(texts)]

    def _grid(self, rows: Sequence[Sequence[d.Cell]], sides: str) -> Iterator[str]:
        """If it is too wide, its widest column wraps."""
        cells = [list(map(self._lines, row)) for row in rows]
        widths = [
            max(cell_len(x) for cell in all_ for x in cell) for all_ in zip(*cells, strict=True)
        ]
        widest, excess = widths.index(max(widths)), sum(widths) + 2 * len(widths) - self.width
        widths[widest] = min(widths[widest], max(widths[widest] - excess, NARROWEST_COLUMN))
        for row in cells:
            if max(map(cell_len, row[widest])) > widths[widest]:
                row[widest] = [part for x in row[widest] for part in _wrapped(x, widths[widest])]
            for line in zip_longest(*row, fillvalue=""):
                yield "".join(map(_padded, line, widths, sides)).rstrip()


def _joined(part: d.Panels) -> d.Table:
    """One table, in which each panel's first line starts with its title and its size."""
    rows = []
    for panel in part.panels:
        start: list[d.Cell] = [panel.title, panel.size.text if panel.size else ""]
        for row in panel.table.rows:
            rows.append(row._replace(cells=[*start, *row.cells]))
            start = ["", ""]
    headers = part.panels[0].table.headers if part.panels else []
    return d.Table([d.Words("Column"), part.size, *headers], rows)


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(
        inert(text), width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def _padded(cell: str, width: int, side: str) -> str:
    gap = " " * (width - cell_len(cell))
    return f"  {cell}{gap}" if side == "<" else f"  {gap}{cell}"


def _bars(cells: Sequence[d.Cell]) -> list[str]:
    """Each number and its bar, which starts at a whole character and ends in eighths of one."""
    bars = [cell if isinstance(cell, d.Bar) else d.Bar("", 0, 0) for cell in cells]
    width, drawn = max(len(bar.text) for bar in bars), []
    for bar in bars:
        full, rest = divmod(round(8 * BAR * (bar.end - bar.start)), 8)
        blocks = " " * int(BAR * bar.start) + "█" * full + " ▏▎▍▌▋▊▉"[rest].strip()
        drawn.append(f"{bar.text:>{width}} {blocks}")
    return drawn
