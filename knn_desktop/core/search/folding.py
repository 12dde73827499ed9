"""Folding identical rows into one, so that mass ties cost no more than distinct rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Ints
from knn_desktop.core.progress import Progress

_FEW_TWINS = 3


@dataclass(frozen=True)
class Groups:
    of: Ints  # (n,) each item's group
    first: Ints  # (groups,) the first item in each
    sizes: Ints  # (groups,)


def fold(columns: Iterable[NDArray[Any]], count: int, progress: Progress) -> Groups | None:
    """The groups of `count` items that agree in every column; None if too few items have twins."""
    keys = np.zeros(count, dtype=np.intp)
    possible = 1
    for column in columns:
        progress(0.0)
        values, sizes = np.unique(column, return_counts=True)
        if _nearly_distinct(sizes):
            return None
        keys = keys * len(values) + np.searchsorted(values, column)
        possible *= len(values)
        if possible > 2**31:  # Renumber before the keys can overflow.
            progress(0.0)
            _, keys, sizes = np.unique(keys, return_inverse=True, return_counts=True)
            if _nearly_distinct(sizes):
                return None
            possible = len(sizes)
    progress(0.0)
    _, keys, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    if _nearly_distinct(sizes):
        return None
    first = np.full(len(sizes), count)
    np.minimum.at(first, keys, np.arange(count))
    return Groups(keys, first, sizes)


def _nearly_distinct(sizes: Ints) -> bool:
    """Whether the group of an item picked at random is small."""
    return bool(sizes @ sizes <= _FEW_TWINS * sizes.sum())
