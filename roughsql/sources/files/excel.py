"""Spreadsheets: xlsx, and also xls, xlsb and ods."""

from typing import Any

from roughsql.errors import InputError, listed, unknown
from roughsql.sources.files.cells import Cells
from roughsql.sources.files.inputs import Input
from roughsql.sources.files.layout import SAMPLE_RECORDS, find_layout
from roughsql.sources.files.records import PADDING, Record


def load_excel(file: Input, cells: Cells) -> None:
    grid = _read_sheet(file, cells)
    texts = (Record(line, [_text(value) for value in row]) for line, row in enumerate(grid, 1))
    records = [record for record in texts if any(record.cells)]
    margin = min((next(p for p, c in enumerate(row) if c) for _, row in records), default=0)
    if margin:
        records = [Record(line, row[margin:]) for line, row in records]
    layout = find_layout(file.name, records[:SAMPLE_RECORDS], cells.header(), cells.missing)
    given = bool(cells.reading.header)
    cells.append_records(file.name, layout.names, lambda: layout.rows(records, given))
    cells.warn(*layout.notes)


def _read_sheet(file: Input, cells: Cells) -> list[list[Any]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with file.path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        if cells.reading.sheet is not None:
            name = _find_sheet(str(cells.reading.sheet), book.sheet_names, file.name)
            return book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        visible = (
            book.get_sheet_by_name(sheet.name)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        )
        filled = [sheet for sheet in visible if sheet.height]
        filled.sort(key=lambda sheet: sheet.width < 2 or sheet.height < 2)  # notes, not a table
        if len(filled) > 1:
            cells.warn(
                f"{file.name}: reading the sheet {filled[0].name!r}. Pass --sheet for another:"
                f" {listed(sheet.name for sheet in filled[1:])}."
            )
        return filled[0].to_python(skip_empty_area=False) if filled else []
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


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip(PADDING)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return str(value)
