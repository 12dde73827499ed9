"""When the map is drawn anew, its rows glide to their new places, so that the eye can follow."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QEasingCurve, Qt, QVariantAnimation
from PySide6.QtGui import QPainter, QPen

from knn_desktop.app.analysis.plot.map_scene import MapScene
from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.ui.kit.marks import class_colour
from knn_desktop.ui.plot.canvas import Canvas
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.layers.points import mark_size_in
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample

_MILLISECONDS = 600
_MOST_ROWS = 3_000  # which can be painted many times a second


@dataclass(frozen=True)
class _Move:
    starts: Floats  # (2, n) in pixels
    ends: Floats
    marks: Ints  # (n,)
    size: float


class Glide:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._last: tuple[object, MapScene, Frame] | None = None  # with the open work's history
        self._animation = QVariantAnimation(canvas)
        self._animation.setStartValue(0.0)
        self._animation.setEndValue(1.0)
        self._animation.setDuration(_MILLISECONDS)
        self._animation.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._animation.valueChanged.connect(lambda _: canvas.viewport().update())
        self._animation.finished.connect(self._stop)
        canvas.controller.watch(lambda: (canvas.shown, canvas.frame), self._follow)

    def _stop(self) -> None:
        if self._canvas.interlude:
            self._canvas.interlude = None
            self._animation.stop()
            self._canvas.viewport().update()

    def _follow(self) -> None:
        canvas = self._canvas
        scene = canvas.shown
        frame = canvas.frame
        history = canvas.controller.history
        last = self._last
        if not (isinstance(scene, MapScene) and frame):
            self._last = None
            self._stop()
            return
        self._last = history, scene, frame
        if last is None or last[0] is not history or last[1].has_axes_of(scene):
            return
        _, old, old_frame = last
        rows = scene.drawn.anchors[scene.drawn.anchors < len(old.xs)]
        rows = sample(rows[~np.isnan(old.xs[rows] + scene.xs[rows])], _MOST_ROWS)
        if len(rows):
            starts, ends = _pixels(old, old_frame, rows), _pixels(scene, frame, rows)
            move = _Move(starts, ends, scene.marks[rows], mark_size_in(scene))
            canvas.interlude = partial(self._paint, move)
            self._animation.stop()
            self._animation.start()

    def _paint(self, move: _Move, painter: QPainter) -> None:
        places = move.starts + self._animation.currentValue() * (move.ends - move.starts)
        for mark in np.unique(move.marks).tolist():
            pen = QPen(class_colour(mark, self._canvas.theme), move.size)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            painter.drawPointsNp(*np.ascontiguousarray(places[:, move.marks == mark]))


def _pixels(scene: Scene, frame: Frame, rows: Ints) -> Floats:
    return np.array(frame.to_pixels(scene.xs[rows], scene.ys[rows]))
