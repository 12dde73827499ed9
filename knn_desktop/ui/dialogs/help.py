"""The Help dialog has the tour, the shortcuts and About."""

import sys
from collections.abc import Iterable
from html import escape
from pathlib import Path

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QTabWidget, QTextBrowser, QWidget

from knn_desktop import __version__
from knn_desktop.app.state.samples import RESOURCES
from knn_desktop.ui.kit.widgets import close_row, column

_NATIVE = QKeySequence.SequenceFormat.NativeText
_GESTURES = {
    "Click, or drag the marker": "Place the case",
    "Alt+click": "Place it without snapping",
    "Shift+click": "Add another case",
    "Double-click, or Enter in a table": "Make a row the case",
    "Arrow keys on the plot": "Nudge the case (further with Shift)",
    "Drag the background; wheel": "Pan; zoom",
    "Ctrl+click, Ctrl+drag": "Select points",
    "Ctrl+Shift+drag": "Select with a lasso",
    "Arrows, Shift+arrows in a sketch": "Move the brush; paint as it moves",
    "Space, A to F in a sketch": "Paint; pick a class",
    "Ctrl+C in a table": "Copy the selected rows",
    "Enter, Space in Label the rest": "Take the suggestion; skip the row",
    "A class's key, + in Label the rest": "Label the row; type a class",
    "F2 in the Data tab": "Edit a cell",
}


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget, log: Path, actions: Iterable[QAction]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Help")
        tour, shortcuts, about = (QTextBrowser(openLinks=False) for _ in range(3))
        tour.setMarkdown((RESOURCES / "help" / "tour.md").read_text(encoding="utf-8"))
        shortcuts.setHtml(_shortcuts(actions))
        about.setMarkdown((RESOURCES / "samples" / "CREDITS.md").read_text(encoding="utf-8"))
        about.textCursor().insertHtml(
            f"<h2>kNN Desktop {__version__}</h2>"
            "<p>Free software under the MIT licence. Built on Qt for Python (LGPL), pyqtgraph, "
            "NumPy, SciPy and pandas.</p>"
            f"<p>The log is {escape(str(log))}</p><p></p>"
        )
        self.pages = QTabWidget()
        self._by_id = {"tour": tour, "shortcuts": shortcuts, "about": about}
        for name, page in self._by_id.items():
            page.document().setDocumentMargin(14)
            self.pages.addTab(page, name.title())
        self.setLayout(column((self.pages, 1), close_row(self), margin=10))
        self.resize(640, 620)

    def show_page(self, name: str) -> None:
        self.pages.setCurrentWidget(self._by_id[name])


def _shortcuts(actions: Iterable[QAction]) -> str:
    """List the keys under their menus' names, which say what a bare “Remove” acts on."""
    gestures = {_native(gesture): meaning for gesture, meaning in _GESTURES.items()}
    groups = {"Plot and tables": gestures}
    for action in actions:
        if key := action.shortcut().toString(_NATIVE):
            groups.setdefault(action.data(), {})[key] = action.iconText()
    lines = []
    for heading, meanings in groups.items():
        lines.append(f"<tr><td colspan='2'><h3>{escape(heading)}</h3></td></tr>")
        lines += [
            f"<tr><td>{escape(key)}</td><td>{escape(meaning)}</td></tr>"
            for key, meaning in meanings.items()
        ]
    return f"<table cellpadding='3'>{''.join(lines)}</table>"


def _native(gesture: str) -> str:
    """Name the keys as this system does. On a Mac, Ctrl is Command and Alt is Option."""
    if sys.platform != "darwin":
        return gesture
    return gesture.replace("Ctrl", "Command").replace("Alt", "Option")
