"""Which columns count as free text, and the texts that stand behind such a feature."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock
from weakref import WeakValueDictionary

from knn_desktop.core.contents.texts import Texts
from knn_desktop.data.cells.grid import trim
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.parse.prose import is_plainly_prose
from knn_desktop.data.table.column import FREE_TEXT, Column
from knn_desktop.data.table.steps import LEAKS

_MOST_LABELS = 12  # So few phrases are the answers to a closed question.

# The counted terms are large, so they last as long as a dataset uses them, and not as Undo does.
_in_use: WeakValueDictionary[tuple[str, int], Texts] = WeakValueDictionary()
_finding = Lock()


def texts_of(column: Column) -> Texts:
    """Return a column's texts. Tables in which it has the same levels share their counted terms."""
    with _finding:
        return _in_use.setdefault(
            (column.name, id(column.levels)), Texts(column.name, column.levels)
        )


def typed_text(column: Column, text: str) -> str | None:
    """Read a text as a cell of the column would be read. A blank gives None."""
    text = trim(text)
    return None if column.rules.is_blank(text) else plain_label(text)


def is_unused_prose(column: Column) -> bool:
    is_unused = column.role in (Role.IGNORED, Role.NAME) and column.reason not in LEAKS
    return is_unused and column.holds_prose


def is_repeated_prose(column: Column) -> bool:
    """Return whether a column was taken for a category only because its messages repeat."""
    is_guessed = column.kind is ColumnKind.CATEGORY and not column.is_kind_chosen
    if not (is_guessed and column.rules.levels is None and column.holds_prose):
        return False
    return len(column.levels) > _MOST_LABELS or is_plainly_prose(column.heading, column.levels)


def prose_by_default(columns: Sequence[Column]) -> list[Column]:
    """Return the columns of prose as text features, if there is nothing else to compare rows by."""
    features = [column for column in columns if column.role is Role.FEATURE]
    if not all(map(is_repeated_prose, features)):
        return []
    unused = [column for column in columns if column.reason and is_unused_prose(column)]
    return [
        replace(one.as_kind(ColumnKind.TEXT), role=Role.FEATURE, reason=FREE_TEXT, former_kind=None)
        for one in (*features, *unused)
    ]
