"""The ways to hold rows out for testing. This module imports no numpy."""

from dataclasses import dataclass
from numbers import Integral, Real

from knn_desktop.util.errors import InputError


@dataclass(frozen=True)
class Folds:
    """Stratified folds: each row is tested once, by a model of the other folds.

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


@dataclass(frozen=True)
class LeaveOneOut:
    """Each row is tested by a model of all the others.

    >>> LeaveOneOut()
    LeaveOneOut()
    """


@dataclass(frozen=True)
class RandomShare:
    """A stratified random share of the rows is tested.

    >>> RandomShare(0.25).share
    0.25
    """

    share: float = 0.3
    seed: int = 0

    def __post_init__(self) -> None:
        if not (isinstance(self.share, Real) and 0 < self.share < 1):
            raise InputError(f"The share to test must be between 0 and 1, not {self.share}.")
        _check_seed(self.seed)


@dataclass(frozen=True)
class LastRows:
    """Those of the dataset's last `count` rows that have a target are tested.

    >>> LastRows(100).count
    100
    """

    count: int

    def __post_init__(self) -> None:
        _check_whole(self.count, "The number of rows to test")
        if self.count < 1:
            raise InputError(f"At least 1 row must be tested, not {self.count}.")


Holdout = Folds | LeaveOneOut | RandomShare | LastRows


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
