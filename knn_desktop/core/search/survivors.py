"""The scores that a scan keeps: those of a few groups of entries for each query.

A test against a limit is always "not above it", so that a score of NaN survives.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from knn_desktop.core.search.screens.base import Precision, RoughScores
from knn_desktop.util.arrays import Floats, Ints


class TooManyCandidates(Exception):
    """Too many entries survive, through ties or through rounding."""


@dataclass(frozen=True)
class Tile:
    """A tile scores consecutive entries in groups. Member m of group g is at m * groups + g."""

    entries: slice
    scores: RoughScores  # (members, groups * Q)
    best: RoughScores  # (groups, Q)

    @classmethod
    def of(cls, entries: slice, scores: RoughScores, members: int) -> Self:
        """Group `scores` (T, Q). A last, short tile is padded with infinite scores."""
        if short := -len(scores) % members:
            scores = np.vstack([scores, np.full((short, scores.shape[1]), np.inf, scores.dtype)])
        grouped = scores.reshape(members, -1)
        return cls(entries, grouped, np.minimum.reduce(grouped).reshape(-1, scores.shape[1]))


class BestScores:
    """Each of several times k buckets, which take the groups in turn, keeps its best score.

    These belong to different entries, so their k-th is an upper bound on the k-th of all scores.
    """

    def __init__(self, k: int, groups: int, count: int, precision: Precision) -> None:
        """Make room for `count` queries, and for tiles of up to `groups` groups."""
        self._k = k
        self._next = 0
        self._best = np.full((math.ceil(4 * k / groups) * groups, count), np.inf, precision)

    def admit(self, best: RoughScores) -> None:
        """Take in the best score of each of some groups: (groups, Q)."""
        buckets = self._best[self._next : self._next + len(best)]
        np.fmin(buckets, best[: len(buckets)], out=buckets)
        self._next = (self._next + len(buckets)) % len(self._best)

    def kth(self) -> Floats:
        buckets = self._best.T.copy()
        buckets.partition(self._k - 1)
        return buckets[:, self._k - 1].astype(np.float64)


class Survivors:
    """The survivors are the pairs of a query and a group that may yet hold a neighbour."""

    def __init__(self, count: int, most_scores: int) -> None:
        self._most_scores = most_scores
        self._count = count  # queries
        self._held = 0  # scores
        self._tiles: list[tuple[int, int, int]] = []  # the start, the groups, and the pairs kept
        self._places: list[Ints] = []  # the group * count + the query
        self._scores: list[RoughScores] = []  # (members, pairs)

    def admit(self, tile: Tile, limits: RoughScores) -> None:
        (places,) = (~(tile.best > limits)).ravel().nonzero()
        self._tiles.append((tile.entries.start, len(tile.best), len(places)))
        self._places.append(places)
        self._scores.append(tile.scores.take(places, axis=1))
        self._held += self._scores[-1].size
        if self._held > self._most_scores and self._count > 1:
            raise TooManyCandidates

    def within(self, limits: RoughScores, size: int) -> tuple[Ints, Ints]:
        """Return how many of the `size` real entries each query keeps, and those entries."""
        starts, strides, pairs = np.transpose(self._tiles)
        groups, queries = np.divmod(np.concatenate(self._places).astype(np.int32), self._count)
        scores = np.hstack(self._scores)
        members, kept = np.divmod(np.flatnonzero(~(scores > limits.take(queries))), len(queries))
        tiles = np.repeat(np.arange(len(pairs)), pairs)[kept]
        entries = starts[tiles] + groups[kept] + members * strides[tiles]
        queries, entries = queries[kept][entries < size], entries[entries < size]
        order = np.argsort(queries.astype(np.min_scalar_type(self._count - 1)), kind="stable")
        return np.bincount(queries, minlength=self._count), entries[order]
