"""The part of the distance that a text or a picture gives."""

from copy import copy
from typing import Self

import numpy as np

from knn_desktop.core.contents.items import Space
from knn_desktop.core.contents.term_scores import SAME, TermScores
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.memo import Memo

_SAMPLED_ROWS = 200
_COSINE_WEIGHT = 2  # beside a gap between scores whose mean is 1
_MEAN = 2  # of the learned part, as of a category's


class ContentPart:
    """The textbook's part is 1 - cosine. With `scores`, the gap between those is added.

    The last of the L + 1 cells is for blanks, which have nothing in common with anything.
    """

    def __init__(self, space: Space, counts: Ints, scores: TermScores | None = None) -> None:
        """Take the count of training rows in each cell: (L + 1,)."""
        self.space = space
        self.scores = scores
        self._cells = len(counts)
        self._levels: Ints | slice = slice(self._cells - 1)
        self._compared = space
        self._latest: Memo[Floats] = Memo(4)
        self._cosine_factor = 1.0
        self._gap_factor = 0.0
        if scores is not None:
            shares = counts / counts.sum()
            mean_gap = _mean_gap(scores.stored, shares)
            gap_weight = 1 / mean_gap if mean_gap > 1e-9 else 0
            mean = gap_weight * mean_gap + _COSINE_WEIGHT * (1 - _mean_cosine(space, shares[:-1]))
            self._cosine_factor = _COSINE_WEIGHT * _MEAN / max(mean, 1e-3)
            self._gap_factor = gap_weight * _MEAN / max(mean, 1e-3)

    def differences(self, cells: Ints, left_out: Ints | None) -> Floats:
        if len(cells) == 1:  # One answer asks about its query many times.
            return self._latest.get(int(cells[0]), lambda: self._differences(cells))
        return self._differences(cells)

    def among(self, cells: Ints) -> Self:
        """Return a quicker part whose differences are true only for these `cells`."""
        other = copy(self)
        other._levels = np.unique(cells[cells < self._cells - 1])
        other._compared = self.space.among(other._levels)
        other._latest = Memo()
        return other

    def _differences(self, values: Ints) -> Floats:
        asked = np.flatnonzero(values != self._cells - 1)
        cosines = np.zeros((len(self._compared), len(values)))
        if len(asked) == len(values):
            cosines = self._compared.cosines(values)
        elif len(asked):
            cosines[:, asked] = self._compared.cosines(values[asked])
        parts = self._cosine_factor * (1 - cosines)
        table = np.zeros((self._cells, len(values)))
        table[-1] = self._cosine_factor
        if self.scores is not None:
            own = self.scores.of(values, cosines if self._compared is self.space else None)
            parts += self._gap_factor * _gaps(self.scores.stored[self._levels], own)
            table[-1] += self._gap_factor * np.linalg.norm(own, axis=1)
        parts[cosines > SAME] = 0
        table[self._levels] = parts
        return table


def _gaps(stored: Floats, own: Floats) -> Floats:
    """Return the Euclidean distances (L, Q) between scores (L, D) and (Q, D)."""
    if stored.shape[1] == 1:
        return np.asarray(np.abs(stored - own.T))
    squares = np.square(stored).sum(axis=1, keepdims=True) + np.square(own).sum(axis=1)
    squares -= 2 * stored @ own.T
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def _mean_gap(scores: Floats, shares: Floats) -> float:
    """Return the mean gap between two rows' scores, from an evenly spread sample of the rows."""
    order = np.argsort(scores[:, 0], kind="stable")
    steps = (np.arange(_SAMPLED_ROWS) + 0.5) / _SAMPLED_ROWS
    sampled = scores[order[np.searchsorted(shares[order].cumsum(), steps)]]
    return float(_gaps(sampled, sampled).mean())


def _mean_cosine(space: Space, shares: Floats) -> float:
    return float(shares @ space.gram_times(shares[:, None].astype(np.float32))[:, 0])
