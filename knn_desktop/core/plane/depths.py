"""How far each row lies from the slice that a map shows."""

import numpy as np

from knn_desktop.core.plane.planes import FeaturePlane, Plane
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.util.arrays import Floats
from knn_desktop.util.parallel import CHUNK, in_parallel, spans


def slice_depths(predictor: Predictor, plane: Plane, query: Floats) -> Floats:
    """Return each row's distance from the `query` (F,), were the query dragged onto that row.

    Only what the axes do not show is left in that distance.
    """
    metric = predictor.model.metric()
    xs, ys = plane.coordinates
    unplotted = None
    if isinstance(plane, FeaturePlane):  # One probe then serves every row.
        rest = np.array(query, dtype=np.float64)
        rest[[plane.x, plane.y]] = np.nan
        unplotted = metric.probe(rest[:, None])
        if not unplotted.used.any():
            return np.zeros(len(xs))

    def measure(span: slice) -> Floats:
        rows = np.arange(span.start, span.stop)
        if unplotted is not None:
            return metric.distances(unplotted, rows[None]).ravel()
        dragged = metric.probe(plane.place(query, xs[span], ys[span]).T)
        return metric.distances(dragged, rows[:, None]).ravel()

    blocks = spans(len(xs), CHUNK // metric.width)
    return np.concatenate(in_parallel(measure, blocks))
