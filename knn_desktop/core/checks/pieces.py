"""Texts are compared by their short runs of characters, of which a slip changes only a few."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.contents.terms import folded
from knn_desktop.util.arrays import MIXER, Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

_MOST_CHARACTERS = 2_000
_SIZES = range(2, 9)
_ROOM = 8  # There should be this many likely pieces for each one that a text has.
_BITS = 30  # of a piece's hash
_BREAKS = re.compile(r"[\s.,;:()/_-]+")


class Pieces:
    """Each text has a set of pieces. Letter case, spacing and common punctuation play no part."""

    def __init__(self, texts: Sequence[str]) -> None:
        from scipy.sparse import vstack

        self.texts = [_BREAKS.sub(" ", folded(one[:_MOST_CHARACTERS])).strip() for one in texts]
        self._size = _piece_size(self.texts)
        self._sets = vstack([self._cut(self.texts[span]) for span in spans(len(texts), 2_000)])
        self._counts = np.diff(self._sets.indptr)

    def _cut(self, texts: list[str]) -> object:
        from scipy.sparse import csr_array

        checkpoint()
        size = self._size
        padded = [f" {text} ".ljust(size) for text in texts]
        letters = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32)
        lengths = np.array([len(text) for text in padded])
        owners = np.arange(len(texts)).repeat(lengths)
        starts = np.flatnonzero(np.arange(len(letters)) + size <= lengths.cumsum()[owners])
        hashes = np.zeros(len(starts), np.uint64)
        for offset in range(size):
            hashes = (hashes + letters[starts + offset]) * MIXER
        places = owners[starts], (hashes >> np.uint64(64 - _BITS)).astype(np.int32)
        return csr_array((np.ones(len(starts), np.bool_), places), (len(texts), 2**_BITS))

    def unshared(self, first: Ints, second: Ints) -> Floats:
        """Return the share of each pair's pieces that only one of its texts has."""
        shared = np.empty(len(first))
        for span in spans(len(first), 8 * CHUNK // int(self._counts.mean() + 1)):
            checkpoint()
            both = self._sets[first[span]].multiply(self._sets[second[span]])
            shared[span] = np.diff(both.indptr)
        return np.asarray(1 - 2 * shared / (self._counts[first] + self._counts[second]))

    def min_hashes(self, random: np.random.Generator) -> NDArray[np.uint32]:
        """Return each text's first piece in a random order. Similar texts often share it."""
        factor = random.integers(2**32, dtype=np.uint32) | np.uint32(1)
        hashes = (self._sets.indices.astype(np.uint32) + np.uint32(1)) * factor
        return np.minimum.reduceat(hashes, self._sets.indptr[:-1])


def _piece_size(texts: list[str]) -> int:
    """Long texts and small alphabets need longer pieces, or all texts would share most of them."""
    some = texts[:: len(texts) // 500 + 1]
    counts = np.array([*Counter("".join(some)).values()] or [1])
    alphabet = counts.sum() ** 2 / np.square(counts).sum()
    length = counts.sum() / len(some)
    return next((size for size in _SIZES if alphabet**size >= _ROOM * length), _SIZES[-1])
