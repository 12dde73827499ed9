"""The ways to hold rows out for testing. This module imports no numpy."""

from dataclasses import dataclass

from knn_desktop.util.errors import InputError


@dataclass(frozen=True)
class Folds:
    """Stratified folds: each row is tested once, by a model of the other folds."""

    count: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if self.count < 2:
            raise InputError(f"There must be at least 2 folds, not {self.count}.")
        _check_seed(self.seed)


@dataclass(frozen=True)
class LeaveOneOut:
    """Each row is tested by a model of all the others."""


@dataclass(frozen=True)
class RandomShare:
    """A stratified random share of the rows is tested."""

    share: float = 0.3
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.share < 1:
            raise InputError(f"The share to test must be between 0 and 1, not {self.share:g}.")
        _check_seed(self.seed)


@dataclass(frozen=True)
class LastRows:
    """Those of the dataset's last `count` rows that have a class are tested."""

    count: int

    def __post_init__(self) -> None:
        if self.count < 1:
            raise InputError(f"At least 1 row must be tested, not {self.count}.")


Holdout = Folds | LeaveOneOut | RandomShare | LastRows


def _check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
