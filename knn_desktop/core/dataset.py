"""Training data as arrays.

Every value is a float64: a number itself, or the index of a level. NaN is blank. A query is a
vector of such values, one per feature. Rows count from 0 here, and from 1 wherever users see them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError

NO_CLASS = -1
"""The label of a row that does not train, and the prediction of a query that gets no answer."""


class FeatureKind(StrEnum):
    NUMBER = "number"
    ORDINAL = "ordinal"
    CATEGORY = "category"


@dataclass(frozen=True, eq=False)
class Feature:
    """One column of values. An ordinal's levels are in the user's order; a category's in any."""

    name: str
    kind: FeatureKind
    values: Floats  # (rows,)
    levels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and labels for every row of a table, including the rows that do not train."""

    features: tuple[Feature, ...]
    labels: Ints  # (rows,) indices into `classes`, or NO_CLASS
    classes: tuple[str, ...]  # in code-point order

    @classmethod
    def from_arrays(cls, X: ArrayLike, y: ArrayLike, names: Sequence[str] | None = None) -> Self:
        """A dataset of numbers `X` (rows, features), with a label of any type for each row."""
        try:
            table = np.asarray(X, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"X must be a table of numbers: {error}") from error
        targets = np.asarray(y).astype(str)
        if table.ndim != 2 or targets.shape != table.shape[:1]:
            raise InputError("X must have rows and columns, and y one label for each row.")
        if np.isinf(table).any():
            raise InputError("X holds an infinite value. Use NaN for a blank.")
        if names is None:
            names = [f"column_{position + 1}" for position in range(table.shape[1])]
        if len(names) != table.shape[1]:
            raise InputError(f"There are {len(names)} names for {table.shape[1]} features.")
        classes, labels = np.unique(targets, return_inverse=True)
        features = tuple(
            Feature(name, FeatureKind.NUMBER, column)
            for name, column in zip(names, np.ascontiguousarray(table.T), strict=True)
        )
        return cls(features, labels, tuple(classes.tolist()))

    def labelled_rows(self) -> Ints:
        """The rows that can train."""
        return np.flatnonzero(self.labels != NO_CLASS)

    def features_of(self, *kinds: FeatureKind) -> Ints:
        """The positions of the features of these kinds."""
        return np.flatnonzero([feature.kind in kinds for feature in self.features])

    def gather(self, features: Ints, rows: Ints) -> Floats:
        """Some features' values in `rows` of any shape: (features, *rows.shape)."""
        values = np.empty((len(features), *rows.shape))
        for target, feature in zip(values, features, strict=True):
            target[...] = self.features[feature].values.take(rows)
        return values

    def records(self, rows: ArrayLike) -> Floats:
        """Rows as queries: (rows, features)."""
        return self.gather(np.arange(len(self.features)), np.asarray(rows, dtype=np.intp)).T

    def record(self, row: int) -> Floats:
        """A row as a query: (features,)."""
        return np.array([feature.values[row] for feature in self.features])
