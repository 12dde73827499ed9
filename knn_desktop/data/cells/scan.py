"""The scan passes over all of a grid's cells. pandas' C parser does the bulk of the work."""

import csv
import io
import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from knn_desktop.data.cells.cutting import Cutter
from knn_desktop.data.cells.grid import CELL_END, ROW_END, Block, CellGrid, streamed, trim
from knn_desktop.data.limits import MAX_MAGNITUDE
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import tracked, watched

_Part = tuple[Ints, Ints, list[str]]  # rows, and each one's index into the texts

_MOST_JUDGED = 5_000
_SWAP_MARKS = bytes.maketrans(b".,", b",.")


@dataclass(frozen=True, eq=False)
class Spellings:
    """Spellings group cells by their text, so that each text is judged once."""

    texts: list[str]  # distinct and trimmed
    codes: Ints  # an index into `texts` for each of `rows`
    rows: Ints

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    def tally(self) -> dict[str, int]:
        """Return each spelling's count, thinned evenly where they are too many to judge."""
        stride = len(self.texts) // _MOST_JUDGED + 1
        return dict(zip(self.texts[::stride], self.counts[::stride].tolist(), strict=True))


class _Gatherer:
    def __init__(self) -> None:
        self._index: dict[str, int] = {}
        self._codes = [np.empty(0, np.intp)]
        self._rows = [np.empty(0, np.intp)]

    def add(self, rows: Ints, codes: Ints, texts: list[str]) -> None:
        index = self._index
        known = [index.setdefault(trim(text), len(index)) for text in texts]
        self._codes.append(np.array(known, np.intp)[codes])
        self._rows.append(rows)

    def spellings(self) -> Spellings:
        return Spellings(list(self._index), np.concatenate(self._codes), np.concatenate(self._rows))


def scan(
    grid: CellGrid,
    texts: Collection[int],
    numbers: Collection[int] = (),
    mark: str = ".",
    expected: Collection[str] = (),
) -> tuple[dict[int, Spellings], dict[int, Floats]]:
    """Read the columns at the positions in `texts` and `numbers`.

    A column in `numbers` gives the values of its plain numbers, and spellings for just those
    other cells that are not empty. Naming such cells in `expected` only makes this faster.
    """
    if not (texts or numbers):
        return {}, {}
    values = dict(zip(numbers, np.empty((len(numbers), grid.rows)), strict=True))
    gatherers = {position: _Gatherer() for position in (*texts, *numbers)}
    # Each call to pandas has a cost for every column, but a long column of text holds the GIL.
    together = 1 if grid.width < 10 else 3 + grid.width // 400

    def read_block(index: int) -> dict[int, _Part]:
        block = Block.joined(grid.blocks[index : index + together])
        first = grid.first_rows[index]
        parsed = _parse(block, grid.width, texts, mark, expected)
        cutter = Cutter(block, grid.width)
        rows = np.arange(block.rows)
        parts = {
            position: (first + rows, *_spelled(parsed[position], cutter, position))
            for position in texts
        }
        for position in numbers:
            found = parsed[position]
            into = values[position][first : first + block.rows]
            if found.dtype.kind in "if":
                into[:] = found
            else:
                into[:] = [_plain_number(cell, mark) for cell in cutter.cells(rows, position)]
            usable = (into <= MAX_MAGNITUDE) & (into >= -MAX_MAGNITUDE)
            if not usable.all():
                into[~usable] = math.nan
                odd = cutter.filled(rows[~usable], position)
                parts[position] = (first + odd, *cutter.spellings(odd, position))
        return parts

    for parts in streamed(read_block, tracked(range(0, len(grid.blocks), together))):
        for position, part in parts.items():
            gatherers[position].add(*part)
    return {position: gatherers.pop(position).spellings() for position in list(gatherers)}, values


def scan_column(grid: CellGrid, position: int) -> Spellings:
    """Return the spelling of every cell of one column."""
    gatherer = _Gatherer()

    def read_block(index: int) -> _Part:
        block = grid.blocks[index]
        rows = np.arange(block.rows)
        return grid.first_rows[index] + rows, *Cutter(block, grid.width).spellings(rows, position)

    for part in streamed(read_block, watched(range(len(grid.blocks)), every=1)):
        gatherer.add(*part)
    return gatherer.spellings()


def _parse(
    block: Block, width: int, texts: Collection[int], mark: str, expected: Collection[str]
) -> dict[int, np.ndarray]:
    frame = pd.read_csv(
        io.BytesIO(block.data),
        sep=CELL_END.decode(),
        lineterminator=ROW_END.decode(),
        quoting=csv.QUOTE_NONE,
        header=None,
        names=list(map(str, range(width))),
        dtype={str(position): object for position in texts},
        decimal=mark,
        keep_default_na=False,
        na_values=["", *expected],  # a list for each column would take a fifth longer
        skip_blank_lines=False,
        low_memory=False,
    )
    return {int(str(name)): column.to_numpy() for name, column in frame.items()}


def _spelled(cells: np.ndarray, cutter: Cutter, position: int) -> tuple[Ints, list[str]]:
    """Return each row's code and the texts, restoring those that the parser took for blanks."""
    codes, distinct = pd.factorize(cells)
    texts = distinct.tolist()
    if len(blanks := np.flatnonzero(codes < 0)):
        blank_codes, markers = cutter.spellings(blanks, position)
        codes[blanks] = blank_codes + len(texts)
        codes, order = pd.factorize(codes)
        texts = np.array(texts + markers, object)[order].tolist()
    return codes, texts


def _plain_number(cell: bytes, mark: str) -> float:
    try:
        value = float(cell if mark == "." else cell.translate(_SWAP_MARKS))
    except ValueError:
        return math.nan
    return math.nan if b"_" in cell else value  # Python alone reads 1_2 as twelve
