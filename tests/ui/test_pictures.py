"""Folders of pictures in the window: opening, asking, scoring, and the model for photographs."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

from knn_desktop.data.options import PictureModel
from knn_desktop.data.pictures import model_files
from knn_desktop.data.pictures.photos import PHOTO_LENGTH
from knn_desktop.ui.dialogs.pictures import PhotoModelDialog, SkippedDialog
from tests.app.test_pictures import NAMES, drawn, paths_table, put
from tests.ui.driver import LEFT, PLAIN, case_text, column, text_of


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(NAMES):
        put(tmp_path / "shots" / name, drawn(name.partition("/")[0], seed))
    return tmp_path / "shots"


@pytest.fixture
def hub(monkeypatch):
    """Stand in for the download, which fails, and for the weights of any folder that has some."""
    asked = []

    def download(*_, **__):
        asked.append("download")
        raise OSError

    def describe(picture):
        return np.resize(np.mean(picture, axis=(0, 1), dtype=np.float32), PHOTO_LENGTH)

    monkeypatch.delenv(model_files.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr(model_files, "_loaded", lambda _: SimpleNamespace(describe=describe))
    return asked


def drop(app, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    for kind in QDragEnterEvent, QDropEvent:
        QApplication.sendEvent(app.window, kind(QPointF(9, 9), Qt.CopyAction, data, LEFT, PLAIN))
    return app.settle()


def test_a_folder_opens_and_lists_what_was_skipped(app, user, folder):
    assert "one picture, with none to compare" in drop(app, folder / NAMES[0]).banners
    for number in range(15):
        put(folder / f"red/broken{number:02}.png", b"not a picture")
    user.file = folder
    app.press("Open a folder")
    assert column(app.tabs.data.grid, "picture") == NAMES
    app.press("List them")
    listed = app.window.findChild(SkippedDialog).grid
    assert column(listed, "Picture") == [f"red/broken{number:02}.png" for number in range(15)]
    assert "damaged" in column(listed, "Why")[0]


def test_a_picture_is_dropped_pasted_or_chosen(app, user, folder, tmp_path):
    drop(app, shutil.make_archive(tmp_path / "packed", "zip", folder))
    red, blue = (put(tmp_path / f"{one}.png", drawn(one, 99)) for one in ("red", "blue"))
    assert drop(app, red).answer.prediction == "red"
    shown = QImage.fromData(app.panel.brief.picture.picture)
    assert shown.pixel(3, 3) == QImage(str(red)).pixel(3, 3)
    assert app.tabs.data.gallery.isVisible()

    QApplication.clipboard().setImage(QImage(str(blue)))
    app.keys("Ctrl+V")
    assert app.answer.prediction == "blue"

    user.file = red
    app.press("Choose a picture")
    assert app.answer.prediction == "red"

    drop(app, put(tmp_path / "bad.png", b"not a picture"))
    assert "damaged" in app.banners and app.answer.prediction == "red"
    drop(app, blue, red)
    assert [one.prediction for one in app.controller.results.answers.value[1:]] == ["blue", "red"]


def test_a_folder_is_scored_with_its_own_thumbnails(app, user, folder, tmp_path):
    app.open(folder)
    for colour in "blue", "red":
        put(tmp_path / f"new/{colour}.png", drawn(colour, 99))
    user.file = tmp_path / "new"
    grid = app.do("Score a folder").page("predictions").grid
    assert column(grid, "Predicted") == ["blue", "red"]
    shown = QImage.fromData(app.controller.predictions.shown.picture(1))
    assert shown.pixel(3, 3) == QImage(str(tmp_path / "new/red.png")).pixel(3, 3)


@pytest.mark.usefixtures("blank_start")
def test_beside_other_features_the_neighbours_stay_a_table(app, folder):
    app.open(paths_table(folder / "shots.csv"))
    app.click_cell(app.tabs.data.grid, 2, double=True)
    assert app.neighbours.isVisible() and app.neighbours.cell(0, 1).drawing
    assert list(app.panel.form.editors) == ["size"]
    drop(app, put(folder / "new.png", drawn("red", 99)))
    assert case_text(app.neighbours, "size") == "2"
    assert case_text(app.neighbours, "photo") == "new.png"


def test_the_model_is_fetched_only_when_confirmed_and_a_folder_serves(app, user, folder, hub):
    app.open(folder).press("Model for photographs")
    dialog = app.window.findChild(PhotoModelDialog)
    assert "88 MB" in text_of(dialog) and "huggingface.co" in text_of(dialog)
    app.press("Cancel", dialog)
    assert hub == []

    app.press("Model for photographs")
    app.press(dialog.download)
    assert hub == ["download"] and "could not be downloaded" in app.banners

    user.file = folder
    app.press("Get the model")
    app.press(dialog.choose)
    assert "has no model.safetensors" in app.banners
    assert app.window.preferences.model_folder is None
    assert app.controller.pictures.model is PictureModel.SIMPLE

    user.file = put(folder.parent / "model/model.safetensors", b"").parent
    app.press("Get the model")
    app.press(dialog.choose)
    assert app.controller.pictures.model is PictureModel.PHOTOS
    assert "model" not in app.banners

    app.press("Back to simple")
    assert app.controller.pictures.model is PictureModel.SIMPLE
    app.open(folder).press("Model for photographs")
    app.press(dialog.own)
    assert app.controller.pictures.model is PictureModel.PHOTOS
    assert hub == ["download"]


def test_a_project_uses_the_remembered_folder_until_it_goes(app, user, folder, hub, monkeypatch):
    weights = put(folder.parent / "model/model.safetensors", b"")
    user.file = weights.parent
    app.open(folder).press("Model for photographs")
    dialog = app.window.findChild(PhotoModelDialog)
    simple_map = app.controller.view.layout.drawing
    app.press(dialog.choose)
    assert app.controller.view.layout.drawing is not simple_map
    app.controller.files.save(folder.parent / "work.knn")
    app.settle().open(folder.parent / "work.knn")
    assert not app.controller.is_modified
    red = put(folder.parent / "red.png", drawn("red", 99))
    assert drop(app, red).fields and "model" not in app.banners

    moved = weights.rename(folder.parent / "downloaded")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: str(moved))
    blue = put(folder.parent / "blue.png", drawn("blue", 99))
    drop(app, blue).press("Get the model")
    assert not dialog.own.isVisible()
    app.press(dialog.download)
    assert str(drop(app, blue).fields["picture"]) == "blue.png" and "model" not in app.banners
