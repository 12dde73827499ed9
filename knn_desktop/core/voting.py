"""From neighbours to answers: weigh each neighbour, total the classes, settle ties."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.metric.training import Training
from knn_desktop.core.search.neighbours import TIE, Neighbours
from knn_desktop.core.settings import Votes
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans

UNANSWERED = -1
"""A query that gets no answer has this as its prediction."""


STEEP_TAPER = 2.0
FLAT_TAPER = 0.5


@dataclass(frozen=True, eq=False)
class VoteRule:
    """How much say each neighbour has."""

    kind: str
    row_weights: Floats | None = None  # (dataset rows,) as the file declares them
    taper: float = STEEP_TAPER  # the exponent of a tapered vote

    @property
    def is_tapered(self) -> bool:
        """Whether the weights depend on the first row that does not vote."""
        return self.kind == Votes.TAPERED

    def by_distance(self, found: Neighbours) -> Floats:
        """Return the weights that the neighbours' distances give: (Q, K)."""
        if self.kind == Votes.EQUAL:
            return np.ones_like(found.distances)
        if self.is_tapered:  # They fall to almost 0 at the first row that does not vote.
            distances = np.where(found.counts > 0, found.distances, 0)
            return (1.0001 - distances / (found.beyond[:, None] + 1e-6)) ** self.taper
        return 1 / (found.distances if self.kind == Votes.INVERSE else found.distances**2)


@dataclass(frozen=True)
class Voters:
    """The voters are neighbours with their classes."""

    neighbours: Neighbours
    labels: Ints  # (Q, K)
    class_sizes: Ints  # (C, Q) training rows, for tied votes

    @classmethod
    def of(cls, neighbours: Neighbours, training: Training, left_out: Ints | None = None) -> Self:
        """`left_out` (Q,) is the training row that does not count for each query."""
        labels, sizes = training.dataset.labels, training.class_sizes[:, None]
        if left_out is not None:
            sizes = sizes - (np.arange(len(sizes))[:, None] == labels[left_out])
        shape = len(sizes), len(neighbours)
        return cls(neighbours, labels.take(neighbours.rows), np.broadcast_to(sizes, shape))

    def nearest(self, k: int) -> "Voters":
        nearer = self.neighbours.nearest(k)
        return Voters(nearer, self.labels[:, : nearer.rows.shape[1]], self.class_sizes)

    def take(self, queries: Ints) -> "Voters":
        return Voters(
            self.neighbours.take(queries), self.labels[queries], self.class_sizes[:, queries]
        )


@dataclass(frozen=True)
class Verdicts:
    labels: Ints  # (Q,)
    shares: Floats  # (C, Q)
    ties: Bools  # (Q,)


@np.errstate(divide="ignore", over="ignore")
def vote_weights(neighbours: Neighbours, votes: VoteRule) -> Floats:
    """Return each row's weight: (Q, K). Infinite weights share the whole vote, at 1 each."""
    weights = votes.by_distance(neighbours)
    exact = np.flatnonzero(np.isinf(weights[:, 0]))
    weights[exact] = np.isinf(weights[exact])
    if votes.row_weights is not None:
        weights *= votes.row_weights.take(neighbours.rows)
    return weights


def vote_parts(neighbours: Neighbours, votes: VoteRule) -> Floats:
    """Return each neighbour's part of the vote: (Q, K). They sum to 1, or to 0 with no voter."""
    weights = vote_weights(neighbours, votes) * neighbours.counts
    cast = weights.sum(axis=1, keepdims=True)
    return weights / np.where(cast > 0, cast, 1)


def class_shares(neighbours: Neighbours, dataset: Dataset, votes: VoteRule) -> Floats:
    """Return each class's share of the vote: (Q, C)."""
    count = len(neighbours)
    classes = len(dataset.classes)
    slots = dataset.labels.take(neighbours.rows) + classes * np.arange(count)[:, None]
    totals = np.bincount(slots.ravel(), vote_parts(neighbours, votes).ravel(), count * classes)
    return totals.reshape(count, classes).astype(np.float64, copy=False)


def vote(voters: Voters, votes: VoteRule) -> Verdicts:
    weights = vote_weights(voters.neighbours, votes) * voters.neighbours.counts
    totals = _by_class(voters, weights)
    leading = _leading(totals)
    labels = leading.argmax(axis=0)
    ties = leading.sum(axis=0) > 1
    if ties.any():
        tied = voters.take(np.flatnonzero(ties))
        means = mean_distances(tied, votes)
        labels[ties] = _settle(leading[:, ties], means, tied.class_sizes)
    cast = totals.sum(axis=0)
    answered = cast > 0
    shares = totals / np.where(answered, cast, 1)
    return Verdicts(np.where(answered, labels, UNANSWERED), shares, ties & answered)


@np.errstate(invalid="ignore")
def mean_distances(voters: Voters, votes: VoteRule) -> Floats:
    """Return the mean distance of each class's voters: (C, Q), NaN where it has none."""
    counts, distances = _counted(voters, votes)
    return _by_class(voters, distances) / _by_class(voters, counts)


def vote_for_each_k(voters: Voters, ks: Ints, votes: VoteRule) -> Ints:
    """Return the labels (ks, Q) for ascending `ks`, by running totals over the neighbours."""
    if votes.is_tapered:  # Every weight changes with k, so no total carries over.
        nearer = (voters.nearest(k) for k in ks.tolist())
        return np.array([vote(some, votes).labels for some in nearer])
    voting = voters.neighbours.counts > 0
    first = voters.labels[:, :1]
    labels = np.tile(np.where(voting[:, 0], first[:, 0], UNANSWERED), (len(ks), 1))
    contested = np.flatnonzero((voting & (voters.labels != first)).any(axis=1))
    for span in spans(len(contested), CHUNK // (len(ks) * len(voters.class_sizes))):
        labels[:, contested[span]] = _vote_for_each_k(voters.take(contested[span]), ks, votes)
    return labels


def _vote_for_each_k(voters: Voters, ks: Ints, votes: VoteRule) -> Ints:
    ranks = voters.neighbours.ranks()
    # The first of the ks at which each votes.
    joins = np.searchsorted(ks, np.arange(ks[-1] + 2)).take(ranks, mode="clip")
    weights = vote_weights(voters.neighbours, votes) * voters.neighbours.counts
    totals = _running(voters, joins, weights, len(ks))
    leading = _leading(totals)
    labels = leading.argmax(axis=0)
    ties = leading.sum(axis=0, dtype=np.int16) > 1
    if ties.any():
        some = np.flatnonzero(ties.any(axis=0))
        tied = voters.take(some)
        where = ties[:, some]
        counts, distances = (
            _running(tied, joins[some], amounts, len(ks))[:, where]
            for amounts in _counted(tied, votes)
        )
        sizes = tied.class_sizes[:, np.nonzero(where)[1]]
        labels[ties] = _settle(leading[:, ties], distances / counts, sizes)
    return np.asarray(labels)


def _running(voters: Voters, joins: Ints, amounts: Floats, steps: int) -> Floats:
    """Return each class's total of the `amounts` (Q, K) that join by each step: (C, steps, Q)."""
    classes, count = voters.class_sizes.shape
    slots = (joins * classes + voters.labels) * count + np.arange(count)[:, None]
    added = np.bincount(slots.ravel(), amounts.ravel(), (steps + 1) * classes * count)
    totals = added.reshape(-1, classes, count)[:steps].astype(np.float64, copy=False)
    if steps < classes * count:  # Adding whole layers is several times quicker than cumsum.
        for before, layer in pairwise(totals):
            layer += before
    else:
        totals.cumsum(axis=0, out=totals)
    return totals.swapaxes(0, 1)


def _counted(voters: Voters, votes: VoteRule) -> tuple[Floats, Floats]:
    """Return how many voting rows each neighbour stands for, and their summed distance: (Q, K)."""
    counts = np.where(vote_weights(voters.neighbours, votes) > 0, voters.neighbours.counts, 0.0)
    return counts, np.where(counts > 0, voters.neighbours.distances, 0) * counts


def _by_class(voters: Voters, amounts: Floats) -> Floats:
    classes, count = voters.class_sizes.shape
    slots = voters.labels * count + np.arange(count)[:, None]
    totals = np.bincount(slots.ravel(), amounts.ravel(), classes * count)
    return totals.reshape(classes, count).astype(np.float64, copy=False)


def _leading(totals: Floats) -> Bools:
    leading: Bools = totals >= totals.max(axis=0) / TIE
    return leading


def nearest_on_average(leading: Bools, means: Floats) -> Bools:
    """Keep those of the `leading` classes (C, n) whose voters have the smallest mean distance."""
    means = np.where(leading, means, np.inf)
    nearest: Bools = means <= means.min(axis=0) * TIE
    return nearest


def _settle(leading: Bools, means: Floats, class_sizes: Ints) -> Ints:
    """The nearer class wins, then the larger, then the first."""
    winners: Ints = np.where(nearest_on_average(leading, means), class_sizes, -1).argmax(axis=0)
    return winners
