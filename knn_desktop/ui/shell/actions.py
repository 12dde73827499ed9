"""Everything in the menus and the toolbar, declared as data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

if TYPE_CHECKING:
    from knn_desktop.ui.shell.workspace import Workspace

Key = QKeySequence.StandardKey
Test = Callable[["Workspace"], object]


@dataclass(frozen=True)
class Action:
    text: str
    run: Callable[["Workspace"], object]
    enabled: Test | None = None
    keys: tuple[str | Key, ...] = ()
    checked: Test | None = None
    icon: str = ""
    tip: str = ""

    @property
    def name(self) -> str:
        return self.text.replace("&", "").rstrip("…")


def _open(w: "Workspace") -> object:
    return w.controller.is_open


def _model(w: "Workspace") -> object:
    return w.controller.model


def _query(w: "Workspace") -> object:
    return w.controller.model and w.controller.document.query


def _answer(w: "Workspace") -> object:
    return w.controller.model and w.controller.results.answer


def _source(w: "Workspace") -> object:
    return w.controller.files.can_reread


def _overlay(text: str, field: str, key: str, tip: str, enabled: Test = _model) -> Action:
    def shown(w: "Workspace") -> object:
        return getattr(w.controller.view, field)

    def toggle(w: "Workspace") -> None:
        w.controller.show(**{field: not shown(w)})

    return Action(text, toggle, enabled, (key,), shown, tip=tip)


def _tab(text: str, index: int) -> Action:
    return Action(text, lambda w: w.tabs.go_to(index), _open, (f"Ctrl+{index + 1}",))


MENUS: dict[str, list[Action | str | None]] = {  # a string is a submenu, None a separator
    "&File": [
        Action(
            "&Open…",
            lambda w: w.files.choose(),
            None,
            (Key.Open,),
            icon="open",
            tip="Open a table or a project.",
        ),
        "Open &recent",
        "Sa&mples",
        Action("&Paste a table", lambda w: w.files.paste(), None, (Key.Paste,)),
        Action("Re&load", lambda w: w.controller.files.reread(), _source, ("F5",)),
        Action("&Import options…", lambda w: w.show_import(), _source, ("Ctrl+I",)),
        None,
        Action(
            "&Save",
            lambda w: w.files.save(),
            _open,
            (Key.Save,),
            icon="save",
            tip="Save the data, settings and queries as one project.",
        ),
        Action("Save &as…", lambda w: w.files.save(rename=True), _open, ("Ctrl+Shift+S",)),
        None,
        Action(
            "&Export report…",
            lambda w: w.sharing.export_report(),
            _model,
            ("Ctrl+E",),
            icon="report",
            tip="Write a self-contained HTML report.",
        ),
        Action("Export plo&t…", lambda w: w.sharing.export_plot(), _model),
        Action("Export &neighbours…", lambda w: w.sharing.export_neighbours(), _answer),
        Action("Export &corrected table…", lambda w: w.sharing.export_table(), _open),
        None,
        Action("&Quit", lambda w: w.window.close(), None, ("Ctrl+Q",)),
    ],
    "&Edit": [
        Action("&Undo", lambda w: w.undo(), lambda w: w.can_undo, (Key.Undo,), icon="undo"),
        Action(
            "&Redo",
            lambda w: w.redo(),
            lambda w: w.can_redo,
            ("Ctrl+Shift+Z", "Ctrl+Y"),
            icon="redo",
        ),
        None,
        Action(
            "Copy &explanation", lambda w: w.sharing.copy_explanation(), _answer, ("Ctrl+Shift+C",)
        ),
        Action("Copy &plot", lambda w: w.sharing.copy_plot(), _model),
        Action("Copy as &command", lambda w: w.sharing.copy_command(), _model),
        None,
        Action("Select &nothing", lambda w: w.select_nothing(), _open, ("Esc",)),
        Action("&Find in the table", lambda w: w.tabs.find_row(), _open, (Key.Find,)),
    ],
    "&Query": [
        Action("&Add a query", lambda w: w.controller.queries.add(), _model, ("Ctrl+N",)),
        Action(
            "&Next query",
            lambda w: w.controller.queries.activate(w.controller.document.active + 1),
            _query,
            ("Ctrl+J",),
        ),
        Action("&Type its values", lambda w: w.answer.form.focus_first(), _model, ("Ctrl+T",)),
        Action("&Fill with typical values", lambda w: w.controller.queries.fill(), _model),
        Action("&Clear", lambda w: w.controller.queries.clear(), _query),
        Action("&Remove", lambda w: w.controller.queries.remove(), _query, ("Del",)),
        None,
        "Add to the training rows a&s",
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
            "Ctrl+M",
            "A linear classifier and two values of k, side by side.",
        ),
        None,
        Action(
            "Zoom &in", lambda w: w.plot.canvas.pointer.zoom(0.8), _model, (Key.ZoomIn, "Ctrl+=")
        ),
        Action("Zoom &out", lambda w: w.plot.canvas.pointer.zoom(1.25), _model, (Key.ZoomOut,)),
        Action(
            "&Fit the data", lambda w: w.controller.show(zoom=None), _model, ("Ctrl+0",), icon="fit"
        ),
        None,
        Action(
            "Go to the &plot",
            lambda w: w.plot.setFocus(Qt.FocusReason.TabFocusReason),
            _model,
            ("F6",),
        ),
        _tab("&Data", 0),
        _tab("&Evaluation", 1),
        None,
        "Pa&nels",
        "&Theme",
    ],
    "&Model": [
        Action("&Set k", lambda w: w.settings.k.type_in(), _model, ("Ctrl+K",)),
        Action("&More neighbours", lambda w: w.settings.k.step(1), _model, ("Ctrl+Up",)),
        Action("&Fewer neighbours", lambda w: w.settings.k.step(-1), _model, ("Ctrl+Down",)),
        Action("&Value differences…", lambda w: w.show_value_tables(), _model),
        None,
        Action(
            "Best &k",
            lambda w: w.tabs.go_to(2),
            _model,
            ("Ctrl+3",),
            icon="best-k",
            tip="Draw accuracy against k.",
        ),
        Action("Search &all settings", lambda w: w.controller.studies.search_settings(), _model),
        Action(
            "&Classify a file…",
            lambda w: w.tabs.predictions.choose(),
            _model,
            ("Ctrl+Shift+O",),
            icon="classify",
            tip="Answer every row of a second file.",
        ),
        _tab("&Predictions", 3),
        _tab("&Review labels", 4),
    ],
    "&Help": [
        Action("&Tour", lambda w: w.show_help(0), None, ("F1",)),
        Action("&Shortcuts", lambda w: w.show_help(1)),
        Action("&About", lambda w: w.show_help(2)),
    ],
}
TOOLBAR = (
    "Open",
    "Samples",
    "Save",
    None,
    "Undo",
    "Redo",
    None,
    "Best k",
    "Classify a file",
    "Export report",
)
ACTIONS = [entry for entries in MENUS.values() for entry in entries if isinstance(entry, Action)]
