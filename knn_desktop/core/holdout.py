"""The ways to hold rows out. Every score and every inner search gets its parts from here."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.relations import Relation, periods
from knn_desktop.core.strata import strata, stratified_places
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError

MOST_ROWS_TESTED_WHOLE = 20_000
"""A score of a larger table rests on a sample, unless the user asks for every row."""

NEVER_TESTED = -1
_UNUSED = -2  # Such a row neither trains nor is tested.


@dataclass(frozen=True, eq=False)
class Parts:
    """Some rows, each with the number of the part in which it is tested."""

    rows: Ints  # (n,) ascending
    numbers: Ints  # (n,) from 0; negative for a row that is never tested
    forward: bool = False  # whether a part is answered from the earlier ones alone

    @property
    def count(self) -> int:
        return int(self.numbers.max()) + 1

    def tested(self, part: int) -> Ints:
        """Return the rows that are tested in a part."""
        return np.asarray(self.rows[self.numbers == part])

    def training(self, part: int) -> Ints:
        """Return the rows that a part is answered from."""
        trains = self.numbers < part if self.forward else self.numbers != part
        return np.asarray(self.rows[trains & (self.numbers != _UNUSED)])


class _Dealt(ABC):
    """A way to divide rows, which keeps each group whole and never tests the past by its future."""

    def parts(self, dataset: Dataset, rows: Ints, relation: Relation) -> Parts:
        """Divide some `rows` of a dataset."""
        if relation.times is not None:
            if relation.times[rows].min() == relation.times[rows].max():
                raise InputError("All the rows have the same time, so none is later than another.")
            numbers = self._in_time(relation.times[rows])
            return Parts(rows, np.maximum(numbers, NEVER_TESTED), forward=True)
        labels = strata(dataset, rows)
        if relation.groups is None:
            # Excluded rows are dealt on their own, so that the others share out evenly.
            numbers = np.zeros(len(rows), np.intp)
            for some in dataset.trains[rows], ~dataset.trains[rows]:
                if some.any():
                    numbers[some] = self._deal(labels[some])
            return Parts(rows, numbers)
        _, firsts, groups = np.unique(relation.groups[rows], return_index=True, return_inverse=True)
        if len(firsts) < 2:
            raise InputError("All the rows are in one group, so none can be held out.")
        return Parts(rows, self._deal(labels[firsts])[groups])

    @abstractmethod
    def _deal(self, labels: Ints) -> Ints:
        """Return the part of each row or group, with the `labels` in proportion."""

    @abstractmethod
    def _in_time(self, times: Floats) -> Ints:
        """Return each row's part, rising with time. Rows that only train get a negative one."""


@dataclass(frozen=True)
class Folds(_Dealt):
    """Stratified folds: each row is tested once, by a model of the other folds.

    Rows in time order are cut into periods instead, and each period of the later half is answered
    from all earlier rows.

    Parameters
    ----------
    count : int, default 10
        The number of folds, at least 2.
    seed : int, default 0
        The seed by which rows are dealt out.

    Examples
    --------
    >>> Folds(5, seed=1).count
    5
    """

    count: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        _check_whole(self.count, "The number of folds")
        if self.count < 2:
            raise InputError(f"There must be at least 2 folds, not {self.count}.")
        _check_seed(self.seed)

    def _deal(self, labels: Ints) -> Ints:
        return stratified_places(labels, self.seed) % self.count

    def _in_time(self, times: Floats) -> Ints:
        return _later_half(times, self.count)


@dataclass(frozen=True)
class LeaveOneOut(_Dealt):
    """Each row, or each group of rows, is tested by a model of all the others.

    Rows in time order are cut into 20 periods, and each of the last ten is answered from all
    earlier rows.

    Examples
    --------
    >>> LeaveOneOut()
    LeaveOneOut()
    """

    def _deal(self, labels: Ints) -> Ints:
        return np.arange(len(labels))

    def _in_time(self, times: Floats) -> Ints:
        return _later_half(times, 20)


@dataclass(frozen=True)
class RandomShare(_Dealt):
    """A stratified random share of the rows is tested. Of rows in time order, it is the latest.

    Parameters
    ----------
    share : float, default 0.3
        The share to test, between 0 and 1.
    seed : int, default 0
        The seed by which they are drawn.

    Examples
    --------
    >>> RandomShare(0.25).share
    0.25
    """

    share: float = 0.3
    seed: int = 0

    def __post_init__(self) -> None:
        if not (isinstance(self.share, Real) and 0 < self.share < 1):
            raise InputError(f"The share to test must be between 0 and 1, not {self.share}.")
        _check_seed(self.seed)

    def _deal(self, labels: Ints) -> Ints:
        size = len(labels)
        places = stratified_places(labels, self.seed)
        is_tested = (places * self._count(size) + size // 2) % size < self._count(size)
        return np.where(is_tested, 0, NEVER_TESTED)

    def _in_time(self, times: Floats) -> Ints:
        start = np.sort(times)[-self._count(len(times))]
        return np.where((times >= start) & (times > times.min()), 0, NEVER_TESTED)

    def _count(self, size: int) -> int:
        return min(max(1, round(self.share * size)), size - 1)


@dataclass(frozen=True)
class LastRows:
    """The dataset's last rows are tested. Earlier rows of the same groups do not train.

    Parameters
    ----------
    count : int
        How many rows to hold out. Those of them that have a target are tested.

    Examples
    --------
    >>> LastRows(100).count
    100
    """

    count: int

    def __post_init__(self) -> None:
        _check_whole(self.count, "The number of rows to test")
        if self.count < 1:
            raise InputError(f"At least 1 row must be tested, not {self.count}.")

    def parts(self, dataset: Dataset, rows: Ints, relation: Relation) -> Parts:
        """Divide some `rows` of a dataset."""
        is_tested = rows >= len(dataset) - self.count
        is_related = np.zeros_like(is_tested)
        if relation.groups is not None and relation.times is None:
            groups = relation.groups[rows]
            is_related = np.isin(groups, groups[is_tested])
        return Parts(rows, np.select([is_tested, is_related], [0, _UNUSED], NEVER_TESTED))


Holdout = Folds | LeaveOneOut | RandomShare | LastRows


def _later_half(times: Floats, count: int) -> Ints:
    """Number up to `count` periods so that the later half of them count from 0."""
    numbers = periods(times, np.arange(len(times)), min(count, len(times)))
    if not numbers.any():  # Nearly all the rows share the first moment.
        numbers = (times > times.min()).astype(np.intp)
    return np.asarray(numbers - (numbers.max() + 2) // 2)


def _check_whole(number: object, subject: str) -> None:
    if not isinstance(number, Integral):
        raise InputError(f"{subject} must be a whole number, not {number!r}.")
    if int(number) >= 2**63:
        raise InputError(f"{subject} is too large: {number}.")


def _check_seed(seed: int) -> None:
    if not isinstance(seed, Integral):
        raise InputError(f"The seed must be a whole number, not {seed!r}.")
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")


DEFAULT_FOLDS = Folds()
