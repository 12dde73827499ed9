"""Searches for one query. They always scan, and list duplicate rows one by one."""

from knn_desktop.core.dataset import Bools, Ints
from knn_desktop.core.model import Model
from knn_desktop.core.parallel import Tick, in_parallel
from knn_desktop.core.probe import Probe
from knn_desktop.core.progress import Progress, portion
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.search.ranking import rank
from knn_desktop.core.search.scan import Scan


def neighbours_of(
    model: Model, probe: Probe, excluded: Ints | None, k: int, progress: Progress
) -> Neighbours | None:
    """None if the query has nothing to compare."""
    if not probe.used.any():
        return None
    store = model.training.store(portion(progress, 0, 0.1))

    def search(scan: Scan, tick: Tick) -> Neighbours:
        ((_, entries),) = scan.candidates(probe, tick)
        return rank(model, store, probe, entries, excluded, k, tick)

    scan = Scan(model, store, k + (excluded is not None), portion(progress, 0.1, 0.9))
    return in_parallel(search, [scan], portion(progress, 0.9, 1))[0]


def nearest_eligible(
    model: Model, probe: Probe, eligible: Bools, progress: Progress
) -> tuple[int, float] | None:
    """The row and distance of the nearest training row among the dataset's `eligible` rows."""
    store = model.training.store(portion(progress, 0, 0.1))
    allowed = eligible[store.rows]
    if not (allowed.any() and probe.used.any()):
        return None

    def search(scan: Scan, tick: Tick) -> tuple[int, float]:
        ((_, entries),) = scan.candidates(probe, tick)
        rows = store.rows[entries[allowed[entries]]]
        distances = model.distances(probe, rows[None], tick)[0]
        return int(rows[distances == distances.min()].min()), float(distances.min())

    scan = Scan(model, store, 1, portion(progress, 0.1, 0.9), barred=~allowed)
    return in_parallel(search, [scan], portion(progress, 0.9, 1))[0]
