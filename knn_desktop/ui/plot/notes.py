"""This module has what must be said about the plot, and the offers that go with that."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF

from knn_desktop.app.analysis.plot.map_scene import MapScene
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.view import Zoom
from knn_desktop.ui.kit.widgets import button, link, row
from knn_desktop.ui.plot.canvas import Canvas
from knn_desktop.ui.plot.captions import Caption, Surface

_CLOSE_SHARE = 0.7  # of the voters on the map, where a few may lie on other islands
_CROWDED = 30  # pixels from the query to its farthest voter
_ZOOMED = 110  # the same, after zooming to the neighbours


def plot_caption(controller: Controller) -> str:
    """Say what the plot shows, where a reader could not tell from its axes."""
    if controller.shows_map:
        scene = controller.results.map_scene.value
        return scene.caption if scene else ""
    caption = controller.overlays.slice_caption
    if not caption:
        return "Lengths are not to scale." if controller.overlays.is_out_of_scale else ""
    if controller.view.compare:
        return f"{caption} No error figure describes such a slice."
    if controller.overlays.shows_regions or controller.view.boundary:
        return f"{caption} Pale rows differ in those."
    return "Pale rows differ from this case in features that are not plotted."


class PlotNote(Surface):
    """This caption stands under the plot or Compare. It takes no room while it is empty."""

    def __init__(self, controller: Controller, in_compare: bool = False) -> None:
        super().__init__()
        self._controller = controller
        self._in_compare = in_compare
        self.caption = Caption(2, "muted")
        self.flatten = link(
            "Use only these two",
            controller.queries.keep_plotted,
            "Make the case's other values blank, so that the answer fits the rows that you see.",
        )
        self.setLayout(row((self.caption, 1), self.flatten, gap=4))
        controller.watch(self._inputs, self._render)

    def _inputs(self) -> tuple[str, bool, bool]:
        controller = self._controller
        is_slice = bool(controller.overlays.slice_caption)
        text = plot_caption(controller) if is_slice or not self._in_compare else ""
        is_long = (
            self.caption.fontMetrics().horizontalAdvance(text) > self.caption.contentsRect().width()
        )
        return text, is_slice, is_slice or (is_long and self.isVisible())

    def _render(self) -> None:
        text, is_slice, has_two_lines = self._inputs()
        self.caption.show_text(text)
        self.caption.set_lines(2 if has_two_lines else 1)
        self.flatten.setVisible(is_slice)
        self.setVisible(bool(text))


class ZoomOffer:
    """This button is in the plot's corner for as long as the voters are too close to tell apart."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._controller = canvas.controller
        self.button = button(
            "Zoom to the neighbours",
            lambda: self._controller.show(zoom=self._closer()),
            "The voters are too close together to tell apart at this zoom.",
            "chip",
        )
        self.button.setParent(canvas)
        self._controller.watch(lambda: (self._closer() is None, canvas.frame), self._render)

    def _closer(self) -> Zoom | None:
        """Return the zoom that spreads the voters out, or None if there is no need or no way."""
        frame = self._canvas.frame
        scene = self._canvas.shown
        controller = self._controller
        answer = controller.results.answer_if_model
        if not (frame and scene and answer and answer.groups) or scene.x.jitter or scene.y.jitter:
            return None
        places = controller.overlays.query_places(scene)
        if answer.model.dataset is not scene.dataset or not places:
            return None
        x, y = places[controller.document.active]
        rows = np.array([group.rows[0] for group in answer.groups])
        ends = [frame.point(*place) for place in controller.overlays.row_places(scene, rows)]
        at: QPointF = frame.point(x, y)
        lengths = sorted(np.nan_to_num([QLineF(at, end).length() for end in ends]).tolist())
        reach = lengths[int(_CLOSE_SHARE * len(lengths)) if isinstance(scene, MapScene) else -1]
        if not (1e-3 < reach < _CROWDED and len(rows) > 1 and frame.rect.contains(at)):
            return None
        factor = reach / min(_ZOOMED, 0.4 * min(frame.width, frame.height))
        left, right, bottom, top = frame.zoom
        wide, high = (right - left) * factor / 2, (top - bottom) * factor / 2
        return x - wide, x + wide, y - high, y + high

    def _render(self) -> None:
        frame = self._canvas.frame
        self.button.setVisible(self._closer() is not None)
        if frame:
            self.button.adjustSize()
            corner = frame.rect.bottomRight().toPoint() - self.button.rect().bottomRight()
            self.button.move(corner.x() - 6, corner.y() - 6)
