"""Choosing k and the other settings by their accuracy on held-out rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from threading import Lock

import numpy as np

from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.evaluate.cross_validation import query_cost
from knn_desktop.core.evaluate.scores import wilson_interval
from knn_desktop.core.evaluate.splits import Split
from knn_desktop.core.holdout import Folds, Holdout, LeaveOneOut
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Distance, Scaling, Settings, Votes, applies, square_root_k
from knn_desktop.core.voting import vote_for_each_k
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import Progress, no_progress, portion
from knn_desktop.util.sampling import sample
from knn_desktop.util.text import listed

_FOLDS = Folds()
_USUAL_MAX_K = 30
_AFFORDABLE_VOTES = 3e8  # rows x ks x (classes + features)
_TRAINING_SAMPLE = 2_000
_AFFORDABLE_NANOSECONDS = 2e10


@dataclass(frozen=True, eq=False)
class KCurve:
    ks: Ints  # (n,) every k from 1
    held_out: Floats  # (n,) accuracy, or balanced accuracy
    low: Floats  # (n,) a 95% band around `held_out`
    high: Floats  # (n,)
    training: Floats  # (n,) the same measure on the training rows, each voting for itself too
    best_k: int  # the smallest of the best
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Candidate:
    settings: Settings
    score: float


def k_curve(
    classifier: Classifier,
    holdout: Holdout = _FOLDS,
    *,
    max_k: int | None = None,
    balanced: bool = False,
    scale_on_all_rows: bool = False,
    progress: Progress = no_progress,
) -> KCurve:
    split = Split(classifier, holdout, scale_on_all_rows)
    ks = _ks(classifier, split, max_k) if applies(classifier.settings, "k") else np.array([1])
    truth, notes = classifier.dataset.labels, split.notes(1)
    if max_k is not None and max_k > split.fewest_training:
        notes.append(f"k stops at {len(ks):,}, the rows that are left to train on.")

    hits = np.zeros((len(ks), len(classifier.dataset.classes)))
    for trial in split.trials(portion(progress, 0, 0.6)):
        hits += _hits(trial.classifier, trial.queries(), ks, [classifier.votes], trial.progress)[0]
    held_out, count = _measure(hits, truth[split.rows], balanced)
    low, high = np.transpose([wilson_interval(share, count) for share in held_out])

    trained = split.trained()
    rows = sample(trained.training_rows, _TRAINING_SAMPLE)
    if len(rows) < len(trained.training_rows):
        notes.append(f"The training curve uses a sample of {len(rows):,} rows.")
    own_rows = Queries.from_rows(classifier.dataset, rows)
    hits = _hits(trained, own_rows, ks, [classifier.votes], portion(progress, 0.6, 1))[0]
    training, _ = _measure(hits, truth[rows], balanced)
    if len(best := ks[held_out == held_out.max()]) > 1:
        notes.append(f"k = {listed(map(str, best), most=6)} score alike.")
    return KCurve(ks, held_out, low, high, training, int(ks[held_out.argmax()]), tuple(notes))


def search_settings(
    classifier: Classifier,
    holdout: Holdout = _FOLDS,
    *,
    max_k: int | None = None,
    balanced: bool = False,
    scale_on_all_rows: bool = False,
    progress: Progress = no_progress,
) -> list[Candidate]:
    """Each distance, scaling and vote rule at its best k, best first.

    The top score is optimistic, having been picked from many.
    """
    split = Split(classifier, holdout, scale_on_all_rows)
    ks, votes = _ks(classifier, split, max_k), list(Votes)
    models = list(_models(classifier, holdout))
    hits = np.zeros((len(models), len(votes), len(ks), len(classifier.dataset.classes)))
    for trial in split.trials(progress):
        for index, settings in enumerate(models):
            share = portion(trial.progress, index / len(models), (index + 1) / len(models))
            variant = trial.classifier.with_settings(settings)
            hits[index] += _hits(variant, trial.queries(), ks, votes, share)
    scores, _ = _measure(hits, classifier.dataset.labels[split.rows], balanced)
    candidates = [
        Candidate(replace(settings, votes=rule, k=int(ks[curve.argmax()])), float(curve.max()))
        for settings, curves in zip(models, scores, strict=True)
        for rule, curve in zip(votes, curves, strict=True)
        if rule is votes[0] or curve.argmax() or curve[0] != curves[0, 0]  # or it is the same model
    ]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _models(classifier: Classifier, holdout: Holdout) -> Iterator[Settings]:
    has_numbers = len(classifier.dataset.features_of(FeatureKind.NUMBER)) > 0
    for distance in Distance:
        settings = replace(classifier.settings, distance=distance, k=1, rote=False)
        if applies(settings, "exemplar_weights") and distance is not classifier.settings.distance:
            # Each of its fits is a search of all rows, which could dwarf all the rest.
            rows = len(classifier.training_rows)
            fits = rows if isinstance(holdout, LeaveOneOut) else 1
            if (
                fits * rows * query_cost(classifier.with_settings(settings), 1)
                > _AFFORDABLE_NANOSECONDS
            ):
                continue
        if has_numbers and applies(settings, "scaling"):
            yield from (replace(settings, scaling=scaling) for scaling in Scaling)
        else:
            yield settings


def _ks(classifier: Classifier, split: Split, max_k: int | None) -> Ints:
    if max_k is None:
        dataset = classifier.dataset
        cost = len(split.rows) * (len(dataset.classes) + len(dataset.features))
        marks = (square_root_k(len(classifier.training_rows)), classifier.k)
        max_k = max([_USUAL_MAX_K, *(k for k in marks if k * cost <= _AFFORDABLE_VOTES)])
    if max_k < 1:
        raise InputError(f"The largest k to try must be at least 1, not {max_k}.")
    return np.arange(1, min(max_k, split.fewest_training) + 1)


def _hits(
    classifier: Classifier, rows: Queries, ks: Ints, votes: Sequence[str], progress: Progress
) -> Floats:
    """How many of the dataset's `rows` of each class are answered rightly: (votes, ks, C)."""
    dataset = classifier.dataset
    hits = np.zeros((len(votes), len(ks), len(dataset.classes)))
    lock = Lock()

    def count(positions: Ints, neighbours: Neighbours) -> None:
        truth = dataset.labels[rows.rows[positions]]
        voters = classifier.voters(rows, positions, neighbours)
        right = np.array([vote_for_each_k(voters, ks, rule) == truth for rule in votes])
        by_class = right @ (truth[:, None] == np.arange(len(dataset.classes))).astype(np.float64)
        with lock:
            hits[...] += by_class

    classifier.search(rows, int(ks[-1]), count, progress)
    return hits


def _measure(hits: Floats, truth: Ints, balanced: bool) -> tuple[Floats, float]:
    """The accuracy from `hits` (..., C), and the number of trials that its precision is worth."""
    if not balanced:
        return hits.sum(axis=-1) / len(truth), len(truth)
    support = np.bincount(truth, minlength=hits.shape[-1])
    tested = support > 0
    recalls = hits[..., tested] / support[tested]
    return recalls.mean(axis=-1), float(tested.sum() ** 2 / (1 / support[tested]).sum())
