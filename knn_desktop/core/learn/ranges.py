"""How far off an estimate may be. The range is wider where the nearest rows disagree more."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from knn_desktop.core.learn.adjustment import Gaps, fit_rates
from knn_desktop.core.learn.held_out import FEWEST_TO_CALIBRATE, HeldOutSample
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Votes
from knn_desktop.core.voting import VoteRule, vote_parts
from knn_desktop.util.arrays import Floats, Ints

SPREAD_ROWS = 30


@dataclass(frozen=True, eq=False)
class RangeCalibration:
    k: int
    rates: Floats  # (G,) of adjustment, in the target's units; empty for a textbook model
    floor: float  # added to every spread, so that no range is empty by luck
    ratios: Floats  # (n,) ascending: each sampled row's error, over its spread plus the floor

    @property
    def is_reliable(self) -> bool:
        return len(self.ratios) >= FEWEST_TO_CALIBRATE

    def margins(self, spreads: Floats, coverage: float) -> Floats:
        """Half the width of each range. NaN where there were too few rows to calibrate."""
        rank = math.ceil(coverage * (len(self.ratios) + 1) - 1e-9)
        if not self.is_reliable or rank > len(self.ratios):
            return np.full(len(spreads), np.nan)
        return np.asarray(self.ratios[rank - 1] * (spreads + self.floor))


def spreads_of(neighbours: Neighbours, targets: Floats) -> Floats:
    """The mean absolute deviation (Q,) among the nearest rows, of which the nearer count more."""
    nearest = neighbours.nearest(SPREAD_ROWS)
    parts = vote_parts(replace(nearest, beyond=2 * nearest.reach), VoteRule(Votes.TAPERED))
    values = targets.take(nearest.rows)
    means = (parts * values).sum(axis=1, keepdims=True)
    return np.asarray((parts * np.abs(values - means)).sum(axis=1))


def calibrate_ranges(
    sample: HeldOutSample, ks: Sequence[int], gaps: Gaps | None
) -> RangeCalibration:
    """At the one of the ascending `ks` with the least squared error, adjusted if given `gaps`."""
    training, queries = sample.metric.source, sample.queries
    assert training.dataset.target is not None
    targets = np.asarray(training.dataset.target.values, np.float64)
    width = len(gaps.features) if gaps else 0
    means = np.zeros((len(sample.rows), len(ks), 1 + width))  # of the target, then of each gap
    spreads = np.full(len(sample.rows), np.nan)

    def record(positions: Ints, neighbours: Neighbours) -> None:
        rows = neighbours.rows
        parts = np.zeros((len(rows), len(ks), rows.shape[1]))
        for at, k in enumerate(ks):
            found = vote_parts(neighbours.nearest(k), sample.votes)
            parts[:, at, : found.shape[1]] = found
        differences = gaps.each(queries.take(positions).values(), rows) if gaps else ()
        for at, column in enumerate(chain([targets.take(rows)], differences)):
            means[positions, :, at] = np.einsum("qik,qk->qi", parts, column)
        spreads[positions] = np.where(
            parts.any(axis=(1, 2)), spreads_of(neighbours, targets), np.nan
        )

    sample.search(max(ks[-1], SPREAD_ROWS), record)
    answered = ~np.isnan(spreads)
    means, spreads, truth = means[answered], spreads[answered], sample.truth[answered]
    unit = float(np.ptp(targets[training.rows])) or 1.0  # keeps the squares within range
    fits = [fit_rates(one[:, 1:], (truth - one[:, 0]) / unit) for one in means.swapaxes(0, 1)]
    best = int(np.argmin([float(f"{left @ left:.9g}") for _, left in fits]))
    rates, left = fits[best]
    if (
        len(sample.parts) > 1 and gaps and gaps.is_selection
    ):  # picked on these rows, which flatters the rates
        left = (truth - means[:, best, 0]) / unit
    floor = (float(spreads.mean()) / 2 if len(spreads) else 0) or unit * 1e-9
    ratios = np.sort(np.abs(left) * unit / (spreads + floor))
    return RangeCalibration(ks[best], rates * unit, floor, ratios)
