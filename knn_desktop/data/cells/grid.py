"""A grid keeps a table's cells as the file spells them, and decodes them only when asked.

Every format is brought into one form: blocks of UTF-8 in which a control character parts the
cells and another ends each row. Nothing is quoted or escaped, so a cell is found by splitting,
and a million rows take no more memory than their file.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

import numpy as np

from knn_desktop.util.arrays import Ints
from knn_desktop.util.parallel import CORES

CELL_END = b"\x1f"
ROW_END = b"\x1e"
BLOCK_BYTES = 2 << 20  # small enough that no step on one block keeps other threads waiting

_WORKERS = min(4, CORES)
_INVISIBLE = "\u200b\u200e\u200f\u2060"
_RESERVED = dict.fromkeys(b"\0" + CELL_END + ROW_END, " ")

Item = TypeVar("Item")
Result = TypeVar("Result")


def trim(text: str) -> str:
    """Return a cell without the spaces around it, visible or not."""
    return text.strip() if text.isascii() else text.strip().strip(_INVISIBLE).strip()


def split_row(row: bytes) -> list[str]:
    return [trim(cell) for cell in row.decode().split(CELL_END.decode())]


def join_row(cells: Iterable[str]) -> bytes:
    plain = (cell if cell.isprintable() else cell.translate(_RESERVED) for cell in cells)
    return CELL_END.decode().join(plain).encode(errors="replace") + ROW_END


def in_blocks(rows: Iterable[bytes]) -> Iterator[bytes]:
    """Gather rows, each with its ROW_END, into blocks of about BLOCK_BYTES."""
    block = bytearray()
    for row in rows:
        block += row
        if len(block) >= BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    if block:
        yield bytes(block)


def streamed(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield the results in order, working a few items ahead. NumPy and pandas release the GIL."""
    pool = ThreadPoolExecutor(_WORKERS)
    coming: deque[Future[Result]] = deque()
    try:
        for item in items:
            coming.append(pool.submit(work, item))
            if len(coming) > 2 * _WORKERS:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True, eq=False)
class Block:
    """A block holds whole rows. Row `i` is `data[starts[i]:starts[i + 1]]`, with its ROW_END."""

    data: bytes
    starts: Ints  # (rows + 1,)

    @classmethod
    def of(cls, data: bytes) -> "Block":
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord(ROW_END))
        return cls(data, np.concatenate([[0], ends + 1]))

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        offsets = accumulate((len(block.data) for block in blocks), initial=0)
        ends = [block.starts[1:] + at for block, at in zip(blocks, offsets, strict=False)]
        return cls(b"".join(block.data for block in blocks), np.concatenate([[0], *ends]))

    @property
    def rows(self) -> int:
        return len(self.starts) - 1

    def row(self, row: int) -> bytes:
        return self.data[self.starts[row] : self.starts[row + 1] - 1]

    def widths(self) -> Ints:
        """Return the number of cells in each row."""
        gaps = np.frombuffer(self.data, np.uint8) == ord(CELL_END)
        narrowest = np.min_scalar_type(np.diff(self.starts).max(initial=1))  # sums the fastest
        counts = np.add.reduceat(gaps.view(np.uint8), self.starts[:-1], dtype=narrowest)
        return counts.astype(np.intp) + 1


@dataclass(frozen=True, eq=False)
class CellGrid:
    """A grid holds blocks in which every row has `width` cells."""

    blocks: tuple[Block, ...]
    width: int

    @cached_property
    def first_rows(self) -> list[int]:
        """Return the first row of each block, and then the number of rows."""
        return list(accumulate((block.rows for block in self.blocks), initial=0))

    @property
    def rows(self) -> int:
        return self.first_rows[-1]

    def row(self, row: int) -> bytes:
        index = bisect_right(self.first_rows, row) - 1
        return self.blocks[index].row(row - self.first_rows[index])

    def without(self, rows: Collection[int]) -> "CellGrid":
        blocks = []
        for block, first in zip(self.blocks, self.first_rows, strict=False):
            if any(first <= row < first + block.rows for row in rows):
                kept = (at for at in range(block.rows) if first + at not in rows)
                block = Block.of(b"".join(block.row(at) + ROW_END for at in kept))
            if block.rows:
                blocks.append(block)
        return CellGrid(tuple(blocks), self.width)

    def sample(self, size: int) -> list[tuple[str, ...]]:
        """Return a fixed sample of rows from all over the table, column by column."""
        rows = np.random.default_rng(0).choice(self.rows, min(size, self.rows), replace=False)
        return list(zip(*(split_row(self.row(row)) for row in sorted(rows)), strict=True))
