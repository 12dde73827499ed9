"""This module writes what an exported picture of the plot says about itself."""

from knn_desktop.app.analysis.conditions import model_conditions, query_conditions
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.tabs import PlotKind
from knn_desktop.ui.plot.around.export import AroundFigure, around_caption
from knn_desktop.ui.plot.canvas import Canvas
from knn_desktop.ui.plot.images import Exportable
from knn_desktop.ui.plot.notes import plot_caption


def panes_of(canvas: Canvas, width: int, height: int) -> list[tuple[Exportable, str]]:
    """Return the view that is showing, with its caption. Around is drawn at the given size."""
    if around := canvas.controller.overlays.around_shown:
        return [(AroundFigure(around, width, height, canvas.theme), around_caption(around))]
    return [(canvas, plot_caption(canvas.controller))]


def conditions_of(controller: Controller) -> str:
    model = controller.model
    scene = controller.results.scene.value
    if model is None:
        return ""
    plotted = []
    if scene and controller.plot is PlotKind.FEATURES:
        plotted = [axis.feature for axis in (scene.x, scene.y) if axis.feature]
    query = controller.document.query
    comparing = controller.view.compare
    parts = [plot_caption(controller)] if comparing and controller.overlays.slice_caption else []
    parts.append(model_conditions(model, without=("k",) if comparing else ()))
    if query or plotted:
        parts.append(query_conditions(model, query, tuple(plotted)))
    return " ".join(parts)
