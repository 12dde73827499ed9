"""Painting and erasing keep what is known of a sketch's other rows."""

import numpy as np

from knn_desktop.app.analysis.labelling.labels import with_labels
from knn_desktop.app.analysis.sketch import erased, new_sketch, painted
from knn_desktop.data.options import ColumnKind


def partly_labelled():
    """Return five points in a line. The model labelled the fourth, and the fifth is blank."""
    document = new_sketch()
    for x, label in enumerate("ABABA"):
        document = painted(document, np.array([[x, 0.0]]), label)
    return with_labels(with_labels(document, {4: ""}), {3: "A"}, by_model=True)


def test_painting_keeps_blank_labels_blank_and_the_models_own_marked():
    document = painted(partly_labelled(), np.array([[9.0, 0.0]]), "B")
    assert document.by_model == {3}
    assert document.table.target.levels == ("A", "B")
    assert document.table.target.blanks == 1


def test_the_mark_of_a_models_label_follows_its_point_when_another_is_erased():
    document = erased(partly_labelled(), 0, 0, 0.1)
    assert [document.table.column("x").values[row] for row in document.by_model] == [3]
    assert document.edited == {(2, "class"), (3, "class")}
    assert erased(document, 3, 0, 0.1).by_model == set()


def test_a_column_with_no_rows_can_take_any_kind_of_label():
    table = new_sketch().table
    for kind in ColumnKind.LETTERS, ColumnKind.CATEGORY, ColumnKind.TEXT:
        assert table.with_kind("x", kind).column("x").levels == ()
