"""The report's pictures are drawn off screen in the light theme, whatever the window is doing."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt

from knn_desktop.app.analysis.conditions import model_conditions
from knn_desktop.app.analysis.drift.columns import Drift
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.report import Findings, gather, write_report
from knn_desktop.app.analysis.scores.measuring import NumberMeasurement
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.project.opening import Opened
from knn_desktop.app.runtime.jobs import Jobs, Post
from knn_desktop.app.state.document import Document
from knn_desktop.app.state.tabs import PlotKind, Tab
from knn_desktop.app.state.view import Selection, View
from knn_desktop.data.write.atomic import replacing
from knn_desktop.ui.kit.offscreen import ensure_application
from knn_desktop.ui.kit.theme import LIGHT
from knn_desktop.ui.plot.axes import AxesView
from knn_desktop.ui.plot.canvas import Canvas
from knn_desktop.ui.plot.charts.scores import FitChart, KChart, RocChart
from knn_desktop.ui.plot.charts.shift import ShiftChart
from knn_desktop.ui.plot.exported import conditions_of, panes_of
from knn_desktop.ui.plot.images import Panes, as_file_for, as_png
from knn_desktop.ui.plot.plot import LAYERS

_MOST_SHIFTS_DRAWN = 6


def _off_screen(view: AxesView, width: int, height: int) -> None:
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    view.resize(width, height)
    view.show()


class PlotFigure:
    """The figure has a controller of its own, so that the user can work on meanwhile."""

    def __init__(self, document: Document, model: Model, view: View, post: Post | None) -> None:
        self._controller = controller = Controller(Jobs(post))
        controller.results.maps.places_every_row = False  # The anchors make the same picture.
        self._canvas = Canvas(controller, LAYERS, LIGHT)
        _off_screen(self._canvas, 820, 520)
        plain = replace(view, hover=None, selection=Selection(), tab=Tab.DATA, compare=False)
        if view.plot is PlotKind.AROUND or view.compare:  # The figure is of the whole table.
            plain = replace(plain, plot=None, zoom=None)
        controller.open(document, plain, model=model)

    def figure(self) -> tuple[Panes, str]:
        canvas = self._canvas
        return panes_of(canvas, canvas.width(), canvas.height()), conditions_of(self._controller)

    def close(self) -> None:
        self._controller.close()
        self._canvas.hide()
        self._canvas.deleteLater()


class Figures(PlotFigure):
    """These are the report's pictures: the plot and the charts."""

    def __init__(self, findings: Findings, view: View, post: Post | None) -> None:
        super().__init__(findings.document, findings.model, view, post)
        self._findings = findings

    def when_drawn(self, then: Callable[[], None]) -> None:
        def check() -> None:
            if not self._controller.jobs.running:
                then()

        self._controller.watch(lambda: bool(self._controller.jobs.running), check)
        self._controller.refresh()

    def pictures(self) -> dict[str, bytes]:
        findings = self._findings
        charts: dict[str, AxesView] = {}
        if findings.curve:
            charts["curve"] = chart = KChart(fixed_theme=LIGHT)
            _off_screen(chart, 820, 300)
            chart.plot(findings.curve, findings.model.predictor.k, findings.model.root_k)
        if findings.screening:
            charts["roc"] = roc = RocChart(LIGHT)
            _off_screen(roc, 340, 300)
            roc.plot(findings.screening.roc)
        if isinstance(findings.measured, NumberMeasurement):
            charts["fit"] = fit = FitChart(fixed_theme=LIGHT)
            _off_screen(fit, 340, 300)
            fit.plot(findings.measured)
        conditions = f"{model_conditions(findings.model)} The search's scores only compare each k."
        pictures = {
            name: as_png([(view, "")], conditions if name == "curve" else "")
            for name, view in charts.items()
        }
        pictures["plot"] = as_png(*self.figure())
        for view in charts.values():
            view.deleteLater()
        return pictures | (_shift_pictures(findings.drift) if findings.drift else {})


def _shift_pictures(drift: Drift) -> dict[str, bytes]:
    pictures = {}
    for at, column in enumerate(drift.columns[:_MOST_SHIFTS_DRAWN]):
        charts = [ShiftChart(is_later=is_later, fixed_theme=LIGHT) for is_later in (False, True)]
        for chart, name in zip(charts, (drift.table_name, drift.file_name), strict=True):
            _off_screen(chart, 340, 180)
            chart.plot(column.bars, name)
            chart.resize(chart.width() + chart.axis_width, chart.height())
        pictures[f"shift-{at}"] = as_png([(chart, "") for chart in charts], "")
        for chart in charts:
            chart.deleteLater()
    return pictures


def write_map_offscreen(path: Path, document: Document, model: Model, view: View) -> None:
    """Write the whole map as a PNG or an SVG file, from the command line."""
    ensure_application()
    whole = replace(view, plot=PlotKind.MAP, zoom=None, compare=False)
    figure = PlotFigure(document, model, whole, None)
    try:
        content = as_file_for(path, *figure.figure())
    finally:
        figure.close()
    with replacing(path) as file:
        file.write(content)


def write_report_offscreen(path: Path, opened: Opened) -> None:
    """Write the report from the command line, which has no display and no application yet."""
    document = opened.document
    view = opened.view
    findings = gather(document, Model.of(document, opened.model), view)
    ensure_application()
    figures = Figures(findings, view, None)
    try:
        write_report(path, findings, figures.pictures())
    finally:
        figures.close()
