"""These tests cover settings, columns and advice."""

import numpy as np
from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QWidget

from knn_desktop.ui.dialogs.value_tables import ValueTablesDialog
from tests.ui.driver import LEFT, PLAIN, column


def tick(app, name):
    features = app.settings.features.list
    box = features.visualItemRect(features.findItems(name, Qt.MatchExactly)[0])
    QTest.mouseClick(features.viewport(), LEFT, PLAIN, QPoint(box.left() + 10, box.center().y()))
    app.settle()


def test_settings_apply_at_once_and_undo(foods):
    foods.choose(foods.settings.controls["distance"], "Manhattan")
    assert column(foods.neighbours, "Distance") == [
        "2.00",
        "3.00",
        "5.00",
        "5.00",
        "5.00",
    ]
    foods.choose(foods.settings.controls["votes"], "1 / distance")
    assert column(foods.neighbours, "Vote")[:2] == ["35%", "23%"]
    foods.do("Undo").do("Undo")
    assert foods.settings.controls["distance"].currentText() == "Euclidean"


def test_the_k_slider_reaches_all_rows_in_one_step_of_undo(foods):
    slider = foods.settings.k.slider
    start = QPoint(7 + round((slider.width() - 14) * 2 / 14), slider.height() // 2)
    QTest.mousePress(slider, LEFT, PLAIN, start)
    for x in slider.width() // 2, slider.width():
        QTest.mouseMove(slider, QPoint(x, start.y()))
    QTest.mouseRelease(slider, LEFT, PLAIN, QPoint(slider.width(), start.y()))
    assert foods.answer.voters == 15
    assert foods.do("Undo").answer.voters == 3


def test_the_square_root_rule_is_one_click(app):
    app.sample("Iris").press("√n")
    assert app.answer.predictor.k == 12
    app.sample("Foods").press("√n")
    assert app.answer.predictor.k == 4


def test_k_above_the_rows_is_explained_and_changes_nothing(foods):
    foods.type(foods.settings.k.field, "99")
    assert "only 15 training rows" in foods.banners
    assert (foods.settings.k.field.value(), foods.answer.voters) == (3, 3)
    foods.press("Use all 15 rows")
    assert (foods.answer.voters, foods.banners) == (15, "")


def test_what_does_not_apply_is_not_shown(app):
    app.sample("Penguins").press("Advanced")
    assert app.settings.controls["categories"].isVisible()
    assert not app.settings.controls["power"].isVisible()
    app.choose(app.settings.controls["distance"], "Gower")
    assert not app.settings.controls["scaling"].isVisible()
    assert not app.settings.controls["categories"].isVisible()


def test_every_control_has_a_name_and_every_setting_a_tooltip(foods):
    kinds = QAbstractSpinBox | QComboBox | QAbstractSlider | QAbstractButton
    for control in foods.window.findChildren(QWidget):
        if (
            isinstance(control, kinds)
            and control.isVisible()
            and not control.inherits("QScrollBar")
        ):
            assert control.accessibleName() or control.text(), control
            assert control.toolTip() or not foods.settings.isAncestorOf(control), control


def test_features_and_class_are_one_action_away(app):
    tick(app.sample("Penguins"), "bill_length_mm")
    assert "bill_length_mm" not in app.controller.model.positions
    assert "bill_length_mm" not in app.controller.view.axes
    app.choose(app.settings.target, "sex")
    assert app.controller.model.dataset.classes == ("female", "male")
    assert "species" in app.controller.model.positions


def test_a_kind_changes_and_changes_back_and_levels_are_ordered(app, write):
    app.open(write("code,heat,class\n01,cold,a\n02,hot,b\n02,warm,a\n07,hot,b\n01,warm,b\n"))
    app.press("Edit…")
    dialog = app.settings.features.dialog
    for kind in "Category", "Number":
        app.choose(dialog.kind, kind)
        assert app.controller.document.table.column("code").kind == kind.lower()
        assert column(app.tabs.data.grid, "code") == ["01", "02", "02", "07", "01"]
    app.choose(dialog.name, "heat")
    app.choose(dialog.kind, "Ordinal: levels in order")
    assert app.controller.document.table.column("heat").levels == ("cold", "warm", "hot")
    dialog.levels.model().moveRow(QModelIndex(), 2, QModelIndex(), 0)  # what a drop does
    assert app.settle().controller.document.table.column("heat").levels == ("hot", "cold", "warm")
    app.type(dialog.weight, "2")
    assert app.controller.document.settings.weights == (("heat", 2),)


def test_the_rote_learner_says_when_nothing_matches(foods):
    foods.press(foods.settings.expander)
    foods.press(foods.settings.controls["rote"])
    assert foods.headline == "No answer"
    assert "match" in foods.panel.brief.text
    foods.click(10, 9)
    assert foods.headline == "food_type: fruit"


def test_value_differences_are_shown(app):
    app.sample("Tax").press("Advanced")
    app.press("Value differences")
    dialog = app.window.findChild(ValueTablesDialog)
    app.choose(dialog.feature, "marital_status")
    assert column(dialog.counts, "Value") == ["Divorced", "Married", "Single"]
    assert column(dialog.counts, "Yes") == ["1", "0", "2"]
    assert column(dialog.differences, "Single") == ["0.000", "1.000", "0.000"]


def test_dna_with_pebls(app, write):
    random = np.random.default_rng(0)
    strands = ["".join(random.choice(list("acgt"), 24)) for _ in range(60)]
    app.open(write("kind,dna\n" + "".join(f"{'+-'[s[3] < s[9]]},{s}\n" for s in strands)))
    app.choose(app.settings.controls["distance"], "PEBLS")
    app.type(app.panel.form.editors["dna"], strands[7])
    assert (app.answer.predictor.k, column(app.neighbours, "Row")) == (1, ["8"])
    assert float(column(app.neighbours, "W")[0]) >= 1


def test_a_dominant_feature_is_named_and_fixed(app):
    assert app.sample("Wine").banners == ""
    app.choose(app.settings.controls["scaling"], "None")
    assert "“proline” makes up" in app.banners
    app.press("Scale the features")
    assert (app.banners, app.controller.document.settings.scaling) == ("", "minmax")


def test_the_curse_of_dimensionality_is_named_and_fixed(app, write):
    rows = np.random.default_rng(0).random((60, 100)).round(3)
    header = ",".join(f"f{i}" for i in range(100))
    app.open(
        write(
            f"{header},class\n"
            + "".join(f"{','.join(map(str, r))},{'ab'[i % 2]}\n" for i, r in enumerate(rows))
        )
    )
    assert "curse of dimensionality" in app.banners
    app.press("Try the learned model", app.workspace.banners)
    assert app.controller.document.settings.auto and app.banners == ""


def test_a_feature_that_gives_the_class_away_is_named(app, write):
    lines = (f"{i * 7 % 11},{i % 5},{'pq'[i % 2]},{'ab'[i % 2]}\n" for i in range(40))
    app.open(write("x,y,leak,class\n" + "".join(lines)))
    assert "“leak” alone gives the class away" in app.banners
    app.press("Leave it out")
    assert "leak" not in app.controller.model.positions
