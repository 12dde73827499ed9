"""Typical values for a query's blanks, taken from its own neighbours."""

import numpy as np

from knn_desktop.core.dataset import Feature, FeatureKind
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import no_progress
from knn_desktop.util.sampling import sample

_ROWS = 15  # at least; a median of fewer would jump about


def typical_values(predictor: Predictor, query: Floats, leave_out: int | None = None) -> Floats:
    """The median or commonest level of each feature (F,) among the rows nearest to `query` (F,).

    Where the query has no value at all, or its neighbours lack the feature, all rows are used.
    """
    everyone = sample(predictor.training_rows, 20_000)
    count = min(max(predictor.k, _ROWS), max(predictor.k, len(everyone) // 4))
    found = predictor.find(query, count, leave_out, no_progress).neighbours
    near = everyone if found is None else found.rows[found.counts > 0]
    return np.array([_typical(feature, near, everyone) for feature in predictor.dataset.features])


def _typical(feature: Feature, *choices_of_rows: Ints) -> float:
    for rows in choices_of_rows:
        values = feature.values[rows]
        if len(values := np.sort(values[~np.isnan(values)])):
            if feature.kind is FeatureKind.CATEGORY:
                return float(np.bincount(values.astype(np.intp)).argmax())
            return float(values[(len(values) - 1) // 2])  # a value that some row really has
    return np.nan
