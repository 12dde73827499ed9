"""Pictures as the vectors that describe them. Nothing is learned from the training rows."""

from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.contents.items import Contents
from knn_desktop.core.contents.terms import hashes_of
from knn_desktop.util.arrays import Floats, Ints, Keys, Singles


class Descriptions(Contents[Floats]):
    def __init__(self, vectors: ArrayLike) -> None:
        """Take a description for each level: (L, D)."""
        self._vectors = _at_length_1(vectors)
        super().__init__(len(self._vectors))
        self._names: dict[int, str] = {}

    def add(self, name: str, description: ArrayLike) -> int:
        """Return the value that stands for a picture in a query, given its description (D,)."""
        vector = _at_length_1(description)
        value = self._add((name, vector.tobytes()), vector)
        self._names[value] = name
        return value

    def name_of_added(self, value: int) -> str:
        return self._names[value]

    @property
    def length(self) -> int:
        """Return how many numbers describe a picture, which differs from model to model."""
        return int(self._vectors.shape[-1])

    def space(self, counts: Ints) -> "PictureSpace":
        return PictureSpace(self, self._vectors)

    @cached_property
    def keys(self) -> Keys:
        return hashes_of(vector.astype(np.float32).tobytes().hex() for vector in self._vectors)

    def _stored(self, level: int) -> Floats:
        return np.asarray(self._vectors[level])


class PictureSpace:
    def __init__(self, descriptions: Descriptions, vectors: Floats) -> None:
        self._descriptions = descriptions
        self._vectors = vectors

    def __len__(self) -> int:
        return len(self._vectors)

    def cosines(self, values: Ints) -> Floats:
        queries = np.array([self._descriptions.item(value) for value in values.tolist()])
        return np.asarray(self._vectors @ queries.T)

    def gram_times(self, columns: Singles) -> Singles:
        return np.asarray(self._vectors @ (self._vectors.T @ columns), np.float32)

    def among(self, levels: Ints) -> Self:
        return type(self)(self._descriptions, self._vectors[levels])


def _at_length_1(vectors: ArrayLike) -> Floats:
    given = np.asarray(vectors, np.float64)
    lengths = np.linalg.norm(given, axis=-1, keepdims=True)
    return np.asarray(given / np.where(lengths > 0, lengths, 1))
