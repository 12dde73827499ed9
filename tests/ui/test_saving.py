"""What is being typed is saved with the rest, and saving discloses nothing unsaid."""

import logging
import sys

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QListView

from knn_desktop.app.project.file import read_project
from knn_desktop.ui.shell.private_files import start_private_log
from tests.app.test_privacy import PRIVATE, unzipped


def type_only(text):
    """Type into the field that has the focus, and leave it open."""
    QApplication.focusWidget().selectAll()
    QTest.keyClicks(QApplication.focusWidget(), text)


def edit_cell(app, title, text):
    grid = app.tabs.data.grid
    app.click_cell(grid, 0, [field.title for field in grid.fields].index(title))
    grid.setFocus()
    app.keys("F2")
    assert isinstance(QApplication.focusWidget(), QLineEdit)
    type_only(text)


@pytest.mark.parametrize("threads", [False, True])
def test_an_open_cell_is_saved(launch, user, tmp_path, threads):
    app = launch(threads).sample("Foods")
    user.file = tmp_path / "work.knn"
    edit_cell(app, "sweetness", "7.25")
    app.keys("Ctrl+S", "Ctrl+Q")
    assert 7.25 in read_project(user.file)[0].table.column("sweetness").values
    assert user.questions == [] and not app.window.isVisible()


def test_closing_asks_about_an_open_cell_and_shows_a_refusal(foods, user):
    edit_cell(foods, "sweetness", "much")
    foods.keys("Ctrl+Q")
    assert foods.window.isVisible() and "needs a number" in foods.banners
    edit_cell(foods, "sweetness", "7.25")
    foods.keys("Ctrl+Q")
    assert foods.window.isVisible() and "Save your work" in user.questions[0]


def test_an_open_number_box_is_in_the_copied_command(foods):
    foods.keys("Ctrl+K")
    type_only("7")
    foods.do("Copy as command")
    assert "-k 7" in QGuiApplication.clipboard().text()


def test_an_open_weight_is_saved(foods, user, tmp_path):
    user.file = tmp_path / "work.knn"
    features = next(one for one in foods.settings.findChildren(QListView) if one.isVisible())
    model = features.model()
    places = (model.index(row, 0) for row in range(model.rowCount()))
    features.setCurrentIndex(next(at for at in places if at.data() == "sweetness"))
    features.setFocus()
    foods.keys("F2")
    type_only("3")
    foods.keys("Ctrl+S")
    assert dict(read_project(user.file)[0].settings.weights) == {"sweetness": 3}


def test_an_open_query_field_is_saved(foods, user, tmp_path):
    user.file = tmp_path / "work.knn"
    foods.keys("Ctrl+T")
    type_only("2.5")
    foods.keys("Ctrl+S")
    assert 2.5 in read_project(user.file)[0].query.fields.values()


def test_an_open_filter_applies_to_an_export_and_a_faulty_one_stops_it(foods, user, tmp_path):
    user.file = tmp_path / "table.csv"
    foods.keys("Ctrl+Shift+F")
    type_only("sweetness >> 9")
    foods.do("Export table")
    assert not user.file.exists()
    type_only("sweetness > 9")
    foods.do("Export table")
    rows = user.file.read_text(encoding="utf-8").splitlines()[1:]
    assert {row.split(",")[1] for row in rows} == {"10"}


def test_the_first_save_offers_a_copy_with_only_what_is_used(app, user, tmp_path):
    user.file = whole = tmp_path / "work.knn"
    assert "work.knn also holds" in app.open(PRIVATE).do("Save").banners
    user.file = tmp_path / "used.knn"
    app.press("Save a copy")
    assert b"SECRET" in unzipped(whole) and b"SECRET" not in unzipped(user.file)
    assert app.controller.project == whole
    assert "also holds" not in app.do("More neighbours").do("Save").banners


@pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX permissions.")
def test_recovery_copies_logs_and_pictures_are_private(
    app, user, preferences, write, tmp_path, monkeypatch
):
    preferences.recovery.mkdir(0o755, parents=True)
    for old in preferences.recovery / "old.knn", preferences.log:
        old.touch(0o644)
    handlers = []
    monkeypatch.setattr(logging, "basicConfig", lambda **given: handlers.extend(given["handlers"]))
    start_private_log(preferences)
    handlers[0].doRollover()
    handlers[0].close()
    (source := write(PRIVATE.read_text())).chmod(0o600)
    app.open(source).controller.edits.cells("ssn", {3: ""})
    app.workspace.recovery.write()
    user.file = tmp_path / "plot.png"
    app.do("Export plot")
    logs = preferences.folder.glob("*.log*")
    paths = [user.file, preferences.recovery, *preferences.recovery.iterdir(), *logs]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []
    (copy,) = (path for path in preferences.recovery.glob("*.knn") if path.stem != "old")
    assert b"SSN-00003" not in unzipped(copy)
    assert read_project(copy)[0].source == source.resolve()
