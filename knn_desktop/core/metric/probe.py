"""A block of queries, together with everything learned that their distances depend on.

Each query carries its own scales and value differences. So one search serves queries with different
blanks, and leave-one-out queries whose models all differ a little.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from knn_desktop.util.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Probe:
    """Q queries, on just those of the model's numbers and categories that some of them use."""

    numbers: Ints  # (A,) positions among the model's numbers
    categories: Ints  # (B,) positions among the model's level-by-level features
    used: Bools  # (F, Q)
    values: Floats  # (A, Q) in the file's units
    units: Floats  # (A, Q) what a difference is divided by, weight included; infinite if unused
    anchors: Floats  # (A, Q)
    shifts: Floats  # (A, Q)
    fills: Floats  # (A, Q)
    cells: Ints  # (B, Q) the queries' own; meaningless if unused
    stretches: Floats  # (B, Q) the factor that each category's weight makes; 0 if unused
    tables: Floats  # (L, Q) each cell's difference from the query, stretched

    def __len__(self) -> int:
        return len(self.used.T)

    def take(self, queries: Ints | slice) -> Self:
        """Some of the queries."""
        arrays = {
            name: _columns(array, queries) for name, array in vars(self).items() if array.ndim == 2
        }
        return replace(self, **arrays)

    def vectors(self, values: Floats) -> Floats:
        """Where `values` (A, Q, K) stand once scaled and weighted."""
        shifts = self.shifts[..., None]
        centred = values - self.anchors[..., None] - shifts
        at_the_mean = np.abs(centred) <= 1e-13 * np.abs(shifts)  # but for the mean's own rounding
        return np.where(at_the_mean, 0, centred) / self.units[..., None]


def _columns(array: NDArray[Any], columns: Ints | slice) -> NDArray[Any]:
    """Indexing by an array would put the result in column order, which slows all that follows."""
    return array[:, columns] if isinstance(columns, slice) else array.take(columns, axis=1)
