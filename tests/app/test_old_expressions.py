"""Release 2.0 saved this project, and gave the cells in the JSON file beside it."""

import json
import zipfile
from pathlib import Path

from knn_desktop.app.project.file import read_project, write_project
from knn_desktop.app.project.old_expressions import upgraded
from knn_desktop.data.expressions.shaping import steps_of, with_steps
from knn_desktop.data.table.steps import Derive

PROJECT = Path(__file__).with_name("version-2-expressions.knn")


def test_expressions_of_version_2_keep_their_rows_and_values(tmp_path):
    expected = json.loads(PROJECT.with_suffix(".json").read_text())
    document, view = read_project(PROJECT)
    write_project(tmp_path / "again.knn", document, view)
    again, _ = read_project(tmp_path / "again.knn")
    assert steps_of(again.table) == steps_of(document.table)
    for table in document.table, again.table:
        assert [(one.step, one.problem) for one in table.steps if one.problem] == []
        assert {name: table.column(name).texts(0, 5) for name in expected} == expected
        assert table.kept_rows().tolist() == [0, 1]


def test_the_lighter_rewriting_of_filters_keeps_the_values_too():
    expected = json.loads(PROJECT.with_suffix(".json").read_text())
    table = read_project(PROJECT)[0].table
    with zipfile.ZipFile(PROJECT) as archive:
        stored = json.loads(archive.read("project.json"))["steps"]
    steps = [
        Derive(step["name"], upgraded(step["expression"], table, meets_new_rows=False))
        for step in stored
        if step["kind"] == "derive"
    ]
    table = with_steps(table, steps)
    assert {name: table.column(name).texts(0, 5) for name in expected} == expected


def test_only_what_would_change_is_rewritten():
    document, _ = read_project(PROJECT)
    assert [step.expression for step in steps_of(document.table)[-3:]] == [
        'x > 0.2 and kind = "a"',
        'strict(at) <= "2024-01-31"',
        'due >= "2024-01-30" and x * 3 < 9',
    ]
