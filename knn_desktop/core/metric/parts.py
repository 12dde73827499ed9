"""How one feature that is compared level by level gives its part of the distance.

A part is fitted on the training rows. It turns Q queries into a table of differences from each of
the feature's L cells, and the search needs to know nothing else about it.
"""

import heapq
from typing import Protocol, runtime_checkable

import numpy as np

from knn_desktop.core.metric.levels import Levels
from knn_desktop.util.arrays import Floats, Ints

MOST_COORDINATES = 24  # of a point; with more, a KD-tree rules out too little


class FeaturePart(Protocol):
    def differences(self, cells: Ints, left_out: Ints | None) -> Floats:
        """Return how far every cell is from the queries' `cells` (Q,): (L, Q).

        Each query forgets its training row in `left_out` (Q,), where the part can do so.
        """


@runtime_checkable
class Embeddable(Protocol):
    """A part that can also place its cells as points lets a KD-tree serve the search."""

    def coordinates(self, cells: Ints, power: float) -> Floats | None:
        """Return points (D, n) whose p-norm distances are the differences between the `cells` (n,).

        They must hold whichever row is left out. None means that it would take too many, or that
        there are none for this `power`.
        """


class Matching:
    """Equal levels are at 0, and all others are equally far `apart`."""

    def __init__(self, size: int, apart: float = 1) -> None:
        self._cells = np.arange(size)[:, None]
        self._apart = float(apart)

    def differences(self, cells: Ints, left_out: Ints | None) -> Floats:
        return np.asarray(self._apart * (self._cells != cells))

    def coordinates(self, cells: Ints, power: float) -> Floats | None:
        if len(cells) <= 2:
            return self._apart * np.arange(len(cells), dtype=np.float64)[None]
        if len(cells) > MOST_COORDINATES:
            return None
        return np.asarray(np.eye(len(cells)) * self._apart / 2 ** (1 / power))


class DummyCoding:
    """Each level has a 0/1 column, except the first in code-point order."""

    def __init__(self, levels: Levels, index: int, power: float) -> None:
        self._levels = levels
        self._index = index
        self._two_columns_apart = 2 ** (1 / power)
        self._totals = levels.totals[levels.span(index)]
        seen = np.flatnonzero(self._totals[:-1]).tolist()
        names = levels.codings[index].names()
        self._first, self._second = [*heapq.nsmallest(2, seen, key=names.__getitem__), 0, 0][:2]

    def differences(self, cells: Ints, left_out: Ints | None) -> Floats:
        remaining = self._totals[self._first]
        if left_out is not None:
            remaining = remaining - (self._levels.cells_of(self._index, left_out) == self._first)
        first = np.where(remaining > 0, self._first, self._second)
        every_cell = np.arange(len(self._totals))[:, None]
        has_first = (cells == first) | (every_cell == first)
        return np.asarray((cells != every_cell) * np.where(has_first, 1, self._two_columns_apart))


class ValueDifferences:
    """Two levels are as far apart as their mixes of classes are: Cost and Salzberg's MVDM."""

    def __init__(self, levels: Levels, index: int, labels: Ints) -> None:
        self._levels = levels
        self._index = index
        self._labels = labels
        self._counts = levels.class_counts()[:, levels.span(index)]  # (C, L)
        self._totals = levels.totals[levels.span(index)]

    def differences(self, cells: Ints, left_out: Ints | None) -> Floats:
        queries = np.arange(len(cells))
        differences = np.zeros((len(self._totals), len(cells)))
        for label, counts in enumerate(self._counts):
            shares = np.repeat((counts / np.maximum(self._totals, 1))[:, None], len(cells), 1)
            if left_out is not None:
                gone = self._levels.cells_of(self._index, left_out)
                kept = counts[gone] - (self._labels[left_out] == label)
                shares[gone, queries] = kept / np.maximum(self._totals[gone] - 1, 1)
            differences += np.abs(shares - shares[cells, queries])
        return differences
