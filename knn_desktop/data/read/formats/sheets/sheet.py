"""A sheet is held as text. Only its filled rows are kept, so a far-away cell costs nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import islice, pairwise

from knn_desktop.data.cells.grid import CELL_END, ROW_END, join_row
from knn_desktop.data.limits import MAX_COLUMNS, MAX_FEATURES, MAX_ROWS, check_bytes, check_rows
from knn_desktop.data.notes import Note, quoted
from knn_desktop.data.parse.clocks import HOURS_FIRST, clock_unit
from knn_desktop.data.parse.numerals import is_plain
from knn_desktop.data.read.formats.expansion import MAX_CELLS, check_expansion
from knn_desktop.data.read.formats.sheets.number_formats import number, percentage
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted, listed

MOST_COLUMNS = 16_384

# Up to this many cells, beyond this many empty rows or columns, are not part of the table.
_MOST_STRAYS = 20
_ROW_GAP = 1_000
_COLUMN_GAP = 100
_SEPARATOR = CELL_END.decode()


def address(row: int, column: int) -> str:
    """Return a cell's address, such as B3. The row and the column count from 0."""
    letters = ""
    while column >= 0:
        letters = chr(ord("A") + column % 26) + letters
        column = column // 26 - 1
    return f"{letters}{row + 1}"


@dataclass(eq=False)
class Sheet:
    """Rows and columns count from 0."""

    name: str
    mark: str  # the decimal mark that its numbers are spelled with
    stored_bytes: int  # the unpacked size of the file, which bounds the text that it may stand for
    is_hidden: bool = False
    rows: dict[int, bytes] = field(default_factory=dict)  # each from column A to its last cell
    merges: list[tuple[int, int, int]] = field(default_factory=list)  # first row, last row, column
    percent_columns: set[int] = field(default_factory=set)
    short_times: dict[int, list[int]] = field(default_factory=dict)  # by column, rows of h:mm
    uncalculated: list[tuple[int, int]] = field(default_factory=list)  # formulas with no value
    size: int = 0

    def add(self, row: int, cells: list[str], times: int = 1) -> None:
        """Set a row, or several equal rows."""
        if text := _joined(cells):
            check_rows(row + times - 1_000)  # allowing for titles
            self._grow((len(text) + 1) * times)
            for at in range(row, row + times):
                self.rows[at] = text

    def mark_number(self, row: int, column: int, text: str) -> None:
        """Record a stored number whose spelling has to agree with the rest of its column."""
        if text.endswith("%"):
            self.percent_columns.add(column)
        elif len(text) <= len("hh:mm") and ":" in text:
            self.short_times.setdefault(column, []).append(row)

    def check_row(self, characters: int) -> None:
        """Refuse a row of repeated text before it is put together."""
        check_expansion(self.size + characters, self.stored_bytes)

    def _grow(self, size: int) -> None:
        self.size += size
        check_expansion(self.size, self.stored_bytes)
        check_bytes(self.size)

    def cells(self, row: int) -> list[str]:
        return self.rows[row].decode().split(_SEPARATOR)

    def table_size(self) -> float:
        """Estimate how many cells stand in rows of two or more. Prose has few."""
        filled = [sum(map(bool, self.cells(row))) for row in islice(self.rows, 100)]
        return sum(count for count in filled if count > 1) * len(self.rows) / max(len(filled), 1)

    def finish(self) -> list[Note]:
        """Make the cells ready to be read as a table, and say what is missing from it."""
        self.rows = dict(sorted(self.rows.items()))
        self._settle_times()
        strays = [*self._cut_far_rows(), *self._cut_far_columns()]
        self._fill_merges()
        self._unify_percentages()
        notes = []
        if strays:
            places = listed(strays, len(strays))
            text = f"Left out {counted(len(strays), 'cell')} far from the table: {places}."
            notes.append(Note(text, warning=True))
        if count := len(self.uncalculated):
            places = listed([address(*cell) for cell in self.uncalculated[:20]], count)
            text = (
                f"No result is stored for {counted(count, 'formula')}: {places}. Open the "
                "workbook in a spreadsheet, recalculate it and save it, to get the values."
            )
            notes.append(Note(text, warning=True))
        return notes

    def _named_cells(self, row: int, start: int = 0) -> list[str]:
        cells = enumerate(self.cells(row)[start:], start)
        return [f"{address(row, column)} {quoted(text)}" for column, text in cells if text]

    def _cut_far_rows(self) -> list[str]:
        last = list(islice(reversed(self.rows), _MOST_STRAYS + 1))
        found: list[str] = []
        cut = cut_cells = 0
        for count, (row, above) in enumerate(pairwise(last), 1):
            found = self._named_cells(row) + found
            if len(found) > _MOST_STRAYS or 2 * count >= len(self.rows):
                break
            if row - above > _ROW_GAP:
                cut = count
                cut_cells = len(found)
        for row in last[:cut]:
            del self.rows[row]
        return found[len(found) - cut_cells :]

    def _cut_far_columns(self) -> list[str]:
        widest = nlargest(_MOST_STRAYS + 1, self.rows, key=lambda r: self.rows[r].count(CELL_END))
        used = {at for row in widest for at, text in enumerate(self.cells(row)) if text}
        columns = sorted(used)
        for before, after in pairwise(columns):
            if after - before <= _COLUMN_GAP:
                continue
            found = [cell for row in sorted(widest) for cell in self._named_cells(row, after)]
            rows = [row for row in widest if len(self.cells(row)) > after]
            if len(found) <= _MOST_STRAYS and len(rows) < len(self.rows) / 2:
                for row in rows:
                    self.rows[row] = _joined(self.cells(row)[:after])
                return found
        return []

    def _fill_merges(self) -> None:
        """A cell merged over several rows belongs to each of them."""
        waiting = sorted((merge for merge in self.merges if merge[1] > merge[0]), reverse=True)
        active: dict[int, tuple[int, str]] = {}
        for row in self.rows if waiting else ():
            active = {column: merge for column, merge in active.items() if merge[0] >= row}
            if not active and (not waiting or waiting[-1][0] > row):
                continue
            cells = self.cells(row)
            self._grow(sum(len(text) + 1 for _, text in active.values()))
            cells += [""] * (max(active, default=0) + 1 - len(cells))
            for column, (_, text) in active.items():
                cells[column] = text
            while waiting and waiting[-1][0] <= row:
                first, last, column = waiting.pop()
                if first == row and column < len(cells):
                    active[column] = last, cells[column]
            self.rows[row] = _joined(cells)

    def _settle_times(self) -> None:
        """Add the seconds to h:mm wherever its column would make it read as m:ss."""
        texts: dict[int, set[str]] = {column: set() for column in self.short_times}
        for row in self.rows if texts else ():
            for column, text in enumerate(self.cells(row)):
                if column in texts:
                    texts[column].add(text)
        for column, rows in self.short_times.items():
            if clock_unit(texts[column]) != HOURS_FIRST:
                for row in rows:
                    cells = self.cells(row)
                    cells[column] += ":00"
                    self.rows[row] = _joined(cells)

    def _unify_percentages(self) -> None:
        """Where only some of a column's numbers show as percentages, follow the majority."""
        if not self.percent_columns:
            return
        plain: dict[int, list[int]] = {column: [] for column in self.percent_columns}
        percent: dict[int, list[int]] = {column: [] for column in self.percent_columns}
        for row in islice(self.rows, 1, None):  # a number in the first row may be a name
            for column, text in enumerate(self.cells(row)):
                if column in plain and is_plain(text.removesuffix("%"), self.mark):
                    (percent if text.endswith("%") else plain)[column].append(row)
        changes: dict[int, list[int]] = {}
        for column in self.percent_columns:
            for row in min(plain[column], percent[column], key=len):
                changes.setdefault(row, []).append(column)
        for row, columns in changes.items():
            cells = self.cells(row)
            for column in columns:
                value = float(cells[column].removesuffix("%").replace(",", "."))
                if cells[column].endswith("%"):
                    cells[column] = number(float(f"{value / 100:.15g}"), self.mark)
                else:
                    cells[column] = percentage(value, self.mark)
            self.rows[row] = _joined(cells)

    def _left(self) -> int:
        """Count the empty columns that come before the table."""
        rows = filter(None, self.rows.values())
        return min((len(text) - len(text.lstrip(CELL_END)) for text in rows), default=0)

    def percent_positions(self) -> set[int]:
        left = self._left() if self.percent_columns else 0
        return {column - left for column in self.percent_columns}

    def lines(self) -> Iterator[bytes]:
        """Yield every row from the sheet's first, so that messages give its own row numbers."""
        rows = {row: text for row, text in self.rows.items() if text}
        left = self._left()
        self.rows = {}  # each row is freed once it is handed over
        gaps = max((text.count(CELL_END) for text in rows.values()), default=0)
        if gaps - left >= MAX_COLUMNS or len(rows) * (gaps + 1 - left) > MAX_CELLS:
            raise InputError(
                f"The sheet spans {len(rows):,} rows and {gaps + 1 - left:,} columns; the limits "
                f"are {MAX_FEATURES:,} features and {MAX_CELLS // 10**6} million cells. "
                "Look for a stray cell far from the table, or save the table as CSV."
            )
        done = 0
        for row in list(rows):
            text = rows.pop(row)
            padding = CELL_END * (gaps - text.count(CELL_END))
            yield ROW_END * (row - done) + text[left:] + padding + ROW_END
            done = row + 1


def _joined(cells: list[str]) -> bytes:
    """Join a row's cells, without the empty ones at its end. A line break is one line feed."""
    text = _SEPARATOR.join(cells).encode(errors="replace")
    if text.count(CELL_END) >= len(cells) or ROW_END in text or b"\0" in text:
        text = join_row(cells).removesuffix(ROW_END)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.rstrip(CELL_END)


def check_place(row: int, column: int) -> None:
    if not (0 <= row < 2 * MAX_ROWS and 0 <= column < MOST_COLUMNS):
        raise InputError("The workbook has a cell beyond the last row or column of a sheet.")
