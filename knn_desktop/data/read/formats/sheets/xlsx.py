"""Excel's .xlsx and .xlsm are read a piece at a time.

python-calamine hides number formats and formulas, and allocates every cell between a sheet's first
and last. Here the usual forms of a cell are matched by a pattern, which is about as quick, and any
other form goes to the XML parser.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache, cached_property
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from knn_desktop.data.cells.grid import BLOCK_BYTES
from knn_desktop.data.read.formats.sheets.number_formats import BUILT_IN, moment, speller
from knn_desktop.data.read.formats.sheets.package import Package
from knn_desktop.data.read.formats.sheets.sheet import Sheet, check_place
from knn_desktop.util.progress import checkpoint, report

_LONGEST_ROW = 32 * BLOCK_BYTES
_PREFIX = re.compile(r"<(\w+:)worksheet\b")
_ROW = re.compile(r"<row(?=[\s/>])([^<>]*)>")
_CELL = re.compile(
    r'<c(?=[\s/>])(?: r="([A-Z]{1,3})\d+")?([^<>]*+)>(?:(?<=/>)'
    r"|(?:(<f)[^<>]*+>(?:(?<=/>)|[^<]*+</f>))?<v>([^<&]*+)</v></c>"
    r"|<is><t>([^<&_]*+)</t></is></c>"
    r"|((?>(?:[^<]++|<(?!/?c[\s/>]))*))</c\s*>)"
)
_ATTRIBUTE = re.compile(r"""(?<!\S)([rst])\s*=\s*["']([^"']*)""")
_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d+)")
_MERGE = re.compile(r"""<mergeCell\s+ref=["']([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)""")
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")


class Xlsx:
    def __init__(self, archive: ZipFile, mark: str, stored_bytes: int) -> None:
        self._package = package = Package(archive)
        self._mark = mark
        self._stored_bytes = stored_bytes
        main = package.parts("").get("officeDocument", "xl/workbook.xml")
        book = package.tree(main)
        self._parts = package.parts(main)
        paths = package.worksheets(main)
        self._sheets: dict[str, tuple[str, bool]] = {}
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            key = next((value for name, value in sheet.items() if name.endswith("}id")), "")
            if key in paths:
                is_hidden = sheet.get("state", "visible") != "visible"
                self._sheets[sheet.attrib["name"]] = paths[key], is_hidden
        self.names = list(self._sheets)
        self._from_1904 = _is_set(book, "workbookPr", "date1904")
        self._is_uncalculated = _is_set(book, "calcPr", "fullCalcOnLoad")

    @cached_property
    def _strings(self) -> list[str]:
        strings: list[str] = []
        path = self._parts.get("sharedStrings", "xl/sharedStrings.xml")
        with self._package.archive.open(self._package.member(path)) as part:
            for _, element in iterparse(part):
                if element.tag.rpartition("}")[2] == "si":
                    strings.append(_string(element))
                    element.clear()
                    if len(strings) % 10_000 == 0:
                        checkpoint()
        return strings

    @cached_property
    def _formats(self) -> dict[str, str]:
        """Return the number format of each style."""
        if "styles" not in self._parts:
            return {}
        styles = self._package.tree(self._parts["styles"])
        codes = {str(key): code for key, code in BUILT_IN.items()}
        for own in styles.iterfind("{*}numFmts/{*}numFmt"):
            codes[own.get("numFmtId", "")] = own.get("formatCode", "")
        used = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(at): codes.get(style.get("numFmtId", ""), "") for at, style in used}

    def _reader(self, kind: str, style: str) -> Callable[[str], str]:
        """Return the function that turns the stored value of such a cell into its text."""
        if kind == "s":
            return lambda value: self._strings[int(value)]
        if kind == "b":
            return lambda value: "FALSE" if value in ("0", "false") else "TRUE"
        if kind == "d":
            return lambda value: moment(datetime.fromisoformat(value)) if "-" in value else value
        if kind != "n":
            return _unescaped
        spell = speller(self._formats.get(style, ""), self._mark, self._from_1904)

        def read(value: str) -> str:
            try:
                return spell(float(value))
            except ValueError:
                return value

        return read

    def sheet(self, name: str) -> Sheet:
        path, is_hidden = self._sheets[name]
        sheet = Sheet(name, self._mark, self._stored_bytes, is_hidden)
        readers: dict[str, tuple[Callable[[str], str], str]] = {}
        zeros: list[tuple[int, int]] | None = [] if self._is_uncalculated else None
        row = -1
        for piece in self._pieces(path):
            parts = _ROW.split(piece)
            for opening, body in zip(parts[1::2], parts[2::2], strict=True):
                row = int(dict(_ATTRIBUTE.findall(opening)).get("r", row + 2)) - 1
                cells = sheet.cells(row) if row in sheet.rows else []
                column = -1
                for letters, attributes, formula, value, text, other in _CELL.findall(body):
                    if (known := readers.get(attributes)) is None:
                        found = dict(_ATTRIBUTE.findall(attributes))
                        kind = found.get("t", "n")
                        known = self._reader(kind, found.get("s", "0")), kind
                        if place := _ADDRESS.match(found.get("r", "")):
                            letters = place[1].upper()
                        else:
                            readers[attributes] = known
                    column = _column(letters) if letters else column + 1
                    if other:
                        formula, value, text = _unusual_cell(other)
                    if formula:
                        if not value and not text and known[1] != "str":
                            sheet.uncalculated.append((row, column))
                        elif value != "0":
                            zeros = None
                        elif zeros is not None:
                            zeros.append((row, column))
                    if value:
                        text = known[0](value)
                    if not text:
                        continue
                    if (text[-1] == "%" or ":" in text) and known[1] == "n":
                        sheet.mark_number(row, column, text)
                    if column == len(cells):
                        cells.append(text)
                    else:
                        check_place(row, column)
                        cells += [""] * (column + 1 - len(cells))
                        cells[column] = text
                if cells:
                    check_place(row, len(cells) - 1)
                    sheet.check_row(sum(map(len, cells)))
                    sheet.add(row, cells)
            sheet.merges += [
                (int(first) - 1, int(last) - 1, _column(letters))
                for letters, first, last in _MERGE.findall(piece)
            ]
        # Programs that cannot calculate store 0 for every formula, and ask Excel to recalculate.
        sheet.uncalculated += zeros or []
        return sheet

    def _pieces(self, path: str) -> Iterator[str]:
        """Yield a sheet's XML in pieces of whole rows, without any prefix on its tags."""
        member = self._package.member(path)
        with self._package.archive.open(member) as part:
            data = part.read(BLOCK_BYTES)
            is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            decoder = codecs.getincrementaldecoder("utf-16" if is_wide else "utf-8")("replace")
            text = decoder.decode(data)
            prefix = _PREFIX.search(text, 0, 4_000)
            while True:
                report(part.tell() / max(member.file_size, 1))
                if prefix:
                    text = text.replace(f"<{prefix[1]}", "<").replace(f"</{prefix[1]}", "</")
                if not (data := part.read(BLOCK_BYTES)):
                    break
                if len(text) > _LONGEST_ROW:
                    raise ValueError("a row has no end")
                cut = max(text.rfind("<row "), text.rfind("<row>"), 0)
                yield text[:cut]
                text = text[cut:] + decoder.decode(data)
        if "</worksheet" not in text[-1_000:] and "<worksheet" not in text[-1_000:]:
            raise ValueError("the sheet has no end")
        yield text


def _is_set(book: Element, tag: str, attribute: str) -> bool:
    return any(found.get(attribute) in ("1", "true") for found in book.iterfind("{*}" + tag))


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters))) - 1


def _string(element: Element) -> str:
    """Return plain or styled text, without its phonetic guide."""
    if len(element) == 1 and not len(element[0]):
        text = element[0].text or ""
    else:
        runs = [*element.iterfind("{*}t"), *element.iterfind("{*}r/{*}t")]
        text = "".join(run.text or "" for run in runs)
    return _unescaped(text)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _unusual_cell(xml: str) -> tuple[bool, str, str]:
    """Return whether a cell has a formula, its stored value, and any text of its own."""
    cell = fromstring(f'<c xmlns:x14ac="_" xmlns:xr="_">{xml}</c>')
    inline = cell.find("{*}is")
    text = "" if inline is None else _string(inline)
    return cell.find("{*}f") is not None, (cell.findtext("{*}v") or "").strip(), text
