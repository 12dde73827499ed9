"""From neighbours to a number: the adjusted mean, and its range.

F is the features, Q the queries and K their neighbours.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import LARGEST
from knn_desktop.core.learn.calibration.adjustment import Adjustment, Shifts
from knn_desktop.core.learn.calibration.ranges import RangeCalibration
from knn_desktop.core.learn.calibration.survey import SPREAD_ROWS, spreads_of
from knn_desktop.core.learn.model import FittedModel
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.explanation import nearest_rows
from knn_desktop.core.predict.results import Estimates, Estimation, Outcomes
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.voting import vote_parts
from knn_desktop.util.arrays import Bools, Floats, Ints

NO_RANGE = "There are too few training rows to say how far off the estimate may be."


def estimate_one(
    model: FittedModel, coverage: float, query: ArrayLike, leave_out: int | None
) -> Estimation:
    """Answer one query (F,), as though the row `leave_out`, if any, had never trained."""
    targets = model.dataset.numbers
    limits = model.data.training.target_limits
    found = model.find(query, max(model.k, SPREAD_ROWS), leave_out)
    voters = found.neighbours and found.neighbours.nearest(model.k)
    nearest = nearest_rows(found._replace(neighbours=voters), model.k, model.votes)
    values = adjusted = targets[nearest.rows]
    estimate = low = high = math.nan
    if found.neighbours and len(nearest.rows):
        calibration = range_calibration(model, found.used)
        adjusted = adjusted_targets(
            model, calibration.adjustment, found.query[:, None], nearest.rows[None]
        )[0]
        estimate = float(np.clip(np.average(adjusted, weights=nearest.weights), *limits))
        margins = calibration.margins(spreads_of(found.neighbours, targets), coverage)
        ends = _ranges(model, found.query[:, None], np.array([estimate]), margins)
        low, high = ends[:, 0].tolist()
        if math.isnan(low):
            nearest = replace(nearest, notes=(*nearest.notes, NO_RANGE))
    return Estimation(
        **vars(nearest), estimate=estimate, low=low, high=high, values=values, adjusted=adjusted
    )


def estimate_many(model: FittedModel, coverage: float | None, queries: Queries) -> Estimates:
    """Answer many queries, each just as `estimate_one` does. With no `coverage`, give no ranges."""
    outcomes = Outcomes.unanswered(model, queries)
    estimates, low, high = np.full((3, len(queries)), np.nan)

    def answer(some: Ints, used: Bools | None) -> None:
        adjustment = model.adjustment(used)
        calibration = range_calibration(model, used) if coverage else None

        def record(positions: Ints, neighbours: Neighbours) -> None:
            places = some[positions]
            voters = neighbours.nearest(model.k)
            values = queries.take(places).values()
            estimates[places] = estimates_from(model, adjustment, values, voters)
            outcomes.record(places, voters)
            if calibration and coverage:
                spreads = spreads_of(neighbours, model.dataset.numbers)
                margins = calibration.margins(spreads, coverage)
                low[places], high[places] = _ranges(model, values, estimates[places], margins)

        model.search(queries.take(some), max(model.k, SPREAD_ROWS if coverage else 1), record)

    if coverage:
        patterns, chosen = model.blank_patterns(queries, outcomes.unseen)
        for at, used in enumerate(patterns):
            answer(np.flatnonzero(chosen == at), used)
    else:
        answer(np.arange(len(queries)), None)
    return Estimates(**vars(outcomes), estimates=estimates, low=low, high=high)


def _ranges(model: FittedModel, values: Floats, estimates: Floats, margins: Floats) -> Floats:
    """Return the low and the high ends (2, Q) of the ranges for queries' `values` (F, Q).

    A range stops at the training rows' own values only for a query within their range. Outside it,
    the margin grows with the distance, and only the target's sign is taken for granted.
    """
    training = model.data.training
    lowest, highest = training.target_limits
    excess = training.excess(values)[model.metric().usable].max(axis=0, initial=0)
    margins = margins * (1 + np.minimum(excess, LARGEST))
    floor = np.where(excess > 0, 0 if lowest >= 0 else -np.inf, lowest)
    ceiling = np.where(excess > 0, 0 if highest <= 0 else np.inf, highest)
    return np.array([estimates - margins, estimates + margins]).clip(floor, ceiling)


def range_calibration(model: FittedModel, used: Bools | None = None) -> RangeCalibration:
    """Return the calibration for queries with the `used` (F,) features, or with all."""
    calibration = model.calibration(used)
    assert isinstance(calibration, RangeCalibration)
    return calibration


def adjusted_targets(
    model: FittedModel, adjustment: Adjustment | None, values: Floats, rows: Ints
) -> Floats:
    """Return the targets of `rows` (Q, K), each adjusted for its query's `values` (F, Q)."""
    targets = model.dataset.numbers.take(rows)
    if adjustment is None:
        return targets
    return targets + Shifts(model.metric(), adjustment, values, rows).of_each_row()[..., 0]


def estimates_from(
    model: FittedModel, adjustment: Adjustment | None, values: Floats, voters: Neighbours
) -> Floats:
    """Return the estimates (Q,) for queries' `values` (F, Q), which NaN marks as no answer."""
    parts = vote_parts(voters, model.votes)
    means = np.einsum("qk,qk->q", parts, model.dataset.numbers.take(voters.rows))
    means += model.shifts(adjustment, values, voters)[:, 0]
    return np.where(parts.any(axis=1), means.clip(*model.data.training.target_limits), np.nan)
