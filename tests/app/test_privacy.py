"""A saved file holds nothing that the user removed, and is no more open than its source."""

import json
import os
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import knn_desktop as knn
from knn_desktop.app.analysis.case.answering import answer
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.predicting import classify_table
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.project.file import read_project, write_project
from knn_desktop.app.runtime.jobs import Jobs
from knn_desktop.app.state.document import Query
from knn_desktop.cli import main
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.steps import Derive
from knn_desktop.data.write.atomic import no_more_open_than, replacing
from knn_desktop.data.write.export import write_table
from tests.app.test_project import rewritten

PRIVATE = Path(__file__).with_name("private.csv")
posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX permissions.")


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def opened(path):
    controller = Controller(Jobs())
    controller.files.open(path)
    assert controller.is_open, list(controller.notices)
    return controller


def run(*words):
    with pytest.raises(SystemExit) as stop:
        main([str(word) for word in words])
    return stop.value.code


@pytest.fixture
def source(tmp_path):
    return Path(shutil.copyfile(PRIVATE, tmp_path / "private.csv"))


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("kind", [None, ColumnKind.ORDINAL])
def test_an_overwritten_cell_is_in_no_byte(source, tmp_path, suffix, kind):
    source.write_text(source.read_text().replace("0.53,0.41", "31337.125,HIDDEN", 1))
    path = tmp_path / f"table{suffix}"
    write_table(path, opened(source).document.table, guard=False)
    work = opened(path)
    if kind:
        work.edits.kind("ssn", kind)
    work.steps.derive(Derive("small", "lower(ssn)"))
    work.edits.roles({"small": Role.IGNORED})
    work.predictions.test_on_file(path)
    work.predictions.classify_file(path)
    for column, text in {"name": "REDACTED", "ssn": "", "a": "1", "b": ""}.items():
        work.edits.cells(column, {3: text})
    assert not list(work.notices)
    work.files.save(tmp_path / "p.knn")
    content = unzipped(tmp_path / "p.knn")
    secrets = b"SECRETNAME3\x1f", b'SECRETNAME3"', b"SSN-00003", b"ssn-00003", b"HIDDEN", b"31337"
    assert [one for one in (*secrets, np.float64(31337.125).tobytes()) if one in content] == []
    again = opened(tmp_path / "p.knn")
    for old, new in zip(work.document.table.columns, again.document.table.columns, strict=True):
        assert old.texts(0, 99) == new.texts(0, 99)
        np.testing.assert_array_equal(old.values, new.values)
    assert work.document.table.column("ssn").cells.source.text(3) == "SSN-00003"  # for Undo


@pytest.mark.parametrize(
    ("name", "is_reopened"),
    [
        ("private.csv", True),
        ("sorted.csv", False),
        ("sorted.csv", True),
        ("part.parquet", False),
        ("part.parquet", True),
        ("mixed.csv", False),
    ],
)
def test_an_overwritten_cell_is_in_no_file_that_repeats_its_row(
    source, tmp_path, name, is_reopened
):
    frame = pd.read_csv(source)
    frame[::-1].to_csv(tmp_path / "sorted.csv", index=False)
    pd.concat([frame[5:].assign(b=7.5), frame[3:4]]).to_csv(tmp_path / "mixed.csv", index=False)
    work = opened(source)
    write_table(tmp_path / "part.parquet", work.document.table, rows=np.arange(2, 9), guard=False)
    work.edits.cells("name", {3: "REDACTED"})
    work.edits.cells("ssn", {3: ""})
    if is_reopened:
        work.files.save(tmp_path / "p.knn")
        work = opened(tmp_path / "p.knn")
    work.predictions.classify_file(tmp_path / name)
    work.predictions.test_on_file(tmp_path / name)
    work.files.save(tmp_path / "p.knn")
    content = unzipped(tmp_path / "p.knn")
    assert [
        one for one in (b"SECRETNAME3\x1f", b'SECRETNAME3"', b"SSN-00003") if one in content
    ] == []
    before = work.document.second.table.column("ssn").texts(0, 99)
    after = read_project(tmp_path / "p.knn")[0].second.table.column("ssn").texts(0, 99)
    assert after == ["" if text == "SSN-00003" else text for text in before]


@pytest.mark.parametrize("is_varied", [True, False])
def test_an_edit_leaves_the_other_rows_of_a_test_sheet_alone(tmp_path, is_varied):
    frame = pd.DataFrame({"a": np.arange(12) % (12 if is_varied else 2), "class": ["x", "y"] * 6})
    frame.loc[3, "a"] = 50
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        frame.to_excel(book, sheet_name="train", index=False)
        frame.assign(a=frame.a + 100 * is_varied)[:8].to_excel(book, sheet_name="test", index=False)
    work = opened(path)
    work.predictions.test_on_file(path, "test")
    work.edits.cells("class", {3: "x"})
    work.files.save(tmp_path / "p.knn")
    assert read_project(tmp_path / "p.knn")[0].plan.test.column("class").text(3) == "y"


def test_an_old_project_loses_its_overwritten_cells_when_saved_again(tmp_path):
    document, view = read_project(PRIVATE.with_name("version-1.knn"))
    assert b"2,25" in unzipped(PRIVATE.with_name("version-1.knn"))
    write_project(tmp_path / "p.knn", document, view)
    assert b"2,25" not in unzipped(tmp_path / "p.knn")
    assert read_project(tmp_path / "p.knn")[0].learns_as_version_2


def test_a_class_typed_over_a_suggestion_in_version_2_is_gone(source, tmp_path):
    source.write_text(source.read_text().replace("0.41,y", "0.41,HIDDEN", 1))
    work = opened(source)
    work.edits.cells("class", {3: "REDACTED", 4: "y"})
    work.files.save(path := tmp_path / "p.knn")
    rewritten(path, {"version": 2, "relabelled": {3: "HIDDEN", 4: "x"}})
    write_project(path, *read_project(path))
    assert b"HIDDEN" not in unzipped(path)
    assert read_project(path)[0].relabelled == {4: "x"}


def test_selected_rows_outlast_a_reload_of_an_edited_project(source, tmp_path):
    work = opened(source)
    work.edits.cells("name", {3: "REDACTED"})
    work.steps.keep_rows(np.arange(12))
    work.files.save(tmp_path / "p.knn")
    again = opened(tmp_path / "p.knn")
    again.files.reread()
    assert (again.document.table.kept_count, again.document.edited) == (12, {(3, "name")})


def test_paths_move_with_the_folder(tmp_path):
    (folder := tmp_path / "first" / "data").mkdir(parents=True)
    (folder.parent / "work").mkdir()
    work = opened(source := Path(shutil.copyfile(PRIVATE, folder / "private.csv")))
    work.predictions.test_on_file(source)
    work.predictions.classify_file(source)
    work.files.save(folder.parent / "work" / "p.knn")
    moved = folder.parent.rename(tmp_path / "second").resolve()
    assert tmp_path.name.encode() not in unzipped(path := moved / "work" / "p.knn")
    assert read_project(path)[0].sources == (moved / "data" / "private.csv",) * 3
    assert read_project(rewritten(path, {"source": str(PRIVATE)}))[0].source == PRIVATE


@posix
@pytest.mark.parametrize(
    ("path", "stored"), [("/users/ann/hiv/t.csv", "~/hiv/t.csv"), ("/disk/ann/t.csv", "t.csv")]
)
def test_a_distant_source_does_not_give_its_folders_away(
    source, tmp_path, monkeypatch, path, stored
):
    monkeypatch.setenv("HOME", "/users/ann")
    work = opened(source)
    document = replace(work.document, source=Path(path))
    write_project(project := tmp_path / "p.knn", document, work.view)
    assert json.loads(zipfile.ZipFile(project).read("project.json"))["source"] == stored
    write_project(project, document, work.view, is_private=True)
    assert read_project(project)[0].source == Path(path)


@pytest.fixture
def umask():
    old = os.umask(0o022)
    yield
    os.umask(old)


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_outputs_are_no_more_open_than_their_source(source, tmp_path, umask, mode):
    source.chmod(mode)
    (out := tmp_path / "out").mkdir()
    run("save", source, "-o", out / "p.knn")
    run("predict", source, source, "-o", out / "a.csv")
    run("rank", source, "--positive", "x", "-o", out / "b.xlsx")
    run("classify", source, "--row", 1, "--report", out / "case.html")
    source.unlink()
    analysis = knn.load(out / "p.knn")
    analysis.save(out / "used.knn", used_only=True)
    analysis.write_case(analysis.classify(row=1), out / "python.html")
    with no_more_open_than(out / "p.knn"), replacing(out / "last"):
        assert [path.stat().st_mode & 0o777 for path in out.iterdir()] == [mode] * 7
    assert tmp_path.name not in (out / "case.html").read_text(encoding="utf-8")


@posix
def test_a_replaced_file_keeps_its_mode_unless_a_source_is_closed(source, tmp_path, umask):
    (path := tmp_path / "p.knn").touch()
    path.chmod(0o664)
    for mode, expected in (0o644, 0o664), (0o600, 0o600):
        source.chmod(mode)
        knn.load(source).save(path)
        assert path.stat().st_mode & 0o777 == expected


def test_the_command_says_what_a_project_holds_and_leaves_it_out(source, tmp_path, capsys):
    options = "--features", "a,b", "--where", 'hiv = "HIVNEG"'
    run("save", source, *options, "-o", whole := tmp_path / "p.knn")
    assert "filtered-out rows and 4 ignored columns" in capsys.readouterr().err
    run("save", whole, "--used-only", "-o", used := tmp_path / "used.knn")
    assert "also holds" not in capsys.readouterr().err
    assert [word for word in (b"SECRET", b"SSN", b"HIV", b"hiv") if word in unzipped(used)] == []
    assert run("save", whole, "--used-only", "-o", whole) == 2
    assert b"SECRET" in unzipped(whole)


def people(shape):
    """Make 160 rows, whose secrets are in an ignored column and in the rows without consent."""
    chance = np.random.default_rng(1)
    person = np.repeat(np.arange(40), 4)
    frame = pd.DataFrame({"a": chance.normal(size=160), "b": chance.normal(size=160)})
    frame["town"] = chance.choice(["Bath", "York", "Ely"], 160)
    if shape == "copies":
        frame = frame.iloc[person].reset_index(drop=True)
    if shape in ("groups", "blank groups"):
        frame[["a", "b"]] = frame[["a", "b"]] / 50 + chance.normal(size=(40, 2))[person]
        frame["patient"] = [f"P{n:03}" if shape == "groups" or n % 5 else None for n in person]
    if shape == "time":
        frame["year"], frame["month"] = 2000 + np.arange(160) // 12, np.arange(160) % 12 + 1
    frame["w"] = chance.integers(0, 4, 160)
    frame["class"] = np.where(frame.a + frame.b * (frame.town == "York") > 0, "x", "y")
    frame["note"] = [f"SECRET{n}" for n in range(160)]
    frame["consent"] = chance.choice(["yes", "no"], 160, p=[0.8, 0.2])
    frame.loc[(frame.consent == "no") & (frame.index % 2 == 0), ["town", "class"]] = "CSECRET"
    return frame


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ("plain", {"auto": True}),
        ("plain", {"categories": "dummy", "test_last": 50, "row_weight": "w"}),
        ("plain", {"categories": "mvdm", "derive": {"size": "bin(w * b, 3)", "n": "row() / 99"}}),
        ("copies", {"auto": True}),
        ("groups", {}),
        ("blank groups", {"group": "patient"}),
        ("time", {"time": "year and month"}),
    ],
)
def test_a_used_only_copy_answers_and_scores_alike(tmp_path, shape, options):
    frame = people(shape)
    frame.to_csv(source := tmp_path / "people.csv", index=False)
    features = ["a", "b", "town", *options.get("derive", ())]
    whole = knn.load(source, target="class", features=features, where='consent="yes"', **options)
    whole.save(tmp_path / "used.knn", used_only=True)
    assert b"SECRET" not in unzipped(tmp_path / "used.knn")
    copy = knn.load(tmp_path / "used.knn")
    old, new = whole.evaluate(), copy.evaluate()
    kept = np.flatnonzero(frame.consent == "yes")
    assert (old.rows.tolist(), old.scores.correct) == (kept[new.rows].tolist(), new.scores.correct)
    for place in range(0, len(kept), 25):
        old, new = whole.classify(row=int(kept[place]) + 1), copy.classify(row=place + 1)
        assert (old.prediction, old.shares) == (new.prediction, pytest.approx(new.shares))
        assert [n.row - 1 for n in old.neighbours] == [kept[n.row - 1] for n in new.neighbours]
    parts = [
        knn.Folds().parts(one.dataset, one.dataset.labelled_rows(), one.data.relation()).numbers
        for one in (whole.classifier, copy.classifier)
    ]
    np.testing.assert_array_equal(*parts)


def test_a_used_only_copy_keeps_the_rest_of_the_work(tmp_path):
    frame = people("plain")
    frame.to_csv(source := tmp_path / "people.csv", index=False)
    frame[frame.consent == "yes"].tail(30).to_csv(other := tmp_path / "new.csv", index=False)
    work = opened(source)
    work.edits.target("class")
    work.edits.roles({"consent": Role.IGNORED})
    work.steps.filter('consent = "yes"')
    work.edits.pin()
    work.steps.derive(Derive("size", "bin(b, 3)"))
    work.edits.roles({"w": Role.IGNORED, "b": Role.IGNORED})
    kept = work.document.table.kept_rows().tolist()
    work.edits.exclude(kept[40:45])
    work.edits.cells("a", {kept[60]: "0.5"})
    work.predictions.test_on_file(other)
    work.predictions.classify_file(other)
    dropped = int(np.flatnonzero(frame.consent == "no")[0])
    work.change(replace(work.document, queries=(Query(row=kept[70]), Query(row=dropped))))
    work.files.save(tmp_path / "whole.knn")
    work.files.save_used_only(tmp_path / "used.knn")
    assert "keeps “b” and “w”" in work.notices.get("unused").text
    assert b"SECRET" not in unzipped(tmp_path / "used.knn")

    def results(name):
        document = read_project(tmp_path / name)[0]
        model = Model.of(document)
        answers = [answer(model, query) for query in document.queries]
        batch = classify_table(model, document.second.table, document.second.mapping)
        analysis = knn.load(tmp_path / name)
        return (
            [[n.distance for n in one.neighbours] for one in answers],
            batch.records(None),
            [one["score"] for one in analysis.compare()],
            analysis.evaluate(knn.Folds()).scores.correct,
            [one["chance"] for one in analysis.rank("x", other)],
        )

    assert results("used.knn") == results("whole.knn")


def test_a_used_only_copy_of_version_2_keeps_its_answer(tmp_path):
    whole = knn.load(PRIVATE.with_name("version-2.knn"))
    whole.save(tmp_path / "used.knn", used_only=True)
    document = read_project(tmp_path / "used.knn")[0]
    assert document.learns_as_version_2 and document.remembered.learned
    assert knn.load(tmp_path / "used.knn").classify().chances == whole.classify().chances
