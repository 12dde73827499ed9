"""Folders, zip files and columns of pictures, from opening to projects and reports."""

import json
import os
import shutil
import sys
import threading
import zipfile
from base64 import b64encode
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from knn_desktop import InputError, load
from knn_desktop.app.analysis.case.answering import answer
from knn_desktop.app.controller.command import command_for
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.project.file import read_project
from knn_desktop.app.runtime.jobs import Jobs
from knn_desktop.cli import main
from knn_desktop.data.options import ColumnKind, PictureModel
from knn_desktop.data.pictures import album, model_files
from knn_desktop.data.read.pictures import folders
from knn_desktop.data.read.reading import read_table
from knn_desktop.util.errors import Cancelled
from knn_desktop.util.progress import cancelled_by, reporting_to

NAMES = [f"{colour}/{n}.png" for colour in ("blue", "red") for n in range(6)]


def drawn(colour, seed):
    pixels = np.random.default_rng([seed, len(colour)]).integers(0, 60, (16, 16, 3), np.uint8)
    pixels[..., {"red": 0, "green": 1, "blue": 2}[colour]] += 190
    file = BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def put(path, data):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def paths_table(path, prefix="", extra=""):
    lines = (f"{prefix}{name},{at % 3},{name.partition('/')[0]}\n" for at, name in enumerate(NAMES))
    return put(path, f"photo,size,label\n{''.join(lines)}{extra}".encode())


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def nearest(found):
    return [(one.row, one.distance) for one in found.neighbours]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(model_files.FOLDER_VARIABLE, raising=False)
    for seed, name in enumerate(NAMES):
        put(f"shots/{name}", drawn(name.partition("/")[0], seed))
    put("new.png", drawn("red", 99))
    return Path("shots")


@pytest.fixture
def knn(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        out, err = capsys.readouterr()
        assert ended.value.code == 0, err
        return json.loads(out) if "--json" in arguments else out

    return run


@pytest.fixture
def window(folder):
    controller = Controller(Jobs())
    controller.files.open(folder)
    yield controller
    controller.close()


class Hub:
    """This stands in for the hub, and for the weights that come from it."""

    def __init__(self):
        self.has_weights = False
        self.is_reachable = True
        self.downloads = 0

    def download(self, *arguments, **options):
        self.downloads += 1
        if not self.is_reachable:
            raise ConnectionError
        self.has_weights = True

    def cached(self, *arguments, **options):
        return "weights" if self.has_weights else None

    def describe(self, picture):
        return np.asarray(picture.resize((16, 8)), np.float32).ravel()


@pytest.fixture
def hub(monkeypatch):
    hub = Hub()
    monkeypatch.setattr("huggingface_hub.hf_hub_download", hub.download)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", hub.cached)
    monkeypatch.setattr(model_files, "_loaded", lambda file: hub)
    return hub


def test_a_folder_and_its_zip_give_the_same_answer(folder):
    put("shots/loose.png", drawn("blue", 50))
    put("shots/red/cut.png", drawn("red", 51)[:60])
    packed = shutil.make_archive("packed", "zip", ".", "shots")
    answers = [load(source).classify({"picture": "new.png"}) for source in (folder, packed)]
    assert [one.prediction for one in answers] == ["red", "red"]
    assert nearest(answers[0]) == nearest(answers[1])
    table = read_table(folder)
    assert [column.name for column in table.columns] == ["picture", "class"]
    assert (table.rows, table.target.blanks) == (13, 1)
    assert "“red/cut.png” is damaged" in table.notes[0].text


def test_a_picture_is_asked_about_by_path_or_bytes(folder, knn):
    shots = load(folder)
    ways = "new.png", Path("new.png"), Path("new.png").read_bytes()
    assert len({tuple(nearest(shots.classify({"picture": way}))) for way in ways}) == 1
    assert nearest(shots.classify({"picture": "red/0.png"}))[0] == (7, 0)
    assert knn("classify", "shots", "picture=new.png", "--json")["prediction"] == "red"
    assert "picture is" not in knn("classify", "shots", "picture=new.png", "--why")
    for given, cause in ("gone.png", "not found"), (b"no picture", "damaged"), (3, "path or bytes"):
        with pytest.raises(InputError, match=cause):
            shots.classify({"picture": given})


def test_names_are_read_as_people_save_them():
    put("odd/cafe\u0301/a\xa0b.png", drawn("red", 1))
    put("odd/NA/1.png", drawn("blue", 1))
    for source in "odd", shutil.make_archive("odd", "zip", "odd"):
        assert read_table(Path(source)).target.levels == ("NA", "café")


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow no such name.")
def test_a_name_that_is_no_text_can_be_saved(folder):
    put(os.fsdecode(b"shots/red/caf\xe9.png"), drawn("red", 70))
    load(folder).save("work.knn")
    assert "red/caf%E9.png" in read_project(Path("work.knn"))[0].table.columns[0].levels


def test_a_folder_with_no_pictures_or_too_many_is_refused(folder, monkeypatch):
    with pytest.raises(InputError, match="folder with no pictures"):
        load(put("empty/notes.txt", b"").parent)
    monkeypatch.setattr(folders, "MAX_PICTURES", 11)
    monkeypatch.setattr(album, "decode", lambda data: pytest.fail("A picture was decoded."))
    with pytest.raises(InputError, match="limit of 11"):
        load(folder)


def test_reading_reports_progress_and_can_be_cancelled(folder):
    stop = threading.Event()
    with (
        cancelled_by(stop),
        reporting_to(lambda share: share > 0.3 and stop.set()),
        pytest.raises(Cancelled),
    ):
        read_table(folder)


def test_a_column_of_paths_is_found_beside_other_features(knn):
    paths_table("shots/list.csv", extra="red/gone.png,1,red\n")
    packed = shutil.make_archive("packed", "zip", ".", "shots")
    for source in "shots/list.csv", packed:
        found = knn("inspect", source, "--json")
        columns = [(one["kind"], one["role"], one["blanks"]) for one in found["columns"]]
        assert columns[:2] == [("picture", "feature", 1), ("number", "feature", 0)]
        assert found["pictures"] == {"photo": {"count": 12, "model": "simple"}}
        assert "“red/gone.png” was not found" in found["notes"][0]
    frame = pd.read_csv(paths_table("list.csv", "shots/"))
    assert load(frame).classify({"photo": "new.png"}).prediction == "red"


@pytest.mark.parametrize("prefix", ["../shots/", ""])
def test_paths_leave_the_tables_folder_only_for_a_named_one(prefix):
    table = paths_table("tables/list.csv", prefix)
    assert "--picture-folder DIR" in load(table).notes[0]
    with pytest.raises(InputError, match="names no picture that can be used"):
        load(table, pictures="photo")
    found = load(table, picture_folder="shots")
    assert found.classify({"photo": "new.png"}).prediction == "red"


def test_a_second_file_is_a_folder_a_zip_or_a_table(knn):
    put("later/blue/0.png", drawn("blue", 60))
    put("later/red/0.png", drawn("red", 61))
    put("list.csv", b"picture,class\nlater/blue/0.png,blue\nlater/red/0.png,red\n")
    for second in "later", shutil.make_archive("later", "zip", "later"), "list.csv":
        found = knn("predict", "shots", second, "--json")
        assert [row["predicted"] for row in found["rows"]] == ["blue", "red"]
        assert found["rows"][0]["picture"].endswith("blue/0.png")
        assert load("shots", test_file=second).evaluate().scores.correct == 2


def test_a_project_answers_without_the_folder_or_the_model(folder, hub, knn):
    knn("save", "shots", "--picture-model=photos", "--set=picture=new.png", "-o", "work.knn")
    before = load(folder, picture_model="photos").classify({"picture": "new.png"})
    shutil.rmtree(folder)
    hub.has_weights = False
    work = load("work.knn")
    assert nearest(work.classify()) == nearest(before)
    assert work.classify(row=1).prediction == "blue"
    with pytest.raises(InputError, match="not on this computer"):
        work.classify({"picture": "new.png"})
    assert hub.downloads == 1
    assert not any(bytes(Path.cwd()) in part for part in members("work.knn").values())
    weights = put("weights/model.safetensors", b"").parent
    supplied = load("work.knn", picture_model_folder=weights)
    assert nearest(supplied.classify({"picture": "new.png"})) == nearest(before)


def test_a_failed_download_says_so_and_changes_nothing(window, hub):
    hub.is_reachable = False
    with pytest.raises(InputError, match="could not be downloaded"):
        load("shots", picture_model="photos")
    failures = []
    window.pictures.use_model(PictureModel.PHOTOS, failed=failures.append)
    assert hub.downloads == 1
    window.pictures.use_model(PictureModel.PHOTOS, download=True, failed=failures.append)
    assert [type(one) for one in failures] == [model_files.NotDownloaded, model_files.ModelMissing]
    assert window.pictures.model is PictureModel.SIMPLE and not window.can_undo


def test_another_model_is_one_step_and_survives_a_reload(window, hub):
    window.pictures.ask(Path("new.png"))
    window.predictions.classify_file(put("later/0.png", drawn("blue", 60)).parent)
    simple = window.document
    window.pictures.use_model(PictureModel.PHOTOS, download=True)
    expected = load("shots", picture_model="photos").classify({"picture": "new.png"})
    assert nearest(answer(window.model, window.document.query)) == nearest(expected)
    assert window.document.second.table.columns[0].album.model is PictureModel.PHOTOS
    assert "photos" in command_for(window)()
    window.undo()
    assert window.document == simple
    window.redo()
    put("shots/red/more.png", drawn("red", 80))
    window.files.reread()
    assert (window.document.table.rows, window.pictures.model) == (13, PictureModel.PHOTOS)
    Path("shots/red/0.png").unlink()
    window.pictures.use_model(PictureModel.SIMPLE)
    assert "“red/0.png” was not found" in window.notices.get("input").text


def test_pasted_pictures_become_rows_and_cells_can_be_edited(window):
    assert not window.is_asking
    thumbnails = []
    for colour in "green", "red":
        window.pictures.ask(drawn(colour, 90))
        thumbnails.append(answer(window.model, window.document.query).picture)
        window.edits.add_query_as_row(colour)
    assert thumbnails[0] != thumbnails[1]
    replaced = window.model.thumbnails.of_row(0)
    window.edits.cells("picture", {0: "gone.png"})
    assert "was not found" in window.notices.get("input").text
    window.edits.cells("picture", {0: str(Path("new.png").absolute())})
    window.files.save(Path("work.knn"))
    column = read_project(Path("work.knn"))[0].table.column("picture")
    assert [column.thumbnail(12), column.thumbnail(13)] == thumbnails
    assert column.text(0) == "new.png"
    stored = b"".join(members("work.knn").values())
    assert replaced not in stored and b"blue/0.png" not in stored


def test_a_column_is_made_pictures_by_hand(window):
    for name in NAMES:
        Path("shots", name).rename(f"shots/{name}.dat")
    text = paths_table("shots/list.csv").read_text().replace(".png", ".png.dat")
    window.files.open(put("shots/list.csv", text.encode()))
    assert not window.pictures.features
    window.edits.kind("photo", ColumnKind.PICTURE)
    window.files.reread()
    assert window.model.thumbnails.of_row(0)
    assert "--pictures" in command_for(window)()


def test_a_used_only_copy_has_nothing_of_the_other_rows(folder):
    column = read_table(folder).column("picture")
    whole = load(folder, where='picture != "red/5.png"')
    whole.save("copy.knn", used_only=True)
    stored = b"".join(members("copy.knn").values())
    assert column.thumbnail(10) in stored
    description = column.album.pictures["red/5.png"].description.tobytes()
    assert not any(one in stored for one in (column.thumbnail(11), description, b"red/5.png"))
    answers = (nearest(one.classify(row=7)) for one in (load("copy.knn"), whole))
    assert np.allclose(*answers, rtol=0, atol=1e-12)


@pytest.mark.parametrize("part", ["album.json", "descriptions.f32", "thumbnails.bin"])
@pytest.mark.parametrize("harm", [lambda data: data[:-8], lambda data: b"\xff" * len(data), None])
def test_damaged_pictures_in_a_project_are_refused(folder, part, harm):
    load(folder).save("work.knn")
    with zipfile.ZipFile("damaged.knn", "w") as archive:
        for name, data in members("work.knn").items():
            if not name.endswith(part):
                archive.writestr(name, data)
            elif harm:
                archive.writestr(name, harm(data))
    with pytest.raises(InputError, match="pictures are damaged"):
        load("damaged.knn")


def test_reports_show_the_thumbnails(folder, knn, qapp):
    shots = load(folder, k=3)
    found = shots.classify({"picture": "new.png"})
    shots.write_case(found, "case.html")
    shots.write_case(found, "case.pdf")
    knn("report", "shots", "--set=picture=new.png", "--k=3", "-o", "report.html")
    rows = [found.model.thumbnails.of_row(one.row - 1) for one in found.neighbours]
    assert len({found.picture, *rows}) == 4
    for page in "case.html", "report.html":
        assert all(b64encode(one) in Path(page).read_bytes() for one in (found.picture, *rows))
    assert Path("case.pdf").read_bytes().count(b"/Subtype /Image") >= 4
    assert "12 pictures" in knn("profile", "shots")
