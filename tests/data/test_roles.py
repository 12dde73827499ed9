import random

import pytest

from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.evaluate.leaks import giveaway_features
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.table.roles import as_target
from knn_desktop.data.table.to_dataset import dataset_of, features_by_column, features_of
from knn_desktop.util.errors import InputError
from tests.data.helpers import column_of_cells, roles, said, table_of, values

SCATTERED = random.Random(0).sample(range(10, 900), 60)


def table_with(header=True, **columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=False))
    return table_of(*[",".join(columns)] * header, *rows)


def drawn(choices, seed=0):
    return random.Random(seed).choices(choices, k=60)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("id", [7, 3, 9], "an id"),
        ("PassengerId", SCATTERED, "an id"),
        ("tweet", [10**18 + n * 10**6 for n in SCATTERED], "an id"),
        ("userid", SCATTERED, "an id"),
        ("Case #", [1, 2, 3], "an id"),
        ("Sample code number", SCATTERED, "an id"),
        ("Unnamed: 0", [0, 1, 2], "an id"),
        ("X", range(1, 61), "a running number"),
        ("who", [f"person {n}" for n in SCATTERED], "a name or id"),
        ("when", ["2024-01-31", "2024-02-01"], "a date"),
        ("start_date", [45_000, 45_030], "a date"),
        ("unit", [5] * 6, "the same in every row"),
        ("spare", [""] * 6, "empty"),
        ("income", SCATTERED, ""),
        ("income", [n * 1_000 for n in sorted(SCATTERED)], ""),
        ("age", range(20, 80), ""),
        ("x", [1, 2, 3, 4, 5, 6], ""),
        ("glycemic index", SCATTERED, ""),
        ("acid", [0.5, 1.5, 0.7], ""),
        ("flagged", ["x", ""] * 3, ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_feature_says_why(name, cells, reason):
    column = column_of_cells(*cells, name=name)
    assert (column.reason, column.role is Role.FEATURE) == (reason, not reason)


@pytest.mark.parametrize(
    ("first", "role"),
    [
        (range(1, 61), Role.IGNORED),
        (sorted(SCATTERED), Role.IGNORED),
        ([n + 840_000 for n in SCATTERED], Role.IGNORED),
        (SCATTERED, Role.FEATURE),
    ],
)
def test_an_unnamed_first_column(first, role):
    assert table_with(False, a=first, b=drawn(SCATTERED), c=drawn("xy")).columns[0].role is role


@pytest.mark.parametrize(
    ("header", "columns", "target"),
    [
        (True, {"colour": drawn("rgb"), "x": SCATTERED, "ripe": drawn([0, 1])}, "ripe"),
        (True, {"id": SCATTERED, "diagnosis": drawn("BM"), "sex": drawn("fm")}, "diagnosis"),
        (True, {"x": SCATTERED, "Label": drawn([1, 2]), "town": drawn("abc")}, "Label"),
        (True, {"x": SCATTERED, "ripe": drawn("yn"), "Remarks": drawn("ab")}, "ripe"),
        (True, {"x": SCATTERED, "ripe": drawn("yn"), "source": "s" * 60}, "ripe"),
        (True, {"x": SCATTERED, "z": drawn([0, 1, 2]), "kind": "a" * 60}, "z"),
        (True, {"x": SCATTERED, "class_id": drawn([0, 1])}, "class_id"),
        (True, {"x": SCATTERED, "price": [n / 7 for n in SCATTERED]}, None),
        (False, {"a": drawn([1, 2, 3]), "b": drawn(SCATTERED), "c": SCATTERED}, "column_1"),
        (False, {"a": drawn("AB"), "b": SCATTERED, "c": drawn(range(16))}, "column_1"),
        (False, {"a": drawn("dr"), **{n: drawn("yn", n) for n in "bcde"}}, "column_1"),
        (False, {"a": drawn("ab"), "b": drawn("de"), "c": drawn("fg")}, "column_3"),
        (False, {"a": drawn("ep"), "b": drawn("xbf"), "c": drawn("ugmd")}, "column_1"),
        (False, {"a": drawn([7, 8]), "b": drawn([0, 9]), "c": [0] * 60, "d": [0] * 60}, "column_1"),
    ],
)
def test_guessing_the_class(header, columns, target):
    assert getattr(table_with(header, **columns).target, "name", None) == target


def test_two_rows_are_enough():
    table = table_of("name,x,y,kind", "ant,1,2,a", "bee,3,2,b")
    assert list(roles(table).values()) == [Role.NAME, Role.FEATURE, Role.FEATURE, Role.TARGET]


def test_vectors_of_bits_are_numbers():
    table = table_of("a,b,c,d,which", "1,1,1,0,p", "0,1,1,1,q")
    assert dataset_of(table).record(0).tolist() == [1, 1, 1, 0]


def test_a_continuous_target_is_estimated():
    table = table_with(x=SCATTERED, target=[n / 7 for n in SCATTERED], sex=drawn("fm"))
    assert (table.target.name, table.estimates) == ("target", True)


def test_a_table_without_features_loads_but_cannot_classify():
    with pytest.raises(InputError, match=r"no usable feature.*id \(an id\)"):
        dataset_of(table_of("id,class", "1,a", "2,b"))


def test_sequences_give_a_feature_per_position():
    table = table_of("dna,class", "ACGT,a", "AGGT,b", "?,a", "TCGA,b", "ACGTT,a", "CCGT,a")
    features = features_of(table)
    assert [feature.name for feature in features] == ["dna_1", "dna_2", "dna_3", "dna_4"]
    assert values(features[0]) == ["A", "A", None, "T", None, "C"]
    assert features_of(table)[0].values is features[0].values
    sources = {f.name: column for column, parts in features_by_column(table) for f in parts}
    assert sources["dna_3"] is table.column("dna")
    assert "row 5 “ACGTT”" in said(table)


def test_words_of_one_length_are_not_sequences():
    assert column_of_cells("positive", "negative", "positive").kind is ColumnKind.CATEGORY


def test_the_dataset_shares_values_and_leaves_rows_out():
    table = table_of("when,x,class", "1970-01-03,1,b", "1970-01-04,2,", "1970-01-05,3,a", ",4,b")
    table = table.with_role("when", Role.FEATURE).with_kind("class", ColumnKind.ORDINAL, "ba")
    dataset = dataset_of(table, excluded={3})
    assert (dataset.classes, dataset.labels[[0, 2]].tolist()) == (("a", "b"), [1, 0])
    assert dataset.training_rows().tolist() == [0, 2]
    assert (dataset.features[0].kind, dataset.features[0].values[0]) == (FeatureKind.NUMBER, 2)
    assert dataset.features[1].values is table.column("x").values


def test_features_that_give_the_class_away():
    labels = sorted(drawn("abc"))
    table = table_with(
        noise=SCATTERED,
        coin=drawn("ht", 1),
        copy=[label.upper() for label in labels],
        score=[ord(label) + n / 1_000 for label, n in zip(labels, SCATTERED, strict=True)],
        label=labels,
    )
    assert giveaway_features(dataset_of(table)) == ["copy", "score"]


@pytest.mark.parametrize("header", ["amount paid,x", "lipid,x", "x,platelet number", "x,cell no"])
def test_a_measurement_is_not_an_id_for_its_name_alone(header):
    lines = [f"{(row * 7919) % 997},{(row * 613) % 991},{'ab'[row % 2]}" for row in range(40)]
    assert list(roles(table_of(f"{header},class", *lines)).values())[:2] == ["feature"] * 2


def test_a_category_in_a_tiny_table_is_a_feature():
    assert (
        roles(table_of("colour,size,class", "red,1,a", "blue,2,b", "tan,3,a"))["colour"]
        == "feature"
    )


@pytest.mark.parametrize(
    ("cells", "is_quantity"),
    [
        (range(20), False),
        (range(21), True),
        ([*range(20), "", "NA", "7.0"], False),
        ([f"{n},5" for n in range(5)], False),
        ([f"{n},5" for n in range(6)], True),
        ([f"${n},200.00" for n in range(1, 22)], True),
    ],
)
def test_numbers_are_a_quantity_or_not_even_while_they_are_classes(cells, is_quantity):
    column = column_of_cells(*list(cells) * 4)
    assert column.kind is ColumnKind.NUMBER
    assert column.is_quantity is is_quantity
    assert as_target(column, is_number=False).is_quantity is is_quantity


@pytest.mark.parametrize(("others", "role"), [(["size"], Role.IGNORED), ([], Role.FEATURE)])
def test_prose_is_a_feature_only_where_there_is_no_other(write, others, role):
    lines = [["review", *others, "class"]] + [
        [f"this is what buyer {n} had to say", *[str(n % 7)] * len(others), "ab"[n % 2]]
        for n in range(40)
    ]
    column = read_table(write("\n".join(map(",".join, lines)))).column("review")
    assert (column.reason, column.role) == ("free text", role)
