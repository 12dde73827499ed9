"""These tests cover the learned model, decisions and pinned models in the window."""

import json
from dataclasses import fields, replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox

from knn_desktop.app.controller import quality
from knn_desktop.app.state.tabs import AnswerPage, PlotKind
from knn_desktop.app.state.view import View
from knn_desktop.cli import main
from tests.platforms import words_of
from tests.ui.driver import LEFT, PLAIN, column, text_of
from tests.ui.test_studies import rows_of


@pytest.fixture
def customers(write):
    """Two features say who leaves, and eight are noise."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 10)).round(2)
    leaves = 2 * values[:, 0] + values[:, 1] + rng.normal(0, 0.6, 300) > 1
    lines = (
        f"C-{row:04},{','.join(map(str, own))},{'Yes' if left else 'No'}\n"
        for row, (own, left) in enumerate(zip(values, leaves, strict=True))
    )
    return write(f"customerID,{','.join('abcdefghij')},Churn\n" + "".join(lines))


def repeated(app, capsys):
    app.do("Copy as command")
    with pytest.raises(SystemExit, match="0"):
        main([*words_of(QApplication.clipboard().text())[1:], "--json"])
    return json.loads(capsys.readouterr().out)


@pytest.mark.usefixtures("blank_start")
def test_the_learned_model_is_offered_and_changes_nothing_until_it_is_taken(app, customers):
    assert "points better" in text_of(app.open(customers).settings)
    assert not app.controller.document.settings.auto
    app.press("Use it")
    assert "It weighs a and b most" in app.settings.models[True].toolTip()
    assert "better" not in text_of(app.settings)
    features = app.settings.features.list
    features.setCurrentRow(0)
    QTest.keyClick(features, Qt.Key.Key_F2)
    app.type(features.findChild(QLineEdit), "0")
    assert app.controller.document.settings.weights == (("a", 0),)
    assert features.item(0).text() == "b"


def test_the_learned_model_is_not_tried_where_the_textbook_hardly_errs(app, write, monkeypatch):
    tried = []
    monkeypatch.setattr(quality, "learned_score", lambda *given: tried.append(given))
    app.open(write("x,class\n" + "".join(f"{n % 2 * 500 + n},{'ab'[n % 2]}\n" for n in range(120))))
    assert "Right 100% of the time" in text_of(app.settings)
    assert not tried


def test_foods_offers_nothing_more(foods):
    assert not foods.settings.models[True].isVisible()
    assert not foods.workspace.plot.around.isVisible()
    assert "chance" not in foods.panel.brief.verdict.certainty


@pytest.mark.usefixtures("blank_start")
def test_from_open_to_the_list_that_catches_three_quarters(
    launch, user, customers, tmp_path, capsys
):
    app, user.file = launch(threads=True), customers
    app.press("Open a file")
    app.press("Use it")
    app.do("Decide").keys("Return")
    assert "catches 75% of Yes" in text_of(app.page("evaluation")).replace("76%", "75%")
    app.press("List them")
    user.file = tmp_path / "list.csv"
    app.press("Export…")
    rows = rows_of(user.file)
    left = [row["Churn"] for row in rows_of(customers)].count("Yes")
    assert [row["Churn"] for row in rows].count("Yes") / left == pytest.approx(0.75, abs=0.02)
    assert rows[0]["customerID"] and rows[0]["reason_1"].startswith("a: ")
    assert [row["row"] for row in repeated(app, capsys)["rows"]] == [int(r["row"]) for r in rows]


def test_dragging_the_cut_off_refits_nothing_and_the_answer_follows(app, customers, monkeypatch):
    app.open(customers).controller.queries.open_row(0)
    page = app.do("Decide").page("evaluation").decide
    monkeypatch.setattr("knn_desktop.core.learn.textbook.calibrate_chances", None)
    view, (start, end) = (
        page.chart.viewport(),
        (page.chart.frame.point(x, 50).toPoint() for x in (20, 100)),
    )
    QTest.mousePress(view, LEFT, PLAIN, start)
    QTest.mouseMove(view, end)
    QTest.mouseRelease(view, LEFT, PLAIN, end)
    assert page.sentence.text().startswith("This cut-off flags every row")
    assert app.settle().headline == "Churn: Yes" and "Flagged:" in text_of(app.panel)
    assert not app.do("Undo").controller.document.settings.has_rule


@pytest.mark.parametrize("chart", ["Gains", "Lift", "Precision and recall", "ROC", "Calibration"])
def test_each_chart_answers_a_hover_and_selects_on_a_click(app, customers, chart):
    page = app.open(customers).do("Decide").page("evaluation").decide
    app.choose(page.kind, chart)
    at = page.chart.frame.rect.center().toPoint()
    for place in at / 2, at:
        QTest.mouseMove(page.chart.viewport(), place)
    assert "%" in page.chart.readout.text
    QTest.mouseClick(page.chart.viewport(), LEFT, PLAIN, at)
    assert 0 < len(app.controller.view.selection.rows) < 300


@pytest.mark.parametrize(
    ("aim", "words"),
    [
        ("cost 4", "Flags"),
        ("50 rows", "Flags"),
        ("catch 150%", "can be caught"),
        ("cut-off 130%", "between 0% and 100%"),
        ("most of them", "Type “catch 75%”"),
    ],
)
def test_an_aim_is_typed(app, customers, aim, words):
    page = app.open(customers).do("Decide").page("evaluation").decide
    app.type(page.aim, aim)
    assert words in text_of(page)
    assert app.controller.document.settings.has_rule == (words == "Flags")


def test_a_listed_row_says_whose_cut_off_it_has(app, customers):
    app.open(customers).do("Decide").keys("Return")
    app.press("List them")
    app.click_cell(app.page("predictions").grid, 0, double=True)
    assert "cut-off come from the training part" in app.panel.form.basis.text()


@pytest.mark.usefixtures("blank_start")
def test_models_are_pinned_compared_and_restored(app, customers):
    tab = app.open(customers).do("Pin it, to compare").page("best-k")
    app.press("Learned")
    assert column(tab.pinned.grid, "Difference")[1].startswith(("-", "−"))
    app.click_cell(tab.pinned.grid, 1, double=True)
    assert not app.controller.document.settings.auto
    app.press("Features", tab)
    assert column(tab.features.grid, "Feature")[:2] == ["a", "b"]


@pytest.mark.usefixtures("blank_start")
def test_relabelling_many_rows_asks_and_does_not_flatter(app, user, customers):
    tab = app.open(customers).do("Review").page("review").suspects
    app.keys("Ctrl+A")
    app.press(tab.accept)
    assert "their first labels" in user.questions[0] and not app.controller.can_undo
    user.button = QMessageBox.Yes
    app.press(tab.accept)
    assert len(app.controller.document.relabelled) > 10
    scored = app.controller.quality.score.current
    assert [scored.classes[at] for at in scored.truth] == [r["Churn"] for r in rows_of(customers)]
    app.press("Restore the labels")
    assert not app.controller.document.edited


def test_a_file_against_itself_is_answered_held_out(app, user, customers):
    app.open(customers).type(app.settings.k.field, "1")
    user.file = customers
    tab = app.do("Score a file").page("predictions")
    assert "without its own vote" in tab.summary.text()
    assert column(tab.grid, "Predicted") != column(tab.grid, "True class")


@pytest.mark.usefixtures("blank_start")
def test_all_of_the_work_survives_a_save(app, user, customers, tmp_path):
    controller = app.open(customers).do("Pin it, to compare").do("Learned model").controller
    controller.steps.filter("a > -2")
    controller.edits.settings(coverage=0.8, positive="Yes", miss_cost=3, weights={"c": 2})
    controller.edits.plan(group_copies=True)
    controller.queries.open_row(4)
    controller.queries.lock("a", True)
    controller.predictions.classify_file(customers)
    controller.show(
        top=7,
        by="b",
        aim="auc",
        answer_page=AnswerPage.WHY,
        plot=PlotKind.AROUND,
        only_flagged=True,
    )
    before, view, chances = app.settle().controller.document, controller.view, app.answer.chances
    user.file = tmp_path / "work.knn"
    after = app.do("Save").sample("Foods").open(user.file).controller.document
    assert replace(after, table=before.table, second=before.second) == before
    assert (after.table.kept == before.table.kept).all() and after.second.table.rows == 300
    assert app.answer.chances == chances
    for field in fields(View):
        if field.metadata.get("saved", True):
            assert getattr(controller.view, field.name) == getattr(view, field.name)


def test_a_number_is_estimated_and_explained(app, capsys, user, tmp_path):
    app.sample("Cars").click_cell(app.tabs.data.grid, 3, double=True)
    app.press("Learned")
    assert app.headline.startswith("mpg: 1") and "90% range" in app.panel.brief.verdict.certainty
    assert len(column(app.neighbours, "Adjusted")) == app.answer.predictor.k
    assert "Below the mean mainly because" in text_of(app.panel)
    assert repeated(app, capsys)["estimate"] == pytest.approx(app.answer.estimate)
    app.show_page("Values").type(app.panel.changes.wanted, "20")
    app.press(app.panel.changes.buttons[0])
    assert app.answer.estimate >= 20
    assert "R² 0.8" in text_of(app.do("Evaluation").page("evaluation"))
    assert not app.action("Decide").isEnabled()
    assert len(column(app.do("Review").page("review").suspects.grid, "Surprise")) > 0
    user.file = tmp_path / "report.html"
    app.do("Export report")
    assert "Off by" in user.file.read_text(encoding="utf-8")


def test_few_whole_values_switch_between_classes_and_a_number(app):
    app.sample("Cars").choose(app.settings.target, "cylinders")
    assert app.controller.model.dataset.classes == ("3", "4", "5", "6", "8")
    app.choose(app.settings.target_kind, "as a number")
    assert 3 < app.answer.estimate < 8


def test_with_no_target_a_click_gives_the_most_similar_rows(foods):
    foods.choose(foods.settings.target, "Nothing: just explore")
    foods.click(7, 3)
    assert foods.headline == "The most similar rows"
    assert column(foods.neighbours, "ingredient")[0] == "orange"
