"""From a table to the arrays that the core classifies."""

from collections.abc import Collection

import numpy as np

from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.core.targets import NO_CLASS, ClassTarget
from knn_desktop.data.names import unique_names
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.table.table import Column, Table
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed

_FEWEST_ROWS = 20  # below this, a perfect feature is as likely luck
_SAMPLE_ROWS = 3_000


def features_of(table: Table) -> tuple[Feature, ...]:
    return tuple(feature for _, features in features_by_column(table) for feature in features)


def features_by_column(table: Table) -> list[tuple[Column, list[Feature]]]:
    """The columns in use, each with its one feature or its feature per letter."""
    taken = [column.name for column in table.columns]
    return [
        (column, _features(column, taken))
        for column in table.columns
        if column.role is Role.FEATURE
    ]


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
    kind = FeatureKind.ORDINAL if column.kind is ColumnKind.ORDINAL else FeatureKind.CATEGORY
    return [Feature(column.name, kind, column.values, column.levels)]


def dataset_of(table: Table, excluded: Collection[int] = ()) -> Dataset:
    """Rows that are excluded, or whose class is blank, stay in place but do not train."""
    target, features = table.target, features_of(table)
    if target is None:
        raise InputError(f"{table.name} has no class column. Choose the column to predict.")
    if not features:
        unused = [f"{c.name} ({c.reason})" for c in table.columns if c.reason and c is not target]
        detail = f" Left out: {listed(unused, len(unused), 5)}." if unused else ""
        raise InputError(f"{table.name} has no usable feature to compare rows by.{detail}")
    labels = target.level_indices()
    in_use = np.ones(table.rows, np.bool_)
    in_use[list(excluded)] = False
    classes = tuple(sorted(target.levels))
    ranks = np.array([*map(classes.index, target.levels), NO_CLASS], np.intp)
    return Dataset(features, ClassTarget(ranks[labels], classes), in_use)


def giveaway_features(dataset: Dataset) -> list[str]:
    """The features that alone predict the class all but perfectly, as a leaked answer does."""
    rows = dataset.training_rows()
    if len(rows) > _SAMPLE_ROWS:
        rows = np.random.default_rng(0).choice(rows, _SAMPLE_ROWS, replace=False)
    labels = dataset.labels[rows]
    if len(rows) < _FEWEST_ROWS:
        return []
    # Measured against always answering the commonest class, so that a rare class is no excuse.
    allowed = 0.02 * (len(rows) - np.bincount(labels).max())
    return [f.name for f in dataset.features if _mistakes(f, f.values[rows], labels) < allowed]


def _mistakes(feature: Feature, values: Floats, labels: Ints) -> int:
    """How often the class changes between rows that are next to each other in this feature."""
    values = np.nan_to_num(values, nan=np.inf)
    # Equal values are shuffled, so that a file sorted by class does not look predictable.
    order = np.lexsort((np.random.default_rng(0).random(len(values)), values))
    values, changes = values[order], np.diff(labels[order]) != 0
    same = values[1:] == values[:-1]
    within, between = int((changes & same).sum()), int((changes & ~same).sum())
    if same.mean() > 0.75:  # few values, each of which may stand for any class
        return within
    if feature.kind is FeatureKind.CATEGORY:
        return len(labels)
    return within + max(0, between - (len(np.unique(labels)) - 1))
