"""Work is never lost without a question, and no question is asked for nothing."""

import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QAbstractItemModelTester
from PySide6.QtWidgets import QMessageBox

from knn_desktop.app.controller import files
from knn_desktop.app.project.file import read_project
from knn_desktop.app.state import history
from knn_desktop.app.state.tabs import Tab
from knn_desktop.ui.dialogs.importing import ImportDialog
from tests.ui.driver import column

TABLE = "x,y,kind,other\n1,1,a,p\n2,1,a,q\n8,9,b,p\n9,9,b,q\n"


@pytest.mark.parametrize("vanishes", [False, True])
def test_saving_over_a_project_that_changed_on_disk_asks(launch, user, tmp_path, vanishes):
    user.file = project = tmp_path / "work.knn"
    first = launch().sample("Foods").do("Save")
    second = launch().open(project)
    first.do("More neighbours").do("Save").do("Save")
    assert user.questions == []
    if vanishes:
        project.unlink()
    second.do("Fewer neighbours").do("Save")
    assert ("deleted" if vanishes else "changed on disk") in user.questions[0]
    assert not project.exists() if vanishes else read_project(project)[0].settings.k == 4
    user.button = QMessageBox.Yes
    second.do("Save").do("Save")
    assert (read_project(project)[0].settings.k, len(user.questions)) == (2, 2)


def test_a_setting_changed_during_a_slow_open_is_not_dropped(launch, write, monkeypatch):
    app, go_on, read = launch(threads=True).sample("Foods"), threading.Event(), files.open_source
    monkeypatch.setattr(files, "open_source", lambda *given: go_on.wait() and read(*given))
    app.controller.files.open(write(TABLE))
    app.controller.edits.settings(k=7)
    go_on.set()
    assert "meanwhile" in app.settle().banners
    assert app.controller.document.settings.k == 7
    app.press("Discard the changes")
    assert app.controller.document.table.rows == 4


@pytest.mark.parametrize("text", ["kiwi\t8\t2\tfruit", "crunchiness\tsweetness\n2\t8\n", "8,2"])
def test_a_pasted_row_becomes_a_query(foods, text):
    QGuiApplication.clipboard().setText(text)
    foods.do("Paste rows")
    assert foods.controller.document.table.rows == 15
    assert (foods.fields, foods.answer.prediction) == ({"sweetness": 8, "crunchiness": 2}, "fruit")
    assert foods.do("Undo").fields == {"sweetness": 6, "crunchiness": 4}


def test_copied_rows_can_be_pasted_as_predictions(foods):
    grid = foods.tabs.data.grid
    grid.setFocus()
    foods.keys("Ctrl+A", "Ctrl+C")
    assert "\tapple\t10\t9\tfruit\n" in QGuiApplication.clipboard().text()
    foods.do("Paste rows")
    assert column(foods.page("predictions").grid, "Predicted")[0] == "fruit"
    assert foods.page("predictions").grid.count == 15


def test_predictions_are_saved(launch, user, write, tmp_path):
    app, user.file = launch().open(write(TABLE)), write("x,y,other\n1,2,p\n9,8,q\n", "new.csv")
    app.controller.edits.target("kind")
    app.do("Score a file")
    user.file.unlink()
    user.file = tmp_path / "work.knn"
    app.do("Save")
    again = launch().open(user.file)
    assert again.controller.view.tab is Tab.PREDICTIONS
    assert column(again.page("predictions").grid, "Predicted") == ["a", "b"]


def test_reload_can_be_undone(app, write):
    app.open(write(TABLE)).controller.edits.settings(k=3)
    write(TABLE + "5,5,a,p\n")
    assert app.do("Reload").controller.document.table.rows == 5
    assert app.do("Undo").controller.document.table.rows == 4
    assert app.do("Undo").controller.document.settings.k is None


def test_undo_lets_go_of_old_readings_once_they_take_too_much_memory(app, write, monkeypatch):
    monkeypatch.setattr(history, "MAX_CELLS", 30)
    controller = app.open(write(TABLE)).controller
    for added in range(1, 6):
        write(TABLE + "5,5,a,p\n" * added)
        app.do("Reload").controller.edits.settings(k=added)
    while controller.can_undo:
        app.do("Undo")
    assert (controller.document.table.rows, controller.document.settings.k) == (8, 3)


def test_a_true_class_goes_with_its_column(app, write):
    app.open(write(TABLE)).controller.edits.target("kind")
    QGuiApplication.clipboard().setText("1\t2\ta\tp")
    assert app.do("Paste rows").answer.truth == "a"
    app.choose(app.settings.target, "other")
    assert app.answer.truth is None


def test_a_plain_click_leaves_nothing_to_save(foods, user, tmp_path):
    foods.click(2, 2)
    foods.double_click(10, 9)
    assert not foods.controller.is_modified
    assert foods.do("More neighbours").controller.is_modified
    foods.click(3, 3)
    assert foods.controller.is_modified
    user.file = tmp_path / "work.knn"
    foods.do("Save").click(4, 4)
    assert foods.window.close() and user.questions == []


def test_the_import_preview_puts_a_wrong_guess_right(app, write):
    app.open(
        write("lab,2024,1\nx,when,kind\n99,01/02/2024,a\n2,03/02/2024,b\n7,04/02/2024,a\n5,,z\n")
    )
    dialog = app.do("Import options").window.findChild(ImportDialog)

    def make(use, line):
        app.click_cell(dialog.grid, line - 1)
        app.press(dialog.uses[use])

    make("Data", 1)
    assert column(dialog.grid, "Read as")[:3] == ["Data", "Skipped", "Data"]  # Line 2 holds names.
    make("Header", 2)
    make("Skipped", 6)
    assert column(dialog.grid, "Read as") == [
        "Skipped",
        "Header",
        "Data",
        "Data",
        "Data",
        "Skipped",
    ]
    app.click_cell(dialog.grid, 2, 3)
    app.choose(dialog.column_bar.order, "Month first")
    app.choose(dialog.column_bar.name, "x")
    app.choose(dialog.column_bar.kind, "Category")
    app.type(dialog.column_bar.blanks, "99")
    app.press(dialog.apply)
    x, when, kind = app.controller.document.table.columns
    assert (x.levels, when.format(when.values[0]), kind.levels) == (
        ("2", "7"),
        "2024-01-02",
        ("a", "b"),
    )


def test_exports_open_in_other_programs(app, user, write, tmp_path):
    app.open(write("x,y,kind\n1,1,é\x07\n2,1,é\x07\n8,9,b\n9,9,b\n" + "5,5,b\n" * 9)).click(2, 2)
    user.file = tmp_path / "plot.svg"
    app.do("Export plot")
    assert "é" in "".join(ElementTree.parse(user.file).getroot().itertext())
    user.file = tmp_path / "table.csv.csv"
    app.do("Export table")
    assert Path(user.file).read_bytes().startswith(b"\xef\xbb\xbfx,y")


def test_the_table_model_keeps_qts_rules(foods):
    failures = []
    qInstallMessageHandler(lambda kind, context, text: failures.append(text))
    mode = QAbstractItemModelTester.FailureReportingMode.Warning
    tester = QAbstractItemModelTester(foods.tabs.data.grid.model(), mode)
    foods.sample("Iris")
    qInstallMessageHandler(None)
    assert tester.model().rowCount() == 150
    assert [text for text in failures if "FAIL" in text] == []
