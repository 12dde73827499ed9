"""These tests cover the first minute: the question, the first model and the example row."""

import threading

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from knn_desktop.app.analysis.start.likely_targets import has_plain_target, likely_targets
from knn_desktop.app.state.first_model import FirstModel
from knn_desktop.core.learn import learned
from knn_desktop.data.read.reading import read_table
from tests.ui.driver import text_of


@pytest.fixture
def members(write):
    def make(rows=60, target="Churn"):
        values = np.random.default_rng(0).normal(size=(rows, 3)).round(2)
        lines = (
            f"C-{row:04},{a},{b},{'Yes' if a + c / 3 > 0.4 else 'No'}\n"
            for row, (a, b, c) in enumerate(values)
        )
        return write(f"customerID,tenure,fee,{target}\n" + "".join(lines))

    return make


def shown_tabs(app):
    return [app.tabs.tabText(at) for at in range(app.tabs.count()) if app.tabs.isTabVisible(at)]


def test_one_click_answers_the_question_and_leaves_nothing_to_save(app, members):
    question = app.open(members(200), predict=False).workspace.question
    assert "What do you want to predict?" in text_of(question)
    assert shown_tabs(app) == ["Data", "Review"] and not app.settings.score.isVisible()
    assert not app.action("Decide").isVisible()
    app.press(question.buttons["Churn"])
    assert not question.isVisible() and not app.controller.is_modified
    assert app.controller.document.settings.auto and "Evaluation" in shown_tabs(app)
    assert app.answer.prediction == app.answer.truth == "Yes"
    assert app.settings.score.title.text().startswith("Right ")
    assert "customers that it has not seen" in app.settings.score.detail.text()
    app.do("Undo")
    assert question.isVisible() and not app.controller.is_modified


def test_the_table_is_usable_meanwhile_and_real_work_stays_unsaved(app, members):
    app.open(members(), predict=False).click_cell(app.tabs.data.grid, 4, double=True)
    assert app.panel.isVisible() and app.answer.voters
    app.type(app.workspace.steps.field, "tenure > -9")
    app.choose(app.workspace.question.other, "fee")
    assert app.controller.model.estimates and app.controller.is_modified
    assert app.answer.query.row == 4


@pytest.mark.parametrize("way", ["the link", "the list"])
def test_exploring_shows_a_row_and_its_similar_rows(app, members, way):
    question = app.open(members(), predict=False).workspace.question
    if way == "the link":
        app.press(question.nothing)
    else:
        app.choose(app.settings.target, "Nothing: just explore")
    assert not (question.isVisible() or app.controller.model.target or app.controller.is_modified)
    assert app.answer.query.row is not None and app.answer.voters


def test_opening_a_table_does_not_widen_the_window(app):
    app.window.resize(1280, 720)
    assert app.settle().sample("Foods").window.width() == 1280


def test_the_keyboard_answers_the_question(app, members):
    app.open(members(), predict=False).workspace.question.buttons["Churn"].setFocus()
    app.keys("Return")
    assert app.controller.model.target == "Churn"


@pytest.mark.parametrize(
    ("stored", "rows", "is_learned"),
    [(None, 199, False), (None, 200, True), (False, 200, False), (True, 60, True)],
)
def test_the_first_model_goes_by_size_or_preference(
    launch, preferences, members, stored, rows, is_learned
):
    if stored is not None:
        preferences.settings.setValue("learned", stored)
    app = launch().open(members(rows, "label"), predict=False)
    assert app.controller.document.settings.auto == is_learned
    assert app.answer.voters and not (app.controller.is_modified or app.controller.can_undo)
    assert not app.workspace.question.isVisible()


def test_the_preference_is_chosen_in_a_menu_and_kept(app, preferences):
    menu = app.window.menus.submenus["first-model"]
    for choice in reversed(FirstModel):
        menu.aboutToShow.emit()
        next(one for one in menu.actions() if one.text() == choice.value).trigger()
        assert preferences.first_model is app.controller.files.first_model is choice


def test_the_textbook_answers_provisionally_while_the_model_learns(launch, members, monkeypatch):
    may_learn = threading.Event()
    fit = learned.MetricLearner.fit

    def slow_fit(learner, data):
        if threading.current_thread() is not threading.main_thread():
            may_learn.wait(30)
        return fit(learner, data)

    monkeypatch.setattr(learned.MetricLearner, "fit", slow_fit)
    app = launch(threads=True)
    app.controller.files.open(members(200, "label"))
    for _ in range(3_000):
        QApplication.processEvents()
        if (app.controller.model and app.answer) or may_learn.wait(0.01):
            break
    early = app.answer
    words = text_of(app.panel.parentWidget()).lower()
    final = app.controller.results.final_answers
    may_learn.set()
    assert early.model.is_provisional and early.predictor.k == 5 and final is None
    assert "provisional" in words
    assert app.settle().answer.predictor.settings.auto
    assert "provisional" not in text_of(app.panel.parentWidget()).lower()


def test_one_banner_shows_and_counts_the_others(app, write):
    lines = [f"{i * 7 % 11},{i % 5},{'pq'[i % 2]},{'ab'[i % 2]}\n" for i in range(40)]
    assert (
        app.open(write("x,y,z,class\nNA,1,p,a\n1,2,p,b\n3,1,q,a\n4,4,q,b\n"), predict=False).banners
        == ""
    )
    app.open(write("x,y,leak,class\n" + "".join(lines)), predict=False).type(
        app.settings.k.field, "99"
    )
    assert "training rows" in app.banners and "leak" not in app.banners
    app.press("1 more")
    assert "leak" in app.banners and "training rows" not in app.banners


@pytest.mark.parametrize(
    ("header", "is_plain"),
    [
        ("a,b,Class", True),
        ("a,b,true_label", True),
        ("a,b,y", True),
        ("x,b,y", False),
        ("survived,b,class", False),
        ("a,b,colour", False),
    ],
)
def test_a_name_makes_the_target_plain(write, header, is_plain):
    rows = "".join(f"{i % 2},{i * 0.7},{'pqr'[i % 3]}\n" for i in range(30))
    assert has_plain_target(read_table(write(f"{header}\n{rows}"))) == is_plain


@pytest.mark.parametrize(
    ("file", "likeliest"),
    [
        ("Telco-Customer-Churn.csv", "Churn"),
        ("adult_full.csv", "income_bracket"),
        ("usedcars.csv", "price"),
        ("optdigits.tra", "column_65"),
        ("wine.data", "column_1"),
        ("letter-recognition.data", "column_1"),
        ("california_housing.csv", "median_house_value"),
        ("titanic_train.csv", "Survived"),
        ("tax.csv", "cheat"),
        ("parkinsons_updrs.csv", "total_UPDRS"),
        ("SeoulBikeData.csv", "Rented Bike Count"),
    ],
)
def test_the_likeliest_column_comes_first(reference, file, likeliest):
    table = read_table(reference / file)
    assert not has_plain_target(table)
    assert likely_targets(table.without_target().columns)[0].name == likeliest


def test_a_declared_target_is_plain(reference):
    assert has_plain_target(read_table(reference / "weather.nominal.arff"))


def test_the_example_row_has_no_extreme_value(app, write):
    """The rows with a huge gain agree best with their neighbours, but are not ordinary."""
    random = np.random.default_rng(0)
    gains = [99_999 if row % 10 == 0 else random.integers(100) for row in range(180)]
    lines = (
        f"{gain},{random.normal():.3f},{'rich' if gain > 100 or row % 5 == 1 else 'poor'}\n"
        for row, gain in enumerate(gains)
    )
    app.open(write("gain,age,class\n" + "".join(lines)), predict=False)
    assert app.answer.truth == "rich" and gains[app.answer.query.row] < 100


def test_the_first_hint_takes_no_room_from_the_plot(foods):
    height = foods.canvas.height()
    foods.press("Got it")
    assert foods.canvas.height() == height


def test_predictions_have_a_column_of_notes_only_if_there_is_one(foods, user, write):
    for sweetness, has_note in (7, False), (700, True):
        user.file = write(f"sweetness,crunchiness\n{sweetness},4\n", f"new-{sweetness}.csv")
        titles = [field.title for field in foods.do("Score a file").page("predictions").grid.fields]
        assert "Predicted" in titles and ("Note" in titles) == has_note
