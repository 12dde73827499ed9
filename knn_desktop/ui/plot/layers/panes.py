"""These layers belong to Compare, and show other models than the document's."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from knn_desktop.app.analysis.colours import class_mark
from knn_desktop.app.controller.results import QUICK_WAIT, PlaneContext
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.ui.kit.marks import draw_mark
from knn_desktop.ui.plot.canvas import Canvas
from knn_desktop.ui.plot.labels import Rank
from knn_desktop.ui.plot.layers.queries import MARKER_RADIUS, MarkersLayer
from knn_desktop.ui.plot.layers.regions import GridPainter, RegionsLayer


class LinearRegions(RegionsLayer):
    wanted = True

    def plane_context(self) -> PlaneContext | None:
        return super().plane_context() if self.controller.overlays.linear.current else None

    def grid_painter(self, at: PlaneContext) -> GridPainter:
        linear = self.controller.overlays.linear.value
        assert linear is not None
        return partial(linear.paint, at.scene.plane, at.vector)


class RegionsAtK(RegionsLayer):
    wanted = True

    def __init__(self, pane: int, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._pane = pane
        self._derived: tuple[object, PlaneContext] | None = None

    def plane_context(self) -> PlaneContext | None:
        if (at := super().plane_context()) is None:
            return None
        k = min(self.controller.overlays.compared_ks[self._pane], len(at.predictor.training_rows))
        if self._derived is None or self._derived[0] != (at, k):
            predictor = at.predictor.with_settings(replace(at.predictor.settings, k=k, rote=False))
            self._derived = (at, k), replace(at, predictor=predictor)
        return self._derived[1]


class PaneMarkers(MarkersLayer):
    """The active query is labelled with the answer of this pane's model."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.answer = self.controller.derive("Answering", self._request)

    def _request(self) -> Request[str] | None:
        background = self.canvas.layers[0]
        model = self.controller.model
        assert isinstance(background, RegionsLayer)
        at = background.plane_context() if self.canvas.isVisible() else None
        if not (
            at and model and model.dataset.classes and (query := self.controller.document.query)
        ):
            return None
        place = at.scene.plane.project(model.vector(query))
        if np.isnan(place).any():
            return None
        paint = background.grid_painter(at)
        names = (*at.predictor.dataset.classes, "no answer")
        xs, ys = np.array([place]).T
        return Request((at, place), lambda: names[paint(xs, ys).labels[0, 0]], wait=QUICK_WAIT)

    def inputs(self) -> object:
        return super().inputs(), self.answer.current

    def decorate(self, painter: QPainter, at: QPointF, index: int) -> None:
        name = self.answer.current
        model = self.controller.model
        if not (name and model and index == self.controller.document.active):
            super().decorate(painter, at, index)
            return
        draw_mark(painter, at, class_mark(model, name), 10, self.canvas.theme)
        self.canvas.labels.add(Rank.QUERY, model.headline(name), [at], MARKER_RADIUS + 1)
