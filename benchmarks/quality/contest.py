"""Scores our models and their peers on the very same parts of one table."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

import knn_desktop as knn
from benchmarks.harness import reference_file
from benchmarks.quality.peers import Peer
from knn_desktop.core.evaluate.evaluations import AnyEvaluation, Evaluation
from knn_desktop.core.evaluate.scores import Reliability, r_squared
from knn_desktop.core.evaluate.splits import Procedure, Split
from knn_desktop.core.holdout import Holdout
from knn_desktop.core.learn.calibration.chances import brier_scores
from knn_desktop.core.predict.choice import predictor_of
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample

LEARNED = "Learned"
TEXTBOOK = "Textbook"
_LOADED_LATE = "lightgbm", "scipy.optimize", "scipy.spatial"


@dataclass(frozen=True)
class Score:
    loss: float  # the Brier score, or the mean squared error
    headline: float  # the accuracy, or R²
    calibration_error: float | None  # None for a number


@dataclass(frozen=True)
class Result:
    has_classes: bool
    held_out_by: str
    coverage: float  # of the learned model's 90% sets or ranges
    set_size: float | None  # the mean number of classes in those sets
    scores: dict[str, Score]  # by model
    seconds: dict[str, float]  # of CPU time, to learn from one training part


def contest(
    file: str,
    options: Mapping[str, Any],
    holdout: Holdout,
    peers: Mapping[str, Peer],
    *,
    most_rows: int | None = None,
    with_textbook: bool = False,
) -> Result:
    """Open a table as a user would, with `options` for `load`, and test each model on it."""
    for module in _LOADED_LATE:  # Importing must not count as learning.
        import_module(module)
    learned = _learned_model(file, options, most_rows)
    dataset = learned.dataset
    split = Split(learned, Procedure(holdout))
    shape = len(split.rows), max(1, len(dataset.classes))
    outputs = {name: np.zeros(shape) for name in peers}
    seconds: dict[str, list[float]] = {name: [] for name in (LEARNED, *peers)}
    for trial in split.trials():
        start = time.process_time()
        trial.predictor.prepare()  # `evaluate` reuses what this learns.
        seconds[LEARNED].append(time.process_time() - start)
        for name, peer in peers.items():
            start = time.process_time()
            answer = peer(trial.predictor)
            seconds[name].append(time.process_time() - start)
            outputs[name][trial.positions] = answer(dataset.records(trial.rows))

    found = knn.evaluate(learned, holdout, baselines=False)
    assert np.array_equal(found.rows, split.rows), "The peers were tested on other rows."
    scores = {LEARNED: _our_score(found)}
    scores |= {name: _score(found.truth, output) for name, output in outputs.items()}
    if with_textbook:
        textbook = learned.with_settings(knn.Settings())
        scores[TEXTBOOK] = _our_score(knn.evaluate(textbook, holdout, baselines=False))
    has_classes = isinstance(found, Evaluation)
    return Result(
        has_classes=has_classes,
        held_out_by=": ".join(filter(None, [found.held_out_by, found.held_out_column])),
        coverage=found.coverage if has_classes else found.scores.coverage,
        set_size=found.answers.plausible.sum(axis=1).mean() if has_classes else None,
        scores=scores,
        seconds={name: float(np.mean(times)) for name, times in seconds.items()},
    )


def _learned_model(file: str, options: Mapping[str, Any], most_rows: int | None) -> Predictor:
    analysis = knn.load(reference_file(file), auto=True, **options)
    whole = analysis.regressor if "estimate" in options else analysis.classifier
    if most_rows is None:
        return whole
    in_use = np.zeros(len(whole.dataset), np.bool_)
    in_use[sample(whole.training_rows, most_rows)] = True
    return predictor_of(replace(whole.dataset, in_use=in_use), whole.settings)


def _our_score(found: AnyEvaluation) -> Score:
    if not isinstance(found, Evaluation):
        return _score(found.truth, found.estimates[:, None])
    # A tied vote is not settled by the first of the largest shares.
    return replace(_score(found.truth, found.answers.probabilities), headline=found.scores.accuracy)


def _score(truth: Ints | Floats, outputs: Floats) -> Score:
    """Score chances (n, C), or estimates (n, 1)."""
    if outputs.shape[1] == 1:
        estimates = outputs[:, 0]
        return Score(np.square(truth - estimates).mean(), r_squared(truth, estimates), None)
    is_right = outputs.argmax(axis=1) == truth
    error = Reliability.of(outputs.max(axis=1), is_right).error
    return Score(brier_scores(truth, outputs).mean(), is_right.mean(), error)
