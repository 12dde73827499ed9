"""Searches for one query. They look at every row, and list duplicate rows one by one."""

import numpy as np

from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.ranking import rank
from knn_desktop.core.search.scan import Scan
from knn_desktop.core.search.sketch import Judge, Result, Sketch, can_sketch
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.parallel import Tick, in_parallel
from knn_desktop.util.progress import Progress, portion


def neighbours_of(
    metric: FittedMetric,
    store: PackedRows,
    probe: Probe,
    excluded: Ints | None,
    k: int,
    progress: Progress,
) -> Neighbours:
    def judge(entries: Ints) -> tuple[Neighbours, float]:
        neighbours = rank(metric, store, probe, entries, excluded, k, lambda: progress(1.0))
        return neighbours, neighbours.reach[0]

    wanted = k + (excluded is not None)
    return _search(metric, store, probe, wanted, judge, None, progress)


def nearest_eligible(
    metric: FittedMetric, store: PackedRows, probe: Probe, eligible: Bools, progress: Progress
) -> tuple[int, float] | None:
    """The row and distance of the nearest training row among the dataset's `eligible` rows."""
    allowed = eligible[store.rows]
    if not (allowed.any() and probe.used.any()):
        return None

    def judge(entries: Ints) -> tuple[tuple[int, float], float]:
        rows = store.rows[entries[allowed[entries]]]
        distances = metric.distances(probe, rows[None], lambda: progress(1.0))[0]
        least = float(distances.min())
        return (int(rows[distances == least].min()), least), least

    return _search(metric, store, probe, 1, judge, ~allowed, progress)


@np.errstate(all="ignore")
def _search(
    metric: FittedMetric,
    store: PackedRows,
    probe: Probe,
    k: int,
    judge: Judge[Result],
    barred: Bools | None,
    progress: Progress,
) -> Result:
    if can_sketch(metric, store, probe):
        sketch = Sketch(metric, store, probe, portion(progress, 0, 0.9))
        if (found := sketch.search(k, judge, barred, portion(progress, 0.9, 1))) is not None:
            return found

    def search(scan: Scan, tick: Tick) -> Result:
        ((_, entries),) = scan.candidates(probe, tick)
        return judge(entries)[0]

    scan = Scan(metric, store, k, portion(progress, 0, 0.9), barred)
    return in_parallel(search, [scan], portion(progress, 0.9, 1))[0]
