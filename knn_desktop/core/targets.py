"""What is predicted: a class or a number for each row."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.util.arrays import Bools, Floats, Ints

NO_CLASS = -1
"""The label of a row whose class is blank."""


@dataclass(frozen=True, eq=False)
class ClassTarget:
    labels: Ints  # (rows,) indices into `classes`, or NO_CLASS
    classes: tuple[str, ...]  # in code-point order

    @property
    def known(self) -> Bools:
        return np.not_equal(self.labels, NO_CLASS)

    @property
    def values(self) -> Ints:
        return self.labels

    def filled_from(self, values: Ints | Floats) -> "ClassTarget":
        """Return the target with its blanks taken from `values` (rows,)."""
        return ClassTarget(np.where(self.known, self.labels, values), self.classes)


@dataclass(frozen=True, eq=False)
class NumberTarget:
    values: Floats  # (rows,) NaN is blank

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.values)

    def filled_from(self, values: Ints | Floats) -> "NumberTarget":
        """Return the target with its blanks taken from `values` (rows,)."""
        return NumberTarget(np.where(self.known, self.values, values))


Target = ClassTarget | NumberTarget
