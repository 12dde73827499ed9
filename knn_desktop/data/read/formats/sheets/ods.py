"""This module reads OpenDocument sheets. It counts repeated rows and cells before making them."""

import re
from datetime import datetime
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

from knn_desktop.data.cells.grid import BLOCK_BYTES
from knn_desktop.data.parse.clocks import HOURS_FIRST, read_clock
from knn_desktop.data.read.formats.sheets.number_formats import clock, moment, number, percentage
from knn_desktop.data.read.formats.sheets.sheet import Sheet, check_place
from knn_desktop.util.progress import report

_CELLS = ("table:table-cell", "table:covered-table-cell")
_NOT_CONTENT = ("office:annotation", "draw:", "table:shapes", "table:dde-links")
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")


class Ods:
    def __init__(self, archive: ZipFile, mark: str, stored_bytes: int) -> None:
        reader = _Reader(mark, stored_bytes)
        parser = ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = reader.start
        parser.EndElementHandler = reader.end
        parser.CharacterDataHandler = reader.characters
        member = archive.getinfo("content.xml")
        with archive.open(member) as part:
            while data := part.read(BLOCK_BYTES // 4):
                report(part.tell() / member.file_size)
                parser.Parse(data)
        parser.Parse(b"", True)
        self._sheets = {sheet.name: sheet for sheet in reader.sheets}
        self.names = list(self._sheets)

    def sheet(self, name: str) -> Sheet:
        report(1)  # Every sheet was read when the file was opened.
        return self._sheets[name]


class _Reader:
    def __init__(self, mark: str, stored_bytes: int) -> None:
        self.mark = mark
        self.stored_bytes = stored_bytes
        self.sheets: list[Sheet] = []
        self.style = ""
        self.hidden_styles: set[str] = set()
        self.row = self.column = self.times = 0
        self.cells: list[str] = []
        self.clocks: list[tuple[int, str]] = []  # the row's stored times, with their columns
        self.row_size = 0
        self.cell: dict[str, str] = {}  # the attributes of the cell being read
        self.text: list[str] = []
        self.paragraphs = 0
        self.in_paragraph = False
        self.skipped_depth = 0  # how far inside a comment or a drawing

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self.skipped_depth or tag.startswith(_NOT_CONTENT):
            self.skipped_depth += 1
        elif tag in _CELLS:
            self.cell = attributes
            self.text = []
            self.paragraphs = 0
        elif tag == "text:p":
            if self.paragraphs:
                self.text.append("\n")
            self.paragraphs += 1
            self.in_paragraph = True
        elif tag == "table:table-row":
            self.times = _count(attributes, "table:number-rows-repeated")
            self.cells = []
            self.clocks = []
            self.column = 0
            self.row_size = 0
        elif tag == "text:s":
            self.text.append(" " * min(_count(attributes, "text:c"), 100))
        elif tag in ("text:tab", "text:line-break"):
            self.text.append("\t" if tag == "text:tab" else "\n")
        elif tag == "table:table":
            is_hidden = attributes.get("table:style-name") in self.hidden_styles
            name = attributes.get("table:name", str(len(self.sheets) + 1))
            # All the sheets are kept at once, so they share one limit on size.
            size = self.sheets[-1].size if self.sheets else 0
            self.sheets.append(Sheet(name, self.mark, self.stored_bytes, is_hidden, size=size))
            self.row = 0
        elif tag == "style:style":
            self.style = attributes.get("style:name", "")
        elif tag == "style:table-properties" and attributes.get("table:display") == "false":
            self.hidden_styles.add(self.style)

    def characters(self, text: str) -> None:
        if self.in_paragraph and not self.skipped_depth:
            self.text.append(text)

    def end(self, tag: str) -> None:
        if self.skipped_depth:
            self.skipped_depth -= 1
        elif tag == "text:p":
            self.in_paragraph = False
        elif tag in _CELLS:
            self._add_cell(self.sheets[-1])
        elif tag == "table:table-row":
            self.sheets[-1].add(self.row, self.cells, self.times)
            for column, text in self.clocks:
                for row in range(self.row, self.row + self.times):
                    self.sheets[-1].mark_number(row, column, text)
            self.row += self.times

    def _add_cell(self, sheet: Sheet) -> None:
        cell = self.cell
        times = _count(self.cell, "table:number-columns-repeated")
        if text := self._spelled("".join(self.text)):
            check_place(self.row, self.column + times - 1)
            self.row_size += len(text) * times
            sheet.check_row(self.row_size)
            self.cells += [""] * (self.column - len(self.cells)) + [text] * times
            if cell.get("office:value-type") == "percentage":
                sheet.percent_columns.update(range(self.column, self.column + times))
            elif "office:time-value" in cell:
                self.clocks += [(self.column + at, text) for at in range(times)]
            rows = _count(cell, "table:number-rows-spanned")
            if rows > 1:
                sheet.merges.append((self.row, self.row + rows - 1, self.column))
        elif "table:formula" in cell and not self.paragraphs and "office:value-type" not in cell:
            sheet.uncalculated.append((self.row, min(self.column, 20_000)))
        self.column += times

    def _spelled(self, shown: str) -> str:
        cell = self.cell
        if cell.get("calcext:value-type") == "error":
            return shown
        if value := cell.get("office:value"):
            spell = percentage if cell.get("office:value-type") == "percentage" else number
            return spell(float(value), self.mark)
        if value := cell.get("office:date-value"):
            try:
                return moment(datetime.fromisoformat(value))
            except ValueError:
                return value
        if value := cell.get("office:boolean-value"):
            return value.upper()
        parts = _DURATION.fullmatch(cell.get("office:time-value", ""))
        if parts:
            days, hours, minutes, seconds = (float(part or 0) for part in parts.groups()[1:])
            seconds += 60 * minutes + 3_600 * hours + 86_400 * days
            return clock(-seconds if parts[1] else seconds, _clock_code(shown, seconds))
        return cell.get("office:string-value") or shown


def _clock_code(shown: str, seconds: float) -> str:
    """Return a format in the style of a time's display, which has no say in its value."""
    code = "hh:mm" if re.match(r"0\d:", shown) else "h:mm"
    if shown.count(":") != 1 or read_clock(shown, HOURS_FIRST) != seconds:
        code += ":ss"
    return f"{code} am/pm" if shown.endswith(("AM", "PM")) else code


def _count(attributes: dict[str, str], name: str) -> int:
    return max(int(attributes[name]), 1) if name in attributes else 1
