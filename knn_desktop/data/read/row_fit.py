"""A row counts as data if its cells fit the columns that they stand in."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knn_desktop.data.cells.grid import CellGrid, split_row
from knn_desktop.data.parse.blanks import is_non_value
from knn_desktop.data.parse.clocks import is_clock
from knn_desktop.data.parse.dates import is_date
from knn_desktop.data.parse.numerals import is_numeral, is_plain
from knn_desktop.util.sampling import sample

Row = Sequence[str]

_COLUMNS_JUDGED = 30  # at each end of a wide table
_FEWEST_FOR_A_RANGE = 5


class Fit(NamedTuple):
    """A fit counts a row's cells of each sort. Blanks and free text count as none."""

    measures: int  # numbers or dates in a column of them
    labels: int  # that other rows have too
    misfits: int  # words among numbers, or new labels where the others all repeat
    outliers: int  # those of the `measures` that lie far outside their column


class _Column:
    def __init__(self, cells: list[str]) -> None:
        self.holds_measures = are_measures(cells) and not all(map(is_non_value, cells))
        self.counts = Counter(map(str.casefold, cells))
        once = sum(count == 1 for count in self.counts.values())
        self.repeats = len(cells) >= 4 and once <= max(1, len(cells) / 10)
        self.usual = usual_range(cells) if self.holds_measures else (-math.inf, math.inf)

    def fit(self, cell: str) -> Fit:
        if is_non_value(cell) and cell.casefold() not in self.counts:
            return Fit(0, 0, 0, 0)
        if not self.holds_measures:
            is_known = cell.casefold() in self.counts
            return Fit(0, is_known, self.repeats and not is_known, 0)
        if not is_measure(cell):
            return Fit(0, 0, is_word(cell), 0)
        return Fit(1, 0, 0, is_outside(cell, self.usual))


class RowTest:
    """This test judges rows against a `body` of rows, most of which are data."""

    def __init__(self, body: Sequence[Row], width: int) -> None:
        ends = {*range(width)[:_COLUMNS_JUDGED], *range(width)[-_COLUMNS_JUDGED:]}
        self._columns = {
            at: _Column([row[at] for row in body if at < len(row) and row[at]]) for at in ends
        }

    def fit(self, row: Row) -> Fit:
        cells = (one.fit(row[at]) for at, one in self._columns.items() if at < len(row) and row[at])
        return Fit(*map(sum, zip(Fit(0, 0, 0, 0), *cells, strict=True)))


def sampled_rows(grid: CellGrid) -> dict[int, Row]:
    """Return enough rows from all over the table to judge others by, in order."""
    some = sample(np.arange(grid.rows), max(20, 3_000 // grid.width)).tolist()
    return {at: split_row(grid.row(at)) for at in sorted(some)}


def is_measure(cell: str) -> bool:
    return is_numeral(cell) or is_date(cell) or is_clock(cell[:100])


def is_word(cell: str) -> bool:
    return not is_non_value(cell) and not is_measure(cell)


def are_measures(cells: list[str]) -> bool:
    some = [cell for cell in cells[:: len(cells) // 20 + 1] if not is_non_value(cell)]
    return sum(map(is_measure, some)) > 0.7 * len(some)


def usual_range(cells: list[str]) -> tuple[float, float]:
    """Return the range of the plain numbers, widened by its own length to either side."""
    numbers = [float(cell) for cell in cells if is_plain(cell, ".")]
    if len(numbers) < max(_FEWEST_FOR_A_RANGE, len(cells) / 2) or min(numbers) == max(numbers):
        return -math.inf, math.inf
    return 2 * min(numbers) - max(numbers), 2 * max(numbers) - min(numbers)


def is_outside(cell: str, usual: tuple[float, float]) -> bool:
    return is_plain(cell, ".") and not usual[0] <= float(cell) <= usual[1]
