"""This layer shows the rows' names, where there are few enough to read."""

from PySide6.QtGui import QPainter

from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.labels import Rank
from knn_desktop.ui.plot.layers.base import Layer

_MOST = 40


class NamesLayer(Layer):
    def inputs(self) -> object:
        return self.controller.model

    def paint(self, painter: QPainter, frame: Frame, scene: Scene) -> None:
        model = self.controller.model
        if not (model and model.dataset is scene.dataset and len(scene.xs) <= _MOST):
            return
        for row in range(len(scene.xs)):
            at = frame.point(scene.xs[row], scene.ys[row])
            self.canvas.labels.keep_clear(at, 6)
            if name := model.row_name(row):
                self.canvas.labels.add(Rank.NAME, name, [at], 12)
