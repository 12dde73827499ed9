"""These results tell the Predictions tab which rows are answered, in what order, and why."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from knn_desktop.app.analysis.case.pasting import pasted_rows
from knn_desktop.app.analysis.case.why import Reason
from knn_desktop.app.analysis.model import Model, with_chances_on
from knn_desktop.app.analysis.scores.batch import FIRST_EXPLAINED, Batch
from knn_desktop.app.analysis.scores.measuring import positive_class
from knn_desktop.app.analysis.scores.predicting import (
    blank_rows,
    classify_blank_rows,
    classify_table,
    held_out_rows,
    ranked_list,
)
from knn_desktop.app.controller.results import QUICK_WAIT, derive_from_model
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.jobs import Lane, publish_draft
from knn_desktop.app.runtime.reactive import Request, Result
from knn_desktop.app.state.document import Query, SecondFile
from knn_desktop.app.state.tabs import EvaluationPage, Tab
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.second_file.matching import read_second
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import tracked

# Reasons are shown at these counts. The steps grow, since each has to fit the folds' models again.
_EXPLAINED_SO_FAR = [25, 75, 200]


class PredictionResults:
    def __init__(self, state: WindowState) -> None:
        self._state = state

    @property
    def second(self) -> SecondFile | None:
        """Return the file whose rows are answered, or None for the open table's own rows."""
        state = self._state
        return state.document.second if state.is_open and not state.view.ranks_own else None

    def holds_out(self, model: Model) -> bool:
        """Return whether the whole open table is answered, and not a file or the blank rows."""
        return self._state.view.ranks_own or not (self.second or len(blank_rows(model)))

    def positive(self, model: Model) -> str | None:
        """Return the class by whose chance the rows are ranked, or None if they are not."""
        chosen = self._state.view.positive
        is_asked = model.predictor.settings.has_rule or chosen in model.dataset.classes
        is_ranked = model.dataset.classes and (is_asked or self.holds_out(model))
        return positive_class(model, chosen) if is_ranked else None

    @property
    def _decides_on_file(self) -> bool:
        view = self._state.view
        is_deciding = view.tab is Tab.EVALUATION and view.evaluation_page is EvaluationPage.DECIDE
        model = self._state.model
        return bool(is_deciding and self.second and model and model.dataset.classes)

    @cached_property
    def batch(self) -> Result[Batch]:
        def request(model: Model) -> Request[Batch] | None:
            document = self._state.document
            if self._state.view.tab is not Tab.PREDICTIONS and not self._decides_on_file:
                return None
            if self.holds_out(model):
                return Request((model, document.plan), partial(held_out_rows, model, document.plan))
            needs_chances = model.has_chances or self.positive(model)
            asked = with_chances_on(document, model) if needs_chances else model
            key = model, asked is model
            if second := self.second:
                work = partial(classify_table, asked, second.table, second.mapping)
                return Request((key, second), work)
            return Request(key, partial(classify_blank_rows, asked))

        return derive_from_model(self._state, "Answering the rows", request)

    @cached_property
    def listed(self) -> Result[Batch]:
        """Choose the rows that are listed and exported, and put them in order."""

        def request(model: Model) -> Request[Batch] | None:
            view = self._state.view
            if view.tab is not Tab.PREDICTIONS or (batch := self.batch.current) is None:
                return None
            positive = self.positive(model)

            def work() -> Batch:
                if positive is None:
                    return batch
                return ranked_list(batch, positive, view.top, view.only_flagged)

            return Request((batch, positive, view.top, view.only_flagged), work, wait=QUICK_WAIT)

        return derive_from_model(self._state, "Ranking the rows", request)

    @cached_property
    def decided(self) -> Result[Batch]:
        """Choose the second file's rows that Decide speaks of: the top or the flagged ones."""

        def request(model: Model) -> Request[Batch] | None:
            if not self._decides_on_file or (batch := self.batch.current) is None:
                return None
            top = self._state.view.top
            positive = positive_class(model, self._state.view.positive)
            work = partial(ranked_list, batch, positive, top, only_flagged=top is None)
            return Request((batch, positive, top), work, wait=QUICK_WAIT)

        return derive_from_model(self._state, "Ranking the rows", request)

    @property
    def shown(self) -> Batch | None:
        """Return the latest list, if its tab is showing and undo has not taken its file away."""
        state = self._state
        batch = self.listed.value
        if not (batch and state.model and state.view.tab is Tab.PREDICTIONS) or self.batch.error:
            return None
        return batch if self.is_of_source(batch) else None

    def is_of_source(self, batch: Batch) -> bool:
        """Return whether a list, which may be outdated, is of the rows that are now chosen."""
        if second := self.second:
            return bool(batch.match) and batch.table.columns[0] is second.table.columns[0]
        return not batch.match and batch.table.rows == self._state.document.table.rows

    @property
    def on_plot(self) -> Batch | None:
        """Return the list that is shown, unless its rows are the plot's own."""
        batch = self.shown
        return batch if batch and batch.plan is None else None

    @cached_property
    def reasons(self) -> Result[tuple[Batch, list[tuple[Reason, ...]]]]:
        """Find the reasons for the first rows of the list. They appear a few at a time."""

        def request(model: Model) -> Request[tuple[Batch, list[tuple[Reason, ...]]]] | None:
            if (batch := self.listed.current) is None or not has_reasons(batch):
                return None

            def work() -> tuple[Batch, list[tuple[Reason, ...]]]:
                found: list[tuple[Reason, ...]] = []
                positions = np.arange(min(len(batch), FIRST_EXPLAINED))
                parts = [part for part in np.split(positions, _EXPLAINED_SO_FAR) if len(part)]
                for part in tracked(parts):
                    found = found + batch.reasons(part)
                    publish_draft((batch, found))
                return batch, found

            return Request(batch, work, delay=0.1)

        return derive_from_model(self._state, "Finding the reasons", request)

    def classify(self, second: SecondFile | None) -> None:
        """Answer the rows of a second file, or with None, the rows whose target is blank."""
        state = self._state
        self.listed.clear()
        view = replace(state.view, tab=Tab.PREDICTIONS, ranks_own=False, shows_drift=False)
        state.view = replace(view, top=None, only_flagged=False)  # New rows are listed in full.
        state.change(replace(state.document, second=second))

    def choose_top(self, top: int | None) -> None:
        """Cut the ranked list to its first rows, or with None, to the flagged ones."""
        state = self._state
        if state.model:
            positive = positive_class(state.model, state.view.positive)
            state.show(positive=positive, top=top, only_flagged=top is None)

    def list_decided(self, top: int | None) -> None:
        """List the rows that Decide speaks of. It never turns from a file to the table's own."""
        self.choose_top(top)
        self._state.show(tab=Tab.PREDICTIONS, ranks_own=self.second is None, shows_drift=False)

    def paste_rows(self, text: str) -> None:
        """Make a few pasted rows into queries, or show many in the Predictions tab."""
        state = self._state
        model = self._state.model

        def use(pasted: tuple[SecondFile, list[Query]]) -> None:
            second, queries = pasted
            document = state.document
            if not queries:
                self.classify(second)
                return
            for query in queries:
                document = document.with_query(query, add=True)
            state.change(replace(document, active=len(document.queries) - len(queries)))

        if model is None:
            state.notices.report_error(InputError(state.problem))
        else:
            state.run(Lane.PASTE, "Reading the rows", partial(pasted_rows, model, text), use)

    def classify_file(self, path: Path, sheet: str | None = None) -> None:
        self._read(path, sheet, lambda table: self.classify(SecondFile(path.absolute(), table)))

    def test_on_file(self, path: Path, sheet: str | None = None) -> None:
        def use(table: Table) -> None:
            document = self._state.document
            plan = replace(document.plan, test=table, test_source=path.absolute())
            self._state.change(replace(document, plan=plan))

        self._read(path, sheet, use)

    def _read(self, path: Path, sheet: str | None, use: Callable[[Table], None]) -> None:
        state = self._state
        work = partial(read_second, path, state.document.table, ReadOptions(sheet=sheet))
        state.run(Lane.LOAD, f"Reading {path.name}", work, use)


def has_reasons(batch: Batch) -> bool:
    """Return whether a list comes with reasons, which only a ranked one does."""
    return batch.positive is not None and not batch.model.predictor.settings.rote
