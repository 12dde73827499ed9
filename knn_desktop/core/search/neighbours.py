"""The result of a search, and the rule for ties."""

from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.core.search.options import SearchMethod
from knn_desktop.util.arrays import Floats, Ints

TIE = 1 + 1e-9
"""Distances, vote totals and mean distances within this factor count as equal."""


def nearest_first(k: int, distances: Floats) -> Ints:
    """Return the flat positions that sort each query's `distances` (Q, K), for use with `take`.

    Only k columns are kept if no query has a tie for k-th place.
    """
    order = np.argsort(distances, axis=1)
    starts = np.arange(len(distances))[:, None] * distances.shape[1]
    if distances.shape[1] > k:
        kth, following = distances.take(order[:, k - 1 : k + 1] + starts).T
        if (following > kth * TIE).all():
            order = order[:, :k]
    positions: Ints = order + starts
    return positions


@dataclass(frozen=True)
class Neighbours:
    """Each of Q queries has K columns, nearest first. Columns with a count of 0 are padding."""

    rows: Ints  # (Q, K) each represents `counts` merged rows
    distances: Floats  # (Q, K)
    counts: Ints  # (Q, K)
    reach: Floats  # (Q,) the k-th distance
    beyond: Floats  # (Q,) of the first row that is left out; infinite if none, or not asked for
    method: SearchMethod | None = None  # the one that proposed the candidates

    @staticmethod
    def among(
        rows: Ints, distances: Floats, counts: Ints, k: int, method: SearchMethod | None = None
    ) -> "Neighbours":
        """Keep the k nearest of sorted candidates, and all that tie with the k-th."""
        if counts.shape[1] >= k and (counts[:, :k] == 1).all():
            reach = distances[:, k - 1]
            sure = k
        else:
            running = counts.cumsum(axis=1)
            kth = (running >= np.minimum(k, running[:, -1:])).argmax(axis=1)
            reach = distances[np.arange(len(kth)), kth]
            sure = 1
        within = (distances[:, sure:] <= reach[:, None] * TIE) & (counts[:, sure:] > 0)
        width = sure + 1 + np.flatnonzero(within.any(axis=0)).max(initial=-1)
        rows, distances, counts = rows[:, :width], distances[:, :width], counts[:, :width]
        if width > sure:
            counts = counts * (distances <= reach[:, None] * TIE)
        return Neighbours(rows, distances, counts, reach, np.full(len(reach), np.inf), method)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, queries: Ints | slice) -> "Neighbours":
        rows, distances, counts = self.rows[queries], self.distances[queries], self.counts[queries]
        return Neighbours(
            rows, distances, counts, self.reach[queries], self.beyond[queries], self.method
        )

    def nearest(self, k: int) -> "Neighbours":
        """Return the neighbours for a smaller k, with the distance `beyond` them."""
        nearer = Neighbours.among(self.rows, self.distances, self.counts, k, self.method)
        outside = (self.distances > nearer.reach[:, None] * TIE) & (self.counts > 0)
        first = self.distances[np.arange(len(self)), outside.argmax(axis=1)]
        return replace(nearer, beyond=np.where(outside.any(axis=1), first, self.beyond))

    def ranks(self) -> Ints:
        """Return the smallest k at which each neighbour votes: (Q, K)."""
        distances = self.distances
        first_tied = np.zeros(distances.shape, dtype=np.intp)
        apart = distances[:, 1:] > distances[:, :-1] * TIE
        first_tied[:, 1:] = np.maximum.accumulate(apart * np.arange(1, distances.shape[1]), axis=1)
        # In a chain of near-ties the ends may be too far apart to tie with each other.
        while (loose := distances > np.take_along_axis(distances, first_tied, 1) * TIE).any():
            first_tied += loose
        places: Ints = self.counts.cumsum(axis=1) - self.counts + 1
        return np.take_along_axis(places, first_tied, 1)
