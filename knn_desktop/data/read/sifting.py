"""Sifting sorts a file's lines into rows of the table and everything else, which is reported."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from knn_desktop.data.cells.grid import (
    CELL_END,
    ROW_END,
    Block,
    CellGrid,
    Item,
    join_row,
    split_row,
    streamed,
)
from knn_desktop.data.limits import check_rows
from knn_desktop.data.notes import Note
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.closing_rows import MOST_CLOSING_ROWS
from knn_desktop.data.read.formats.source import Source
from knn_desktop.data.read.header import TrainingHints
from knn_desktop.data.read.layout import Layout, extent, filled, find_layout, is_comment, padded
from knn_desktop.data.read.row_fit import Row, RowTest, is_measure, is_word
from knn_desktop.data.read.skipped import Skip, Skipped
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.errors import InputError

_HEAD_ROWS = 500
_HEAD_CELLS = 100_000
_PROSE = re.compile(r": |( \S+){3}")


@dataclass(frozen=True)
class Sifted:
    grid: CellGrid
    layout: Layout
    lines: Ints  # (rows,) the number of each row's line
    skipped: Skipped
    not_data: dict[int, str]  # by line: why a row that holds a line's place has no values
    notes: tuple[Note, ...]


def sift(
    source: Source, options: ReadOptions, hints: TrainingHints | None, most_rows: int | None
) -> Sifted:
    if source.declared and all(head.values for head in source.declared):
        source = _with_empty_cells(source)
    skipped = (source.reading if source.declared else options).skip_rows or 0
    lines_skipped, above, blocks = _after(skipped, source.blocks)
    first = Block.of(next(blocks, b""))
    count = int(np.searchsorted(first.widths().cumsum(), _HEAD_CELLS))
    head_rows = min(first.rows, _HEAD_ROWS, count + 3)
    head: list[Row] = [split_row(first.row(at)) for at in range(head_rows)]
    if source.declared:
        layout = Layout(0, 0, len(source.declared), tuple(c.name for c in source.declared))
    else:
        layout = find_layout(head, options, hints)
    if source.declared and options.header_rows is not None:
        raise InputError("The file declares its columns, so the header's rows cannot be chosen.")
    header_starts = [first.row(at)[:8] for at in range(layout.top, layout.start)]
    sieve = _Sieve(layout, head, header_starts, lines_skipped + 1, source, options, bool(hints))
    if not source.declared:  # The preview shows them, and they need no note.
        sieve.skipped.lines |= {line: (Skip.ASKED, row) for line, row in above.items()}
    kept: list[Block] = []
    lines: list[Ints] = []
    rows = 0
    examined = streamed(sieve.examine, chain([first.data], blocks))
    for at, ((block, doubtful), is_last) in enumerate(_with_last(examined)):
        block, numbers = sieve.rows_of(block, doubtful, at == 0, is_last)
        if most_rows is not None and rows + block.rows >= most_rows:
            kept.append(Block.of(block.data[: block.starts[most_rows - rows]]))
            lines.append(numbers[: most_rows - rows])
            break
        if block.rows:
            kept.append(block)
            lines.append(numbers)
            rows += block.rows
            check_rows(rows)
    if sum(map(len, lines)) <= len(sieve.not_data):
        if sieve.skipped.counts[Skip.MALFORMED]:
            raise InputError(
                f"No row fits the header. {sieve.skipped.notes(options)[-1].text} Check the "
                "delimiter and the rows to skip; a comma inside a cell needs quotes around it."
            )
        raise InputError("The file has a header but no rows of data.")
    notes = layout.notes
    if sieve.first_long_cell and source.line_word == "line":
        # Two stray quotes would look the same, and hide the rows between them.
        text = f"Quoted cells run over several lines, starting at line {sieve.first_long_cell}."
        notes += (Note(text),)
    asked = options.skip_rows or 0
    layout = replace(layout, top=layout.top + asked, start=layout.start + asked)
    grid = CellGrid(tuple(kept), layout.width)
    return Sifted(grid, layout, np.concatenate(lines), sieve.skipped, sieve.not_data, notes)


def _with_empty_cells(source: Source) -> Source:
    """Give rows of empty cells to a format that hands over only values."""
    rows = min(head.values.rows for head in source.declared if head.values)
    check_rows(rows)
    gaps = len(source.declared) - 1
    row = CELL_END * gaps + ROW_END if gaps else join_row([" "])
    return replace(source, blocks=iter([row * rows]), reading=replace(source.reading, skip_rows=0))


def _after(count: int, blocks: Iterator[bytes]) -> tuple[int, dict[int, Row], Iterator[bytes]]:
    """Drop the first rows. Return how many lines they took, some of them by line, and the rest."""
    lines = 0
    above = dict[int, Row]()
    for data in blocks:
        *dropped, rest = data.split(ROW_END, count)
        count -= len(dropped)
        for row in dropped:
            if row and len(above) < _HEAD_ROWS:
                above[lines + 1] = split_row(row)
            lines += row.count(b"\n") + 1
        if rest:
            return lines, above, chain([rest], blocks)
    return lines, above, blocks


def _with_last(items: Iterator[Item]) -> Iterator[tuple[Item, bool]]:
    item = next(items)
    for following in items:
        yield item, False
        item = following
    yield item, True


@dataclass
class _Sieve:
    layout: Layout
    head: list[Row]
    header_starts: list[bytes]  # each header row's first few bytes, by which to spot a repeat
    line: int  # the number of the next block's first line
    source: Source
    options: ReadOptions
    keeps_places: bool  # A file of rows to predict keeps a row for a line that cannot be read.
    first_long_cell: int = 0  # the first line with a break inside a cell
    not_data: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        layout = self.layout
        below = self.head[self.layout.start :]
        self.skipped = Skipped(self.source.line_word, layout.width)
        self.body = [row for row in below if len(row) == layout.width and any(row)]
        self.headers = [list(row[: extent(row)]) for row in self.head[layout.top : layout.start]]
        self.used_width = max(map(extent, [layout.headings or (), *self.body]))
        self.last_is_filled = all(row[-1] for row in self.body if filled(row) > 1)
        self.starts_with_measures = 2 * sum(is_measure(r[0]) for r in self.body) > len(self.body)
        self.hashes_are_data = 2 * sum(r[0][:1] == "#" for r in self.body) > len(self.body)
        self.skip_lines = set(self.options.skip_lines)
        self.data_lines = set(self.options.data_lines)

    @cached_property
    def _test(self) -> RowTest:
        """Short rows count too where they outnumber the whole ones."""
        below = [row for row in self.head[self.layout.start :] if 1 < len(row) <= self.layout.width]
        return RowTest(self.body if 2 * len(self.body) > len(below) else below, self.layout.width)

    def rows_of(
        self, block: Block, doubtful: Bools, is_first: bool, is_last: bool
    ) -> tuple[Block, Ints]:
        """Return the block's rows of data, each of the layout's width, and their line numbers."""
        top, start = (self.layout.top, self.layout.start) if is_first else (0, 0)
        lines = self._lines(block, start)
        doubtful[:start] = True
        if self.skip_lines:
            doubtful |= np.isin(lines, list(self.skip_lines))
        end = block.rows
        if is_last and self.keeps_places:
            end = block.data.rstrip(ROW_END + CELL_END + b" ").count(ROW_END)
        # Notes can only start below the last row that is plainly whole.
        closing = block.rows
        if is_last and not doubtful.all():
            closing = max(int(np.flatnonzero(~doubtful)[-1]), block.rows - MOST_CLOSING_ROWS)
        pieces = []
        done = 0
        stays = np.ones(block.rows, np.bool_)
        for at in np.flatnonzero(doubtful).tolist():
            row = split_row(block.row(at))
            line = int(lines[at])
            verdict: Skip | Row | None
            if line in self.skip_lines and at >= start:
                verdict = Skip.ASKED
            elif self.source.declared:
                verdict = self._declared(row, line) if block.row(at) else None
            elif not any(row):
                is_a_row = self.keeps_places and len(row) == self.layout.width and start <= at < end
                verdict = row if is_a_row else None
            elif at < top:
                verdict = Skip.TITLE
            elif at < start:
                verdict = Skip.NAMES if at == top else self._under(row)
            else:
                verdict = self._judge(row, line)
                if verdict is Skip.MALFORMED and at > closing and self._is_prose(row):
                    verdict = Skip.FOOTER
            if verdict is row:
                continue
            pieces.append(block.data[done : block.starts[at]])
            done = block.starts[at + 1]
            if isinstance(verdict, Skip):
                verdict = self._skip(verdict, line, row)
            if verdict:
                pieces.append(join_row(verdict))
            stays[at] = bool(verdict)
        kept = Block.of(b"".join([*pieces, block.data[done:]])) if pieces else block
        return kept, lines[stays]

    def _lines(self, block: Block, start: int) -> Ints:
        """Return the number of the line on which each row starts, and move on past the block."""
        lines = self.line + np.arange(block.rows + 1)
        if self.source.line_word == "line" and b"\n" in block.data:
            breaks = np.flatnonzero(np.frombuffer(block.data, np.uint8) == ord("\n"))
            lines += np.searchsorted(breaks, block.starts)
            long = np.flatnonzero(np.diff(lines[start:]) > 1)
            if len(long) and not self.first_long_cell:
                self.first_long_cell = int(lines[start + long[0]])
        self.line = int(lines[-1])
        return lines[:-1]

    def _under(self, row: Row) -> Skip:
        """Tell a further header row that adds to the names from one that gives units."""
        top_row = padded(self.headers[0], len(row))
        names = zip(self.layout.headings or (), row, top_row, strict=False)
        adds = any(cell and name != first and name.endswith(cell) for name, cell, first in names)
        return Skip.NAMES if adds else Skip.UNITS

    def _skip(self, skip: Skip, line: int, row: Row) -> Row | None:
        """Record the line, and return the row that holds its place, if it needs one."""
        self.skipped.add(line, skip, row)
        is_like_a_row = (
            skip in (Skip.REMARK, Skip.FOOTER) and len(row) > 1 and not row[0].startswith("#")
        )
        if not (self.keeps_places and (skip is Skip.MALFORMED or is_like_a_row)):
            return None
        self.not_data[line] = self.skipped.reason(line, skip, row)
        return [" "] * self.layout.width

    def examine(self, data: bytes) -> tuple[Block, Bools]:
        """Return a block and the few rows that are worth a closer look, without decoding any."""
        block = Block.of(data)
        codes = np.frombuffer(block.data, np.uint8)
        starts, ends = block.starts[:-1], block.starts[1:] - 1
        doubtful: Bools = block.widths() != self.layout.width
        if self.source.declared:
            return block, doubtful | (starts == ends)
        if not self.hashes_are_data:
            doubtful |= codes[starts] == ord("#")
        # Spaces and separators have the lowest codes, so this finds the rows that end in blanks.
        rows = np.arange(block.rows)
        for back in range(1, min(max(self.layout.width, 2), 9)):
            rows = rows[codes.take(ends[rows] - back, mode="wrap") <= ord(" ")]
        doubtful[rows] = True
        for header_start in self.header_starts:
            rows = np.arange(block.rows)
            for ahead, code in enumerate(header_start):
                rows = rows[codes.take(starts[rows] + ahead, mode="clip") == code]
            doubtful[rows] = True
        return block, doubtful

    def _declared(self, row: Row, line: int) -> Skip | Row | None:
        width = self.layout.width
        if len(row) == width:
            return row
        if not any(row):
            return None
        if extent(row) <= width and (len(row) > width or self.source.pads_short_rows):
            return self._to_width(row, line)
        return Skip.MALFORMED

    def _judge(self, row: Row, line: int) -> Skip | Row:
        """Return why the row is skipped, or else the row, made to fit if only its end differs."""
        width = self.layout.width
        is_data = line in self.data_lines
        if not is_data and row[: extent(row)] in self.headers:
            return Skip.HEADER
        if not is_data and self._is_remark(row):
            return Skip.REMARK
        if len(row) == width:
            return row
        # Where the last cell can be blank, a longer row may as well have been shifted.
        if is_data or (extent(row) == width and self.last_is_filled):
            return self._to_width(row, line)
        if self.used_width == len(row) == extent(row):
            return padded(row, width)
        if 1 < len(row) < width:
            fit = self._test.fit(row)
            if not (fit.misfits or fit.outliers):
                return self._to_width(row, line)
        return Skip.MALFORMED

    def _is_prose(self, row: Row) -> bool:
        """Return whether a line of the wrong width is a sentence that its commas have parted."""
        fit = self._test.fit(row)
        has_phrase = any(cell.count(" ") > 1 or ":" in cell for cell in row if is_word(cell))
        return has_phrase and fit.misfits > fit.measures and not fit.labels

    def _to_width(self, row: Row, line: int) -> Row:
        if len(row) < self.layout.width:
            self.skipped.padded.append(line)
        return padded(row, self.layout.width)

    def _is_remark(self, row: Row) -> bool:
        width = self.layout.width
        is_quoted = row[0] in self.source.quoted_hashes and filled(row) > 1
        if row[0].startswith("#") and not self.hashes_are_data and not is_quoted:
            return len(row) != width or is_comment(row)
        # A spreadsheet pads a title with empty cells, which leaves it much like a row of blanks.
        is_padded_title = width > 2 and (self.starts_with_measures or bool(_PROSE.search(row[0])))
        return filled(row) == 1 < width and is_word(row[0]) and (len(row) == 1 or is_padded_title)
