"""Which sets of blank features get a calibration of their own, when many queries are answered."""

import numpy as np

from knn_desktop.core.metric.queries import Queries
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans

_AFFORDABLE = 4e9  # compared values, over all the calibrations
_FEWEST, _MOST = 2, 32


def blank_patterns(
    queries: Queries, unseen: Bools, weights: Floats, work: float
) -> tuple[Bools, Ints]:
    """The commonest sets of used features (P, F), and the one most like each query's own (Q,).

    `weights` (F,) is 0 for a feature that never counts, and `work` is one calibration's cost.
    """
    usable = weights > 0
    used = np.empty(unseen.shape, np.bool_)
    for span in spans(len(queries), CHUNK // len(weights)):
        used[span] = ~np.isnan(queries.take(span).values().T) & ~unseen[span] & usable
    if (used == usable).all():
        return usable[None], np.zeros(len(queries), np.intp)
    keys = np.packbits(used, axis=1)
    whole_rows = np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel()
    _, firsts, own, counts = np.unique(
        whole_rows, return_index=True, return_inverse=True, return_counts=True
    )
    patterns = used[firsts]
    most = int(np.clip(_AFFORDABLE / work, _FEWEST, _MOST))
    commonest = patterns[np.argsort(-counts, kind="stable")]
    kept = commonest[commonest.any(axis=1)][:most]
    if len(patterns) > len(kept):
        kept = np.vstack([usable, kept])
    mismatch = (patterns * weights) @ ~kept.T + (~patterns * weights) @ kept.T
    return kept, mismatch.argmin(axis=1)[own]
