"""Choosing k and the other settings by their score on held-out rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.evaluate.aims import Tally, aim_for, ranked_classes
from knn_desktop.core.evaluate.cross_validation import grouped
from knn_desktop.core.evaluate.quick import query_cost
from knn_desktop.core.evaluate.splits import Procedure, Split, Trial
from knn_desktop.core.holdout import DEFAULT_FOLDS, Holdout, LeaveOneOut
from knn_desktop.core.learn.learned import K_CHOICES
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.settings import (
    Aim,
    Distance,
    Scaling,
    Settings,
    Votes,
    applies,
    square_root_k,
)
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.sampling import sample
from knn_desktop.util.text import listed

_USUAL_MAX_K = 30
_AFFORDABLE_VOTES = 3e8  # rows x ks x (classes + features)
_TRAINING_SAMPLE = 2_000
_AFFORDABLE_NANOSECONDS = 2e10


_MOST_SHARES = 4e7  # kept at once, to rank the rows for every k
_SCALINGS = Scaling.MINMAX, Scaling.ZSCORE, Scaling.NONE
_VOTES = Votes.EQUAL, Votes.INVERSE, Votes.INVERSE_SQUARE


@dataclass(frozen=True, eq=False)
class KCurve:
    ks: Ints  # (n,) every k from 1
    held_out: Floats  # (n,) the score
    low: Floats  # (n,) a 95% band around `held_out`
    high: Floats  # (n,)
    training: Floats  # (n,) the same score on the training rows, each voting for itself too
    best_k: int  # the smallest of the best
    notes: tuple[str, ...]
    aim: Aim


@dataclass(frozen=True)
class Candidate:
    settings: Settings
    score: float


def k_curve(
    classifier: Predictor,
    holdout: Holdout = DEFAULT_FOLDS,
    *,
    max_k: int | None = None,
    aim: Aim | str | None = None,
    scale_on_all_rows: bool = False,
    groups: ArrayLike | None = None,
    all_rows: bool = False,
) -> KCurve:
    """Score the vote of a classifier or a regressor on held-out rows, for every k.

    Parameters
    ----------
    classifier : Classifier or Regressor
        The model whose k is tried.
    holdout : Folds, LeaveOneOut, RandomShare or LastRows, default Folds()
        How rows are held out.
    max_k : int, optional
        The largest k to try.
    aim : {"accuracy", "balanced", "auc", "brier", "r2"}, optional
        The score. The default is accuracy, or R² for a number.
    scale_on_all_rows, groups, all_rows
        They are as for `evaluate`.

    Returns
    -------
    KCurve
        It has the `held_out` and `training` score for each of its `ks`, and the `best_k`.

    Examples
    --------
    >>> rows = Dataset.from_arrays([[0], [1], [2], [7], [8], [9]], list("aaabbb"))
    >>> k_curve(Classifier(rows), LeaveOneOut()).held_out.tolist()
    [1.0, 1.0, 1.0, 1.0, 0.0]
    """
    test = Procedure(holdout, scale_on_all_rows, all_rows)
    aim = aim or (Aim.ACCURACY if classifier.dataset.classes else Aim.R2)
    return score_each_k(grouped(classifier, groups), test, aim, max_k)


def score_each_k(
    classifier: Predictor, test: Procedure, aim: Aim | str | None, max_k: int | None = None
) -> KCurve:
    """Return the held-out score for every k up to `max_k`."""
    dataset = classifier.dataset
    aim = aim_for(dataset, aim)
    split = Split(classifier, test)
    ks = _ks(classifier, split, max_k) if applies(classifier.settings, "k") else np.array([1])
    notes = split.notes(1) + _thin_for_ranking(classifier, split, aim, len(ks))
    if max_k is not None and max_k > split.fewest_training:
        notes.append(f"k stops at {len(ks):,}, the rows that are left to train on.")

    def tally_for(rows: Ints) -> Tally:
        return Tally(dataset, rows, ks, [classifier.votes], aim, _positive(classifier))

    tally = tally_for(split.rows)
    split.each_trial(tally.add)
    held_out, low, high = (one[0] for one in tally.scores())
    trained = split.trained()
    rows = sample(trained.training_rows, _TRAINING_SAMPLE)
    if len(rows) < len(trained.training_rows):
        notes.append(f"The training curve uses a sample of {len(rows):,} rows.")
    own_tally = tally_for(rows)
    own_tally.add(Trial(trained, rows, np.arange(len(rows)), one_at_a_time=False))
    training = own_tally.scores()[0][0]
    merits = _merits(held_out, aim)
    if len(best := ks[merits == merits.max()]) > 1:
        notes.append(f"k = {listed(map(str, best), most=6)} score alike.")
    return KCurve(ks, held_out, low, high, training, int(best[0]), tuple(notes), aim)


def search_settings(
    predictor: Predictor, test: Procedure, aim: Aim | str | None, max_k: int | None = None
) -> list[Candidate]:
    """Return each textbook distance, scaling and vote rule at its best k, the best first.

    The top score is optimistic, having been picked from many.
    """
    dataset = predictor.dataset
    aim = aim_for(dataset, aim)
    predictor = predictor.with_settings(replace(predictor.settings, auto=False))
    split = Split(predictor, test)
    ks = _ks(predictor, split, max_k)
    models = list(_models(predictor, test.holdout))
    _thin_for_ranking(predictor, split, aim, len(ks) * len(models) * len(_VOTES))
    tallies = [Tally(dataset, split.rows, ks, _VOTES, aim, _positive(predictor)) for _ in models]

    def count(trial: Trial) -> None:
        for settings, tally in zip(models, tallies, strict=True):
            tally.add(replace(trial, predictor=trial.predictor.with_settings(settings)))

    split.each_trial(count)
    candidates = []
    for settings, tally in zip(models, tallies, strict=True):
        curves = tally.scores()[0]
        for rule, curve in zip(_VOTES, curves, strict=True):
            best = int(_merits(curve, aim).argmax())
            if rule is _VOTES[0] or best or curve[0] != curves[0, 0]:  # or it is the same model
                chosen = replace(settings, votes=rule, k=int(ks[best]))
                candidates.append(Candidate(chosen, float(curve[best])))
    return sorted(candidates, key=lambda one: one.score if aim is Aim.BRIER else -one.score)


def _merits(scores: Floats, aim: Aim) -> Floats:
    return -scores if aim is Aim.BRIER else scores


def _positive(predictor: Predictor) -> int | None:
    name = predictor.settings.positive
    return None if name is None else predictor.dataset.classes.index(name)


def _thin_for_ranking(predictor: Predictor, split: Split, aim: Aim, curves: int) -> list[str]:
    if aim is not Aim.AUC:
        return []
    most = int(_MOST_SHARES / curves / len(ranked_classes(predictor.dataset, _positive(predictor))))
    if len(split.rows) <= (most := max(most, 500)):
        return []
    split.thin_out(split.part_count, most)
    return [f"The ranking is scored on a sample of {most:,} rows."]


def _models(predictor: Predictor, holdout: Holdout) -> Iterator[Settings]:
    has_numbers = len(predictor.dataset.features_of(FeatureKind.NUMBER)) > 0
    for distance in Distance:
        if distance is Distance.PEBLS and not predictor.dataset.classes:
            continue
        settings = replace(predictor.settings, distance=distance, k=1, rote=False)
        if applies(settings, "exemplar_weights") and distance is not predictor.settings.distance:
            # Each of its fits is a search of all rows, which could dwarf all the rest.
            rows = len(predictor.training_rows)
            fits = rows if isinstance(holdout, LeaveOneOut) else 1
            if (
                fits * rows * query_cost(predictor.with_settings(settings), 1)
                > _AFFORDABLE_NANOSECONDS
            ):
                continue
        if has_numbers and applies(settings, "scaling"):
            yield from (replace(settings, scaling=scaling) for scaling in _SCALINGS)
        else:
            yield settings


def _ks(predictor: Predictor, split: Split, max_k: int | None) -> Ints:
    if max_k is None:
        dataset = predictor.dataset
        cost = len(split.rows) * (len(dataset.classes) + len(dataset.features))
        marks = (square_root_k(len(predictor.training_rows)), predictor.fixed_k or K_CHOICES[-1])
        max_k = max([_USUAL_MAX_K, *(k for k in marks if k * cost <= _AFFORDABLE_VOTES)])
    if not isinstance(max_k, Integral) or max_k < 1:
        raise InputError(f"The largest k to try must be a whole number of at least 1, not {max_k}.")
    return np.arange(1, min(max_k, split.fewest_training) + 1)
