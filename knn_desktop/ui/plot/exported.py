"""This module writes what an exported picture of the plot says about itself."""

from knn_desktop.app.analysis.conditions import model_conditions, query_conditions
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.plot.around.export import AroundFigure, around_caption
from knn_desktop.ui.plot.canvas import Canvas
from knn_desktop.ui.plot.images import Exportable
from knn_desktop.ui.plot.map_pane import map_caption


def side_by_side(canvas: Canvas, around_width: int, height: int) -> list[tuple[Exportable, str]]:
    """Return the scatterplot and Around the query, whichever are open, with their captions."""
    controller = canvas.controller
    panes: list[tuple[Exportable, str]] = []
    around = controller.overlays.around_shown
    if around is None or controller.overlays.shows_scatter:
        panes.append((canvas, map_caption(controller)))
    if around:
        figure = AroundFigure(around, around_width, height, canvas.theme, legend=not panes)
        panes.append((figure, around_caption(around)))
    return panes


def conditions_of(controller: Controller) -> str:
    model = controller.model
    scene = controller.results.scene.value
    if model is None:
        return ""
    plotted = []
    if scene and controller.overlays.shows_scatter:
        plotted = [axis.feature for axis in (scene.x, scene.y) if axis.feature]
    query = controller.document.query
    comparing = controller.view.compare
    parts = [map_caption(controller)] if comparing and controller.overlays.slice_caption else []
    parts.append(model_conditions(model, without=("k",) if comparing else ()))
    if query or plotted:
        parts.append(query_conditions(model, query, tuple(plotted)))
    return " ".join(parts)
