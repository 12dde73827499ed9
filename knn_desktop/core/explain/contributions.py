"""Each feature's contribution to one answer: its Shapley value.

A blank feature is left out of the distance, so the model answers for any subset of a query's
features. A contribution is the mean change in the outcome when the feature joins a random subset.
F is all the features, U those that the query uses, and Q the queries.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.explain.subsets import DistanceParts, NearRows
from knn_desktop.core.learn.calibration.adjustment import Shifts
from knn_desktop.core.learn.model import FittedModel
from knn_desktop.core.predict.classification import chance_calibration
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.estimation import estimates_from
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.voting import class_shares, vote_parts
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.parallel import CHUNK, in_parallel, spans
from knn_desktop.util.progress import checkpoint, report
from knn_desktop.util.sampling import sample

EXACT_FEATURES = 8
"""With up to this many features, every subset is tried."""

STEADY = 0.005
"""The largest contributions count as steady once a vote share has this standard error."""

_LARGEST = 5  # contributions that must be steady
_MOST_ROWS = 20_000  # compared; beyond these, far rows are sampled
_MOST_PARTS = 1_000_000  # rows times features
_PAIRS_A_ROUND = 20
_MOST_PAIRS = 1_500
_MOST_DISTANCES = 500_000_000
_QUICK_ROWS = 8_000
_ADJUSTING_STEPS = 17


@dataclass(frozen=True, eq=False)
class Contributions:
    """`base` plus the `amounts` is `value`."""

    base: float  # the outcome with no feature: the class's share of all rows, or their mean
    value: float  # the outcome with all of the query's features
    amounts: Floats  # (F,) 0 for a feature that the query does not use
    used: Bools  # (F,)
    adjustments: Floats  # (F,) what adjusting a class's vote for each feature adds to `value`
    error: float  # the standard error of the largest amounts; 0 where every subset was tried

    @property
    def totals(self) -> Floats:
        return self.amounts + self.adjustments

    def largest_first(self) -> Ints:
        """Return the used features, ordered by the size of their totals."""
        features = np.flatnonzero(self.used)
        return features[np.argsort(-np.abs(self.totals[features]).round(12), kind="stable")]


def contributions(
    predictor: Predictor,
    query: ArrayLike,
    output: int = 0,
    *,
    leave_out: int | None = None,
    tolerance: float = STEADY,
    draft: Callable[[Contributions], None] | None = None,
) -> Contributions:
    """Find what each feature of `query` (F,) adds to class `output`'s share, or to the estimate.

    With more than 8 features, seeded orders are added until the largest amounts have a standard
    error within `tolerance`. `draft` gets the rough results along the way, which add up too.
    """
    game = _Game(predictor, query, output, leave_out, _MOST_ROWS)
    if game.size <= EXACT_FEATURES:
        return game.result(game.exact(), 0)
    if isinstance(predictor, Regressor):
        tolerance *= 2 * float(predictor.targets[sample(predictor.training_rows, 5_000)].std())
    most = min(_MOST_PAIRS, _MOST_DISTANCES // (2 * game.size * game.rows))
    gains = np.empty((0, game.size))
    for orders in _rounds(game.size):
        gains = np.vstack([gains, game.gains(orders)])
        amounts = gains.mean(axis=0)
        largest = np.argsort(-np.abs(amounts))[:_LARGEST]
        error = float(gains[:, largest].std(axis=0, ddof=1).max()) / math.sqrt(len(gains))
        found = game.result(amounts, error)
        # One round may by chance miss a rare, large gain, and so look steady.
        if len(gains) >= most or (error <= tolerance and len(gains) > len(orders)):
            break
        report(max(len(gains) / most, (tolerance / max(error, tolerance)) ** 2))
        if draft:
            draft(found)
    return found


def quick_contributions(
    predictor: Predictor, queries: Floats, outputs: Ints, left_out: Ints, in_full: Bools
) -> Floats:
    """Return the contributions (Q, F) that name the main reasons of many `queries` (Q, F).

    Those `in_full` (Q,) get just what `contributions` gives. The others stop after its first round
    of orders, so features that nearly tie may change places.
    Each query has its own class in `outputs` (Q,), and its own row or -1 in `left_out` (Q,).
    """

    def amounts_of(index: int) -> Floats:
        row = None if left_out[index] < 0 else int(left_out[index])
        if not predictor.model.probe(queries[index], row)[1].used.any():
            return np.zeros(queries.shape[1])
        query, output = queries[index], int(outputs[index])
        if in_full[index]:
            return contributions(predictor, query, output, leave_out=row).totals
        game = _Game(predictor, query, output, row, _QUICK_ROWS)
        if game.size <= EXACT_FEATURES:
            return game.result(game.exact(), 0).totals
        orders = next(_rounds(game.size))
        return game.result(game.gains(orders).mean(axis=0), math.nan).totals

    found = in_parallel(amounts_of, range(len(queries)))
    return np.array(found).reshape(queries.shape)


def _rounds(size: int) -> Iterator[Ints]:
    """Yield rounds of random orders (orders, size), in which no feature takes a place twice."""
    generator = np.random.default_rng(0)
    while True:
        features, shifts, starts = (generator.permutation(size) for _ in range(3))
        yield features[(starts[:_PAIRS_A_ROUND, None] + shifts) % size]


class _Game:
    """The game is one outcome of one query, as a function of which of its features are used."""

    def __init__(
        self,
        predictor: Predictor,
        query: ArrayLike,
        output: int,
        leave_out: int | None,
        most_rows: int,
    ) -> None:
        self._predictor = predictor
        self._output = output
        self._left_out = predictor.model.left_out(leave_out)
        metric, probe = predictor.model.probe(query, leave_out)
        self._used = probe.used[:, 0]
        self._features = metric.features_in(probe)
        self.size = len(self._features)
        if predictor.settings.rote:
            raise InputError("The rote learner only looks for exact matches, so it has no reasons.")
        if not self.size:
            raise InputError("The case has no value to compare, so there is nothing to explain.")
        rows = predictor.training.without(self._left_out)
        with np.errstate(all="ignore"):
            distances = metric.distances(probe, rows[None])[0]
        order = distances.argsort(kind="stable")
        rows = rows[order]
        self._query = np.asarray(query, np.float64)
        if isinstance(predictor, Regressor):
            self._base = float(predictor.targets[rows].mean())
            self._adjustment = predictor.model.adjustment(self._used)
        else:
            self._base = float(np.mean(predictor.dataset.labels[rows] == output))
        whole = NearRows(rows, np.ones(len(rows), np.intp), predictor.k)
        whole.add(distances[None, order])
        self._value = float(self._outcomes(whole, np.ones((1, self.size), np.bool_))[0])

        self._adjustments = np.zeros(len(self._query))
        if isinstance(predictor, Classifier) and predictor.model.adjustment(self._used):
            _, voters = next(whole.neighbours())
            self._adjustments = _adjustments(
                predictor.model, self._query, self._used, voters, output
            )

        room = max(min(most_rows, _MOST_PARTS // self.size), 16 * predictor.k, 200)
        kept, self._counts = _thinned(len(rows), room)
        self._rows = rows[kept]
        self.rows = len(kept)
        self._parts = DistanceParts(metric, probe, self._rows)

    def exact(self) -> Floats:
        """Return the Shapley values (U,), from every subset."""
        size = self.size
        codes = np.arange(2**self.size)
        subsets = (codes[:, None] >> np.arange(size) & 1).astype(np.bool_)
        values = np.full(len(codes), self._base)
        values[-1] = self._value
        for span in spans(len(codes) - 1, 4 * CHUNK // self.rows, start=1):
            checkpoint()
            candidates = self._candidates()
            candidates.add(self._parts.of_subsets(subsets[span]))
            values[span] = self._outcomes(candidates, subsets[span])
        weights = np.array([1 / (size * math.comb(size - 1, others)) for others in range(size)])
        amounts = np.empty(size)
        for feature in range(size):
            without = codes[~subsets[:, feature]]
            gains = values[without | 1 << feature] - values[without]
            amounts[feature] = gains @ weights[subsets[without].sum(axis=1)]
        return amounts

    def gains(self, orders: Ints) -> Floats:
        """Return what each feature adds as it joins, over an order and its reverse: (orders, U)."""
        both = np.concatenate([orders, orders[:, ::-1]])
        places = both.argsort(axis=1)
        values = np.full((len(both), self.size + 1), self._base)
        values[:, -1] = self._value
        for span in spans(len(both), 16 * CHUNK // (self.size * max(self.rows, self.size))):
            prefixes = places[span, None] <= np.arange(self.size - 1)[:, None]
            candidates = self._candidates()
            for order, subsets in zip(both[span], prefixes, strict=True):
                checkpoint()
                candidates.add(self._parts.of_prefixes(order[:-1], subsets))
            outcomes = self._outcomes(candidates, prefixes.reshape(-1, self.size))
            values[span, 1:-1] = outcomes.reshape(-1, self.size - 1)
        gains = np.take_along_axis(np.diff(values, axis=1), places, axis=1)
        return np.asarray(gains.reshape(2, len(orders), self.size).mean(axis=0))

    def result(self, amounts: Floats, error: float) -> Contributions:
        every = np.zeros(len(self._used))
        every[self._features] = amounts
        return Contributions(self._base, self._value, every, self._used, self._adjustments, error)

    def _candidates(self) -> NearRows:
        return NearRows(self._rows, self._counts, self._predictor.k)

    def _outcomes(self, candidates: NearRows, subsets: Bools) -> Floats:
        outcomes = np.empty(len(subsets))
        predictor = self._predictor
        for positions, neighbours in candidates.neighbours():
            checkpoint()
            if isinstance(predictor, Regressor):
                values = np.full((len(self._query), len(positions)), np.nan)
                known = self._query[self._features, None]
                values[self._features] = np.where(subsets[positions].T, known, np.nan)
                outcomes[positions] = estimates_from(
                    predictor.model, self._adjustment, values, neighbours
                )
            else:
                shares = class_shares(neighbours, predictor.dataset, predictor.model.votes)
                outcomes[positions] = shares[:, self._output]
        return outcomes


def _adjustments(
    model: FittedModel, query: Floats, used: Bools, voters: Neighbours, label: int
) -> Floats:
    """Return how far each feature's adjustment moves a class's share of the vote: (F,).

    All the adjustments grow together from nothing, and each step's change is shared out by its
    slope, so the parts add up to the whole change.
    """
    from scipy.special import softmax

    calibration = chance_calibration(model, used)
    assert calibration.adjustment is not None
    shifts = Shifts(model.metric(), calibration.adjustment, query[:, None], voters.rows)
    by_feature = shifts.by_feature(vote_parts(voters, model.votes))
    amounts = np.zeros(len(query))
    if not by_feature:
        return amounts
    own = np.vstack(list(by_feature.values()))  # (features, C)
    shares = class_shares(voters, model.dataset, model.votes)
    path = np.linspace(0, 1, _ADJUSTING_STEPS)[:, None] * own.sum(axis=0)
    smoothed = softmax(calibration.evidence(shares) + path, axis=1)
    slopes = (smoothed[:, [label]] * (own[:, label] - smoothed @ own.T)).mean(axis=0)
    change = calibration.adjusted_shares(shares, path[-1:])[0, label] - shares[0, label]
    # Smoothing, and a share's floor of 0, leave a little over. The largest movers take it.
    sizes = np.abs(slopes) + 1e-300
    amounts[list(by_feature)] = slopes + (change - slopes.sum()) * sizes / sizes.sum()
    return amounts


def _thinned(count: int, room: int) -> tuple[Ints, Ints]:
    """Pick about `room` of `count` rows that come nearest first, with how many each stands for.

    The nearest are all kept. After them every second row is kept, then every fourth, and so on.
    """
    if count <= room:
        return np.arange(count), np.ones(count, np.intp)
    per_band = room // (2 + math.ceil(math.log2(count / room)) * 2) + 1
    strides = np.repeat(2 ** np.arange(count.bit_length()), per_band)
    strides = np.concatenate([np.ones(per_band, np.intp), strides])
    firsts = strides.cumsum() - strides
    firsts = firsts[firsts < count]
    return firsts, np.diff(firsts, append=count)
