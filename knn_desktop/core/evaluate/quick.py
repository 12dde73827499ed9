"""The errors of a few values of k and of the linear classifier, in about a second on any table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knn_desktop.core.evaluate.splits import Procedure, Split, Trial
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.linear import LinearModel
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Distance, in_effect
from knn_desktop.core.voting import UNANSWERED, Voters, vote_for_each_k
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.sampling import sample

_HALF_A_SECOND = 5e8  # nanoseconds


def compare_errors(
    classifier: Classifier, ks: Sequence[int], *, only: Bools | None = None
) -> list[tuple[float, float]]:
    """Return the training and 10-fold error of the linear classifier, and then of each k."""
    distinct, order = np.unique(np.array(ks, dtype=np.intp), return_inverse=True)
    split = _quick_split(classifier, Procedure(), max(ks))
    truth = classifier.dataset.truth.values

    def mistakes(trial: Trial) -> Ints:
        queries = trial.queries(only)
        linear = LinearModel(trial.predictor, only=only)
        by_k = _labels_for_each_k(trial, queries, distinct)
        labels = np.vstack([linear.answer(queries), by_k[order]])
        return np.asarray(np.count_nonzero(labels != truth[trial.rows], axis=1))

    held_out = np.sum(split.each_trial(mistakes), axis=0) / len(split.rows)
    known = classifier.training_rows[classifier.dataset.tested[classifier.training_rows]]
    rows = sample(known, len(split.rows))
    training = mistakes(Trial(classifier, rows, rows)) / len(rows)
    return list(zip(training.tolist(), held_out.tolist(), strict=True))


def _labels_for_each_k(trial: Trial, queries: Queries, ks: Ints) -> Ints:
    """The answers (ks, Q) at each of the ascending `ks`."""
    classifier = trial.predictor
    labels = np.full((len(ks), len(queries)), UNANSWERED)
    assert isinstance(classifier, Classifier)
    if classifier.settings.auto or classifier.settings.has_rule:  # Each k has its own chances.
        each = (
            replace(classifier.settings, k=min(k, len(classifier.training_rows)))
            for k in ks.tolist()
        )
        return np.array([classifier.with_settings(one).answer(queries).labels for one in each])

    def record(positions: Ints, neighbours: Neighbours) -> None:
        voters = Voters.of(neighbours, classifier.training, queries.take(positions).excluded)
        labels[:, positions] = vote_for_each_k(voters, ks, classifier.model.votes)

    classifier.model.search(queries, int(ks[-1]), record)
    return labels


def query_cost(predictor: Predictor, k: int) -> float:
    """Roughly the nanoseconds that one query of many takes. Samples are sized by this."""
    rows = len(predictor.training_rows)
    features = predictor.dataset.features
    distance = in_effect(predictor.settings).distance
    per_number: dict[str, float] = {
        Distance.EUCLIDEAN: 0.015,
        Distance.COSINE: 0.1,
        Distance.MINKOWSKI: 1.5,
    }
    per_row = 0.2 + sum(
        min(0.02 * len(feature.levels), 0.6) if feature.levels else per_number.get(distance, 0.2)
        for feature in features
    )
    per_row += 30 * int(predictor.dataset.has_contents.sum())
    return rows * per_row + min(k, rows) * (100 + 10 * len(features))


def _quick_split(predictor: Predictor, test: Procedure, k: int) -> Split:
    """Return as much of a test as half a second of fitting and half of searching allow."""
    split = Split(predictor, test)
    rows = len(predictor.training_rows)
    features = len(predictor.dataset.features)
    fit_cost = 25.0 * rows * features + 0.02 * features**2 * (rows + features)
    if in_effect(predictor.settings).exemplar_weights:
        fit_cost += rows * query_cost(predictor, 1)
    parts = max(1, int(_HALF_A_SECOND / fit_cost))
    split.thin_out(parts, max(100, int(_HALF_A_SECOND / query_cost(predictor, k))))
    return split
