"""Adjusts a vote for how the voters differ from the query, as a valuer adjusts a comparable sale.

Each feature gives a few columns: its value and, where it has a curve, one for each interval or
level. A gap is the query's column less the voters' mean, and an adjustment is gaps times rates.
G is all the columns, D the outputs (the number, or each class), Q the queries and K their voters.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.metric.content_part import ContentPart
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.parts import FeaturePart
from knn_desktop.core.metric.profiles import TargetProfile
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import checkpoint

MOST_ADJUSTED = 100  # features, those with the largest weights
_MOST_CURVE_COLUMNS = 300
_ROWS_FOR_A_COLUMN = 4
_FEWEST_FOR_CURVES = 300  # rows; with fewer, curves mostly follow luck
_MOST_LEVELS = 50  # of one feature
_MANY_ROWS = 5_000
_FEW_INTERVALS, _MANY_INTERVALS = 6, 16

Curves = Mapping[int, Floats]
"""Each curved feature has the knots between its intervals, or else the cells of its levels."""


@dataclass(frozen=True, eq=False)
class Adjustment:
    curves: Curves
    rates: Floats  # (G, D) in the target's units, or in the logarithm of a class's share


def curves_for(metric: FittedMetric, rows: Ints, blanks: Sequence[int]) -> Curves:
    """Give curves to the heaviest features, as many as a sample of the training `rows` can bear."""
    if len(rows) < _FEWEST_FOR_CURVES:
        return {}
    intervals = _MANY_INTERVALS if len(metric.training.rows) > _MANY_ROWS else _FEW_INTERVALS
    room = min(_MOST_CURVE_COLUMNS, len(rows) // _ROWS_FOR_A_COLUMN)
    categories = metric.levels.features.tolist()
    curves = {}
    may_curve = np.flatnonzero(metric.usable & ~metric.dataset.has_contents)
    for feature in _heaviest(metric, np.setdiff1d(may_curve, blanks)).tolist():
        if feature in categories:
            cells = metric.levels.commonest(categories.index(feature), _MOST_LEVELS)
            curve = np.sort(cells).astype(np.float64)
        else:
            values = metric.dataset.features[feature].values[rows]
            curve = _knots(values[~np.isnan(values)], intervals)
        if 2 < len(curve) <= room:
            curves[feature] = curve
            room -= len(curve)
    return curves


def _knots(values: Floats, intervals: int) -> Floats:
    """Cut values into intervals of about equal size. Where most are equal, cut the others too."""
    if not len(values):
        return values
    steps = np.linspace(0, 1, intervals + 1)
    knots = np.unique(np.quantile(values, steps, method="nearest"))
    if len(knots) <= intervals // 2:
        knots = np.unique(np.quantile(np.unique(values), steps, method="nearest"))
    return knots


def _heaviest(metric: FittedMetric, features: Ints) -> Ints:
    return np.asarray(
        features[np.argsort(-metric.weights[features], kind="stable")[:MOST_ADJUSTED]]
    )


def _profile_of(part: FeaturePart) -> Callable[[Ints], Floats] | None:
    """Return the function from cells (n,) to what they say about the target (n, 1), if any."""
    if isinstance(part, TargetProfile):
        return lambda cells: part.points[0, cells, None]
    if isinstance(part, ContentPart) and part.scores and part.scores.outputs == 1:
        return part.scores.of
    return None


class Gaps:
    """The columns in which queries and rows are compared, feature by feature."""

    def __init__(self, metric: FittedMetric, curves: Curves) -> None:
        self.curves = curves
        self._metric = metric
        self._fills = dict(zip(metric.numbers.tolist(), metric.scales.fill[:, 0], strict=True))
        self._categories = {one: at for at, one in enumerate(metric.levels.features.tolist())}
        self._profiles = {
            feature: profile
            for feature, part in zip(self._categories, metric.parts, strict=True)
            if (profile := _profile_of(part))
        }
        has_value = np.isin(np.arange(len(metric.weights)), [*self._fills, *self._profiles])
        candidates = np.flatnonzero(metric.usable & has_value)
        self.is_selection = len(candidates) > MOST_ADJUSTED
        self._straight = set(_heaviest(metric, candidates).tolist())
        self.features = sorted(self._straight | curves.keys())
        widths = [self._columns(feature, np.empty(0)).shape[-1] for feature in self.features]
        self.width = sum(widths)
        starts = np.cumsum([0, *widths]).tolist()
        self.spans = dict(zip(self.features, map(slice, starts, starts[1:]), strict=True))

    def of_queries(self, values: Floats) -> Iterator[tuple[int, Floats]]:
        """Yield each feature with its columns (Q, g) for `values` (F, Q). A blank gives NaN."""
        metric = self._metric
        levels = metric.levels
        scaled = metric.ranks.queries(values) if metric.ranks else values.copy()
        cells, seen = levels.locate(values[levels.features], None)
        scaled[levels.features] = np.where(seen, cells - levels.starts[:-1, None], np.nan)
        for feature in self.features:
            is_blank = np.isnan(scaled[feature])
            columns = self._columns(feature, np.where(is_blank, 0, scaled[feature]))
            columns[is_blank] = np.nan
            yield feature, columns

    def of_rows(self, feature: int, rows: Ints) -> Floats:
        """Return one feature's columns (n, g) for some training rows (n,)."""
        if feature in self._categories:
            return self._columns(
                feature, self._metric.levels.cells_of(self._categories[feature], rows)
            )
        values = self._metric.dataset.features[feature].values.take(rows)
        return self._columns(feature, np.where(np.isnan(values), self._fills[feature], values))

    def means(self, values: Floats, rows: Ints, parts: Floats) -> Floats:
        """Return the gaps (Q, n, G) under n ways to share out the vote, in `parts` (Q, n, K)."""
        distinct, places = _distinct(rows)
        shares = _as_matrix(parts, places[:, None], len(distinct))
        gaps = np.zeros((*parts.shape[:2], self.width))
        for feature, own in self.of_queries(values):
            checkpoint()
            if not np.isnan(own).all():
                theirs = (shares @ self.of_rows(feature, distinct)).reshape(*parts.shape[:2], -1)
                gaps[..., self.spans[feature]] = np.nan_to_num(own[:, None] - theirs)
        return gaps

    def _columns(self, feature: int, values: NDArray[Any]) -> Floats:
        """Return the columns (n, g) for scaled numbers (n,), or for the cells of a category."""
        values = values[:, None]
        columns = []
        if feature in self._straight:
            profile = self._profiles.get(feature)
            columns.append(values if profile is None else profile(values[:, 0].astype(np.intp)))
        if (curve := self.curves.get(feature)) is not None:
            is_category = feature in self._categories
            columns.append(
                values == curve
                if is_category
                else 2 * np.clip(values - curve[:-1], 0, np.diff(curve))
            )
        return np.hstack(columns, dtype=np.float64)


class Shifts:
    """What an adjustment adds to the votes of `rows` (Q, K) on queries with `values` (F, Q)."""

    def __init__(
        self, metric: FittedMetric, adjustment: Adjustment, values: Floats, rows: Ints
    ) -> None:
        gaps = Gaps(metric, adjustment.curves)
        distinct, self._places = _distinct(rows)
        self._count = len(distinct)
        self._outputs = adjustment.rates.shape[1]
        self._sides: dict[int, tuple[Floats, Floats]] = {}  # the queries' (Q, D), the rows' (n, D)
        for feature, own in gaps.of_queries(values):
            rates = adjustment.rates[gaps.spans[feature]]
            if rates.any() and not np.isnan(own).all():
                self._sides[feature] = own @ rates, gaps.of_rows(feature, distinct) @ rates

    def by_feature(self, parts: Floats) -> dict[int, Floats]:
        """Return what each feature adds (Q, D) to a vote that is shared out in `parts` (Q, k)."""
        shares = self._shares(parts)
        return {
            feature: np.nan_to_num(own - shares @ theirs)
            for feature, (own, theirs) in self._sides.items()
        }

    def total(self, parts: Floats) -> Floats:
        """Return what all features together add (Q, D) to such a vote."""
        shares = self._shares(parts)
        total = np.zeros((len(parts), self._outputs))
        for own, theirs in self._merged_sides:
            total += np.nan_to_num(own - shares @ theirs)
        return total

    def of_each_row(self) -> Floats:
        """Return what all features together add to each row on its own: (Q, K, D)."""
        total = np.zeros((*self._places.shape, self._outputs))
        for own, theirs in self._merged_sides:
            total += np.nan_to_num(own[:, None] - theirs[self._places])
        return total

    @cached_property
    def _merged_sides(self) -> list[tuple[Floats, Floats]]:
        """The sides, with those of the features that every query has added up, which is quicker."""
        gappy = [sides for sides in self._sides.values() if np.isnan(sides[0]).any()]
        whole = [sides for sides in self._sides.values() if not np.isnan(sides[0]).any()]
        if not whole:
            return gappy
        own, theirs = (np.sum(side, axis=0) for side in zip(*whole, strict=True))
        return [*gappy, (own, theirs)]

    def _shares(self, parts: Floats) -> Any:
        return _as_matrix(parts, self._places[:, : parts.shape[1]], self._count)


def _distinct(rows: Ints) -> tuple[Ints, Ints]:
    """Return the distinct `rows`, and each one's place among them. It is quicker than a sort."""
    places = np.zeros(rows.max(initial=0) + 1, np.int32)
    places[rows] = 1
    distinct = np.flatnonzero(places)
    places[distinct] = np.arange(len(distinct))
    return distinct, places.take(rows).astype(np.intp)


def _as_matrix(parts: Floats, places: Ints, count: int) -> Any:
    """Return a sparse matrix whose product with `count` rows' values gives the votes' means."""
    from scipy.sparse import csr_array

    width = parts.shape[-1]
    columns = np.broadcast_to(places, parts.shape).ravel()
    starts = np.arange(0, parts.size + 1, width)
    matrix = csr_array((parts.flatten(), columns.copy(), starts), shape=(len(starts) - 1, count))
    matrix.eliminate_zeros()
    return matrix
