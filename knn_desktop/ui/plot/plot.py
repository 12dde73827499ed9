"""The plot shows one view at a time: the map, two features, or the rows around the query."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.tabs import PlotKind
from knn_desktop.ui.kit.hints import Hint
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.widgets import (
    column,
    holder,
)
from knn_desktop.ui.plot.around.pane import AroundPane
from knn_desktop.ui.plot.bar import AxesBar, PlotBar
from knn_desktop.ui.plot.canvas import Canvas
from knn_desktop.ui.plot.chips import Chips
from knn_desktop.ui.plot.compare import Compare
from knn_desktop.ui.plot.exported import conditions_of, panes_of
from knn_desktop.ui.plot.images import Panes
from knn_desktop.ui.plot.layers.boundary import BoundaryLayer
from knn_desktop.ui.plot.layers.glide import Glide
from knn_desktop.ui.plot.layers.highlight import HoverLayer, OddRowsLayer, SelectionLayer
from knn_desktop.ui.plot.layers.names import NamesLayer
from knn_desktop.ui.plot.layers.neighbours import NeighboursLayer
from knn_desktop.ui.plot.layers.points import FadingPointsLayer
from knn_desktop.ui.plot.layers.predictions import PredictionsLayer
from knn_desktop.ui.plot.layers.queries import QueriesLayer
from knn_desktop.ui.plot.layers.regions import RegionsLayer
from knn_desktop.ui.plot.layers.thumbnails import ThumbnailsLayer
from knn_desktop.ui.plot.layers.voronoi import VoronoiLayer
from knn_desktop.ui.plot.notes import PlotNote, ZoomOffer

LAYERS = (  # from the bottom up
    RegionsLayer,
    VoronoiLayer,
    BoundaryLayer,
    SelectionLayer,
    FadingPointsLayer,
    PredictionsLayer,
    OddRowsLayer,
    NamesLayer,
    NeighboursLayer,
    ThumbnailsLayer,
    HoverLayer,
    QueriesLayer,
)


class Plot(QWidget):
    def __init__(
        self, controller: Controller, actions: Mapping[str, QAction], preferences: Preferences
    ) -> None:
        super().__init__()
        self._controller = controller
        self.canvas: Canvas = Canvas(controller, LAYERS)
        Chips(self.canvas)
        self._glide = Glide(self.canvas)
        self._zoom_offer = ZoomOffer(self.canvas)
        self.note = PlotNote(controller)
        self.around = AroundPane(controller)
        self.compare = Compare(controller)
        self._rows = holder(column((self.canvas, 1), self.note, gap=0))
        self._rows.setFocusProxy(self.canvas)
        self._pages = QStackedWidget()
        for page in self._rows, self.around, self.compare:
            self._pages.addWidget(page)
        self.bar = PlotBar(controller, actions)
        self.axes = AxesBar(controller)
        self.hint = Hint(
            preferences,
            "plot",
            "Click anywhere to ask about that spot. Double-click a point to ask about its row.",
        )
        self.hint.fit_to_text()
        self.setLayout(column(self.bar, self.axes, (self._pages, 1), gap=0))
        controller.watch(lambda: (self._page, self._takes_clicks), self._show_page)

    def figure(self) -> tuple[Panes, str]:
        """Return what is showing, for export, and the conditions under which it was drawn."""
        conditions = conditions_of(self._controller)
        if self._controller.view.compare:
            return list(zip(self.compare.canvases, self.compare.captions, strict=True)), conditions
        return panes_of(self.canvas, self._pages.width(), self._pages.height()), conditions

    @property
    def _page(self) -> QWidget:
        if self._controller.view.compare:
            return self.compare
        return self.around if self._controller.plot is PlotKind.AROUND else self._rows

    @property
    def _takes_clicks(self) -> bool:
        controller = self._controller
        return controller.is_open and not controller.shows_sketch and self._page is not self.around

    def _show_page(self) -> None:
        page = self._page
        had_focus = self.hasFocus()
        self._pages.setCurrentWidget(page)
        self.setFocusProxy(page)
        if had_focus:
            self.setFocus()
        self.hint.offer(self._takes_clicks)
        self._controller.refresh()
