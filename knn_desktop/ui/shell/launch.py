"""This module starts the window. Only Qt is imported before it shows."""

import ctypes
import logging
import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from knn_desktop import __version__
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.theme import icon
from knn_desktop.ui.shell.private_files import start_private_log
from knn_desktop.ui.shell.window import MainWindow

_M_ARENA_MAX = -8
USAGE = (
    "Usage: knn-desktop [FILE]\n\n"
    "Opens the window, on a table, a folder of pictures or a .knn project if one is given."
)


class Application(QApplication):
    file_opened = Signal(object)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # how macOS delivers a double-clicked file
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def catch_exceptions(window: MainWindow) -> None:
    """An unexpected exception is logged and shown in a banner, and the program keeps running."""

    def report(kind: type, error: BaseException, trace: TracebackType | None) -> None:
        if window.has_workspace:
            # Not at once: this may be the middle of a paint, or of the very refresh that failed.
            QTimer.singleShot(
                0, window, lambda: window.workspace.controller.notices.report_error(error)
            )
        else:
            logging.getLogger(__name__).error("Unexpected error", exc_info=error)

    sys.excepthook = report


def _tune_for_threads() -> None:
    # Qt gives up the interpreter lock at many calls; a busy worker must hand it back quickly.
    sys.setswitchinterval(0.0005)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)  # so that memory freed on one thread can be reused on the others


def start(arguments: list[str], preferences: Preferences) -> tuple[Application, MainWindow]:
    _tune_for_threads()
    # Qt takes out its own options. On Windows it would also turn any letter outside the system's
    # code page into "?", so it is given the arguments in ASCII.
    escaped = [word.encode("ascii", "backslashreplace").decode() for word in arguments]
    originals = dict(zip(escaped, arguments, strict=True))
    app = Application(escaped)
    app.setApplicationName("kNN Desktop")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("knn-desktop")
    app.setWindowIcon(icon("knn-desktop"))
    start_private_log(preferences)
    window = MainWindow(preferences)
    catch_exceptions(window)
    app.file_opened.connect(window.open_path)
    window.show()
    files = [originals.get(word, word) for word in app.arguments()[1:]]
    window.load_workspace(Path(files[0]) if files else None)
    return app, window


def main() -> None:
    if {"-h", "--help", "--version"} & set(sys.argv[1:]):
        print(f"knn-desktop {__version__}" if "--version" in sys.argv else USAGE)
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app, _window = start(sys.argv, Preferences())
    sys.exit(app.exec())
