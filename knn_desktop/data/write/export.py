"""Writing rows to CSV or to a workbook. Text stays text: no cell can run as a formula."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MappingProxyType
from typing import BinaryIO, TextIO

from knn_desktop.data.cells.grid import trim
from knn_desktop.data.names import unique_names
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.numerals import is_numeral, is_plain, short_number
from knn_desktop.data.table.table import Column, Table
from knn_desktop.data.write.atomic import replacing
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import Progress, no_progress

Cell = str | float | int | None

_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS, _EXCEL_DIGITS = 1_048_576, 16_384, 32_767, 15
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.,]*\s*\Z))")  # not a lone sign or a plain number
_ZERO_PADDED = re.compile(r"[-+]?0\d")


@dataclass(frozen=True)
class _Csv:
    guard: bool
    delimiter: str
    decimal: str

    def spell(self, cell: Cell) -> str:
        if isinstance(cell, str):
            is_risky = self.guard and _FORMULA.match(cell)
            return f"'{cell}" if is_risky and not is_numeral(trim(cell)) else cell
        if cell is None or math.isnan(cell):
            return ""
        return (
            short_number(cell).replace(".", self.decimal) if isinstance(cell, float) else str(cell)
        )

    def write(self, stream: TextIO, rows: Iterable[Sequence[Cell]]) -> None:
        # The writer quotes whichever of \r and \n its line ending has, and cells may hold either.
        line = io.StringIO()
        writer = csv.writer(line, delimiter=self.delimiter, lineterminator="\r\n")
        for row in rows:
            writer.writerow(map(self.spell, row))
            stream.write(line.getvalue()[:-2] + "\n")
            line.seek(0)
            line.truncate()


def write_table(
    path: Path | TextIO,
    table: Table,
    *,
    extra: Mapping[str, Sequence[Cell]] = MappingProxyType({}),
    rows: Ints | None = None,
    guard: bool = True,
    bom: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Write the cells as the file spelled them, then `extra`, with a value per written row."""
    header = [column.heading if table.has_header else column.name for column in table.columns]
    header += unique_names(extra, header)
    chosen: Sequence[int] = range(table.rows) if rows is None else rows.tolist()
    as_numbers = _is_workbook(path)

    def lines() -> Iterator[list[Cell]]:
        for at, (row, texts) in enumerate(zip(chosen, table.spelled_rows(chosen), strict=True)):
            cells = (
                [_typed(text, c, row) for text, c in zip(texts, table.columns, strict=True)]
                if as_numbers
                else texts
            )
            yield [*cells, *(values[at] for values in extra.values())]

    delimiter = (table.reading.delimiter or ",").replace(" ", "\t")
    if isinstance(path, Path) and path.suffix.lower() in (".tsv", ".tab"):
        delimiter = "\t"
    decimal = table.reading.decimal or "."
    write_rows(
        path,
        header,
        lines(),
        guard=guard,
        bom=bom,
        delimiter=delimiter,
        decimal=decimal,
        progress=progress,
        total=len(chosen),
    )


def _typed(text: str, column: Column, row: int) -> Cell:
    """A number where a spreadsheet would lose nothing of the cell, and otherwise its text."""
    if column.kind is ColumnKind.NUMBER and is_plain(
        number := trim(text), column.rules.number.decimal
    ):
        is_long_id = number.isdigit() and len(number) > _EXCEL_DIGITS
        if not (is_long_id or _ZERO_PADDED.match(number) or math.isnan(column.values[row])):
            return float(column.values[row])
    return text


def _is_workbook(path: Path | TextIO) -> bool:
    return isinstance(path, Path) and path.suffix.lower() == ".xlsx"


def write_rows(
    path: Path | TextIO,
    header: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    *,
    guard: bool = True,
    bom: bool = False,
    delimiter: str = ",",
    decimal: str = ".",
    progress: Progress = no_progress,
    total: int = 0,
) -> None:
    """Write a workbook if the name ends in .xlsx, and otherwise CSV. `total` is for progress."""
    form = _Csv(guard, delimiter, decimal)

    def lines() -> Iterator[Sequence[Cell]]:
        yield header
        stride = 5_000 // (len(header) + 1) + 1
        for done, row in enumerate(rows):
            if done % stride == 0:
                progress(done / total if total else 0)
            yield row

    if not isinstance(path, Path):
        if bom:
            path.write("\ufeff")
        form.write(path, lines())
        return
    if path.suffix.lower() in (".xls", ".ods", ".xlsm", ".json", ".knn"):
        raise InputError(f"Cannot write {path.suffix} files. Choose .xlsx or .csv.")
    with replacing(path) as file:
        if _is_workbook(path):
            _check_fits_excel(total + 1, len(header))
            _write_workbook(file, lines())
        else:
            stream = io.TextIOWrapper(file, "utf-8-sig" if bom else "utf-8", "replace", newline="")
            form.write(stream, lines())
            stream.detach()


def _check_fits_excel(rows: int, columns: int, characters: int = 0) -> None:
    for count, most, what in (
        (rows, _EXCEL_ROWS, "rows"),
        (columns, _EXCEL_COLUMNS, "columns"),
        (characters, _EXCEL_CHARACTERS, "characters in a cell"),
    ):
        if count > most:
            raise InputError(f"A workbook holds at most {most:,} {what}. Export to CSV instead.")


def _write_workbook(file: BinaryIO, rows: Iterable[Sequence[Cell]]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for at, row in enumerate(rows):
            _check_fits_excel(at + 1, len(row))
            for position, cell in enumerate(row):
                if isinstance(cell, str):
                    if cell and sheet.write_string(at, position, cell, None if at else bold):
                        _check_fits_excel(at + 1, len(row), len(cell))
                elif cell is not None and math.isfinite(cell):
                    sheet.write_number(at, position, cell)
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(str(error)) from None
