"""The main window shows at once, while the workspace is imported on another thread."""

import gc
import threading
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from knn_desktop.app.runtime.jobs import Lane
from knn_desktop.app.state.samples import Sample
from knn_desktop.ui.kit.bridge import Bridge
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.theme import apply_theme
from knn_desktop.ui.kit.widgets import column, holder, local_files
from knn_desktop.ui.shell.menus import Menus
from knn_desktop.ui.shell.welcome import Welcome

if TYPE_CHECKING:
    from knn_desktop.ui.shell.workspace import Workspace

_FIRST_SIZE = QSize(1366, 768)
_FIRST_PAINT_MS = 60


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences, *, threads: bool = True) -> None:
        """Without `threads` every job runs at once, which suits most tests."""
        apply_theme(preferences.theme)
        super().__init__()
        self.preferences = preferences
        self._bridge = Bridge(self)
        self._threads = threads
        self.setWindowTitle("kNN Desktop")
        self.setAcceptDrops(True)
        self.welcome = Welcome(
            preferences.recent,
            lambda: self.workspace.files.choose(),
            lambda: self.workspace.files.choose_folder(),
            self.open_path,
            self.open_sample,
            lambda: self.workspace.files.new_sketch(),
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._centre = column((self._pages, 1), gap=0)
        self.setCentralWidget(holder(self._centre))
        self.menus = Menus(self, preferences, lambda: self.workspace, self.choose_theme)
        self._importer: threading.Thread | None = None
        self._collector: object = None
        self._workspace: Workspace | None = None
        self._building = self._build()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        if not self.restoreGeometry(preferences.layout("geometry")):
            room = self.screen().availableSize()
            self.resize(room.boundedTo(_FIRST_SIZE))
            if room.height() < _FIRST_SIZE.height() + 50:  # no room left for a title bar
                self.setWindowState(Qt.WindowState.WindowMaximized)

    @property
    def workspace(self) -> "Workspace":
        """Return the workspace, once it is fully built."""
        while self._workspace is None:
            self._workspace = next(self._building)
        return self._workspace

    def _build(self) -> "Iterator[Workspace | None]":
        if self._importer:
            self._importer.join()
        from knn_desktop.ui.shell.workspace import Workspace

        workspace = Workspace(self, self._pages, self._bridge, threads=self._threads)
        yield from workspace.build(self.preferences, self.menus.actions)
        self._centre.insertWidget(0, workspace.banners)
        self.menus.toolbar.addWidget(workspace.steps)
        self.menus.follow(workspace)
        workspace.controller.refresh()
        yield workspace

    @property
    def has_workspace(self) -> bool:
        return self._workspace is not None

    def load_workspace(self, path: Path | None) -> None:
        """Import the heavy modules while the user looks at the welcome view."""

        def work() -> None:
            try:
                import_module("knn_desktop.ui.shell.workspace")
            finally:
                self._bridge.post(ready)

        def ready() -> None:
            from pyqtgraph.util.garbage_collector import GarbageCollector

            gc.freeze()  # so that no collection has to walk all that was just imported
            self._collector = GarbageCollector()
            build_some()

        def build_some() -> None:
            if self.isVisible() and self._workspace is None:
                self._workspace = next(self._building)
                QTimer.singleShot(1, self, build_some)
            elif self.isVisible():
                self.workspace.recovery.offer()
                if path:
                    self.open_path(path)
                # The regions need this, and importing it beside other heavy work stalls the window.
                self.workspace.controller.run(
                    Lane.IMPORT, "", lambda: import_module("scipy.spatial"), lambda _: None
                )

        def begin() -> None:
            # Collecting on a worker thread could destroy Qt objects there, so a timer takes over.
            gc.disable()
            self._importer = threading.Thread(target=work, name="knn-import")
            self._importer.start()

        QTimer.singleShot(_FIRST_PAINT_MS, self, begin)

    def open_path(self, path: Path) -> None:
        self.workspace.files.take([path])

    def open_sample(self, sample: Sample) -> None:
        self.workspace.files.open_sample(sample)

    def choose_theme(self, choice: str) -> None:
        self.preferences.settings.setValue("theme", choice)
        self._restyle()

    def _restyle(self) -> None:
        apply_theme(self.preferences.theme)
        if self.has_workspace:
            self.workspace.controller.refresh()

    def _takes_image(self, data: QMimeData) -> bool:
        return self.has_workspace and self.workspace.files.pictures.takes_image(data)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()) or self._takes_image(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        data = event.mimeData()
        if paths := local_files(data):
            event.acceptProposedAction()
            # Later, so that a question about unsaved work does not hold up the file manager.
            QTimer.singleShot(0, self, lambda: self.workspace.files.take(paths))
        elif self._takes_image(data):
            event.acceptProposedAction()
            self.workspace.files.pictures.ask_about_image(QImage(data.imageData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.has_workspace and not self.workspace.close():
            event.ignore()
            return
        self.preferences.settings.setValue("geometry", self.saveGeometry())
        self.preferences.settings.sync()
