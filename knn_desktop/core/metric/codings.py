"""How the values of a feature that is compared level by level fall into cells."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from knn_desktop.core.dataset import Feature
from knn_desktop.util.arrays import Floats

BINS = 10


class Coding(Protocol):
    @property
    def size(self) -> int: ...

    def names(self) -> tuple[str, ...]: ...

    def cells(self, values: Floats) -> Floats:
        """Each value's cell, as a training row. A value that has none lands out of range."""


@dataclass(frozen=True)
class CategoryCoding:
    """A cell per level, and a last one for blank."""

    feature: Feature

    @property
    def size(self) -> int:
        return len(self.feature.levels) + 1

    def names(self) -> tuple[str, ...]:
        return (*self.feature.levels, "(blank)")

    def cells(self, values: Floats) -> Floats:
        blank = len(self.feature.levels)
        return np.where(np.isnan(values), blank, np.where(values < blank, values, -1))


@dataclass(frozen=True)
class OrdinalCoding:
    """A cell per level and one between each pair, where the median that fills a blank may fall."""

    feature: Feature
    median: float

    @property
    def size(self) -> int:
        return max(1, 2 * len(self.feature.levels) - 1)

    def names(self) -> tuple[str, ...]:
        levels = self.feature.levels
        return tuple(
            " to ".join(levels[cell // 2 : (cell + 1) // 2 + 1]) for cell in range(self.size)
        )

    def cells(self, values: Floats) -> Floats:
        return np.round(2 * np.where(np.isnan(values), self.median, values))


@dataclass(frozen=True)
class BinCoding:
    """Equal bins over the training range. A constant has none."""

    low: float
    high: float
    median: float

    @property
    def size(self) -> int:
        return BINS

    def names(self) -> tuple[str, ...]:
        edges = np.linspace(self.low, self.high, BINS + 1)
        digits = next((n for n in range(4, 17) if len({f"{e:.{n}g}" for e in edges}) > BINS), 4)
        return tuple(f"{edges[i]:.{digits}g} to {edges[i + 1]:.{digits}g}" for i in range(BINS))

    @np.errstate(over="ignore")
    def cells(self, values: Floats) -> Floats:
        if not self.high > self.low:
            return np.full(values.shape, -1.0)
        filled = np.where(np.isnan(values), self.median, values)
        bins = np.floor(BINS * (filled - self.low) / (self.high - self.low) + 1e-9)
        return np.clip(bins, 0, BINS - 1)
