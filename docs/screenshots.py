"""Regenerates the manual's screenshots: `uv run python -m docs.screenshots`."""

import os
import tempfile
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from knn_desktop.ui.kit.preferences import Preferences
from tests.ui.driver import Driver

IMAGES = Path(__file__).with_name("images")


def take_all(app: Driver, folder: Path) -> None:
    def shoot(name: str) -> None:
        app.controller.show(hover=None)
        app.settle().window.grab().save(str(folder / f"{name}.png"))

    app.sample("Foods")
    shoot("tomato")
    confusion = app.sample("Breast cancer").do("Evaluation").page("evaluation").confusion
    app.click_cell(confusion.matrix, 1, 1)
    app.click_cell(confusion.rows, 0, double=True)
    shoot("evaluation")
    app.window.choose_theme("dark")
    app.sample("Wine").do("Search all settings")
    shoot("best-k")
    app.window.choose_theme("light")
    app.sample("Mixture").do("Remove").do("Compare")
    shoot("compare")


if __name__ == "__main__":
    application = QApplication([])
    application.setFont(QFont("DejaVu Sans", 9))
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        driver = Driver(Preferences(Path(home)))
        take_all(driver, IMAGES)
        driver.close()
