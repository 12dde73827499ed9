"""Whether a number has shifted, and the simplest account of how."""

import numpy as np

from knn_desktop.core.evaluate.drift.shares import ShareTable, one_share
from knn_desktop.core.evaluate.drift.signs import (
    Displaced,
    RangeShare,
    Rescaled,
    Respread,
    Sign,
    ValueShare,
)
from knn_desktop.util.arrays import Floats, Ints

_CUTS = np.array([1, 3, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 97, 99]) / 100
_COMPARED = np.linspace(0.05, 0.95, 37)  # the quantiles that an account must explain
_MOST_UNEXPLAINED = 0.45  # of the change in those quantiles
_MANY_ZEROS = 0.3


def number_signs(old: Floats, new: Floats, risk: float, *, has_zero: bool) -> list[Sign]:
    """Compare values without blanks. Dates have no true zero, so they are never rescaled."""
    old = np.sort(old)
    new = np.sort(new)
    pooled = np.sort(np.concatenate([old, new]))
    cuts = pooled[(_CUTS * len(pooled)).astype(np.intp)]
    ends = np.unique(cuts)
    half = len(cuts) // 2
    # The lower tails show a move, and the middle bands a change of spread.
    lows = np.concatenate([np.full(len(ends), -np.inf), cuts[:half]])
    highs = np.concatenate([ends, cuts[:half:-1]])
    ranges = ShareTable(_within(old, lows, highs), len(old), _within(new, lows, highs), len(new))
    shifted = ranges.shifted(risk)
    if not shifted.any():
        return []
    top = float(pooled[-1])
    if np.isin(pooled, [pooled[0], top]).all() and old[0] < old[-1]:
        return [ValueShare(top, float(np.mean(old == top)), float(np.mean(new == top)))]
    if account := _account(old, new, has_zero):
        return account
    at = int(np.argmax(shifted * ranges.effects))
    before = float(ranges.before[at])
    after = float(ranges.after[at])
    if np.isinf(lows[at]) and after < before:
        return [RangeShare(float(highs[at]), np.inf, 1 - before, 1 - after)]
    return [RangeShare(float(lows[at]), float(highs[at]), before, after)]


def _within(ordered: Floats, lows: Floats, highs: Floats) -> Ints:
    return np.asarray(ordered.searchsorted(highs, "right") - ordered.searchsorted(lows, "right"))


def _account(old: Floats, new: Floats, has_zero: bool) -> list[Sign]:
    """Return the factor, offset or spread that turns the old values into the new, if one does."""
    zeros = one_share(old == 0, new == 0)
    # An amount that is mostly 0 shows its factor only in the other rows.
    drops_zeros = zeros.before[0] > _MANY_ZEROS and not zeros.matters[0] and old.any() and new.any()
    if drops_zeros:
        old = old[old != 0]
        new = new[new != 0]
    before = np.quantile(old, _COMPARED)
    after = np.quantile(new, _COMPARED)
    allowed = _MOST_UNEXPLAINED * np.linalg.norm(after - before)
    offset = float(after.mean() - before.mean())
    simple: list[tuple[list[Sign], Floats]] = []
    if not drops_zeros:
        simple.append(([Displaced(offset)], before + offset))
    if has_zero and before[0] >= 0 and before.mean() > 0 and after.mean() > 0:
        factor = float(after.mean() / before.mean())
        simple.append(([Rescaled(factor)], before * factor))
    compound: list[tuple[list[Sign], Floats]] = []
    if before[0] < before[-1] and after[0] < after[-1] and not drops_zeros:
        spread = float(after.std() / before.std())
        stretched = before.mean() + spread * (before - before.mean())
        simple.append(([Respread(spread)], stretched))
        compound.append(([Displaced(offset), Respread(spread)], stretched + offset))
    for accounts in simple, compound:
        errors = [float(np.linalg.norm(after - expected)) for _, expected in accounts]
        if errors and min(errors) < allowed:
            return accounts[int(np.argmin(errors))][0]
    return []
