import numpy as np
import pytest

from knn_desktop.core.targets import NO_CLASS
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.second_file.matching import (
    MissingFeatures,
    match_columns,
    read_second,
)
from knn_desktop.data.second_file.scored_rows import with_test_rows
from knn_desktop.data.table.to_dataset import dataset_of
from knn_desktop.util.errors import InputError
from tests.data.helpers import table_of

TRAINING = ["id,Leaf width,colour,class", "1,1.5,red,yes", "2,2.5,blue,no", "3,4,red,no"]


@pytest.fixture
def matched(saved):
    def match(*lines, training=None, **mapping):
        training = training or table_of(*TRAINING)
        return match_columns(training, read_second(saved("\n".join(lines)), training), mapping)

    return match


def same(match, rows):
    return np.array_equal(match.values, rows, equal_nan=True)


@pytest.mark.parametrize(
    "lines",
    [
        ["Leaf width,colour", "3.5,red"],
        ["COLOUR ;extra;leafwidth", "Red;7;3,5"],
        ["A title", "leaf_width\tcolour\tclass", "3.5\tred\t"],
        ["9,3.5,red,?"],
        ["9,3.5,red"],
        ["3.5,red"],
    ],
    ids=str,
)
def test_forms_of_one_query(matched, lines):
    match = matched(*lines)
    assert same(match, [[3.5, 1]])
    assert (match.truth, match.row_notes) == (None, {})


def test_blank_cells_hold_their_place_without_a_header(matched):
    assert same(matched("9,,red,yes"), [[np.nan, 1]])
    assert same(matched("9,3.5,", "8,1,"), [[3.5, np.nan], [1, np.nan]])
    assert same(matched("9,3.5,red,yes,"), [[3.5, 1]])


def test_one_row_of_labels_is_not_a_header(matched):
    training = table_of("sky,wind,play", "sun,calm,yes", "rain,gale,no", "sun,gale,no")
    assert same(matched("sun,gale", training=training), [[1, 1]])
    assert same(matched("wind,sky", "gale,rain", training=training), [[0, 1]])


def test_an_absent_feature_stops_the_run_until_mapped_or_dropped(matched):
    with pytest.raises(MissingFeatures, match="no column for “colour”") as caught:
        matched("Leaf width,hue", "3.5,red")
    assert (caught.value.names, caught.value.spare) == (("colour",), ("hue",))
    assert same(matched("Leaf width,hue", "3.5,red", colour="hue"), [[3.5, 1]])
    without = matched("Leaf width,hue", "3.5,red", colour=None)
    assert same(without, [[3.5, np.nan]])
    assert "“colour” is left out" in without.notes[0]


def test_columns_are_never_matched_by_position_under_a_header(matched):
    with pytest.raises(MissingFeatures):
        matched("a,b", "3.5,red")
    with pytest.raises(MissingFeatures, match=r"has 5 columns and test\.csv has 4"):
        matched("1,2,3.5,red,7", "4,4,3.5,red,7")


def test_two_columns_of_one_name_are_refused(matched):
    with pytest.raises(InputError, match="more than one column called “colour”"):
        matched("Leaf width,colour,colour", "3.5,red,blue")


def test_bad_cells_and_new_labels_are_noted_by_row(matched):
    match = matched("Leaf width,colour,class", "wide,red,YES", "2,green,maybe", "NA,?,")
    assert same(match, [[np.nan, 1], [2, 2], [np.nan, np.nan]])
    assert match.row_notes == {
        0: "Leaf width: “wide” is not a number.",
        1: "colour: “green” was never seen in training.",
    }
    assert match.truth == ("yes", "maybe", None)
    assert "“maybe”" in match.notes[-1]


def test_cells_are_read_with_the_training_kinds(matched):
    training = table_of(
        "doors;zone;dna;mass;when;class",
        "2;EU;ACGT;1,5;1/31/1970;0",
        "5more;NA;TCGA;2,5;1/2/1970;1",
        "2;AS;ACGA;3;1/3/1970;1",
    ).with_role("when", Role.FEATURE)
    lines = ["doors;zone;dna;mass;when;class", "2,0;NA;tCGN;1.234;1/3/1970;01"]
    match = matched(*lines, training=training)
    assert same(match, [[0, 2, 1, 0, 0, 2, 1234, 2]])
    assert match.truth == ("1",)


def test_an_ordinal_keeps_its_training_order(matched):
    training = table_of(*TRAINING).with_kind("colour", ColumnKind.ORDINAL, ["red", "blue"])
    assert same(matched("Leaf width,colour", "1,blue", training=training), [[1, 1]])


def test_another_unit_is_pointed_out(matched):
    assert "in % here" in matched("Leaf width,colour", "35%,red").notes[0]


def test_test_rows_join_the_dataset(matched):
    dataset = dataset_of(table_of(*TRAINING))
    joined = with_test_rows(dataset, matched("7,3.5,green,maybe", "8,1,red,", "9,2,red,no"))
    assert joined.classes == ("maybe", "no", "yes")
    assert joined.labels.tolist() == [2, 1, 1, 0, NO_CLASS, 1]
    assert np.array_equal(joined.record(3), [3.5, np.nan], equal_nan=True)
    with pytest.raises(InputError, match="no class column"):
        with_test_rows(dataset, matched("3.5,red"))
