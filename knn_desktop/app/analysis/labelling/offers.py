"""Which rows the user should label next, and which the model can label by itself."""

from typing import Any

import numpy as np

from knn_desktop.app.analysis.case.words import lack_words
from knn_desktop.app.analysis.datasets import dataset_for
from knn_desktop.app.analysis.labelling.labels import (
    is_mostly_blank,
    target_to_label,
    unlabelled_rows,
)
from knn_desktop.app.analysis.listings import Listing
from knn_desktop.app.analysis.model import Model, settings_in_use
from knn_desktop.app.analysis.outside import lie_outside
from knn_desktop.app.state.document import Document
from knn_desktop.core.explain.advice import unfamiliar
from knn_desktop.core.explain.label_next import worth_labelling
from knn_desktop.core.learn.calibration.held_out import FEWEST_TO_CALIBRATE
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classification import chance_calibration
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.data.options import Role
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted

BATCH = 10  # rows, after which the picks are made afresh
SURE = 0.95


def working_model(document: Document, previous: Model | None = None) -> Model:
    """Return the document's model or, until it has enough labels, one that finds similar rows."""
    try:
        return Model.of(document, previous)
    except InputError as error:
        target = document.table.target
        if not (target and (is_mostly_blank(document.table) or _has_one_class(document))):
            raise
        key = document.rows_key, document.settings, document.pixels
        if previous and previous.stands_for == key:
            return previous
        model = Model.of(document.with_table(document.table.with_role(target.name, Role.IGNORED)))
        model.stands_for = key
        model.lack_of_labels = f"“{target.name}” has too few labels. {error}"
        return model


def _has_one_class(document: Document) -> bool:
    """Tell whether labelling has yet to meet a second class."""
    target = document.table.target
    return bool(target and target.blanks and len(target.levels) == 1)


def next_rows(document: Document, count: int, among: Ints | None = None) -> Ints:
    """Return the rows that are most worth labelling, from `among` some or else all blank ones."""
    target_to_label(document.table)
    blank = unlabelled_rows(document) if among is None else among
    dataset = dataset_for(document)
    return worth_labelling(dataset, settings_in_use(document.settings, dataset), blank, count)


def next_listing(document: Document, model: Model, count: int) -> Listing:
    """List the rows to label next, each with its likeliest class or its estimate, if it has one."""
    rows = next_rows(document, count)
    blank = len(unlabelled_rows(document))
    summary = f"{len(rows):,} of {counted(blank, 'blank row')}, the most useful first."

    def written(answer: Any) -> str:
        if answer is None:
            return ""
        return model.amount(answer) if model.estimates else str(answer)

    return Listing(
        summary if blank else "Every row has a label.",
        ("row", "suggested"),
        list(zip((rows + 1).tolist(), _suggestions(model, rows), strict=True)),
        {"suggested": written},
    )


def _suggestions(model: Model, rows: Ints) -> list[Any]:
    if not (model.target and len(rows)):
        return [None] * len(rows)
    queries = Queries.from_rows(model.dataset, rows)
    if isinstance(model.predictor, Regressor):
        estimates = model.predictor.answer(queries).estimates.tolist()
        return [None if np.isnan(estimate) else estimate for estimate in estimates]
    found = model.classifier.without_rule(chances=model.has_chances).answer(queries)
    labels = found.labels
    if model.has_chances:
        labels = np.where(found.answered, found.probabilities.argmax(axis=1), labels)
    return [model.dataset.classes[label] if label >= 0 else None for label in labels.tolist()]


def sure_labels(document: Document, model: Model, least: float = SURE) -> dict[int, str]:
    """Return the class of each blank row whose chance is above `least`, unless it is a guess."""
    if not 0.5 <= least < 1:
        raise InputError(f"The chance must be at least 0.5 and under 1, not {least:g}.")
    classifier = model.classifier.without_rule(chances=True)
    if not chance_calibration(classifier.model).is_reliable:
        raise InputError(
            f"It takes {FEWEST_TO_CALIBRATE} different labelled rows to work out chances. "
            "Label some more first."
        )
    rows = unlabelled_rows(document)
    if not len(rows):
        return {}
    found = classifier.answer(Queries.from_rows(model.dataset, rows))
    sure = np.flatnonzero(found.probabilities.max(axis=1) > least)
    if not len(sure):
        return {}
    rows = rows[sure]
    found = found.take(sure)
    values = model.dataset.records(rows)
    is_guess = unfamiliar(classifier, values, found.reach)
    is_guess |= lie_outside(classifier, values, far=True)
    is_guess |= lack_words(classifier, values, found.nearest_rows)
    labels = found.probabilities.argmax(axis=1)
    pairs = zip(rows[~is_guess].tolist(), labels[~is_guess].tolist(), strict=True)
    return {row: model.dataset.classes[label] for row, label in pairs}
