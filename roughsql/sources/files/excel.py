"""Spreadsheets: xlsx, and also xls, xlsb and ods."""

import re
import warnings
import zipfile
from collections.abc import Iterable
from contextlib import closing
from decimal import Decimal
from typing import Any

from roughsql.errors import InputError, listed, unknown
from roughsql.sources.files.inputs import Input
from roughsql.sources.files.layout import find_layout
from roughsql.sources.files.records import PADDING, Record
from roughsql.sources.files.staging import Staging

PERCENT_FORMAT = re.compile(rb'<xf [^>]*numFmtId="(?:9|10)"|formatCode="[^"]*%')
LITERAL = re.compile(r'"[^"]*"|\\.')
"""In a number format, what is only shown. A percent sign there doesn't multiply."""


def load_excel(file: Input, staging: Staging) -> None:
    sheet, grid = _read_sheet(file, staging)
    if staging.usual is None or staging.usual.recorded:
        for row, column in _percent_cells(file, sheet):
            if type(share := grid[row][column]) in (int, float):
                grid[row][column] = f"{Decimal(f'{share:.15g}').scaleb(2):f}%"
    margin = min(
        (next((p for p, x in enumerate(row) if _text(x)), len(row)) for row in grid), default=0
    )
    grid = [row[margin:] for row in grid]
    records = [Record(line, list(map(_text, row))) for line, row in enumerate(grid, 1)]
    layout = find_layout(file.name, records, staging)
    staging.append_records(file.name, layout.names, lambda: layout.rows(records))
    staging.adopt(layout.style, layout.notes)
    columns = zip(*grid[layout.start - 1 :], strict=True)
    for position, (name, values) in enumerate(zip(layout.names, columns, strict=False)):
        found = {_type(value) for value in values if value != ""}
        staging.types.setdefault(name or position, set()).update(found)


def _percent_cells(file: Input, sheet: str) -> Iterable[tuple[int, int]]:
    """The row and column of each cell of an xlsx file that shows its number as a percentage.

    calamine gives no formats, and openpyxl is slow, so it reads only a book that has such a format.
    """
    if not (sheet and zipfile.is_zipfile(file.path)):
        return []
    with zipfile.ZipFile(file.path) as book:
        styles = book.read("xl/styles.xml") if "xl/styles.xml" in book.namelist() else b""
    if not PERCENT_FORMAT.search(styles):
        return []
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


def _read_sheet(file: Input, staging: Staging) -> tuple[str, list[list[Any]]]:
    """The name of the sheet to read, and its rows."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with file.path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        if staging.reading.sheet is not None:
            name = _find_sheet(str(staging.reading.sheet), book.sheet_names, file.name)
            return name, book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        visible = (
            book.get_sheet_by_name(sheet.name)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        )
        filled = [sheet for sheet in visible if sheet.height]
        filled.sort(key=lambda sheet: sheet.width < 2 or sheet.height < 2)  # notes, not a table
        if len(filled) > 1:
            staging.warn(
                f"{file.name}: reading the sheet {filled[0].name!r}. Pass --sheet for another:"
                f" {listed(sheet.name for sheet in filled[1:])}."
            )
        return (filled[0].name, filled[0].to_python(skip_empty_area=False)) if filled else ("", [])
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in the reader's Rust code is no Exception
        raise InputError(
            f"{file.name} is not a spreadsheet that can be read ({error}). If it is a zip archive,"
            " unpack it. If it has a password, save it without one."
        ) from error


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
