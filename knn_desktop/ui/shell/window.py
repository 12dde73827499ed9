"""The main window's shell, which shows at once while the workspace is imported behind it."""

import gc
import threading
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from knn_desktop.ui.kit.bridge import Bridge
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.theme import apply_theme
from knn_desktop.ui.kit.widgets import column, holder
from knn_desktop.ui.shell.menus import Menus
from knn_desktop.ui.shell.welcome import Welcome

if TYPE_CHECKING:
    from knn_desktop.ui.shell.workspace import Workspace

_FIRST_SIZE = QSize(1366, 768)
_FIRST_PAINT_MS = 60


class MainWindow(QMainWindow):
    def __init__(self, profile: Preferences, *, threads: bool = True) -> None:
        """Without `threads` every job runs at once, which suits most tests."""
        apply_theme(profile.theme)
        super().__init__()
        self.profile = profile
        self.bridge = Bridge(self)
        self.post = self.bridge.post if threads else None
        self.setWindowTitle("kNN Desktop")
        self.setAcceptDrops(True)
        self.welcome = Welcome(self)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.centre = column((self.pages, 1), gap=0)
        self.setCentralWidget(holder(self.centre))
        self.menus = Menus(self)
        self._importer: threading.Thread | None = None
        self._collector: object = None
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        if not self.restoreGeometry(self.remembered("geometry")):
            room = self.screen().availableSize()
            self.resize(room.boundedTo(_FIRST_SIZE))
            if room.height() < _FIRST_SIZE.height() + 50:  # no room left for a title bar
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def remembered(self, key: str) -> QByteArray:
        value = self.profile.settings.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    @cached_property
    def workspace(self) -> "Workspace":
        if self._importer:
            self._importer.join()
        from knn_desktop.ui.shell.workspace import Workspace

        return Workspace(self)

    @property
    def has_workspace(self) -> bool:
        return "workspace" in vars(self)

    def load_workspace(self, path: Path | None) -> None:
        """Import the heavy modules while the user looks at the welcome view."""

        def work() -> None:
            try:
                import_module("knn_desktop.ui.shell.workspace")
            finally:
                self.bridge.post(ready)

        def ready() -> None:
            from pyqtgraph.util.garbage_collector import GarbageCollector

            gc.freeze()  # so that no collection has to walk all that was just imported
            self._collector = GarbageCollector()
            if self.isVisible():
                self.workspace.recovery.offer()
                if path:
                    self.open_path(path)
                # The regions need this, and importing it beside other heavy work stalls the window.
                self.workspace.controller.run(
                    "import", "", lambda job: import_module("scipy.spatial"), lambda _: None
                )

        def begin() -> None:
            # Collecting on a worker thread could destroy Qt objects there, so a timer takes over.
            gc.disable()
            self._importer = threading.Thread(target=work, name="knn-import")
            self._importer.start()

        QTimer.singleShot(_FIRST_PAINT_MS, self, begin)

    def open_path(self, path: Path) -> None:
        self.workspace.files.open(path)

    def choose_theme(self, choice: str) -> None:
        self.profile.settings.setValue("theme", choice)
        self._restyle()

    def _restyle(self) -> None:
        apply_theme(self.profile.theme)
        if self.has_workspace:
            self.workspace.controller.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.acceptProposedAction()
            # Later, so that a question about unsaved work does not hold up the file manager.
            QTimer.singleShot(0, self, lambda: self.open_path(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.has_workspace and not self.workspace.close():
            event.ignore()
            return
        self.profile.settings.setValue("geometry", self.saveGeometry())
        self.profile.settings.sync()


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
