"""What stands behind the levels of a feature whose cells are texts or pictures.

Such a feature is a category with L levels, one for each distinct cell. Its values go on from there.
L is a cell that cannot be compared, and each later number is a new text or picture in some query.
So a query stays a vector of numbers, whatever its features are.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Hashable
from functools import cached_property
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from knn_desktop.util.arrays import Bools, Floats, Ints, Keys, Singles

Item = TypeVar("Item")

_adding = threading.Lock()


class Space(Protocol):
    """The levels as vectors of length 1, after whatever was learned from the training rows."""

    def __len__(self) -> int:
        """Count the levels that there are to compare with."""

    def cosines(self, values: Ints) -> Floats:
        """Return the cosine of each level with each of the `values` (Q,): (L, Q)."""

    def gram_times(self, columns: Singles) -> Singles:
        """Multiply `columns` (L, D) by the matrix of cosines between all levels."""

    def among(self, levels: Ints) -> Self:
        """Return the same space with only these levels to compare with."""


class Contents(ABC, Generic[Item]):
    """The levels' items never change, and new ones are only added, so threads may share them."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._added: list[Item] = []
        self._value_of: dict[Hashable, int] = {}

    @abstractmethod
    def space(self, counts: Ints) -> Space:
        """Return the vectors, given how many training rows each level has: (L,)."""

    @property
    @abstractmethod
    def keys(self) -> Keys:
        """A hash for each level, which is equal for levels that have the same vector: (L,)."""

    @abstractmethod
    def _stored(self, level: int) -> Item:
        """Return one level's item."""

    @cached_property
    def firsts(self) -> Ints:
        """The first level that has the same vector as each one: (L,)."""
        _, firsts, own = np.unique(self.keys, return_index=True, return_inverse=True)
        return np.asarray(firsts[own])

    def item(self, value: int) -> Item:
        """Return the item of a level, or one that was added."""
        return self._stored(value) if value < self.size else self._added[value - self.size - 1]

    def holds(self, values: Floats) -> Bools:
        """Tell which of the `values` stand for an item."""
        last = self.size + len(self._added)
        return np.asarray((values >= 0) & (values <= last) & (values != self.size))

    def _add(self, name: Hashable, item: Item) -> int:
        with _adding:
            if name not in self._value_of:
                self._added.append(item)
                self._value_of[name] = self.size + len(self._added)
            return self._value_of[name]
