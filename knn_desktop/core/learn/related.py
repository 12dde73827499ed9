"""Finds which rows belong together, by looking at who their nearest neighbours are."""

from dataclasses import replace

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.learn import information
from knn_desktop.core.learn.copies import copy_groups, unexplained_copies
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.metric.training import Training
from knn_desktop.core.relations import INDEPENDENT, Clues, HeldOutBy, Relation
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Distance, Settings, in_effect
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.memo import Memo
from knn_desktop.util.sampling import sample

_SAMPLE_ROWS = 500
_LEAST_SHARE = 0.2  # of the rows, whose nearest neighbour is in their own group
_TIMES_LUCK = 3
_SURE_SHARE = 0.5  # of the way from luck to all rows, where luck alone gives very many
_FEWEST_GROUPS = 3
_FEWEST_IN_TIME = 60  # rows; half of fewer are too few to test


class RelationFinder:
    """Finds a dataset's relation when it is first asked, for all the folds of that dataset."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._found: Memo[Relation] = Memo()

    def __call__(self) -> Relation:
        return self._found.get(None, lambda: find_relation(self._dataset))


def find_relation(dataset: Dataset) -> Relation:
    """Return the relation by which rows are held out: groups, or else time, or else copies."""
    clues = dataset.relation
    if isinstance(clues, Relation):
        return clues
    if dataset.target is None:
        return INDEPENDENT
    has_copies = clues.keeps_copies or unexplained_copies(dataset) > 0
    copies = copy_groups(dataset) if has_copies else None
    candidates = _candidates(dataset, clues, copies)
    if not clues.is_certain:
        candidates = _borne_out(dataset, candidates)
    if candidates:
        return candidates[0]
    return INDEPENDENT if copies is None else Relation(HeldOutBy.COPIES, copies)


def _candidates(dataset: Dataset, clues: Clues, copies: Ints | None) -> list[Relation]:
    """Return the relation that each clue stands for, in which copies stay together as well."""
    rows = dataset.labelled_rows()
    found = []
    for name, values in clues.groups:
        relation = Relation.of_groups(values, name)
        assert relation.groups is not None
        if copies is not None:
            relation = replace(relation, groups=_joined(relation.groups, copies))
        found.append(relation)
    enough = max(_FEWEST_IN_TIME, len(rows) / 2)
    for name, times in clues.times:
        if clues.is_certain or np.count_nonzero(~np.isnan(times[rows])) >= enough:
            shared = times if copies is None else _earliest(times, copies)
            found.append(Relation.of_times(shared, rows, name))
    return found


def _joined(groups: Ints, copies: Ints) -> Ints:
    """Return the groups, with any two joined that hold copies of one row."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = 2 * len(groups)
    links = coo_array(
        (np.ones(len(groups), np.bool_), (groups, len(groups) + copies)), (size, size)
    )
    return np.asarray(connected_components(links, directed=False)[1][groups], np.intp)


def _earliest(times: Floats, copies: Ints) -> Floats:
    """Give every copy of a row the time of the first."""
    first = np.full(len(times), np.nan)
    np.fmin.at(first, copies, times)
    return first[copies]


def _borne_out(dataset: Dataset, candidates: list[Relation]) -> list[Relation]:
    """Keep the candidates whose groups hold their rows' neighbours, the widest groups first."""
    rows = dataset.labelled_rows()
    luck = {one: share for one in candidates if (share := _share_by_luck(one, rows))}
    if not luck:
        return []
    training = Training(dataset, rows)
    shares = np.zeros(len(luck))
    for settings in _distances(dataset, rows):
        shares = np.maximum(shares, _shares_at_home(FittedMetric(training, settings), list(luck)))
    kept = [one for one, share in zip(luck, shares, strict=True) if share >= _needed(luck[one])]
    groups = [one for one in kept if one.kind is HeldOutBy.GROUP]
    times = [one for one in kept if one.kind is HeldOutBy.TIME]
    return sorted(groups, key=lambda one: -luck[one]) + times


def _needed(by_luck: float) -> float:
    """Return the share of rows whose nearest neighbour must be in their own group."""
    beyond_luck = min(_TIMES_LUCK * by_luck, by_luck + _SURE_SHARE * (1 - by_luck))
    return max(_LEAST_SHARE, beyond_luck)


def _share_by_luck(relation: Relation, rows: Ints) -> float:
    """Return how often two random rows share a group, or 0 if there are too few groups to test."""
    assert relation.groups is not None
    sizes = np.bincount(relation.groups[rows]).astype(np.float64)
    if np.count_nonzero(sizes) < _FEWEST_GROUPS:
        return 0
    return float(sizes @ (sizes - 1)) / (len(rows) * (len(rows) - 1))


def _distances(dataset: Dataset, rows: Ints) -> list[Settings]:
    """Return the textbook's distance, and one that leans on the features that a learner would."""
    said = information.information(dataset, sample(rows, information.MOST_ROWS))
    names = (feature.name for feature in dataset.features)
    weights = dict(zip(names, (said / (said.max() or 1) + 0.01).tolist(), strict=True))
    return [
        in_effect(Settings()),
        in_effect(Settings(distance=Distance.MANHATTAN, weights=weights)),
    ]


def _shares_at_home(metric: FittedMetric, relations: list[Relation]) -> Floats:
    """Return how often a row's nearest neighbour is in its own group, under each relation."""
    rows = sample(metric.training.rows, _SAMPLE_ROWS)
    at_home = np.zeros((len(relations), len(rows)))

    def record(positions: Ints, nearest: Neighbours) -> None:
        tied = np.maximum(nearest.counts.sum(axis=1), 1)
        for shares, relation in zip(at_home, relations, strict=True):
            assert relation.groups is not None
            same = relation.groups[nearest.rows] == relation.groups[rows[positions], None]
            shares[positions] = (same * nearest.counts).sum(axis=1) / tied

    queries = Queries.from_rows(metric.dataset, rows, left_out=True, unlearned=False)
    NeighbourIndex(metric).search(queries, 1, record)
    return np.asarray(at_home.mean(axis=1))
