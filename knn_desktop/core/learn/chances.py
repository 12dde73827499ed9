"""From shares of the vote to chances that come true, and the classes that cannot be ruled out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.core.learn.held_out import FEWEST_TO_CALIBRATE, HeldOutSample
from knn_desktop.core.search.neighbours import TIE, Neighbours
from knn_desktop.core.voting import class_shares
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.progress import checkpoint

_SMOOTHINGS = 0.03, 0.2, 0.5  # With a small k, a share of 0 says less, which calls for more.
_CLEAR_GAIN = 1.0  # in summed log loss
TOO_FEW_FOR_CHANCES = (
    f"It takes {FEWEST_TO_CALIBRATE} training rows to work out chances, so these are the votes."
)


@dataclass(frozen=True, eq=False)
class ChanceCalibration:
    """chance = softmax(slope * log((1 - smoothing) * share + smoothing * prior) + offset)"""

    k: int
    sizes: Ints  # (C,) the training rows of each class
    smoothing: float
    slope: float
    offsets: Floats  # (C,)
    labels: Ints  # (n,) of the rows that it was fitted on
    own_chances: Floats  # (n,) that each of those got for its own class

    @property
    def is_reliable(self) -> bool:
        return len(self.labels) >= FEWEST_TO_CALIBRATE

    def chances(self, shares: Floats) -> Floats:
        """From `shares` (Q, C). With too few rows to calibrate, these are the shares."""
        if not self.is_reliable:
            return shares
        evidence = _evidence(shares, self.sizes, self.smoothing)
        return _softmax(self.slope * evidence + self.offsets, self.sizes)

    def chances_of(self, label: int) -> Floats:
        """The chance of their own class that its rows got, each left out in turn."""
        return np.asarray(self.own_chances[self.labels == label])

    def plausible(self, chances: Floats, coverage: float) -> Bools:
        """Tell which classes cannot be ruled out: (Q, C).

        Each class has its own threshold, and one that is kept keeps all the likelier ones.
        """
        pooled = _lowest_chance(self.own_chances, coverage)
        lowest = np.full(len(self.sizes), np.inf)
        for label in np.flatnonzero(self.sizes).tolist():
            lowest[label] = _lowest_chance(self.chances_of(label), coverage) or pooled
        reaching = np.where(chances * TIE >= lowest, chances, np.inf).min(axis=1)
        least_kept = np.minimum(reaching, chances.max(axis=1))
        return np.asarray((chances * TIE >= least_kept[:, None]) & (self.sizes > 0))


def calibrate_chances(sample: HeldOutSample, ks: Sequence[int]) -> ChanceCalibration:
    """At the one of the ascending `ks` whose votes have the lowest Brier score."""
    training = sample.metric.source
    dataset, sizes = training.dataset, training.class_sizes
    shares = np.zeros((len(ks), len(sample.rows), len(sizes)))

    def record(positions: Ints, neighbours: Neighbours) -> None:
        for at, k in reversed(list(enumerate(ks))):
            neighbours = neighbours.nearest(k)
            shares[at, positions] = class_shares(neighbours, dataset, sample.votes)

    sample.search(ks[-1], record)
    answered = shares[0].any(axis=1)
    labels, weights = sample.truth[answered], sample.weights[answered]
    scores = [weights @ brier_scores(labels, one[answered]) for one in shares]
    best = int(np.round(scores, 9).argmin())
    chosen = shares[best, answered]
    fitted = ChanceCalibration(ks[best], sizes, 0, 1.0, np.zeros(len(sizes)), labels, np.empty(0))
    least = math.inf
    for smoothing in _SMOOTHINGS if fitted.is_reliable else ():
        evidence = _evidence(chosen, sizes, smoothing)
        loss, slope, offsets = _fit(evidence, sizes, labels, weights)
        if loss > least - _CLEAR_GAIN:
            break
        least, fitted = loss, replace(fitted, smoothing=smoothing, slope=slope, offsets=offsets)
    return replace(fitted, own_chances=fitted.chances(chosen)[np.arange(len(labels)), labels])


def brier_scores(labels: Ints, chances: Floats) -> Floats:
    """Each row's squared error, summed over the classes: (n,) from `chances` (n, C)."""
    own = chances[np.arange(len(labels)), labels]
    return np.asarray(np.einsum("ij,ij->i", chances, chances) - 2 * own + 1)


def _lowest_chance(own_chances: Floats, coverage: float) -> float:
    """The conformal threshold. It is 0 where there are too few rows to set one."""
    below = len(own_chances) - math.ceil(coverage * (len(own_chances) + 1) - 1e-9)
    return float(np.partition(own_chances, below)[below]) if below >= 0 else 0.0


def _evidence(shares: Floats, sizes: Ints, smoothing: float) -> Floats:
    prior = np.maximum(sizes, 1) / sizes.sum()
    return np.asarray(np.log((1 - smoothing) * shares + smoothing * prior))


def _softmax(scores: Floats, sizes: Ints) -> Floats:
    """A class with no training row gets no chance."""
    scores = np.where(sizes > 0, scores, -np.inf)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _fit(
    evidence: Floats, sizes: Ints, labels: Ints, weights: Floats
) -> tuple[float, float, Floats]:
    """The least log loss, and its slope and offsets, which are drawn a little towards 1 and 0."""
    from scipy.optimize import minimize

    start, own = np.r_[1.0, np.zeros(len(sizes))], (np.arange(len(labels)), labels)

    def objective(terms: Floats) -> tuple[float, Floats]:
        checkpoint()
        chances = _softmax(terms[0] * evidence + terms[1:], sizes)
        loss = -weights @ np.log(chances[own] + 1e-300)
        chances[own] -= 1
        gradient = np.r_[weights @ np.einsum("ij,ij->i", chances, evidence), weights @ chances]
        moved = terms - start
        return loss + moved @ moved, gradient + 2 * moved

    bounds = [(0, None)] + [(None, None)] * len(sizes)
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds)
    terms = found.x.round(5)
    return float(found.fun), float(terms[0]), terms[1:]
