"""From a document to the dataset that its model learns from and is tested on."""

from dataclasses import replace

import numpy as np

from knn_desktop.app.state.document import Document, Plan
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.relations import INDEPENDENT, Clues, Relation
from knn_desktop.core.targets import NO_CLASS, ClassTarget
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.table.relations import group_columns, time_lines
from knn_desktop.data.table.table import Table
from knn_desktop.data.table.to_dataset import dataset_of
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError

TIME_KINDS = ColumnKind.DATE, ColumnKind.NUMBER, ColumnKind.ORDINAL


def dataset_for(document: Document) -> Dataset:
    """Return the rows as arrays, with what ties them together and what a score must go by."""
    table = document.table
    dataset = dataset_of(table, document.excluded)
    if dataset.target is None:
        return dataset
    dataset = replace(
        dataset,
        relation=_clues(table, document.plan),
        learns_as_version_2=document.learns_as_version_2,
    )
    if document.excluded:
        excluded = np.zeros(table.rows, np.bool_)
        excluded[list(document.excluded)] = True
        dataset = replace(
            dataset, excluded=excluded if table.kept is None else excluded & table.kept
        )
    return _with_first_labels(dataset, document)


def _clues(table: Table, plan: Plan) -> Relation | Clues:
    """Return the plan's word on which rows belong together, or else the columns to look at.

    A column that has gone from the table, as a derived one can, no longer has a say.
    """
    if plan.independent_rows:
        return INDEPENDENT
    if plan.group is not None and (column := table.find(plan.group)):
        return Clues(groups=((column.name, column.values),), is_certain=True)
    if plan.time is not None and (times := times_in(table, plan.time)) is not None:
        return Clues(times=((plan.time, times),), is_certain=True)
    if plan.group_copies:
        return Clues(keeps_copies=True)
    return Clues(tuple(group_columns(table)), tuple(time_lines(table)))


def times_in(table: Table, name: str) -> Floats | None:
    """Return the times in a column, or those that several columns make together, if they exist."""
    column = table.find(name)
    if column is None:
        return dict(time_lines(table)).get(name)
    if column.kind not in TIME_KINDS:
        raise InputError(
            f"“{column.name}” holds neither dates nor numbers, so it cannot order the rows in time."
        )
    return column.values


def _with_first_labels(dataset: Dataset, document: Document) -> Dataset:
    """Add the classes that rows had before they took the model's suggestions.

    A row that was blank before stays blank here. Its label echoes its neighbours, so as a voter it
    would hand a held-out row its own class back, in every score, calibration and search.
    """
    target = dataset.target
    if not (document.relabelled or document.by_model) or not isinstance(target, ClassTarget):
        return dataset
    # A class may have lost all of its rows to the suggestions.
    classes = tuple(sorted({*target.classes, *filter(None, document.relabelled.values())}))
    places = {name: at for at, name in enumerate(classes)}
    labels = np.array([*(places[name] for name in target.classes), NO_CLASS])[target.labels]
    labels[list(document.by_model)] = NO_CLASS
    first = labels.copy()
    for row, name in document.relabelled.items():
        first[row] = places.get(name, NO_CLASS)
    return replace(
        dataset, target=ClassTarget(labels, classes), first_target=ClassTarget(first, classes)
    )
