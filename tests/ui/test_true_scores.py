"""The window has one score, which says what it was tested on."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from knn_desktop.app.state.tabs import EvaluationPage, Tab
from tests.cli.test_true_scores import PERSONS
from tests.ui.driver import LEFT, PLAIN, PlanDialog, column, text_of
from tests.ui.test_learning import repeated


def accuracy_everywhere(app, capsys):
    """Return the score beside the settings, once the tab and the command have agreed with it."""
    score = app.do("Evaluation").settings.score
    found = repeated(app, capsys)
    shown = f"{found['accuracy']:.1%}"
    assert app.page("evaluation").title.text() == f"{shown} accuracy"
    assert shown in score.toolTip()
    assert score.title.text().split()[1] in (shown, f"{found['accuracy']:.0%}")
    return found["accuracy"]


def choose_grouping(app, title):
    QTest.mouseClick(app.settings.score.detail, LEFT, PLAIN, QPoint(40, 7))
    app.settle()
    dialog = app.window.findChild(PlanDialog)
    app.choose(dialog.group, title)
    app.press("Close", dialog)


def test_the_score_names_its_test_and_a_click_changes_it(app, capsys):
    assert accuracy_everywhere(app.open(PERSONS), capsys) < 0.7
    assert ">patients that it has not seen<" in app.settings.score.detail.text()
    assert "Tested on patients that it has not seen" in text_of(app.page("evaluation"))
    choose_grouping(app, "None: the rows are independent")
    assert accuracy_everywhere(app, capsys) > 0.9
    choose_grouping(app, "In time order, by m0")
    assert "later “m0”" in app.settings.score.detail.text()
    accuracy_everywhere(app, capsys)


@pytest.mark.usefixtures("blank_start", "no_offer")
def test_red_wine_has_one_score_under_each_grouping(app, reference, capsys):
    together = accuracy_everywhere(app.open(reference / "winequality-red.csv"), capsys)
    assert together == pytest.approx(0.54, abs=0.02) and "copies" not in app.banners
    choose_grouping(app, "None: the rows are independent")
    assert accuracy_everywhere(app, capsys) > together + 0.04
    app.press("Hold them out together")
    assert accuracy_everywhere(app, capsys) == together


def test_the_best_k_keeps_its_true_score_once_it_is_taken(app, capsys):
    app.sample("Mixture").type(app.settings.k.field, "1")
    page = app.do("Tune").page("best-k").best_k
    promised = page.summary.text()
    best_in_search = app.controller.studies.curve.current.held_out.max()
    app.press(page.use_best)
    accuracy = accuracy_everywhere(app, capsys)
    assert f"at {accuracy:.1%}." in promised and accuracy < best_in_search


def test_a_label_given_by_hand_replaces_the_first_one(foods):
    controller = foods.controller
    for label in "protein", "vegetable":
        controller.edits.relabel({0: label}, as_suggested=True)
        assert foods.settle().controller.model.scored_class(0) == "fruit"
    controller.edits.relabel({0: "protein"})
    assert foods.settle().controller.model.scored_class(0) == "protein"
    assert not controller.document.relabelled


def test_scores_by_group_name_the_levels_that_were_not_tested(app, write):
    rows = "".join(f"{n % 9},{'Winter' if n < 30 else 'Summer'},{'ab'[n % 2]}\n" for n in range(60))
    app.open(write(f"x,season,class\n{rows}"))
    app.controller.show(tab=Tab.EVALUATION)
    app.choose(app.settle().show_plan().method, "The last rows")
    app.press("By group")
    assert "The test has no rows of “Winter”." in text_of(app.page("evaluation"))


def test_numbered_subjects_are_scored_one_by_one_and_not_in_ranges(app, write):
    rows = "".join(f"{n // 6},{n * 7 % 11},{n * 0.37:.2f}\n" for n in range(120))
    app.open(write(f"subject,x,target\n{rows}")).controller.edits.plan(group="subject")
    app.controller.show(tab=Tab.EVALUATION, evaluation_page=EvaluationPage.GROUPS, by="subject")
    grid = app.settle().page("evaluation").groups.grid
    assert column(grid, "Group") == [str(n) for n in range(20)]
    assert set(column(grid, "Interval")) == {"–"}
