"""Finding identical rows, so that a search can treat each group of them as one entry."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_desktop.util.arrays import MIXER, Floats, Ints, Keys
from knn_desktop.util.progress import checkpoint

_SMALL_GROUP = 3  # items


@dataclass(frozen=True)
class Groups:
    of: Ints  # (n,) each item's group
    first: Ints  # (groups,) the first item in each
    sizes: Ints  # (groups,)


def fold(columns: Callable[[], Iterable[NDArray[Any]]], count: int) -> Groups | None:
    """Group `count` items that agree in every column. Return None if few are duplicates."""
    hashes = np.zeros(count, dtype=np.uint64)
    for position, column in enumerate(columns(), 1):
        checkpoint()
        add_to_hashes(hashes, column)
        # Most tables end here, early. Testing a sample first avoids most of the long sorts.
        if position.bit_count() == 1 and all(map(_nearly_distinct, (hashes[::32], hashes))):
            return None
    if _nearly_distinct(hashes):
        return None
    checkpoint()
    _, keys, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    first = np.full(len(sizes), count)
    np.minimum.at(first, keys, np.arange(count))
    firsts = first[keys]
    for bits in map(_bits, columns()):  # Different rows may, very rarely, hash alike.
        checkpoint()
        if not np.array_equal(bits, bits[firsts]):
            return None
    return Groups(keys, first, sizes)


def add_to_hashes(hashes: Keys, column: NDArray[Any]) -> None:
    """Mix each item's value in `column` into its hash, in place."""
    hashes ^= _bits(column)
    hashes ^= hashes >> np.uint64(32)
    hashes *= MIXER


def _bits(column: NDArray[Any]) -> Keys:
    return np.asarray(column + 0.0).view(np.uint64)  # Adding makes -0 into 0.


def _nearly_distinct(hashes: Keys) -> bool:
    """Return whether the group of an item picked at random is small."""
    ordered = np.sort(hashes)
    sizes = np.diff(np.flatnonzero(ordered[1:] != ordered[:-1]), prepend=-1, append=len(hashes) - 1)
    return bool(sizes @ sizes <= _SMALL_GROUP * len(hashes))


def row_hashes(columns: Iterable[Floats], count: int) -> Keys:
    """Return a hash for each of `count` rows, which is equal for rows with equal values."""
    hashes = np.zeros(count, dtype=np.uint64)
    for column in columns:
        add_to_hashes(hashes, np.where(np.isnan(column), np.inf, column))  # one pattern for blanks
    add_to_hashes(hashes, np.zeros(count))  # so that the last column is well mixed too
    return hashes
