"""This module turns a table into the arrays that the core works on."""

from collections.abc import Collection
from itertools import compress

import numpy as np

from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.core.targets import NO_CLASS, ClassTarget, NumberTarget
from knn_desktop.data.names import unique_names
from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.data.table.text_features import texts_of
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed


def features_of(table: Table) -> tuple[Feature, ...]:
    return tuple(feature for _, features in features_by_column(table) for feature in features)


def features_by_column(table: Table) -> list[tuple[Column, list[Feature]]]:
    """Return the columns in use, each with its one feature or its feature per letter."""
    taken = [column.name for column in table.columns]
    used = (column for column in table.columns if column.role is Role.FEATURE)
    return [(column, _features(column, taken)) for column in used]


def _features(column: Column, taken: list[str]) -> list[Feature]:
    if column.kind is ColumnKind.LETTERS:
        places = column.letters
        names = unique_names((f"{column.name}_{at + 1}" for at in range(len(places))), taken)
        return [
            Feature(name, FeatureKind.CATEGORY, values, levels)
            for name, (values, levels) in zip(names, places, strict=True)
        ]
    if column.kind in MEASURED:
        return [Feature(column.name, FeatureKind.NUMBER, column.values)]
    if column.kind in (ColumnKind.TEXT, ColumnKind.PICTURE):
        contents = column.descriptions if column.holds_pictures else texts_of(column)
        return [Feature(column.name, FeatureKind.CATEGORY, column.values, column.levels, contents)]
    kind = FeatureKind.ORDINAL if column.kind is ColumnKind.ORDINAL else FeatureKind.CATEGORY
    return [Feature(column.name, kind, column.values, column.levels)]


def dataset_of(table: Table, excluded: Collection[int] = ()) -> Dataset:
    """Rows that are excluded, filtered out, of weight 0 or without a target do not train."""
    target = table.target
    features = features_of(table)
    if not features:
        unused = [f"{c.name} ({c.reason})" for c in table.columns if c.reason and c is not target]
        detail = f" Left out: {listed(unused, len(unused), 5)}." if unused else ""
        raise InputError(f"{table.name} has no usable feature to compare rows by.{detail}")
    in_use = np.ones(table.rows, np.bool_) if table.kept is None else table.kept.copy()
    in_use[list(excluded)] = False
    weights = _row_weights(table, in_use)
    if weights is not None:
        in_use &= weights > 0
    if target is None or table.estimates:
        numbers = NumberTarget(target.values) if target else None
        return Dataset(features, numbers, in_use, row_weights=weights)
    labels = target.level_indices()
    classes = tuple(sorted(_kept_levels(table, target, labels)))
    places = {label: at for at, label in enumerate(classes)}
    ranks = np.array([*(places.get(n, NO_CLASS) for n in target.levels), NO_CLASS], np.intp)
    return Dataset(features, ClassTarget(ranks[labels], classes), in_use, row_weights=weights)


def _row_weights(table: Table, in_use: Bools) -> Floats | None:
    """Return each row's weight, with 1 for a blank, or None if the table has no weights."""
    column = table.weight_column
    if column is None:
        return None
    weights = np.nan_to_num(column.values, nan=1)
    if len(negative := np.flatnonzero(in_use & (weights < 0))):
        row = int(negative[0])
        raise InputError(
            f"A row's weight cannot be negative, but {quoted(column.name)} is "
            f"{column.format(weights[row])} in row {row + 1:,}."
        )
    if in_use.any() and not weights[in_use].any():
        raise InputError(f"No row can vote, since {quoted(column.name)} gives each a weight of 0.")
    return weights.clip(min=0)


def _kept_levels(table: Table, target: Column, labels: Ints) -> tuple[str, ...]:
    """A filter that removes all the rows of a class removes the class."""
    if table.kept is None:
        return target.levels
    counts = np.bincount(labels + 1, table.kept, len(target.levels) + 1)[1:]
    return tuple(compress(target.levels, counts))
