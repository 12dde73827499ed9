"""A table of pixels is shown as pictures, and a digit can be drawn with the mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from knn_desktop.app.state.samples import SAMPLES
from knn_desktop.ui.plot.layers.thumbnails import ThumbnailsLayer
from tests.ui.driver import LEFT, PLAIN
from tests.ui.handwriting import DIGITS


@pytest.fixture
def digits(app, write, monkeypatch, blank_start):
    """Open the sample's first rows, with no reasons to wait for at each stroke."""
    monkeypatch.setattr("knn_desktop.core.explain.contributions._MOST_PAIRS", 1)
    path = next(one for one in SAMPLES if one.title == "Digits").path
    return app.open(write("\n".join(path.read_text().splitlines()[:401]), "digits.csv"))


def trace(app, strokes, size=150, corner=(40, 20), lift=True):
    pad = app.panel.drawing.pad
    for stroke in strokes:
        points = [QPoint(*map(round, corner + size * np.array(at))) for at in stroke]
        QTest.mousePress(pad, LEFT, PLAIN, points[0])
        for point in points[1:]:
            QTest.mouseMove(pad, point)
        if lift:
            QTest.mouseRelease(pad, LEFT, PLAIN, points[-1])
    app.settle()


def test_pictures_are_offered_and_then_stand_for_the_rows(digits):
    assert "a picture of 8 by 8 pixels" in digits.banners
    digits.press("Show rows as pictures")
    assert "pixels" not in digits.banners
    assert digits.tabs.data.grid.cell(0, 1).drawing
    digits.click_cell(digits.tabs.data.grid, 7, double=True)
    thumbnails = digits.controller.model.thumbnails
    assert digits.panel.brief.picture.picture == thumbnails.of_row(7)
    assert digits.panel.why.heat.isVisible()
    assert "pixel_" not in digits.panel.brief.text

    gallery = digits.tabs.data.gallery.list
    assert gallery.isVisible() and not digits.neighbours.isVisible()
    second = digits.answer.explanation.rows[1]
    at = gallery.visualRect(gallery.model().index(1)).center()
    digits._double_click(gallery.viewport(), at)
    assert digits.controller.document.query.row == second

    layer = next(one for one in digits.canvas.layers if isinstance(one, ThumbnailsLayer))
    assert layer.rows_shown(digits.canvas.frame, digits.canvas.shown) == []
    scene = digits.canvas.shown
    digits.wheel(digits.pixel(scene.xs[second], scene.ys[second]), 8)
    assert len(layer.rows_shown(digits.settle().canvas.frame, scene)) > 3

    digits.do("Rows as pictures")
    assert digits.neighbours.isVisible() and not digits.panel.brief.picture.isVisible()


def test_drawn_digits_are_recognised_at_any_size_and_place(digits):
    digits.press("Show rows as pictures")
    digits.show_page("Draw")
    read = ""
    for at, strokes in enumerate(DIGITS.values()):
        trace(digits, strokes, *[(150, (30, 20)), (50, (190, 130))][at % 2])
        read += digits.answer.prediction
        digits.press(digits.panel.drawing.clear)
        assert not (digits.panel.drawing.pad.strokes or digits.answer.voters)
    assert read == "0123456789"


def test_a_drawing_is_answered_before_the_pen_lifts_and_undone_at_once(digits, qtbot):
    digits.press("Show rows as pictures")
    digits.show_page("Draw")
    trace(digits, DIGITS["7"], lift=False)
    qtbot.waitUntil(lambda: digits.answer is not None)
    assert digits.answer.prediction == "7"
    QTest.mouseRelease(digits.panel.drawing.pad, LEFT)
    trace(digits, [[(0.2, 0.5), (0.6, 0.5)]])
    digits.do("Undo")
    assert not (digits.controller.document.queries or digits.panel.drawing.pad.strokes)
