"""Three cheap searches propose the pairs that are worth measuring exactly.

Each yields arrays (2, P) of places among the `rows` that it is given.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from knn_desktop.core.checks.gaps import ColumnGaps, NameGaps, SpellingGaps
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.metric.training import Training
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Scaling, Settings
from knn_desktop.util.arrays import Ints, Keys
from knn_desktop.util.progress import checkpoint

_NEAREST = 5  # with the row itself
_WINDOW = 2  # Each row of a sorted order is paired with this many after it.
_ROUNDS = 12
_HASHES_IN_A_ROUND = 4
_LONGEST_NAME = 60  # characters; min-hashes do not miss a slip in a longer text


def cell_keys(columns: Sequence[ColumnGaps], rows: Ints) -> Iterator[Keys]:
    """Yield a random key for each column's values. Their sum is equal only for equal rows."""
    random = np.random.default_rng(0)
    for column in columns:
        checkpoint()
        distinct, places = np.unique(column.values[rows], return_inverse=True)
        yield random.integers(2**64, size=len(distinct), dtype=np.uint64)[places]


def row_keys(columns: Sequence[ColumnGaps], rows: Ints) -> Keys:
    return sum(cell_keys(columns, rows), np.zeros(len(rows), np.uint64))


def nearest_pairs(columns: Sequence[ColumnGaps], rows: Ints) -> list[Ints]:
    """Pair each row with its nearest by numbers, categories and pictures."""
    searched = filter(None, (column.searched() for column in columns))
    features = tuple(replace(one, values=one.values[rows]) for one in searched)
    if not features:
        return []
    dataset = Dataset(features, None)
    everyone = np.arange(len(rows))
    metric = FittedMetric(Training(dataset, everyone), Settings(scaling=Scaling.NONE))
    pairs: list[Ints] = []

    def keep(places: Ints, found: Neighbours) -> None:
        queries, ranks = np.nonzero(found.counts[:, :_NEAREST])
        pairs.append(np.array([places[queries], found.rows[queries, ranks]]))

    index = NeighbourIndex(metric, [np.zeros(len(rows))])
    index.search(Queries.from_rows(dataset, everyone), _NEAREST, keep)
    return pairs


def pairs_apart_in_one_cell(columns: Sequence[ColumnGaps], rows: Ints) -> Iterator[Ints]:
    """Pair rows that are equal in all columns but one, however far apart they are in that."""
    whole = row_keys(columns, rows)
    for column, own in zip(columns, cell_keys(columns, rows), strict=True):
        rest = whole - own
        _, groups, sizes = np.unique(rest, return_inverse=True, return_counts=True)
        places = np.flatnonzero(sizes[groups] > 1)
        places = places[np.argsort(column.values[rows[places]], kind="stable")]
        yield from _with_equal_keys(places, groups[places])
        if isinstance(column, SpellingGaps):
            places = places[~np.isnan(column.values[rows[places]])]
            levels = column.values[rows[places]].astype(np.intp)
            texts = [column.pieces.texts[level] for level in levels.tolist()]
            yield from _one_slip_apart(places, groups[places], texts)


def _one_slip_apart(places: Ints, groups: Ints, texts: list[str]) -> Iterator[Ints]:
    """Texts that differ by one slip are equal once each has lost at most one character."""
    keys: list[int] = []
    counts = []
    for group, text in zip(groups.tolist(), texts, strict=True):
        checkpoint()
        cuts = range(len(text) if len(text) <= _LONGEST_NAME else 0)
        variants = {text, *(text[:at] + text[at + 1 :] for at in cuts)}
        keys += [hash((group, variant)) for variant in variants]
        counts.append(len(variants))
    if keys:
        yield from _with_equal_keys(places.repeat(counts), np.array(keys))


def _with_equal_keys(places: Ints, keys: Ints) -> Iterator[Ints]:
    order = np.argsort(keys, kind="stable")
    places = places[order]
    keys = keys[order]
    for step in range(1, _WINDOW + 1):
        firsts = np.flatnonzero(keys[:-step] == keys[step:])
        yield np.array([places[firsts], places[firsts + step]])


def similarly_spelled_pairs(columns: Sequence[ColumnGaps], rows: Ints) -> Iterator[Ints]:
    """Sort the rows by min-hashes of their texts, several times, and pair those that meet."""
    names = [column for column in columns if isinstance(column, NameGaps)]
    random = np.random.default_rng(0)

    def min_hashes(column: NameGaps) -> Ints:
        levels = np.fmax(column.values[rows], -1).astype(np.intp)
        return np.append(column.pieces.min_hashes(random), 2**32)[levels]

    for turn in range(_ROUNDS if names else 0):
        checkpoint()
        keys = [np.min([*map(min_hashes, names)], axis=0) for _ in range(_HASHES_IN_A_ROUND)]
        # Namesakes are sorted by another column in each round.
        order = np.lexsort([columns[turn % len(columns)].values[rows], *keys])
        for step in range(1, _WINDOW + 1):
            yield np.array([order[:-step], order[step:]])
