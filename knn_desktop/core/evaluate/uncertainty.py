"""How sure a score is. Rows of one group rise and fall together, so whole groups are resampled."""

import math

import numpy as np

from knn_desktop.util.arrays import Bools, Floats, Ints

Z_95 = 1.959963984540054
_MOST_BLOCKS = 30


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """Return the 95% interval for a `share` seen in `count` independent trials."""
    if not count:
        return math.nan, math.nan
    pull = Z_95**2 / count
    middle = (share + pull / 2) / (1 + pull)
    half = math.sqrt(max(0, pull * share * (1 - share)) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, middle - half)), min(1.0, max(share, middle + half))


def share_interval(hits: Bools, groups: Ints | None) -> tuple[float, float]:
    """Return the 95% interval for the share of `hits` (n,), whose rows lie in `groups` (n,)."""
    if not len(hits):
        return math.nan, math.nan
    return wilson_interval(float(hits.mean()), effective_count(hits.astype(np.float64), groups))


def mean_margin(values: Floats, groups: Ints | None, level: float = 0.975) -> float:
    """Return half the width of the 95% interval for the mean of `values` (n,).

    With a `level` of 0.95, it is what a one-sided test at 5% asks the mean to exceed.
    """
    from scipy.special import stdtrit

    error, count = _standard_error(values, groups)
    return float(stdtrit(count - 1, level) * error) if count > 1 else math.nan


def effective_count(values: Floats, groups: Ints | None) -> float:
    """Return how many independent rows would pin the mean of `values` (n,) as well as these do."""
    if groups is None:
        return len(values)
    margin = mean_margin(values, groups)
    if not (margin > 0 and values.var() > 0):  # With no spread to go by, each group counts once.
        return len(np.unique(groups))
    return min(len(values), float(values.var()) * (Z_95 / margin) ** 2)


def blocks_of(count: int, groups: Ints | None) -> Ints:
    """Deal `count` rows at random into up to 30 blocks that keep their `groups` whole."""
    units = _units(count, groups)
    return np.asarray(np.random.default_rng(0).permutation(units.max() + 1)[units] % _MOST_BLOCKS)


def paired(groups: Ints, nearest: Ints) -> Ints:
    """Join two `groups` (n,) where each mostly holds the other's `nearest` (n,) rows.

    Two such groups answer each other, so they tend to be right or wrong together.
    """
    size = max(groups.max(), nearest.max()) + 1
    links, counts = np.unique(groups * size + nearest, return_counts=True)
    own, other = np.divmod(links[np.argsort(counts, kind="stable")], size)
    everyone = np.arange(size)
    partners = everyone.copy()
    partners[own] = other  # The commonest comes last, and so stays.
    is_mutual = partners[partners] == everyone
    return np.asarray(np.where(is_mutual, np.minimum(partners, everyone), everyone)[groups])


def _units(count: int, groups: Ints | None) -> Ints:
    """Number the `groups` of `count` rows from 0. With no groups, each row is its own."""
    return np.arange(count) if groups is None else np.unique(groups, return_inverse=True)[1]


def _standard_error(values: Floats, groups: Ints | None) -> tuple[float, int]:
    """Return the jackknife's standard error of the mean, and how many groups it leaves out."""
    units = _units(len(values), groups)
    sizes = np.bincount(units)
    if len(sizes) < 2:
        return math.nan, len(sizes)
    without_each = (values.sum() - np.bincount(units, values)) / (len(values) - sizes)
    return float(without_each.std() * math.sqrt(len(sizes) - 1)), len(sizes)
