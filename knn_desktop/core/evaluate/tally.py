"""The score of every k and every vote rule, from one search."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from threading import Lock

import numpy as np

from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.core.evaluate.scores import r_squared, roc_curve
from knn_desktop.core.evaluate.splits import Trial
from knn_desktop.core.evaluate.uncertainty import Z_95, effective_count, wilson_interval
from knn_desktop.core.learn.calibration.adjustment import Shifts
from knn_desktop.core.learn.calibration.chances import brier_scores
from knn_desktop.core.learn.model import FittedModel
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classification import chance_calibration
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.search.dispatch import Consumer
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Aim
from knn_desktop.core.voting import Voters, VoteRule, class_shares, vote_for_each_k, vote_parts
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint

_BY_HITS = Aim.ACCURACY, Aim.BALANCED


class Tally:
    """Collects the answers for some `rows` at each of the ascending `ks`, under each vote rule."""

    def __init__(
        self,
        predictor: Predictor,
        rows: Ints,
        ks: Ints,
        votes: Sequence[str],
        aim: Aim,
        groups: Ints | None = None,
    ) -> None:
        dataset = predictor.dataset
        self._dataset = dataset
        self._truth = dataset.truth.values[rows]
        self._ks = ks
        self._votes = [VoteRule(kind, dataset.row_weights) for kind in votes]
        self._aim = aim
        self._groups = groups
        self._lock = Lock()
        self._ranked = ranked_classes(predictor) if aim is Aim.AUC else []
        # Hits by class, or the summed losses and their squares.
        self._sums = np.zeros((len(votes), len(ks), max(2, len(dataset.classes))))
        self._shares = np.zeros((len(votes), len(ks), len(self._ranked), len(rows)), np.float32)
        self._answered = np.zeros(len(rows), np.bool_)
        self._typical = np.zeros(len(rows))  # each row's hit or loss, averaged over the ks

    def add(self, trial: Trial) -> None:
        """Count one part's answers, from one search at the largest k."""
        model = trial.predictor.model
        queries = trial.queries()
        count = self.counter(model, queries, trial.positions)
        model.searcher.search(queries, int(self._ks[-1]), count, self.is_tapered)

    @property
    def is_tapered(self) -> bool:
        return any(rule.is_tapered for rule in self._votes)

    def counter(self, model: FittedModel, queries: Queries, positions: Ints) -> Consumer:
        """Return the consumer that counts `queries`, which are the rows at `positions`."""
        adjustment = model.adjustment()
        # The learned model answers by its chances, so a score of its votes would not be its own.
        calibration = chance_calibration(model) if model.adjusts and self._dataset.classes else None
        rules = [replace(rule, taper=model.votes.taper) for rule in self._votes]

        def count(some: Ints, neighbours: Neighbours) -> None:
            places = positions[some]
            asked = queries.take(some)
            shifts = None
            if adjustment:
                shifts = Shifts(model.metric(), adjustment, asked.values(), neighbours.rows)

            def outputs(voters: Neighbours, votes: VoteRule) -> Floats:
                parts = vote_parts(voters, votes)
                shift = shifts.total(parts) if shifts else np.zeros((len(parts), 1))
                if not self._dataset.classes:
                    means = (parts * self._dataset.numbers.take(voters.rows)).sum(axis=1)
                    return np.asarray(
                        (means + shift[:, 0]).clip(*model.data.training.target_limits)
                    )
                shares = class_shares(voters, self._dataset, votes)
                return calibration.chances(shares, shift) if calibration else shares

            if self._aim in _BY_HITS and not calibration:
                voters = Voters.of(neighbours, model.data.training, asked.excluded)
                labels = np.array([vote_for_each_k(voters, self._ks, rule) for rule in rules])
                sums = self._hits(labels, places)
            else:
                sums = self._sums_of(outputs, rules, neighbours, places)
            with self._lock:
                self._sums[..., : sums.shape[2]] += sums
                self._answered[places] = True

        return count

    def _hits(self, labels: Ints, places: Ints) -> Floats:
        """Count the right `labels` (votes, ks, q) by class: (votes, ks, C)."""
        truth = self._truth[places]
        right = labels == truth
        self._typical[places] = right.mean(axis=(0, 1))
        is_of_class = truth[:, None] == np.arange(self._sums.shape[2])
        return np.asarray(right @ is_of_class.astype(np.float64))

    def _sums_of(
        self,
        outputs: Callable[[Neighbours, VoteRule], Floats],
        rules: Sequence[VoteRule],
        neighbours: Neighbours,
        places: Ints,
    ) -> Floats:
        """Return the hits, or the summed losses and their squares, from each k's `outputs`."""
        truth = self._truth[places]
        spread = self._truth.std() or 1
        labels = np.zeros((len(rules), len(self._ks), len(places)), np.intp)
        losses = np.zeros(labels.shape)
        for at, k in reversed(list(enumerate(self._ks.tolist()))):
            neighbours = neighbours.nearest(k)
            for rule, votes in enumerate(rules):
                found = outputs(neighbours, votes)
                if self._dataset.classes:
                    labels[rule, at] = found.argmax(axis=1)
                    losses[rule, at] = brier_scores(truth.astype(np.intp), found)
                    self._shares[rule, at][:, places] = found[:, self._ranked].T
                else:
                    losses[rule, at] = np.square((found - truth) / spread)
        if self._aim in _BY_HITS:
            return self._hits(labels, places)
        self._typical[places] = losses.mean(axis=(0, 1))
        return np.stack([losses.sum(axis=2), np.square(losses).sum(axis=2)], axis=2)

    def scores(self) -> tuple[Floats, Floats, Floats]:
        """Return the score, and the ends of a 95% band around it: each (votes, ks)."""
        count = len(self._truth)
        # Rows of one group say less than as many independent ones would, at every k alike.
        worth = effective_count(self._typical, self._groups) / count
        if self._aim in (Aim.BRIER, Aim.R2):
            # A row with no answer loses 1, as the mean or no chance at all would on average.
            mean, square = np.moveaxis(self._sums[..., :2] + (~self._answered).sum(), 2, 0) / count
            margin = Z_95 * np.sqrt(np.maximum(square - mean**2, 0) / (count * worth))
            middle = mean if self._aim is Aim.BRIER else 1 - mean
            truth = self._truth.astype(np.float64)
            if self._aim is Aim.R2 and math.isnan(r_squared(truth, np.zeros(count))):
                raise InputError("The tested rows all have the same number, so R² is undefined.")
            return middle, middle - margin, middle + margin
        support = np.bincount(self._truth.astype(np.intp), minlength=self._sums.shape[2])
        tested = support > 0
        if self._aim is Aim.AUC:
            middle, trials = self._areas(support)
        elif self._aim is Aim.BALANCED:
            middle = (self._sums[..., tested] / support[tested]).mean(axis=-1)
            trials = float(tested.sum() ** 2 / (1 / support[tested]).sum())
        else:
            middle = self._sums.sum(axis=-1) / count
            trials = count
        low, high = np.vectorize(wilson_interval)(middle, trials * worth)
        return middle, low, high

    def _areas(self, support: Ints) -> tuple[Floats, float]:
        """Return the areas under the ROC curve (votes, ks), and the trials that they are worth."""
        count = len(self._truth)
        known = {at: label for at, label in enumerate(self._ranked) if 0 < support[label] < count}
        if not known:
            raise InputError("The rows tested lack the classes that a ranking would set apart.")
        areas = np.zeros(self._shares.shape[:2])
        for place in np.ndindex(areas.shape):
            checkpoint()
            shares = self._shares[place].astype(np.float64)
            areas[place] = np.mean(
                [roc_curve(self._truth == label, shares[at]).area for at, label in known.items()]
            )
        return areas, float(min(count, 2 * support[list(known.values())].sum()))


def ranked_classes(predictor: Predictor) -> list[int]:
    """Return the classes whose areas under the ROC curve are averaged."""
    classes = predictor.dataset.classes
    if predictor.settings.positive is not None:
        return [classes.index(predictor.settings.positive)]
    positive = 1 if len(classes) == 2 else rare_class(predictor.dataset)
    return list(range(len(classes))) if positive is None else [positive]
