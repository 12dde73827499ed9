"""Each plot, overlay and tab has an action. The Overlays button lists those of the overlays."""

import sys
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from knn_desktop.app.state.tabs import PlotKind, Tab
from knn_desktop.ui.shell.action_types import (
    KEYBOARD,
    Action,
    Condition,
    Key,
    Submenu,
    has_classes,
    has_model,
    has_target,
    is_open,
)

if TYPE_CHECKING:
    from knn_desktop.ui.shell.workspace import Workspace


def _overlay(text: str, field: str, key: str, tip: str, enabled: Condition = has_model) -> Action:
    def shown(w: "Workspace") -> object:
        return getattr(w.controller.view, field)

    def toggle(w: "Workspace") -> None:
        w.controller.show(**{field: not shown(w)})

    return Action(field, text, toggle, enabled, (key,), shown, tip=tip, place=KEYBOARD)


def _plot(kind: PlotKind, text: str, key: str, tip: str) -> Action:
    def is_shown(w: "Workspace") -> bool:
        return w.controller.plot is kind

    def show(w: "Workspace") -> None:
        w.controller.show_plot(kind)

    def applies(w: "Workspace") -> object:
        return has_model(w) and (kind is not PlotKind.FEATURES or w.controller.can_plot_features)

    return Action(f"plot-{kind}", text, show, applies, (key,), is_shown, tip=tip)


def _tab(number: int, tab: Tab) -> Action:
    keys = (f"Ctrl+{number}",) if number < 10 else ()
    applies = is_open if tab in (Tab.DATA, Tab.REVIEW) else has_target
    return Action(
        f"tab-{tab}", tab.caption, lambda w: w.tabs.go_to(tab), applies, keys, place=KEYBOARD
    )


VIEW_MENU: list[Action | Submenu | None] = [
    _plot(
        PlotKind.MAP,
        "&Map",
        "Ctrl+Shift+P",
        "All the features at once. Similar rows lie together.",
    ),
    _plot(PlotKind.FEATURES, "T&wo features", "Ctrl+Shift+T", "Every row by two of its values."),
    _plot(
        PlotKind.AROUND,
        "&Around",
        "Ctrl+Shift+A",
        "The nearest rows at their true distances, in a circle that sets k.",
    ),
    None,
    Action(
        "pixels",
        "Rows as pictur&es",
        lambda w: w.controller.pixels.toggle(),
        lambda w: w.controller.pixels.available,
        checked=lambda w: w.controller.pixels.are_shown,
        tip="Show each row's square of pixels as a picture.",
    ),
    Action(
        "regions",
        "&Regions",
        lambda w: w.controller.show(regions=not w.controller.overlays.shows_regions),
        lambda w: w.controller.overlays.can_show_regions,
        ("Ctrl+R",),
        lambda w: w.controller.overlays.shows_regions,
        tip="Colour each spot by the answer that the case would get there.",
        place=KEYBOARD,
    ),
    _overlay(
        "&Voronoi diagram",
        "voronoi",
        "Ctrl+D",
        "Needs Euclidean distance, and a case with only the two plotted numbers.",
        lambda w: w.controller.overlays.voronoi_applies,
    ),
    _overlay(
        "&Linear boundary",
        "boundary",
        "Ctrl+L",
        "Where a least-squares linear classifier changes its answer.",
        lambda w: has_classes(w) and w.controller.plot is PlotKind.FEATURES,
    ),
    _overlay(
        "&Compare",
        "compare",
        "Ctrl+Shift+M" if sys.platform == "darwin" else "Ctrl+M",  # which minimises there
        "A linear classifier and two values of k, side by side.",
        lambda w: has_classes(w) and w.controller.can_plot_features,
    ),
    None,
    Action(
        "zoom-in",
        "Zoom &in",
        lambda w: w.plot.canvas.pointer.zoom(0.8),
        has_model,
        (Key.ZoomIn, "Ctrl+="),
    ),
    Action(
        "zoom-out",
        "Zoom &out",
        lambda w: w.plot.canvas.pointer.zoom(1.25),
        has_model,
        (Key.ZoomOut,),
    ),
    Action(
        "fit",
        "&Fit the data",
        lambda w: w.controller.show(zoom=None),
        has_model,
        ("Ctrl+0",),
        place=KEYBOARD,
    ),
    None,
    Action(
        "focus-plot",
        "Go to the &plot",
        lambda w: w.plot.setFocus(Qt.FocusReason.TabFocusReason),
        is_open,
        ("F6",),
        place=KEYBOARD,
    ),
    *(_tab(number, tab) for number, tab in enumerate(Tab, 1)),
    None,
    Submenu("panels", "Pa&nels", is_open),
    Submenu("theme", "&Theme"),
]
