"""Searches for one query. They look at every row, and list duplicate rows one by one."""

import numpy as np

from knn_desktop.core.dataset import Bools, Ints
from knn_desktop.core.model import Model
from knn_desktop.core.parallel import Tick, in_parallel
from knn_desktop.core.probe import Probe
from knn_desktop.core.progress import Progress, portion
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.search.ranking import rank
from knn_desktop.core.search.scan import Scan
from knn_desktop.core.search.sketch import Judge, Result, Sketch, can_sketch
from knn_desktop.core.search.store import Store


def neighbours_of(
    model: Model, probe: Probe, excluded: Ints | None, k: int, progress: Progress
) -> Neighbours | None:
    """None if the query has nothing to compare."""
    if not probe.used.any():
        return None
    store = model.training.store(portion(progress, 0, 0.1))

    def judge(entries: Ints) -> tuple[Neighbours, float]:
        neighbours = rank(model, store, probe, entries, excluded, k, lambda: progress(1.0))
        return neighbours, neighbours.reach[0]

    wanted = k + (excluded is not None)
    return _search(model, store, probe, wanted, judge, None, portion(progress, 0.1, 1))


def nearest_eligible(
    model: Model, probe: Probe, eligible: Bools, progress: Progress
) -> tuple[int, float] | None:
    """The row and distance of the nearest training row among the dataset's `eligible` rows."""
    store = model.training.store(portion(progress, 0, 0.1))
    allowed = eligible[store.rows]
    if not (allowed.any() and probe.used.any()):
        return None

    def judge(entries: Ints) -> tuple[tuple[int, float], float]:
        rows = store.rows[entries[allowed[entries]]]
        distances = model.distances(probe, rows[None], lambda: progress(1.0))[0]
        least = float(distances.min())
        return (int(rows[distances == least].min()), least), least

    return _search(model, store, probe, 1, judge, ~allowed, portion(progress, 0.1, 1))


@np.errstate(all="ignore")
def _search(
    model: Model,
    store: Store,
    probe: Probe,
    k: int,
    judge: Judge[Result],
    barred: Bools | None,
    progress: Progress,
) -> Result:
    if can_sketch(model, store, probe):
        sketch = Sketch(model, store, probe, portion(progress, 0, 0.9))
        if (found := sketch.search(k, judge, barred, portion(progress, 0.9, 1))) is not None:
            return found

    def search(scan: Scan, tick: Tick) -> Result:
        ((_, entries),) = scan.candidates(probe, tick)
        return judge(entries)[0]

    scan = Scan(model, store, k, portion(progress, 0, 0.9), barred)
    return in_parallel(search, [scan], portion(progress, 0.9, 1))[0]
