"""How far each row lies from the slice that a map shows."""

import numpy as np

from knn_desktop.core.plane.planes import FeaturePlane, Plane
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.util.arrays import Floats
from knn_desktop.util.parallel import CHUNK, Tick, in_parallel, spans
from knn_desktop.util.progress import Progress, no_progress, portion


def slice_depths(
    predictor: Predictor, plane: Plane, query: Floats, progress: Progress = no_progress
) -> Floats:
    """Each row's distance (rows,) from the `query` (F,), were the query dragged onto that row.

    Only what the axes do not show is left in that distance.
    """
    metric = predictor.metric(portion(progress, 0, 0.1))
    xs, ys = plane.coordinates
    unplotted = None
    if isinstance(plane, FeaturePlane):  # One probe then serves every row.
        rest = np.array(query, dtype=np.float64)
        rest[[plane.x, plane.y]] = np.nan
        unplotted = metric.probe(rest[:, None])
        if not unplotted.used.any():
            return np.zeros(len(xs))

    def measure(span: slice, tick: Tick) -> Floats:
        rows = np.arange(span.start, span.stop)
        if unplotted is not None:
            return metric.distances(unplotted, rows[None], tick).ravel()
        dragged = metric.probe(plane.place(query, xs[span], ys[span]).T)
        return metric.distances(dragged, rows[:, None], tick).ravel()

    blocks = spans(len(xs), CHUNK // metric.width)
    return np.concatenate(in_parallel(measure, blocks, portion(progress, 0.1, 1)))
