"""This module has what must be said about the scatterplot, and the offers that go with that."""

from PySide6.QtCore import QLineF, QPointF

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.view import Zoom
from knn_desktop.ui.kit.widgets import STRETCH, button, column, link, row
from knn_desktop.ui.plot.canvas import Canvas
from knn_desktop.ui.plot.captions import Caption, Surface
from knn_desktop.ui.plot.layers.queries import query_places

_CROWDED = 30  # pixels from the query to its farthest voter
_ZOOMED = 110  # the same, after zooming to the neighbours


def map_caption(controller: Controller) -> str:
    """Say what the map's colours mean, where a reader could not tell from the axes."""
    caption = controller.overlays.slice_caption
    if not caption:
        return "Lengths are not to scale." if controller.overlays.is_out_of_scale else ""
    if controller.view.compare:
        return f"{caption} No error figure describes such a slice."
    if controller.view.regions or controller.view.boundary:
        return f"{caption} Pale rows differ in those."
    return "Pale rows differ from the query in features that are not plotted."


class MapNote(Surface):
    """This caption stands under the scatterplot or Compare. It takes no room while it is empty."""

    def __init__(self, controller: Controller, in_compare: bool = False) -> None:
        super().__init__()
        self._controller = controller
        self._in_compare = in_compare
        self.caption = Caption(2, "muted")
        self.flatten = link(
            "Use only these two",
            controller.queries.keep_plotted,
            "Make the query's other values blank, so that the map fits the rows that you see.",
        )
        self.reopen = link(
            "Around the query",
            controller.overlays.toggle_around,
            "Show the nearest rows at their true distances.",
        )
        links = row(self.flatten, self.reopen, STRETCH, gap=4)
        links.setContentsMargins(7, 0, 0, 2)
        self.setLayout(column(self.caption, links, gap=0))
        controller.watch(self._inputs, self._render)

    def _inputs(self) -> tuple[str, bool, bool]:
        controller = self._controller
        scene = self._controller.results.scene.value
        is_slice = bool(controller.overlays.slice_caption)
        text = map_caption(controller) if is_slice or not self._in_compare else ""
        can_flatten = is_slice and bool(scene and scene.x.feature)
        can_reopen = is_slice and not (controller.overlays.shows_around or self._in_compare)
        return text, can_flatten, can_reopen

    def _render(self) -> None:
        text, can_flatten, can_reopen = self._inputs()
        self.caption.show_text(text)
        self.caption.set_lines(2 if self._controller.overlays.slice_caption else 1)
        self.flatten.setVisible(can_flatten)
        self.reopen.setVisible(can_reopen)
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
        places = query_places(controller, scene)
        if answer.model.dataset is not scene.dataset or not places:
            return None
        x, y = places[controller.document.active]
        rows = [group.rows[0] for group in answer.groups]
        ends = (frame.point(scene.xs[row], scene.ys[row]) for row in rows)
        at: QPointF = frame.point(x, y)
        reach = max(QLineF(at, end).length() for end in ends)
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
