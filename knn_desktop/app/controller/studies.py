"""The longer analyses. Each follows the document while its tab is showing."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from knn_desktop.app.analysis.listings import Listing, listing_for
from knn_desktop.app.analysis.measuring import Measurement, measure_model, tune_all, tune_k
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.pasting import pasted_rows
from knn_desktop.app.analysis.predicting import Batch, classify_blank_rows, classify_table
from knn_desktop.app.controller.results import derive_from_model, key_for_any_k
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.reactive import Request, Result
from knn_desktop.app.state.document import Query, SecondFile
from knn_desktop.app.state.tabs import Tab
from knn_desktop.core.evaluate.tuning import Candidate, KCurve
from knn_desktop.core.explain.review import Suspects, find_suspects
from knn_desktop.core.settings import DECLARATIONS
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.second_file.matching import read_second
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError

T = TypeVar("T")
_SEARCHED = "k", "distance", "scaling", "votes"


class Studies:
    def __init__(self, state: WindowState) -> None:
        self._state = state
        self._searched: object = None
        self._k_beyond_curve = 0
        state.watch(lambda: state.history, self._forget)

    def _forget(self) -> None:
        self._searched = None
        self._state.refresh()

    def _in_tab(
        self, tab: Tab, label: str, request: Callable[[Model], Request[T] | None]
    ) -> Result[T]:
        state = self._state
        return derive_from_model(
            state, tab, label, lambda model: request(model) if state.view.tab is tab else None
        )

    @cached_property
    def evaluation(self) -> Result[Measurement]:
        def request(model: Model) -> Request[Measurement]:
            plan = self._state.document.plan
            return Request((model, plan), partial(measure_model, model, plan))

        return self._in_tab(Tab.EVALUATION, "Evaluating", request)

    @cached_property
    def curve(self) -> Result[KCurve]:
        def request(model: Model) -> Request[KCurve]:
            plan, balanced = self._state.document.plan, self._state.view.balanced
            if result.value and model.classifier.k > len(result.value.ks):
                self._k_beyond_curve = (
                    model.classifier.k
                )  # changes the key, so the curve is extended
            settings = key_for_any_k(model.classifier.settings)
            key = model.dataset, settings, plan, balanced, self._k_beyond_curve
            return Request(key, partial(tune_k, model, plan, balanced, None))

        result = self._in_tab(Tab.BEST_K, "Trying every k", request)
        return result

    def _search_inputs(self, model: Model) -> object:
        """All that the search depends on, which leaves out the settings that it varies."""
        settings = model.classifier.settings
        fixed = [getattr(settings, name) for name in DECLARATIONS if name not in _SEARCHED]
        return model.dataset, fixed, self._state.document.plan, self._state.view.balanced

    @cached_property
    def candidates(self) -> Result[list[Candidate]]:
        def request(model: Model) -> Request[list[Candidate]] | None:
            if (key := self._search_inputs(model)) != self._searched:
                return None
            plan, balanced = self._state.document.plan, self._state.view.balanced
            return Request(key, partial(tune_all, model, plan, balanced, None))

        return derive_from_model(self._state, "search", "Searching the settings", request)

    def search_settings(self) -> None:
        if model := self._state.model:
            self._searched = self._search_inputs(model)
            self._state.show(tab=Tab.BEST_K)
            if self.candidates.cancelled:
                self.candidates.retry()

    @cached_property
    def batch(self) -> Result[Batch]:
        def request(model: Model) -> Request[Batch] | None:
            if second := self._state.document.second:
                work = partial(classify_table, model, second.table, second.mapping)
                return Request((model, second), work)
            target = model.table.target
            return (
                Request(model, partial(classify_blank_rows, model))
                if target and target.blanks
                else None
            )

        return self._in_tab(Tab.PREDICTIONS, "Classifying", request)

    @property
    def shown_batch(self) -> Batch | None:
        """The latest batch, if its tab is showing and undo has not taken its file away."""
        state = self._state
        if not (
            state.is_open and state.view.tab is Tab.PREDICTIONS and (batch := self.batch.value)
        ):
            return None
        return batch if self._is_of_document(batch) else None

    def _is_of_document(self, batch: Batch) -> bool:
        if second := self._state.document.second:
            return batch.table is second.table
        target = self._state.document.table.target
        return batch.table is batch.model.table and bool(target and target.blanks)

    @cached_property
    def suspects(self) -> Result[tuple[Model, Suspects]]:
        def request(model: Model) -> Request[tuple[Model, Suspects]]:
            return Request(model, lambda job: (model, find_suspects(model.classifier, job)))

        return self._in_tab(Tab.REVIEW, "Reviewing the labels", request)

    def listing(self, tab: Tab) -> Result[Listing]:
        """A new result, for a tab that declares a listing."""

        def request(model: Model) -> Request[Listing]:
            return Request(model, partial(listing_for, tab, model))

        return self._in_tab(tab, f"Working on {tab.caption}", request)

    def classify(self, second: SecondFile | None) -> None:
        """Answer the rows of a second file, or with None, the rows whose class is blank."""
        state = self._state
        self.batch.clear()
        state.view = replace(state.view, tab=Tab.PREDICTIONS)
        state.change(replace(state.document, second=second))

    def paste_rows(self, text: str) -> None:
        """A few rows become queries, and many fill the Predictions tab."""
        state, model = self._state, self._state.model

        def use(pasted: tuple[SecondFile, list[Query]]) -> None:
            (second, queries), document = pasted, state.document
            if not queries:
                self.classify(second)
                return
            for query in queries:
                document = document.with_query(query, add=True)
            state.change(replace(document, active=len(document.queries) - len(queries)))

        if model is None:
            state.notices.report_error(InputError(state.problem))
        else:
            state.run("paste", "Reading the rows", partial(pasted_rows, model, text), use)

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
        state.run("load", f"Reading {path.name}", work, use)
