"""These tests cover Around, slices, reasons and changes in the window."""

import pytest
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from tests.ui.driver import LEFT, PLAIN, column, text_of


@pytest.fixture
def patient(app, no_offer):
    app.sample("Breast cancer").click_cell(app.tabs.data.grid, 40, double=True)
    return app


@pytest.mark.parametrize("distance", ["Euclidean", "Cosine", "PEBLS"])
def test_drawn_radii_are_proportional_to_the_distances(patient, distance):
    patient.choose(patient.settings.controls["distance"], distance)
    drawing = patient.do("Around").workspace.plot.around.view.drawing
    radii = [QLineF(drawing.centre, at).length() for at in drawing.points]
    voters = patient.answer.explanation.distances
    assert radii[: len(voters)] == pytest.approx(voters * radii[0] / voters[0])
    assert sum(radius <= drawing.radius for radius in radii) == len(voters)


def test_dragging_the_circle_sets_k_and_a_double_click_opens_a_row(patient):
    view = patient.do("Around").workspace.plot.around.view
    drawing = view.drawing
    start = drawing.handle.center()
    end = start - QPointF(0, drawing.scale * drawing.around.near.distances[20] - drawing.radius)
    QTest.mousePress(view, LEFT, PLAIN, start.toPoint())
    QTest.mouseMove(view, end.toPoint())
    QTest.mouseRelease(view, LEFT, PLAIN, end.toPoint())
    assert 15 <= patient.settle().answer.predictor.k <= 26
    nearest = patient.answer.explanation.rows[0]
    QTest.mouseDClick(view, LEFT, PLAIN, view.drawing.points[0].toPoint())
    assert patient.settle().controller.document.query.row == nearest


def test_a_slice_says_so_and_one_click_leaves_it(patient):
    plot = patient.workspace.plot
    assert not patient.action("Regions").isChecked() and "Pale rows" in text_of(plot)
    assert "28 others stay as in row 41" in text_of(patient.do("Regions").workspace.plot)
    assert "error" not in "".join(patient.do("Compare").workspace.plot.compare.captions)
    patient.do("Compare").press("Use only these two")
    assert len(patient.answer.features_used) == 2
    assert "others stay" not in text_of(plot) and patient.action("Regions").isChecked()


def test_two_numbers_are_drawn_in_proportion(foods):
    across, up = (foods.pixel(*at) - foods.pixel(0, 0) for at in ((5, 0), (0, 5)))
    assert across.x() == pytest.approx(-up.y(), abs=1)


def test_the_answer_says_why_and_a_click_tries_a_change(patient):
    before = patient.answer.prediction
    assert "mainly because" in text_of(patient.panel)
    assert "100%" not in patient.panel.brief.verdict.certainty
    assert len(column(patient.show_page("Why").panel.why.grid, "Points")) == 30
    patient.show_page("Values")
    changed = set(patient.controller.results.suggestions.current[1][0].changes)
    for name in changed:
        menu = patient.panel.changes.fixed
        menu.aboutToShow.emit()
        next(entry for entry in menu.actions() if entry.text() == name).trigger()
    patient.settle().press(patient.panel.changes.buttons[0])
    assert patient.answer.prediction != before and not changed & patient.fields.keys()


def test_long_changes_are_shown_whole(patient):
    patient.click_cell(patient.tabs.data.grid, 0, double=True)
    labels = [one.findChild(QLabel) for one in patient.show_page("Values").panel.changes.buttons]
    assert any(one.heightForWidth(one.width()) > 3 * one.fontMetrics().height() for one in labels)
    assert all(one.height() >= one.heightForWidth(one.width()) for one in labels)


@pytest.mark.usefixtures("no_offer")
def test_a_patient_is_pasted_flagged_and_handed_over_with_the_keyboard(
    app, samples, user, tmp_path
):
    lines = (samples / "breast_cancer.csv").read_text().splitlines()
    QApplication.clipboard().setText(lines[20].rpartition(",")[0].replace(",", "\t"))
    user.file = tmp_path / "case.html"
    app.sample("Breast cancer").keys("Ctrl+V", "Ctrl+Shift+D")
    QTest.keyClicks(QApplication.focusWidget(), "cost 1000")
    app.keys("Return", "Ctrl+Shift+E")
    assert app.headline == "diagnosis: malignant"
    assert "Flagged: " in user.file.read_text(encoding="utf-8")
