"""How well a classifier does on rows that it has not learned from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn_desktop.core.evaluate.scores import Scores, score
from knn_desktop.core.evaluate.splits import Split, Trial
from knn_desktop.core.holdout import Folds, Holdout
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.linear import LinearClassifier, linear_is_affordable
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Distance, in_effect
from knn_desktop.core.voting import UNANSWERED, vote_for_each_k
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.progress import Progress, no_progress, portion
from knn_desktop.util.sampling import sample


@dataclass(frozen=True, eq=False)
class Evaluation:
    classes: tuple[str, ...]
    rows: Ints  # (n,) the rows tested, ascending
    truth: Ints  # (n,)
    predicted: Ints  # (n,)
    shares: Floats  # (n, C)
    scores: Scores
    majority_accuracy: float  # of always answering the commonest class among the rows that train
    linear_accuracy: float | None  # None without baselines, or with very many features
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Estimate:
    accuracy: float
    tested: int  # fewer than `total` if a sample was used
    total: int
    folds: int


def evaluate(
    classifier: Classifier,
    holdout: Holdout,
    *,
    scale_on_all_rows: bool = False,
    baselines: bool = True,
    progress: Progress = no_progress,
) -> Evaluation:
    dataset = classifier.dataset
    split = Split(classifier, holdout, scale_on_all_rows)
    truth = dataset.labels[split.rows]
    predicted, linear = np.full((2, len(truth)), UNANSWERED)
    shares = np.zeros((len(truth), len(dataset.classes)))
    with_linear = baselines and linear_is_affordable(dataset)
    for trial in split.trials(progress):
        answers = trial.classifier.answer(trial.queries(), portion(trial.progress, 0, 0.9))
        predicted[trial.positions], shares[trial.positions] = answers.labels, answers.shares
        if with_linear:
            fitted = LinearClassifier(trial.classifier, progress=portion(trial.progress, 0.9, 0.95))
            linear[trial.positions] = fitted.answer(
                trial.queries(), portion(trial.progress, 0.95, 1)
            )

    majority = split.trained().training.class_sizes.argmax()
    scores = score(truth, predicted, len(dataset.classes))
    notes = split.notes(classifier.k)
    if classifier.settings.rote:
        notes.append(f"The rote learner answered {scores.answered:,} of {scores.total:,} rows.")
    elif scores.answered < scores.total:
        unanswered = scores.total - scores.answered
        notes.append(
            f"Rows with no value to compare count as wrong: {unanswered:,} of {scores.total:,}."
        )
    return Evaluation(
        classes=dataset.classes,
        rows=split.rows,
        truth=truth,
        predicted=predicted,
        shares=shares,
        scores=scores,
        majority_accuracy=float(np.mean(majority == truth)),
        linear_accuracy=float(np.mean(linear == truth)) if with_linear else None,
        notes=tuple(notes),
    )


def scoring_classifier(
    classifier: Classifier, holdout: Holdout, row: int, *, scale_on_all_rows: bool = False
) -> tuple[Classifier, int | None]:
    """The classifier and `leave_out` with which `explain` repeats how a row was scored."""
    return Split(classifier, holdout, scale_on_all_rows).scorer_of(row)


def estimate_accuracy(
    classifier: Classifier, *, only: Bools | None = None, progress: Progress = no_progress
) -> Estimate:
    """Accuracy by 10 folds, in about a second. Tested rows keep `only` (F,) some features."""
    split = _quick_split(classifier, classifier.k)
    labels = classifier.dataset.labels
    correct = sum(
        np.count_nonzero(
            trial.classifier.answer(trial.queries(only), trial.progress).labels
            == labels[trial.rows]
        )
        for trial in split.trials(progress)
    )
    tested = len(split.rows)
    return Estimate(
        float(correct / tested), tested, len(classifier.training_rows), split.part_count
    )


def compare_errors(
    classifier: Classifier,
    ks: Sequence[int],
    *,
    only: Bools | None = None,
    progress: Progress = no_progress,
) -> list[tuple[float, float]]:
    """The training and 10-fold error of the linear classifier, and then of each k."""
    distinct, order = np.unique(np.array(ks, dtype=np.intp), return_inverse=True)
    features = len(classifier.dataset.features)
    linear_cost = 0.02 * features**2 * (len(classifier.training_rows) + features)
    split = _quick_split(classifier, max(ks), linear_cost)
    truth = classifier.dataset.labels

    def mistakes(trial: Trial) -> Ints:
        queries = trial.queries(only)
        linear = LinearClassifier(
            trial.classifier, only=only, progress=portion(trial.progress, 0, 0.2)
        )
        by_k = labels_for_each_k(
            trial.classifier, queries, distinct, portion(trial.progress, 0.2, 1)
        )
        labels = np.vstack([linear.answer(queries), by_k[order]])
        return np.asarray(np.count_nonzero(labels != truth[trial.rows], axis=1))

    held_out = np.sum(
        [mistakes(trial) for trial in split.trials(portion(progress, 0, 0.6))], axis=0
    )
    rows = sample(classifier.training_rows, len(split.rows))
    training = mistakes(Trial(classifier, rows, rows, False, portion(progress, 0.6, 1)))
    return list(zip((training / len(rows)).tolist(), (held_out / len(rows)).tolist(), strict=True))


def labels_for_each_k(
    classifier: Classifier, queries: Queries, ks: Ints, progress: Progress
) -> Ints:
    """The answers (ks, Q) at each of the ascending `ks`, from one search."""
    labels = np.full((len(ks), len(queries)), UNANSWERED)

    def record(positions: Ints, neighbours: Neighbours) -> None:
        labels[:, positions] = vote_for_each_k(
            classifier.voters(queries, positions, neighbours), ks, classifier.votes
        )

    classifier.search(queries, int(ks[-1]), record, progress)
    return labels


def query_cost(classifier: Classifier, k: int) -> float:
    """Roughly the nanoseconds that one query of many takes. Samples are sized by this."""
    rows, features = len(classifier.training_rows), classifier.dataset.features
    distance = in_effect(classifier.settings).distance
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


def _quick_split(classifier: Classifier, k: int, fit_cost: float = 0) -> Split:
    """Ten folds, or as much of them as half a second of fitting and half of searching allow."""
    split = Split(classifier, Folds())
    rows, half_a_second = len(classifier.training_rows), 5e8
    fit_cost += 25.0 * rows * len(classifier.dataset.features)
    if in_effect(classifier.settings).exemplar_weights:
        fit_cost += rows * query_cost(classifier, 1)
    parts = max(1, int(half_a_second / fit_cost))
    split.thin_out(parts, max(100, int(half_a_second / query_cost(classifier, k))))
    return split
