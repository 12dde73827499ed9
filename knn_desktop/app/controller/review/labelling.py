"""These commands offer the blank rows one at a time, and label them."""

from dataclasses import replace
from functools import partial

import numpy as np

from knn_desktop.app.analysis.labelling.keys import class_keys, is_digit
from knn_desktop.app.analysis.labelling.labels import (
    lacks_true_label,
    unlabelled_rows,
    with_labels,
    without_model_labels,
)
from knn_desktop.app.analysis.labelling.offers import BATCH, SURE, next_rows, sure_labels
from knn_desktop.app.controller.results import wait_for
from knn_desktop.app.controller.review.pages import ReviewPages
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.jobs import Lane
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.app.state.document import Document, Query
from knn_desktop.app.state.tabs import ReviewPage
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.memo import Memo
from knn_desktop.util.text import counted

_PICKS = 3 * BATCH  # The spare ones are offered while the next batch is being picked.


class Labelling:
    """The row on offer is simply the open case, so Undo returns to it along with its blank."""

    def __init__(self, state: WindowState, review: ReviewPages) -> None:
        self._state = state
        self._review = review
        self._blank: Memo[Ints] = Memo()
        self._skipped: set[int] = set()
        self._keys: dict[str, str] = {}
        self._is_due = False  # whether a row is to be offered as soon as some are picked
        self.picks = state.derive("Choosing rows to label", self._request)
        state.watch(lambda: self._subject, self._start_afresh)
        state.watch(lambda: (self._subject, self.is_showing), self._note_showing)
        state.watch(lambda: self._is_due and self.picks.current is not None, self._offer_if_due)

    @property
    def is_showing(self) -> bool:
        return self._review.shows(ReviewPage.LABEL)

    @property
    def _subject(self) -> object:
        """This changes whenever row numbers or classes may have come to mean something else."""
        if not self._state.is_open:
            return None
        table = self._state.document.table
        return self._state.history, table.rows, table.target and table.target.name

    def _start_afresh(self) -> None:
        self._skipped = set()
        self._keys = {}

    def _note_showing(self) -> None:
        self._is_due = self.is_showing and self.row is None

    @property
    def blank(self) -> Ints:
        """Return the rows that are still to be labelled."""
        document = self._state.document
        key = document.table, document.excluded
        return self._blank.get(key, partial(unlabelled_rows, document))

    @property
    def row(self) -> int | None:
        """Return the row that a key would label: the open case, if it lacks a true label."""
        query = self._state.document.query if self._state.model else None
        if query is None or query.row is None or query.changed:
            return None
        return query.row if lacks_true_label(self._state.document, query.row) else None

    @property
    def classes(self) -> tuple[str, ...]:
        target = self._state.document.table.target if self._state.is_open else None
        return target.levels if target else ()

    @property
    def keys(self) -> dict[str, str]:
        """Return each class's key."""
        self._keys = class_keys(self.classes, self._keys)
        return self._keys

    def class_for(self, key: str) -> str | None:
        """Return a key's class. Among digits, one that no row has yet is a class too."""
        if is_digit(key) and all(map(is_digit, self.classes)):
            return key
        return next((name for name, own in self.keys.items() if own == key.lower()), None)

    def _request(self) -> Request[Ints] | None:
        model = self._state.model
        if not (model and self.is_showing):
            return None
        document = self._state.document
        rows = self._without_skipped(self.blank)
        key = self._subject, len(rows) // BATCH, len(self.classes), tuple(model.positions)
        return Request(key, partial(next_rows, document, _PICKS, rows), wait=wait_for(model))

    def _without_skipped(self, rows: Ints) -> Ints:
        return rows[~np.isin(rows, list(self._skipped))]

    def _with_next_row(self, document: Document) -> Document:
        """Open the best of the picks at hand. Skipped rows come round again after all others."""
        blank = unlabelled_rows(document)
        if not len(rows := self._without_skipped(blank)):
            self._skipped = set()
            rows = blank[blank != self.row]
        if not len(rows):
            return document
        picks = rows[:0] if self.picks.value is None else self.picks.value
        row = int(next(iter(picks[np.isin(picks, rows)]), rows[0]))
        query = document.query
        is_own_work = bool(query and (query.fields or query.title))
        return document.with_query(Query(row=row), add=is_own_work)

    def _offer_if_due(self) -> None:
        if self._is_due and self.picks.current is not None:
            self._is_due = False
            if self.row is None:
                self.offer()

    def offer(self) -> None:
        """Open the next row. Like a plain click, this leaves nothing to save."""
        self._state.change(self._with_next_row(self._state.document), is_click=True)

    def skip(self) -> None:
        if self.row is not None:
            self._skipped.add(self.row)
        self.offer()

    def label(self, row: int, text: str) -> None:
        """Give the `row` on offer its true label and open the next one, in one step."""
        if row != self.row or not text.strip():
            return
        state = self._state
        try:
            document = with_labels(state.document, {row: text})
            if lacks_true_label(document, row):
                raise InputError(f"“{text.strip()}” counts as blank, so it cannot be a label.")
        except InputError as error:
            state.notices.report_error(error)
            return
        self._stay()
        state.change(self._with_next_row(document))
        state.notices.confirm(f"Row {row + 1:,}: {text.strip()}")

    def _stay(self) -> None:
        """Keep the page, which was perhaps showing only because most targets were blank."""
        self._state.view = replace(self._state.view, review_page=ReviewPage.LABEL)

    def accept_sure(self) -> None:
        """Let the model label the rows of which it is sure, and mark those labels as its own."""
        state = self._state
        model = state.model
        before = state.document
        history = state.history

        def done(labels: dict[int, str]) -> None:
            if state.history is not history or not state.model:
                return
            if state.document.rows_key != before.rows_key:
                self.accept_sure()
                return
            if not labels:
                state.notices.confirm(f"No blank row has a chance above {SURE:.0%} yet")
                return
            document = with_labels(state.document, labels, by_model=True)
            self._stay()
            state.change(self._with_next_row(document) if self.row in labels else document)
            state.notices.confirm(f"The model labelled {counted(len(labels), 'row')}")

        if model:
            state.run(Lane.LABEL, "Labelling", partial(sure_labels, before, model), done)

    def take_back(self) -> None:
        """Remove the model's own labels."""
        self._state.change(without_model_labels(self._state.document))
