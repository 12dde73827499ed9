"""The odd rows and the near-duplicates follow the table while their page is showing."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from knn_desktop.app.analysis.checks.duplicates import ClosePair, ClosePairs, PairSearch, open_pairs
from knn_desktop.app.analysis.checks.odd_rows import OddRows, find_odd_rows
from knn_desktop.app.controller.results import QUICK_WAIT
from knn_desktop.app.controller.review.pages import ReviewPages
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.app.state.tabs import ReviewPage

LISTED_ROWS = 100
LIT_ROWS = 10
LISTED_PAIRS = 500


class Checks:
    def __init__(self, state: WindowState, review: ReviewPages) -> None:
        self._state = state
        self._review = review
        self.odd = state.derive("Finding odd rows", self._odd_request)
        self.search = state.derive("Finding near-duplicates", self._search_request)
        self.pairs = state.derive("Listing the pairs", self._pairs_request)

    def _odd_request(self) -> Request[OddRows] | None:
        if not self._review.shows(ReviewPage.ODD):
            return None
        document = self._state.document
        key = document.table, document.excluded, document.settings.weights
        return Request(key, partial(find_odd_rows, document, LISTED_ROWS))

    @property
    def lit_rows(self) -> list[int]:
        """Return the oddest rows, which the plot marks while their list is showing."""
        found = self.odd.current
        return [one.row - 1 for one in found.rows[:LIT_ROWS]] if found else []

    def _search_request(self) -> Request[PairSearch] | None:
        if not self._review.shows(ReviewPage.DUPLICATES):
            return None
        table = self._state.document.table
        return Request(table, partial(PairSearch.of, table))

    def _pairs_request(self) -> Request[ClosePairs] | None:
        if (search := self.search.current) is None:
            return None
        document = self._state.document
        near_only = self._state.view.near_only
        key = search, document.excluded, document.kept_pairs, near_only
        work = partial(open_pairs, search, document, LISTED_PAIRS, near_only)
        return Request(key, work, wait=QUICK_WAIT)

    def keep_one(self, choices: Iterable[tuple[ClosePair, int]]) -> None:
        """Keep one side, 0 or 1, of each pair. The other, with any further copies, is excluded."""
        document = self._state.document
        excluded = set(document.excluded)
        for pair, side in choices:
            # A pair that has just lost a row to a closer one is settled already.
            if excluded.isdisjoint(row - 1 for row in pair.rows):
                excluded.update(row - 1 for row in (pair.rows[1 - side], *pair.copies))
        self._state.change(replace(document, excluded=frozenset(excluded)))

    def keep_both(self, pairs: Iterable[ClosePair]) -> None:
        document = self._state.document
        kept = {(pair.rows[0] - 1, pair.rows[1] - 1) for pair in pairs}
        self._state.change(replace(document, kept_pairs=document.kept_pairs | kept))

    def reopen_pairs(self) -> None:
        """List again the pairs of which both rows were kept."""
        self._state.change(replace(self._state.document, kept_pairs=frozenset()))
