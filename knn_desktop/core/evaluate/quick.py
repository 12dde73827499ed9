"""Scores that come in about a second on any table, by testing a sample where need be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.core.evaluate.cross_validation import evaluate_split
from knn_desktop.core.evaluate.evaluations import AnyEvaluation
from knn_desktop.core.evaluate.splits import Split, Trial
from knn_desktop.core.holdout import Folds
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.linear import LinearModel
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Distance, in_effect
from knn_desktop.core.voting import UNANSWERED, vote_for_each_k
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.sampling import sample

_HALF_A_SECOND = 5e8  # nanoseconds
_LEARNED_CELLS = 3_000_000  # over all the folds that a learned model is tested on


@dataclass(frozen=True, eq=False)
class QuickScore:
    evaluation: AnyEvaluation
    total: int  # more than the rows tested, if a sample was used
    folds: int


def quick_score(
    predictor: Predictor, *, only: Bools | None = None, like: Predictor | None = None
) -> QuickScore:
    """By 10 folds, on the rows that `like` would be tested on. They keep `only` (F,) features."""
    split = quick_split(predictor, like=like)
    found = evaluate_split(predictor, split, only=only)
    return QuickScore(found, len(predictor.training_rows), split.part_count)


def compare_errors(
    classifier: Classifier, ks: Sequence[int], *, only: Bools | None = None
) -> list[tuple[float, float]]:
    """The training and 10-fold error of the linear classifier, and then of each k."""
    distinct, order = np.unique(np.array(ks, dtype=np.intp), return_inverse=True)
    features = len(classifier.dataset.features)
    linear_cost = 0.02 * features**2 * (len(classifier.training_rows) + features)
    split = quick_split(classifier, max(ks), linear_cost)
    truth = classifier.dataset.labels

    def mistakes(trial: Trial) -> Ints:
        queries = trial.queries(only)
        linear = LinearModel(trial.predictor, only=only)
        by_k = _labels_for_each_k(trial, queries, distinct)
        labels = np.vstack([linear.answer(queries), by_k[order]])
        return np.asarray(np.count_nonzero(labels != truth[trial.rows], axis=1))

    held_out = np.sum([mistakes(trial) for trial in split.trials()], axis=0)
    rows = sample(classifier.training_rows, len(split.rows))
    training = mistakes(Trial(classifier, rows, rows, False))
    return list(zip((training / len(rows)).tolist(), (held_out / len(rows)).tolist(), strict=True))


def _labels_for_each_k(trial: Trial, queries: Queries, ks: Ints) -> Ints:
    """The answers (ks, Q) at each of the ascending `ks`."""
    classifier, labels = trial.predictor, np.full((len(ks), len(queries)), UNANSWERED)
    assert isinstance(classifier, Classifier)
    if classifier.settings.auto or classifier.settings.has_rule:  # Each k has its own chances.
        each = (
            replace(classifier.settings, k=min(k, len(classifier.training_rows)))
            for k in ks.tolist()
        )
        return np.array([classifier.with_settings(one).answer(queries).labels for one in each])

    def record(positions: Ints, neighbours: Neighbours) -> None:
        voters = classifier.voters(queries, positions, neighbours)
        labels[:, positions] = vote_for_each_k(voters, ks, classifier.votes)

    classifier.search(queries, int(ks[-1]), record)
    return labels


def query_cost(predictor: Predictor, k: int) -> float:
    """Roughly the nanoseconds that one query of many takes. Samples are sized by this."""
    rows, features = len(predictor.training_rows), predictor.dataset.features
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
    return rows * per_row + min(k, rows) * (100 + 10 * len(features))


def quick_split(
    predictor: Predictor, k: int | None = None, fit_cost: float = 0, like: Predictor | None = None
) -> Split:
    """Ten folds, or as much of them as half a second of fitting and half of searching allow."""
    split, like = Split(predictor, Folds()), like or predictor
    cells = len(like.training_rows) * len(like.dataset.features)
    fit_cost += 25.0 * cells
    if in_effect(like.settings).exemplar_weights:
        fit_cost += len(like.training_rows) * query_cost(like, 1)
    parts, seconds = int(_HALF_A_SECOND / fit_cost), _HALF_A_SECOND
    if like.settings.wants_chances or isinstance(like, Regressor):  # It learns or calibrates.
        parts, seconds = min(parts, _LEARNED_CELLS // cells), 4 * seconds
    split.thin_out(
        max(1, parts), max(100, int(seconds / query_cost(like, k or like.fixed_k or 30)))
    )
    return split
