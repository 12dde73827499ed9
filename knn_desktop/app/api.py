"""Tables by file name and queries by column name, for scripts."""

import dataclasses
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from knn_desktop.app.analysis.answer import Answer, answer
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.project.opening import open_source
from knn_desktop.app.state.document import Query
from knn_desktop.app.state.overrides import Overrides
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.settings import Settings
from knn_desktop.data.options import ReadOptions
from knn_desktop.util.errors import InputError


class Analysis:
    """A table with a model on it, as `load` returns it."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @property
    def classifier(self) -> Classifier:
        """The model on arrays, for `evaluate` and `k_curve`."""
        return self._model.classifier

    @property
    def notes(self) -> list[str]:
        """What was skipped or assumed in reading the file."""
        return [note.text for note in self._model.table.notes]

    def classify(
        self, values: Mapping[str, float | str | None] | None = None, *, row: int | None = None
    ) -> Answer:
        """Answer a query, or a row (from 1) left out of its own vote, or that row changed."""
        return answer(self._model, make_query(self._model, values or {}, row))


def make_query(model: Model, values: Mapping[str, float | str | None], row: int | None) -> Query:
    if row is not None and not 1 <= row <= model.table.rows:
        raise InputError(f"There is no row {row}: the rows go from 1 to {model.table.rows:,}.")
    return Query(row=None if row is None else row - 1).with_fields(model.parse(values))


def load(
    path: str | PathLike[str],
    *,
    target: str | None = None,
    features: Sequence[str] = (),
    ignore: Sequence[str] = (),
    sheet: str | None = None,
    table: str | None = None,
    **settings: Any,
) -> Analysis:
    """Open a table or a project. Further keywords are the fields of `Settings`.

    `sheet` chooses within a workbook, and `table` within an SQLite database.
    """
    if unknown := settings.keys() - {field.name for field in dataclasses.fields(Settings)}:
        raise TypeError(f"load() got an unexpected keyword argument {min(unknown)!r}")
    weights = dict(settings.pop("weights", ()))
    overrides = Overrides(target, features, ignore, weights=weights, settings=settings)
    opened = open_source(Path(path), ReadOptions(sheet=sheet, table=table))
    return Analysis(Model.of(overrides.apply(opened.document)))
