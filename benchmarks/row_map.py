"""The map: how well it keeps neighbours, and how soon it is drawn and answers a click."""

import statistics
import time
from collections.abc import Iterator
from importlib.util import find_spec
from unittest.mock import patch

import numpy as np

import knn_desktop as knn
from benchmarks.driver import Window, csv_file
from benchmarks.harness import Comparison, case, reference_file
from knn_desktop.app.state.tabs import PlotKind
from knn_desktop.core.plane import row_map
from knn_desktop.core.plane.forces import laid_out
from knn_desktop.util.arrays import Floats, Ints

# Each file has its target, and the share of neighbours that its map must keep.
TABLES = {"optdigits.tra": (-1, 0.80), "letter-recognition.data": (0, 0.83)}


def layout(name: str, target: int, least: float) -> Comparison:
    """Times are CPU seconds after the search, and both sides get the same rows and distance."""
    cells = np.loadtxt(reference_file(name), str, delimiter=",")
    values = np.delete(cells, target, axis=1).astype(float)
    classifier = knn.Classifier(knn.Dataset.from_arrays(values, cells[:, target]))
    runs = []

    def timed_layout(start: Floats, neighbours: Ints, *, is_settled: bool) -> Floats:
        before = time.process_time()
        points = laid_out(start, neighbours, is_settled=is_settled)
        runs.append((time.process_time() - before, neighbours))
        return points

    with patch.object(row_map, "laid_out", timed_layout):
        drawn = row_map.Mapper.of(classifier).draw()
    ((seconds, neighbours),) = runs
    assert drawn.kept >= least, f"the map of {name} keeps only {drawn.kept:.2f}"
    work = f"Lay out {len(drawn.anchors):,} rows of {name}, CPU time"
    check = f"keeps {drawn.kept:.2f}"
    if not find_spec("openTSNE"):
        return Comparison(work, seconds, check=f"{check}; add --with openTSNE for the peer")
    from openTSNE import TSNE
    from openTSNE.affinity import PerplexityBasedNN

    scaled = ((values - values.min(axis=0)) / np.maximum(np.ptp(values, axis=0), 1))[drawn.anchors]
    affinities = PerplexityBasedNN(scaled, random_state=0)
    before = time.process_time()
    theirs = TSNE(random_state=0).fit(scaled, affinities=affinities)
    peer = time.process_time() - before
    check += f", and the peer {row_map.kept_share(np.asarray(theirs), neighbours):.2f}"
    return Comparison(work, seconds, "openTSNE", peer, check)


def click(window: Window, name: str) -> Comparison:
    """A click on the map, beside one on two features with a case that has all its values."""
    medians = []
    for plot in PlotKind.MAP, PlotKind.FEATURES:
        window.controller.show_plot(plot)
        window.until(lambda: window.canvas.current and window.controller.model.is_learned)
        window.pause(5)
        times = []
        for at in window.clicks(15):
            window.pause(0.3)
            times.append(window.click(at)[0])
        medians.append(statistics.median(times))
    return Comparison(f"A click on the map of {name}", medians[0], "on two features", medians[1])


@case
def map() -> Iterator[Comparison]:
    for name, (target, least) in TABLES.items():
        yield layout(name, target, least)
    window = Window()
    for name, path in (
        ("Telco", reference_file("Telco-Customer-Churn.csv")),
        ("1M x 30", csv_file()),
    ):
        yield Comparison(f"Opening {name} to the first map", window.open(path, "map"))
        yield click(window, name)
    window.close()
