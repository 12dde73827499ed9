"""The real window on a million rows: opening, clicking, and how long the event loop stalls.

It draws on the display if there is one, and off screen otherwise.
"""

import gc
import itertools
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Comparison, case, peak_megabytes, timed
from benchmarks.workloads import gaussians

ROWS, FEATURES, K = 1_000_000, 30, 10
STALL_TARGET, CANCEL_TARGET = 0.1, 0.5


def _write_csv(path: Path, rows: int) -> None:
    import pandas as pd

    values, labels = gaussians(rows, FEATURES)
    table = pd.DataFrame(values, columns=[f"f{index}" for index in range(FEATURES)])
    table.assign(label=labels).to_csv(path.with_suffix(".part"), index=False, float_format="%.4f")
    path.with_suffix(".part").rename(path)


def csv_file(rows: int = ROWS) -> Path:
    """Written by another process, so that writing it is no part of this one's peak memory."""
    path = Path(tempfile.gettempdir()) / f"knn-benchmark-{rows}.csv"
    if not path.exists():
        writer = multiprocessing.get_context("spawn").Process(target=_write_csv, args=(path, rows))
        writer.start()
        writer.join()
    return path


def _choose_platform() -> None:
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"


class Window:
    """The product, started as `knn-desktop` starts it, and a stopwatch on its event loop."""

    def __init__(self) -> None:
        _choose_platform()
        from PySide6.QtCore import QEventLoop, Qt, QTimer
        from PySide6.QtTest import QTest

        from knn_desktop.ui.kit.preferences import Preferences
        from knn_desktop.ui.plot.canvas import Canvas
        from knn_desktop.ui.shell.launch import start

        self.painted_at = 0.0
        paint_now = Canvas.paint_now

        def note_the_time(canvas: Canvas) -> None:
            paint_now(canvas)
            if canvas.isVisible():
                self.painted_at = time.perf_counter()

        Canvas.paint_now = note_the_time
        self._folder = tempfile.TemporaryDirectory()
        self.app, self.window = start(["knn-desktop"], Preferences(Path(self._folder.name)))
        self.window.showNormal()
        self.window.resize(1366, 768)
        self._wait_for_events = QEventLoop.ProcessEventsFlag.WaitForMoreEvents
        self.test, self.left = QTest, Qt.MouseButton.LeftButton
        self.stall, self._beat = 0.0, time.perf_counter()
        self._pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(self._tick)
        self._pulse.start()
        self.until(lambda: self.window.has_workspace)
        self.workspace = self.window.workspace
        self.controller, self.canvas = self.workspace.controller, self.workspace.plot.canvas

    def _tick(self) -> None:
        now = time.perf_counter()
        self.stall, self._beat = max(self.stall, now - self._beat), now

    def until(self, done: Callable[[], object]) -> None:
        while not done():
            self.app.processEvents(self._wait_for_events)

    def pause(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def settle(self) -> None:
        self.pause(0.05)
        self.until(lambda: not self.controller.jobs.running)

    def open(self, path: Path) -> float:
        """The seconds until the rows are on the plot."""
        from knn_desktop.ui.plot.layers.points import PointsLayer

        points = next(layer for layer in self.canvas.layers if isinstance(layer, PointsLayer))
        start, before = time.perf_counter(), self.controller.history
        self.controller.files.open(path)
        self.until(lambda: self.controller.history is not before and points.picture.value)
        self.canvas.viewport().repaint()
        return time.perf_counter() - start

    def spots(self, count: int) -> list[Any]:
        """Seeded places in the thick of the points."""
        area = self.canvas.frame.rect
        shares = np.random.default_rng(0).uniform(-0.25, 0.25, (count, 2))
        point = type(area.center())
        return [
            (area.center() + point(x * area.width(), y * area.height())).toPoint()
            for x, y in shares
        ]

    def click(self, at: Any) -> tuple[float, float]:
        """The seconds from the mouse event until the plot shows the new neighbours, and until the
        panels and the table have followed."""
        start = time.perf_counter()
        self.test.mouseClick(self.canvas.viewport(), self.left, pos=at)
        self.until(lambda: self.painted_at > start)
        self.app.processEvents()
        return self.painted_at - start, time.perf_counter() - start

    def clicks(self, count: int) -> Iterator[Any]:
        """Places to click, none of them on the query's marker, where a click would only grab it."""

        def is_clear(at: Any) -> bool:
            marker = self.canvas.frame.point(*self.controller.queries.position(self.canvas.shown))
            return bool((marker.toPoint() - at).manhattanLength() > 30)

        return itertools.islice(filter(is_clear, self.spots(2 * count)), count)

    def drag(self, start: Any) -> None:
        view = self.canvas.viewport()
        self.test.mousePress(view, self.left, pos=start)
        for step in range(1, 41):
            self.test.mouseMove(view, at := start + type(start)(3 * step, step))
            self.pause(1 / 60)
        self.test.mouseRelease(view, self.left, pos=at)

    def longest_stall(self, act: Callable[[], object]) -> float:
        self.settle()
        self.stall = 0
        act()
        self.settle()
        return self.stall

    def close(self) -> None:
        assert "bug" not in self.controller.notices, self.controller.notices.get("bug")
        self.controller.saved = self.controller.document
        self.window.close()


def _within(seconds: float, target: float) -> str:
    return f"target {target * 1000:.0f} ms, {'met' if seconds < target else 'MISSED'}"


@case
def open_file() -> Iterator[Comparison]:
    import pandas as pd

    path, window = csv_file(), Window()
    times = [window.open(path)]
    window.settle()
    megabytes = path.stat().st_size / 1e6
    multiple = peak_megabytes() / megabytes
    for _ in range(2):
        times.append(window.open(path))
        window.settle()
    ours = window.controller.document.table
    window.close()
    peer, theirs = timed(lambda: pd.read_csv(path), runs=3)
    assert np.allclose(ours.column("f7").values, theirs["f7"], rtol=1e-15, atol=0)
    memory = f"{multiple:.1f}x the {megabytes:.0f} MB file, {'met' if multiple <= 6 else 'MISSED'}"
    check = f"same values; the first opening peaks at {memory}"
    yield Comparison(
        "1M x 30 CSV to the first plot", statistics.median(times), "read_csv", peer, 1 / 3, check
    )


@case
def click() -> Iterator[Comparison]:
    from sklearn.neighbors import NearestNeighbors

    window = Window()
    window.open(csv_file())
    controller = window.controller
    controller.edits.settings(k=K)
    rows = controller.model.dataset.records(np.arange(ROWS))
    low, extent = rows.min(axis=0), np.ptp(rows, axis=0)
    rows = (rows - low) / extent
    query = rows[:1] + 0.01
    peer = NearestNeighbors(n_neighbors=K).fit(rows)
    peer_seconds, _ = timed(lambda: peer.kneighbors(query), runs=15)
    for work in "2 features", "all 30 features":
        times = []
        for at in window.clicks(15):
            window.settle()
            times.append(window.click(at))
        plot, whole = np.median(times, axis=0)
        answer = controller.results.answer
        given = answer.given
        scaled = ((answer.vector - low) / extent)[None, given]
        expected = (
            NearestNeighbors(n_neighbors=K, algorithm="brute")
            .fit(rows[:, given])
            .kneighbors(scaled)[1]
        )
        assert set(expected[0]) <= set(answer.explanation.rows)
        yield Comparison(
            f"Click to painted neighbours, 1M rows, {work}",
            plot,
            "scikit-learn's bare query",
            peer_seconds,
            2,
            f"same neighbours; the whole window takes {whole * 1000:.0f} ms",
        )
        controller.queries.fill()
    window.close()


@case
def stalls() -> Iterator[Comparison]:
    from knn_desktop.app.state.tabs import Tab

    path, window = csv_file(), Window()
    controller, data, canvas = window.controller, window.workspace.tabs.data, window.canvas

    def hover() -> None:
        for at in window.spots(40):
            window.test.mouseMove(canvas.viewport(), at)
            window.pause(1 / 60)

    def zoom() -> None:
        for factor in [0.8] * 12 + [1.25] * 12:
            canvas.pointer.zoom(factor)
            window.pause(1 / 30)

    def drag_query() -> None:
        window.click(at := window.spots(1)[0])
        window.drag(at)

    def drag_row() -> None:
        controller.queries.open_row(123_456)
        window.pause(0.5)
        window.drag(canvas.frame.point(*controller.queries.position(canvas.shown)).toPoint())

    def evaluate() -> None:
        controller.show(tab=Tab.EVALUATION)
        window.pause(8)
        job = next(job for job in controller.jobs.running if job.lane.startswith("evaluation"))
        start = time.perf_counter()
        controller.cancel(job.lane)
        window.until(job.ended.is_set)
        cancelling.append(time.perf_counter() - start)

    cancelling: list[float] = []
    acts: dict[str, Callable[[], object]] = {
        "loading": lambda: window.open(path),
        "hover": hover,
        "pan": lambda: window.drag(window.spots(1)[0]),
        "zoom": zoom,
        "dragging a query": drag_query,
        "dragging a row": drag_row,
        "changing an axis": lambda: controller.show(axes=("f3", "f4"), zoom=None),
        "sort": lambda: data.grid.sort_by(5),
        "select all": data.grid.selectAll,
        "search": lambda: data.search.setText("1.234"),
        "evaluation": evaluate,
    }
    for name, act in acts.items():
        stall = window.longest_stall(act)
        yield Comparison(f"Longest stall: {name}", stall, check=_within(stall, STALL_TARGET))
    yield Comparison(
        "Cancel, until the evaluation's thread is free",
        cancelling[0],
        check=_within(cancelling[0], CANCEL_TARGET),
    )
    window.close()


@case
def leaks() -> Iterator[Comparison]:
    import psutil

    path, window = csv_file(100_000), Window()
    window.open(path)

    def megabytes() -> float:
        window.settle()
        gc.collect()
        return psutil.Process().memory_info().rss / 1e6

    def query(count: int) -> None:
        for at in window.clicks(count):
            window.click(at)

    def reload(count: int) -> None:
        for _ in range(count):
            window.controller.files.reread()
            window.settle()

    for work, act, count in ("queries", query, 1000), ("reloads", reload, 50):
        act(count // 5)  # until the caches and the allocator have filled
        before, start = megabytes(), time.perf_counter()
        act(count)
        seconds = time.perf_counter() - start
        yield Comparison(
            f"{count:,} {work}, 100k x 30",
            seconds,
            check=f"{before:.0f} MB before, {megabytes():.0f} MB after",
        )
    window.close()


_EXIT_ONCE_PAINTED = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
class Watch(QObject):
    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False
{start}
window.installEventFilter(watch := Watch())
app.exec()
"""
_BARE = """
from PySide6.QtWidgets import QApplication, QMainWindow
app = QApplication([]); window = QMainWindow(); window.resize(1366, 768); window.show()
"""
_OURS = """
import pathlib, sys
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.shell.launch import start
app, window = start(["knn-desktop"], Preferences(pathlib.Path(sys.argv[1])))
"""


@case
def launch() -> Iterator[Comparison]:
    _choose_platform()
    with tempfile.TemporaryDirectory() as folder:

        def seconds(*arguments: str) -> float:
            command = [sys.executable, "-c", *arguments]
            return timed(lambda: subprocess.run(command, check=True, capture_output=True), runs=9)[
                0
            ]

        ours, bare = (
            seconds(_EXIT_ONCE_PAINTED.format(start=start), folder) for start in (_OURS, _BARE)
        )
        yield Comparison(
            "Launch to the painted welcome view", ours, "a bare Qt window", bare, 1 / 3
        )
        yield Comparison("knn --help", seconds("import knn_desktop.cli as c; c.main()", "--help"))
