"""Sorting a file's lines into rows of the table and everything else, which is reported."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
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
from knn_desktop.data.notes import MOST_LISTED, Note, quoted
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.formats.source import Source
from knn_desktop.data.read.header import Familiar, Row, is_measure, is_word
from knn_desktop.data.read.layout import Layout, extent, filled, find_layout, is_comment
from knn_desktop.util.arrays import Bools
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted, listed

_HEAD_ROWS = 500
_HEAD_CELLS = 100_000
_PROSE = re.compile(r": |( \S+){3}")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


class Skip(Enum):
    """Why a line is not a row, in the words of its note."""

    TITLE = "above the table"
    UNITS = "of units or descriptions under the header"
    REMARK = "holding only a title or comment"
    HEADER = "repeating the header"
    TOTAL = "of totals"
    MALFORMED = "without {} cells"


@dataclass(frozen=True)
class Sifted:
    grid: CellGrid
    layout: Layout
    notes: tuple[Note, ...]


def sift(
    source: Source, options: ReadOptions, familiar: Familiar | None, most_rows: int | None
) -> Sifted:
    if source.declared and all(head.values for head in source.declared):
        source = _with_empty_cells(source)
    skipped = (source.reading if source.declared else options).skip_rows or 0
    lines_skipped, blocks = _after(skipped, source.blocks)
    first = Block.of(next(blocks, b""))
    count = int(np.searchsorted(first.widths().cumsum(), _HEAD_CELLS))
    head: list[Row] = [
        split_row(first.row(at)) for at in range(min(first.rows, _HEAD_ROWS, count + 3))
    ]
    if source.declared:
        layout = Layout(0, 0, len(source.declared), tuple(c.name for c in source.declared))
    else:
        layout = find_layout(head, options, familiar)
    header_start = first.row(layout.top)[:8] if head else b""
    sieve = _Sieve(layout, head, header_start, source.line_word, lines_skipped + 1, source)
    kept: list[Block] = []
    rows = 0
    examined = streamed(sieve.examine, chain([first.data], blocks))
    for at, ((block, doubtful), is_last) in enumerate(_with_last(examined)):
        block = sieve.rows_of(block, doubtful, at == 0, is_last)
        if most_rows is not None and rows + block.rows >= most_rows:
            kept.append(Block.of(block.data[: block.starts[most_rows - rows]]))
            break
        if block.rows:
            kept.append(block)
            check_rows(rows := rows + block.rows)
    notes = sieve.notes()
    if not kept:
        if sieve.counts[Skip.MALFORMED]:
            raise InputError(
                f"No row fits the header. {notes[-1].text} Check the delimiter and the rows to "
                "skip; a comma inside a cell needs quotes around it."
            )
        raise InputError("The file has a header but no rows of data.")
    layout = replace(layout, top=layout.top + (options.skip_rows or 0))
    return Sifted(CellGrid(tuple(kept), layout.width), layout, (*layout.notes, *notes))


def _with_empty_cells(source: Source) -> Source:
    """Rows of empty cells, for a format that hands over only values."""
    rows = min(head.values.rows for head in source.declared if head.values)
    check_rows(rows)
    row = join_row([" "] * len(source.declared))
    return replace(source, blocks=iter([row * rows]), reading=replace(source.reading, skip_rows=0))


def _after(count: int, blocks: Iterator[bytes]) -> tuple[int, Iterator[bytes]]:
    """Drop the first rows, and say how many lines they took."""
    lines = 0
    for data in blocks:
        *dropped, rest = data.split(ROW_END, count)
        count -= len(dropped)
        lines += sum(row.count(b"\n") + 1 for row in dropped)
        if rest:
            return lines, chain([rest], blocks)
    return lines, blocks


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
    header_start: bytes  # the header's first few bytes, by which to spot a repeat of it
    line_word: str
    line: int  # the number of the next block's first line
    source: Source
    first_long_cell: int = 0  # the first line with a break inside a cell
    counts: defaultdict[Skip, int] = field(default_factory=lambda: defaultdict(int))
    places: defaultdict[Skip, list[str]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        layout = self.layout
        self.body = [r for r in self.head[layout.start :] if len(r) == layout.width and any(r)]
        self.header = self.head[layout.top] if layout.start > layout.top else None
        self.used_width = max(map(extent, [layout.headings or (), *self.body]))
        self.last_is_filled = all(row[-1] for row in self.body if filled(row) > 1)
        self.starts_with_measures = 2 * sum(is_measure(r[0]) for r in self.body) > len(self.body)
        self.hashes_are_data = 2 * sum(r[0][:1] == "#" for r in self.body) > len(self.body)

    def rows_of(self, block: Block, doubtful: Bools, is_first: bool, is_last: bool) -> Block:
        """The block's rows of data, each of the layout's width."""
        top, start = (self.layout.top, self.layout.start) if is_first else (0, 0)
        doubtful[:start] = True
        last = block.data.rstrip(ROW_END + CELL_END + b" ").count(ROW_END) if is_last else -1
        if 0 <= last < block.rows:
            doubtful[last] = True
        pieces, done = [], 0
        for at in np.flatnonzero(doubtful).tolist():
            row = split_row(block.row(at))
            verdict: Skip | Row | None
            if self.source.declared:
                verdict = self._declared(row) if block.row(at) else None
            elif not any(row) or at == top < start:
                verdict = None
            elif at < start:
                verdict = Skip.TITLE if at < top else Skip.UNITS
            else:
                verdict = self._judge(row, at == last)
            if verdict is row:
                continue
            pieces.append(block.data[done : block.starts[at]])
            done = block.starts[at + 1]
            if isinstance(verdict, Skip):
                self._record(verdict, block, at, row)
            elif verdict:
                pieces.append(join_row(verdict))
        if block.has_breaks and (first_break := block.data.find(b"\n", block.starts[start])) >= 0:
            line = self._line_of(block, block.data.count(ROW_END, 0, first_break))
            self.first_long_cell = self.first_long_cell or line
        self.line = self._line_of(block, block.rows)
        return Block.of(b"".join([*pieces, block.data[done:]])) if pieces else block

    def examine(self, data: bytes) -> tuple[Block, Bools]:
        """A block, and the few rows that are worth a closer look, found without decoding any."""
        block = Block.of(data)
        codes = np.frombuffer(block.data, np.uint8)
        starts, ends = block.starts[:-1], block.starts[1:] - 1
        doubtful: Bools = block.widths() != self.layout.width
        if not self.hashes_are_data:
            doubtful |= codes[starts] == ord("#")
        # Spaces and separators have the lowest codes, so this finds the rows that end in blanks.
        rows = np.arange(block.rows)
        for back in range(1, min(max(self.layout.width, 2), 9)):
            rows = rows[codes.take(ends[rows] - back, mode="wrap") <= ord(" ")]
        doubtful[rows] = True
        if self.header:
            rows = np.arange(block.rows)
            for ahead, code in enumerate(self.header_start):
                rows = rows[codes.take(starts[rows] + ahead, mode="clip") == code]
            doubtful[rows] = True
        return block, doubtful

    def _declared(self, row: Row) -> Skip | Row | None:
        width = self.layout.width
        if len(row) == width:
            return row
        if not any(row):
            return None
        if extent(row) <= width and (len(row) > width or self.source.pads_short_rows):
            return [*row, *[""] * width][:width]
        return Skip.MALFORMED

    def _judge(self, row: Row, is_last: bool) -> Skip | Row:
        """Why the row is skipped; or the row, made to fit if only its last separator differs."""
        width = self.layout.width
        if self.header and row[: extent(row)] == self.header[: extent(self.header)]:
            return Skip.HEADER
        if self._is_remark(row):
            return Skip.REMARK
        if is_last and self._is_total(row):
            return Skip.TOTAL
        if len(row) == width:
            return row
        # Where the last cell can be blank, a longer row may as well have been shifted.
        if extent(row) == width and self.last_is_filled:
            return row[:width]
        if self.used_width == len(row) == extent(row):
            return [*row, *[""] * (width - len(row))]
        return Skip.MALFORMED

    def _is_remark(self, row: Row) -> bool:
        width = self.layout.width
        if row[0].startswith("#") and not self.hashes_are_data:
            return len(row) != width or is_comment(row)
        # A spreadsheet pads a title with empty cells, which leaves it much like a row of blanks.
        is_padded_title = width > 2 and (self.starts_with_measures or bool(_PROSE.search(row[0])))
        return filled(row) == 1 < width and is_word(row[0]) and (len(row) == 1 or is_padded_title)

    def _is_total(self, row: Row) -> bool:
        label = next(cell for cell in row if cell)
        others = [cell for cell in row if cell and cell != label]
        is_new = all(label not in other for other in self.body if other != row)
        return bool(_TOTAL.fullmatch(label) and others) and is_new and not any(map(is_word, others))

    def _line_of(self, block: Block, row: int) -> int:
        has_breaks = self.line_word == "line" and block.has_breaks  # far quicker than counting
        return (
            self.line + row + (block.data.count(b"\n", 0, block.starts[row]) if has_breaks else 0)
        )

    def _record(self, skip: Skip, block: Block, at: int, row: Row) -> None:
        self.counts[skip] += 1
        if self.counts[skip] <= MOST_LISTED:
            line = self._line_of(block, at)
            text = quoted(" ".join(row))
            detail = f"has {len(row)}" if skip is Skip.MALFORMED else text
            self.places[skip].append(f"{self.line_word} {line} {detail}")

    def notes(self) -> list[Note]:
        notes = []
        if self.first_long_cell and self.line_word == "line":
            # Two stray quotes would look the same, and hide the rows between them.
            text = f"Quoted cells run over several lines, starting at line {self.first_long_cell}."
            notes.append(Note(text))
        for skip in Skip:
            if count := self.counts[skip]:
                malformed = skip is Skip.MALFORMED
                places = listed(self.places[skip], count, MOST_LISTED if malformed else 5)
                reason = skip.value.format(self.layout.width)
                text = f"Skipped {counted(count, self.line_word)} {reason}: {places}."
                notes.append(Note(text, skip in (Skip.MALFORMED, Skip.TOTAL, Skip.UNITS)))
        return notes
