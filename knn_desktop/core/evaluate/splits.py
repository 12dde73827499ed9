"""Divides the rows into parts that train and parts that are tested, with nothing leaking across."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from knn_desktop.core.holdout import Folds, Holdout, LastRows, LeaveOneOut, RandomShare
from knn_desktop.core.learn.samples import strata, stratified_places
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.settings import Categories, Scaling, in_effect
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint
from knn_desktop.util.sampling import sample
from knn_desktop.util.text import listed

_NEVER_TESTED = -1
MOST_REFITS = 1_000


@dataclass(frozen=True)
class Trial:
    """Some tested rows, and a predictor that has learned nothing from them."""

    predictor: Predictor
    rows: Ints
    positions: Ints  # of `rows` among all the tested rows
    one_at_a_time: bool  # The rows do train, and each is left out in its turn.

    def queries(self, only: Bools | None = None) -> Queries:
        dataset = self.predictor.dataset
        return Queries.from_rows(dataset, self.rows, only=only, left_out=self.one_at_a_time)


class Split:
    def __init__(
        self,
        predictor: Predictor,
        holdout: Holdout,
        scale_on_all_rows: bool = False,
        groups: Ints | None = None,
        *,
        calibrates: bool = False,
    ) -> None:
        """Rows with the same number in `groups` (dataset rows,) are held out together.

        `calibrates` says that the tests will use chances or ranges, which are learned too.
        """
        if predictor.dataset.target is None:
            raise InputError("There is no target, so there are no answers to check. Choose one.")
        self._predictor, self._holdout = predictor, holdout
        self._scale_rows = predictor.training_rows if scale_on_all_rows else None
        self._parts = _parts(predictor, holdout, groups)  # for each of the training rows
        self.one_at_a_time = False  # whether one model serves all, and forgets each row in turn
        if isinstance(holdout, LeaveOneOut):
            self.one_at_a_time = groups is None and _can_forget(predictor, calibrates)
            if self.one_at_a_time:
                self._parts[:] = 0
            elif self._parts.max() >= MOST_REFITS:
                raise InputError(
                    "This model has to learn afresh for everything that is held out, which is done "
                    f"for up to {MOST_REFITS:,} rows or groups. Use folds instead."
                )
        self._tested = np.flatnonzero(self._parts != _NEVER_TESTED)
        sizes = np.bincount(self._parts[self._tested])
        self.part_count = len(sizes)
        self.fewest_training = len(self._parts) - int(
            1 if self.one_at_a_time else sizes.max(initial=0)
        )
        if not len(self._tested):
            raise InputError("None of the rows to test has a class or a number to check against.")
        if not self.fewest_training:
            raise InputError("Holding out that many rows leaves none to train on.")
        self._unit = "rows" if groups is None else "groups"

    @property
    def rows(self) -> Ints:
        """The rows that are tested, ascending."""
        return self._predictor.training_rows[self._tested]

    def thin_out(self, parts: int, rows: int) -> None:
        """Test only a sample of `rows`, from the first few `parts`."""
        self._tested = sample(self._tested[self._parts[self._tested] < parts], rows)

    def trials(self) -> Iterator[Trial]:
        """One part at a time, so that only one part's model is in memory."""
        rows, parts, done = self.rows, self._parts[self._tested], 0
        for part in np.flatnonzero(np.bincount(parts)).tolist():
            positions = np.flatnonzero(parts == part)
            done += len(positions)
            checkpoint()
            yield Trial(self._trained_for(part), rows[positions], positions, self.one_at_a_time)

    def scorer_of(self, row: int) -> tuple[Predictor, int | None]:
        """The predictor that tests a row, and the row that it must leave out to do so."""
        parts = self._parts[self._predictor.training_rows == row]
        if not len(parts) or parts[0] == _NEVER_TESTED:
            raise InputError(f"Row {row + 1} was not one of the rows tested.")
        return self._trained_for(parts[0]), row if self.one_at_a_time else None

    def trained(self) -> Predictor:
        """On every row that trains at some point."""
        in_turns = self.part_count > 1 or self.one_at_a_time
        return self._predictor if in_turns else self._trained_for(0)

    def notes(self, k: int | None) -> list[str]:
        """What the user should know about the split."""
        dataset = self._predictor.dataset
        sizes = self._predictor.training.class_sizes if dataset.classes else np.empty(0, np.intp)
        notes = []

        def note(classes: Bools, words: str) -> None:
            if classes.any():
                names = [dataset.classes[label] for label in np.flatnonzero(classes)]
                notes.append(f"{words}: {listed(names, most=5)}.")

        if isinstance(self._holdout, Folds):
            if self.part_count < self._holdout.count:
                notes.append(
                    f"There are only {self.part_count} {self._unit}, so {self.part_count} folds "
                    "were used."
                )
            small = (sizes > 1) & (sizes < self.part_count)
            note(small, "Classes with fewer rows than folds are missing from some folds' tests")
        if isinstance(self._holdout, Folds | LeaveOneOut):
            note(sizes == 1, "A class with one row cannot be predicted while that row is held out")
        elif dataset.classes:
            tested = np.bincount(dataset.labels[self.rows], minlength=len(sizes))
            note(
                (sizes > 0) & (tested == sizes), "Classes with no training rows cannot be predicted"
            )
        if k and k > self.fewest_training:
            notes.append(
                f"k is {k:,}, but as few as {self.fewest_training:,} rows are left to train on; "
                "there, all of them vote."
            )
        return notes

    def _trained_for(self, part: int) -> Predictor:
        whole = self._predictor
        if self.one_at_a_time and self._scale_rows is None and whole.training.scale_rows is None:
            return whole
        rows = (
            whole.training_rows if self.one_at_a_time else whole.training_rows[self._parts != part]
        )
        trained = whole.trained_on(rows, self._scale_rows)
        trained.is_one_of_many = self.part_count > 1
        return trained


def _can_forget(predictor: Predictor, calibrates: bool) -> bool:
    """Whether a search can undo all that the model learned from one row."""
    used = in_effect(predictor.settings)
    learns = used.scaling is Scaling.RANK or used.categories is Categories.PROFILE
    return not (learns or calibrates)


def _parts(predictor: Predictor, holdout: Holdout, groups: Ints | None) -> Ints:
    """The part in which each training row is tested."""
    rows, dataset = predictor.training_rows, predictor.dataset
    if isinstance(holdout, LastRows):
        if groups is not None:
            raise InputError("The last rows are held out whatever their groups. Use folds instead.")
        return np.where(rows >= len(dataset) - holdout.count, 0, _NEVER_TESTED)
    labels = strata(dataset, rows)
    if groups is None:
        return _deal(labels, holdout)
    _, firsts, own = np.unique(groups[rows], return_index=True, return_inverse=True)
    if len(firsts) < 2:
        raise InputError("All the rows are in one group, so none can be held out.")
    return np.asarray(_deal(labels[firsts], holdout)[own])


def _deal(labels: Ints, holdout: Folds | LeaveOneOut | RandomShare) -> Ints:
    """The part for each row or group, with the `labels` in proportion."""
    size = len(labels)
    if isinstance(holdout, LeaveOneOut):
        return np.arange(size)
    places = stratified_places(labels, holdout.seed)
    if isinstance(holdout, Folds):
        return places % holdout.count
    count = min(max(1, round(holdout.share * size)), size - 1)
    return np.where((places * count + size // 2) % size < count, 0, _NEVER_TESTED)
