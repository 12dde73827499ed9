"""The distances, computed directly in float64. Every faster method defers to these.

Each takes a probe of Q queries and K stored rows per query: their filled-in `numbers` (A, Q, K),
and the stretched differences of their `categories` (B, Q, K).
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.settings import Distance, Settings
from knn_desktop.util.arrays import Floats

FARTHEST = 1e150
"""Differences stop growing here, so that their squares stay finite."""

SAME_DIRECTION = 1e-12


@dataclass(frozen=True)
class Norm:
    """The p-norm of the features' differences, each stretched according to its weight."""

    power: float
    averaged: bool = False  # The weights are divided by their sum.
    squared: bool = False  # With power 2: no root is taken.

    def stretches(self, weights: Floats) -> Floats:
        """The factors on differences that have the effect of `weights` (F, Q)."""
        if self.averaged:
            weights = weights / np.where(weights.any(axis=0), weights.sum(axis=0), 1)
        return weights if self.power == math.inf else weights ** (1 / self.power)

    def distances(self, probe: Probe, numbers: Floats, categories: Floats) -> Floats:
        """Return the distance from each query to each of its rows: (Q, K)."""
        return self.length(self.differences(probe, numbers, categories))

    def contributions(self, probe: Probe, numbers: Floats, categories: Floats) -> Floats:
        """In proportion to each feature's part in the distance: (A + B, Q, K)."""
        differences = self.differences(probe, numbers, categories)
        return _relative_to_largest(differences) ** self.power

    def length(self, differences: Floats) -> Floats:
        """The norm along the first axis, of values that are not negative."""
        if self.power == 1:
            length = differences.sum(axis=0)
        elif self.power == 2:
            squares = np.einsum("i...,i...", differences, differences)
            length = squares if self.squared else np.sqrt(squares)
        elif self.power == math.inf:
            length = differences.max(axis=0, initial=0)
        else:  # A high power of the differences themselves would overflow or vanish.
            powers = raise_in_place(_relative_to_largest(differences), self.power).sum(axis=0)
            length = differences.max(axis=0, initial=0) * powers ** (1 / self.power)
        return np.asarray(length)

    @staticmethod
    def differences(probe: Probe, numbers: Floats, categories: Floats) -> Floats:
        scaled = numbers - probe.values[..., None]
        np.abs(scaled, out=scaled)
        scaled /= probe.units[..., None]
        np.minimum(scaled, FARTHEST, out=scaled)
        return np.concatenate([scaled, categories]) if len(categories) else scaled


@dataclass(frozen=True)
class Cosine:
    """1 - cos, as half the squared gap between unit vectors, which keeps small angles exact."""

    power = 2.0

    def stretches(self, weights: Floats) -> Floats:
        return np.sqrt(weights)

    def distances(self, probe: Probe, numbers: Floats, categories: Floats) -> Floats:
        distances = self.contributions(probe, numbers, categories).sum(axis=0)
        return np.where(distances < SAME_DIRECTION, 0, distances)

    def contributions(self, probe: Probe, numbers: Floats, categories: Floats) -> Floats:
        indicators = probe.stretches[..., None]
        row, row_indicators = unit_vectors(probe.vectors(numbers), indicators)
        query, query_indicators = unit_vectors(probe.vectors(probe.values[..., None]), indicators)
        # Each level is a direction. A difference is 1 - cos between two, which for categories is 1.
        turns = categories / np.where(indicators > 0, indicators, 1)
        category_gaps = (row_indicators - query_indicators) ** 2
        category_gaps = category_gaps + 2 * row_indicators * query_indicators * turns
        halves: Floats = np.concatenate([(row - query) ** 2, category_gaps]) / 2
        if probe.stretches.any(axis=0).all():
            return halves
        # A zero vector is at distance 1, which its features share equally.
        zero = ~(row.any(axis=0) & query.any(axis=0)) & ~indicators.any(axis=0)
        used = np.concatenate([np.isfinite(probe.units), probe.stretches > 0])[..., None]
        np.copyto(halves, used / used.sum(axis=0), where=zero)
        return halves


def unit_vectors(numbers: Floats, indicators: Floats) -> tuple[Floats, Floats]:
    """Both parts of vectors that run along the first axis, at length 1. Zero stays zero."""
    numbers = np.clip(numbers, -FARTHEST, FARTHEST)
    length = np.sqrt(np.square(numbers).sum(axis=0) + np.square(indicators).sum(axis=0))
    length[length == 0] = 1
    return numbers / length, indicators / length


def raise_in_place(values: NDArray[Any], power: float) -> NDArray[Any]:
    """Multiplying is several times quicker than a general power, for the usual ones."""
    if power == 3:
        values *= np.square(values)
    elif power != 1:
        values **= power
    return values


def _relative_to_largest(differences: Floats) -> Floats:
    largest = differences.max(axis=0, initial=0)
    return differences / np.where(largest > 0, largest, 1)


Formula = Norm | Cosine


def formula_for(settings: Settings) -> Formula:
    metrics: dict[str, Formula] = {
        Distance.EUCLIDEAN: Norm(2),
        Distance.MANHATTAN: Norm(1),
        Distance.CHEBYSHEV: Norm(math.inf),
        Distance.MINKOWSKI: Norm(settings.power),
        Distance.COSINE: Cosine(),
        Distance.GOWER: Norm(1, averaged=True),
        Distance.PEBLS: Norm(2, squared=True),
    }
    return metrics[settings.distance]
