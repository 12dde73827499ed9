"""The learned model's weight for each feature.

First weights come from mutual information. Neighbourhood components analysis then refines them:
each row picks one of another group at random, favouring the near ones, and should pick one with its
own target.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.learn import information
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.targets import NumberTarget
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

REFINING_ROWS = 500
_REFINED_FEATURES = 100  # The weaker ones are refined together, by one factor.
_STEPS = 25
_FEATURE_PENALTY, _SCALE_PENALTY = 5.0, 0.1

Loss = Callable[[NDArray[np.float32]], tuple[float, NDArray[np.float32]]]
"""From how likely each row is to pick each other (m, m), to the loss and its slope by distance."""


def learn_weights(metric: FittedMetric, shuffled: Ints) -> Floats:
    """For a `metric` with no weights, from its `shuffled` rows: (F,), with a mean of 1."""
    usable = metric.usable
    if not usable.any():
        return np.ones(len(usable))
    rows = shuffled[: information.MOST_ROWS]
    found = information.information(metric.dataset, rows)
    weights = np.sqrt(found / (found[usable].mean() or 1) + 0.02)
    if len(shuffled) > 2:
        weights *= _refinement(metric, weights, shuffled[:REFINING_ROWS])
    weights /= weights[usable].mean()
    # Three digits hide the rounding errors that depend on the machine and on the rows' order.
    return np.where(usable, [float(f"{weight:.3g}") for weight in weights], 0)


def _refinement(metric: FittedMetric, weights: Floats, rows: Ints) -> Floats:
    """The factor for each weight: (F,)."""
    from scipy.optimize import minimize
    from scipy.spatial.distance import squareform

    groups = metric.source.relation().groups_of(rows)
    is_related = np.eye(len(rows), dtype=np.bool_) if groups is None else groups == groups[:, None]
    if is_related.all():
        return np.ones(len(weights))
    slots = np.minimum(np.argsort(np.argsort(-weights, kind="stable")), _REFINED_FEATURES)
    parts = np.zeros((slots.max() + 1, len(rows) * (len(rows) - 1) // 2), np.float32)
    for feature, differences in _pair_differences(metric, rows):
        checkpoint()
        parts[slots[feature]] += np.float32(weights[feature]) * squareform(
            differences, checks=False
        )
    if not (mean := float(parts.mean(axis=1).sum())):
        return np.ones(len(weights))
    parts *= np.float32(2 * np.sqrt(metric.usable.sum()) / mean)
    loss = _loss_for(metric.dataset, rows)

    def objective(logs: Floats) -> tuple[float, Floats]:
        checkpoint()
        scale, own = logs[0], logs[1:]
        factors = np.exp(scale + own)
        distances = squareform(factors.astype(np.float32) @ parts)
        distances[is_related] = np.inf
        # The floor avoids denormal numbers, which are very slow.
        picks = np.exp(np.maximum(distances.min(axis=1, keepdims=True) - distances, -40))
        picks /= picks.sum(axis=1, keepdims=True)
        value, slopes = loss(picks)
        gradient = factors * (parts @ squareform(slopes + slopes.T, checks=False))
        value += _FEATURE_PENALTY * own @ own + _SCALE_PENALTY * scale**2
        return value, np.r_[
            gradient.sum() + 2 * _SCALE_PENALTY * scale, gradient + 2 * _FEATURE_PENALTY * own
        ]

    start = np.zeros(len(parts) + 1)
    found = minimize(
        objective,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=[(-10, 10)] * len(start),
        options={"maxiter": _STEPS, "ftol": 1e-5},
    )
    return np.asarray(np.exp(found.x[1:])[slots])


def _pair_differences(
    metric: FittedMetric, rows: Ints
) -> Iterator[tuple[int, NDArray[np.float32]]]:
    """Each usable feature, with its difference between every two of the `rows`: (m, m)."""
    for feature, fill in zip(metric.numbers.tolist(), metric.scales.fill[:, 0], strict=True):
        if metric.usable[feature]:
            values = metric.dataset.features[feature].values[rows]
            filled = np.where(np.isnan(values), fill, values).astype(np.float32)
            yield feature, np.abs(filled - filled[:, None])
    for index, feature in enumerate(metric.levels.features.tolist()):
        cells, each = np.unique(metric.levels.cells_of(index, rows), return_inverse=True)
        # A feature may have very many cells, so the table comes a few columns at a time.
        blocks = spans(len(cells), 4 * CHUNK // metric.levels.codings[index].size)
        columns = [metric.parts[index].differences(cells[some], None)[cells] for some in blocks]
        yield feature, np.hstack(columns, dtype=np.float32)[:, each][each]


def _loss_for(dataset: Dataset, rows: Ints) -> Loss:
    if isinstance(dataset.target, NumberTarget):
        values = dataset.target.values[rows]
        targets = ((values - np.median(values)) / (np.ptp(values) or 1)).astype(np.float32)

        def squared_error(picks: NDArray[np.float32]) -> tuple[float, NDArray[np.float32]]:
            means = picks @ targets
            errors = means - targets
            mean_square = float(errors @ errors) / len(rows) + 1e-12
            slopes = picks * (means[:, None] - targets) * (errors / mean_square)[:, None]
            return len(rows) / 2 * math.log(mean_square), slopes.astype(np.float32, copy=False)

        return squared_error
    labels = dataset.labels[rows]
    same = (labels == labels[:, None]).astype(np.float32)

    def log_loss(picks: NDArray[np.float32]) -> tuple[float, NDArray[np.float32]]:
        right = np.einsum("ij,ij->i", picks, same)[:, None]
        slopes = picks * (same - right)
        slopes /= 0.01 + right
        return -float(np.log(0.01 + right).sum(dtype=np.float64)), slopes

    return log_loss
