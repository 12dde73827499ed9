"""Regenerates the manual's screenshots and the samples' pictures: `python -m docs.screenshots`."""

import os
import tempfile
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QFont, QImage, QPainter, QPen
from PySide6.QtWidgets import QApplication

from knn_desktop.app.state.samples import SAMPLES
from knn_desktop.ui.kit.marks import class_colour, draw_mark
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.theme import LIGHT, translucent
from knn_desktop.ui.pictures.tiles import paint_tile
from knn_desktop.ui.shell.welcome import PICTURE_SIZE
from tests.ui.driver import Driver

IMAGES = Path(__file__).with_name("images")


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


def paint_spirals(app: Driver) -> None:
    turns = np.sqrt(np.linspace(0.02, 1, 110)) * 3.4 * np.pi
    spiral = np.column_stack([np.cos(turns), np.sin(turns)]) * turns[:, None] * 0.42
    scatter = np.random.default_rng(0).normal(0, 0.14, spiral.shape)
    for brush, side in ("A", 1), ("B", -1):
        app.controller.show(brush=brush)
        app.controller.edits.paint([10, 5] + side * spiral + scatter, None)


def take_all(app: Driver, folder: Path, data: Path) -> None:
    def shoot(name: str) -> None:
        app.controller.show(hover=None)
        app.settle().window.grab().save(str(folder / f"{name}.png"))
        app.controller.saved = app.controller.document

    app.sample("Foods")
    shoot("tomato")

    paint_spirals(app.do("New sketch"))
    shoot("sketch")

    app.open(data / "Telco-Customer-Churn.csv").press("Learned")
    app.click_cell(app.tabs.data.grid, 5, double=True)
    app.show_page("Why")
    shoot("answer")

    app.do("Decide").keys("Return")
    app.show_page("Values")
    shoot("decide")

    app.open(data / "SeoulBikeData.csv").choose(app.settings.target, "Rented Bike Count")
    app.press("Learned")
    app.controller.queries.open_row(4_602)
    app.do("Evaluation")
    shoot("estimate")

    app.window.choose_theme("dark")
    app.open(data / "winequality-red.csv").press("Drop the copies")
    app.do("Pin it, to compare").type(app.settings.k.field, "25")
    app.do("Pin it, to compare").press("Learned")
    app.controller.queries.open_row(7)
    shoot("pinned")


if __name__ == "__main__":
    application = QApplication([])
    application.setFont(QFont("DejaVu Sans", 9))
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        preferences = Preferences(Path(home))
        for hint in "plot", "columns":
            preferences.settings.setValue(f"hints/{hint}", "seen")
        driver = Driver(preferences)
        draw_samples(driver)
        take_all(driver, IMAGES, Path(os.environ["KNN_REFERENCE_DATA"]))
        driver.close()
