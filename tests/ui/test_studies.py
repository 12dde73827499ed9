"""These tests cover the Evaluation, Best k, Predictions and Review tabs."""

import csv

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from tests.data.helpers import write_workbook
from tests.ui.driver import LEFT, PLAIN, column, text_of

NEW = "Crunchiness ,INGREDIENT,Sweetness\n4,tomato,6\n9,=kale(),1\n,air,\n"


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.usefixtures("no_offer")
def test_the_panel_and_the_tab_agree_on_accuracy(app):
    app.sample("Breast cancer").do("Evaluation")
    assert (
        app.page("evaluation").title.text().split()[0] == app.settings.score.title.text().split()[1]
    )
    assert "Always “benign” gets 63%" in text_of(app.settings)
    assert "Share of “malignant” found" in text_of(app.page("evaluation"))
    app.choose(app.do("Decide").page("evaluation").decide.positive, "benign")
    app.press("Scores")
    assert "Share of “benign” found" in text_of(app.page("evaluation"))


def test_a_miss_opens_against_the_part_that_scored_it(app):
    confusion = app.sample("Mixture").do("Evaluation").page("evaluation").confusion
    app.click_cell(confusion.matrix, 0, 2)
    missed = app.controller.view.selection.rows
    assert len(missed) == int(column(confusion.matrix, "orange")[0]) > 0
    for line in range(4):
        app.click_cell(confusion.rows, line, double=True)
        assert (app.answer.truth, app.answer.prediction) == ("blue", "orange")
    assert "training part that scored it" in app.panel.form.basis.text()
    app.do("Data").click_cell(app.tabs.data.grid, int(missed[-1]), double=True)
    assert len(app.answer.predictor.training_rows) == 216


@pytest.mark.usefixtures("blank_start", "no_offer")
def test_screening_for_cancer(app, reference, user, tmp_path):
    tab = app.open(reference / "wisc_bc_data.csv").do("Evaluation").page("evaluation")
    app.choose((plan := app.show_plan()).method, "The last rows")
    app.type(plan.amount, "100")
    app.press(plan.scale)
    app.press("Close", plan)
    app.type(app.settings.k.field, "21")
    assert [column(tab.confusion.matrix, name) for name in "BM"] == [["61", "2"], ["0", "37"]]
    app.click_cell(tab.confusion.matrix, 1, 1)
    app.click_cell(tab.confusion.rows, 0, double=True)
    assert app.panel.brief.text.endswith("True class: M, so this answer is wrong.")
    user.file = tmp_path / "report.html"
    app.do("Export report")
    assert "98.0% accuracy" in user.file.read_text(encoding="utf-8")


def test_a_test_file(foods, user, write):
    user.file = write(
        "sweetness,crunchiness,food_type\n6,4,vegetable\n9,2,fruit\n1,1,dairy\n", "test.csv"
    )
    tab = foods.do("Evaluation").page("evaluation")
    foods.choose(foods.show_plan().method, "A test file…")
    assert tab.title.text() == "33.3% accuracy"
    foods.click_cell(tab.confusion.matrix, 3, 2)
    foods.click_cell(tab.confusion.rows, 0, double=True)
    assert foods.panel.title.text() == "Row 1 of test.csv"
    assert (foods.answer.truth, foods.answer.prediction) == ("vegetable", "fruit")


def test_an_impossible_holdout_is_explained(foods):
    tab = foods.do("Evaluation").page("evaluation")
    foods.choose((plan := foods.show_plan()).method, "The last rows")
    foods.type(plan.amount, "15")
    assert tab.title.text() == "Cannot evaluate"


def test_clicking_the_curve_sets_k(app):
    chart = app.sample("Mixture").do("Tune").page("best-k").best_k.chart
    at = chart.frame.point(22, sum(chart.frame.zoom[2:]) / 2).toPoint()
    QTest.mouseClick(chart.viewport(), LEFT, PLAIN, at)
    assert app.answer.predictor.k == 22
    app.press("Use it", app.page("best-k"))
    assert app.answer.predictor.k == app.controller.studies.curve.current.best_k


@pytest.mark.usefixtures("no_offer")
def test_the_winner_of_the_search_is_applied(app):
    tab = app.sample("Iris").do("Tune").page("best-k").best_k
    app.press("Search all")
    scores = [float(text.rstrip("%")) for text in column(tab.candidates, "Score")]
    assert max(scores) == scores[0] < float(column(tab.candidates, "In search")[0].rstrip("%"))
    app.click_cell(tab.candidates, 3)
    app.press(tab.apply)
    assert (
        app.settings.score.title.text() == f"Right {column(tab.candidates, 'Score')[3]} of the time"
    )
    assert app.settings.controls["distance"].currentText() == column(tab.candidates, "Distance")[3]


def test_a_second_file_is_classified_explained_and_exported(foods, user, write, tmp_path):
    user.file = write(NEW, "new.csv")
    before = foods.canvas.grab().toImage()
    tab = foods.do("Score a file").page("predictions")
    assert column(tab.grid, "Predicted") == ["fruit", "vegetable", "(no answer)"]
    assert foods.canvas.grab().toImage() != before
    foods.sort(tab.grid, "Votes")
    assert column(tab.grid, "Votes") == ["67%", "100%", "–"]
    foods.click_cell(tab.grid, 1, double=True)
    assert (foods.panel.title.text(), foods.answer.prediction) == (
        "Row 2 of new.csv",
        "vegetable",
    )
    user.file = tmp_path / "out.csv"
    foods.press(tab.export)
    assert [(r["INGREDIENT"], r["predicted"]) for r in rows_of(user.file)] == [
        ("tomato", "fruit"),
        ("'=kale()", "vegetable"),
        ("air", ""),
    ]


def test_an_input_is_not_replaced_without_asking(foods, user, write):
    user.file = write(NEW, "new.csv")
    foods.do("Score a file").press("Export…")
    assert "this analysis reads" in user.questions[0]
    assert user.file.read_text() == NEW
    user.button = QMessageBox.Yes
    foods.press("Export…")
    assert "predicted" in rows_of(user.file)[0]


def test_an_absent_feature_is_named_and_mapped(foods, user, write):
    user.file = write("sugar,crunchiness\n6,4\n", "new.csv")
    tab = foods.do("Score a file").page("predictions")
    assert "sweetness" in tab.summary.text()
    assert not tab.export.isEnabled()
    foods.choose(tab.mapped["sweetness"], "It is “sugar”")
    foods.press(tab.go_on)
    assert column(tab.grid, "Predicted") == ["fruit"]


def test_rows_with_a_blank_class_are_classified(app, write):
    app.open(write("x,y,class\n1,1,a\n1,2,a\n8,9,\n9,9,b\n9,7,b\n")).do("Predictions")
    grid = app.page("predictions").grid
    assert (column(grid, "Row"), column(grid, "Predicted")) == (["3"], ["b"])


@pytest.mark.usefixtures("blank_start")
def test_titanic_from_best_k_to_418_answers(launch, reference, user, tmp_path):
    app = launch(threads=True).open(reference / "titanic_train.csv")
    app.do("Tune").press("Use it", app.page("best-k"))
    user.file = reference / "titanic_test.csv"
    app.do("Score a file")
    user.file = tmp_path / "answers.csv"
    app.press("Export…")
    rows = rows_of(user.file)
    assert (len(rows), {row["predicted"] for row in rows}) == (418, {"0", "1"})


@pytest.mark.usefixtures("blank_start")
def test_review_finds_fixes_and_exports_a_bad_label(app, write, user, tmp_path):
    lines = [f"{x / 2},{x % 3},{'a' if x < 10 else 'b'}" for x in (*range(8), *range(30, 38))]
    lines[3] = lines[3].replace("a", "b")
    source = write(text := "x,y,class\n" + "\n".join(lines))
    app.open(source).controller.edits.settings(scaling="none")
    tab = app.do("Review").page("review").suspects
    assert (column(tab.grid, "Row"), column(tab.grid, "Suggested")) == (["4"], ["a"])
    app.click_cell(tab.grid, 0)
    app.controller.queries.add()
    app.keys("Del")
    assert (app.controller.document.excluded, len(app.controller.document.queries)) == ({3}, 1)
    user.file = tmp_path / "fixed.csv"
    app.press("Export corrected table")
    assert len(rows_of(user.file)) == 15
    app.do("Undo").click_cell(tab.grid, 0)
    app.press(tab.accept)
    assert tab.grid.count == 0
    app.press("Export corrected table")
    assert rows_of(user.file)[3] == {"x": "1.5", "y": "0", "class": "a"}
    assert source.read_text() == text


def test_the_positive_class_belongs_to_the_open_table(app, write):
    for classes in "01", "12":
        app.open(write("x,class\n" + "".join(f"{x / 2},{classes[x > 4]}\n" for x in range(9))))
        app.choose(app.do("Decide").page("evaluation").decide.positive, classes[1])
        app.press("Scores")
        assert f"Share of “{classes[1]}” found" in text_of(app.page("evaluation"))


def test_another_sheet_of_the_second_file(foods, user, tmp_path):
    header = ["sweetness", "crunchiness"]
    user.file = write_workbook(tmp_path / "new.xlsx", a=[header, [6, 4]], b=[header, [1, 9]])
    tab = foods.do("Score a file").page("predictions")
    foods.choose(tab.sheet, "b")
    assert column(tab.grid, "Predicted") == ["vegetable"]
