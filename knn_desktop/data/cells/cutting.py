"""The cutter takes the cells of one column out of a block, without splitting its rows."""

import numpy as np
import pandas as pd

from knn_desktop.data.cells.grid import CELL_END, ROW_END, Block
from knn_desktop.util.arrays import Ints

_SHORT_CELL = 8  # bytes


class Cutter:
    def __init__(self, block: Block, width: int) -> None:
        self._block = block
        self._width = width
        self._codes = np.frombuffer(block.data, np.uint8)
        self._starts: Ints | None = None  # of every cell, which most blocks never need

    def filled(self, rows: Ints, position: int) -> Ints:
        """Return those of `rows` whose cell is not empty."""
        starts, stops = self._bounds(rows, position)
        return rows[stops - starts > 1]

    def cells(self, rows: Ints, position: int) -> list[bytes]:
        return self._column(*self._bounds(rows, position)).split(ROW_END)[:-1]

    def spellings(self, rows: Ints, position: int) -> tuple[Ints, list[str]]:
        """Return each row's index into the distinct texts, and those in order of appearance."""
        starts, stops = self._bounds(rows, position)
        longest = int((stops - starts).max(initial=1)) - 1
        if longest > _SHORT_CELL:
            codes, texts = pd.factorize(np.array(self._texts(starts, stops), object))
            return codes, texts.tolist()
        # Short cells are told apart as whole numbers, which spares making a string of each.
        padded = np.zeros((len(rows), _SHORT_CELL), np.uint8)
        for at in range(longest):
            padded[:, at] = self._codes.take(starts + at, mode="clip") * (starts + at < stops - 1)
        codes, packed = pd.factorize(padded.view(np.uint64).ravel())
        return codes, [cell.decode() for cell in packed.view(f"S{_SHORT_CELL}").tolist()]

    def _texts(self, starts: Ints, stops: Ints) -> list[str]:
        return self._column(starts, stops).decode().split(ROW_END.decode())[:-1]

    def _column(self, starts: Ints, stops: Ints) -> bytes:
        """Return the cells in a line, each with a ROW_END."""
        lengths = stops - starts
        ends = lengths.cumsum()
        cut = self._codes[np.arange(lengths.sum()) + np.repeat(stops - ends, lengths)]
        cut[ends - 1] = ord(ROW_END)
        return bytes(cut)

    def _bounds(self, rows: Ints, position: int) -> tuple[Ints, Ints]:
        """Return where each cell starts, and where the next one does."""
        if position in (0, self._width - 1) and (bounds := self._at_an_end(rows, position)):
            return bounds
        if self._starts is None:
            self._starts = np.concatenate([[0], np.flatnonzero(_is_edge(self._codes)) + 1])
        cells = rows * self._width + position
        return self._starts[cells], self._starts[cells + 1]

    def _at_an_end(self, rows: Ints, position: int) -> tuple[Ints, Ints] | None:
        """Class codes mostly stand first or last, where they are found without reading the row."""
        is_last = position > 0
        known = self._block.starts[rows + is_last]
        edges = known - 2 if is_last else known.copy()
        for _ in range(_SHORT_CELL):
            inside = ~_is_edge(self._codes[edges])
            if not inside.any():
                return (edges + 1, known) if is_last else (known, edges + 1)
            edges += inside * (-1 if is_last else 1)
        return None


def _is_edge(codes: np.ndarray) -> np.ndarray:
    return np.asarray((codes == ord(CELL_END)) | (codes == ord(ROW_END)))
