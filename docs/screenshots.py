"""This script does the tour's jobs in a real window, and saves the manual's pictures.

`python -m docs.screenshots` takes them all, and `python -m docs.screenshots tomato digit` only
those that are named. `cards` redraws the welcome page's pictures of the samples, which are
otherwise left alone. The public tables come from the folder in KNN_REFERENCE_DATA, and
`photographs` downloads its model if this computer does not have it.
"""

import os
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QFont, QImage, QPainter, QPen
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from knn_desktop.app.state.samples import SAMPLES
from knn_desktop.ui.kit.grid import Grid
from knn_desktop.ui.kit.marks import class_colour, draw_mark
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.theme import LIGHT, translucent
from knn_desktop.ui.pictures.tiles import paint_tile
from knn_desktop.ui.shell.welcome import PICTURE_SIZE
from tests.ui.driver import LEFT, PLAIN, Driver
from tests.ui.handwriting import DIGITS

IMAGES = Path(__file__).with_name("images")
TELCO = "Telco-Customer-Churn.csv"
PHOTOGRAPHS_OF_A_CLASS = 14


class Tourist(Driver):
    """A tourist has a window of 1280 by 720 with no hints, and a folder for files of its own."""

    def __init__(self, home: Path) -> None:
        preferences = Preferences(home / "preferences")
        for hint in "plot", "columns":
            preferences.settings.setValue(f"hints/{hint}", "seen")
        super().__init__(preferences)
        self.window.resize(1280, 720)
        self.home = home

    def pick_file(self, action: str, path: Path) -> None:
        with patch.object(QFileDialog, "getOpenFileName", return_value=(str(path), "")):
            self.do(action)

    def shoot(self, path: Path) -> None:
        self.controller.show(hover=None)
        self.window.statusBar().clearMessage()
        self.settle()
        QTest.qWait(900)  # The map glides to its place, and the progress bar goes.
        self.settle().window.grab().save(str(path))


def public(name: str) -> Path:
    return Path(os.environ["KNN_REFERENCE_DATA"]) / name


def tomato(app: Tourist) -> None:
    app.sample("Foods")


def digit(app: Tourist) -> None:
    app.sample("Digits").show_page("Draw")
    pad = app.panel.drawing.pad
    size = 0.7 * pad.height()
    corner = np.array([pad.width() / 2 - 0.3 * size, 0.15 * pad.height()])
    for stroke in DIGITS["3"]:
        points = [QPoint(*map(round, corner + size * np.array(at))) for at in stroke]
        QTest.mousePress(pad, LEFT, PLAIN, points[0])
        for point in points[1:]:
            QTest.mouseMove(pad, point)
        QTest.mouseRelease(pad, LEFT, PLAIN, points[-1])


def open_telco(app: Tourist) -> None:
    """Open the customers unless they are open, since learning them takes a while."""
    if not (app.controller.is_open and app.controller.document.table.name == TELCO):
        app.open(public(TELCO), predict=False).press(app.workspace.question.buttons["Churn"])


def answer(app: Tourist) -> None:
    open_telco(app)


def top(app: Tourist) -> None:
    open_telco(app)
    app.type(app.do("Decide").page("evaluation").decide.aim, "200 rows")
    app.press("List them")
    app.click_cell(app.page("predictions").grid, 0, double=True)


def shifts(app: Tourist) -> None:
    """Score 400 of the customers as if prices had risen and a way to pay had a new name."""
    open_telco(app)
    march = pd.read_csv(public(TELCO)).sample(400, random_state=0).drop(columns="Churn")
    march["MonthlyCharges"] = (1.3 * march["MonthlyCharges"]).round(2)
    march["PaymentMethod"] = march["PaymentMethod"].replace("Electronic check", "E-check")
    march.to_csv(app.home / "march.csv", index=False)
    app.pick_file("Score a file", app.home / "march.csv")
    app.press("Shifts")


def estimate(app: Tourist) -> None:
    app.open(public("usedcars.csv"), predict=False).press(app.workspace.question.buttons["price"])
    app.press("Learned")
    app.show_page("Values").press(app.panel.form.clear)
    for name, number in ("year", "2009"), ("mileage", "45000"):
        app.type(app.panel.form.editors[name].field, number)
    for name, level in ("model", "SE"), ("color", "Blue"), ("transmission", "AUTO"):
        app.choose(app.panel.form.editors[name], level)
    app.do("Name it").type(app.panel.name, "Blue 2009 SE")
    app.show_page("Why")


def messages(app: Tourist) -> None:
    app.window.choose_theme("dark")
    app.sample("Messages").do("Type its values").keys("Ctrl+A")
    QTest.keyClicks(app.panel.text_box.field, "My parcel is a week late and tracking shows nothing")


def photographs(app: Tourist) -> None:
    """Open three classes of rubbish, with one piece of cardboard filed under glass."""
    folder = app.home / "rubbish"
    with zipfile.ZipFile(public("trashnet.zip")) as packed:
        for kind in "cardboard", "glass", "metal":
            (folder / kind).mkdir(parents=True)
            names = sorted(name for name in packed.namelist() if f"/{kind}/{kind}" in name)
            for name in names[:PHOTOGRAPHS_OF_A_CLASS]:
                (folder / kind / Path(name).name).write_bytes(packed.read(name))
    stray = min((folder / "cardboard").iterdir())
    stray.rename(folder / "glass" / stray.name)
    app.open(folder, predict=False).press("Model for photographs")
    app.press("Download")
    app.window.activateWindow()
    app.settle().keys("Ctrl+5")
    suspects = next(one for one in app.page("review").findChildren(Grid) if one.isVisible())
    app.click_cell(suspects, 0, double=True)


def draw_samples(app: Driver) -> None:
    """Each sample's points on a clear ground, which suits both themes."""
    for sample in SAMPLES:
        scene = app.sample(sample.title).canvas.shown
        image = QImage(PICTURE_SIZE * 2, QImage.Format.Format_ARGB32)
        image.fill(Qt.GlobalColor.transparent)
        left, right, bottom, top = scene.whole
        xs = np.interp(scene.xs, (left, right), (14, image.width() - 14))
        ys = np.interp(scene.ys, (bottom, top), (image.height() - 10, 10))
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(translucent(LIGHT.faint, 0.16))
            painter.drawRoundedRect(image.rect(), 12, 12)
            if sample.shows_pixels:
                draw_pictures(app, painter)
            else:
                for x, y, mark in zip(xs, ys, scene.marks.tolist(), strict=True):
                    draw_mark(painter, QPointF(x, y), mark, 18 if len(xs) < 50 else 9, LIGHT)
        sample.picture.parent.mkdir(exist_ok=True)
        image.save(str(sample.picture))


def draw_pictures(app: Driver, painter: QPainter) -> None:
    """Paint the first ten rows, in two lines."""
    for row in range(10):
        line, place = divmod(row, 5)
        box = QRect(14 + 76 * place, 20 + 76 * line, 68, 68)
        rim = QPen(class_colour(row, LIGHT), 3)
        paint_tile(painter, box, app.controller.model.thumbnails.of_row(row), rim)


JOBS: dict[str, Callable[[Tourist], None]] = {
    job.__name__: job
    for job in (tomato, digit, answer, top, shifts, estimate, messages, photographs)
}


def main(names: list[str]) -> None:
    if unknown := set(names) - {*JOBS, "cards"}:
        sys.exit(f"There is no picture called {min(unknown)}. Choose from {', '.join(JOBS)}.")
    application = QApplication([])
    application.setFont(QFont("DejaVu Sans", 9))
    with tempfile.TemporaryDirectory() as home:
        app = Tourist(Path(home))
        for name, job in JOBS.items():
            if name in names:
                app.window.choose_theme("light")
                job(app)
                app.shoot(IMAGES / f"{name}.png")
        if "cards" in names:
            draw_samples(app)
        app.close()


if __name__ == "__main__":
    main(sys.argv[1:] or list(JOBS))
