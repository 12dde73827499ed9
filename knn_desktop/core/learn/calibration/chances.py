"""From shares of the vote to chances that come true, and the classes that cannot be ruled out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.core.learn.calibration.adjustment import Adjustment, Gaps
from knn_desktop.core.learn.calibration.held_out import (
    FEWEST_TO_CALIBRATE,
    HeldOutSample,
    conformal_rank,
)
from knn_desktop.core.learn.calibration.ridge import ridge_path
from knn_desktop.core.learn.calibration.survey import Survey, VoteChoice
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.progress import checkpoint

_SMOOTHINGS = 0.03, 0.2, 0.5  # With a small k, a share of 0 says less, which calls for more.
_CLEAR_GAIN = 1.0  # in summed log loss
_CLEAR_SHARE = 0.005  # of the Brier score, which an adjustment must gain to be worth explaining
_PENALTIES = 3, 10, 30, 100, 300, 1_000
_MOST_RATES = 15_000  # columns times classes
_LEAST_SLOPE = 0.1
_SURE = 0.002
TOO_FEW_FOR_CHANCES = (
    f"It takes {FEWEST_TO_CALIBRATE} training rows to work out chances, so these are the votes."
)


@dataclass(frozen=True, eq=False)
class ChanceCalibration:
    """chance = softmax(slope * (log((1 - smoothing) * share + smoothing * prior) + shift) + offset)

    The shift is what the adjustment adds, if there is one.
    """

    choice: VoteChoice
    adjustment: Adjustment | None
    sizes: Ints  # (C,) the training rows of each class
    smoothing: float
    slope: float
    offsets: Floats  # (C,)
    labels: Ints  # (n,) of the rows that it was fitted on
    own_chances: Floats  # (n,) that each of those got for its own class

    @property
    def is_reliable(self) -> bool:
        return len(self.labels) >= FEWEST_TO_CALIBRATE

    def chances(self, shares: Floats, shifts: Floats | float = 0) -> Floats:
        """Return the chances (Q, C) for `shares`. With too few rows, these are the shares."""
        if not self.is_reliable:
            return shares
        return _softmax(self.slope * (self.evidence(shares) + shifts) + self.offsets, self.sizes)

    def evidence(self, shares: Floats) -> Floats:
        """Return the logarithms of the smoothed `shares` (Q, C)."""
        return np.asarray(np.log((1 - self.smoothing) * shares + self.smoothing * self._prior))

    def adjusted_shares(self, shares: Floats, shifts: Floats) -> Floats:
        """Return the shares (Q, C) that a plain vote would need to say the same."""
        smoothed = _softmax(self.evidence(shares) + shifts, self.sizes)
        adjusted = np.maximum(smoothed - self.smoothing * self._prior, 0)
        return np.asarray(adjusted / adjusted.sum(axis=1, keepdims=True))

    @property
    def _prior(self) -> Floats:
        return np.asarray(np.maximum(self.sizes, 1) / self.sizes.sum())

    def chances_of(self, label: int) -> Floats:
        """Return the chance of their own class that its rows got, each left out in turn."""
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


def calibrate_chances(
    sample: HeldOutSample, choices: Sequence[VoteChoice], gaps: Gaps | None
) -> ChanceCalibration:
    """Calibrate the choice with the lowest Brier score, adjusted for any `gaps` if that helps."""
    sizes = sample.metric.source.class_sizes
    if gaps and gaps.width * len(_adjusted_classes(sizes)) > _MOST_RATES:
        gaps = None
    survey = Survey.of(sample, choices, gaps)
    plain_scores = [_brier(survey, shares) for shares in survey.outputs]
    best = int(np.round(plain_scores, 9).argmin())
    chosen, chances = _calibrated(survey, best, sizes)
    if gaps and gaps.width and chosen.is_reliable:
        plain = chosen
        least = _brier(survey, chances) * (1 - _CLEAR_SHARE)
        for at in survey.worth_adjusting(best):
            start = plain if at == best else _calibrated(survey, at, sizes)[0]
            adjusted, their_chances = _adjusted(survey, at, start, gaps)
            if (score := _brier(survey, their_chances)) < least:
                least = score
                chosen, chances = adjusted, their_chances
    return replace(chosen, own_chances=chances[np.arange(len(chances)), survey.truth])


def _calibrated(survey: Survey, at: int, sizes: Ints) -> tuple[ChanceCalibration, Floats]:
    """Calibrate one choice with no adjustment, and return the chances (n, C) of its rows too."""
    shares = survey.outputs[at]
    fitted = ChanceCalibration(
        survey.choices[at], None, sizes, 0, 1.0, np.zeros(len(sizes)), survey.truth, np.empty(0)
    )
    least = math.inf
    for smoothing in _SMOOTHINGS if fitted.is_reliable else ():
        evidence = replace(fitted, smoothing=smoothing).evidence(shares)
        loss, slope, offsets = _fit(evidence, sizes, survey)
        if loss > least - _CLEAR_GAIN:
            break
        least = loss
        fitted = replace(fitted, smoothing=smoothing, slope=slope, offsets=offsets)
    return fitted, fitted.chances(shares)


def _adjusted(
    survey: Survey, at: int, plain: ChanceCalibration, gaps: Gaps
) -> tuple[ChanceCalibration, Floats]:
    """Add one Newton step of a logistic regression on the gaps, and calibrate again.

    It also returns the chances (n, C) of the rows, each adjusted by rates that never saw it.
    """
    sizes = plain.sizes
    chances = plain.chances(survey.outputs[at])
    columns = survey.gaps[at].astype(np.float64)
    rates = np.zeros((len(_PENALTIES), gaps.width, len(sizes)))
    shifts = np.zeros((len(_PENALTIES), *chances.shape))
    for label in _adjusted_classes(sizes):
        own = chances[:, label]
        errors = (survey.truth == label) - own
        # A row that is surely and rightly judged has no say. Among many classes, most are so.
        some = np.abs(errors) > _SURE
        weights = survey.weights[some]
        curvatures = weights * (own * (1 - own))[some]
        groups = None if survey.groups is None else survey.groups[some]
        path = ridge_path(columns[some], weights * errors[some], curvatures, _PENALTIES, groups)
        found, held_out = map(np.array, zip(*path, strict=True))
        rates[..., label] = found
        shifts[..., label] = found @ columns.T
        shifts[:, some, label] = held_out
    logits = np.log(chances + 1e-300)
    penalty = int(np.argmin([_brier(survey, _softmax(logits + one, sizes)) for one in shifts]))
    unit = max(plain.slope, _LEAST_SLOPE)  # It turns a change in a chance into one in the vote.
    evidence = plain.evidence(survey.outputs[at]) + shifts[penalty] / unit
    _, slope, offsets = _fit(evidence, sizes, survey)
    adjustment = Adjustment(gaps.curves, rates[penalty] / unit)
    fitted = replace(plain, adjustment=adjustment, slope=slope, offsets=offsets)
    return fitted, fitted.chances(survey.outputs[at], shifts[penalty] / unit)


def _adjusted_classes(sizes: Ints) -> list[int]:
    """Return the classes that get rates. Of two, the second's say all that there is to say."""
    present: list[int] = np.flatnonzero(sizes).tolist()
    return present[1:] if len(present) == 2 else present


def _brier(survey: Survey, chances: Floats) -> float:
    return float(survey.weights @ brier_scores(survey.truth, chances))


def brier_scores(labels: Ints, chances: Floats) -> Floats:
    """Return each row's squared error, summed over the classes: (n,) from `chances` (n, C)."""
    own = chances[np.arange(len(labels)), labels]
    return np.asarray(np.einsum("ij,ij->i", chances, chances) - 2 * own + 1)


def _lowest_chance(own_chances: Floats, coverage: float) -> float:
    """Return the conformal threshold. It is 0 where there are too few rows to set one."""
    below = len(own_chances) - conformal_rank(len(own_chances), coverage)
    return float(np.partition(own_chances, below)[below]) if below >= 0 else 0.0


def _softmax(scores: Floats, sizes: Ints) -> Floats:
    """A class with no training row gets no chance."""
    scores = np.where(sizes > 0, scores, -np.inf)
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def _fit(evidence: Floats, sizes: Ints, survey: Survey) -> tuple[float, float, Floats]:
    """Return the least log loss, with its slope and offsets, which are drawn towards 1 and 0."""
    from scipy.optimize import minimize

    start = np.r_[1.0, np.zeros(len(sizes))]
    targets = _targets(survey, sizes)

    def objective(terms: Floats) -> tuple[float, Floats]:
        checkpoint()
        chances = _softmax(terms[0] * evidence + terms[1:], sizes)
        loss = -survey.weights @ np.einsum("ij,ij->i", targets, np.log(chances + 1e-300))
        errors = chances - targets
        by_slope = np.einsum("ij,ij->i", errors, evidence)
        gradient = np.r_[survey.weights @ by_slope, survey.weights @ errors]
        moved = terms - start
        return loss + moved @ moved, gradient + 2 * moved

    bounds = [(0, None)] + [(None, None)] * len(sizes)
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds)
    terms = found.x.round(5)
    return float(found.fun), float(terms[0]), terms[1:]


def _targets(survey: Survey, sizes: Ints) -> Floats:
    """Return the chances (n, C) to aim at: each row's own class, less the survey's doubt."""
    is_own = survey.truth[:, None] == np.arange(len(sizes))
    evenly = (sizes > 0) / np.count_nonzero(sizes)
    return np.asarray((1 - survey.doubt) * is_own + survey.doubt * evenly)
