"""Which rows belong together, so that one of them must never be tested by another."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.util.arrays import Floats, Ints

TIME_BLOCKS = 20


class HeldOutBy(StrEnum):
    ROWS = "rows"
    COPIES = "copies"
    GROUP = "group"
    TIME = "time"


@dataclass(frozen=True, eq=False)
class Relation:
    """The groups of a dataset's rows, and their order in time. By default there are neither."""

    kind: HeldOutBy = HeldOutBy.ROWS
    groups: Ints | None = None  # (rows,) equal for rows that belong together
    times: Floats | None = None  # (rows,) Its groups are then blocks of time.
    column: str | None = None

    @classmethod
    def of_groups(cls, values: ArrayLike, column: str | None = None) -> Self:
        """Group the rows that have equal `values`. A blank is in a group of its own."""
        groups = np.unique(np.asarray(values), return_inverse=True, equal_nan=False)[1]
        return cls(HeldOutBy.GROUP, groups, column=column)

    @classmethod
    def of_times(cls, times: Floats, rows: Ints, column: str | None = None) -> Self:
        """Order the rows by `times`, in blocks that share out `rows`. A blank comes first."""
        times = np.nan_to_num(times, nan=-np.inf)
        return cls(HeldOutBy.TIME, periods(times, rows, TIME_BLOCKS), times, column)

    def groups_of(self, rows: Ints) -> Ints | None:
        """Return the groups of some rows, or None if every row stands alone."""
        return None if self.groups is None else self.groups[rows]

    def unordered(self) -> Self:
        """Return the same groups with no order in time, so that every row can be held out."""
        return replace(self, times=None)

    def extended(self, count: int) -> Self:
        """Return the relation with `count` more rows, which are new and later than all others."""
        if self.groups is None:
            return self
        groups = np.append(self.groups, self.groups.max() + 1 + np.arange(count))
        times = None if self.times is None else np.append(self.times, np.full(count, np.inf))
        return replace(self, groups=groups, times=times)


INDEPENDENT = Relation()

NamedColumns = tuple[tuple[str | None, Floats], ...]


@dataclass(frozen=True, eq=False)
class Clues:
    """What may tie rows together. The rows' own neighbours decide whether it does."""

    groups: NamedColumns = ()  # columns that may name a person, a customer or a machine
    times: NamedColumns = ()
    is_certain: bool = False  # The user has named the column, so it needs no check.
    keeps_copies: bool = False  # Copies stay together even if luck explains them.


NO_CLUES = Clues()


def periods(times: Floats, rows: Ints, count: int) -> Ints:
    """Cut time into up to `count` periods with about equally many `rows`, and number every row's.

    Rows of the same moment stay in one period.
    """
    ordered = np.sort(times[rows])
    starts = np.unique(ordered[np.arange(count) * len(ordered) // count])
    return np.searchsorted(starts[1:], times, side="right")
