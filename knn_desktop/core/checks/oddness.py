"""A row's oddness is its mean distance to the nearest rows."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.core.checks.blanks import are_sparse
from knn_desktop.core.dataset import Dataset, Feature
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.metric.training import Training
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Scaling, Settings
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample

NEAREST = 10
MOST_COMPARED = 20_000  # rows; a larger table is measured against a sample


@dataclass(frozen=True)
class Apartness:
    """This is what lies behind one row's oddness."""

    shares: Floats  # (F,) each feature's share of the squared distances
    neighbours: Ints  # a row that stands for its copies is repeated


class Oddness:
    """The distance is Euclidean on z-scores, since a range would hide the value that stretched it.

    A row is measured on the values that it has, and a sparse row is nobody's neighbour.
    """

    def __init__(
        self, features: tuple[Feature, ...], rows: Ints, weights: tuple[tuple[str, float], ...] = ()
    ) -> None:
        """Take at least two `rows`, in ascending order."""
        self._dataset = Dataset(features, None)
        filled = np.sum([~np.isnan(one.values[rows]) for one in features], axis=0)
        full = rows[~are_sparse(filled)]
        self.compared = sample(full if len(full) > 1 else rows, MOST_COMPARED)
        self.is_sampled = len(full) > MOST_COMPARED
        self.k = min(NEAREST, len(self.compared) - 1)
        settings = Settings(scaling=Scaling.ZSCORE, weights=weights)
        self._metric = FittedMetric(Training(self._dataset, rows), settings)
        # Copies need agree on nothing else to be searched as one.
        self._index = NeighbourIndex(
            self._metric.among(self.compared), [np.zeros(len(self._dataset))]
        )
        self._is_compared = np.isin(np.arange(len(self._dataset)), self.compared)

    def scores(self, rows: Ints) -> Floats:
        """Return each row's oddness, or NaN where it has nothing to compare."""
        scores = np.full(len(rows), np.nan)

        def keep(places: Ints, found: Neighbours) -> None:
            counts = self._counts(rows[places], found)
            scores[places] = (np.where(counts > 0, found.distances, 0) * counts).sum(1) / self.k

        self._index.search(Queries.from_rows(self._dataset, rows), self.k + 1, keep)
        return scores

    def explain(self, rows: Ints) -> list[Apartness]:
        """Say what sets each row apart. All of them must have a score."""
        metric = self._metric
        explained: dict[int, Apartness] = {}

        def keep(places: Ints, found: Neighbours) -> None:
            counts = self._counts(rows[places], found)
            # The stable sort brings the neighbours that count to the front.
            columns = np.argsort(counts == 0, axis=1, kind="stable")[:, : self.k]
            counts = np.take_along_axis(counts, columns, 1)
            neighbours = np.take_along_axis(found.rows, columns, 1)
            probe = self._index.metric.probe(self._dataset.records(rows[places]).T)
            numbers, categories = metric.compare(probe, neighbours)
            gaps = np.concatenate(
                [(numbers - probe.values[..., None]) / probe.units[..., None], categories]
            )
            parts = np.zeros((len(self._dataset.features), len(places)))
            parts[metric.features_in(probe)] = (np.square(gaps) * counts).sum(axis=2)
            for at, place in enumerate(places.tolist()):
                shares = parts[:, at] / (parts[:, at].sum() or 1)
                explained[place] = Apartness(shares, neighbours[at].repeat(counts[at]))

        if len(rows):
            self._index.search(Queries.from_rows(self._dataset, rows), self.k + 1, keep)
        return [explained[place] for place in range(len(rows))]

    def _counts(self, rows: Ints, found: Neighbours) -> Ints:
        """Return how many of the k nearest each neighbour stands for, without the row itself."""
        counts = found.counts.copy()
        # A row is among its own nearest, where one of its copies may stand for it.
        own = ((found.rows == rows[:, None]) & (counts > 0)).argmax(axis=1)
        counts[np.arange(len(rows)), own] -= self._is_compared[rows]
        before = counts.cumsum(axis=1) - counts
        return np.asarray(np.clip(self.k - before, 0, counts))
