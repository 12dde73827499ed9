"""Numbers that agree to 15 digits are equal, as in a spreadsheet, so that 0.3 * 3 is 0.9."""

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.util.arrays import Bools, Floats

_TOLERANCE = 2.0**-50  # just under one part in 10^15


def are_close(first: Floats, second: Floats) -> Bools:
    """Return where only rounding sets the numbers apart. Whole numbers, such as ids, are exact."""
    is_near = np.abs(first - second) <= _TOLERANCE * np.minimum(np.abs(first), np.abs(second))
    has_fraction = (first != np.floor(first)) | (second != np.floor(second))
    return np.asarray((first == second) | (is_near & has_fraction))


def snapped(values: Floats, marks: ArrayLike) -> Floats:
    """Move each value that is close to one of the marks onto it."""
    ordered = np.sort(np.asarray(marks, float))
    if not len(ordered):
        return values
    above = np.searchsorted(ordered, values)
    for side in above - 1, above:
        mark = np.take(ordered, side, mode="clip")
        values = np.where(are_close(values, mark), mark, values)
    return values


def snapped_to_whole(values: Floats) -> Floats:
    whole = np.rint(values)
    return np.where(are_close(values, whole), whole, values)


def snapped_together(values: Floats) -> Floats:
    """Return the values in order, with the largest of each run of close ones in their place."""
    ordered = np.sort(values)
    ends_run = ~are_close(ordered, np.append(ordered[1:], np.nan))
    return np.repeat(ordered[ends_run], np.diff(np.flatnonzero(ends_run), prepend=-1))
