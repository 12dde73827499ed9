"""Choosing k and the other settings by their score on held-out rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.evaluate.aims import aim_for
from knn_desktop.core.evaluate.cross_validation import grouped
from knn_desktop.core.evaluate.quick import query_cost
from knn_desktop.core.evaluate.splits import Procedure, Split, Trial
from knn_desktop.core.evaluate.tally import Tally, ranked_classes
from knn_desktop.core.holdout import DEFAULT_FOLDS, Holdout, LeaveOneOut
from knn_desktop.core.learn.calibration.held_out import HeldOutSample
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
_CHOOSING_ROWS = 600, 1_000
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
    predictor: Predictor, test: Procedure, aim: Aim | str | None, max_k: int | None = None
) -> KCurve:
    """Return the held-out score for every k up to `max_k`."""
    aim = aim_for(predictor.dataset, aim)
    split = Split(predictor, replace(test, choose=None))
    ks = _ks(predictor, split, max_k) if applies(predictor.settings, "k") else np.array([1])
    notes = split.notes(1) + _thin_for_ranking(predictor, split, aim, len(ks))
    if max_k is not None and max_k > split.fewest_training:
        notes.append(f"k stops at {len(ks):,}, the rows that are left to train on.")
    groups = split.relation.groups_of(split.rows)
    tally = Tally(predictor, split.rows, ks, [predictor.votes], aim, groups)
    split.each_trial(tally.add)
    held_out, low, high = (one[0] for one in tally.scores())

    trained = split.trained()
    known = trained.training_rows[predictor.dataset.tested[trained.training_rows]]
    rows = sample(known, _TRAINING_SAMPLE)
    if len(rows) < len(known):
        notes.append(f"The training curve uses a sample of {len(rows):,} rows.")
    own_tally = Tally(trained, rows, ks, [predictor.votes], aim)
    own_tally.add(Trial(trained, rows, np.arange(len(rows))))
    training = own_tally.scores()[0][0]

    merits = _merits(held_out, aim)
    best = ks[merits == merits.max()]
    if len(best) > 1:
        notes.append(f"k = {listed(map(str, best), most=6)} score alike.")
    return KCurve(ks, held_out, low, high, training, int(best[0]), tuple(notes), aim)


def search_settings(
    predictor: Predictor, test: Procedure, aim: Aim | str | None, max_k: int | None = None
) -> list[Candidate]:
    """Return each textbook distance, scaling and vote rule at its best k, the best first.

    These scores choose the winner, so they flatter it. `Chooser` gives its true score.
    """
    aim = aim_for(predictor.dataset, aim)
    predictor = predictor.with_settings(replace(predictor.settings, auto=False))
    split = Split(predictor, replace(test, choose=None))
    ks = _ks(predictor, split, max_k)
    models = list(_models(predictor, test.holdout))
    _thin_for_ranking(predictor, split, aim, len(ks) * len(models) * len(_VOTES))
    tallies = [Tally(predictor, split.rows, ks, _VOTES, aim) for _ in models]

    def count(trial: Trial) -> None:
        for settings, tally in zip(models, tallies, strict=True):
            tally.add(replace(trial, predictor=trial.predictor.with_settings(settings)))

    split.each_trial(count)
    return _ranked(models, tallies, _VOTES, ks, aim)


@dataclass(frozen=True)
class Chooser:
    """Repeats a search inside one training part, whose rows are answered by each other.

    A test that calls it in every part scores the search's winner on rows that had no say in it.
    """

    aim: Aim
    everything: bool = False  # whether the distance, scaling and votes are searched beside k
    max_k: int | None = None

    def __call__(self, part: Predictor) -> Predictor:
        """Return the part's predictor under the settings that its own rows favour."""
        return part.with_settings(
            self._best_for(part.with_settings(replace(part.settings, k=None)))
        )

    def _best_for(self, part: Predictor) -> Settings:
        if self.everything:
            part = part.with_settings(replace(part.settings, auto=False))
        elif not applies(part.settings, "k"):
            return part.settings
        models = list(_models(part, DEFAULT_FOLDS)) if self.everything else [part.settings]
        votes = _VOTES if self.everything else (part.votes,)
        rows = len(part.training_rows)
        usual = max(
            _USUAL_MAX_K,
            square_root_k(rows, len(part.dataset.classes)),
            part.fixed_k or K_CHOICES[-1],
        )
        max_k = self.max_k or min(usual, K_CHOICES[-1])
        ks = np.arange(1, max(1, min(max_k, rows - 1)) + 1)
        tallies = []
        for settings in models:
            model = part.with_settings(settings).model
            own = HeldOutSample.of(part.data, model.index(), model.votes, (), _CHOOSING_ROWS)
            tally = Tally(part, own.rows, ks, votes, self.aim)
            own.search(len(ks), tally.counter(model, own.queries, np.arange(len(own.rows))))
            tallies.append(tally)
        best = _ranked(models, tallies, votes, ks, self.aim)[0].settings
        return best if self.everything else replace(part.settings, k=best.k)


def _ranked(
    models: list[Settings], tallies: list[Tally], votes: Sequence[str], ks: Ints, aim: Aim
) -> list[Candidate]:
    """Return each model and vote rule at its best k, the best first."""
    candidates = []
    for settings, tally in zip(models, tallies, strict=True):
        curves = tally.scores()[0]
        for rule, curve in zip(votes, curves, strict=True):
            best = int(_merits(curve, aim).argmax())
            if rule is votes[0] or best or curve[0] != curves[0, 0]:  # or it is the same model
                chosen = replace(settings, votes=rule, k=int(ks[best]))
                candidates.append(Candidate(chosen, float(curve[best])))
    return sorted(candidates, key=lambda one: one.score if aim is Aim.BRIER else -one.score)


def _merits(scores: Floats, aim: Aim) -> Floats:
    return -scores if aim is Aim.BRIER else scores


def _thin_for_ranking(predictor: Predictor, split: Split, aim: Aim, curves: int) -> list[str]:
    if aim is not Aim.AUC:
        return []
    most = max(500, int(_MOST_SHARES / curves / len(ranked_classes(predictor))))
    if len(split.rows) <= most:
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
            cost = fits * rows * query_cost(predictor.with_settings(settings), 1)
            if cost > _AFFORDABLE_NANOSECONDS:
                continue
        if has_numbers and applies(settings, "scaling"):
            yield from (replace(settings, scaling=scaling) for scaling in _SCALINGS)
        else:
            yield settings


def _ks(predictor: Predictor, split: Split, max_k: int | None) -> Ints:
    if max_k is None:
        dataset = predictor.dataset
        cost = len(split.rows) * (len(dataset.classes) + len(dataset.features))
        root = square_root_k(len(predictor.training_rows), len(dataset.classes))
        marks = (root, predictor.fixed_k or K_CHOICES[-1])
        max_k = max([_USUAL_MAX_K, *(k for k in marks if k * cost <= _AFFORDABLE_VOTES)])
    if not isinstance(max_k, Integral) or max_k < 1:
        raise InputError(f"The largest k to try must be a whole number of at least 1, not {max_k}.")
    return np.arange(1, min(max_k, split.fewest_training) + 1)
