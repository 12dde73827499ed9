"""Divides the rows into parts that train and parts that are tested, with nothing leaking across."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.core.holdout import Folds, Holdout, LastRows, LeaveOneOut, RandomShare
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import Progress, portion
from knn_desktop.util.sampling import sample
from knn_desktop.util.text import listed

_NEVER_TESTED = -1


@dataclass(frozen=True)
class Trial:
    """Some tested rows, and a classifier that has learned nothing from them."""

    classifier: Classifier
    rows: Ints
    positions: Ints  # of `rows` among all the tested rows
    one_at_a_time: bool  # The rows do train, and each is left out in its turn.
    progress: Progress

    def queries(self, only: Bools | None = None) -> Queries:
        dataset = self.classifier.dataset
        return Queries.from_rows(dataset, self.rows, only=only, left_out=self.one_at_a_time)


class Split:
    def __init__(
        self, classifier: Classifier, holdout: Holdout, scale_on_all_rows: bool = False
    ) -> None:
        self._classifier, self._holdout = classifier, holdout
        self._scale_rows = classifier.training_rows if scale_on_all_rows else None
        self._one_at_a_time = isinstance(holdout, LeaveOneOut)
        self._parts = _parts(classifier, holdout)  # for each of the classifier's training rows
        self._tested = np.flatnonzero(self._parts != _NEVER_TESTED)
        sizes = np.bincount(self._parts[self._tested])
        self.part_count = len(sizes)
        self.fewest_training = len(self._parts) - int(
            1 if self._one_at_a_time else sizes.max(initial=0)
        )
        if not len(self._tested):
            raise InputError("None of the rows to test has a class.")
        if not self.fewest_training:
            raise InputError("Holding out that many rows leaves none to train on.")

    @property
    def rows(self) -> Ints:
        """The rows that are tested, ascending."""
        return self._classifier.training_rows[self._tested]

    def thin_out(self, parts: int, rows: int) -> None:
        """Test only a sample of `rows`, from the first few `parts`."""
        self._tested = sample(self._tested[self._parts[self._tested] < parts], rows)

    def trials(self, progress: Progress) -> Iterator[Trial]:
        """One part at a time, so that only one part's model is in memory."""
        rows, parts, done = self.rows, self._parts[self._tested], 0
        for part in np.flatnonzero(np.bincount(parts)).tolist():
            positions = np.flatnonzero(parts == part)
            share = portion(progress, done / len(rows), (done + len(positions)) / len(rows))
            done += len(positions)
            share(0.0)
            yield Trial(
                self._trained_for(part), rows[positions], positions, self._one_at_a_time, share
            )

    def scorer_of(self, row: int) -> tuple[Classifier, int | None]:
        """The classifier that tests a row, and the row that it must leave out to do so."""
        parts = self._parts[self._classifier.training_rows == row]
        if not len(parts) or parts[0] == _NEVER_TESTED:
            raise InputError(f"Row {row + 1} was not one of the rows tested.")
        return self._trained_for(parts[0]), row if self._one_at_a_time else None

    def trained(self) -> Classifier:
        """On every row that trains at some point."""
        in_turns = self.part_count > 1 or self._one_at_a_time
        return self._classifier if in_turns else self._trained_for(0)

    def notes(self, k: int) -> list[str]:
        """What the user should know about the split."""
        dataset, sizes = self._classifier.dataset, self._classifier.training.class_sizes
        notes = []

        def note(classes: Bools, words: str) -> None:
            if classes.any():
                names = [dataset.classes[label] for label in np.flatnonzero(classes)]
                notes.append(f"{words}: {listed(names, most=5)}.")

        if isinstance(self._holdout, Folds):
            if self.part_count < self._holdout.count:
                notes.append(
                    f"There are only {self.part_count} rows, so {self.part_count} folds were used."
                )
            small = (sizes > 1) & (sizes < self.part_count)
            note(small, "Classes with fewer rows than folds are missing from some folds' tests")
        if isinstance(self._holdout, Folds | LeaveOneOut):
            note(sizes == 1, "A class with one row cannot be predicted while that row is held out")
        else:
            tested = np.bincount(dataset.labels[self.rows], minlength=len(sizes))
            note(
                (sizes > 0) & (tested == sizes), "Classes with no training rows cannot be predicted"
            )
        if k > self.fewest_training:
            notes.append(
                f"k is {k:,}, but as few as {self.fewest_training:,} rows are left to train on; "
                "there, all of them vote."
            )
        return notes

    def _trained_for(self, part: int) -> Classifier:
        whole = self._classifier
        if self._one_at_a_time and self._scale_rows is None and whole.training.scale_rows is None:
            return whole
        rows = (
            whole.training_rows if self._one_at_a_time else whole.training_rows[self._parts != part]
        )
        settings = replace(whole.settings, k=min(whole.k, len(rows)))
        return Classifier(whole.dataset, settings, training_rows=rows, scale_rows=self._scale_rows)


def _parts(classifier: Classifier, holdout: Holdout) -> Ints:
    """The part in which each training row is tested."""
    rows, labels = classifier.training_rows, classifier.dataset.labels
    match holdout:
        case Folds(count, seed):
            return _places_by_class(labels[rows], seed) % count
        case LeaveOneOut():
            return np.zeros(len(rows), dtype=np.intp)
        case RandomShare(share, seed):
            count = min(max(1, round(share * len(rows))), len(rows) - 1)
            evenly_spaced = (_places_by_class(labels[rows], seed) * count + len(rows) // 2) % len(
                rows
            ) < count
            return np.where(evenly_spaced, 0, _NEVER_TESTED)
        case LastRows(count):
            return np.where(rows >= len(labels) - count, 0, _NEVER_TESTED)


def _places_by_class(labels: Ints, seed: int) -> Ints:
    """Each row's place in a line that has the classes in turn, each of them shuffled."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    compact = labels[shuffled].astype(np.min_scalar_type(labels.max()))  # sorts much faster
    places = np.empty(len(labels), dtype=np.intp)
    places[shuffled[np.argsort(compact, kind="stable")]] = np.arange(len(labels))
    return places
