"""How soon the window and the command start."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator

from benchmarks.driver import Window, choose_platform
from benchmarks.harness import Comparison, case, timed

_EXIT_ONCE_PAINTED = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
class Watch(QObject):
    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False
{start}
window.installEventFilter(watch := Watch())
app.exec()
"""
_BARE = """
from PySide6.QtWidgets import QApplication, QMainWindow
app = QApplication([]); window = QMainWindow(); window.resize(1366, 768); window.show()
"""
_OURS = """
import pathlib, sys
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.shell.launch import start
app, window = start(["knn-desktop"], Preferences(pathlib.Path(sys.argv[1])))
"""


@case
def launch() -> Iterator[Comparison]:
    choose_platform()
    with tempfile.TemporaryDirectory() as folder:

        def seconds(*arguments: str) -> float:
            command = [sys.executable, "-c", *arguments]
            return timed(lambda: subprocess.run(command, check=True, capture_output=True), runs=9)[
                0
            ]

        ours, bare = (
            seconds(_EXIT_ONCE_PAINTED.format(start=start), folder) for start in (_OURS, _BARE)
        )
        yield Comparison("Launch to the painted welcome view", ours, "a bare Qt window", bare)
        yield Comparison("knn --help", seconds("import knn_desktop.cli as c; c.main()", "--help"))


@case
def welcome() -> Iterator[Comparison]:
    window = Window()
    window.pause(0.5)
    yield Comparison("Longest stall of the welcome view, while the rest loads", window.stall)
    window.window.close()
