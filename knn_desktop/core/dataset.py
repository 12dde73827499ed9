"""Training data as arrays.

Every value is a float64: a number itself, or the index of a level. NaN is blank. A query is a
vector of such values, one per feature. Rows count from 0 here, and from 1 wherever users see them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_desktop.core.contents.items import Contents
from knn_desktop.core.relations import INDEPENDENT, NO_CLUES, Clues, Relation
from knn_desktop.core.targets import NO_CLASS, ClassTarget, NumberTarget, Target
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError

LARGEST = 1e100
"""The limit on a number's magnitude, which keeps sums of squares finite."""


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
    contents: Contents[Any] | None = None  # for a category whose levels are texts or pictures

    @property
    def identities(self) -> Floats:
        """The values, with one for all the texts or pictures that are the same: (rows,)."""
        if self.contents is None:
            return self.values
        is_level = self.values < len(self.levels)
        identities = self.values.copy()
        identities[is_level] = self.contents.firsts[self.values[is_level].astype(np.intp)]
        return identities

    def typical(self, rows: Ints) -> float:
        """Return the median, or the commonest level, of `rows`. The first of them settles a tie."""
        values = self.values[rows]
        values = values[~np.isnan(values)]
        if not len(values):
            return np.nan
        if self.kind is FeatureKind.CATEGORY:
            levels = values.astype(np.intp)
            return float(values[np.bincount(levels)[levels].argmax()])
        # It is a value that a row really has, so that a count stays whole.
        return float(np.quantile(values, 0.5, method="lower"))


@dataclass(frozen=True, eq=False)
class Dataset:
    """The features and the target of every row of a table, including rows that do not train.

    Scripts make one with `from_arrays`.

    Attributes
    ----------
    classes : tuple of str
        The classes in code-point order. Answers are indices into it.

    Examples
    --------
    >>> len(Dataset.from_arrays([[0, 1], [2, 3]], ["a", "b"]))
    2
    """

    features: tuple[Feature, ...]
    target: Target | None
    in_use: Bools | None = None  # (rows,) False for a row that is left out; None for all
    relation: Relation | Clues = NO_CLUES  # which rows belong together, or where to look for that
    excluded: Bools | None = None  # (rows,) True for a row that does not train, but is still tested
    first_target: Target | None = None  # as it was before the model's own suggestions were taken
    row_weights: Floats | None = None  # (rows,) They multiply the rows' votes.
    # An older project keeps its answers: its relation then binds the tests, but not the learning.
    learns_as_version_2: bool = False

    @classmethod
    def from_arrays(
        cls,
        X: ArrayLike,
        y: ArrayLike,
        names: Sequence[str] | None = None,
        *,
        numeric: bool = False,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
        independent_rows: bool = False,
    ) -> Self:
        """Make a dataset from a copy of some arrays. NaN and None are blank.

        Parameters
        ----------
        X : array of shape (rows, features)
            The features, which must be numbers.
        y : array of shape (rows,)
            Each row's target. A row whose target is blank does not train.
        names : sequence of str, optional
            The features' names.
        numeric : bool, default False
            Whether the targets are numbers to estimate, and not classes.
        groups : array of shape (rows,), optional
            Rows with the same value are never tested or calibrated by each other.
        time : array of shape (rows,), optional
            A number for each row's time. Scores then test later rows on earlier ones.
        independent_rows : bool, default False
            Whether to treat even exact copies as independent rows.

        Examples
        --------
        >>> Dataset.from_arrays([[0, 1], [2, 3], [4, 5]], ["b", "a", None]).classes
        ('a', 'b')
        """
        table = as_numbers(X, "X")
        target = NumberTarget(as_numbers(y, "y").copy()) if numeric else _class_target(y)
        if table.ndim != 2 or target.values.shape != table.shape[:1]:
            raise InputError("X must have rows and columns, and y one label for each row.")
        if names is None:
            names = [f"column_{position + 1}" for position in range(table.shape[1])]
        if len(names) != table.shape[1]:
            raise InputError(f"There are {len(names)} names for {table.shape[1]} features.")
        features = tuple(
            Feature(name, FeatureKind.NUMBER, column)
            for name, column in zip(names, table.T.copy(), strict=True)
        )
        relation = given_relation(len(table), groups, time, independent_rows)
        return cls(features, target, relation=relation)

    def __len__(self) -> int:
        return len(self.features[0].values)

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes in code-point order; none unless the target is a class."""
        return self.target.classes if isinstance(self.target, ClassTarget) else ()

    @property
    def labels(self) -> Ints:
        """Each row's class: (rows,). Only for a class target."""
        assert isinstance(self.target, ClassTarget)
        return self.target.labels

    @property
    def numbers(self) -> Floats:
        """Each row's number: (rows,). Only a number target has them."""
        assert isinstance(self.target, NumberTarget)
        return self.target.values

    @cached_property
    def trains(self) -> Bools:
        """Which rows are in use and have their target, if there is one: (rows,)."""
        known = np.ones(len(self), np.bool_) if self.target is None else self.target.known
        return known if self.in_use is None else known & self.in_use

    @property
    def truth(self) -> Target:
        """The target that scores go by. A label that the model suggested is no truth."""
        truth = self.first_target or self.target
        assert truth is not None
        return truth

    @cached_property
    def tested(self) -> Bools:
        """Which rows may be tested, including those that the user excluded: (rows,)."""
        return self._is_labelled & self.truth.known

    @cached_property
    def _is_labelled(self) -> Bools:
        if self.excluded is None or self.target is None:
            return self.trains
        return self.trains | (self.excluded & self.target.known)

    @cached_property
    def as_first_labelled(self) -> "Dataset":
        """The same rows with their first labels, wherever they had one."""
        if self.first_target is None or self.target is None:
            return self
        return replace(
            self, target=self.first_target.filled_from(self.target.values), first_target=None
        )

    @cached_property
    def for_calibration(self) -> "Dataset":
        """The rows and labels that calibration goes by. Version 2 took the training rows' own."""
        return replace(self, excluded=None, first_target=None) if self.learns_as_version_2 else self

    @property
    def vote_columns(self) -> list[NDArray[Any]]:
        """The columns in which two rows must agree for their votes to be the same."""
        columns = None if self.target is None else self.target.values, self.row_weights
        return [column for column in columns if column is not None]

    def shown_rows(self) -> Ints:
        """Return the rows that pass the filters, with or without a target."""
        if self.in_use is None:
            return np.arange(len(self))
        return np.flatnonzero(self.in_use if self.excluded is None else self.in_use | self.excluded)

    def labelled_rows(self) -> Ints:
        """Return the rows that train or are tested, which a holdout divides."""
        return np.flatnonzero(self._is_labelled)

    def training_rows(self) -> Ints:
        return np.flatnonzero(self.trains)

    def features_of(self, *kinds: FeatureKind) -> Ints:
        """The positions of the features of these kinds."""
        return np.flatnonzero([feature.kind in kinds for feature in self.features])

    @cached_property
    def has_contents(self) -> Bools:
        """Which features are texts or pictures: (features,)."""
        return np.array([feature.contents is not None for feature in self.features])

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


def given_relation(
    rows: int,
    groups: ArrayLike | None,
    time: ArrayLike | None = None,
    independent_rows: bool = False,
) -> Relation | Clues:
    """Return a caller's word on which of a dataset's `rows` belong together."""
    if (groups is not None) + (time is not None) + bool(independent_rows) > 1:
        raise InputError("Give only one of groups, time and independent_rows.")
    for name, values in ("groups", groups), ("time", time):
        if values is not None and np.shape(values) != (rows,):
            raise InputError(f"{name} needs one value for each of the {rows:,} rows.")
    if groups is not None:
        known = _are_known(groups)
        numbers = np.full(rows, np.nan)
        numbers[known] = np.unique(np.asarray(groups)[known], return_inverse=True)[1]
        return Clues(groups=((None, numbers),), is_certain=True)
    if time is not None:
        return Clues(times=((None, as_numbers(time, "time").copy()),), is_certain=True)
    return INDEPENDENT if independent_rows else NO_CLUES


def as_numbers(values: ArrayLike, name: str) -> Floats:
    """A caller's array as floats. Raises InputError for text and for infinity."""
    try:
        numbers = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers: {error}") from error
    if np.isinf(numbers).any():
        raise InputError(f"{name} holds an infinite value. Use NaN for a blank.")
    return numbers


def _class_target(y: ArrayLike) -> ClassTarget:
    given = np.asarray(y)
    known = _are_known(y)
    classes, indices = np.unique(given[known].astype(str), return_inverse=True)
    labels = np.full(given.shape, NO_CLASS)
    labels[known] = indices
    return ClassTarget(labels, tuple(classes.tolist()))


def _are_known(labels: ArrayLike) -> Bools:
    """Tell which of a caller's labels are not blank."""
    if np.asarray(labels).dtype.kind in "biu":
        return np.ones(np.shape(labels), np.bool_)
    # Beside text, numpy would spell a NaN as the label "nan".
    return np.asarray(np.vectorize(_is_label, otypes=[bool])(np.asarray(labels, dtype=object)))


def _is_label(value: object) -> bool:
    # NaN differs from itself, and pandas' NA compares as neither True nor False.
    same: Any = value == value
    return value is not None and isinstance(same, bool | np.bool_) and bool(same)
