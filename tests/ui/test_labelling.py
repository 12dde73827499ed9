import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from knn_desktop import load
from knn_desktop.app.state.tabs import ReviewPage
from knn_desktop.app.state.view import Selection


@pytest.fixture
def start(app, tmp_path):
    """Open a table whose first rows have these labels, and go to Review."""

    def open_review(labels, is_number=False, rows=16):
        cells = [*labels, *[""] * (rows - len(labels))]
        lines = [f"{row % 2 * 50 + row / 10},{row * 7 % 5},{one}" for row, one in enumerate(cells)]
        (tmp_path / "rows.csv").write_text("\n".join(["u,v,label", *lines]) + "\n")
        app.open(tmp_path / "rows.csv")
        app.controller.edits.target("label", is_number)
        app.settle().keys("Ctrl+5")
        page = app.page("review").labelling
        assert page.isVisible()
        return page

    return open_review


def cell(app, row):
    return app.controller.document.table.target.text(row)


def offered(app):
    return app.controller.document.query.row


def test_keys_label_skip_and_undo(app, start):
    page = start(["cat", "dog"] * 3)
    first = offered(app)
    suggested = app.answer.prediction
    app.keys("Return")
    second = offered(app)
    app.keys("D")
    skipped = offered(app)
    app.keys("Space")
    fourth = offered(app)
    assert len({first, second, skipped, fourth}) == 4
    assert [cell(app, row) for row in (first, second, skipped)] == [suggested, "dog", ""]
    app.keys("+")
    app.type(page.field, "bird")
    assert cell(app, fourth) == "bird" and page.hasFocus()
    app.keys("Ctrl+Z")
    assert (offered(app), cell(app, fourth)) == (fourth, "")
    app.press(page.classes.buttons["cat"])
    assert cell(app, fourth) == "cat" and page.hasFocus()
    assert app.controller.model.dataset.tested.sum() == 9


def test_the_likeliest_class_is_suggested_although_it_loses_the_vote(app, write):
    # Dogs come in twos, so one dog among the five voters has always meant another dog.
    lines = [f"{group * 100 + at},cat" for group in range(6) for at in range(6)]
    lines += [f"{group * 100 + 40 + at},dog" for group in range(6) for at in range(2)]
    path = write("\n".join(["u,label", *lines, "240.5,"]) + "\n")
    app.open(path).controller.show(review_page=ReviewPage.LABEL)
    app.settle().keys("Ctrl+5")
    verdict = app.panel.brief.verdict
    assert (app.headline, verdict.votes, verdict.certainty) == ("label: cat", "3 of 5 votes", "")
    assert "“dog” is likelier" in app.panel.brief.text
    app.keys("Return")
    assert cell(app, 48) == "dog"
    assert load(path).label_next() == [{"row": 49, "suggested": "dog"}]


def test_two_labels_are_too_few_to_test(app, start):
    start(["cat", "dog"])
    assert app.settings.score.title.text() == "Too few rows to test"


def test_a_key_never_lands_on_a_row_that_was_not_shown(app, start):
    page = start(["cat", "dog"] * 3)
    QTest.keyClicks(page, "ddd")
    app.settle()
    held = QKeyEvent(QEvent.KeyPress, Qt.Key_D, Qt.NoModifier, "d", True)
    QApplication.sendEvent(page, held)
    assert len(app.controller.document.edited) == 1
    app.controller.queries.open_row(0)
    app.settle().keys("D")
    assert cell(app, 0) == "cat"


def test_digits_are_labelled_from_nothing_to_the_end(app, start):
    page = start([], rows=6)
    for _ in range(6):
        app.keys(str(offered(app) % 2 + 3))
    assert [cell(app, row) for row in range(6)] == ["3", "4"] * 3
    assert page.isVisible() and page.status.text() == "Every row has a label."


def test_a_number_is_typed_and_an_estimate_is_never_taken(app, start):
    page = start(["1.5", "20", "2.5", "30"], is_number=True)
    row = offered(app)
    app.keys("Return")
    app.type(page.field, "much")
    assert (offered(app), cell(app, row)) == (row, "") and "needs a number" in app.banners
    app.type(page.field, "12.5")
    assert cell(app, row) == "12.5" and offered(app) != row and page.field.hasFocus()


def test_the_models_labels_are_marked_and_taken_back(app, start):
    page = start(["cat", "dog"] * 20, rows=82)
    app.press(page.accept)
    marked = app.controller.document.by_model
    assert marked and all(cell(app, row) == ("cat", "dog")[row % 2] for row in marked)
    app.controller.queries.open_row(min(marked))
    app.settle().keys("Return")
    app.press(page.take_back)
    assert [row for row in marked if cell(app, row)] == [min(marked)]


def test_adding_an_unlabelled_row_labels_the_row_itself(app, start):
    start(["cat", "dog"] * 3)
    row = offered(app)
    menu = app.window.menus.submenus["add-as-row"]
    menu.aboutToShow.emit()
    menu.actions()[1].trigger()
    app.settle()
    assert (app.controller.document.table.rows, cell(app, row)) == (16, "dog")


@pytest.mark.parametrize("quote", ["", '"'])
def test_one_column_of_messages_opens_and_gets_labels(app, user, tmp_path, quote):
    words = ["call", "me", "when", "you", "are", "home", "and", "win", "a", "free", "prize", "now"]
    texts = [" ".join(words[row % 5 : 7 + row % 6]) + f" x{row}" for row in range(20)]
    texts[3] = "well, that is a prize"
    lines = [f"{quote}{text}{quote}" if "," in text else text for text in texts]
    (tmp_path / "bare.csv").write_text("\n".join(["text", *lines]) + "\n")
    app.open(tmp_path / "bare.csv").choose(app.settings.target, "Labels that I will give")
    page = app.page("review").labelling
    given = {}
    for name in "ham", "spam":
        given[offered(app)] = name
        app.keys("+")
        app.type(page.field, name)
    app.controller.files.save(tmp_path / "work.knn")
    table = app.settle().open(tmp_path / "work.knn").controller.document.table
    expected = [[text, given.get(row, "")] for row, text in enumerate(texts)]
    assert len(given) == 2 and list(table.spelled_rows(range(20))) == expected


def test_rows_can_be_selected_and_compared_before_any_label_is_given(app, start):
    start([])
    app.controller.show(compare=True, selection=Selection(np.arange(3)))
    found = app.settle().controller.exploring.selection.current
    assert (found.count, found.mix) == ("3 rows", "")
