"""This module tells Excel's and OpenDocument's workbooks apart, and chooses a sheet."""

import io
from collections.abc import Sequence
from typing import Protocol
from zipfile import ZipFile

from knn_desktop.data.cells.grid import in_blocks
from knn_desktop.data.limits import check_bytes
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.formats import orange
from knn_desktop.data.read.formats.binary import named_part, other_parts_note, reporting_damage
from knn_desktop.data.read.formats.sheets.sheet import Sheet
from knn_desktop.data.read.formats.source import FileContent, Source
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import step

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNREADABLE = (
    "The file is not a workbook that can be read: it may be damaged, protected by a password, "
    "or another kind of document."
)


class Workbook(Protocol):
    @property
    def names(self) -> Sequence[str]: ...

    def sheet(self, name: str) -> Sheet: ...


def recognises(content: FileContent) -> bool:
    return content.read(0, len(_OLD_EXCEL)).startswith((_ZIP, _OLD_EXCEL))


def read(content: FileContent) -> Source:
    options = content.options
    mark = options.decimal or "."
    with reporting_damage(_UNREADABLE):
        book = _open(content, mark)
        if options.sheet is None:
            sheet, others = _best_sheet(book)
        else:
            sheet = book.sheet(named_part(options.sheet, book.names, "sheet"))
            others = []
    notes = [other_parts_note(sheet.name, others, "sheet", options)] if others else []
    notes += sheet.finish()
    source = Source(
        in_blocks(sheet.lines()),
        ReadOptions(sheet=sheet.name, decimal=mark),
        line_word="sheet row",
        sheets=tuple(book.names),
        notes=tuple(notes),
        fraction_positions=sheet.percent_positions(),
    )
    return orange.with_declarations(source, options)


def _open(content: FileContent, mark: str) -> Workbook:
    from knn_desktop.data.read.formats.sheets import ods, xls, xlsb, xlsx

    data = content.read(0, content.size)
    if data.startswith(_OLD_EXCEL):
        return xls.Xls(data, mark)
    archive = ZipFile(io.BytesIO(data))
    size = sum(part.file_size for part in archive.infolist())
    check_bytes(size)
    if "content.xml" in archive.namelist():
        return ods.Ods(archive, mark, size)
    if xlsb.BOOK in archive.namelist():
        return xlsb.Xlsb(archive, mark, size)
    return xlsx.Xlsx(archive, mark, size)


def _best_sheet(book: Workbook) -> tuple[Sheet, list[str]]:
    """Choose the first visible sheet with a table, unless another is over three times its size.

    The names of the other sheets that are not empty come with it, the fullest first.
    """
    sheets: list[Sheet] = []
    for at, name in enumerate(book.names):
        with step(at, len(book.names)):
            sheets.append(book.sheet(name))
    sheets = [sheet for sheet in sheets if sheet.rows]
    if not sheets:
        raise InputError("The workbook is empty.")
    sizes = {sheet.name: sheet.table_size() for sheet in sheets}
    shown = [sheet for sheet in sheets if not sheet.is_hidden and sizes[sheet.name]] or sheets
    largest = max(sizes[sheet.name] for sheet in shown)
    best = next(sheet for sheet in shown if sizes[sheet.name] >= largest / 3)
    return best, sorted(sizes.keys() - {best.name}, key=lambda name: (-sizes[name], name))
