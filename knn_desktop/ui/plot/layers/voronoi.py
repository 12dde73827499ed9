"""This layer draws the Voronoi diagram of the two plotted numbers, in the model's scaling."""

from functools import partial

from PySide6.QtGui import QPen

from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.ui.kit.theme import translucent
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.layers.base import Picture, PictureLayer
from knn_desktop.ui.plot.layers.segments import segments_picture


class VoronoiLayer(PictureLayer):
    task = "Drawing the Voronoi diagram"

    @property
    def wanted(self) -> bool:
        overlays = self.controller.overlays
        is_shown = self.controller.view.voronoi and overlays.voronoi_applies
        return is_shown and not overlays.voronoi.error

    def request(self, frame: Frame, scene: Scene) -> Request[Picture] | None:
        found = self.controller.overlays.voronoi.current
        theme = self.canvas.theme
        if found is None:
            return None
        pen = QPen(translucent(theme.muted, 0.6), 0.8)
        work = partial(segments_picture, scene, frame, found.edges, pen)
        return Request((frame, found, theme), work)
