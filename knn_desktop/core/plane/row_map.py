"""The map, on which similar rows lie together under the model's own distance.

Up to 20,000 distinct rows are laid out. Every other row, like any query, is placed among its
nearest of those anchors.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knn_desktop.core.learn.cache import TrainingSet, structure
from knn_desktop.core.learn.learned import MetricLearner, first_weights
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.plane.forces import laid_out
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.search.duplicates import row_hashes
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.strata import places_among_equals
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint, step
from knn_desktop.util.sampling import sample

MOST_ANCHORS = 20_000
NEIGHBOURS = 10
_KEPT_AMONG = 50  # nearest on the map
_PIVOTS = 64
_START_DEVIATION = 0.5
_SETTLED_FROM = 0.5  # of the neighbours, which an earlier layout must still keep
_PILE_ROOM = 0.45  # of the way to the next point, which the largest pile fills
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


@dataclass(frozen=True, eq=False)
class RowMap:
    points: Floats  # (rows, 2) NaN for a row that has no place, or none yet
    anchors: Ints  # the rows that were laid out, ascending
    kept: float  # the share of an anchor's 10 nearest that are among its 50 nearest on the map


class Mapper:
    """Draws a map under one metric, and places rows and queries on it."""

    def __init__(self, metric: FittedMetric) -> None:
        self._metric = metric
        self._dataset = metric.source.dataset
        self._indexes: Memo[NeighbourIndex] = Memo()

    @staticmethod
    def of(predictor: Predictor, *, is_quick: bool = False) -> "Mapper":
        """Map by a predictor's distance, or by a learned one's first weights if it `is_quick`."""
        data = predictor.data
        if is_quick and isinstance(predictor.learner, MetricLearner):
            return _quick_mapper(data, predictor.learner)
        return _mapper(data, predictor.without_rote().model.metric())

    def draw(self, previous: Floats | None = None) -> RowMap:
        """Lay out the anchors, and put their copies beside them.

        They start from their `previous` points (rows, 2) if most have one, so the map moves gently.
        """
        rows, firsts = self._distinct
        anchors = sample(rows[firsts == rows], MOST_ANCHORS)
        count = min(NEIGHBOURS, max(1, len(anchors) // 4))
        with step(0, 2):
            queries = Queries.from_rows(self._dataset, anchors, left_out=True, unlearned=False)
            nearest, _ = self._nearest(anchors, queries, count)
        neighbours = np.searchsorted(anchors, np.where(nearest < 0, anchors[:, None], nearest))
        start = None if previous is None else _continued(previous[anchors], neighbours)
        is_settled = start is not None and kept_share(start, neighbours) >= _SETTLED_FROM
        if start is None:
            start = self._principal_points(anchors)
        elif not is_settled:  # Islands must form anew, but they can do so on their old sides.
            start = _START_DEVIATION * (start - start.mean(axis=0)) / start.std()
        with step(1, 2):
            own = laid_out(start, neighbours, is_settled=is_settled)
        points = np.full((len(self._dataset), 2), np.nan)
        points[anchors] = own
        points[rows] = _piled(points[firsts], firsts, own)
        return RowMap(points, anchors, kept_share(own, neighbours))

    def unplaced(self, drawn: RowMap) -> Ints:
        """Return the rows in use that have no place yet."""
        rows = self._distinct[0]
        return np.asarray(rows[np.isnan(drawn.points[rows, 0])])

    def with_rows(self, drawn: RowMap, rows: Ints) -> RowMap:
        """Return the map with these rows on it too."""
        rows = rows[np.isnan(drawn.points[rows, 0])]
        if not len(rows):
            return drawn
        points = drawn.points.copy()
        points[rows] = self.place(drawn, Queries.from_rows(self._dataset, rows))
        return replace(drawn, points=points)

    def place(self, drawn: RowMap, queries: Queries) -> Floats:
        """Return where queries lie (Q, 2). One with nothing to compare gets NaN."""
        rows, distances = self._nearest(drawn.anchors, queries, NEIGHBOURS)
        return among(drawn.points[rows], distances)

    @cached_property
    def _distinct(self) -> tuple[Ints, Ints]:
        """The rows in use, each with the first row that equals it in all the features used."""
        dataset = self._dataset
        rows = dataset.shown_rows()

        def column(feature: int) -> Floats:
            checkpoint()
            return dataset.features[feature].values[rows]

        hashes = row_hashes(map(column, np.flatnonzero(self._metric.usable).tolist()), len(rows))
        _, firsts, piles = np.unique(hashes, return_index=True, return_inverse=True)
        return rows, rows[firsts][piles]

    def _nearest(self, anchors: Ints, queries: Queries, count: int) -> tuple[Ints, Floats]:
        """Return the nearest anchors (Q, count) and their distances; -1 and infinity for none."""
        rows = np.full((len(queries), count), -1)
        distances = np.full(rows.shape, np.inf)

        def record(positions: Ints, found: Neighbours) -> None:
            is_real = found.counts[:, :count] > 0
            width = is_real.shape[1]
            rows[positions, :width] = np.where(is_real, found.rows[:, :width], -1)
            distances[positions, :width] = np.where(is_real, found.distances[:, :width], np.inf)

        index = self._indexes.get(
            anchors.tobytes(), lambda: NeighbourIndex(self._metric.among(anchors))
        )
        index.search(queries, count, record)
        return rows, distances

    @np.errstate(all="ignore")
    def _principal_points(self, anchors: Ints) -> Floats:
        """Return the first two principal components, from the distances to a few pivot rows.

        That needs nothing but distances, so it serves for every kind of feature.
        """
        pivots = sample(anchors, _PIVOTS)
        probe = self._metric.probe(self._dataset.records(pivots).T)
        distances = np.nan_to_num(self._metric.distances(probe, np.tile(anchors, (len(pivots), 1))))
        squares = np.square(distances / (distances.max() or 1))
        squares -= squares.mean(axis=0)
        squares -= squares.mean(axis=1, keepdims=True)
        axes = np.linalg.eigh(squares @ squares.T)[1][:, [-1, -min(2, len(pivots))]]
        # An eigenvector's sign is arbitrary. Fixing it keeps the picture from flipping.
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
        points = squares.T @ axes
        nudges = np.random.default_rng(0).normal(0, 1e-3, points.shape)  # Equal points never part.
        return np.asarray(_START_DEVIATION * points / (points[:, 0].std() or 1) + nudges)


@structure(1)
def _mapper(data: TrainingSet, metric: FittedMetric) -> Mapper:
    return Mapper(metric)


@structure(1)
def _quick_mapper(data: TrainingSet, learner: MetricLearner) -> Mapper:
    return Mapper(FittedMetric(data.training, learner.metric(data, first_weights(data))))


@np.errstate(all="ignore")
def among(points: Floats, distances: Floats) -> Floats:
    """Return where queries lie (Q, 2), given their neighbours' `points` (Q, K, 2) and `distances`.

    A mean could fall between two islands. So it starts at the weighted medoid, and only the
    neighbours close to that one draw it further. A neighbour with no point has no say.
    """
    placed = np.full((len(points), 2), np.nan)
    for span in spans(len(points), CHUNK // points.shape[1] ** 2):
        checkpoint()
        is_known = ~np.isnan(points[span, :, 0]) & np.isfinite(distances[span])
        own = np.nan_to_num(points[span]) @ np.array([1, 1j])
        gaps = np.where(is_known, distances[span], np.inf) + 1e-150
        weights = np.square(gaps.min(axis=1, keepdims=True) / gaps)
        apart = np.abs(own[:, :, None] - own[:, None])
        costs = np.where(is_known, np.einsum("qij,qj->qi", apart, weights), np.inf)
        from_medoid = apart[np.arange(len(own)), costs.argmin(axis=1)]
        weights /= np.square(1 + np.square(from_medoid))
        means = (weights * own).sum(axis=1) / weights.sum(axis=1)
        placed[span] = np.column_stack([means.real, means.imag])
    return placed


def _continued(points: Floats, neighbours: Ints) -> Floats | None:
    """Return earlier `points` with the missing ones filled in, or None if most are missing."""
    is_missing = np.isnan(points[:, 0])
    if is_missing.mean() > 0.5:
        return None
    beside = among(points[neighbours], np.ones(neighbours.shape))
    nudges = np.random.default_rng(0).normal(0, 1e-3, points.shape)
    return np.asarray(np.where(is_missing[:, None], np.nan_to_num(beside), points) + nudges)


def _piled(centres: Floats, piles: Ints, anchor_points: Floats) -> Floats:
    """Spread each pile of identical rows over a disc around its centre, so that its size shows."""
    from scipy.spatial import cKDTree

    order = np.argsort(piles, kind="stable")
    places = np.empty(len(piles))
    places[order] = places_among_equals(piles[order])
    spread = (places > 0) & ~np.isnan(centres[:, 0])
    if not spread.any():
        return centres
    gaps = cKDTree(anchor_points).query(anchor_points, 2)[0][:, 1]
    room = _PILE_ROOM * float(np.median(np.where(np.isfinite(gaps), gaps, 1)))
    offsets = room * np.sqrt(places / places.max()) * np.exp(1j * _GOLDEN_ANGLE * places)
    return np.asarray(centres + np.column_stack([offsets.real, offsets.imag]))


def kept_share(points: Floats, neighbours: Ints) -> float:
    """Return the share of the `neighbours` (N, K) that are among a row's 50 nearest on the map."""
    from scipy.spatial import cKDTree

    rows = sample(np.arange(len(points)), 5_000)
    reach = cKDTree(points).query(points[rows], [min(_KEPT_AMONG + 1, len(points))])[0]
    gaps = np.linalg.norm(points[neighbours[rows]] - points[rows, None], axis=2)
    return float(np.mean(gaps <= reach * (1 + 1e-9)))
