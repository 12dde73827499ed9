"""A table that the user paints: two numbers and a class."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from knn_desktop.app.state.document import Document
from knn_desktop.core.settings import Scaling, Settings
from knn_desktop.data.expressions.shaping import with_steps_like
from knn_desktop.data.options import AUTOMATIC, ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Bools, Floats
from knn_desktop.util.errors import InputError

SKETCH_AXES = "x", "y"
SKETCH_CLASSES = "A", "B", "C", "D", "E", "F"
SKETCH_SIZE = 20.0, 10.0  # wide, as the plot is
MOST_POINTS = 20_000


def new_sketch() -> Document:
    table = _table(np.empty((0, 2)), [])
    return Document(table, settings=Settings(scaling=Scaling.NONE), is_sketch=True)


def painted(document: Document, points: Floats, label: str) -> Document:
    """Return the document with more `points` (n, 2) of one class."""
    places, labels = _points(document.table)
    if len(places) + len(points) > MOST_POINTS:
        raise InputError(f"A sketch holds up to {MOST_POINTS:,} points.")
    table = _table(np.vstack([places, points.round(2)]), labels + [label] * len(points))
    return document.with_table(_like(table, document.table))


def erased(document: Document, x: float, y: float, radius: float) -> Document:
    """Remove the points near a place."""
    places, labels = _points(document.table)
    stays = ~(np.hypot(*(places - [x, y]).T) <= radius)
    if stays.all():
        return document
    table = _like(_table(places[stays], list(compress(labels, stays))), document.table)
    document = _renumbered(document, stays).with_table(table)
    voters = max(1, table.rows - len(document.excluded))
    k = document.settings.k and min(document.settings.k, voters)
    return replace(document, settings=replace(document.settings, k=k))


def _renumbered(document: Document, stays: Bools) -> Document:
    """Move all that is marked on the rows that stay to their new numbers."""
    new = {old: row for row, old in enumerate(np.flatnonzero(stays).tolist())}
    pairs = (pair for pair in document.kept_pairs if new.keys() >= set(pair))
    return replace(
        document,
        excluded=frozenset(new[row] for row in document.excluded if row in new),
        edited=frozenset((new[row], name) for row, name in document.edited if row in new),
        relabelled={new[row]: first for row, first in document.relabelled.items() if row in new},
        kept_pairs=frozenset((new[one], new[other]) for one, other in pairs),
        queries=tuple(query for query in document.queries if query.row is None),
        active=0,
        added=0,
    )


def _points(table: Table) -> tuple[Floats, list[str]]:
    x, y, classes = table.columns[:3]
    return np.column_stack([x.values, y.values]), classes.texts(0, table.rows)


def _table(places: Floats, labels: Sequence[str]) -> Table:
    numbers = (TypedValues(ColumnKind.NUMBER, values) for values in places.T.copy())
    columns = [
        Column.of_values(name, typed) for name, typed in zip(SKETCH_AXES, numbers, strict=True)
    ]
    levels = sorted(set(labels) - {""})
    code_of = {level: code for code, level in enumerate(levels)}
    codes = np.array([code_of.get(label, np.nan) for label in labels], float)
    classes = TypedValues(ColumnKind.CATEGORY, codes, tuple(levels))
    target = replace(Column.of_values("class", classes), role=Role.TARGET)
    return Table("Sketch", (*columns, target), AUTOMATIC, ReadOptions(header=True))


def _like(table: Table, old: Table) -> Table:
    return with_steps_like(table, old) if old.steps and table.rows else table
