"""How far each row lies from the slice that a plot of two features shows."""

import numpy as np

from knn_desktop.core.plane.planes import FeaturePlane
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.util.arrays import Floats
from knn_desktop.util.parallel import CHUNK, in_parallel, spans


def slice_depths(predictor: Predictor, plane: FeaturePlane, query: Floats) -> Floats:
    """Return each row's distance from the `query` (F,), were the query dragged onto that row.

    Only what the axes do not show is left in that distance.
    """
    metric = predictor.model.metric()
    count = len(predictor.dataset)
    rest = np.array(query, dtype=np.float64)
    rest[[plane.x, plane.y]] = np.nan
    unplotted = metric.probe(rest[:, None])
    if not unplotted.used.any():
        return np.zeros(count)

    def measure(span: slice) -> Floats:
        return metric.distances(unplotted, np.arange(span.start, span.stop)[None]).ravel()

    return np.concatenate(in_parallel(measure, spans(count, CHUNK // metric.width)))
