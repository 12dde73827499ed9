"""Weights, copies and the target's kind mean the same in a script, a project and a command."""

import struct
import zipfile
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from knn_desktop import load
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.options.columns import column_options_for, with_columns
from knn_desktop.app.options.declarations import ColumnOptions
from knn_desktop.app.project.file import read_project, write_project
from knn_desktop.app.state.document import Document
from knn_desktop.app.state.view import View
from knn_desktop.core.learn.copies import unexplained_copies
from knn_desktop.data.expressions.shaping import steps_of
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.second_file.matching import match_columns, read_second
from knn_desktop.data.second_file.scored_rows import with_test_rows
from knn_desktop.data.table.steps import DropCopies
from knn_desktop.data.table.to_dataset import dataset_of
from knn_desktop.util.errors import InputError
from tests.data.helpers import roles, table_of

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
AS_CLASSES = {"target": "target", "kinds": (("target", ColumnKind.CATEGORY),)}


def shaped(table, **options):
    return with_columns(Document(table), ColumnOptions(**options)).table


def saved(table, tmp_path):
    write_project(tmp_path / "p.knn", Document(table), View())
    return tmp_path / "p.knn"


def test_a_declared_weight_multiplies_the_vote(tmp_path):
    path = INPUTS / "weighted.arff"
    for source in path, saved(read_table(path), tmp_path):
        assert load(source, k=3).classify({"x": 1}).prediction == "a"
    assert load(path, k=3, ignore=["row_weight"]).classify({"x": 1}).prediction == "b"


def test_a_blank_weight_is_one_and_zero_does_not_train():
    table = table_of("x,w,class", "1,2.5,a", "2,,b", "3,0,a", "4,1,b")
    table = shaped(table, row_weight="w")
    dataset = dataset_of(table)
    assert [feature.name for feature in dataset.features] == ["x"]
    assert dataset.row_weights.tolist() == [2.5, 1, 0, 1]
    assert dataset.training_rows().tolist() == [0, 1, 3]
    for text in "x,class\n5,a\n6,b\n", "5,a\n6,b\n":
        tested = with_test_rows(dataset, match_columns(table, read_second(text, table)))
        assert tested.row_weights.tolist() == [2.5, 1, 0, 1, 1, 1]
    with pytest.raises(InputError, match="“w” is -2 in row 4"):
        dataset_of(table.with_cells("w", {3: "-2"}))
    with pytest.raises(InputError, match="cannot weigh the rows"):
        table.with_role("class", Role.WEIGHT)


def test_spss_and_orange_declare_weights():
    assert list(roles(read_table(INPUTS / "weighted.sav")).values()) == [
        "weight",
        "feature",
        "target",
    ]
    orange = table_of("x\tw\ty", "c\tc\td", "\tweight\tclass", "1\t2\ta", "2\t3\tb")
    assert dataset_of(orange).row_weights.tolist() == [2, 3]


def test_the_spss_weight_is_found_past_texts_and_labels(tmp_path):
    frame = pd.DataFrame({"T": ["a" * 20, "b"], "X": [1.5, 2], "W": [2.0, 3], "Y": ["p", "q"]})
    path = tmp_path / "w.sav"
    pyreadstat.write_sav(frame, path, column_labels={"X": "Seven"}, missing_ranges={"X": [9]})
    assert not read_table(path).weight_column
    data = path.read_bytes()
    path.write_bytes(data[:76] + struct.pack("<i", 5) + data[80:])  # T fills three records.
    assert read_table(path).weight_column.name == "W"

    path = tmp_path / "w.por"
    pyreadstat.write_por(frame, path)
    assert not read_table(path).weight_column
    text = b"".join(path.read_bytes().splitlines())
    first_variable = text.index(b"/7", text.index(b"44/5")) + 1
    text = text[:first_variable] + b"61/W" + text[first_variable:] + b"Z" * 76
    path.write_bytes(b"".join(text[at : at + 80] + b"\r\n" for at in range(0, len(text), 80)))
    assert read_table(path).weight_column.name == "W"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("weighted.sav", {}),
        ("weighted.sav", {"ignore": ("wt",)}),
        ("weighted.sav", {"features": ("wt", "score")}),
        ("count.csv", {"row_weight": "rooms"}),
        ("count.csv", AS_CLASSES),
        ("count.csv", {**AS_CLASSES, "where": ("target > 12",)}),
    ],
)
def test_the_copied_options_give_the_same_columns(name, options):
    fresh = read_table(INPUTS / name)
    table = shaped(fresh, **options)
    copied = column_options_for(Model.of(Document(table)), fresh)
    again = with_columns(Document(fresh), copied).table
    assert (roles(again), again.estimates) == (roles(table), table.estimates)
    assert again.kept_count == table.kept_count


def test_a_count_is_a_number_unless_classes_are_asked_for():
    table = read_table(INPUTS / "count.csv")
    assert table.estimates and shaped(table, target="target").estimates
    assert shaped(table, target="area").estimates
    assert not shaped(table, target="rooms").estimates
    assert not shaped(table, **AS_CLASSES).estimates


def test_dropping_copies_leaves_none_for_the_copies_test_to_find():
    table = read_table(INPUTS / "doubled-dated.csv")
    assert unexplained_copies(dataset_of(table)) == 300
    dropped = shaped(table, drop_copies=True)
    assert (dropped.kept_count, unexplained_copies(dataset_of(dropped))) == (300, 0)
    assert shaped(dropped, features=("a", "loaded")).kept_count > 500
    # A copy stays if the filter has taken its original.
    assert shaped(dropped, where=("row() > 300",)).kept_count == 300


def test_rows_to_predict_are_never_dropped_as_copies():
    table = table_of("id,x,class", "1,1,a", "2,1,a", "3,1,b", "4,1,", "5,1,", "6,2,a")
    assert shaped(table, drop_copies=True).kept_rows().tolist() == [0, 2, 3, 4, 5]


@pytest.mark.parametrize(("day", "kept"), [("01", [0, 2]), ("02", [0, 2, 3])])
def test_an_older_project_keeps_the_rows_that_it_kept(tmp_path, day, kept):
    rows = "1,a,2024-01-01", "1,a,2024-01-01", "2,b,2024-01-01", f"2,b,2024-01-{day}"
    path = saved(shaped(table_of("x,class,loaded", *rows), drop_copies=True), tmp_path)
    assert read_project(path)[0].table.kept_rows().tolist() == [0, 2]
    with zipfile.ZipFile(path) as new, zipfile.ZipFile(tmp_path / "old.knn", "w") as old:
        for name in new.namelist():
            old.writestr(
                name, new.read(name).replace(b'"kind": "copies"', b'"kind": "drop-copies"')
            )
    table = read_project(tmp_path / "old.knn")[0].table
    assert table.kept_rows().tolist() == kept
    assert (DropCopies() in steps_of(table)) is (kept == [0, 2])
