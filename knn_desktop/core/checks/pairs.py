"""The closest pairs of rows. Exact copies make one pile, which is paired as a single row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn_desktop.core.checks.candidates import (
    nearest_pairs,
    pairs_apart_in_one_cell,
    row_keys,
    similarly_spelled_pairs,
)
from knn_desktop.core.checks.gaps import ColumnGaps, pair_distances
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import step

MOST_PAIRED_WHOLLY = 500  # piles, of which every pair is measured
MOST_PAIRS = 100_000


@dataclass(frozen=True, eq=False)
class ClosePiles:
    """A pile is known by its first row. One with several rows is also paired with itself."""

    piles: Ints  # (n,) each row's pile
    pairs: Ints  # (P, 2) the closest first
    distances: Floats  # (P,)


def close_piles(columns: Sequence[ColumnGaps]) -> ClosePiles:
    count = len(columns[0].values)
    _, firsts, own, sizes = np.unique(
        row_keys(columns, np.arange(count)),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    rows = np.sort(firsts)
    with step(0, 2):
        near = rows[_proposed(columns, rows)]
    with step(1, 2):
        pairs = np.hstack([np.tile(np.sort(firsts[sizes > 1]), (2, 1)), near])
        distances = pair_distances(columns, *pairs)
    closest = np.argsort(distances.round(12), kind="stable")
    closest = closest[: MOST_PAIRS + np.count_nonzero(sizes > 1)]
    return ClosePiles(firsts[own], pairs.T[closest], distances[closest])


def _proposed(columns: Sequence[ColumnGaps], rows: Ints) -> Ints:
    """Return distinct pairs (2, P) of places among `rows`, in order."""
    count = len(rows)
    if count <= MOST_PAIRED_WHOLLY:
        return np.array(np.triu_indices(count, 1))
    searches = nearest_pairs, pairs_apart_in_one_cell, similarly_spelled_pairs
    found = [
        pairs.min(axis=0) * count + pairs.max(axis=0)
        for search in searches
        for pairs in search(columns, rows)
    ]
    codes = np.sort(np.concatenate(found))
    first, second = np.divmod(codes[np.diff(codes, prepend=-1) > 0], count)
    return np.array([first, second])[:, first != second]
