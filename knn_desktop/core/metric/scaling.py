"""What numbers learn from the training rows: medians, ranges, means and deviations.

Arrays have a row per feature (A of them), and either one column or, where each of Q queries leaves
out a training row of its own, a column per query.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from knn_desktop.core.dataset import LARGEST, Dataset
from knn_desktop.core.settings import Scaling
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.parallel import CHUNK, even_spans, in_parallel


@dataclass(frozen=True)
class Statistics:
    """Of the non-blank values; NaN where there are none."""

    count: Floats
    low: Floats
    high: Floats
    median: Floats
    pivot: Floats  # Sums are taken from here, so that a huge offset costs no digits.
    total: Floats
    squares: Floats  # in `unit` squared
    unit: Floats  # 1, unless the values are so small that their squares would vanish


@dataclass(frozen=True)
class Scales:
    """A value x stands at (x - anchor - shift) / spread, and a blank is read as `fill`."""

    anchor: Floats
    shift: Floats
    spread: Floats  # infinite for a feature that is left out
    fill: Floats


@dataclass(frozen=True)
class NumberSummary:
    """Enough about each column to give its statistics with or without any one of its values."""

    count: Floats  # (A, 1)
    ends: Floats  # (4, A, 1) the two lowest and the two highest values
    middle: Floats  # (3, A, 1) the values around the median
    median: Floats  # (A, 1)
    inner: Floats  # (2, A, 1) the sum and sum of squares, from the median, without the extremes
    unit: Floats  # (A, 1) of the squares

    @classmethod
    def learn(cls, dataset: Dataset, features: Ints, rows: Ints) -> Self:
        blocks = in_parallel(
            lambda span: [_summarise(column) for column in dataset.gather(features[span], rows)],
            even_spans(len(features), CHUNK // len(rows)),
        )
        table = np.array([line for block in blocks for line in block]).reshape(-1, 12).T[..., None]
        for index in np.flatnonzero((np.abs(table[1:5, :, 0]) > LARGEST).any(axis=0)):
            raise InputError(
                f"“{dataset.features[features[index]].name}” has a number beyond ±{LARGEST:g}, "
                "which is the limit. Correct it, or leave the column out."
            )
        return cls(table[0], table[1:5], table[5:8], table[8], table[9:11], table[11])

    @np.errstate(all="ignore")
    def statistics(self, without: Floats | None = None) -> Statistics:
        """The statistics, if need be `without` (A, Q) one row's values for each query."""
        lowest, next_lowest, next_highest, highest = self.ends
        below, above = lowest - self.median, highest - self.median
        unit = self.unit
        if without is None:
            total = self.inner[0] + below + above
            squares = self.inner[1] + (below / unit) ** 2 + (above / unit) ** 2
            return Statistics(
                self.count, lowest, highest, self.median, self.median, total, squares, unit
            )

        # An extreme is never added and then subtracted: an outlier would swamp the rest.
        is_lowest, is_highest = without == lowest, without == highest
        below, above = np.where(is_lowest, 0, below), np.where(is_highest, 0, above)
        blank = np.isnan(without)
        removed = np.where(blank | is_lowest | is_highest, 0, without - self.median)
        first, second = np.where(self.middle[:2] < without, self.middle[:2], self.middle[1:])
        median = np.where(self.count % 2, (first + second) / 2, first)
        squares = self.inner[1] + (below / unit) ** 2 + (above / unit) ** 2 - (removed / unit) ** 2
        return Statistics(
            count=self.count - ~blank,
            low=np.where(is_lowest, next_lowest, lowest),
            high=np.where(is_highest, next_highest, highest),
            median=np.where(blank, self.median, median),
            pivot=self.median,
            total=self.inner[0] + below + above - removed,
            squares=squares,
            unit=unit,
        )


def _summarise(column: Floats) -> list[float]:
    """Sorting first makes even the rounding of the sums independent of the rows' order."""
    column.sort()
    count = int(np.searchsorted(column, np.nan))
    if not count:
        return [0, *[np.nan] * 10, 1]
    values = column[:count]
    middle = (count - 2) // 2
    marks = values.take([0, 1, count - 2, count - 1, middle, middle + 1, middle + 2], mode="clip")
    median = (values[(count - 1) // 2] + values[count // 2]) / 2
    inner = values[1:-1] - median
    extent = values[-1] - values[0]
    unit = extent if 0 < extent < 1 / LARGEST else 1
    total = inner.sum()
    inner /= unit
    return [count, *marks, median, total, inner @ inner, unit]


@np.errstate(all="ignore")
def scales_for(
    scaling: str, training: Statistics, scaled_on: Statistics, ordinal_steps: Floats
) -> Scales:
    """`ordinal_steps` (A, 1) is m - 1 for an ordinal with m levels, and 0 for a number."""
    zero = np.zeros_like(scaled_on.low)
    varies = scaled_on.high > scaled_on.low
    match scaling:
        case Scaling.MINMAX:
            anchor, shift = scaled_on.low, zero
            spread = np.where(varies, scaled_on.high - scaled_on.low, np.inf)
        case Scaling.ZSCORE:
            anchor, shift = scaled_on.pivot, scaled_on.total / scaled_on.count
            unit = scaled_on.unit
            squares = scaled_on.squares - (shift / unit) * (scaled_on.total / unit)
            spread = np.where(varies, np.sqrt(squares / (scaled_on.count - 1)) * unit, np.inf)
        case _:
            anchor, shift, spread = zero, zero, zero + 1

    ordinal = ordinal_steps > 0
    spread = np.where(ordinal, ordinal_steps, spread)
    usable = (training.count > 0) & (spread > 0) & (spread < np.inf)
    return Scales(
        anchor=np.where(usable & ~ordinal, anchor, 0),
        shift=np.where(usable & ~ordinal, shift, 0),
        spread=np.where(usable, spread, np.inf),
        fill=np.where(usable, training.median, 0),
    )
