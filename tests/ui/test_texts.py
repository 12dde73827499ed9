"""These tests cover free text in the window: the box, the shared words and the offer."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from knn_desktop.app.analysis.case.words import MarkedText
from knn_desktop.app.state.tabs import PlotKind
from knn_desktop.data.options import ColumnKind
from knn_desktop.ui.plot.layers.highlight import row_label
from knn_desktop.ui.tabs.data_texts import fitted
from tests.ui.driver import column, text_of


@pytest.fixture
def messages(app):
    return app.sample("Messages")


@pytest.fixture
def tickets(app, tmp_path):
    """Open a table whose two numbers say nothing, and whose unused notes say everything."""
    random = np.random.default_rng(0)
    fillers = [
        "we",
        "the",
        "a",
        "it",
        "was",
        "please",
        "today",
        "again",
        "still",
        "our",
        "very",
        "now",
    ]
    path = tmp_path / "tickets.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["age", "spend", "note", "class"])
        for row in range(90):
            word, label = [("broken", "angry"), ("lovely", "glad")][row % 2]
            note = f"<b>{word}</b> {' '.join(random.choice(fillers, 7))}"
            writer.writerow([*random.normal(size=2).round(2), note, label])
    return app.open(path)


def start_typing(app):
    app.do("Type its values").keys("Ctrl+A")
    assert app.panel.text_box.field.hasFocus()
    return app.panel.text_box.field


def test_a_message_is_answered_as_it_is_typed_and_is_one_undo(messages):
    first = messages.fields["message"]
    field = start_typing(messages)
    assert field.toPlainText() == first
    QTest.keyClicks(field, " my  parcel is late ")
    assert messages.settle().answer.prediction == "delivery"
    messages.keys("Left", "Left", "Left", "Left", "Left")
    QTest.keyClicks(field, "so ")
    assert messages.settle().fields["message"].endswith("parcel is so late")
    assert field.toPlainText() == " my  parcel is so late "
    assert field.textCursor().position() == len(" my  parcel is so ")
    assert column(messages.panel.why.grid, "Word")[0] == "parcel"
    messages.keys("Ctrl+Z")
    assert field.toPlainText() == first and not messages.controller.can_undo
    messages.keys("Ctrl+A", "Del")
    assert messages.controller.document.query and not messages.answer.voters


def test_a_pasted_text_past_the_limit_is_answered_and_says_so(messages):
    field = start_typing(messages)
    QApplication.clipboard().setText("forgot my password " * 600)
    messages.keys("Ctrl+V")
    assert messages.answer.prediction == "account"
    assert "first 10,000 of these 11,399 characters" in text_of(messages.panel)
    messages.click_cell(messages.neighbours, 0, double=True)
    assert "password" in field.toPlainText() and "10,000" not in text_of(messages.panel)


def test_only_what_applies_to_a_text_is_shown(messages):
    controller = messages.controller
    assert controller.plot is PlotKind.MAP
    assert not messages.workspace.plot.bar.buttons[PlotKind.FEATURES].isVisible()
    assert not any(messages.action(name).isVisible() for name in ("Two features", "Compare"))
    assert not messages.panel.pages.tabBar().isVisible()
    messages.press("Textbook")
    assert not messages.settings.controls["scaling"].isVisible()
    message = controller.model.table.column("message").text(0)
    assert message[:30] in row_label(controller.model, 0)
    messages.click_middle()
    assert messages.panel.text_box.field.toPlainText() == messages.fields["message"]


def test_a_helpful_text_is_offered_and_its_markup_stays_text(tickets):
    assert not tickets.panel.text_box.isVisible()
    assert "The words in “note” would help." in text_of(tickets.settings)
    tickets.press("Use them")
    assert tickets.controller.document.table.column("note").kind is ColumnKind.TEXT
    assert "would help" not in text_of(tickets.settings)
    QTest.keyClicks(start_typing(tickets), "<b>broken")
    assert tickets.settle().answer.prediction == "angry"
    assert list(tickets.panel.form.editors) in (["age", "spend"], ["spend", "age"])
    table = tickets.neighbours
    assert column(table, "note")[0].startswith("<b>broken</b>")
    place = [field.title for field in table.fields].index("note")
    assert "&lt;b&gt;broken" in table.model().index(0, place).data(Qt.ItemDataRole.ToolTipRole)
    tickets.do("Undo").do("Undo")
    assert not tickets.panel.text_box.isVisible()


@pytest.mark.parametrize("filler", ["😀 and so on ", "很长的一句话"])
def test_a_long_text_is_scrolled_to_its_first_shared_word(qapp, filler):
    lead = filler * 20
    marked = MarkedText(f"{lead}refund {lead}", ((len(lead), len(lead) + 6),))
    shown = fitted(marked.excerpt(400), QFont().toString(), 300)
    assert [part for part, is_bold in shown.pieces() if is_bold] == ["refund"]
    assert shown.text[0] == shown.text[-1] == "…"
    assert 200 < QFontMetrics(QFont()).horizontalAdvance(shown.text) <= 300


def test_a_text_typed_over_a_row_is_a_new_case(messages):
    controller = messages.controller
    controller.queries.open_row(0)
    messages.settle()
    name = controller.model.dataset.features[0].name
    controller.queries.type({name: controller.document.table.column(name).text(0) + " too"})
    assert controller.document.query.row == 0
    controller.queries.type({name: "Z"})
    assert controller.document.query.row is None and messages.fields == {name: "Z"}
