"""The main job, in an installed package: open the foods sample, click, and read the answer."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from knn_desktop.app.state.samples import RESOURCES, SAMPLES
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.theme import icon
from knn_desktop.ui.shell.launch import start


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        QApplication.processEvents()
        time.sleep(0.01)


def check(profile: Preferences) -> None:
    _app, window = start(["knn-desktop", "-platform", "offscreen"], profile)
    sys.excepthook = sys.__excepthook__
    assert RESOURCES.is_relative_to(sys.prefix), f"{RESOURCES} is not an installed copy."
    assert all(sample.path.is_file() for sample in SAMPLES)
    assert not any(icon(name).pixmap(32).isNull() for name in ("knn-desktop", "open"))

    wait_for("the workspace", lambda: window.has_workspace)
    cards = {card.accessibleName(): card for card in window.findChildren(QPushButton)}
    QTest.mouseClick(cards["Foods"], Qt.MouseButton.LeftButton)
    controller, canvas = window.workspace.controller, window.workspace.plot.canvas

    def answered(food_type: str) -> bool:
        answer = controller.is_open and controller.results.answer
        return bool(answer and answer.prediction == food_type and not controller.jobs.running)

    wait_for("a tomato to be a fruit", lambda: answered("fruit") and canvas.frame)
    beside_celery = canvas.frame.point(2, 9).toPoint()
    QTest.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=beside_celery)
    wait_for("a click beside celery to give vegetable", lambda: answered("vegetable"))
    controller.close()
    assert not profile.log.read_text(), profile.log.read_text()
    print(f"A click classified, with the samples and icons in {RESOURCES}")


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        check(Preferences(Path(folder)))
