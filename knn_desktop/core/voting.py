"""From neighbours to answers: weigh each neighbour, total the classes, settle ties."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from knn_desktop.core.dataset import NO_CLASS
from knn_desktop.core.search.neighbours import TIE, Neighbours
from knn_desktop.core.settings import Votes
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans

VOTE_RULES: dict[str, Callable[[Floats], Floats]] = {
    Votes.EQUAL: np.ones_like,
    Votes.INVERSE: lambda distances: 1 / distances,
    Votes.INVERSE_SQUARE: lambda distances: 1 / distances**2,
}


@dataclass(frozen=True)
class Verdicts:
    labels: Ints  # (Q,)
    shares: Floats  # (C, Q)
    ties: Bools  # (Q,)


@np.errstate(divide="ignore", over="ignore")
def vote_weights(distances: Floats, votes: str) -> Floats:
    """For `distances` (Q, K), nearest first. Infinite weights share the whole vote, at 1 each."""
    weights = VOTE_RULES[votes](distances)
    exact = np.flatnonzero(np.isinf(weights[:, 0]))
    weights[exact] = np.isinf(weights[exact])
    return weights


def vote(neighbours: Neighbours, votes: str) -> Verdicts:
    weights = vote_weights(neighbours.distances, votes) * neighbours.counts
    totals = _by_class(neighbours, weights)
    leading = _leading(totals)
    labels, ties = leading.argmax(axis=0), leading.sum(axis=0) > 1
    if ties.any():
        tied = neighbours.take(np.flatnonzero(ties))
        means = mean_distances(tied, votes)
        labels[ties] = _settle(leading[:, ties], means, tied.class_sizes)
    cast = totals.sum(axis=0)
    answered = cast > 0
    shares = totals / np.where(answered, cast, 1)
    return Verdicts(np.where(answered, labels, NO_CLASS), shares, ties & answered)


@np.errstate(invalid="ignore")
def mean_distances(neighbours: Neighbours, votes: str) -> Floats:
    """Of each class's voters: (C, Q), NaN where it has none."""
    voters, distances = _voters(neighbours, votes)
    return _by_class(neighbours, distances) / _by_class(neighbours, voters)


def vote_for_each_k(neighbours: Neighbours, ks: Ints, votes: str) -> Ints:
    """The labels (ks, Q) for ascending `ks`, by running totals over the largest k's neighbours."""
    voting, first = neighbours.counts > 0, neighbours.labels[:, :1]
    labels = np.tile(np.where(voting[:, 0], first[:, 0], NO_CLASS), (len(ks), 1))
    contested = np.flatnonzero((voting & (neighbours.labels != first)).any(axis=1))
    for span in spans(len(contested), CHUNK // (len(ks) * len(neighbours.class_sizes))):
        labels[:, contested[span]] = _vote_for_each_k(neighbours.take(contested[span]), ks, votes)
    return labels


def _vote_for_each_k(neighbours: Neighbours, ks: Ints, votes: str) -> Ints:
    ranks = neighbours.ranks()
    # The first of the ks at which each votes.
    joins = np.searchsorted(ks, np.arange(ks[-1] + 2)).take(ranks, mode="clip")
    weights = vote_weights(neighbours.distances, votes) * neighbours.counts
    totals = _running(neighbours, joins, weights, len(ks))
    leading = _leading(totals)
    labels, ties = leading.argmax(axis=0), leading.sum(axis=0, dtype=np.int16) > 1
    if ties.any():
        some = np.flatnonzero(ties.any(axis=0))
        tied, where = neighbours.take(some), ties[:, some]
        voters, distances = (
            _running(tied, joins[some], amounts, len(ks))[:, where]
            for amounts in _voters(tied, votes)
        )
        sizes = tied.class_sizes[:, np.nonzero(where)[1]]
        labels[ties] = _settle(leading[:, ties], distances / voters, sizes)
    return np.asarray(labels)


def _running(neighbours: Neighbours, joins: Ints, amounts: Floats, steps: int) -> Floats:
    """Each class's total of the `amounts` (Q, K) that have joined by each step: (C, steps, Q)."""
    classes, count = neighbours.class_sizes.shape
    slots = (joins * classes + neighbours.labels) * count + np.arange(count)[:, None]
    added = np.bincount(slots.ravel(), amounts.ravel(), (steps + 1) * classes * count)
    totals = added.reshape(-1, classes, count)[:steps].astype(np.float64, copy=False)
    if steps < classes * count:  # Adding whole layers is several times quicker than cumsum.
        for before, layer in pairwise(totals):
            layer += before
    else:
        totals.cumsum(axis=0, out=totals)
    return totals.swapaxes(0, 1)


def _voters(neighbours: Neighbours, votes: str) -> tuple[Floats, Floats]:
    """How many rows with a vote each neighbour stands for, and their summed distance: (Q, K)."""
    voters = np.where(vote_weights(neighbours.distances, votes) > 0, neighbours.counts, 0.0)
    return voters, np.where(voters > 0, neighbours.distances, 0) * voters


def _by_class(neighbours: Neighbours, amounts: Floats) -> Floats:
    classes, count = neighbours.class_sizes.shape
    slots = neighbours.labels * count + np.arange(count)[:, None]
    totals = np.bincount(slots.ravel(), amounts.ravel(), classes * count)
    return totals.reshape(classes, count).astype(np.float64, copy=False)


def _leading(totals: Floats) -> Bools:
    leading: Bools = totals >= totals.max(axis=0) / TIE
    return leading


def nearest_on_average(leading: Bools, means: Floats) -> Bools:
    """Those of the `leading` classes (C, n) whose voters have the smallest mean distance."""
    means = np.where(leading, means, np.inf)
    nearest: Bools = means <= means.min(axis=0) * TIE
    return nearest


def _settle(leading: Bools, means: Floats, class_sizes: Ints) -> Ints:
    """The nearer class wins, then the larger, then the first."""
    winners: Ints = np.where(nearest_on_average(leading, means), class_sizes, -1).argmax(axis=0)
    return winners
