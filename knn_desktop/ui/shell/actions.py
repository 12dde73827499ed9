"""Everything in the menus and the toolbar is declared here as data."""

import sys
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from knn_desktop.app.state.tabs import AnswerPage, EvaluationPage, PlotKind, Tab
from knn_desktop.ui.shell.action_types import (
    KEYBOARD,
    Action,
    Condition,
    Key,
    Submenu,
    can_learn,
    has_answer,
    has_classes,
    has_model,
    has_pictures,
    has_query,
    has_source,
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

    return Action(field, text, toggle, enabled, (key,), shown, tip=tip)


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
        Action(
            "open-folder",
            "Open &folder…",
            lambda w: w.files.choose_folder(),
            tip="Open pictures, with a subfolder for each class.",
        ),
        Action(
            "new-sketch",
            "New s&ketch",
            lambda w: w.files.new_sketch(),
            None,
            ("Ctrl+Shift+N",),
            tip="Paint points on an empty plot.",
        ),
        Submenu("recent", "Open &recent"),
        Submenu("samples", "Samp&les"),
        Action("paste-table", "&Paste as a new table", lambda w: w.files.paste_table()),
        Action("reload", "Reloa&d", lambda w: w.files.reload(), has_source, ("F5",)),
        Action(
            "import-options",
            "&Import options…",
            lambda w: w.dialogs.show_import(),
            has_source,
            ("Ctrl+I",),
        ),
        None,
        Action(
            "save",
            "&Save",
            lambda w: w.files.save(),
            is_open,
            (Key.Save,),
            icon="save",
            tip="Save the data, settings and cases as one project.",
        ),
        Action(
            "save-as", "Save &as…", lambda w: w.files.save(rename=True), is_open, ("Ctrl+Shift+S",)
        ),
        Action(
            "save-used-only",
            "Save only what is &used…",
            lambda w: w.files.save_used_only(),
            has_model,
        ),
        None,
        Action(
            "export-report",
            "&Export report…",
            lambda w: w.exports.export_report(),
            has_model,
            ("Ctrl+E",),
            icon="report",
            tip="Write a self-contained HTML report.",
        ),
        Action(
            "export-case",
            "Export t&his case…",
            lambda w: w.exports.export_case(),
            has_answer,
            ("Ctrl+Shift+E",),
        ),
        Submenu("exports", "&More exports", is_open),
        Action(
            "export-predictions",
            "Export pre&dictions…",
            lambda w: w.exports.export_predictions(),
            lambda w: w.controller.predictions.shown,
            place="exports",
        ),
        Action(
            "export-plot",
            "Export plo&t…",
            lambda w: w.exports.export_plot(),
            has_model,
            place="exports",
        ),
        Action(
            "export-neighbours",
            "Export &neighbours…",
            lambda w: w.exports.export_neighbours(),
            has_answer,
            place="exports",
        ),
        Action(
            "export-table",
            "Export ta&ble…",
            lambda w: w.exports.export_table(),
            is_open,
            place="exports",
        ),
        Action(
            "guard",
            "&Guard formulas in CSV",
            lambda w: w.exports.toggle_guard(),
            checked=lambda w: w.exports.guards_formulas,
            place="exports",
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
            has_answer,
            ("Ctrl+Shift+C",),
        ),
        Action("copy-plot", "Copy &plot", lambda w: w.exports.copy_plot(), has_model),
        Action("copy-command", "Copy as &command", lambda w: w.exports.copy_command(), has_model),
        None,
        Action(
            "select-nothing",
            "Select &nothing",
            lambda w: w.controller.select_nothing(),
            is_open,
            ("Esc",),
            place=KEYBOARD,
        ),
        Action("find", "&Find in the table", lambda w: w.tabs.find_row(), is_open, (Key.Find,)),
    ],
    "&Table": [
        Action(
            "filter", "&Filter rows", lambda w: w.steps.focus_filter(), is_open, ("Ctrl+Shift+F",)
        ),
        Action("derive", "&New column…", lambda w: w.steps.new_column(), is_open),
        Action(
            "add-rows", "&Add rows from a file…", lambda w: w.files.choose_rows_to_add(), is_open
        ),
        Action("drop-copies", "&Drop copies", lambda w: w.controller.steps.drop_copies(), is_open),
        Action("steps", "&Steps…", lambda w: w.steps.show_steps(), is_open),
        Action(
            "skipped-pictures",
            "S&kipped pictures…",
            lambda w: w.dialogs.show_skipped(),
            lambda w: w.controller.pictures.skipped,
        ),
        None,
        Action("profile", "&Profile a column", lambda w: w.tabs.profile_column(), is_open),
        Action(
            "lasso",
            "&Lasso",
            lambda w: w.controller.show(lasso=not w.controller.view.lasso),
            has_model,
            checked=lambda w: w.controller.view.lasso,
        ),
    ],
    "&Case": [
        Action(
            "add-query",
            "&Add a case",
            lambda w: w.controller.queries.add(),
            has_model,
            ("Ctrl+N",),
        ),
        Action(
            "next-query",
            "&Next case",
            lambda w: w.controller.queries.activate(w.controller.document.active + 1),
            has_query,
            ("Ctrl+J",),
        ),
        Action(
            "type-query",
            "&Type its values",
            lambda w: w.answer.go_to(AnswerPage.VALUES),
            has_model,
            ("Ctrl+T",),
        ),
        Action(
            "choose-picture",
            "Choose a &picture…",
            lambda w: w.files.pictures.choose(),
            has_pictures,
        ),
        Action(
            "why",
            "&Why",
            lambda w: w.answer.go_to(AnswerPage.WHY),
            lambda w: has_target(w) and has_query(w),
            ("Ctrl+Shift+W",),
        ),
        Action(
            "neighbours",
            "Neigh&bours",
            lambda w: w.tabs.go_to(Tab.DATA, all_rows=False),
            has_query,
            ("Ctrl+Shift+B",),
        ),
        Action("name-query", "Na&me it…", lambda w: w.answer.rename(), has_query),
        Action(
            "fill-query",
            "&Fill with typical values",
            lambda w: w.controller.queries.fill(),
            has_model,
        ),
        Action("clear-query", "&Clear", lambda w: w.controller.queries.clear(), has_query),
        Action(
            "remove-query", "&Remove", lambda w: w.controller.queries.remove(), has_query, ("Del",)
        ),
        None,
        Submenu(
            "add-as-row", "Add to the training rows a&s", lambda w: has_classes(w) and has_query(w)
        ),
    ],
    "&View": [
        _plot(
            PlotKind.MAP,
            "&Map",
            "Ctrl+Shift+P",
            "All the features at once. Similar rows lie together.",
        ),
        _plot(
            PlotKind.FEATURES, "T&wo features", "Ctrl+Shift+T", "Every row by two of its values."
        ),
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
            icon="fit",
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
    ],
    "&Model": [
        Action(
            "learned",
            "&Learned model",
            lambda w: w.controller.edits.learned(not w.controller.document.settings.auto),
            can_learn,
            ("Ctrl+Shift+L",),
            lambda w: is_open(w) and w.controller.document.settings.auto,
        ),
        Submenu("first-model", "&Open tables with"),
        None,
        Action(
            "set-k",
            "&Set k",
            lambda w: w.settings.k.type_in(),
            has_model,
            ("Ctrl+K",),
            place=KEYBOARD,
        ),
        Action(
            "increase-k",
            "&More neighbours",
            lambda w: w.settings.k.step(1),
            has_model,
            ("Ctrl+Up",),
            place=KEYBOARD,
        ),
        Action(
            "decrease-k",
            "Fe&wer neighbours",
            lambda w: w.settings.k.step(-1),
            has_model,
            ("Ctrl+Down",),
            place=KEYBOARD,
        ),
        Action(
            "value-tables",
            "&Value differences…",
            lambda w: w.dialogs.show_value_tables(),
            has_classes,
        ),
        None,
        Action(
            "search-settings",
            "Search &all settings",
            lambda w: w.controller.studies.search_settings(),
            has_target,
        ),
        Action("plan", "How it is &tested…", lambda w: w.tabs.show_plan(), has_target),
        Action("pin", "&Pin it, to compare", lambda w: w.tabs.pin_model(), has_target, ("Ctrl+P",)),
        Action(
            "decide",
            "&Decide",
            lambda w: w.tabs.go_to(Tab.EVALUATION, evaluation_page=EvaluationPage.DECIDE),
            has_classes,
            ("Ctrl+Shift+D",),
            icon="decide",
            tip="Set a cut-off that catches a class.",
        ),
        Action(
            "classify-file",
            "S&core a file…",
            lambda w: w.files.choose_second(),
            has_target,
            ("Ctrl+Shift+O",),
            icon="classify",
            tip="Answer every row of a second file.",
        ),
        Action(
            "classify-folder",
            "Score a f&older…",
            lambda w: w.files.pictures.choose_folder_to_score(),
            lambda w: has_target(w) and has_pictures(w),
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
    ("decide", "classify-file", "export-report"),
)
