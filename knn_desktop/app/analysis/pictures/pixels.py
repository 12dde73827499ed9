"""Some tables hold a small picture in each row, with a number column for each of its pixels."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import isqrt

import numpy as np

from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample

SIDES = 8, 16, 28

_MOST_OTHERS = 8  # number columns that may stand before and after the pixels
_FEWEST_ROWS = 20
_ROWS_LOOKED_AT = 500
_LEAST_CORRELATION = 0.25
_LEAST_LEAD = 0.15
_FAINT = 0.05  # of the range of the values
_LEAST_PAPER = 0.3  # of a drawing's pixels


class PixelSquare:
    """This reads rows as shades from 0 to 1. In a drawing, 0 is the paper and 1 the ink."""

    def __init__(self, table: Table, names: Sequence[str]) -> None:
        """`names` has the columns line by line. One that the table lacks counts as paper."""
        self.names = tuple(names)
        self.side = isqrt(len(names))
        numbers = {one.name: one for one in table.columns if one.kind is ColumnKind.NUMBER}
        self._columns = [numbers.get(name) for name in names]
        self._usual_rows = sample(table.kept_rows(), _ROWS_LOOKED_AT)
        seen = self.values(self._usual_rows)
        seen = seen[~np.isnan(seen)]
        low = float(seen.min()) if len(seen) else 0.0
        span = (float(np.ptp(seen)) if len(seen) else 0.0) or 1.0
        lows = np.count_nonzero(seen <= low + _FAINT * span)
        highs = np.count_nonzero(seen >= low + (1 - _FAINT) * span)
        self.is_drawing = bool(max(lows, highs) >= _LEAST_PAPER * len(seen))
        # In a photograph, the high values are the light ones.
        has_low_paper = self.is_drawing and lows >= highs
        self._paper = low if has_low_paper else low + span
        self._span = span if has_low_paper else -span

    def values(self, rows: Ints) -> Floats:
        """Return the rows' pixels in the table's units: (rows, pixels)."""
        absent = np.full(len(rows), np.nan)
        return np.column_stack([one.values[rows] if one else absent for one in self._columns])

    def shades(self, values: Floats) -> Floats:
        return np.asarray(np.nan_to_num((values - self._paper) / self._span).clip(0, 1))

    def values_for(self, shades: Floats) -> Floats:
        return self._paper + shades * self._span

    @cached_property
    def usual_shades(self) -> Floats:
        """Return each pixel's mean shade."""
        return np.asarray(self.shades(self.values(self._usual_rows)).mean(axis=0))


def find_pixels(table: Table) -> tuple[str, ...]:
    """Return the columns that make a square of pixels, or none if the table has no such square."""
    columns = [one for one in table.columns if _may_be_pixel(one)]
    side = next((one for one in SIDES if 0 <= len(columns) - one**2 <= _MOST_OTHERS), None)
    if side is None or table.kept_count < _FEWEST_ROWS:
        return ()
    rows = sample(table.kept_rows(), _ROWS_LOOKED_AT)
    values = np.nan_to_num(np.array([one.values[rows] for one in columns]))
    starts = range(len(columns) - side**2 + 1)
    start = min(starts, key=lambda at: sum(_corner_steps(values[at : at + side**2], side)))
    square = slice(start, start + side**2)
    if not _is_picture(values[square].reshape(side, side, -1)):
        return ()
    return tuple(one.name for one in columns[square])


def _may_be_pixel(column: Column) -> bool:
    is_free = column.role in (Role.FEATURE, Role.IGNORED)
    return is_free and column.kind is ColumnKind.NUMBER and not column.expression


def _corner_steps(pixels: Floats, side: int) -> Iterator[float]:
    """Yield how far the first and last pixel are from those beside them. A label would be far."""
    for corner, beside in (0, 1), (0, side), (-1, -2), (-1, -1 - side):
        yield float(np.abs(pixels[corner] - pixels[beside]).mean())


def _is_picture(pixels: Floats) -> bool:
    """Tell whether adjacent `pixels` (side, side, rows) go together, both across and down.

    In a spectrum or a series the next column is alike too, but the one a whole line further on is
    then no more alike than the one half a line further on.
    """
    centred = pixels - pixels.mean(axis=-1, keepdims=True)
    half = len(pixels) // 2
    across = _correlation(centred[:, :-1], centred[:, 1:])
    down = _correlation(centred[:-1], centred[1:])
    apart = _correlation(centred[:, :half], centred[:, half:])
    return min(across, down) >= max(_LEAST_CORRELATION, apart + _LEAST_LEAD)


def _correlation(first: Floats, second: Floats) -> float:
    """Return the mean correlation of pairs of centred pixels, leaving out the constant ones."""
    varies = (np.ptp(first, axis=-1) > 0) & (np.ptp(second, axis=-1) > 0)
    first = first[varies]
    second = second[varies]
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return float(((first * second).sum(axis=-1) / lengths).mean()) if len(lengths) else 0.0
