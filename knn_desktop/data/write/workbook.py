"""In a written .xlsx, text is always a string cell, so it cannot run as a formula."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

from knn_desktop.data.cells.grid import trim
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.numerals import is_plain
from knn_desktop.data.table.column import Column
from knn_desktop.data.write.cells import Cell, is_code
from knn_desktop.util.errors import InputError

_DAYS_TO_1970 = 25_569
# Excel has no earlier year, and counts a 29 February in that one.
_FIRST_DAY = (datetime(1900, 3, 1) - datetime(1970, 1, 1)).days
_DATE, _DATE_AND_TIME = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"


class Formatted(NamedTuple):
    value: float
    number_format: str


def sheet_cell(text: str, column: Column, row: int) -> Cell | Formatted:
    """Return a number or date if a spreadsheet would lose nothing of the cell, or else its text."""
    value = float(column.values[row])
    if column.kind is ColumnKind.DATE and value >= _FIRST_DAY:
        return Formatted(value + _DAYS_TO_1970, _DATE_AND_TIME if value % 1 else _DATE)
    if column.kind is not ColumnKind.NUMBER or math.isnan(value):
        return text
    number = trim(text)
    style = column.rules.number
    if style.is_fraction and number.endswith("%"):
        decimals = min(len(number[:-1].partition(style.decimal)[2]), 2)
        return Formatted(value, f"{0:.{decimals}f}%")
    return value if is_plain(number, style.decimal) and not is_code(number) else text


def check_fits(rows: int, columns: int, characters: int = 0) -> None:
    for count, most, what in (
        (rows, 1_048_576, "rows"),
        (columns, 16_384, "columns"),
        (characters, 32_767, "characters in a cell"),
    ):
        if count > most:
            raise InputError(f"A workbook holds at most {most:,} {what}. Export to CSV instead.")


def write_workbook(file: BinaryIO, rows: Iterable[Sequence[Cell | Formatted]]) -> None:
    """Write one sheet, whose first row is the header."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet()
        bold = book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        styles: dict[str, object] = {}
        widths: dict[int, int] = {}
        for at, row in enumerate(rows):
            check_fits(at + 1, len(row))
            for position, cell in enumerate(row):
                if isinstance(cell, str):
                    if cell and sheet.write_string(at, position, cell, None if at else bold):
                        check_fits(at + 1, len(row), len(cell))
                elif isinstance(cell, Formatted):
                    code = cell.number_format
                    if code not in styles:
                        styles[code] = book.add_format({"num_format": code})
                    sheet.write_number(at, position, cell.value, styles[code])
                    widths[position] = max(widths.get(position, 9), len(code) + 1)
                elif cell is not None and math.isfinite(cell):
                    sheet.write_number(at, position, cell)
        for position, width in widths.items():  # a date that does not fit shows as ####
            sheet.set_column(position, position, width)
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(str(error)) from None
