"""The matrix product of a tile of entries and a block of queries, laid out as BLAS likes it."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.search.screens.base import Precision, RoughScores

_CACHE_LINE = 64  # bytes
_SMALL_PRODUCT = 1_000_000
"""Up to this many multiplications, OpenBLAS skips packing the factors and zeroing the result."""

_PANELS = (64, 48, 32, 16)  # entries


def product(parts: list[NDArray[Any]], coefficients: RoughScores) -> RoughScores:
    """`parts`, each (some terms, T), stacked and times `coefficients` (terms, Q): (T, Q)."""
    (terms, queries), count = coefficients.shape, parts[0].shape[1]
    scores = aligned((count, queries), coefficients.dtype)
    most = _SMALL_PRODUCT // coefficients.size
    panel = next((size for size in _PANELS if size <= most and not count % size), count)
    panels = np.empty((count // panel, terms, panel), coefficients.dtype)
    np.concatenate(
        [part.reshape(len(part), -1, panel).swapaxes(0, 1) for part in parts], axis=1, out=panels
    )
    np.matmul(panels.swapaxes(1, 2), coefficients, out=scores.reshape(-1, panel, queries))
    return scores


def as_coefficients(rows: list[NDArray[Any]], precision: Precision) -> RoughScores:
    """`rows`, each (some terms, Q), stacked for `product`."""
    stacked = aligned((sum(map(len, rows)), rows[0].shape[1]), np.dtype(precision))
    return np.concatenate(rows, out=stacked)


def aligned(shape: tuple[int, ...], dtype: np.dtype[Any]) -> RoughScores:
    """An empty array that starts on a cache line. A vector across two takes twice as long."""
    size = math.prod(shape)
    room = np.empty(size + _CACHE_LINE, dtype)
    skipped = -room.__array_interface__["data"][0] % _CACHE_LINE // room.itemsize
    return room[skipped : skipped + size].reshape(shape)
