"""The project file: round trips, atomic saving and damage."""

import json
import random
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from knn_desktop.app.analysis.case.answering import answer
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.comparing import with_features
from knn_desktop.app.analysis.scores.measuring import measure_model
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.project import file as project
from knn_desktop.app.project.file import read_project, write_project
from knn_desktop.app.runtime.jobs import Jobs
from knn_desktop.app.state.document import Plan, Query, Winner
from knn_desktop.app.state.tabs import Tab
from knn_desktop.core.evaluate.tuning import Chooser
from knn_desktop.core.holdout import RandomShare
from knn_desktop.core.settings import Aim, Settings
from knn_desktop.data.options import ColumnKind
from knn_desktop.util.errors import InputError

VERSION_1 = Path(__file__).with_name("version-1.knn")
TABLE = """Shop report
name;price;heat;code;sold;class
ant;1,50;cold;01;2024-01-31;<b>
bee;2,25;hot;02;2024-02-01;<b>
cat;n/a;warm;02;2024-02-15;None
dog;8,00;hot;07;2024-03-01;None
eel;7,50;warm;07;2024-03-09;None
fox;2,00;cold;01;2024-04-20;<b>
gnu;6,75;hot;02;2024-05-05;None
hen;3,10;warm;01;2024-06-30;
"""


def elaborate_work(folder):
    """A little of everything that a project holds."""
    (folder / "shop.csv").write_text(TABLE)
    (folder / "test.csv").write_text("price;heat;code;class\n2,10;cold;01;<b>\n7,00;hot;07;<b>\n")
    controller = Controller(Jobs())
    controller.files.open(folder / "shop.csv")
    edits, queries = controller.edits, controller.queries
    edits.kind("heat", ColumnKind.ORDINAL, ["cold", "warm", "hot"])
    edits.kind("code", ColumnKind.CATEGORY)
    edits.settings(k=2, distance="minkowski", power=1.5, scaling="zscore", votes="inverse")
    edits.weight(["heat"], 0.5)
    edits.cells("price", {1: "2.5"})
    edits.exclude([4])
    queries.type({"price": "3", "heat": "hot", "code": "02"})
    edits.add_query_as_row("<b>")
    queries.type({"price": "5", "code": ""})
    queries.open_row(3, Plan(RandomShare(0.3, 4)), add=True)
    controller.predictions.test_on_file(folder / "test.csv")
    controller.show(axes=("price", "heat"), zoom=(0, 9, -1, 3), boundary=True, tab=Tab.EVALUATION)
    assert not list(controller.notices)
    return controller.document, controller.view


def digest(document, view):
    model, table = Model.of(document), document.table
    answers = [answer(model, query) for query in document.queries]
    return {
        "columns": [
            [c.name, c.kind, c.role, list(c.levels), c.texts(0, table.rows)] for c in table.columns
        ],
        "notes": [note.text for note in table.notes],
        "settings": repr(document.settings),
        "corrections": [
            sorted(document.excluded),
            [list(e) for e in sorted(document.edited)],
            document.added,
        ],
        "active": document.active,
        "answers": [
            [a.prediction, [[n.row, round(n.distance, 9)] for n in a.neighbours]] for a in answers
        ],
        "confusion": measure_model(model, document.plan).confusion[1],
        "view": [list(view.axes), list(view.zoom), view.boundary, view.regions, view.tab],
    }


@pytest.fixture
def saved(tmp_path):
    write_project(tmp_path / "work.knn", *elaborate_work(tmp_path))
    return tmp_path / "work.knn"


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["project.json"] = json.dumps(json.loads(members["project.json"]) | change)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_everything_survives_a_round_trip(saved, tmp_path):
    assert digest(*read_project(saved)) == digest(*elaborate_work(tmp_path))


def test_a_version_1_file_opens_for_good():
    document, view = read_project(VERSION_1)
    found = digest(document, view) | {"settings": json.loads(json.dumps(vars(document.settings)))}
    expected = json.loads(VERSION_1.with_suffix(".json").read_text(encoding="utf-8"))
    assert found == expected | {"settings": vars(Settings()) | expected["settings"]}


def test_a_version_2_file_opens_for_good():
    document, _ = read_project(VERSION_1.with_name("version-2.knn"))
    found = answer(model := Model.of(document), document.query)
    assert (document.table.kept_count, document.plan.group) == (323, "cylinders")
    assert (model.predictor.k, found.neighbours[0].row, found.flagged) == (10, 19, True)
    assert found.chances["Japan"] == pytest.approx(0.856775, abs=1e-6)
    assert "ratio" in found.features_used


@pytest.fixture
def dated():
    """Release 2.0.0 wrote this, with excluded and relabelled rows, a rule and a pin with prose."""
    return read_project(VERSION_1.with_name("version-2-dated.knn"))[0]


def test_an_older_project_keeps_its_chances_and_the_parts_that_scored_its_cases(dated):
    scored, plain = (answer(Model.of(dated), query) for query in dated.queries)
    assert scored.explanation.rows.tolist() == [14, 17, 5, 20, 12]
    assert scored.chances["fail"] == pytest.approx(0.454979, abs=1e-6)
    assert plain.chances["fail"] == pytest.approx(0.439389, abs=1e-6)
    assert plain.vote.rule.cut_off == pytest.approx(0.288510, abs=1e-6)


def test_an_older_pinned_model_still_compares_prose_as_whole_cells(dated):
    table = with_features(dated.table, dated.pinned[0].columns)
    assert table.column("remark").kind is ColumnKind.CATEGORY


def test_a_newer_version_is_refused_by_name(saved):
    with pytest.raises(InputError, match="newer kNN Desktop"):
        read_project(rewritten(saved, {"version": 20, "settings": "of a shape to come"}))


@pytest.mark.parametrize(
    "change",
    [
        {"excluded": [99]},
        {"active": 7},
        {"added": 99},
        {"tables": 3},
        {"settings": {"k": "x"}},
        {"plan": {"method": "last-rows"}},
        {"plan": {"method": "folds", "test": 9}},
    ],
)
def test_nonsense_is_refused(saved, change):
    with pytest.raises(InputError, match="damaged"):
        read_project(rewritten(saved, change))


def test_an_oversized_file_is_refused_before_it_is_unpacked(saved, monkeypatch):
    monkeypatch.setattr(project, "MAX_JSON_BYTES", 100)
    with pytest.raises(InputError, match="too large"):
        read_project(saved)


def test_damaged_bytes_give_a_message_or_the_same_work(saved):
    whole, expected, chance = saved.read_bytes(), digest(*read_project(saved)), random.Random(0)
    refused = 0
    for _ in range(150):
        at = chance.randrange(len(whole))
        tail = chance.choice([b"", bytes([whole[at] ^ 0x55]) + whole[at + 1 :]])
        saved.write_bytes(whole[:at] + tail)
        try:
            opened = read_project(saved)
        except InputError:
            refused += 1
        else:
            assert digest(*opened) == expected
    assert refused > 75


INTERRUPTED = """
import os, resource, signal, sys
from pathlib import Path
from knn_desktop.app.project.file import read_project, write_project
from knn_desktop.util.progress import reporting_to
path = Path(sys.argv[1])
work, progress = read_project(path), lambda share: None
if sys.argv[2] == "kill":
    progress = lambda share: os.kill(os.getpid(), signal.SIGKILL)
else:
    resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))  # writes fail as on a full disk
with reporting_to(progress):
    write_project(path, *work)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX signals and limits.")
@pytest.mark.parametrize("mishap", ["kill", "full disk"])
def test_an_interrupted_save_leaves_the_old_file_whole(saved, mishap):
    before = saved.read_bytes()
    run = subprocess.run(
        [sys.executable, "-B", "-c", INTERRUPTED, saved, mishap], capture_output=True, text=True
    )
    assert run.returncode == -9 if mishap == "kill" else "InputError" in run.stderr
    assert saved.read_bytes() == before


def test_a_query_on_a_feature_that_was_switched_off_is_kept(tmp_path):
    document, view = elaborate_work(tmp_path)
    write_project(
        tmp_path / "p.knn", replace(document, queries=(Query({"gone": 1.5}),), active=0), view
    )
    assert read_project(tmp_path / "p.knn")[0].query.fields == {"gone": 1.5}


def test_the_way_of_testing_is_kept(tmp_path):
    document, view = read_project(VERSION_1)
    winner = Winner(Settings(k=3), Chooser(Aim.ACCURACY, everything=True, max_k=9))
    for plan in Plan(time="day", all_rows=True), Plan(independent_rows=True, winner=winner):
        queries = (Query(row=0, plan=plan, is_from_evaluation=True), Query(row=1, plan=plan))
        write_project(tmp_path / "kept.knn", replace(document, plan=plan, queries=queries), view)
        opened, _ = read_project(tmp_path / "kept.knn")
        assert (opened.plan, opened.queries) == (plan, queries)
