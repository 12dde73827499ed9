import json
from collections import Counter

import pytest

from knn_desktop.core.evaluate.leaks import giveaway_features
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.second_file.matching import match_columns, read_second
from knn_desktop.data.table.to_dataset import dataset_of, features_of
from tests.data.helpers import roles, said, values


def test_every_file_reads_as_recorded(reference, subtests):
    for name, right in json.loads((reference / "readings.json").read_text("utf-8")).items():
        with subtests.test(name):
            table = read_table(reference / name)
            shape = (table.has_header, table.rows, len(table.columns))
            assert shape == (right["has_header"], right["rows"], right["columns"])
            for position in right["number_positions"]:
                assert table.columns[position - 1].kind is ColumnKind.NUMBER
            for position in right["id_positions"]:
                assert table.columns[position - 1].role is not Role.FEATURE
                assert table.columns[position - 1].reason
            if right["classes"]:
                target = table.columns[right["class_position"] - 1]
                assert table.target is target or not right["class_is_guessable"]
                labels = values(table.with_role(target.name, Role.TARGET).target)
                assert Counter(labels) == right["classes"]


def test_csv_spectrum(reference):
    paths = sorted((reference / "csv-spectrum").glob("*.csv"))
    assert paths
    for path in paths:
        table = read_table(path)
        rows = [{c.name: c.text(row) for c in table.columns} for row in range(table.rows)]
        assert rows == json.loads(path.with_suffix(".json").read_text("utf-8")), path.name


def test_a_lost_comma_is_reported_by_line(reference):
    table = read_table(reference / "Algerian_forest_fires_dataset_UPDATE.csv")
    assert [note.text for note in table.notes if note.warning] == [
        "Skipped 1 line without 14 cells: line 171 has 13."
    ]


def test_titanic_names_and_tickets_are_not_features(reference):
    table = read_table(reference / "titanic_train.csv")
    assert table.name_column.name == "Name"
    assert roles(table)["Ticket"] is roles(table)["Cabin"] is Role.IGNORED
    match = match_columns(table, read_second(reference / "titanic_test.csv", table))
    assert match.values.shape == (418, 7)
    assert (match.truth, match.row_notes) == (None, {})


@pytest.mark.parametrize(
    ("name", "target", "name_column"),
    [("foods.csv", "food_type", "ingredient"), ("tax.csv", "cheat", None)],
)
def test_textbook_tables(reference, name, target, name_column):
    table = read_table(reference / name)
    assert table.target.name == target
    assert getattr(table.name_column, "name", None) == name_column
    assert len(features_of(table)) == 2 + (name_column is None)
    assert not said(table)


def test_dna_gives_a_feature_per_base(reference):
    assert len(features_of(read_table(reference / "promoters.data"))) == 57
    assert len(features_of(read_table(reference / "splice.data"))) == 60


def test_only_a_leak_gives_the_class_away(reference):
    for name in ("foods.csv", "tax.csv", "iris.data", "penguins.csv", "car.data", "titanic.tab"):
        assert giveaway_features(dataset_of(read_table(reference / name))) == []
    glass = read_table(reference / "glass.data").with_role("column_1", Role.FEATURE)
    assert giveaway_features(dataset_of(glass)) == ["column_1"]
