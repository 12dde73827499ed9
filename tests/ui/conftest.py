import gc
import logging
import sys
import threading
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from knn_desktop.ui.kit.preferences import Preferences
from tests.ui.driver import Driver


@pytest.fixture(scope="session")
def qapp(qapp):
    if sys.platform == "win32":  # Offscreen, Qt would take whichever font it finds first.
        qapp.setFont(QFont(["DejaVu Sans", "Segoe UI"], 9))
    return qapp


@pytest.fixture
def no_offer(monkeypatch):
    """A test on a larger table may skip the trial of the learned model, which takes seconds."""
    monkeypatch.setattr("knn_desktop.app.controller.quality.learned_score", lambda *_: None)


@pytest.fixture(autouse=True)
def coarse_regions(request, monkeypatch):
    """Painting every pixel would take half of all the time, so only tests of pixels do."""
    if not request.node.get_closest_marker("every_pixel"):
        monkeypatch.setattr("knn_desktop.ui.plot.layers.regions._STEPS", (16, 8))


@pytest.fixture
def blank_start(monkeypatch):
    """A test of the textbook's figures, or of a first case, opens with no model or row chosen."""
    monkeypatch.setattr("knn_desktop.app.controller.files.introduced", lambda opened, _: opened)


@pytest.fixture
def preferences(qapp, tmp_path):
    return Preferences(tmp_path / "preferences")


@pytest.fixture
def user(monkeypatch):
    """Answer the modal dialogs as a user would, and record the questions."""
    replies = SimpleNamespace(file="", button=QMessageBox.Cancel, questions=[])

    def ask(box):
        replies.questions.append(box.text())
        return replies.button.value

    for name in "getOpenFileName", "getSaveFileName":
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(replies.file), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(replies.file))
    monkeypatch.setattr(QMessageBox, "exec", ask)
    return replies


@pytest.fixture
def launch(qtbot, preferences, user, caplog):
    """Open windows. Afterwards, nothing may have been logged and no thread may be left."""
    drivers = []

    def start(threads=False):
        drivers.append(Driver(preferences, threads))
        return drivers[-1]

    # A window collects garbage after each file that it opens. As in the product, freezing keeps
    # that from walking all that came before, which here is every module and every other test.
    gc.collect()
    gc.freeze()
    gc.disable()  # as in the product, where only the window's thread collects
    yield start
    for driver in drivers:
        driver.close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    errors = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
    assert not errors, "\n".join(logging.Formatter().format(record) for record in errors)
    assert not [
        t.name for t in threading.enumerate() if t.name.startswith("knn-") and "core" not in t.name
    ]


@pytest.fixture
def app(launch):
    return launch()


@pytest.fixture
def foods(app):
    return app.sample("Foods")
