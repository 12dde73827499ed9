"""These tests cover the table of a case's neighbours, the brief, and a case's name."""

import pytest
from PySide6.QtTest import QTest

from knn_desktop.app.analysis.wording import percent
from tests.ui.driver import case_text, column


def test_the_case_is_pinned_above_its_neighbours_and_their_values(foods):
    table = foods.neighbours
    assert table.isVisible() and not foods.tabs.data.grid.isVisible()
    assert [case_text(table, name) for name in ("food_type", "sweetness")] == ["?", "6"]
    assert column(table, "sweetness") == ["7", "8", "3"]
    sweetness, crunchiness = table.cell(2, 4), table.cell(2, 5)
    assert (sweetness.tint, crunchiness.tint) == pytest.approx((9 / 13, 4 / 13))
    assert sweetness.tip == "3: 69% of the distance."
    foods.press("All rows")
    assert foods.tabs.data.grid.isVisible() and not table.isVisible()
    assert foods.do("Neighbours").neighbours.isVisible()


def test_a_neighbour_is_hovered_selected_and_asked_about(foods):
    table = foods.neighbours
    foods.click_cell(table, 1)
    assert foods.controller.view.selection.rows.tolist() == [8]
    QTest.mouseMove(table.viewport(), table.visualRect(table.model().index(2, 1)).center())
    assert foods.controller.view.hover == 11
    foods.click_cell(table, 0, double=True)
    assert foods.panel.title.text() == "Row 13: orange"
    assert case_text(table, "sweetness") == "7"


def test_many_voters_say_what_the_first_ten_hold(foods):
    foods.type(foods.settings.k.field, "15")
    assert f"The first ten hold {percent(10 / 15, 0)}" in foods.tabs.data.summary.text()


def test_a_case_is_named_and_saved_as_a_pdf(foods, user, tmp_path):
    foods.do("Name it").keys("X", "Esc")
    assert foods.panel.title.text() == "tomato"
    foods.do("Name it").type(foods.panel.name, "<b>Lunch")
    foods.click(2, 9)
    assert foods.panel.title.text() == "<b>Lunch"
    user.file = tmp_path / "case.pdf"
    foods.do("Export this case")
    assert user.file.read_bytes().startswith(b"%PDF")
    foods.controller.files.save(tmp_path / "saved.knn")
    assert foods.sample("Iris").open(tmp_path / "saved.knn").panel.title.text() == "<b>Lunch"


def test_rank_and_distance_are_columns_only_while_there_is_a_case(foods):
    def titles():
        return [field.title for field in foods.tabs.data.grid.fields]

    assert titles()[:4] == ["Row", "Rank", "Distance", "ingredient"]
    foods.do("Remove")
    assert titles()[:2] == ["Row", "ingredient"]
    foods.do("Undo")
    assert column(foods.tabs.data.grid, "Rank")[12] == "1"
