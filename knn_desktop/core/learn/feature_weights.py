"""The learned model's weight for each feature.

First weights come from mutual information. Neighbourhood components analysis then refines them:
each row picks one of another group at random, favouring the near ones, and should pick one with its
own target.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.learn import information
from knn_desktop.core.metric.content_part import ContentPart
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.util.arrays import Bools, Floats, Ints, Singles
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

_FIRST_ROWS = 500
_REFINED_FEATURES = 100  # The weaker ones are refined together, by one factor.
_STEPS = 25
_FEATURE_PENALTY = 5.0
_SCALE_PENALTY = 0.1
_LARGEST_LOGARITHM = 10

Loss = Callable[[Singles], tuple[float, Singles]]
"""From how likely each row is to pick each candidate (m, K), to the loss and its slopes (m, K)."""


def learn_weights(metric: FittedMetric, shuffled: Ints) -> Floats:
    """Return the weights (F,) for a `metric` that has none, from its `shuffled` rows."""
    usable = metric.usable
    if not usable.any():
        return np.ones(len(usable))
    if usable.sum() == 1:
        return usable.astype(np.float64)
    rows = shuffled[: information.MOST_ROWS]
    scores = {
        int(metric.levels.features[index]): part.scores.of(metric.levels.cells_of(index, rows))
        for index, part in enumerate(metric.parts)
        if isinstance(part, ContentPart) and part.scores
    }
    found = information.information(metric.dataset, rows, scores)
    weights = np.sqrt(found / (found[usable].mean() or 1) + 0.02)
    if len(shuffled) > 2:
        weights *= _factors(metric, weights, shuffled[:_FIRST_ROWS])
    return tidied(weights, usable)


def tidied(weights: Floats, usable: Bools) -> Floats:
    """Return the `usable` features' weights with a mean of 1, and 0 for the others."""
    scaled = weights / weights[usable].mean()
    # Three digits hide the rounding errors that depend on the machine and on the rows' order.
    return np.where(usable, [float(f"{weight:.3g}") for weight in scaled], 0)


def slots_of(weights: Floats) -> Ints:
    """Return which factor each feature's weight gets. The weakest features share the last one."""
    return np.minimum(np.argsort(np.argsort(-weights, kind="stable")), _REFINED_FEATURES)


def picks_from(distances: Singles) -> Singles:
    """Return how likely each row is to pick each of its candidates: softmax(-distance)."""
    # The floor avoids denormal numbers, which are very slow.
    picks = np.exp(np.maximum(distances.min(axis=1, keepdims=True) - distances, -40))
    picks /= picks.sum(axis=1, keepdims=True)
    return np.asarray(picks)


def minimised(
    objective: Callable[[Singles], tuple[float, Floats]],
    count: int,
    steps: int,
    largest_move: float,
) -> Floats:
    """Return the `count` factors that minimise a loss, with a penalty that keeps them near 1.

    `objective` gives the loss and its gradient for some factors. Their common scale moves too.
    """
    from scipy.optimize import minimize

    def penalised(logs: Floats) -> tuple[float, Floats]:
        checkpoint()
        scale, own = logs[0], logs[1:]
        factors = np.exp(scale + own)
        value, gradient = objective(factors.astype(np.float32))
        gradient = factors * gradient
        value += _FEATURE_PENALTY * own @ own + _SCALE_PENALTY * scale**2
        by_scale = gradient.sum() + 2 * _SCALE_PENALTY * scale
        return value, np.r_[by_scale, gradient + 2 * _FEATURE_PENALTY * own]

    bounds = [(-_LARGEST_LOGARITHM, _LARGEST_LOGARITHM)] + [(-largest_move, largest_move)] * count
    options = {"maxiter": steps, "ftol": 1e-5}
    found = minimize(
        penalised, np.zeros(count + 1), jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    return np.asarray(np.exp(found.x[1:]))


def _factors(metric: FittedMetric, weights: Floats, rows: Ints) -> Floats:
    """Return the factor for each weight (F,), where each of `rows` picks among the others."""
    from scipy.spatial.distance import squareform

    groups = metric.source.relation().groups_of(rows)
    is_related = np.eye(len(rows), dtype=np.bool_) if groups is None else groups == groups[:, None]
    slots = slots_of(weights)
    parts = np.zeros((slots.max() + 1, len(rows) * (len(rows) - 1) // 2), np.float32)
    for feature, differences in _pair_differences(metric, rows):
        checkpoint()
        parts[slots[feature]] += np.float32(weights[feature]) * squareform(
            differences, checks=False
        )
    mean = float(parts.mean(axis=1).sum())
    if is_related.all() or not mean:
        return np.ones(len(weights))
    parts *= np.float32(2 * np.sqrt(metric.usable.sum()) / mean)
    loss = loss_for(metric.dataset, rows, rows)

    def objective(factors: Singles) -> tuple[float, Floats]:
        distances = squareform(factors @ parts)
        distances[is_related] = np.inf
        value, slopes = loss(picks_from(distances))
        return value, parts @ squareform(slopes + slopes.T, checks=False)

    return minimised(objective, len(parts), _STEPS, _LARGEST_LOGARITHM)[slots]


def _pair_differences(metric: FittedMetric, rows: Ints) -> Iterator[tuple[int, Singles]]:
    """Yield each usable feature, with its difference between every two of the `rows`: (m, m)."""
    for feature, fill in zip(metric.numbers.tolist(), metric.scales.fill[:, 0], strict=True):
        if metric.usable[feature]:
            values = metric.dataset.features[feature].values[rows]
            filled = np.where(np.isnan(values), fill, values).astype(np.float32)
            yield feature, np.abs(filled - filled[:, None])
    for index, feature in enumerate(metric.levels.features.tolist()):
        cells, each = np.unique(metric.levels.cells_of(index, rows), return_inverse=True)
        # A feature may have very many cells, so the table comes a few columns at a time.
        blocks = spans(len(cells), 4 * CHUNK // metric.levels.codings[index].size)
        part = metric.parts[index]
        part = part.among(cells) if isinstance(part, ContentPart) else part
        columns = [part.differences(cells[some], None)[cells] for some in blocks]
        yield feature, np.hstack(columns, dtype=np.float32)[:, each][each]


def loss_for(dataset: Dataset, rows: Ints, candidates: Ints) -> Loss:
    """Return the loss of `rows` (m,) that pick among `candidates`: (K,), or (m, K) of their own."""
    if dataset.classes:
        return partial(
            _log_loss, (dataset.labels[candidates] == dataset.labels[rows, None]).astype(np.float32)
        )
    values = dataset.numbers[rows]
    own, theirs = (
        ((dataset.numbers[some] - np.median(values)) / (np.ptp(values) or 1)).astype(np.float32)
        for some in (rows, candidates)
    )
    return partial(_squared_error, own, theirs)


def _log_loss(same: Singles, picks: Singles) -> tuple[float, Singles]:
    right = np.einsum("ij,ij->i", picks, same)[:, None]
    slopes = picks * (same - right)
    slopes /= 0.01 + right
    return -float(np.log(0.01 + right).sum(dtype=np.float64)), slopes


def _squared_error(own: Singles, theirs: Singles, picks: Singles) -> tuple[float, Singles]:
    means = picks @ theirs if theirs.ndim == 1 else np.einsum("ij,ij->i", picks, theirs)
    errors = means - own
    mean_square = float(errors @ errors) / len(own) + 1e-12
    slopes = picks * (means[:, None] - theirs) * (errors / mean_square)[:, None]
    return len(own) / 2 * math.log(mean_square), slopes.astype(np.float32, copy=False)
