"""Divides the rows into parts that train and parts that are tested, with nothing leaking across."""

import math
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from knn_desktop.core.holdout import (
    DEFAULT_FOLDS,
    MOST_ROWS_TESTED_WHOLE,
    Folds,
    Holdout,
    LastRows,
    LeaveOneOut,
)
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.relations import INDEPENDENT
from knn_desktop.core.settings import Categories, Scaling, in_effect
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint, step, unreported
from knn_desktop.util.sampling import sample
from knn_desktop.util.text import listed

Result = TypeVar("Result")

MOST_REFITS = 1_000

_SAMPLE_ROWS = 6_000
_MOST_SAMPLE_ROWS = 50_000
_RARE_ROWS = 200  # of a rare class, which the sample grows to hold
_MANY_GROUPS = 1_000


@dataclass(frozen=True)
class Trial:
    """Some tested rows, and a predictor that has learned nothing from them."""

    predictor: Predictor
    rows: Ints
    positions: Ints  # of `rows` among all the tested rows
    left_out: Ints | None = None  # for each of `rows`, a training row that must not vote on it

    def queries(self, only: Bools | None = None) -> Queries:
        queries = Queries.from_rows(self.predictor.dataset, self.rows, only=only)
        return replace(queries, excluded=self.left_out)


@dataclass(frozen=True, eq=False)
class Procedure:
    """How a model is tested: the holdout, with the user's choices about it."""

    holdout: Holdout = DEFAULT_FOLDS
    scale_on_all_rows: bool = False
    all_rows: bool = False  # whether a large table is tested whole, and not by a sample
    twins: Ints | None = None  # (rows,) the training row that a test file's row repeats, or -1
    choose: Callable[[Predictor], Predictor] | None = None  # repeats a search in each training part
    tests_every_time: bool = False  # whether blocks of time are dealt out as groups are


class Split:
    """A predictor's rows in the parts of a test, with a predictor for each part."""

    def __init__(self, predictor: Predictor, test: Procedure, *, calibrates: bool = False) -> None:
        """`calibrates` says that the answers will have chances or ranges, which are learned too."""
        dataset = predictor.dataset
        if dataset.target is None:
            raise InputError("There is no target, so there are no answers to check. Choose one.")
        self.predictor = predictor
        self._test = test
        relation = predictor.data.relation()
        if test.tests_every_time:
            relation = relation.unordered()
        self._holdout = test.holdout
        self._scale_rows = predictor.training_rows if test.scale_on_all_rows else None
        self._parts = test.holdout.parts(dataset, predictor.data.labelled, relation)
        is_given = isinstance(test.holdout, LastRows) and (
            test.twins is not None or relation.times is not None
        )
        self.relation = INDEPENDENT if is_given else relation
        self.one_at_a_time = False  # whether one model serves all, and forgets each row in turn
        if isinstance(test.holdout, LeaveOneOut):
            self.one_at_a_time = (
                relation.groups is None and not test.choose and _can_forget(predictor, calibrates)
            )
            if self.one_at_a_time:
                self._parts.numbers[:] = 0
            elif self._parts.count > MOST_REFITS:
                raise InputError(
                    "This model has to learn afresh for everything that is held out, which is done "
                    f"for up to {MOST_REFITS:,} rows or groups. Use folds instead."
                )
        self._tested = np.flatnonzero((self._parts.numbers >= 0) & dataset.tested[self._parts.rows])
        if not len(self._tested):
            raise InputError("None of the rows to test has a class or a number to check against.")
        self.part_count = self._parts.count
        self.fewest_training = self._fewest_training()
        if not self.fewest_training:
            raise InputError("Holding out that many rows leaves none to train on.")
        self.testable = len(self._tested)
        if not test.all_rows and self.testable > MOST_ROWS_TESTED_WHOLE:
            self._sample()

    @property
    def rows(self) -> Ints:
        """The rows that are tested, ascending."""
        return self._parts.rows[self._tested]

    def thin_out(self, parts: int, rows: int) -> None:
        """Test only a sample of `rows`, from the first few `parts`."""
        self._tested = sample(self._tested[self._parts.numbers[self._tested] < parts], rows)

    def keep_only(self, rows: Ints) -> None:
        """Test only those of its rows that are among `rows`."""
        self._tested = self._tested[np.isin(self.rows, rows)]

    def trials(self) -> Iterator[Trial]:
        """Yield one part at a time, so that only one part's model is in memory."""
        numbers = self._parts.numbers[self._tested]
        rows = self.rows
        twins = self._twins_of(rows)
        for part in np.unique(numbers).tolist():
            checkpoint()
            predictor = self._trained_for(part)
            for has_twin in False, True:
                positions = np.flatnonzero((numbers == part) & ((twins >= 0) == has_twin))
                if len(positions):
                    yield Trial(
                        predictor,
                        rows[positions],
                        positions,
                        twins[positions] if has_twin else None,
                    )

    def each_trial(self, work: Callable[[Trial], Result]) -> list[Result]:
        """Return the result of `work` for each part, and report the progress."""
        count = len(np.unique(self._parts.numbers[self._tested]))
        results: list[Result] = []
        for trial in self.trials():
            with (
                step(min(len(results), count - 1), count),
                unreported() if count > 2 else nullcontext(),
            ):
                results.append(work(trial))
        return results

    def scorer_of(self, row: int) -> tuple[Predictor, int | None]:
        """Return the predictor that tests a row, and the row that it must leave out to do so."""
        parts = self._parts.numbers[self._parts.rows == row]
        if not len(parts) or parts[0] < 0:
            raise InputError(f"Row {row + 1} was not one of the rows tested.")
        twin = int(self._twins_of(np.array([row]))[0])
        return self._trained_for(parts[0]), twin if twin >= 0 else None

    def trained(self) -> Predictor:
        """Return the predictor of every row that trains at some point."""
        in_turns = self.part_count > 1 or self.one_at_a_time
        return self.predictor if in_turns else self._trained_for(0)

    def notes(self, k: int | None) -> list[str]:
        """Return what the user should know about the split."""
        dataset = self.predictor.dataset
        sizes = self.predictor.training.class_sizes if dataset.classes else np.empty(0, np.intp)
        notes = []

        def note(classes: Bools, words: str) -> None:
            if classes.any():
                names = [dataset.classes[label] for label in np.flatnonzero(classes)]
                notes.append(f"{words}: {listed(names, most=5)}.")

        if len(self._tested) < self.testable:
            notes.append(
                f"It was tested on a sample of {len(self._tested):,} of the {self.testable:,} rows."
            )
        if isinstance(self._holdout, Folds) and not self._parts.forward:
            unit = "rows" if self.relation.groups is None else "groups"
            if self.part_count < self._holdout.count:
                notes.append(
                    f"There are only {self.part_count} {unit}, so {self.part_count} folds "
                    "were used."
                )
            small = (sizes > 1) & (sizes < self.part_count)
            note(small, "Classes with fewer rows than folds are missing from some folds' tests")
        if isinstance(self._holdout, Folds | LeaveOneOut):
            note(sizes == 1, "A class with one row cannot be predicted while that row is held out")
        elif dataset.classes:
            tested = np.bincount(
                dataset.truth.values[self.rows].astype(np.intp), minlength=len(sizes)
            )
            note(
                (sizes > 0) & (tested == sizes), "Classes with no training rows cannot be predicted"
            )
        if k and k > self.fewest_training:
            notes.append(
                f"k is {k:,}, but as few as {self.fewest_training:,} rows are left to train on; "
                "there, all of them vote."
            )
        return notes

    def _twins_of(self, rows: Ints) -> Ints:
        """Return the training row that must not vote on each of the tested `rows`, or -1."""
        if self.one_at_a_time:
            return np.where(self.predictor.dataset.trains[rows], rows, -1)
        return np.full(len(rows), -1) if self._test.twins is None else self._test.twins[rows]

    def _trained_for(self, part: int) -> Predictor:
        whole = self.predictor
        if not self.one_at_a_time:
            trained = whole.trained_on(self._parts.training(part), self._scale_rows)
            return self._test.choose(trained) if self._test.choose else trained
        if self._scale_rows is None:
            return whole
        return whole.trained_on(whole.data.labelled, self._scale_rows)

    def _fewest_training(self) -> int:
        trains = self.predictor.dataset.trains
        if self.one_at_a_time:
            return int(trains.sum()) - 1
        return min(int(trains[self._parts.training(at)].sum()) for at in range(self.part_count))

    def _sample(self) -> None:
        """Keep a seeded sample, from as few parts as hold it, since each part learns afresh."""
        size = _SAMPLE_ROWS
        if self.predictor.dataset.classes:
            sizes = np.sort(self.predictor.training.class_sizes)
            wanted = _RARE_ROWS * sizes.sum() // max(1, sizes[:-1].sum())
            size = int(np.clip(wanted, size, _MOST_SAMPLE_ROWS))
        groups = self.relation.groups
        parts = math.ceil(self.part_count * size / self.testable)
        if groups is not None and len(np.unique(groups)) < _MANY_GROUPS:
            parts = self.part_count  # A few of so few groups would not stand for the rest.
        self.thin_out(parts, size)


def _can_forget(predictor: Predictor, calibrates: bool) -> bool:
    """Tell whether a search can undo all that the model learned from one row."""
    used = in_effect(predictor.settings)
    learns = used.scaling is Scaling.RANK or used.categories is Categories.PROFILE
    return not (learns or calibrates)
