"""Signs in the data that a model, or one of its answers, should not be trusted."""

import numpy as np

from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.learn.cache import TrainingSet, finding
from knn_desktop.core.learn.model import Learner
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Scaling, in_effect
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import CHUNK, in_parallel, spans
from knn_desktop.util.progress import checkpoint
from knn_desktop.util.sampling import sample

DOMINANT_SHARE = 0.5  # of the distance
DOMINANT_RATIO = 10  # times the mean share of the other features

LOW_CONTRAST = 0.7  # the ratio of nearest to farthest from which "near" means little
MANY_FEATURES = 20

FAMILIAR_PERCENT = 99  # of training rows, which an unfamiliar query outreaches
UNFAMILIAR_MARGIN = 1.25

_SAMPLE_ROWS = 200
_MOST_ISOLATED = 6


def dominant_feature(predictor: Predictor) -> tuple[int, float] | None:
    """Return the unscaled number that makes up most of the distance, and its share."""
    if predictor.settings.rote or in_effect(predictor.settings).scaling is not Scaling.NONE:
        return None
    metric = predictor.model.metric()
    dataset = predictor.dataset
    rows = sample(predictor.training_rows, _SAMPLE_ROWS)
    values = dataset.records(rows).T
    probe = metric.probe(values)
    features = metric.features_in(probe)
    rivals = int((np.fmax.reduce(values, 1) > np.fmin.reduce(values, 1))[features].sum()) - 1
    if rivals < 1:
        return None
    partners = np.random.default_rng(0).choice(rows, (len(rows), 1 + 200 // max(20, rivals)))
    with np.errstate(all="ignore"):
        parts = metric.formula.contributions(probe, *metric.compare(probe, partners))
        shares = np.nansum(parts / parts.sum(axis=0), axis=(1, 2))
        feature = int(features[shares.argmax()])
        share = float(shares.max() / shares.sum())
    dominant = share >= DOMINANT_SHARE and share >= DOMINANT_RATIO * (1 - share) / rivals
    is_number = dataset.features[feature].kind is FeatureKind.NUMBER
    return (feature, share) if dominant and is_number else None


def distance_contrast(predictor: Predictor) -> float | None:
    """Return the typical ratio of a row's nearest distance to its farthest, if it is too high."""
    if predictor.settings.rote or len(predictor.dataset.features) < MANY_FEATURES:
        return None
    metric = predictor.model.metric()
    rows = sample(predictor.training_rows, 30)
    reaches = _reaches(predictor, rows, np.ones((1, len(metric.weights)), dtype=np.bool_), 1)
    others = sample(predictor.training_rows, _SAMPLE_ROWS)
    farthest = _distances(metric, predictor.dataset.records(rows).T, others).max(axis=1)
    ratios = (reaches[0] / np.where(farthest > 0, farthest, np.inf))[~np.isnan(reaches[0])]
    typical = float(np.median(ratios)) if len(ratios) else 0
    return min(typical, 1) if typical >= LOW_CONTRAST else None


def unfamiliar(predictor: Predictor, queries: Floats, reach: Floats) -> Bools:
    """Return which `queries` (Q, F) are unusually far from their k-th neighbour, at `reach` (Q,).

    They are compared with how far training rows are from theirs, on the same features.
    """
    is_far = np.asarray(reach) > 0
    if not is_far.any() or len(predictor.training_rows) < 3:
        return np.zeros_like(is_far)
    metric = predictor.model.metric()
    k = predictor.k
    patterns, pattern_of = _features_used(metric, queries)
    rows = sample(predictor.training_rows, _SAMPLE_ROWS)
    rank = len(rows) * (100 - FAMILIAR_PERCENT) // 100  # of the row that sets the threshold
    everything = np.ones((1, patterns.shape[1]), dtype=np.bool_)
    most_isolated = np.argsort(-_reaches(predictor, rows, everything, k)[0])

    # The few most isolated rows clear most queries, which spares measuring them all.
    for some in rows[most_isolated[: rank + _MOST_ISOLATED]], rows:
        thresholds = np.full(len(patterns), np.inf)
        doubted = np.unique(pattern_of[is_far])
        for span in spans(len(doubted), 2 * CHUNK // (len(some) * patterns.shape[1])):
            found = _reaches(predictor, some, patterns[doubted[span]], k)
            thresholds[doubted[span]] = np.sort(np.nan_to_num(found), axis=1)[:, -1 - rank]
        is_far &= reach > thresholds[pattern_of] * UNFAMILIAR_MARGIN

    # Where rows lie in piles on a grid, a query between two piles is nothing strange.
    for pattern in np.intersect1d(pattern_of[is_far], np.flatnonzero(thresholds == 0)):
        values = _filled(metric, rows[:30], patterns[[pattern]])
        gaps = _distances(metric, values, rows)
        step_size = gaps[gaps > 0].min() if gaps.any() else 0
        is_far &= (pattern_of != pattern) | (reach > step_size * UNFAMILIAR_MARGIN)
    return is_far


def usual_reach(predictor: Predictor, used: Bools) -> float | None:
    """Return the median distance from a row to its k-th neighbour, on the `used` (F,) features.

    It is measured on a sample, which is smaller for a large table.
    """
    rows = predictor.training_rows
    if predictor.settings.rote or len(rows) < 3:
        return None
    some = sample(rows, 101 if len(rows) <= 20_000 else 25)
    reaches = _reaches(predictor, some, used[None], predictor.k)
    measured = reaches[np.isfinite(reaches)]
    return float(np.median(measured)) if len(measured) else None


def _features_used(metric: FittedMetric, queries: Floats) -> tuple[Bools, Ints]:
    """Return the distinct sets of features (P, F) that the queries use, and each query's set."""
    keys: dict[bytes, int] = {}
    pattern_of = np.empty(len(queries), dtype=np.intp)
    for span in spans(len(queries), min(16384, CHUNK // metric.width)):
        checkpoint()
        used = metric.probe(queries[span].T).used.T
        pattern_of[span] = [keys.setdefault(row.tobytes(), len(keys)) for row in used]
    return np.frombuffer(b"".join(keys), np.bool_).reshape(len(keys), -1), pattern_of


def _filled(metric: FittedMetric, rows: Ints, patterns: Bools) -> Floats:
    """Return rows as training sees them, with each pattern's features in turn: (F, P * rows)."""
    values = metric.source.dataset.records(rows).T
    numbers = metric.source.numbers
    medians = np.nan_to_num(metric.source.statistics().median)
    values[numbers] = np.where(np.isnan(values[numbers]), medians, values[numbers])
    return np.where(patterns.T[..., None], values[:, None], np.nan).reshape(len(values), -1)


def _reaches(predictor: Predictor, rows: Ints, patterns: Bools, k: int) -> Floats:
    """Return the rows' distances to their k-th neighbours, on each of `patterns`: (P, rows)."""
    return _measured_reaches(
        predictor.data, predictor.learner, tuple(rows.tolist()), patterns.tobytes(), k
    )


@finding(32)
def _measured_reaches(
    data: TrainingSet, learner: Learner, rows: tuple[int, ...], patterns: bytes, k: int
) -> Floats:
    index = learner.fit(data).index()
    used = np.frombuffer(patterns, np.bool_).reshape(-1, len(data.dataset.features))
    reaches = np.full(len(used) * len(rows), np.nan)
    values = _filled(index.metric, np.array(rows), used)

    def record(positions: Ints, neighbours: Neighbours) -> None:
        reaches[positions] = neighbours.reach

    excluded = np.tile(rows, len(used))
    index.search(Queries(values, np.arange(len(reaches)), excluded, unlearned=False), k, record)
    return reaches.reshape(len(used), -1)


def _distances(metric: FittedMetric, queries: Floats, rows: Ints) -> Floats:
    """Return the distance from each of `queries` (F, Q) to each of `rows`: (Q, rows)."""

    def measure(values: Floats) -> Floats:
        return metric.distances(metric.probe(values), np.tile(rows, (values.shape[1], 1)))

    return in_parallel(measure, [queries])[0]
