"""The plot has a bar that chooses the axes, the best pairs and the overlays."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSplitter, QStackedWidget, QWidget

from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.ui.kit.hints import Hint
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.widgets import (
    Choice,
    add_entry,
    column,
    holder,
    icon_button,
    label,
    menu_button,
    row,
)
from knn_desktop.ui.plot.around.pane import AroundPane
from knn_desktop.ui.plot.brush import SketchBar
from knn_desktop.ui.plot.canvas import Canvas
from knn_desktop.ui.plot.chips import Chips
from knn_desktop.ui.plot.compare import Compare
from knn_desktop.ui.plot.exported import conditions_of, side_by_side
from knn_desktop.ui.plot.images import Panes
from knn_desktop.ui.plot.layers.boundary import BoundaryLayer
from knn_desktop.ui.plot.layers.highlight import HoverLayer, SelectionLayer
from knn_desktop.ui.plot.layers.names import NamesLayer
from knn_desktop.ui.plot.layers.neighbours import NeighboursLayer
from knn_desktop.ui.plot.layers.points import FadingPointsLayer
from knn_desktop.ui.plot.layers.predictions import PredictionsLayer
from knn_desktop.ui.plot.layers.queries import QueriesLayer
from knn_desktop.ui.plot.layers.regions import RegionsLayer
from knn_desktop.ui.plot.layers.voronoi import VoronoiLayer
from knn_desktop.ui.plot.map_pane import MapNote, ZoomOffer

LAYERS = (  # from the bottom up
    RegionsLayer,
    VoronoiLayer,
    BoundaryLayer,
    SelectionLayer,
    FadingPointsLayer,
    PredictionsLayer,
    NamesLayer,
    NeighboursLayer,
    HoverLayer,
    QueriesLayer,
)
_PAIRS_SHOWN = 12


class Plot(QWidget):
    def __init__(
        self, controller: Controller, actions: Mapping[str, QAction], preferences: Preferences
    ) -> None:
        super().__init__()
        self._controller = controller
        self.canvas: Canvas = Canvas(controller, controller.results.scene, LAYERS)
        Chips(self.canvas)
        self.compare = Compare(controller)
        self._pages = QStackedWidget()
        self._zoom_offer = ZoomOffer(self.canvas)
        self.note = MapNote(controller)
        self._map = holder(column((self.canvas, 1), self.note, gap=0))
        self.around = AroundPane(controller)
        self.around.hide()
        self._split = QSplitter(childrenCollapsible=False)
        for pane, share in (self._map, 55), (self.around, 45):
            self._split.addWidget(pane)
            self._split.setStretchFactor(self._split.count() - 1, share)
        self._split.setSizes([5500, 4500])
        self._pages.addWidget(self._split)
        self._pages.addWidget(self.compare)
        self.choices = [
            Choice(f"{name} axis", partial(self._pick, side), tip=f"The feature plotted {way}.")
            for side, (name, way) in enumerate((("x", "across"), ("y", "upwards")))
        ]
        self.best = QMenu(self)
        best = menu_button(
            "Best axes", self.best, "Pairs of features that say the most about the target."
        )
        overlays = QMenu(self, toolTipsVisible=True)
        overlays.addActions([actions[name] for name in ("regions", "voronoi", "boundary")])
        overlays.addSeparator()
        overlays.addActions([actions["scatter"], actions["around"], actions["compare"]])
        self._overlays = menu_button(
            "Overlays", overlays, "What to draw over the plot, and which panes to show."
        )
        self.lasso = icon_button(
            "lasso",
            "Select rows by drawing around them (or Ctrl+Shift+drag)",
            actions["lasso"].trigger,
        )
        self.lasso.setCheckable(True)
        self.sketch = SketchBar(controller)
        fit = icon_button("fit", "Fit the data", actions["fit"].trigger)
        x, y = self.choices
        self._axes = holder(row(label("x", "muted"), (x, 1), label("y", "muted"), (y, 1), best))
        self._bar = holder(
            row((self._axes, 1), (self.sketch, 1), self._overlays, self.lasso, fit, margin=6)
        )
        self._hint = Hint(
            preferences,
            "plot",
            "Click anywhere to ask about that spot. Double-click a point to ask about its row.",
        )
        self.setLayout(column(self._bar, (self._pages, 1), self._hint, gap=0))
        controller.watch(lambda: (controller.shows_sketch, controller.view.lasso), self._show_tools)
        controller.watch(lambda: controller.overlays.shows_around, self._retire_hint)
        scene = controller.results.scene
        controller.watch(
            lambda: (scene.value, scene.error, bool(controller.model)), self._show_axes
        )
        controller.watch(lambda: controller.overlays.ranking.state, self._list_pairs)
        controller.watch(
            lambda: (
                controller.view.compare,
                controller.overlays.shows_around,
                controller.overlays.shows_scatter,
            ),
            self._show_page,
        )

    def figure(self) -> tuple[Panes, str]:
        """Return what is showing, for export, and the conditions under which it was drawn."""
        conditions = conditions_of(self._controller)
        if self._controller.view.compare:
            return list(zip(self.compare.canvases, self.compare.captions, strict=True)), conditions
        tallest = self.canvas if self._controller.overlays.shows_scatter else self.around
        return side_by_side(self.canvas, self.around.width(), tallest.height()), conditions

    def _show_tools(self) -> None:
        is_sketch = self._controller.shows_sketch
        self.sketch.setVisible(is_sketch)
        self._axes.setVisible(not is_sketch)
        self._hint.offer(not is_sketch)
        self.lasso.setChecked(self._controller.view.lasso)

    def _retire_hint(self) -> None:
        """Dismiss the hint once the user has opened a row, as the second pane needs the room."""
        if self._controller.overlays.shows_around and self._controller.can_undo:
            self._hint.dismiss()

    def _show_axes(self) -> None:
        model = self._controller.model
        scene = self._controller.results.scene.value
        self._axes.setEnabled(model is not None)
        names: dict[str | None, str] = {name: name for name in model.positions} if model else {}
        for side, choice in enumerate(self.choices):
            axis = (scene.x, scene.y)[side] if scene else None
            if axis and axis.feature:
                choice.offer(names)
            else:
                choice.offer({None: f"Component {side + 1}" if axis else ""} | names)
            choice.show_value(axis and axis.feature)

    def _pick(self, side: int, name: str | None) -> None:
        controller = self._controller
        if name is None or controller.model is None:
            return
        axes = list(controller.results.axes or [*controller.model.positions, name][:2])
        if axes[1 - side] == name:
            axes.reverse()
        axes[side] = name
        self._use_axes(tuple(axes))

    def _use_axes(self, axes: tuple[str, ...]) -> None:
        self._controller.show(axes=axes, components=False, zoom=None)

    def _list_pairs(self) -> None:
        controller = self._controller
        menu = self.best
        menu.clear()
        if controller.model is None:
            return
        features = controller.model.dataset.features
        pairs = controller.overlays.ranking.current
        heading = "Accuracy with the pair alone"
        if controller.model.estimates:
            heading = "Low, middle or high told rightly by the pair alone"
        elif rare_class(controller.model.dataset) is not None:
            heading = "Balanced accuracy with the pair alone"
        menu.addAction(heading if pairs else "No pairs are ranked").setEnabled(False)
        for pair in (pairs or ())[:_PAIRS_SHOWN]:
            x, y = features[pair.x].name, features[pair.y].name
            text = f"{percent(pair.score, 0)}  {x}  ×  {y}"
            add_entry(menu, text, partial(self._use_axes, (x, y)))
        menu.addSeparator()
        components = add_entry(
            menu, "Principal components", lambda: controller.show(components=True, zoom=None)
        )
        components.setEnabled(sum(feature.kind is FeatureKind.NUMBER for feature in features) > 1)

    def _show_page(self) -> None:
        comparing = self._controller.view.compare
        self._pages.setCurrentIndex(int(comparing))
        overlays = self._controller.overlays
        had_focus = self.around.view.hasFocus() or self.canvas.hasFocus()
        self.around.setVisible(overlays.shows_around)
        self._map.setVisible(overlays.shows_scatter)
        pane = self.canvas if overlays.shows_scatter else self.around
        self.setFocusProxy(self.compare if comparing else pane)
        if had_focus and not (overlays.shows_around and overlays.shows_scatter):
            self.setFocus()
        self._controller.refresh()
