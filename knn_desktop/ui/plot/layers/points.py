"""These layers draw the rows, by colour and shape."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from knn_desktop.app.analysis.colours import LOWEST_MARK
from knn_desktop.app.analysis.plot.map_scene import MapScene
from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.app.controller.results import QUICK_WAIT
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.ui.kit.marks import class_colour, draw_mark
from knn_desktop.ui.kit.theme import Theme
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.layers.base import Picture, PictureLayer
from knn_desktop.ui.plot.layers.scatter import Brushes, scatter
from knn_desktop.util.arrays import Bools, Ints

QUICK_ROWS = 3_000  # few enough to draw within the frame


def mark_size(rows: int) -> float:
    return float(np.interp(np.log10(max(rows, 1)), (1.3, 2.5, 3.5, 4.3), (12, 8, 6, 5)).round())


def mark_size_in(scene: Scene) -> float:
    """Return the size of the rows' marks. A map packs its rows closely, so they are smaller."""
    size = mark_size(len(scene.xs))
    return max(3, size - 2) if isinstance(scene, MapScene) else size


def class_styles(labels: Ints, hollow: Bools | bool) -> Ints:
    return (labels - LOWEST_MARK) * 2 + hollow


def class_brushes(size: float, theme: Theme) -> Brushes:
    def draw(painter: QPainter, at: QPointF, style: int) -> None:
        draw_mark(painter, at, style // 2 + LOWEST_MARK, size, theme, hollow=bool(style % 2))

    return Brushes(draw, lambda style: class_colour(style // 2 + LOWEST_MARK, theme), size)


class PointsLayer(PictureLayer):
    task = "Drawing the rows"

    def request(self, frame: Frame, scene: Scene) -> Request[Picture]:
        theme = self.canvas.theme
        rows = len(scene.xs)
        size = mark_size_in(scene) - (1 if frame.width < 400 else 0)
        fading = self.controller.overlays.fading_of(scene)

        def work() -> Picture:
            styles = class_styles(scene.marks, scene.filled)
            brushes = class_brushes(size, theme)
            opacities = fading.opacities if fading else None
            return scatter(scene, frame, scene.xs, scene.ys, styles, brushes, opacities)

        wait = QUICK_WAIT if rows <= QUICK_ROWS else 0
        return Request((frame, scene, theme, fading), work, wait=wait)


class FadingPointsLayer(PointsLayer):
    """The rows are faded while neighbours or predictions are drawn over them."""

    @property
    def opacity(self) -> float:
        if self.controller.predictions.on_plot:
            return 0.3
        if not any(one.voters for one in self.controller.results.answers.value or ()):
            return 1
        return 0.6 if self.controller.shows_map and not self.canvas.theme.is_dark else 0.8
