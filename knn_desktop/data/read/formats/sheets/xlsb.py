"""Excel's .xlsb is read record by record, as Microsoft's [MS-XLSB] describes it.

python-calamine hides its number formats, errors and merged cells, and allocates every cell between
a sheet's first and last.
"""

from collections.abc import Iterator
from enum import IntEnum
from struct import pack, unpack, unpack_from
from zipfile import ZipFile

from knn_desktop.data.read.formats.sheets.number_formats import BUILT_IN, speller
from knn_desktop.data.read.formats.sheets.package import Package
from knn_desktop.data.read.formats.sheets.sheet import Sheet, check_place
from knn_desktop.util.progress import checkpoint, report

BOOK = "xl/workbook.bin"


class _Record(IntEnum):
    ROW = 0
    BLANK = 1
    SHORT_NUMBER = 2
    ERROR = 3
    BOOLEAN = 4
    NUMBER = 5
    STRING = 6
    SHARED_STRING = 7
    FORMULA_STRING = 8
    FORMULA_NUMBER = 9
    FORMULA_BOOLEAN = 10
    FORMULA_ERROR = 11
    SHARED_STRING_ITEM = 19
    NUMBER_FORMAT = 44
    STYLE = 47
    STYLED_STRING = 62
    BOOK_PROPERTIES = 153
    SHEET = 156
    MERGE = 176
    CELL_STYLES_START = 617


_CELLS = {*range(_Record.BLANK, _Record.FORMULA_ERROR + 1), _Record.STYLED_STRING}
_NEXT_CELLS = range(12, 19)  # These are BLANK to SHARED_STRING again, without their column.
_NO_STRING = 0xFFFFFFFF


class Xlsb:
    def __init__(self, archive: ZipFile, mark: str, stored_bytes: int) -> None:
        self._package = Package(archive)
        self._mark = mark
        self._stored_bytes = stored_bytes
        self._sheets: dict[str, tuple[str, bool]] = {}
        paths = self._package.worksheets(BOOK)
        from_1904 = False
        for kind, body, _ in self._records(BOOK):
            if kind == _Record.BOOK_PROPERTIES:
                from_1904 = bool(body[0] & 1)
            elif kind == _Record.SHEET:
                key, after = _string(body, 8)
                if key in paths:
                    self._sheets[_string(body, after)[0]] = paths[key], bool(body[0])
        self.names = list(self._sheets)
        parts = self._package.parts(BOOK)
        self._strings = self._shared_strings(parts.get("sharedStrings"))
        codes = self._formats(parts.get("styles"))
        self._spellers = {at: speller(code, mark, from_1904) for at, code in enumerate(codes)}
        self._general = speller("", mark)

    def _records(self, path: str | None) -> Iterator[tuple[int, bytes, float]]:
        """Yield the kind and body of each record, and the share of the part that has been read."""
        data = self._package.read(path) if path else b""
        at = 0
        while at < len(data):
            kind, at = _variable_number(data, at)
            size, at = _variable_number(data, at)
            at += size
            if at > len(data):
                raise ValueError("a record is cut short")
            yield kind, data[at - size : at], at / len(data)

    def _shared_strings(self, path: str | None) -> list[str]:
        strings: list[str] = []
        for kind, body, _ in self._records(path):
            if kind == _Record.SHARED_STRING_ITEM:
                strings.append(_string(body, 1)[0])
                if len(strings) % 10_000 == 0:
                    checkpoint()
        return strings

    def _formats(self, path: str | None) -> list[str]:
        """Return the number format of each of the cells' styles."""
        codes = dict(BUILT_IN)
        used: list[int] = []
        for kind, body, _ in self._records(path):
            if kind == _Record.NUMBER_FORMAT:
                codes[unpack_from("<H", body)[0]] = _string(body, 2)[0]
            elif kind == _Record.CELL_STYLES_START:
                used.clear()  # The named styles come first, in records of the same kind.
            elif kind == _Record.STYLE:
                used.append(unpack_from("<H", body, 2)[0])
        return [codes.get(key, "") for key in used]

    def sheet(self, name: str) -> Sheet:
        path, is_hidden = self._sheets[name]
        sheet = Sheet(name, self._mark, self._stored_bytes, is_hidden)
        cells: list[str] = []
        row = 0
        column = -1
        for kind, body, share in self._records(path):
            if kind in _CELLS:
                column = unpack_from("<I", body)[0]
                value = self._value(kind, body[4:])
            elif kind in _NEXT_CELLS:
                column += 1
                value = self._value(kind - _NEXT_CELLS.start + _Record.BLANK, body)
            else:
                value = ""
                if kind == _Record.ROW:
                    _add_row(sheet, row, cells)
                    cells = []
                    row = unpack_from("<I", body)[0]
                    column = -1
                    if row % 500 == 0:
                        report(share)
                elif kind == _Record.MERGE:
                    sheet.merges.append(unpack_from("<III", body))
            if not isinstance(value, str):
                number, style = value
                value = self._spellers.get(style, self._general)(number)
                sheet.mark_number(row, column, value)
            if value:
                check_place(row, column)
                cells += [""] * (column + 1 - len(cells))
                cells[column] = value
        _add_row(sheet, row, cells)
        return sheet

    def _value(self, kind: int, body: bytes) -> str | tuple[float, int]:
        """Return a cell's text, or its number and style. The body starts with the style."""
        style = int.from_bytes(body[:3], "little")
        match kind:
            case _Record.SHORT_NUMBER:
                return _short_number(unpack_from("<i", body, 4)[0]), style
            case _Record.NUMBER | _Record.FORMULA_NUMBER:
                return unpack_from("<d", body, 4)[0], style
            case _Record.SHARED_STRING:
                index: int = unpack_from("<I", body, 4)[0]
                return self._strings[index]
            case _Record.STRING | _Record.FORMULA_STRING:
                return _string(body, 4)[0]
            case _Record.STYLED_STRING:
                return _string(body, 5)[0]
            case _Record.BOOLEAN | _Record.FORMULA_BOOLEAN:
                return "TRUE" if body[4] else "FALSE"
            case _Record.ERROR | _Record.FORMULA_ERROR:
                from xlrd import error_text_from_code  # The codes are those of .xls.

                return str(error_text_from_code.get(body[4], "#N/A"))
        return ""


def _add_row(sheet: Sheet, row: int, cells: list[str]) -> None:
    sheet.check_row(sum(map(len, cells)))
    sheet.add(row, cells)


def _short_number(bits: int) -> float:
    """The top 30 bits are an integer or the start of a float. The lowest bit divides it by 100."""
    number: float = bits >> 2 if bits & 2 else unpack("<d", pack("<ii", 0, bits & ~3))[0]
    return number / 100 if bits & 1 else float(number)


def _string(body: bytes, at: int) -> tuple[str, int]:
    """Return the string at this place, and the place after it."""
    length = unpack_from("<I", body, at)[0]
    end = at + 4 + (0 if length == _NO_STRING else 2 * length)
    return body[at + 4 : end].decode("utf-16-le", "replace"), end


def _variable_number(data: bytes, at: int) -> tuple[int, int]:
    """Return a number of up to four bytes with seven bits in each, and the place after it."""
    if data[at] < 0x80:
        return data[at], at + 1
    number = 0
    for count, byte in enumerate(data[at : at + 4]):
        number |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return number, at + count + 1
    raise ValueError("a record is cut short")
