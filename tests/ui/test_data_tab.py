from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from tests.ui.driver import column


def pick(app, text):
    app.tabs.data.grid.customContextMenuRequested.emit(QPoint(5, 5))
    menu = QApplication.activePopupWidget()
    menus = [menu, *menu.findChildren(QMenu)]
    next(entry for one in menus for entry in one.actions() if entry.text() == text).trigger()
    menu.close()
    app.window.activateWindow()
    app.settle()


def edit(app, line, place, text):
    grid = app.tabs.data.grid
    app.click_cell(grid, line, place)
    QTest.keyClick(grid, Qt.Key.Key_F2)
    app.type(next(one for one in grid.findChildren(QLineEdit) if one.isVisible()), text)


def test_sorting_keeps_the_row_numbers(foods):
    grid = foods.tabs.data.grid
    foods.sort(grid, "sweetness")
    assert column(grid, "Row")[:3] == ["2", "6", "11"]
    foods.sort(grid, "sweetness")
    assert column(grid, "ingredient")[:3] == ["apple", "banana", "pear"]
    foods.click_cell(grid, 2, double=True)
    assert foods.panel.title.text() == "Row 14: pear"


def test_sorting_by_distance_follows_the_query(foods):
    grid = foods.tabs.data.grid
    foods.sort(grid, "Distance")
    assert column(grid, "Distance")[:4] == ["1.41", "2.24", "3.61", ""]
    foods.click(1, 9)
    assert column(grid, "ingredient")[0] == "lettuce"


def test_searching_lists_all_rows(foods):
    tab = foods.do("Find in the table").tabs.data
    foods.type(tab.search, "FRUIT")
    assert tab.grid.isVisible() and column(tab.grid, "Row") == ["1", "3", "9", "13", "14"]


def test_select_all_selects_in_every_view(foods):
    foods.press("All rows")
    foods.keys("Ctrl+1", "Ctrl+A")
    assert len(foods.controller.view.selection.rows) == 15


def test_an_edit_is_marked_and_undone(foods):
    edit(foods, 12, 4, "6")
    assert column(foods.tabs.data.grid, "sweetness")[12] == "6 *"
    assert column(foods.neighbours, "Distance")[0] == "1.00"
    assert column(foods.do("Undo").tabs.data.grid, "sweetness")[12] == "7"


def test_a_new_class_recolours_no_other(foods):
    before = foods.controller.model.marked
    edit(foods, 0, 6, "berry")
    assert foods.controller.model.marked == (*before, "berry")
    assert [foods.tabs.data.grid.cell(line, 0).mark for line in (0, 2)] == [
        3,
        before.index("fruit"),
    ]


def test_text_in_a_number_cell_is_refused(foods):
    edit(foods, 12, 4, "lots")
    assert "needs a number" in foods.banners
    assert not foods.controller.can_undo


def test_rows_are_relabelled_excluded_and_included(foods):
    grid = foods.tabs.data.grid
    foods.click_cell(grid, 12)
    pick(foods, "protein")
    assert foods.headline == "food_type: protein"
    foods.click_cell(grid, 12)
    pick(foods, "Exclude 1 row")
    assert grid.cell(12, 3).struck
    assert "orange" not in column(foods.neighbours, "ingredient")
    pick(foods, "Include 1 row")
    assert column(foods.neighbours, "ingredient")[0] == "orange"


def test_a_query_joins_the_training_rows(foods):
    menu = foods.window.menus.submenus["add-as-row"]
    menu.aboutToShow.emit()
    menu.actions()[2].trigger()
    grid = foods.settle().tabs.data.grid
    assert [column(grid, title)[15] for title in ("Row", "sweetness", "food_type")] == [
        "+16",
        "6",
        "vegetable",
    ]
    assert column(foods.neighbours, "Row")[0] == "16"
    assert foods.do("Undo").tabs.data.grid.count == 15


def test_a_column_fits_its_widest_text_even_if_another_has_more_letters(app, write):
    grid = app.open(write("x,y,c\n" + "1,2,illillil\n3,4,WWWWWW\n" * 3)).tabs.data.grid
    place = [field.title for field in grid.fields].index("c")
    room = grid.columnWidth(place) - 2 * grid.padding
    assert room >= grid.fontMetrics().horizontalAdvance("WWWWWW")
