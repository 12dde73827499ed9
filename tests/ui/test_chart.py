import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from knn_desktop.app.analysis.plot.scene import Axis
from knn_desktop.ui.kit.theme import LIGHT
from knn_desktop.ui.plot.charts.chart import Chart, Readout
from knn_desktop.ui.plot.images import as_svg
from tests.ui.driver import LEFT, PLAIN


@pytest.fixture
def chart(qtbot):
    made = Chart("Test", LIGHT)
    qtbot.addWidget(made)
    made.resize(500, 300)
    made.show()
    made.begin((Axis("x", 0, 10, step=1), Axis("y", 0, 100)))
    return made


def pixel(chart, x, y):
    return chart.frame.point(x, y).toPoint()


def test_items_stand_where_the_axes_say(chart):
    chart.curve([0, 4], [80, 80], "<b>line", "#ff0000")
    chart.bars([6], [30], colour="#00ff00", base=[20])
    chart.dots([8], [70], "#0000ff")
    chart.band([0, 4], 10, [40, 40], "#000000")
    image = chart.grab().toImage()
    places = (2, 80), (6, 45), (6, 10), (8, 70), (2, 25)
    line, bar, below, dot, band = (image.pixelColor(pixel(chart, *at)) for at in places)
    assert line.red() == 255 and line.green() < 128
    assert (bar, below, dot) == (QColor("#00ff00"), QColor("white"), QColor("#0000ff"))
    assert 200 < band.red() == band.blue() < 240
    assert b"&lt;b&gt;line" in as_svg([(chart, "")])


def test_hover_and_click_give_the_axes_units(chart):
    clicks = []
    chart.on_click = lambda x, y: clicks.append((round(x), round(y, -1)))
    chart.on_hover = lambda x, y: Readout(x, y, f"{x:.0f}")
    QTest.mouseClick(chart.viewport(), LEFT, PLAIN, pixel(chart, 3, 60))
    QTest.mousePress(chart.viewport(), LEFT, PLAIN, pixel(chart, -0.5, 60))
    QTest.mouseMove(chart.viewport(), pixel(chart, 7, 60))
    QTest.mouseRelease(chart.viewport(), LEFT, PLAIN, pixel(chart, 7, 60))
    assert (clicks, chart.readout.text) == ([(3, 60)], "7")


def test_dragging_the_line_sets_k_in_one_step_of_undo_and_arrows_move_it(app):
    chart = app.sample("Iris").do("Tune").page("best-k").best_k.chart
    before, middle = app.answer.predictor.k, sum(chart.frame.zoom[2:]) / 2
    QTest.mousePress(chart.viewport(), LEFT, PLAIN, pixel(chart, 8, middle))
    for k in 10, 12:
        QTest.mouseMove(chart.viewport(), pixel(chart, k, middle))
    QTest.mouseRelease(chart.viewport(), LEFT, PLAIN, pixel(chart, 12, middle))
    assert app.answer.predictor.k == 12
    QTest.keyClick(chart, Qt.Key.Key_Left)
    assert app.answer.predictor.k == 11
    assert app.do("Undo").do("Undo").answer.predictor.k == before
