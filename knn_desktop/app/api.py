"""Tables by file name and queries by column name, for scripts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from knn_desktop.app.analysis.case.answer import Answer, Neighbour, answer
from knn_desktop.app.analysis.case.around import Around, around_of
from knn_desktop.app.analysis.case.filling import filled
from knn_desktop.app.analysis.case.pasting import pasted_queries
from knn_desktop.app.analysis.case.report import write_case
from knn_desktop.app.analysis.case.typed_fields import aimed, make_query
from knn_desktop.app.analysis.case.what_if import Suggestion, suggestions_for
from knn_desktop.app.analysis.case.why import Why, why_of
from knn_desktop.app.analysis.model import Model, with_chances_on, without_prediction
from knn_desktop.app.analysis.profiles import column_record
from knn_desktop.app.analysis.scores.comparing import comparison_listing, importance_listing, pin_of
from knn_desktop.app.analysis.scores.groups import group_scores
from knn_desktop.app.analysis.scores.measuring import measure_model, window_aim
from knn_desktop.app.analysis.scores.predicting import classify_table, held_out_rows, ranked_list
from knn_desktop.app.analysis.summary import step_notes
from knn_desktop.app.project.opening import open_source
from knn_desktop.app.state.document import Document, Pinned, Plan
from knn_desktop.app.state.overrides import Overrides
from knn_desktop.core.holdout import DEFAULT_FOLDS, Holdout
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.settings import DECLARATIONS, Settings
from knn_desktop.data.expressions.editing import steps_from
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.second_file.matching import read_second
from knn_desktop.data.table.steps import Derive
from knn_desktop.util.errors import InputError

Typed = Mapping[str, float | str | None]


class Analysis:
    """A table with a model on it, as `load` returns it. Rows count from 1.

    >>> foods = load("foods.csv", k=3, scaling="none")
    >>> foods.classify({"sweetness": 6, "crunchiness": 4})
    <Answer 'food_type: fruit' from 3 neighbours>
    """

    def __init__(self, document: Document) -> None:
        self._document, self._model = document, Model.of(document)

    @property
    def classifier(self) -> Classifier:
        """The model on arrays, for `evaluate` and `k_curve`, where the target is a class."""
        return self._model.classifier

    @property
    def regressor(self) -> Regressor:
        """The same where the target is a number."""
        if not isinstance(self._model.predictor, Regressor):
            raise InputError("The target is not a number. Name one with estimate=.")
        return self._model.predictor

    @property
    def notes(self) -> list[str]:
        """What was skipped or assumed in reading the file."""
        table = self._model.table
        return [note.text for note in table.notes] + step_notes(table)

    def classify(
        self, values: Typed | None = None, *, row: int | None = None, fill: bool = False
    ) -> Answer:
        """Answer a query, or a row left out of its own vote, or that row changed.

        With `fill`, blanks get the values that are typical of the query's own neighbours.
        """
        self._model.require_target()
        query = make_query(self._model, values or {}, row)
        return answer(self._model, filled(self._model, query) if fill else query)

    def similar(self, values: Typed | None = None, *, row: int | None = None) -> list[Neighbour]:
        """The rows most like a query or a row. It needs no target."""
        return answer(self._similar, make_query(self._similar, values or {}, row)).neighbours

    @cached_property
    def _similar(self) -> Model:
        return Model.of(without_prediction(self._document), self._model)

    def around(self, found: Answer) -> Around | None:
        """The rows near an answer's query, at their true distances from (0, 0), as `spots`."""
        return around_of(found)

    def why(self, found: Answer) -> Why:
        """Each feature's contribution to an answer."""
        return why_of(found)

    def what_if(
        self, found: Answer, *, toward: str | float | None = None, lock: Sequence[str] = ()
    ) -> list[Suggestion]:
        """Up to three smallest changes that get another class, or reach a number."""
        return suggestions_for(replace(found, query=aimed(self._model, found.query, toward, lock)))

    def paste(self, text: str) -> list[Answer]:
        """Answer a few rows as a spreadsheet copies them, with or without their header."""
        return [answer(self._model, query) for query in pasted_queries(self._model, text)]

    def write_case(self, found: Answer, path: str | PathLike[str]) -> None:
        """Write an answer's one-page report, as HTML."""
        write_case(Path(path), found)

    def rank(
        self,
        positive: str,
        path: str | PathLike[str] | None = None,
        *,
        top: int | None = None,
        why: bool = False,
    ) -> list[dict[str, Any]]:
        """The rows of a second file by their chance of a class; by default its own, held out."""
        model = with_chances_on(self._document, self._model)
        if path is None:
            batch = held_out_rows(model, self._document.plan)
        else:
            batch = classify_table(model, read_second(Path(path), model.table))
        ranked = ranked_list(batch, positive, top)
        return ranked.records(ranked.reasons(np.arange(len(ranked))) if why else None)

    def warnings(self, holdout: Holdout = DEFAULT_FOLDS) -> dict[str, str]:
        """The reasons to doubt the held-out score, by their ids."""
        return {one.topic: one.text for one in measure_model(self._model, Plan(holdout)).warnings}

    def scores_by(self, column: str, holdout: Holdout = DEFAULT_FOLDS) -> list[dict[str, Any]]:
        """The held-out scores of each level or range of a column."""
        return group_scores(measure_model(self._model, Plan(holdout)), column).records()

    def importance(self) -> list[dict[str, Any]]:
        """The features, the most important first."""
        return importance_listing(self._model, self._document.plan).records()

    def compare(self, *others: Settings) -> list[dict[str, Any]]:
        """This model's score, then that of each pinned model and of `others`, on the same folds."""
        document, columns = self._document, pin_of(self._document).columns
        pinned = (*document.pinned, *(Pinned(settings, columns) for settings in others))
        return comparison_listing(
            replace(document, pinned=pinned), self._model, window_aim(self._model)
        ).records()

    def profile(self) -> list[dict[str, Any]]:
        """The figures of every column."""
        return [column_record(self._model.table, column) for column in self._model.table.columns]


def load(
    path: str | PathLike[str],
    *,
    target: str | None = None,
    estimate: str | None = None,
    features: Sequence[str] = (),
    ignore: Sequence[str] = (),
    where: str | None = None,
    derive: Mapping[str, str] | None = None,
    drop_copies: bool = False,
    sheet: str | None = None,
    table: str | None = None,
    header_rows: int | None = None,
    blank_in: Mapping[str, str] | None = None,
    **settings: Any,
) -> Analysis:
    """Open a table or a project. The keywords are the command line's, and the fields of `Settings`.

    >>> long = load("iris.csv", where="[petal length (cm)] > 3", auto=True)
    >>> long.classifier.dataset.classes
    ('versicolor', 'virginica')
    """
    if unknown := settings.keys() - DECLARATIONS.keys():
        raise TypeError(f"load() got an unexpected keyword argument {min(unknown)!r}")
    weights = dict(settings.pop("weights", ()))
    derived = (Derive(name, expression) for name, expression in (derive or {}).items())
    steps = steps_from(derived, [where] if where else [], drop_copies)
    overrides = Overrides(
        target, features, ignore, weights=weights, settings=settings, estimate=estimate, steps=steps
    )
    options = ReadOptions(
        sheet=sheet, table=table, header_rows=header_rows, blank_in=tuple((blank_in or {}).items())
    )
    return Analysis(overrides.apply(open_source(Path(path), options).document))
