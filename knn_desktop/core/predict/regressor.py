"""The regressor. F is the features and Q the queries."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import LARGEST
from knn_desktop.core.learn.adjustment import Gaps
from knn_desktop.core.learn.leave_one_out import OwnRows
from knn_desktop.core.learn.lessons import Calibration
from knn_desktop.core.learn.ranges import (
    SPREAD_ROWS,
    RangeCalibration,
    calibrate_ranges,
    spreads_of,
)
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.explanation import nearest_rows
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.results import Estimates, Estimation
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.targets import NumberTarget
from knn_desktop.core.voting import vote_parts
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError

NO_RANGE = "There are too few training rows to say how far off the estimate may be."


class Regressor(Predictor):
    """Estimates a number from the nearest rows, with a range. Threads may share it.

    A query is F numbers with NaN for a blank.

    >>> rows = Dataset.from_arrays([[1], [2], [3], [9]], [10, 20, 30, 90], numeric=True)
    >>> Regressor(rows, Settings(k=2)).predict([[1.4], [8]]).estimates.tolist()
    [15.0, 60.0]
    """

    def _check_target(self) -> None:
        if not isinstance(self.dataset.target, NumberTarget):
            raise InputError(
                "A regressor needs a target of numbers. Give from_arrays numeric=True."
            )
        known = self.targets[self.dataset.trains]
        if not len(known):
            raise InputError("No row has a number for the target, so there is none to go by.")
        if known.min() == known.max():
            raise InputError(
                f"The target is {known[0]:g} in every row, so there is nothing to estimate."
            )
        if np.abs(known).max() > LARGEST:
            raise InputError(f"The target has a number beyond ±{LARGEST:g}, which is the limit.")

    @property
    def targets(self) -> Floats:
        assert isinstance(self.dataset.target, NumberTarget)
        return self.dataset.target.values

    @cached_property
    def limits(self) -> tuple[float, float]:
        """No estimate and no range goes beyond the training rows' own values."""
        known = self.targets[self.training_rows]
        return float(known.min()), float(known.max())

    def _calibrate(self, own: OwnRows, ks: Sequence[int]) -> Calibration:
        gaps = Gaps(own.index.metric) if self.settings.auto else None
        return calibrate_ranges(own, ks, gaps)

    def rates(self, used: Bools | None = None) -> Floats:
        """By how much a neighbour is adjusted for each gap (G,). A textbook model has none."""
        if not self.settings.auto:
            return np.empty(0)
        calibration = self.calibration(used)
        assert isinstance(calibration, RangeCalibration)
        return calibration.rates

    def adjustments(
        self, values: Floats, rows: Ints, rates: Floats
    ) -> Iterator[tuple[int, Floats]]:
        """Each feature, with what it adds to `rows` (Q, K) for queries' `values` (F, Q).

        `rates` is (G,), or (G, Q, 1) where each query has its own.
        """
        if rates.any():
            gaps = Gaps(self.metric())
            each = zip(gaps.features.tolist(), gaps.each(values, rows), rates, strict=True)
            yield from ((feature, rate * gap) for feature, gap, rate in each)

    def adjusted(self, values: Floats, rows: Ints, rates: Floats) -> Floats:
        """The targets of `rows` (Q, K), with all their adjustments."""
        adjusted = self.targets.take(rows)
        for _, amounts in self.adjustments(values, rows, rates):
            adjusted += amounts
        return adjusted

    def mean_of(self, neighbours: Neighbours, adjusted: Floats) -> Floats:
        """The estimates (Q,) from at least as many `adjusted` columns as there are neighbours."""
        parts = vote_parts(neighbours, self.votes)
        means = np.einsum("qk,qk->q", parts, adjusted[:, : parts.shape[1]])
        return np.where(parts.any(axis=1), means.clip(*self.limits), np.nan)

    def explain(self, query: ArrayLike, *, leave_out: int | None = None) -> Estimation:
        """The estimate for `query` (F,), as though the row `leave_out` had never trained."""
        k = self.learned_k()
        metric, values, used, found = self.find(query, max(k, SPREAD_ROWS), leave_out)
        voters = found and found.nearest(k)
        nearest = nearest_rows(metric, values, used, voters, k, self.votes)
        own = adjusted = self.targets[nearest.rows]
        estimate = low = high = math.nan
        if found and voters and len(nearest.rows):
            calibration = self.calibration(used)
            assert isinstance(calibration, RangeCalibration)
            adjusted = self.adjusted(values[:, None], nearest.rows[None], calibration.rates)[0]
            estimate = float(np.clip(np.average(adjusted, weights=nearest.weights), *self.limits))
            margin = calibration.margins(spreads_of(found, self.targets), self.settings.coverage)[0]
            low, high = np.clip([estimate - margin, estimate + margin], *self.limits).tolist()
            if math.isnan(margin):
                nearest = replace(nearest, notes=(*nearest.notes, NO_RANGE))
        return Estimation(
            **vars(nearest), estimate=estimate, low=low, high=high, values=own, adjusted=adjusted
        )

    def predict(self, queries: ArrayLike) -> Estimates:
        """Estimates for `queries` (Q, F), each just as `explain` gives it."""
        return self.answer(Queries.from_table(self.dataset, queries))

    def answer(self, queries: Queries, *, ranges: bool = True) -> Estimates:
        """Without `ranges` it is quicker: queries with blanks get no calibration of their own."""
        k, outcomes = self.learned_k(), self.no_outcomes(queries)
        calibrations: list[RangeCalibration] = []
        rates, chosen = self.rates()[None], np.zeros(len(queries), np.intp)
        if ranges:
            found, chosen = self.calibrations(queries, outcomes.unseen)
            calibrations = [one for one in found if isinstance(one, RangeCalibration)]
            rates = np.array([one.rates for one in calibrations])
        estimates, spreads, margins = np.full((3, len(queries)), np.nan)

        def record(positions: Ints, neighbours: Neighbours) -> None:
            voters, own_rates = neighbours.nearest(k), rates[chosen[positions]].T[..., None]
            values = queries.take(positions).values()
            estimates[positions] = self.mean_of(
                voters, self.adjusted(values, voters.rows, own_rates)
            )
            if ranges:
                spreads[positions] = spreads_of(neighbours, self.targets)
            outcomes.record(positions, voters)

        self.search(queries, max(k, SPREAD_ROWS) if ranges else k, record)
        for at, calibration in enumerate(calibrations):
            margins[chosen == at] = calibration.margins(
                spreads[chosen == at], self.settings.coverage
            )
        low, high = np.clip([estimates - margins, estimates + margins], *self.limits)
        return Estimates(**vars(outcomes), estimates=estimates, low=low, high=high)
