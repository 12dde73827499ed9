"""The scores that a scan keeps: those of a few groups of entries for each query."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Ints
from knn_desktop.core.parallel import CHUNK
from knn_desktop.core.search.screen import Scores

MOST_PAIRS = 4 * CHUNK
"""The candidates that a block of queries may hold at once."""


class Crowded(Exception):
    """Too many entries survive, through ties or through rounding."""


@dataclass(frozen=True)
class Tile:
    """The scores of consecutive entries, dealt out into groups."""

    start: int
    scores: Scores  # (members, groups * Q)
    best: Scores  # (groups, Q)

    @classmethod
    def of(cls, start: int, scores: Scores, members: int) -> Self:
        """From `scores` (T, Q). A last, short tile is made up with infinite scores."""
        if short := -len(scores) % members:
            scores = np.vstack([scores, np.full((short, scores.shape[1]), np.inf, scores.dtype)])
        dealt = scores.reshape(members, -1)
        return cls(start, dealt, np.minimum.reduce(dealt).reshape(-1, scores.shape[1]))


@dataclass(frozen=True)
class Survivors:
    """The n pairs of a query and a group of entries that may yet hold a neighbour.

    A test against a limit is always "not above it", so that a score of NaN survives.
    """

    count: int  # of queries
    places: Ints  # (n,) the group's first entry * count + the query
    strides: Ints  # (n,) the entries from one member of the group to the next
    scores: Scores  # (members, n)

    @classmethod
    def of(cls, tiles: Iterable[Tile], limits: Scores, earlier: Self | None = None) -> Self:
        count, held = len(limits), 0
        parts = [(earlier.places, earlier.strides, earlier.scores)] if earlier else []
        for tile in tiles:
            (places,) = (~(tile.best > limits)).ravel().nonzero()
            strides = np.full(len(places), len(tile.best))
            parts.append((places + tile.start * count, strides, tile.scores.take(places, axis=1)))
            held += parts[-1][2].size
            if held > 4 * MOST_PAIRS and count > 1:
                raise Crowded
        return cls(count, *map(np.hstack, zip(*parts, strict=True)))

    def best_by_query(self) -> Scores:
        """The best score in each group, with a row per query."""
        return self._by_query(self.places % self.count, self.scores.min(axis=0), np.inf)

    def within(self, limits: Scores) -> Self:
        kept = np.flatnonzero(~(self.scores.min(axis=0) > limits[self.places % self.count]))
        return type(self)(self.count, self.places[kept], self.strides[kept], self.scores[:, kept])

    def entries_by_query(self, limits: Scores, size: int) -> Ints:
        """Those of the store's `size` entries that are within the limits, padded with -1."""
        firsts, queries = np.divmod(self.places, self.count)
        members, groups = np.divmod(np.flatnonzero(~(self.scores > limits[queries])), len(queries))
        entries = firsts[groups] + members * self.strides[groups]
        return self._by_query(queries[groups[entries < size]], entries[entries < size], -1)

    def _by_query(self, queries: Ints, values: NDArray[Any], padding: float) -> NDArray[Any]:
        sizes = np.bincount(queries, minlength=self.count)
        if self.count * sizes.max() > MOST_PAIRS and self.count > 1:
            raise Crowded
        table = np.full((self.count, sizes.max()), padding, dtype=values.dtype)
        order = np.argsort(queries.astype(np.min_scalar_type(self.count - 1)), kind="stable")
        table[np.arange(table.shape[1]) < sizes[:, None]] = values[order]
        return table
