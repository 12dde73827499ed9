"""The near-duplicates of a table, less the pairs that the user has settled."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice

import numpy as np

from knn_desktop.app.analysis.case.words import MarkedText
from knn_desktop.app.analysis.checks.columns import gaps_of, telling_columns
from knn_desktop.app.analysis.checks.odd_rows import check_top
from knn_desktop.app.state.document import Document
from knn_desktop.core.checks.pairs import ClosePiles, close_piles
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError

_MOST_MARKED = 2_000  # characters
_LEAST_ALIKE = 0.6  # Texts with less in common are not marked character by character.


@dataclass(frozen=True)
class ClosePair:
    rows: list[int]  # two, from 1
    distance: float
    differences: dict[str, list[str]]  # the two cells of each column in which they differ
    copies: list[int]  # any further rows that equal both


@dataclass(frozen=True, eq=False)
class PairSearch:
    """The search takes in excluded rows too, so that settling a pair need not repeat it."""

    table: Table
    columns: list[Column]
    values: list[Floats]  # of each column, at `rows`; equal for cells that are the same
    rows: Ints
    found: ClosePiles

    @staticmethod
    def of(table: Table) -> "PairSearch":
        rows = table.kept_rows()
        if len(rows) < 2:
            raise InputError("It takes at least two rows in use to find a duplicate.")
        columns = telling_columns(table)
        if not columns:
            raise InputError(f"{table.name} has nothing but ids to compare its rows by.")
        gaps = [gaps_of(column, rows) for column in columns]
        return PairSearch(table, columns, [one.values for one in gaps], rows, close_piles(gaps))


@dataclass(frozen=True, eq=False)
class ClosePairs:
    search: PairSearch
    pairs: list[ClosePair]
    copies: int  # how many rows in use repeat an earlier one exactly

    @property
    def summary(self) -> str:
        if not self.pairs:
            return "No pair of rows is left to check."
        copies = f"{self.copies:,} exact copies" if self.copies > 1 else "1 exact copy"
        return f"{copies if self.copies else 'No exact copies'}. The closest pairs come first."


def find_duplicates(document: Document, top: int, near_only: bool = False) -> ClosePairs:
    check_top(top)
    return open_pairs(PairSearch.of(document.table), document, top, near_only)


def open_pairs(search: PairSearch, document: Document, top: int, near_only: bool) -> ClosePairs:
    """Return the `top` closest pairs of which neither is excluded, and both are not yet kept."""
    found = search.found
    live = np.flatnonzero(~np.isin(search.rows, list(document.excluded)))
    members = live[np.argsort(found.piles[live], kind="stable")]  # pile by pile
    sizes = np.bincount(found.piles[live], minlength=len(search.rows))
    starts = sizes.cumsum() - sizes
    is_pile = found.pairs[:, 0] == found.pairs[:, 1]
    is_open = (sizes[found.pairs].min(axis=1) > is_pile) & ~(is_pile & near_only)

    def pairs() -> Iterator[ClosePair]:
        for at in np.flatnonzero(is_open):
            first, second = found.pairs[at]
            if is_pile[at]:
                places = members[starts[first] : starts[first] + sizes[first]]
            else:
                places = np.sort(members[starts[[first, second]]])
            rows = search.rows[places]
            if (rows[0], rows[1]) not in document.kept_pairs:
                numbers = (rows + 1).tolist()
                differences = _differences(search, places[:2])
                yield ClosePair(numbers[:2], float(found.distances[at]), differences, numbers[2:])

    return ClosePairs(search, list(islice(pairs(), top)), len(live) - int(np.count_nonzero(sizes)))


def _differences(search: PairSearch, places: Ints) -> dict[str, list[str]]:
    first, second = np.array([values[places] for values in search.values]).T
    differ = (first != second) & ~(np.isnan(first) & np.isnan(second))
    rows = search.rows[places].tolist()
    columns = (search.columns[at] for at in np.flatnonzero(differ))
    return {column.name: [column.text(row) for row in rows] for column in columns}


def marked_slips(first: str, second: str) -> tuple[MarkedText, MarkedText]:
    """Mark the characters in which two similar texts differ. Unrelated texts get no marks."""
    first = first[:_MOST_MARKED]
    second = second[:_MOST_MARKED]
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
    if matcher.ratio() < _LEAST_ALIKE:
        changes = []
    return (
        MarkedText(first, tuple((start, end) for _, start, end, _, _ in changes if start < end)),
        MarkedText(second, tuple((start, end) for _, _, _, start, end in changes if start < end)),
    )
