"""These tests cover opening, bad input, saving and recovery."""

import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from knn_desktop.app.project import opening
from knn_desktop.app.state.samples import SAMPLES
from knn_desktop.data.options import ReadOptions
from knn_desktop.ui.commands import recovery
from knn_desktop.ui.dialogs.help import HelpDialog
from knn_desktop.ui.dialogs.importing import ImportDialog
from knn_desktop.ui.dialogs.lost_work import LostWorkDialog
from knn_desktop.ui.shell.launch import catch_exceptions
from knn_desktop.util.progress import checkpoint
from tests.ui.driver import LEFT, PLAIN, SHIFT, column, text_of

SMALL = "x,y,class\n1,1,a\n1,2,a\n9,9,b\n8,7,b\n"


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.title)
def test_every_sample_opens_on_an_answer(app, sample):
    app.sample(sample.title)
    assert app.answer.text
    assert app.controller.view.axes == sample.axes
    assert not app.window.isWindowModified()


def test_a_dropped_file_opens_and_is_remembered(launch, write):
    app, data = launch(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(write(SMALL, "dropped.csv"))])
    for kind in QDragEnterEvent, QDropEvent:
        QApplication.sendEvent(app.window, kind(QPointF(9, 9), Qt.CopyAction, data, LEFT, PLAIN))
    assert "dropped.csv: 4 rows, 2 features, 2 classes" in text_of(app.settle().window)
    assert "dropped.csv" in text_of(launch().window.welcome)


def test_a_pasted_table_opens(app):
    QApplication.clipboard().setText(SMALL.replace(",", "\t"))
    app.keys("Ctrl+V")
    assert column(app.tabs.data.grid, "class") == ["a", "a", "b", "b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b,class\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a table"),
    ],
)
def test_a_bad_file_is_explained_and_what_was_open_stays(foods, tmp_path, content, cause):
    (tmp_path / "bad.csv").write_bytes(content)
    assert cause in foods.open(tmp_path / "bad.csv").banners
    assert foods.headline == "food_type: fruit"


def test_a_table_that_cannot_be_classified_opens_to_be_fixed(app, write):
    app.open(write("x,kind,class\n1,p,a\n2,q,a\n5,p,a\n9,q,a\n"))
    app.choose(app.settings.target, "class")
    assert "two classes" in app.banners
    assert app.tabs.data.grid.count == 4
    app.choose(app.settings.target, "kind")
    app.click_middle()
    assert app.answer.prediction in "pq"


def test_an_unexpected_exception_is_logged_and_the_app_lives_on(foods, monkeypatch, caplog):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    catch_exceptions(foods.window)
    with monkeypatch.context() as broken:
        broken.setattr(foods.controller.queries, "remove", lambda: 1 / 0)
        foods.action("Remove").trigger()
    assert "ZeroDivisionError" in foods.settle().banners
    assert "division by zero" in caplog.text
    caplog.clear()
    foods.click(2, 9)
    assert foods.headline == "food_type: vegetable"


def test_a_slow_load_can_be_cancelled(launch, write, monkeypatch, qtbot):
    app, stopped = launch(threads=True).sample("Foods"), threading.Event()

    def endless(path, options):
        try:
            while True:
                checkpoint()
                stopped.wait(0.01)
        finally:
            stopped.set()

    monkeypatch.setattr(opening, "read_table", endless)
    app.controller.files.open(write(SMALL))
    qtbot.waitUntil(lambda: "Opening table.csv" in text_of(app.window))
    app.press("Cancel")
    assert stopped.wait(30)
    assert app.controller.document.table.name == "foods.csv"


def test_the_import_dialog_previews_and_applies(app, write):
    app.open(write("x;y;class\n1,250;1;a\n2,500;NA;a\n9,750;9;b\n8,125;7;b\n"))
    app.press("Details…")
    dialog = app.window.findChild(ImportDialog)
    app.choose(dialog.choices["header"], "No header")
    assert (dialog.grid.count, app.tabs.data.grid.count) == (5, 4)
    app.choose(dialog.choices["header"], "Automatic")
    app.choose(dialog.choices["decimal"], "Point: 1,234.5")
    dialog.blanks.setFocus()
    QTest.keyClicks(dialog.blanks, "7, ")
    app.press(dialog.apply)
    table = app.controller.document.table
    assert (table.column("x").values[0], table.column("y").blanks) == (1250, 2)


def test_many_broken_lines_open_the_preview(app, write):
    app.open(write(SMALL + "1,5,2,a\n"))
    dialog = app.window.findChild(ImportDialog)
    assert dialog.isVisible() and "1 of 5 lines does not have 3 cells" in dialog.problem.text()
    assert dialog.apply.text() == "Skip the broken lines"
    app.press(dialog.apply)
    assert "4 rows, 2 features, 2 classes, 1 broken line skipped" in text_of(app.window)
    assert not dialog.isVisible()


def test_reload_keeps_the_settings(app, write):
    app.open(write(SMALL)).click_middle()
    app.type(app.settings.k.field, "3")
    fields = app.fields
    write(SMALL + "5,5,c\n")
    app.keys("F5")
    assert (app.tabs.data.grid.count, app.answer.predictor.k, app.fields) == (5, 3, fields)


def test_reload_asks_before_dropping_corrections(app, write):
    app.open(write(SMALL)).controller.edits.exclude([0])
    assert app.do("Reload").controller.document.excluded == {0}
    header, _, *others = SMALL.splitlines(keepends=True)
    write("".join([header, *others]))
    assert "would drop work on 1 row" in app.do("Reload").banners
    app.press("List it")
    assert app.window.findChild(LostWorkDialog).grid.count == 1
    app.press("Cancel")
    assert app.controller.document.excluded == {0}
    app.do("Reload").press("Reload anyway")
    assert not app.controller.document.excluded


def test_a_project_reopens_without_its_source(launch, user, write, tmp_path):
    first = launch().open(source := write(SMALL))
    first.click(8, 8, SHIFT)
    first.do("Linear boundary").do("Zoom in")
    assert first.window.isWindowModified()
    user.file = tmp_path / "work"
    assert not first.do("Save").window.isWindowModified()
    source.unlink()
    second = launch().open(tmp_path / "work.knn")
    assert second.window.windowTitle().startswith("work.knn")
    assert (second.fields, second.answer.prediction) == (first.fields, "b")
    assert second.canvas.frame.zoom == first.canvas.frame.zoom
    assert second.controller.view.boundary


def test_closing_asks_about_unsaved_work(launch, user, tmp_path):
    app = launch(threads=True).sample("Foods")
    app.do("More neighbours")
    assert not app.window.close()
    user.button, user.file = QMessageBox.Save, tmp_path / "missing" / "work.knn"
    app.window.close()
    assert app.settle().window.isVisible()
    assert "work.knn" in app.banners
    user.file = tmp_path / "work.knn"
    app.window.close()
    assert not app.settle().window.isVisible()
    assert user.file.exists()


CRASH = """
import os, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from knn_desktop.ui.kit.preferences import Preferences
from tests.ui.driver import Driver
application = QApplication([])
windows = [Driver(Preferences(Path(sys.argv[1]))).sample(title) for title in ("Foods", "Iris")]
for window in windows:
    window.do("More neighbours").click(2, 2)
while len(list(Path(sys.argv[1]).glob("recovery/[!.]*.knn"))) < 2:
    application.processEvents()
os._exit(1)
"""


def test_after_a_crash_both_windows_work_is_offered_back(launch, preferences, samples):
    subprocess.run(
        [sys.executable, "-c", CRASH, preferences.folder], cwd=samples.parents[1], timeout=120
    )
    app = launch()
    app.workspace.recovery.offer()
    first = app.settle().banners
    app.press("1 more")
    assert "foods.csv" in first + app.banners and "iris.csv" in first + app.banners
    app.press("Recover")
    assert (list(app.fields.values()), app.window.isWindowModified()) == ([2, 2], True)
    other = launch()
    other.workspace.recovery.offer()
    assert other.settle().banners == ""  # a living window's copies are its own
    app.press("Discard")
    assert len(list(preferences.recovery.glob("*.knn"))) == 1


def test_what_release_1_left_behind_opens_with_the_same_answer(launch, preferences):
    left = Path(__file__).with_name("release-1.0")
    shutil.copytree(left, preferences.folder, dirs_exist_ok=True)
    preferences.settings.sync()
    (app := launch()).workspace.recovery.offer()
    app.settle().press("Recover")
    assert [one.row for one in app.answer.neighbours] == [177, 189, 237, 271, 231, 165, 174]
    assert app.answer.neighbours[0].distance == pytest.approx(0.026368813233220035)
    assert preferences.theme == "dark"


def test_recovery_copies_do_not_pile_up_behind_a_slow_disk(launch, qtbot, monkeypatch):
    disk_is_free, copied = threading.Event(), []

    def write_slowly(path, document, view, learned, is_private):
        copied.append(document.settings.k)
        disk_is_free.wait(30)

    monkeypatch.setattr(recovery, "PAUSE_MS", 0)
    monkeypatch.setattr(recovery, "write_project", write_slowly)
    app = launch(threads=True).sample("Foods")
    for k in range(5, 10):
        app.controller.edits.settings(k=k)
        qtbot.waitUntil(lambda: bool(copied))
        qtbot.wait(10)
    disk_is_free.set()
    qtbot.waitUntil(lambda: 9 in copied)
    assert copied == [5, 9]


def test_help_has_the_tour_the_shortcuts_and_the_log(app, preferences):
    pages = app.do("About").window.findChild(HelpDialog).pages
    tour, shortcuts, about = (pages.widget(index).toPlainText() for index in range(3))
    assert "tomato" in tour and "Copy explanation" in shortcuts
    assert str(preferences.log) in about and "Fisher" in about


def test_the_window_shows_before_the_heavy_imports():
    script = (
        "import sys, knn_desktop.ui.shell.launch; print({'numpy', 'pyqtgraph'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_failed_save_stays_on_show_until_one_succeeds(foods, user, tmp_path):
    user.file = tmp_path / "missing" / "work.knn"
    foods.do("Save").click(2, 2)
    assert "work.knn" in foods.banners
    user.file = tmp_path / "work.knn"
    assert foods.do("Save").banners == ""


def test_a_correction_made_during_a_load_is_not_lost_unasked(launch, write):
    app = launch(threads=True).sample("Foods")
    app.controller.files.open(write(SMALL))
    app.controller.edits.exclude([0])
    assert "changed the open work meanwhile" in app.settle().banners
    app.press("Discard the changes")
    assert app.controller.document.table.name == "table.csv"


def test_reload_keeps_a_row_as_a_query_while_it_is_unchanged(app, write):
    app.open(write(SMALL))
    for row in 0, 3:
        app.controller.queries.open_row(row, add=True)
    write(SMALL.replace("8,7", "8,6"))
    app.do("Reload").press("Reload anyway")
    assert [query.row for query in app.controller.document.queries] == [0]


def test_a_banners_button_does_what_was_last_asked(app, write):
    app.open(write(SMALL)).controller.edits.exclude([0])
    header, _, *others = SMALL.splitlines(keepends=True)
    write("".join([header, *others]))
    for has_header in False, True:
        app.controller.files.reread(ReadOptions(header=has_header))
    app.settle().press("Reload anyway")
    assert app.controller.document.table.options.header
