"""Everything in the menus and the toolbar, declared as data."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from knn_desktop.app.state.tabs import Tab

if TYPE_CHECKING:
    from knn_desktop.ui.shell.workspace import Workspace

Key = QKeySequence.StandardKey
Condition = Callable[["Workspace"], object]


@dataclass(frozen=True)
class Action:
    id: str  # how code refers to it, whatever its text
    text: str
    run: Callable[["Workspace"], object]
    enabled: Condition | None = None
    keys: tuple[str | Key, ...] = ()
    checked: Condition | None = None
    icon: str = ""
    tip: str = ""


@dataclass(frozen=True)
class Submenu:
    """A menu whose entries are listed each time that it opens."""

    id: str
    text: str


def _is_open(w: "Workspace") -> object:
    return w.controller.is_open


def _has_model(w: "Workspace") -> object:
    return w.controller.model


def _has_query(w: "Workspace") -> object:
    return w.controller.model and w.controller.document.query


def _has_answer(w: "Workspace") -> object:
    return w.controller.model and w.controller.results.answer


def _has_source(w: "Workspace") -> object:
    return w.controller.files.can_reread


def _overlay(text: str, field: str, key: str, tip: str, enabled: Condition = _has_model) -> Action:
    def shown(w: "Workspace") -> object:
        return getattr(w.controller.view, field)

    def toggle(w: "Workspace") -> None:
        w.controller.show(**{field: not shown(w)})

    return Action(field, text, toggle, enabled, (key,), shown, tip=tip)


def _tab(number: int, tab: Tab) -> Action:
    keys = (f"Ctrl+{number}",) if number < 10 else ()
    action = Action(f"tab-{tab}", tab.caption, lambda w: w.tabs.go_to(tab), _is_open, keys)
    if tab is Tab.BEST_K:  # it is in the toolbar too
        return replace(action, icon="best-k", tip="Draw accuracy against k.")
    return action


MENUS: dict[str, list[Action | Submenu | None]] = {  # None is a separator
    "&File": [
        Action(
            "open",
            "&Open…",
            lambda w: w.files.choose(),
            None,
            (Key.Open,),
            icon="open",
            tip="Open a table or a project.",
        ),
        Submenu("recent", "Open &recent"),
        Submenu("samples", "Sa&mples"),
        Action("paste-table", "&Paste as a new table", lambda w: w.files.paste_table()),
        Action("reload", "Re&load", lambda w: w.controller.files.reread(), _has_source, ("F5",)),
        Action(
            "import-options",
            "&Import options…",
            lambda w: w.dialogs.show_import(),
            _has_source,
            ("Ctrl+I",),
        ),
        None,
        Action(
            "save",
            "&Save",
            lambda w: w.files.save(),
            _is_open,
            (Key.Save,),
            icon="save",
            tip="Save the data, settings and queries as one project.",
        ),
        Action(
            "save-as", "Save &as…", lambda w: w.files.save(rename=True), _is_open, ("Ctrl+Shift+S",)
        ),
        None,
        Action(
            "export-report",
            "&Export report…",
            lambda w: w.exports.export_report(),
            _has_model,
            ("Ctrl+E",),
            icon="report",
            tip="Write a self-contained HTML report.",
        ),
        Action("export-plot", "Export plo&t…", lambda w: w.exports.export_plot(), _has_model),
        Action(
            "export-neighbours",
            "Export &neighbours…",
            lambda w: w.exports.export_neighbours(),
            _has_answer,
        ),
        Action(
            "export-table", "Export &corrected table…", lambda w: w.exports.export_table(), _is_open
        ),
        None,
        Action("quit", "&Quit", lambda w: w.window.close(), None, ("Ctrl+Q",)),
    ],
    "&Edit": [
        Action(
            "undo",
            "&Undo",
            lambda w: w.controller.undo(),
            lambda w: w.controller.can_undo,
            (Key.Undo,),
            icon="undo",
        ),
        Action(
            "redo",
            "&Redo",
            lambda w: w.controller.redo(),
            lambda w: w.controller.can_redo,
            ("Ctrl+Shift+Z", "Ctrl+Y"),
            icon="redo",
        ),
        None,
        Action("paste", "Pa&ste rows", lambda w: w.files.paste(), None, (Key.Paste,)),
        Action(
            "copy-explanation",
            "Copy &explanation",
            lambda w: w.exports.copy_explanation(),
            _has_answer,
            ("Ctrl+Shift+C",),
        ),
        Action("copy-plot", "Copy &plot", lambda w: w.exports.copy_plot(), _has_model),
        Action("copy-command", "Copy as &command", lambda w: w.exports.copy_command(), _has_model),
        None,
        Action(
            "select-nothing",
            "Select &nothing",
            lambda w: w.controller.select_nothing(),
            _is_open,
            ("Esc",),
        ),
        Action("find", "&Find in the table", lambda w: w.tabs.find_row(), _is_open, (Key.Find,)),
    ],
    "&Query": [
        Action(
            "add-query",
            "&Add a query",
            lambda w: w.controller.queries.add(),
            _has_model,
            ("Ctrl+N",),
        ),
        Action(
            "next-query",
            "&Next query",
            lambda w: w.controller.queries.activate(w.controller.document.active + 1),
            _has_query,
            ("Ctrl+J",),
        ),
        Action(
            "type-query",
            "&Type its values",
            lambda w: w.answer.form.focus_first(),
            _has_model,
            ("Ctrl+T",),
        ),
        Action(
            "fill-query",
            "&Fill with typical values",
            lambda w: w.controller.queries.fill(),
            _has_model,
        ),
        Action("clear-query", "&Clear", lambda w: w.controller.queries.clear(), _has_query),
        Action(
            "remove-query", "&Remove", lambda w: w.controller.queries.remove(), _has_query, ("Del",)
        ),
        None,
        Submenu("add-as-row", "Add to the training rows a&s"),
    ],
    "&View": [
        _overlay(
            "&Regions",
            "regions",
            "Ctrl+R",
            "Colour each spot by the answer that the query would get there.",
        ),
        _overlay(
            "&Voronoi diagram",
            "voronoi",
            "Ctrl+D",
            "Needs Euclidean distance, and a query with only the two plotted numbers.",
            lambda w: w.controller.overlays.voronoi_applies,
        ),
        _overlay(
            "&Linear boundary",
            "boundary",
            "Ctrl+L",
            "Where a least-squares linear classifier changes its answer.",
        ),
        _overlay(
            "&Compare",
            "compare",
            "Ctrl+Shift+M" if sys.platform == "darwin" else "Ctrl+M",  # which minimises there
            "A linear classifier and two values of k, side by side.",
        ),
        None,
        Action(
            "scatter",
            "&Scatterplot",
            lambda w: w.controller.overlays.toggle_scatter(),
            _has_model,
            checked=lambda w: w.controller.overlays.shows_scatter,
            tip="Every row by two features, over the map of answers.",
        ),
        Action(
            "around",
            "&Around the query",
            lambda w: w.controller.overlays.toggle_around(),
            _has_model,
            ("Ctrl+Shift+A",),
            lambda w: w.controller.overlays.shows_around,
            tip="The nearest rows at their true distances, in a circle that sets k.",
        ),
        None,
        Action(
            "zoom-in",
            "Zoom &in",
            lambda w: w.plot.canvas.pointer.zoom(0.8),
            _has_model,
            (Key.ZoomIn, "Ctrl+="),
        ),
        Action(
            "zoom-out",
            "Zoom &out",
            lambda w: w.plot.canvas.pointer.zoom(1.25),
            _has_model,
            (Key.ZoomOut,),
        ),
        Action(
            "fit",
            "&Fit the data",
            lambda w: w.controller.show(zoom=None),
            _has_model,
            ("Ctrl+0",),
            icon="fit",
        ),
        None,
        Action(
            "focus-plot",
            "Go to the &plot",
            lambda w: w.plot.setFocus(Qt.FocusReason.TabFocusReason),
            _has_model,
            ("F6",),
        ),
        *(_tab(number, tab) for number, tab in enumerate(Tab, 1)),
        None,
        Submenu("panels", "Pa&nels"),
        Submenu("theme", "&Theme"),
    ],
    "&Model": [
        Action("set-k", "&Set k", lambda w: w.settings.k.type_in(), _has_model, ("Ctrl+K",)),
        Action(
            "increase-k",
            "&More neighbours",
            lambda w: w.settings.k.step(1),
            _has_model,
            ("Ctrl+Up",),
        ),
        Action(
            "decrease-k",
            "&Fewer neighbours",
            lambda w: w.settings.k.step(-1),
            _has_model,
            ("Ctrl+Down",),
        ),
        Action(
            "value-tables",
            "&Value differences…",
            lambda w: w.dialogs.show_value_tables(),
            _has_model,
        ),
        None,
        Action(
            "search-settings",
            "Search &all settings",
            lambda w: w.controller.studies.search_settings(),
            _has_model,
        ),
        Action(
            "classify-file",
            "&Classify a file…",
            lambda w: w.files.choose_second(),
            _has_model,
            ("Ctrl+Shift+O",),
            icon="classify",
            tip="Answer every row of a second file.",
        ),
    ],
    "&Help": [
        Action("tour", "&Tour", lambda w: w.dialogs.show_help("tour"), None, ("F1",)),
        Action("shortcuts", "&Shortcuts", lambda w: w.dialogs.show_help("shortcuts")),
        Action("about", "&About", lambda w: w.dialogs.show_help("about")),
    ],
}
TOOLBAR = (  # groups of ids
    ("open", "samples", "save"),
    ("undo", "redo"),
    ("tab-best-k", "classify-file", "export-report"),
)
