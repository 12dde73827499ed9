"""The map in scripts and projects, and how it follows edits."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from knn_desktop import load
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.plot.colourings import ColourChoice, colouring_for
from knn_desktop.app.analysis.plot.layouts import layout_of
from knn_desktop.app.analysis.plot.map_scene import map_scene
from knn_desktop.app.project.file import read_project, write_project
from knn_desktop.app.project.opening import open_source
from knn_desktop.app.state.layout import MapBasis
from knn_desktop.app.state.view import View
from knn_desktop.cli import main
from knn_desktop.core.settings import Settings
from knn_desktop.data.options import Role
from knn_desktop.data.table.cell_edits import with_text
from tests.app.test_project import VERSION_1


def drawn(document, previous=None):
    return layout_of(Model.of(document), MapBasis.of(document), previous)


def edited(document, name, row, text):
    table = document.table
    return document.with_table(table.with_columns([with_text(table.column(name), row, text)]))


def test_the_command_and_the_api_give_every_row_the_same_place(samples, tmp_path, capsys):
    found = load(samples / "wine.csv").map()
    with pytest.raises(SystemExit):
        main(["map", str(samples / "wine.csv"), "--json", "-o", str(tmp_path / "map.csv")])
    assert json.loads(capsys.readouterr().out) == {"rows": found.rows, "kept": found.kept}
    assert [one["row"] for one in found.rows] == list(range(1, 179))
    assert pd.read_csv(tmp_path / "map.csv").x.tolist() == pytest.approx(
        [one["x"] for one in found.rows], abs=1e-3
    )


@pytest.mark.parametrize("auto", [False, True])
def test_an_edit_moves_only_a_row_whose_values_changed(samples, auto):
    document = replace(open_source(samples / "wine.csv").document, settings=Settings(auto=auto))
    first = drawn(document)
    target = document.table.target
    document = edited(document, target.name, 0, target.text(177))
    relabelled = drawn(document, first)
    assert np.array_equal(relabelled.drawn.points, first.drawn.points)
    points = drawn(edited(document, "flavanoids", 3, "0.3"), relabelled).drawn.points
    assert np.flatnonzero((points != first.drawn.points).any(axis=1)).tolist() == [3]


def test_a_project_keeps_only_a_map_that_is_its_own(samples, tmp_path):
    document = open_source(samples / "wine.csv").document
    view, path = View(layout=drawn(document)), tmp_path / "wine.knn"
    write_project(path, edited(document, "alcohol", 0, "12"), view)
    assert read_project(path)[1].layout is None
    write_project(path, document, view)
    assert np.allclose(read_project(path)[1].layout.drawn.points, view.layout.drawn.points)
    load(path).save(tmp_path / "used.knn", used_only=True)
    assert read_project(tmp_path / "used.knn")[1].layout is None
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "cut.knn", "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: -8 if name.endswith(".f32") else None])
    assert read_project(tmp_path / "cut.knn")[1].layout is None


@pytest.mark.parametrize(
    ("old", "plot"),
    [({"components": True}, "map"), ({"around": True}, "features"), ({"scatter": False}, "around")],
)
def test_an_older_view_opens_on_one_plot(tmp_path, old, plot):
    path = tmp_path / "old.knn"
    with zipfile.ZipFile(VERSION_1.with_name("version-2.knn")) as source:
        members = {name: source.read(name) for name in source.namelist()}
    record = json.loads(members["project.json"])
    record["view"] |= {
        "axes": ["a", "b"],
        "components": False,
        "around": None,
        "scatter": True,
    } | old
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"project.json": json.dumps(record)}).items():
            archive.writestr(name, content)
    assert read_project(path)[1].plot == plot


def test_a_typical_case_has_one_flag_of_a_set():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.eye(4, dtype=int)[rng.integers(0, 4, 200)], columns=list("abcd"))
    frame = frame.add_prefix("is_").assign(x=rng.normal(size=200), y=rng.normal(size=200))
    document = replace(open_source(frame).document, settings=Settings(weights={"x": 99}))
    for name in frame:
        document = document.with_table(document.table.with_role(name, Role.FEATURE))
    model = Model.of(document)
    scene = map_scene(model, drawn(document), colouring_for(model, ColourChoice()))
    for x, y in scene.drawn.points[:40]:
        case = scene.case_at(x, y)
        assert sum(float(case.fields[f"is_{one}"]) for one in "abcd") == 1
        assert case.assumed == set(model.positions)
