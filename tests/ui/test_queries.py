"""These tests cover what a click means, and how its answer is explained."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.ui.driver import ALT, CTRL, SHIFT, column, text_of


def test_a_click_at_6_4_is_a_fruit(foods):
    foods.do("Remove")
    foods.click_pixel(foods.pixel(6, 4) + QPoint(3, -2))
    assert foods.fields == {"sweetness": 6, "crunchiness": 4}
    assert (foods.headline, foods.panel.brief.verdict.votes) == ("food_type: fruit", "2 of 3 votes")
    assert column(foods.neighbours, "ingredient") == ["orange", "grape", "nuts"]
    assert column(foods.neighbours, "Row") == ["13", "9", "12"]
    assert column(foods.neighbours, "Distance") == ["1.41", "2.24", "3.61"]
    assert "nuts (row 12)" in foods.tabs.data.summary.toolTip()


@pytest.mark.parametrize(
    ("k", "answer", "words"),
    [(1, "fruit", ""), (4, "fruit", "tie"), (5, "protein", "6 rows vote"), (15, "fruit", "tie")],
)
def test_the_screen_says_why_the_tomato_changes(foods, k, answer, words):
    foods.type(foods.settings.k.field, str(k))
    assert foods.headline == f"food_type: {answer}"
    assert words in foods.panel.brief.text


def test_the_tomato_with_the_keyboard_alone(app):
    app.keys("Tab", "Tab", "Return")
    assert app.headline == "food_type: fruit"
    app.keys("Ctrl+K", "5", "Return")
    assert app.headline == "food_type: protein"
    app.keys("Ctrl+Down", "Ctrl+Down", "F6", "Right", "Up")
    assert (app.answer.predictor.k, app.fields) == (3, {"sweetness": 7, "crunchiness": 5})
    app.keys("Ctrl+T", "2", "Tab", "9", "Ctrl+Shift+C")
    assert QApplication.clipboard().text().startswith("vegetable: 3 of 3 votes")


@pytest.mark.parametrize("page", ["Ctrl+T", "Ctrl+Shift+W", "Ctrl+Shift+D", "Ctrl+3", "Ctrl+4"])
@pytest.mark.parametrize("key", ["Tab", "Shift+Tab"])
def test_the_tab_key_goes_round_the_whole_window(foods, page, key):
    foods.keys(page)
    reached = set()
    for _ in range(70):
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))
        reached.add(QApplication.focusWidget().accessibleName())
    assert {"Predict", "Plot", "Filter", "Features", "Remove this case"} <= reached


def test_alt_turns_snapping_off(foods):
    foods.click(4.3, 2.4, ALT)
    assert foods.fields == pytest.approx({"sweetness": 4.3, "crunchiness": 2.4}, abs=0.03)


def test_a_drag_is_one_step_of_undo(foods):
    foods.drag((6, 4), (2, 9))
    assert foods.headline == "food_type: vegetable"
    foods.keys("Ctrl+Z")
    assert foods.fields == {"sweetness": 6, "crunchiness": 4}
    assert not foods.controller.can_undo
    foods.keys("Ctrl+Shift+Z")
    assert foods.fields == {"sweetness": 2, "crunchiness": 9}


def test_dragging_the_background_pans_and_the_wheel_zooms(foods):
    left, right, _, _ = whole = foods.canvas.frame.zoom
    foods.drag((5, 8), (7, 8))
    assert foods.canvas.frame.zoom[:2] == pytest.approx((left - 2, right - 2), abs=0.03)
    assert not foods.controller.can_undo
    at = foods.pixel(6, 4)
    foods.wheel(at, 3)
    assert foods.canvas.frame.zoom[1] - foods.canvas.frame.zoom[0] < 0.7 * (right - left)
    assert (foods.pixel(6, 4) - at).manhattanLength() <= 2
    assert foods.do("Fit the data").canvas.frame.zoom == whole


def test_a_double_click_opens_the_row_and_leaves_no_trace_of_its_first_click(foods):
    foods.double_click(7, 10)
    assert foods.panel.title.text() == "Row 4: carrot"
    assert "4" not in column(foods.neighbours, "Row")
    assert foods.panel.brief.text == (
        "It is labelled “vegetable”, so either that label or this answer is wrong."
    )
    foods.do("Undo")
    assert foods.panel.title.text() == "tomato"
    assert not foods.controller.can_undo


def test_dragging_a_row_asks_what_if(app):
    app.sample("Iris").click_cell(app.tabs.data.grid, 16, double=True)
    assert "4 values from row 17" in app.panel.form.basis.text()
    app.drag((1.3, 0.4), (5, 1.8))
    assert app.panel.title.text() == "Row 17, changed"
    assert "2 values from row 17" in app.panel.form.basis.text()
    assert "True class" not in text_of(app.panel)
    assert app.answer.vector.tolist() == [5.4, 3.9, 5, 1.8]
    assert app.panel.changes.before.text().startswith("Before your changes: setosa (")


def test_a_chip_gives_a_row_its_own_value_back(app):
    app.sample("Iris").controller.queries.open_row(16)
    app.controller.queries.type({"sepal width (cm)": "2"})
    app.settle().press("sepal width")
    assert (app.panel.title.text(), app.answer.vector[1]) == ("Row 17", 3.9)


def test_several_queries(foods):
    foods.click(2, 9, SHIFT)
    assert [one.prediction for one in foods.controller.results.answers.value] == [
        "fruit",
        "vegetable",
    ]
    foods.click(6, 4)
    assert foods.headline == "food_type: fruit"
    foods.keys("Del")
    assert foods.headline == "food_type: vegetable"
    assert len(foods.controller.document.queries) == 1


def test_earlier_values_stay_as_chips(app):
    app.sample("Iris")
    assert (
        "2 of 4 features; the others are blank. Accuracy with just those: 9"
        in app.panel.form.basis.text()
    )
    app.choose(app.workspace.plot.axes.choices[0], "sepal length (cm)")
    app.click(6, 1)
    assert app.fields == {"petal length (cm)": 5.1, "petal width (cm)": 1, "sepal length (cm)": 6}
    app.press("petal length (cm) = 5.1")
    assert app.answer.features_used == ["sepal length (cm)", "petal width (cm)"]


def test_fill_and_clear(app):
    app.sample("Iris").show_page("Values").press("Fill with typical values")
    assert app.answer.vector.tolist() == pytest.approx([6.1, 2.8, 5.1, 1.7], abs=0.25)
    assert app.controller.document.query.assumed == {"sepal length (cm)", "sepal width (cm)"}
    app.press("Clear")
    assert app.headline == "No answer"
    assert app.panel.brief.text


def test_typing_moves_the_query_and_text_is_refused(foods):
    field = foods.panel.form.editors["sweetness"].field
    foods.type(field, "2,5")
    assert foods.fields["sweetness"] == 2.5
    foods.type(field, "sweet")
    assert "needs a number, not “sweet”" in foods.panel.form.problem.text()
    assert foods.fields["sweetness"] == 2.5
    foods.keys("Ctrl+Z")
    assert (field.text(), foods.panel.form.problem.text()) == ("6", "")


def test_the_start_of_a_refused_value_is_not_answered(foods):
    field = foods.panel.form.editors["sweetness"].field
    foods.type(field, "1,234")
    assert "reads two ways" in foods.panel.form.problem.text()
    assert (field.text(), foods.fields["sweetness"]) == ("1,234", 6)


def test_a_row_with_a_numbered_id_is_titled_with_the_ids_name(app, write):
    rows = "".join(f"{n + 70},{n % 7},{'ab'[n % 2]}\n" for n in range(30))
    app.open(write(f"patient_id,x,class\n{rows}"))
    app.click_cell(app.tabs.data.grid, 0, double=True)
    assert app.panel.title.text() == "Row 1: patient_id 70"


def test_a_slider_stops_looking_blank_even_if_its_handle_stays_put(app, write):
    app.open(write("x,y,class\n0,1,a\n2,2,a\n10,9,b\n8,7,b\n")).click(5, 5)
    app.show_page("Values")
    editor = app.panel.form.editors["x"]

    def on_screen():
        area = editor.slider.rect().translated(editor.slider.mapTo(app.window, QPoint()))
        return app.window.screen().grabWindow(app.window.winId()).copy(area).toImage()

    filled = on_screen()
    app.type(editor.field, " ")
    assert app.fields["x"] is None and on_screen() != filled
    app.type(editor.field, "5")
    assert on_screen() == filled


def test_categories_are_clicked_and_chosen_by_name(app):
    app.sample("Tax").click(100, 0.8)
    assert app.fields["marital_status"] == "Married"
    app.choose(app.panel.form.editors["refund"], "Yes")
    assert app.fields["refund"] == "Yes"


def test_hover_and_selection_are_shared(foods):
    grid = foods.tabs.data.grid
    plain = grid.line_colour(0, False)
    QTest.mouseMove(foods.canvas.viewport(), foods.pixel(10, 9))
    assert foods.controller.view.hover == 0
    assert grid.line_colour(0, False) != plain
    foods.drag((0.5, 4.5), (2.5, 0.5), CTRL)
    assert foods.controller.view.selection.rows.tolist() == [1, 5, 14]
    foods.click_cell(grid, 2)
    assert foods.controller.view.selection.rows.tolist() == [2]


@pytest.mark.usefixtures("blank_start")
def test_identical_neighbours_are_grouped(app, write):
    app.open(write("a,b,class\n" + "x,p,yes\n" * 7 + "x,p,no\n" * 3 + "y,q,no\n" * 4 + "y,p,yes\n"))
    app.click(0, 0)
    assert "10 rows match the case, of which 7 “yes” and 3 “no”." in app.panel.brief.text


def test_tiny_distances_are_shown_whole(app, write):
    app.open(write("x,y,kind\n0,0,a\n0.00034,0,a\n0.00056,0,b\n1,1,b\n"))
    app.workspace.controller.queries.open_row(0)
    for grid in app.neighbours, app.workspace.tabs.data.grid:
        place = [field.title for field in grid.fields].index("Distance")
        assert "0.000340" in column(grid, "Distance")
        room = grid.columnWidth(place) - 2 * grid.padding
        assert room >= grid.fontMetrics().horizontalAdvance(grid.indent(place) + "0.000340")


@pytest.mark.usefixtures("blank_start")
def test_a_filled_in_value_is_marked(app, write):
    app.open(write("a,b,class\n1,1.5,p\n2,2.5,p\n,5.5,q\n8,8.5,q\n9,9.5,q\n"))
    app.controller.queries.type({"a": "5", "b": "5.5"})
    assert column(app.neighbours, "Distance") == ["≈0"]
    assert app.neighbours.cell(0, 3).tip.startswith("Blank, so 5 is used")


def test_a_far_query_is_called_a_guess(app):
    app.sample("Iris")
    assert "is a guess" not in text_of(app.panel)
    app.click(1.2, 2.4)
    assert "is a guess" in text_of(app.panel)
    assert app.panel.brief.verdict.certainty == "Chance unknown"
    app.press("Move it to the nearest row")
    assert "is a guess" not in text_of(app.panel)
    assert "% chance" in app.panel.brief.verdict.certainty


def test_a_case_is_exported_as_a_pdf_unless_told_otherwise(foods, user, tmp_path):
    user.file = tmp_path / "tomato"
    foods.do("Export this case")
    assert (tmp_path / "tomato.pdf").read_bytes().startswith(b"%PDF")


def test_one_feature_is_enough(app, write):
    app.open(write("size,class\n1,s\n2,s\n4,s\n7,l\n8,l\n9.5,l\n"))
    app.click(8.5, 0.3)
    assert (app.fields, app.answer.prediction) == ({"size": 8.5}, "l")


@pytest.mark.parametrize("name", ["wisc_bc_data.csv", "penguins.csv", "titanic_train.csv"])
def test_from_open_to_an_explained_answer_in_one_click(launch, user, reference, name):
    app, user.file = launch(threads=True), reference / name
    app.press("Open a file")
    app.take_first_offer()
    assert app.answer.prediction in app.controller.model.dataset.classes
    assert len(column(app.neighbours, "Distance")) >= 5


def test_a_suggested_label_does_not_prove_the_answer_right(foods):
    foods.double_click(7, 10)
    foods.controller.edits.relabel({3: foods.answer.prediction}, as_suggested=True)
    assert foods.settle().panel.brief.text.startswith("It was relabelled from “vegetable”")


def test_a_class_with_next_to_no_chance_is_not_named(app):
    app.sample("Iris").controller.queries.open_row(0)
    found = app.settle().answer
    chances = np.array([0.95, 0.045, 0.005])
    vote = replace(found.vote, chances=chances, plausible=chances > 0)
    assert replace(found, explanation=vote).doubts == "It could also be “versicolor”."
