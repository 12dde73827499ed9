"""A project notices that its source has changed, and Reload moves the work to the right rows."""

import os
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from knn_desktop import load
from knn_desktop.app.controller.banners import notices_of
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.project.opening import open_source
from knn_desktop.app.project.reloading.fingerprints import change_notes, fingerprint_of
from knn_desktop.app.project.reloading.recognition import recognise
from knn_desktop.app.runtime.jobs import Jobs
from knn_desktop.app.state.document import Query
from knn_desktop.cli.application import main
from knn_desktop.data.read.reading import read_table

ROWS = [f"{at * 7 % 13}.5,{at * at % 17}.25,{'ab'[at % 2] if at < 9 else ''}" for at in range(12)]
CHANGED = "t.csv has changed since it was read."


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(rows, header="x,y,class"):
    Path("t.csv").write_text("\n".join([header, *rows]) + "\n")
    return Path("t.csv")


def opened(path):
    work = Controller(Jobs())
    work.files.open(path)
    if work.document.table.target is None:
        work.edits.target("class", False)
    return work


def reopened(work):
    work.files.save(Path("p.knn"))
    return opened(Path("p.knn"))


def source_banner(work):
    return next((notice for notice in notices_of(work) if notice.topic == "source"), None)


@pytest.mark.parametrize("is_reopened", [False, True])
def test_undoing_a_reload_says_again_that_the_file_has_changed(is_reopened):
    work = opened(put(ROWS))
    put(ROWS[:-1])
    work = reopened(work) if is_reopened else work
    work.files.reread()
    assert not source_banner(work)
    work.undo()
    assert source_banner(work).text == CHANGED
    work.redo()
    assert not source_banner(work)


@pytest.mark.parametrize("is_edited", [False, True])
def test_only_a_change_of_content_is_told(is_edited, capsys):
    work = opened(put(ROWS))
    if is_edited:
        work.edits.cells("x", {0: "99"})
    os.utime("t.csv", (1, 1))
    again = reopened(work)
    assert not source_banner(again)
    assert bool(again.document.fingerprint.digest) is not is_edited
    put([*ROWS[:-1], "1.5,1.25,"])
    again = opened(Path("p.knn"))
    assert source_banner(again).text == CHANGED
    assert CHANGED in load("p.knn").notes
    with pytest.raises(SystemExit):
        main(["profile", "p.knn"])
    assert CHANGED in capsys.readouterr().err
    assert change_notes(replace(again.document, fingerprint=None)) == []
    source_banner(again).remedies[0].run()
    assert not source_banner(reopened(again))


def test_a_network_path_is_never_touched(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", lambda *_, **__: 1 / 0)
        patch.setattr(Path, "is_dir", lambda *_, **__: 1 / 0)
        found = fingerprint_of(Path("//server/share/t.csv"))
    assert found is None


def test_a_folder_changes_with_its_pictures_and_keeps_a_pasted_one():
    for at, name in enumerate(["a/1", "a/2", "b/1", "b/2"]):
        Path("shots", name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), (60 * at, 0, 0)).save(f"shots/{name}.png")
    Image.new("RGB", (8, 8), "blue").save("new.png")
    work = opened(Path("shots"))
    work.pictures.ask(Path("new.png"))
    work.edits.add_query_as_row("b")
    work.edits.exclude([3])
    thumbnail = work.document.table.column("picture").thumbnail(4)
    Path("shots/.DS_Store").write_text("x")
    assert not source_banner(reopened(work))
    Image.new("RGB", (8, 8), "green").save("shots/a/3.png")
    work = reopened(work)
    source_banner(work).remedies[0].run()
    assert (work.document.excluded, work.document.added) == ({4}, 1)
    assert work.document.table.column("picture").thumbnail(5) == thumbnail


def test_all_kinds_of_work_follow_their_rows_and_undo_takes_it_back():
    work = opened(put(ROWS))
    work.edits.cells("x", {0: "99"})
    work.edits.relabel({9: "a"})
    work.edits.relabel({1: "a", 10: "a", 11: "a"}, as_suggested=True)
    work.edits.exclude([2])
    work.steps.keep_rows(np.delete(np.arange(12), 3))
    work.change(replace(work.document, kept_pairs=frozenset({(4, 5)}), queries=(Query(row=6),)))
    work = reopened(work)
    before = work.document
    put([ROWS[11] + "b", *ROWS[10::-1]])
    work.files.reread()
    assert work.document is before
    assert [(one.row, one.why) for one in work.files.pending.lost] == [
        (11, "The file now says “b”.")
    ]
    work.notices.get("reload").remedies[0].run()
    now = reopened(work).document
    assert now.table.column("x").text(11) == "99"
    assert [now.table.target.text(row) for row in (0, 1, 2, 10)] == ["b", "a", "a", "a"]
    assert now.relabelled == {1: "", 10: "b"}
    assert now.edited == {(11, "x"), (1, "class"), (2, "class"), (10, "class")}
    assert (now.excluded, now.kept_pairs, now.query.row) == ({9}, {(6, 7)}, 5)
    assert np.flatnonzero(~now.table.kept).tolist() == [8]
    work.undo()
    assert work.document is before


@pytest.mark.parametrize("is_counter", [False, True])
def test_an_id_finds_a_changed_row_but_a_line_number_misleads_nobody(is_counter):
    ids = [f"C{at + 1 if is_counter else at * 37 % 101}" for at in range(12)]
    header = "id,x,y,class"
    work = opened(put(map(",".join, zip(ids, ROWS, strict=True)), header))
    work.edits.exclude([5])
    rows = ROWS[1:] if is_counter else ["1.5,2.5,a", *ROWS[:10]]
    put(map(",".join, zip(ids[:-1] if is_counter else ids[1:], rows, strict=True)), header)
    work.files.reread()
    assert work.document.excluded == {4}


def test_added_rows_stay_until_the_file_holds_them():
    work = opened(put(ROWS))
    for x in 50.0, 60.0:
        work.change(work.document.with_query(Query({"x": x, "y": 1.0})))
        work.edits.add_query_as_row("a")
    work.edits.exclude([12, 13])
    work = reopened(work)
    put(["60.0,1.00,a", *ROWS])
    work.files.reread()
    now = reopened(work).document
    assert now.table.column("x").values[[0, -1]].tolist() == [60, 50]
    assert (now.table.rows, now.added, now.excluded) == (14, 1, {0, 13})


@pytest.mark.parametrize("seed", range(25))
def test_no_row_is_taken_for_one_that_differed_from_it(seed):
    chance = random.Random(seed)
    rows = [[chance.choice("pqrs"), chance.choice("tuvw"), chance.choice("ab")] for _ in range(20)]
    document = open_source(put(map(",".join, rows))).document
    names = "x", "y", "class"
    edited = {(chance.randrange(20), chance.choice(names)) for _ in range(5)}
    order = chance.sample(range(20), 17)
    fresh = read_table(put(",".join(rows[at]) for at in order))
    places = recognise(replace(document, edited=frozenset(edited)), fresh).places.tolist()

    def fits(row, other):
        cells = zip(names, rows[row], rows[other], strict=True)
        return all(a == b or (row, name) in edited for name, a, b in cells)

    found = [at for at in places if at >= 0]
    assert len(set(found)) == len(found)
    for row, at in enumerate(places):
        assert at < 0 or rows[order[at]] == rows[row]
        if not any(fits(row, other) or fits(other, row) for other in range(20) if other != row):
            assert at == (order.index(row) if row in order else -1)


def test_an_id_that_counts_still_tells_twins_apart():
    rows = [f"{at},{row}" for at, row in enumerate([*ROWS[:6], ROWS[2], *ROWS[6:]], 1)]
    work = opened(put(rows, "id,x,y,class"))
    work.edits.exclude([2, 6])
    put([*rows[:2], *rows[3:], f"14,{ROWS[2]}"], "id,x,y,class")
    work.files.reread()
    assert [one.row for one in work.files.pending.lost] == [2]
    assert work.files.pending.document.excluded == {5}
