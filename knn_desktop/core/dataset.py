"""Training data as arrays.

Every value is a float64: a number itself, or the index of a level. NaN is blank. A query is a
vector of such values, one per feature. Rows count from 0 here, and from 1 wherever users see them.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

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

    def record(self, row: int) -> Floats:
        """A row as a query: (features,)."""
        return np.array([feature.values[row] for feature in self.features])
