"""These tests cover a survey's questions in the window, and typing a case's answers."""

import pandas as pd
import pyreadstat
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QTextBrowser

from knn_desktop.ui.dialogs.help import HelpDialog
from tests.ui.driver import text_of

TIP = Qt.ItemDataRole.ToolTipRole


def test_a_survey_shows_its_questions_as_plain_text(app, tmp_path, monkeypatch):
    frame = pd.DataFrame({"q1": [1.5, 2, 3, 7], "q2": [4.5, 1, 2, 9], "q3": list("abab")})
    labels = {"q1": "How <b>often?", "q3": "Would you <i>return?"}
    pyreadstat.write_sav(frame, path := tmp_path / "survey.sav", column_labels=labels)
    question = app.open(path, predict=False).workspace.question
    assert "Would you <i>return?" in text_of(question.buttons["q3"])
    assert question.other.itemText(0) == "q1: How <b>often?"

    app.press(question.buttons["q3"])
    predict = app.settings.target
    assert "Would you &lt;i&gt;return?" in predict.toolTip()
    grid = app.tabs.data.neighbours
    place = [field.title for field in grid.fields].index("q1")
    tips = (
        predict.itemData(predict.findText("q1"), TIP),
        app.settings.features.list.findItems("q1", Qt.MatchFlag.MatchExactly)[0].toolTip(),
        grid.model().headerData(place, Qt.Orientation.Horizontal, TIP),
        app.panel.form.editors["q1"].toolTip(),
    )
    for tip in tips:
        assert "How &lt;b&gt;often?" in tip


def test_the_fields_keep_still_while_values_are_typed(foods):
    foods.keys("Ctrl+N", "Ctrl+T")
    field = foods.panel.form.editors["sweetness"].field
    place = field.mapTo(foods.window, QPoint())
    for text in "6", "9000", "no number", "", "3":
        foods.type(field, text)
        assert field.mapTo(foods.window, QPoint()) == place, text


def test_shortcuts_lists_the_keys_of_a_case_under_its_name(app):
    app.do("Shortcuts")
    pages = app.window.findChild(HelpDialog).findChildren(QTextBrowser)
    lines = next(page for page in pages if page.isVisible()).toPlainText().splitlines()
    listed = lines[lines.index("Case") : lines.index("View")]
    assert {"Add a case", "Next case", "Type its values", "Remove"} <= set(listed)
