"""An .xlsb workbook is sized here before python-calamine reads it.

The library allocates every cell between a sheet's first and last, and a copy of a shared string
for each use. It ends the process if that fails.
"""

from collections.abc import Iterator
from zipfile import ZipFile

from knn_desktop.data.read.formats.expansion import check_expansion
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint

# The numbers of the records, in Microsoft's [MS-XLSB].
_ROW, _SHARED_STRING_CELL, _SHARED_STRING = 0, 7, 19
_FILLED_CELLS = range(2, 12)
_ALWAYS_ALLOWED_CELLS = 10_000_000


def check(archive: ZipFile, stored_bytes: int) -> None:
    parts = {name.lower(): name for name in archive.namelist() if name.lower().endswith(".bin")}
    shared = parts.get("xl/sharedstrings.bin")
    strings = archive.read(shared) if shared else b""
    lengths = [len(body) // 2 for kind, body in _records(strings) if kind == _SHARED_STRING]
    for key, name in parts.items():
        if key.startswith("xl/worksheets/") and "binaryindex" not in key:
            _check_sheet(archive.read(name), lengths, stored_bytes)


def _check_sheet(data: bytes, lengths: list[int], stored_bytes: int) -> None:
    row = characters = 0
    rows, columns = set(), set()
    for kind, body in _records(data):
        if kind == _ROW:
            row = int.from_bytes(body[:4], "little")
            if row % 500 == 0:
                checkpoint()
        elif kind in _FILLED_CELLS:
            rows.add(row)
            columns.add(int.from_bytes(body[:4], "little"))
            if kind == _SHARED_STRING_CELL:
                characters += lengths[int.from_bytes(body[8:12], "little")]
    check_expansion(characters, stored_bytes)
    height, width = (max(used) - min(used) + 1 if used else 0 for used in (rows, columns))
    if height * width > max(_ALWAYS_ALLOWED_CELLS, len(data)):
        raise InputError(
            f"A sheet spans {height:,} rows and {width:,} columns, nearly all empty. Remove the "
            "stray cells far from the table, or save the workbook as .xlsx."
        )


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, at = _number(data, at)
        size, at = _number(data, at)
        yield kind, data[at : at + size]
        at += size


def _number(data: bytes, at: int) -> tuple[int, int]:
    """Return a number of up to four bytes with seven bits in each, and the place after it."""
    number = 0
    for count, byte in enumerate(data[at : at + 4]):
        number |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return number, at + count + 1
    raise ValueError("a record is cut short")
