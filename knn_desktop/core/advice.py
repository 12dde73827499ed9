"""Signs in the data that a model, or one of its answers, should not be trusted."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from knn_desktop.core.classifier import Classifier
from knn_desktop.core.dataset import Bools, FeatureKind, Floats, Ints
from knn_desktop.core.memo import Memo
from knn_desktop.core.model import Model
from knn_desktop.core.parallel import CHUNK, Tick, in_parallel, spans
from knn_desktop.core.progress import Progress, no_progress, portion
from knn_desktop.core.queries import Queries
from knn_desktop.core.sampling import sample
from knn_desktop.core.search.engine import find_neighbours
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Scaling, in_effect

DOMINANT_SHARE = 0.7
"""Of the distance. A dominant feature also has `DOMINANT_RATIO` times the others' mean share."""
DOMINANT_RATIO = 10

LOW_CONTRAST = 0.7
"""The typical ratio of nearest to farthest distance from which "near" means little."""
MANY_FEATURES = 20

FAMILIAR_SHARE = 0.99
"""An unfamiliar query's reach exceeds that of this share of the training rows, by a margin."""
UNFAMILIAR_MARGIN = 1.25

_SAMPLE_ROWS = 200


def dominant_feature(
    classifier: Classifier, progress: Progress = no_progress
) -> tuple[int, float] | None:
    """The unscaled number that makes up most of the distance between rows, and its share."""
    if classifier.settings.rote or in_effect(classifier.settings).scaling is not Scaling.NONE:
        return None
    model, dataset = classifier.model(progress), classifier.dataset
    rows = sample(classifier.training_rows, _SAMPLE_ROWS)
    probe = model.probe(dataset.records(rows).T)
    features = model.features_in(probe)
    partners = np.random.default_rng(0).choice(rows, (len(rows), 1 + 200 // max(20, len(features))))
    with np.errstate(all="ignore"):
        parts = model.metric.contributions(probe, *model.compare(probe, partners))
        shares = np.nansum(parts / parts.sum(axis=0), axis=(1, 2))
    rivals = np.count_nonzero(shares) - 1
    if rivals < 1:
        rivals = len(features) - 1 if classifier.settings.distance == "chebyshev" else 0
    if rivals < 1 or not shares.any():
        return None
    feature, share = int(features[shares.argmax()]), float(shares.max() / shares.sum())
    dominant = share >= DOMINANT_SHARE and share >= DOMINANT_RATIO * (1 - share) / rivals
    is_number = dataset.features[feature].kind is FeatureKind.NUMBER
    return (feature, share) if dominant and is_number else None


def distance_contrast(classifier: Classifier, progress: Progress = no_progress) -> float | None:
    """The typical ratio of a row's nearest distance to its farthest, if that is worryingly high."""
    if classifier.settings.rote or len(classifier.dataset.features) < MANY_FEATURES:
        return None
    model = classifier.model(portion(progress, 0, 0.5))
    rows = sample(classifier.training_rows, 30)
    others = sample(classifier.training_rows, max(200, 500_000 // len(model.weights)))
    probe = model.probe(classifier.dataset.records(rows).T)

    def ratios(span: slice, tick: Tick) -> Floats:
        pairs = np.broadcast_to(others, (span.stop - span.start, len(others)))
        distances = model.distances(probe.take(span), pairs, tick)
        nearest = distances.min(axis=1, where=pairs != rows[span, None], initial=np.inf)
        return np.nan_to_num(nearest / distances.max(axis=1), posinf=0)

    if not probe.used.any():
        return None
    found = in_parallel(ratios, spans(len(rows), 15), portion(progress, 0.5, 1))
    typical = float(np.median(np.concatenate(found)))
    return typical if typical >= LOW_CONTRAST else None


def unfamiliar(
    classifier: Classifier, queries: Floats, reach: Floats, progress: Progress = no_progress
) -> Bools:
    """Which `queries` (Q, F) are farther from their k-th neighbour, at `reach` (Q,), than nearly
    all training rows are from theirs on the same features.
    """
    verdicts = np.zeros(len(queries), dtype=np.bool_)
    suspects = np.flatnonzero(np.asarray(reach) > 0)
    if not len(suspects) or len(classifier.training_rows) < 3:
        return verdicts
    model = classifier.model(portion(progress, 0, 0.1))
    references = _references.setdefault(model, Memo(2))
    reference = references.get(
        classifier.k, lambda: _Reference(model, classifier.k), portion(progress, 0.1, 0.1)
    )
    used = []
    for span in spans(len(suspects), CHUNK // (len(model.weights) + len(model.levels.owner))):
        progress(0.1)
        used.append(np.packbits(model.probe(queries[suspects[span]].T).used, axis=0).T)
    patterns, pattern_of = np.unique(np.vstack(used), axis=0, return_inverse=True)
    order = np.argsort(pattern_of, kind="stable")
    groups = np.split(suspects[order], np.cumsum(np.bincount(pattern_of))[:-1])
    for done, (pattern, group) in enumerate(zip(patterns, groups, strict=True)):
        share = portion(
            progress, 0.1 + 0.9 * done / len(groups), 0.1 + 0.9 * (done + 1) / len(groups)
        )
        only = np.unpackbits(pattern, count=len(model.weights)).astype(np.bool_)
        verdicts[group] = reference.exceeded(model, only, reach[group], share)
    return verdicts


class _Reference:
    """How far a sample of the training rows are from their own k-th neighbours."""

    def __init__(self, model: Model, k: int) -> None:
        self._k = k
        self._rows = np.random.default_rng(0).permutation(sample(model.training.rows, _SAMPLE_ROWS))
        self._reaches: Memo[Floats] = Memo(64)

    def exceeded(self, model: Model, only: Bools, reach: Floats, progress: Progress) -> Bools:
        """A few far-flung rows show that an ordinary query is familiar, so they are tried first."""
        allowed = int((1 - FAMILIAR_SHARE) * len(self._rows))  # rows that may reach as far
        verdicts = np.ones(len(reach), dtype=np.bool_)
        for count in (12, len(self._rows)):
            reaches = self._reaches.get(
                (only.tobytes(), count),
                partial(self._measure, model, only, count, progress),
                progress,
            )
            if len(reaches) > allowed:
                verdicts &= reach > reaches[-1 - allowed] * UNFAMILIAR_MARGIN
            if not verdicts.any():
                break
        return verdicts & (len(reaches) > allowed)

    def _measure(self, model: Model, only: Bools, count: int, progress: Progress) -> Floats:
        """The ascending reaches of the first `count` rows, with blanks filled as in training."""
        rows = self._rows[:count]
        values = model.dataset.records(rows).T
        numbers = model.training.numbers
        values[numbers] = np.where(np.isnan(values[numbers]), model.scales.fill, values[numbers])
        values[~only] = np.nan
        reaches = np.full(len(rows), np.nan)

        def record(positions: Ints, neighbours: Neighbours) -> None:
            reaches[positions] = neighbours.reach

        queries = Queries(values, np.arange(len(rows)), rows, unlearned=False)
        find_neighbours(model, queries, self._k, record, progress)
        return np.sort(reaches[~np.isnan(reaches)])


_references: WeakKeyDictionary[Model, Memo[_Reference]] = WeakKeyDictionary()
