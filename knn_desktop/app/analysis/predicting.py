"""Classifying every row of a second file, or the rows whose class is blank."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import percent, tally
from knn_desktop.app.state.document import Query
from knn_desktop.core.explain.advice import unfamiliar
from knn_desktop.core.predict.results import Predictions
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.data.second_file.matching import match_columns
from knn_desktop.data.table.table import Table
from knn_desktop.data.write.export import write_table
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import Progress, no_progress, portion
from knn_desktop.util.text import counted, listed

Cell = str | float | int | None


@dataclass(frozen=True, eq=False)
class Batch:
    """The answers for `rows` of `table`. Everything else is indexed by position in `rows`."""

    model: Model
    table: Table
    rows: Ints
    values: Floats  # (rows, features)
    predictions: Predictions
    unfamiliar: Bools
    truth: tuple[str | None, ...] | None
    row_notes: Mapping[int, str]
    notes: tuple[str, ...]

    def predicted(self, index: int) -> str | None:
        label = self.predictions.labels[index]
        return None if label == UNANSWERED else self.model.dataset.classes[label]

    @property
    def confidence(self) -> Floats:
        """The winner's share, or NaN where there is no answer."""
        found = self.predictions
        return np.where(found.labels == UNANSWERED, np.nan, found.shares.max(axis=1))

    def note(self, index: int) -> str:
        found, notes = self.predictions, []
        if index in self.row_notes:
            notes.append(self.row_notes[index])
        elif (unseen := np.flatnonzero(found.unseen[index])).size:
            names = listed(self.model.dataset.features[feature].name for feature in unseen)
            notes.append(f"Never seen in training, so left out: {names}.")
        if found.labels[index] == UNANSWERED and self.rows[index] not in self.table.not_data:
            notes.append(self._reason(index))
        if found.ties[index]:
            notes.append("The vote was a tie.")
        if self.unfamiliar[index]:
            notes.append("Unfamiliar: far from all training rows.")
        return " ".join(notes)

    def _reason(self, index: int) -> str:
        if self.model.classifier.settings.rote and not np.isnan(self.values[index]).all():
            return "No answer: no stored row matches."
        return "No answer: the row has no usable value."

    def query_for(self, index: int) -> Query:
        row = int(self.rows[index])
        if self.table is self.model.table:
            return Query(row=row)
        truth = self.truth[index] if self.truth else None
        name = f"Row {row + 1:,} of {self.table.name}"
        return Query(self.model.fields(self.values[index]), name=name, truth=truth)

    def write(
        self,
        target: Path | TextIO,
        guard: bool = True,
        progress: Progress = no_progress,
        *,
        bom: bool = False,
    ) -> None:
        found, indices = self.predictions, range(len(self.rows))
        answered = (found.labels != UNANSWERED).tolist()

        def cells(values: Floats | Ints) -> list[Cell]:
            return [v if ok else None for v, ok in zip(values.tolist(), answered, strict=True)]

        extra: dict[str, list[Cell]] = {
            "predicted": [self.predicted(index) for index in indices],
            "confidence": cells(self.confidence),
        }
        for label, name in enumerate(self.model.dataset.classes):
            extra[f"share_{name}"] = cells(found.shares[:, label])
        extra["nearest_row"] = cells(found.nearest_rows + 1)
        extra["nearest_distance"] = cells(found.nearest_distances)
        extra["note"] = [self.note(index) for index in indices]
        write_table(
            target, self.table, extra=extra, rows=self.rows, guard=guard, bom=bom, progress=progress
        )


def classify_table(
    model: Model,
    table: Table,
    mapping: Mapping[str, str | None] | None = None,
    progress: Progress = no_progress,
) -> Batch:
    """Raises MissingFeatures where `table` lacks a feature that `mapping` says nothing of."""
    match = match_columns(model.table, table, mapping or {})
    predictions, far = _classify(model, match.values, progress)
    notes = (*(note.text for note in table.notes if note.warning or note.fix), *match.notes)
    notes = _summary(model, predictions, far, match.truth) + notes
    rows = np.arange(table.rows)
    return Batch(
        model,
        match.table,
        rows,
        match.values,
        predictions,
        far,
        match.truth,
        match.row_notes,
        notes,
    )


def classify_blank_rows(model: Model, progress: Progress = no_progress) -> Batch:
    target = model.table.target
    if target is None or not target.blanks:
        raise InputError(f"Every row of {model.table.name} has a class already.")
    rows = model.table.kept_rows()
    if not len(rows := rows[np.isnan(target.values[rows])]):
        raise InputError("Every row that passes the filter has a class already.")
    values = model.dataset.records(rows)
    predictions, far = _classify(model, values, progress)
    notes = _summary(model, predictions, far, None)
    return Batch(model, model.table, rows, values, predictions, far, None, {}, notes)


def _classify(model: Model, values: Floats, progress: Progress) -> tuple[Predictions, Bools]:
    predictions = model.classifier.predict(values, portion(progress, 0, 0.9))
    return predictions, unfamiliar(
        model.classifier, values, predictions.reach, portion(progress, 0.9, 1)
    )


def _summary(
    model: Model, predictions: Predictions, far: Bools, truth: tuple[str | None, ...] | None
) -> tuple[str, ...]:
    labels, classes = predictions.labels, model.dataset.classes
    counts = np.bincount(labels[labels != UNANSWERED], minlength=len(classes))
    answers = {classes[label]: int(counts[label]) for label in np.argsort(-counts) if counts[label]}
    detail = f": {tally(answers)}" if answers else ""
    notes = [f"{counts.sum():,} of {counted(len(labels), 'row')} answered{detail}."]
    if far.any():
        notes.append(f"{counted(int(far.sum()), 'row')} unfamiliar.")
    known = [(t, label) for t, label in zip(truth or (), labels.tolist(), strict=False) if t]
    if known:
        right = sum(label != UNANSWERED and classes[label] == true for true, label in known)
        notes.append(f"{right:,} of {len(known):,} right ({percent(right / len(known))}).")
    return tuple(notes)
