"""Spreadsheets: xlsx, and also xls, xlsb and ods."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from roughsql.errors import InputError, listed, unknown
from roughsql.io.sources.files.inputs import InputFile
from roughsql.io.sources.files.layout import find_layout
from roughsql.io.sources.files.packing import CONTENT_TYPES
from roughsql.io.sources.files.records import PADDING, TextRecord
from roughsql.io.sources.files.staging import Staging
from roughsql.sql.engines.opening import first_bytes

PERCENT_FORMAT = re.compile(rb'<xf [^>]*numFmtId="(?:9|10)"|formatCode="[^"]*%')
LITERAL = re.compile(r'"[^"]*"|\\.')
"""In a number format, what is only shown. A percent sign there doesn't multiply."""
STYLES_PART = re.compile(rb'<(?=[^>]*spreadsheetml\.styles)[^>]*PartName="/?([^"]*)"')
USUAL_STYLES = "xl/styles.xml"
ODS_MERGE = re.compile(rb'number-rows-spanned="(?!1")')
"""calamine doesn't give the merged cells of an ods file."""
Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the first and the last of some merged cells, from 0."""


def load_excel(file: InputFile, staging: Staging) -> None:
    grid, merges = _read_sheet(file, staging)
    _fill_merged(grid, merges, across=False)
    margin = min(
        (next((p for p, x in enumerate(row) if _text(x)), len(row)) for row in grid), default=0
    )

    def records() -> Iterator[TextRecord]:
        return (
            TextRecord(line, list(map(_text, row[margin:]))) for line, row in enumerate(grid, 1)
        )

    layout = find_layout(file.name, records(), staging)
    _fill_merged(grid, [x for x in merges if x[0][0] >= layout.start - 1], across=True)
    rows = list(layout.rows(records()))
    staging.append_records(file.name, layout.names, lambda: rows)
    staging.adopt(layout.style, layout.notes)
    columns = zip(*(grid[line - 1][margin:] for line, _ in rows), strict=True)
    for position, (name, values) in enumerate(zip(layout.names, columns, strict=False)):
        found = {_type(value) for value in values if value != ""}
        staging.types.setdefault(name or position, set()).update(found)


def _fill_merged(grid: list[list[Any]], merges: Iterable[Merge], across: bool) -> None:
    """Copy the value of merged cells from the first one down, and perhaps `across`.

    A row that has nothing beside them gets no copy: that is a title or a note.
    """
    for (top, left), (bottom, right) in merges:
        rows = grid[top : bottom + 1]
        for row in rows if rows and left < len(rows[0]) else ():
            if any(map(_text, row[:left] + row[right + 1 :])):
                end = min(right + 1, len(row)) if across else left + 1
                row[left:end] = [rows[0][left]] * (end - left)


def _read_sheet(file: InputFile, staging: Staging) -> tuple[list[list[Any]], list[Merge]]:
    """The rows of the sheet to read, and its merged cells."""
    from python_calamine import CalamineWorkbook

    try:
        is_ods, has_percents = _outline(file, staging)
        with file.path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        sheet = _chosen_sheet(book, not is_ods, file.name, staging)
        if sheet is None:
            return [], []
        grid = sheet.to_python(skip_empty_area=False)
        if has_percents and (staging.usual is None or staging.usual.recorded):
            for row, column in _percent_cells(file, sheet.name):
                if type(share := grid[row][column]) in (int, float):
                    grid[row][column] = f"{Decimal(f'{share:.15g}').scaleb(2):f}%"
        return grid, [] if is_ods else sheet.merged_cell_ranges
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in the reader's Rust code is no Exception
        raise _unreadable(file, error) from error


def _unreadable(file: InputFile, cause: object) -> InputError:
    return InputError(
        f"{file.name} is not a spreadsheet that can be read ({cause}). Open it in Excel, and save"
        " it again as xlsx, without a password."
    )


def _outline(file: InputFile, staging: Staging) -> tuple[bool, bool]:
    """Whether a book is an ods file, and whether it is an xlsx file with a percent format."""
    if first_bytes(file.path, 2) != b"PK":
        return False, False
    with zipfile.ZipFile(file.path) as book:
        names = book.namelist()
        if "content.xml" in names:
            if ODS_MERGE.search(book.read("content.xml")):
                staging.warn(
                    f"{file.name} has cells merged over several rows, which count only in the"
                    " first. Save it as xlsx to have them count in each."
                )
            return True, False
        entry = STYLES_PART.search(book.read(CONTENT_TYPES) if CONTENT_TYPES in names else b"")
        name = entry[1].decode() if entry else USUAL_STYLES
        parts = [part for part in names if part.lower() == name.lower()]
        has_percents = any(PERCENT_FORMAT.search(book.read(part)) for part in parts)
    # The readers look for styles by name, and without them take dates and percentages for numbers.
    is_found = parts == [USUAL_STYLES] if has_percents else Path(name).name.lower() == "styles.xml"
    if not is_found:
        raise _unreadable(file, f"its styles have the unusual name {name!r}")
    return False, has_percents


def _chosen_sheet(book: Any, with_merges: bool, file: str, staging: Staging) -> Any:
    """The sheet that the user names, or else the first visible one with a table, if any."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    load = partial(book.get_sheet_by_name, load_merged_cells=with_merges)
    if staging.reading.sheet is not None:
        return load(_find_sheet(str(staging.reading.sheet), book.sheet_names, file))
    visible = (
        load(sheet.name)
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    )
    filled = [sheet for sheet in visible if sheet.height]
    filled.sort(key=lambda sheet: sheet.width < 2 or sheet.height < 2)  # notes, not a table
    if len(filled) > 1:
        staging.warn(
            f"{file}: reading the sheet {filled[0].name!r}. Pass --sheet for another:"
            f" {listed(sheet.name for sheet in filled[1:])}."
        )
    return filled[0] if filled else None


def _percent_cells(file: InputFile, sheet: str) -> Iterable[tuple[int, int]]:
    """The row and column of each cell of an xlsx file that shows its number as a percentage.

    calamine gives no formats, and openpyxl is slow, so it reads only a book that has such a format.
    """
    import openpyxl

    with (
        file.path.open("rb") as stream,
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(stream, read_only=True, data_only=True)) as book,
    ):
        book[sheet].reset_dimensions()
        return [
            (cell.row - 1, cell.column - 1)
            for row in book[sheet].iter_rows()
            for cell in row
            if cell.value is not None and "%" in LITERAL.sub("", cell.number_format)
        ]


def _find_sheet(wanted: str, names: list[str], file: str) -> str:
    """A sheet by its name, or else by its number from 1."""
    spellings = {str(number): name for number, name in enumerate(names, 1)}
    spellings |= {name.casefold(): name for name in names}
    if wanted.casefold() not in spellings:
        raise unknown("sheet", wanted, names, file)
    return spellings[wanted.casefold()]


def _type(value: object) -> str:
    """The type of a cell, as `TextField.types` names it."""
    if isinstance(value, bool):
        return "TRUTH"
    if isinstance(value, int | float):
        return "BIGINT" if _text(value).lstrip("-").isdigit() else "DOUBLE"
    return "VARCHAR" if isinstance(value, str) else "DATE"


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip(PADDING)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return str(value)
