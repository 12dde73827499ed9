"""This layer draws the boundary of the least-squares linear classifier."""

from PySide6.QtGui import QColor, QPen

from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.layers.base import Picture, PictureLayer
from knn_desktop.ui.plot.layers.segments import segments_picture


class BoundaryLayer(PictureLayer):
    task = "Drawing the linear boundary"

    @property
    def wanted(self) -> bool:
        model = self.controller.model
        is_asked = self.controller.view.boundary and not self.controller.shows_map
        return is_asked and bool(model and model.dataset.classes)

    def request(self, frame: Frame, scene: Scene) -> Request[Picture] | None:
        linear = self.controller.overlays.linear.current
        at = self.controller.results.plane_context
        if not (linear and at):
            return None
        theme = self.canvas.theme

        def work() -> Picture:
            segments = linear.boundary(at.scene.plane, at.vector, frame.zoom[:2], frame.zoom[2:])
            return segments_picture(scene, frame, segments, QPen(QColor(theme.text), 1.8))

        return Request((frame, linear, at, theme), work)
