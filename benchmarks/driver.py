"""The real window, and a large file to open in it. With no display it draws off screen."""

import itertools
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.workloads import gaussians

ROWS, FEATURES = 1_000_000, 30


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


def choose_platform() -> None:
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"


class Window:
    """The product, started as `knn-desktop` starts it, and a stopwatch on its event loop."""

    def __init__(self) -> None:
        choose_platform()
        from PySide6.QtCore import QEventLoop, Qt, QTimer
        from PySide6.QtTest import QTest

        from knn_desktop.app.state.first_model import FirstModel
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
        self.controller.files.first_model = FirstModel.TEXTBOOK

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

    def open(self, path: Path, plot: str = "features") -> float:
        """The seconds until the rows are on this view of the plot."""
        from knn_desktop.app.state.tabs import PlotKind
        from knn_desktop.ui.plot.layers.points import FadingPointsLayer

        points = next(layer for layer in self.canvas.layers if isinstance(layer, FadingPointsLayer))
        start, before = time.perf_counter(), self.controller.history
        self.controller.files.open(path)
        self.until(lambda: self.controller.history is not before)
        self.controller.show_plot(PlotKind(plot))
        self.until(lambda: points.picture.value)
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
