"""These tests cover filters, derived columns, profiles, selections and sketches in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from tests.ui.driver import CTRL, LEFT, PLAIN, SHIFT, column, text_of
from tests.ui.test_learning import repeated
from tests.ui.test_studies import rows_of


def trace(app, points, modifier=PLAIN):
    view, (first, *rest) = app.canvas.viewport(), [app.pixel(x, y) for x, y in points]
    QTest.mousePress(view, LEFT, modifier, first)
    for at in rest:
        QTest.mouseMove(view, at)
    QTest.mouseRelease(view, LEFT, modifier, rest[-1])
    app.settle()


def derive(app, name, expression, as_target=False):
    dialog = app.do("New column").workspace.steps.derive
    QTest.keyClicks(dialog.name, name)
    dialog.as_target.setChecked(as_target)
    app.type(dialog.expression, expression)
    return dialog


def test_a_filter_keeps_row_numbers_and_is_a_step(foods, capsys):
    foods.type(foods.workspace.steps.field, "sweetness > 7")
    assert column(foods.tabs.data.grid, "Row") == ["1", "3", "9", "14"]
    foods.type(foods.workspace.steps.field, "sweetness >= 3")
    assert "learns from these 10 of the 15 rows" in foods.banners
    assert repeated(foods, capsys)["shares"] == foods.answer.shares
    foods.press("1 step")
    foods.press("Remove", foods.workspace.steps.steps)
    assert foods.tabs.data.grid.count == 15 and foods.workspace.steps.field.text() == ""
    assert foods.do("Undo").tabs.data.grid.count == 10


def test_a_fault_is_shown_at_its_place_and_changes_nothing(foods):
    foods.type(field := foods.workspace.steps.field, "1 < swetness ")
    assert "Did you mean sweetness" in foods.banners and field.selectedText() == "swetness"
    assert "ends where" in text_of(derive(foods, "new", "log(")) and not foods.controller.can_undo


@pytest.mark.usefixtures("no_offer")
def test_bin_classify_save_reopen_and_score_a_second_file(app, write, user, tmp_path):
    lines = [f"2024-{n % 12 + 1:02}-{n % 28 + 1},{n % 5}.5,{n % 12 * 100 + n}\n" for n in range(90)]
    app.open(write("day,wind,count\n" + "".join(lines)))
    derive(app, "demand", 'bin(count, 3, "low", "middle", "high")', as_target=True)
    derive(app, "month", "month(day)")
    assert list(app.controller.model.positions) == ["wind", "month"]
    user.file = tmp_path / "work.knn"
    app.do("Save").sample("Foods").open(user.file)
    user.file = write("day,wind\n2025-01-09,1.5\n2025-12-01,2.5\n", "new.csv")
    assert column(app.do("Score a file").page("predictions").grid, "Predicted") == ["low", "high"]


@pytest.mark.usefixtures("no_offer")
def test_a_lasso_says_what_sets_its_rows_apart_and_becomes_a_filter(app):
    trace(app.sample("Iris"), [(0.9, 0.0), (2.6, 0.0), (2.4, 0.8), (0.9, 0.8)], CTRL | SHIFT)
    pane = app.tabs.data.selection
    assert pane.title.text().startswith("50 rows") and "setosa" in pane.title.text()
    assert column(pane.grid, "Differs most in")[0].startswith("petal")
    app.press("Leave them out")
    assert app.controller.model.dataset.classes == ("versicolor", "virginica")


def test_a_header_chart_opens_a_profile_where_a_drag_selects(app):
    tab = app.sample("Iris").tabs.data
    first = [field.title for field in tab.grid.fields].index("sepal length (cm)")
    at = QPoint(tab.header.sectionViewportPosition(first) + 20, tab.header.height() - 8)
    QTest.mouseClick(tab.header.viewport(), LEFT, PLAIN, at)
    chart = app.settle().tabs.data.profile.chart
    assert "median 5.8" in tab.profile.figures.text()
    box, view = chart.frame.rect.toRect(), chart.viewport()
    QTest.mousePress(view, LEFT, PLAIN, box.center())
    QTest.mouseMove(view, end := QPoint(box.right() - 2, box.center().y()))
    QTest.mouseRelease(view, LEFT, PLAIN, end)
    lengths, rows = (
        app.controller.document.table.columns[0].values,
        app.controller.view.selection.rows,
    )
    assert lengths[rows].min() > np.delete(lengths, rows).max() > 5
    app.settle().press("Keep these")
    assert tab.grid.count == len(rows)


def test_a_sketch_is_painted_answered_and_kept(app, user, tmp_path):
    trace(app.do("New sketch"), [(1, 1), (1, 9)])
    app.press("B", app.workspace.plot.bar.sketch)
    before = app.pixel(1, 9)
    trace(app, [(8, 1), (8, 9)])
    assert app.pixel(1, 9) == before
    app.press("Ask")
    app.click(7, 5)
    assert app.answer.prediction == "B"
    rows, user.file = app.tabs.data.grid.count, tmp_path / "sketch.csv"
    app.do("Export table")
    assert len(rows_of(user.file)) == rows > 40
    user.file, user.button = tmp_path / "sketch.knn", QMessageBox.Discard
    app.do("Save").sample("Foods").open(user.file).press("Erase")
    trace(app, [(1, 1), (1, 5)])
    assert app.tabs.data.grid.count < rows == app.do("Undo").tabs.data.grid.count


def test_a_dismissed_hint_stays_away(launch):
    first = launch().sample("Foods")
    assert "Click anywhere" in text_of(first.window)
    first.press("Got it")
    assert "Click anywhere" not in text_of(launch().sample("Foods").window)
