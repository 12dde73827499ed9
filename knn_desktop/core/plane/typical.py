"""The case that a click on the map asks about."""

from collections.abc import Sequence

import numpy as np

from knn_desktop.core.dataset import Dataset, FeatureKind
from knn_desktop.core.explain.indicators import IndicatorSet
from knn_desktop.core.plane.row_map import RowMap
from knn_desktop.util.arrays import Floats, Ints

_TYPICAL_ROWS = 7
_MANY_LEVELS = 50  # A few rows then have no commonest level.


def typical_case(
    dataset: Dataset, drawn: RowMap, x: float, y: float, sets: Sequence[IndicatorSet] = ()
) -> Floats:
    """Return a typical case (F,) of a spot on the map, made from the rows that lie there.

    A number is their median and a category their commonest level, but with very many levels it is
    the nearest row's. Each of the `sets` of 0/1 features takes its commonest values as a whole.
    """
    values = dataset.records(_rows_at(drawn, x, y))
    is_known = ~np.isnan(values)
    features = np.arange(len(dataset.features))
    # The lower median is a value that a row really has, so that a count stays whole.
    medians = np.sort(values, axis=0)[np.maximum(is_known.sum(axis=0) - 1, 0) // 2, features]
    agree = values[:, None] == values
    commonest = values[agree.sum(axis=1).argmax(axis=0), features]
    nearest = values[is_known.argmax(axis=0), features]
    is_category = np.array([one.kind is FeatureKind.CATEGORY for one in dataset.features])
    has_many = np.array([len(one.levels) > _MANY_LEVELS for one in dataset.features])
    case = np.select([is_category & has_many, is_category], [nearest, commonest], medians)
    for one in sets:
        alike = agree[:, :, one.features].all(axis=2).sum(axis=1)
        case[one.features] = values[alike.argmax(), one.features]
    return np.asarray(case)


def _rows_at(drawn: RowMap, x: float, y: float) -> Ints:
    """Return the few anchors that lie at a spot, the nearest first."""
    gaps = np.square(drawn.points.take(drawn.anchors, axis=0) - [x, y]) @ np.ones(2)
    near = np.argpartition(gaps, min(_TYPICAL_ROWS, len(gaps)) - 1)[:_TYPICAL_ROWS]
    rows = drawn.anchors[near[np.lexsort((near, gaps[near]))]]
    # Rows on another island than the nearest one's would make a case that fits neither.
    apart = np.hypot(*(drawn.points[rows] - drawn.points[rows[0]]).T)
    return np.asarray(rows[apart <= max(1, np.median(apart))])
