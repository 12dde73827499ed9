"""Which of the rows without a target are most worth labelling."""

from dataclasses import replace

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.suitability import suited
from knn_desktop.core.relations import INDEPENDENT
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Settings
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import tracked
from knn_desktop.util.sampling import sample

MOST_CANDIDATES = 5_000

_VOTERS = 5
_FULL_DOUBT = 1.05  # Less the margin, it is never 0, so distance still ranks rows that seem sure.


def worth_labelling(dataset: Dataset, settings: Settings, blank: Ints, count: int) -> Ints:
    """Pick up to `count` of the `blank` rows, the most useful first.

    Each pick is the row with the largest doubt times distance to a labelled or picked row.
    """
    candidates = sample(blank, max(count, MOST_CANDIDATES))
    if not len(candidates):
        return candidates
    labelled = dataset.training_rows()
    metric = _plain_metric(dataset, settings, np.union1d(labelled, candidates))
    margins, gaps = _margins_and_gaps(dataset, metric, candidates)
    metric = metric.among(candidates)
    is_free = np.ones(len(candidates), np.bool_)
    picked = []
    for _ in tracked(range(min(count, len(candidates)))):
        best = int(np.where(is_free, (_FULL_DOUBT - margins) * gaps, -1).argmax())
        picked.append(best)
        is_free[best] = False
        probe = metric.probe(dataset.record(candidates[best])[:, None])
        if probe.used.any():
            gaps = np.fmin(gaps, metric.distances(probe, candidates[None])[0])
    return np.asarray(candidates[picked])


def _plain_metric(dataset: Dataset, settings: Settings, rows: Ints) -> FittedMetric:
    """Fit a distance that needs no labels, since a few labelled rows would set poor scales."""
    in_use = np.zeros(len(dataset), np.bool_)
    in_use[rows] = True
    unlabelled = Dataset(dataset.features, None, in_use, INDEPENDENT)
    plain = suited(replace(settings, k=None, rote=False), has_target=False, has_classes=False)
    return Predictor(unlabelled, plain).model.metric()


def _margins_and_gaps(dataset: Dataset, metric: FittedMetric, rows: Ints) -> tuple[Floats, Floats]:
    """Return by how much each row's vote is won, and how far its nearest labelled row is.

    A number has no margin. A row with nothing to compare gets a gap of 0, and so comes last.
    """
    labelled = dataset.training_rows()
    margins = np.zeros(len(rows))
    if not len(labelled):
        return margins, np.full(len(rows), np.inf)
    gaps = np.zeros(len(rows))

    def record(positions: Ints, found: Neighbours) -> None:
        gaps[positions] = np.where(found.counts[:, 0] > 0, found.distances[:, 0], 0)
        if len(dataset.classes) > 1:
            margins[positions] = _margins(dataset, found)

    index = NeighbourIndex(metric.among(labelled))
    index.search(Queries.from_rows(dataset, rows), min(_VOTERS, len(labelled)), record)
    return margins, gaps


def _margins(dataset: Dataset, found: Neighbours) -> Floats:
    """Return the leading class's share less the next one's, in a vote by 1 / distance²."""
    weights = np.where(found.counts > 0, 1 / (np.square(found.distances) + 1e-12), 0)
    votes = np.zeros((len(found), len(dataset.classes)))
    np.add.at(votes, (np.arange(len(found))[:, None], dataset.labels[found.rows]), weights)
    second, first = np.sort(votes, axis=1)[:, -2:].T
    return np.asarray((first - second) / np.maximum(votes.sum(axis=1), 1e-300))
