"""How far off an estimate may be. The range is wider where the nearest rows disagree more."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from knn_desktop.core.learn.calibration.adjustment import Adjustment, Gaps
from knn_desktop.core.learn.calibration.held_out import (
    FEWEST_TO_CALIBRATE,
    HeldOutSample,
    conformal_rank,
)
from knn_desktop.core.learn.calibration.ridge import ridge_path
from knn_desktop.core.learn.calibration.survey import Survey, VoteChoice
from knn_desktop.util.arrays import Floats, Ints

_PENALTIES = 1.0, 0.3, 0.1, 0.03, 0.01  # for each row
_CURVE_PENALTIES = *_PENALTIES, 0.003, 0.001, 0.0003


@dataclass(frozen=True, eq=False)
class RangeCalibration:
    choice: VoteChoice
    adjustment: Adjustment | None
    floor: float  # added to every spread, so that no range is empty by luck
    ratios: Floats  # (n,) ascending: each sampled row's error, over its spread plus the floor

    @property
    def is_reliable(self) -> bool:
        return len(self.ratios) >= FEWEST_TO_CALIBRATE

    def margins(self, spreads: Floats, coverage: float) -> Floats:
        """Return half the width of each range, or NaN if there were too few rows to calibrate."""
        rank = conformal_rank(len(self.ratios), coverage)
        if not self.is_reliable or rank > len(self.ratios):
            return np.full(len(spreads), np.nan)
        return np.asarray(self.ratios[rank - 1] * (spreads + self.floor))


def calibrate_ranges(
    sample: HeldOutSample, choices: Sequence[VoteChoice], gaps: Gaps | None
) -> RangeCalibration:
    """Calibrate the choice with the least squared error, adjusted for any `gaps` if that helps."""
    survey = Survey.of(sample, choices, gaps)
    lowest, highest = sample.metric.source.target_limits
    unit = highest - lowest or 1.0  # It keeps the squares within range.
    plain_errors = (survey.truth - survey.outputs[..., 0]) / unit
    best, rates, errors = min(_fits(survey, plain_errors, gaps), key=_badness)
    if len(sample.parts) > 1 and gaps and gaps.is_selection:
        errors = plain_errors[best]  # The features were picked on these rows, which flatters rates.
    spreads = survey.spreads
    floor = (float(spreads.mean()) / 2 if len(spreads) else 0) or unit * 1e-9
    ratios = np.abs(errors) * unit / (spreads + floor)
    if sample.queries.forward and survey.groups is not None:
        ratios = _of_hardest_period(ratios, survey.groups)
    adjustment = Adjustment(gaps.curves, rates[:, None] * unit) if gaps and rates.any() else None
    return RangeCalibration(choices[best], adjustment, floor, np.sort(ratios))


def _badness(fit: tuple[int, Floats, Floats]) -> tuple[float, int]:
    """Order fits by their squared error. Where only rounding parts two, the earlier choice wins."""
    choice, _, errors = fit
    return float(f"{errors @ errors:.9g}"), choice


def _of_hardest_period(ratios: Floats, blocks: Ints) -> Floats:
    """Return as many ratios, each quantile of which is the highest that any period had.

    The errors of one period rise and fall together, so the next period is one new case among
    about ten. Only a range that was wide enough for all ten can promise 90%.
    """
    count = min(len(np.unique(blocks)), len(ratios) // FEWEST_TO_CALIBRATE)
    if count < 2:
        return ratios
    periods = np.array_split(ratios[blocks.argsort(kind="stable")], count)
    levels = np.linspace(0, 1, len(ratios))
    return np.asarray(np.max([np.quantile(period, levels) for period in periods], axis=0))


def _fits(
    survey: Survey, errors: Floats, gaps: Gaps | None
) -> Iterator[tuple[int, Floats, Floats]]:
    """Yield choices, each with some rates (G,) and the held-out errors (n,) that they leave."""
    for at, plain in enumerate(errors):
        yield at, np.empty(0), plain
    count = errors.shape[1]
    if not (gaps and gaps.width and count >= FEWEST_TO_CALIBRATE):
        return
    tried = list(range(len(errors)))
    if gaps.curves:  # Their many columns make each fit slow.
        tried = survey.worth_adjusting(int(np.square(errors).sum(axis=1).argmin()))
    penalties = [count * one for one in (_CURVE_PENALTIES if gaps.curves else _PENALTIES)]
    for at in tried:
        columns = survey.gaps[at].astype(np.float64)
        for rates, fitted in ridge_path(
            columns, errors[at], np.ones(count), penalties, survey.groups
        ):
            yield at, rates, errors[at] - fitted
