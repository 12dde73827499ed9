"""The decision regions show, at each pixel, the answer that the active query would get there."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QImage

from knn_desktop.app.analysis.colours import LOWEST_MARK, class_mark, scale_marks
from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.app.controller.results import PlaneContext
from knn_desktop.app.runtime.jobs import publish_draft
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.core.plane.regions import RegionGrid, Regions
from knn_desktop.core.targets import NO_CLASS
from knn_desktop.ui.kit.marks import class_colour
from knn_desktop.ui.kit.theme import Theme
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.layers.base import OUTDATED, Picture, PictureLayer, image_of
from knn_desktop.ui.plot.layers.points import PointsLayer
from knn_desktop.util.arrays import Floats

if TYPE_CHECKING:
    from knn_desktop.ui.plot.canvas import Canvas

GridPainter = Callable[[Floats, Floats], RegionGrid]
_STEPS = 16, 4, 1  # device pixels per cell, in each pass
# Opacities out of 255, at a tied and at a unanimous vote. A faint colour on dark looks black.
_OPACITIES = {False: (14, 52), True: (38, 74)}
_ESTIMATE_OPACITY = 80


class RegionsLayer(PictureLayer):
    task = "Painting the regions"

    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(canvas)
        self._kept: tuple[PlaneContext, Regions] | None = None

    @property
    def wanted(self) -> bool:
        return self.controller.overlays.shows_regions

    @property
    def opacity(self) -> float:
        return OUTDATED if self.picture.late else 1

    def plane_context(self) -> PlaneContext | None:
        return self.controller.results.plane_context

    def grid_painter(self, at: PlaneContext) -> GridPainter:
        """Return the painter of a grid. Panning, zooming and moving k all reuse its index."""
        kept = self._kept
        if kept is None or replace(kept[0], predictor=at.predictor) != at:
            kept = at, Regions(at.predictor, at.scene.plane, at.vector, leave_out=at.leave_out)
        elif kept[0] != at:
            kept = at, kept[1].with_predictor(at.predictor)
        self._kept = kept
        return kept[1].paint

    def request(self, frame: Frame, scene: Scene) -> Request[Picture] | None:
        at = self.plane_context()
        model = self.controller.model
        theme = self.canvas.theme
        if not (at and model and model.target):
            return None
        points = next(one for one in self.canvas.layers if isinstance(one, PointsLayer)).picture
        if not (points.value and points.value.scene is scene):  # draw the points first
            return None
        paint = self.grid_painter(at)

        def work() -> Picture:
            labels = [class_mark(model, name) for name in at.predictor.dataset.classes]

            def picture(step: int) -> Picture:
                grid = paint(*_cell_centres(frame, step))
                if not labels:
                    return Picture(scene, frame, _shaded(grid, theme))
                return Picture(scene, frame, _coloured(grid, labels, theme, edges=step == 1))

            for step in _STEPS[:-1]:
                publish_draft(picture(step))
            return picture(_STEPS[-1])

        # A table's first regions have low priority, which limits the peak memory.
        return Request((frame, at, theme), work, delay=0 if self.picture.value else 0.001)


def _cell_centres(frame: Frame, step: int) -> tuple[Floats, Floats]:
    left, right, bottom, top = frame.zoom
    columns = max(1, round(frame.width * frame.ratio / step))
    lines = max(1, round(frame.height * frame.ratio / step))
    xs = left + (np.arange(columns) + 0.5) * (right - left) / columns
    return xs, top - (np.arange(lines) + 0.5) * (top - bottom) / lines


def _coloured(grid: RegionGrid, labels: list[int], theme: Theme, edges: bool) -> QImage:
    # The extra, clear colour is for "no answer", whose label -1 picks the last.
    colours = np.array(
        [*(class_colour(label, theme).getRgb() for label in labels), (0,) * 4], np.uint8
    )
    found = grid.labels
    rgba = colours.view(np.uint32)[:, 0][found].view(np.uint8).reshape(*found.shape, 4)
    faintest, strongest = _OPACITIES[theme.is_dark]
    alpha = (faintest + (strongest - faintest) * grid.margins).astype(np.uint8)
    if edges:
        across, down = found[:, 1:] != found[:, :-1], found[1:] != found[:-1]
        # Two steps of opacity soften the stairs of a slanting boundary.
        contacts = np.zeros(found.shape, np.uint8)
        contacts[:, 1:] += across
        contacts[:, :-1] += across
        contacts[1:] += down
        contacts[:-1] += down
        alpha = np.maximum(alpha, np.array([0, 125, 160, 160, 160], np.uint8)[contacts])
    rgba[..., 3] = np.where(found < 0, 0, alpha)
    return image_of(rgba)


def _shaded(grid: RegionGrid, theme: Theme) -> QImage:
    """Colour the estimates of a number on the scale that the rows have."""
    steps = range(LOWEST_MARK, NO_CLASS)
    colours = np.array([class_colour(mark, theme).getRgb() for mark in steps], np.uint8)
    rgba = colours[scale_marks(grid.margins.astype(np.float64)) - LOWEST_MARK]
    rgba[..., 3] = np.where(grid.labels < 0, 0, _ESTIMATE_OPACITY)
    return image_of(rgba)
