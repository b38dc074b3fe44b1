"""Writes xlsx, the output meant for spreadsheets. Text stays text there, even `=1+1`."""

import io
import math
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from roughsql.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

SHEET_ROWS = 1_048_575
"""Below the header."""
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767
"""Like SHEET_COLUMNS, a limit of Excel."""
FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


def write_sheet(table: "pa.Table", path: Path) -> None:
    import xlsxwriter

    if table.num_rows > SHEET_ROWS or table.num_columns > SHEET_COLUMNS:
        raise InputError(
            f"A sheet holds at most {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns, and this"
            " table has more. Write .csv or .parquet."
        )
    options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
    # A zip file that meets a full disk fails once more when it is collected, so zip in memory.
    book = xlsxwriter.Workbook(zipped := io.BytesIO(), options)
    sheet = book.add_worksheet()
    try:
        _fill(book, sheet, table)
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError
    finally:
        with suppress(OSError):
            sheet.row_data_fh.close()
    path.write_bytes(zipped.getbuffer())


def _fill(book: Any, sheet: Any, table: "pa.Table") -> None:
    formats = {type_: book.add_format({"num_format": f}) for type_, f in FORMATS.items()}
    bold = book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for column, field in enumerate(table.schema):
        wide = 20 if str(field.type).startswith("timestamp") else 11
        places = getattr(field.type, "scale", 0)  # A decimal shows its last zeros.
        style = book.add_format({"num_format": "0." + "0" * places}) if places > 0 else None
        sheet.set_column(column, column, min(max(len(field.name) + 2, wide), 40), style)
        _write_text(sheet, 0, column, field.name, bold)
    rows = (
        values
        for batch in table.to_batches(10_000)
        for values in zip(*(column.to_pylist() for column in batch.columns), strict=True)
    )
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values):
            _write_cell(sheet, row, column, value, formats)


def _write_cell(sheet: Any, row: int, column: int, value: Any, formats: dict[Any, Any]) -> None:
    """Write a value in its own type where a sheet can hold it, and as text elsewhere."""
    if value is None or value != value:
        return
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float | Decimal) and _fits(value):
        sheet.write_number(row, column, value)
    elif isinstance(value, time) or (isinstance(value, date) and value.year > 1900):
        style = next(style for type_, style in formats.items() if isinstance(value, type_))
        sheet.write_datetime(row, column, value, style)
    else:
        _write_text(sheet, row, column, str(value))


def _fits(number: int | float | Decimal) -> bool:
    """A sheet shows 15 digits, and has no infinity."""
    return math.isfinite(number) if isinstance(number, float) else -(10**15) < number < 10**15


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    if len(text) > CELL_CHARACTERS:
        raise InputError(
            f"A sheet's cell holds at most {CELL_CHARACTERS:,} characters, and one in row"
            f" {row + 1:,} has more. Write .csv or .parquet."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # xlsxwriter would copy such a string into the sheet as its own XML for styled text.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, style)
