"""Excel and OpenDocument workbooks."""

import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from knn_desktop.data.cells.grid import BLOCK_BYTES, in_blocks
from knn_desktop.data.limits import check_bytes
from knn_desktop.data.names import name_key
from knn_desktop.data.notes import Fix, Note, quoted
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.read.formats.source import FileContent, Source
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import Progress
from knn_desktop.util.text import listed

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNREADABLE = (
    "The file is not a workbook that can be read: it may be damaged, protected by a password, "
    "or another kind of archive."
)
_TOO_WIDE = (
    "A sheet spans more than the limit of 100 million cells. "
    "Look for a stray cell far from the table, or save the table as CSV."
)
_ERROR_CELL = re.compile(rb' t="e"(?=[ >/])(?![^<>]*<)')


def recognises(content: FileContent) -> bool:
    return content.read(0, len(_OLD_EXCEL)).startswith((_ZIP, _OLD_EXCEL))


def read(content: FileContent) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    options, data = content.options, content.read(0, content.size)
    try:
        if data.startswith(_ZIP):
            data = _with_errors_as_text(data, content.progress)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if options.sheet is None:
            sheet, others = _best_sheet(book, names, content)
        else:
            sheet, others = book.get_sheet_by_name(_named_sheet(options.sheet, names)), []
    except (CalamineError, BadZipFile, RuntimeError, EOFError, zlib.error) as error:
        raise InputError(_TOO_WIDE if "Cell limit" in str(error) else _UNREADABLE) from None
    notes = []
    if others:
        text = (
            f"Read the sheet {quoted(sheet.name)}. "
            f"The workbook also has {listed(map(quoted, others), len(others))}."
        )
        fix = Fix(f"Read {quoted(others[0])}", replace(options, sheet=others[0]))
        notes.append(Note(text, fix=fix))
    mark = options.decimal or "."
    return Source(
        in_blocks(_rows(sheet, mark, content)),
        ReadOptions(sheet=sheet.name, decimal=mark),
        line_word="sheet row",
        sheets=tuple(names),
        notes=tuple(notes),
    )


def _with_errors_as_text(data: bytes, progress: Progress) -> bytes:
    """Check the unpacked size, and retype cells like #DIV/0!, which calamine would leave empty."""
    archive = ZipFile(io.BytesIO(data))
    check_bytes(sum(part.file_size for part in archive.infolist()))

    def pieces(name: str) -> Iterator[bytes]:
        rest = b""
        with archive.open(name) as part:
            while piece := part.read(BLOCK_BYTES):
                progress(0)
                whole, opening, tag = (rest + piece).rpartition(b"<")
                yield whole
                rest = opening + tag
        yield rest

    sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
    if not any(_ERROR_CELL.search(piece) for name in sheets for piece in pieces(name)):
        return data
    with ZipFile(retyped := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            with copy.open(name, "w") as part:
                for piece in pieces(name):
                    part.write(_ERROR_CELL.sub(b' t="str"', piece) if name in sheets else piece)
    return retyped.getvalue()


def _named_sheet(wanted: str, names: list[str]) -> str:
    """A sheet by its name, or by its number from 1."""
    numbers = {str(number): name for number, name in enumerate(names, 1)}
    loose = numbers | {name_key(name): name for name in names}
    if found := wanted if wanted in names else loose.get(name_key(wanted)):
        return found
    sheets = listed(map(quoted, names), len(names))
    raise InputError(f"The workbook has no sheet {quoted(wanted)}. Its sheets are {sheets}.")


def _best_sheet(
    book: "CalamineWorkbook", names: list[str], content: FileContent
) -> tuple["CalamineSheet", list[str]]:
    """The first sheet in view that holds a table, unless it is slight beside another one.

    The other sheets that are not empty come with it, the fullest first.
    """
    from python_calamine import SheetVisibleEnum

    hidden = {s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible}
    sheets = []
    for name in names:
        content.progress(0)
        if (sheet := book.get_sheet_by_name(name)).height:
            sheets.append(sheet)
    if not sheets:
        raise InputError("The workbook is empty.")
    sizes = {sheet.name: _table_size(sheet) for sheet in sheets}
    shown = [s for s in sheets if s.name not in hidden and sizes[s.name]] or sheets
    largest = max(sizes[sheet.name] for sheet in shown)
    best = next(sheet for sheet in shown if sizes[sheet.name] >= largest / 3)
    return best, sorted(sizes.keys() - {best.name}, key=lambda name: (-sizes[name], name))


def _table_size(sheet: "CalamineSheet") -> float:
    """About how many cells stand in rows of two or more. Prose has few."""
    filled = [sum(cell != "" for cell in row) for row in sheet.to_python(nrows=100)]
    return sum(count for count in filled if count > 1) * sheet.height / len(filled)


def _rows(sheet: "CalamineSheet", mark: str, content: FileContent) -> Iterator[list[str]]:
    """Every row from the sheet's first, so that messages give its own row numbers."""
    if sheet.start is None:
        return
    top, left = sheet.start
    yield from [[]] * top
    # A cell merged down a column belongs to each of its rows.
    merges: dict[int, list[tuple[int, int]]] = {}
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and 0 <= column - left < sheet.width:
            merges.setdefault(first, []).append((column - left, last))
    merged: list[tuple[int, int, str]] = []
    for number, row in enumerate(islice(sheet.iter_rows(), top, None), top):
        if number % 500 == 0:
            content.progress((number - top) / sheet.height)
        cells = [_spell(cell, mark) for cell in row]
        merged = [merge for merge in merged if merge[1] >= number]
        merged += [(at, last, cells[at]) for at, last in merges.get(number, ())]
        for at, _, text in merged:
            cells[at] = text
        yield cells


def _spell(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return short_number(cell).replace(".", mark)
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)
