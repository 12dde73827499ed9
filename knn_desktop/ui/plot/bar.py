"""The bars above the plot choose its view, its colours and its two features."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from knn_desktop.app.analysis.plot.colourings import colour_options
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.tabs import PlotKind
from knn_desktop.app.state.view import ColourBy
from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    add_entry,
    holder,
    icon_button,
    label,
    menu_button,
    row,
    toggle,
)
from knn_desktop.ui.plot.brush import SketchBar

_PAIRS_SHOWN = 12
_COLOUR_WIDTH = 14  # characters


class PlotBar(QWidget):
    def __init__(self, controller: Controller, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._controller = controller
        views = QActionGroup(self)
        self.buttons = {}
        for kind, role in zip(PlotKind, ("first", "middle", "last"), strict=True):
            action = views.addAction(actions[f"plot-{kind}"])
            show = partial(controller.show_plot, kind)
            self.buttons[kind] = toggle(action.iconText(), show, action.toolTip(), role)
            self.buttons[kind].setAutoExclusive(True)
        self._switch = holder(row(*self.buttons.values(), gap=0))
        self.sketch = SketchBar(controller)
        self.colour = Choice("Colour", self._colour_by, tip="What the rows are coloured by.")
        self.colour.setMinimumContentsLength(_COLOUR_WIDTH)
        self._colours = holder(row(label("Colour", "muted"), self.colour))
        overlays = QMenu(self, toolTipsVisible=True)
        overlays.addActions([actions[name] for name in ("regions", "voronoi", "boundary")])
        overlays.addSeparator()
        overlays.addAction(actions["compare"])
        self._overlays = menu_button("Overlays", overlays, "What to draw over the plot.")
        self.lasso = icon_button(
            "lasso",
            "Select rows by drawing around them (or Ctrl+Shift+drag)",
            lambda: controller.show(lasso=not controller.view.lasso),
        )
        self.lasso.setCheckable(True)
        self._fit = icon_button("fit", "Fit the data", actions["fit"].trigger)
        tools = self._overlays, self._colours, self.lasso, self._fit
        self.setLayout(row(self._switch, self.sketch, STRETCH, *tools, margin=6))
        controller.watch(self._inputs, self._render)
        controller.watch(lambda: (controller.model, controller.results.colour), self._list_colours)

    def _inputs(self) -> object:
        controller = self._controller
        view = controller.view
        return controller.plot, controller.shows_sketch, view.compare, view.lasso, controller.model

    def _render(self) -> None:
        controller = self._controller
        kind = controller.plot
        model = controller.model
        is_sketch = controller.shows_sketch and kind is PlotKind.FEATURES
        has_rows = kind is not PlotKind.AROUND
        self.buttons[kind].setChecked(True)
        self.buttons[PlotKind.FEATURES].setVisible(controller.can_plot_features)
        self._switch.setVisible(not is_sketch)
        self._switch.setEnabled(model is not None)
        self.sketch.setVisible(is_sketch)
        has_colours = model is not None and not (is_sketch or controller.view.compare)
        self._colours.setVisible(has_rows and has_colours)
        self._overlays.setVisible(kind is PlotKind.FEATURES)
        self.lasso.setVisible(has_rows)
        self.lasso.setChecked(controller.view.lasso)
        self._fit.setVisible(has_rows)

    def _list_colours(self) -> None:
        if model := self._controller.model:
            self.colour.offer(colour_options(model))
            self.colour.show_value(self._controller.results.colour)

    def _colour_by(self, option: tuple[ColourBy, str | None]) -> None:
        by, column = option
        self._controller.show(colour=by, colour_column=column)


class AxesBar(QWidget):
    """This bar chooses the two features. It shows only where there are more than two."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.choices = [
            Choice(f"{name} axis", partial(self._pick, side), tip=f"The feature plotted {way}.")
            for side, (name, way) in enumerate((("x", "across"), ("y", "upwards")))
        ]
        self.best = QMenu(self)
        self._best = menu_button(
            "Best axes", self.best, "Pairs of features that say the most about the target."
        )
        x, y = self.choices
        layout = row(label("x", "muted"), (x, 1), label("y", "muted"), (y, 1), self._best)
        layout.setContentsMargins(8, 0, 6, 6)
        self.setLayout(layout)
        controller.watch(
            lambda: (self._applies, controller.results.axes, controller.model), self._render
        )
        controller.watch(lambda: controller.overlays.ranking.state, self._list_pairs)

    @property
    def _applies(self) -> bool:
        controller = self._controller
        has_choice = controller.model is not None and len(controller.model.plottable) > 2
        return has_choice and controller.plot is PlotKind.FEATURES

    def _render(self) -> None:
        self.setVisible(self._applies)
        if (model := self._controller.model) is None:
            return
        self._best.setVisible(bool(model.target))
        axes = self._controller.results.axes or (None, None)
        for choice, name in zip(self.choices, axes, strict=True):
            choice.offer({one: one for one in model.plottable})
            choice.show_value(name)

    def _pick(self, side: int, name: str | None) -> None:
        controller = self._controller
        if name is None or controller.model is None:
            return
        axes = list(controller.results.axes or [*controller.model.plottable, name][:2])
        if axes[1 - side] == name:
            axes.reverse()
        axes[side] = name
        self._use_axes(tuple(axes))

    def _use_axes(self, axes: tuple[str, ...]) -> None:
        self._controller.show(axes=axes, zoom=None)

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
