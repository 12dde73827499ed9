"""PEBLS's exemplar weights, which push away the rows that mislead their neighbours."""

from dataclasses import replace
from threading import Lock

import numpy as np

from knn_desktop.core.dataset import Floats, Ints
from knn_desktop.core.model import Model
from knn_desktop.core.progress import Progress
from knn_desktop.core.queries import Queries
from knn_desktop.core.search.engine import Search, plan_searches
from knn_desktop.core.search.neighbours import Neighbours


def exemplar_weights(model: Model, progress: Progress) -> Floats:
    """(1 + uses) / (1 + correct uses) for every row of the dataset, from a model without them."""
    queries = Queries.from_rows(model.dataset, model.training.rows, left_out=True)
    uses = np.ones((2, len(model.dataset.labels)))
    for search in plan_searches(model, replace(queries, unlearned=False), 1, progress):
        uses[:, model.training.rows] += _count_uses(model, search)
    weights: Floats = uses[0] / uses[1]
    return weights


def _count_uses(model: Model, search: Search) -> Floats:
    """Each training row's uses and correct uses by the search's queries: (2, training rows)."""
    rows, labels = model.training.rows, model.dataset.labels
    # Duplicates are found as one, so their uses gather on the row that stands for them all.
    gathered = np.zeros((2, len(labels)))
    own_uses = np.zeros(len(labels))
    lock = Lock()

    def count(positions: Ints, neighbours: Neighbours) -> None:
        query, column = np.nonzero(neighbours.counts)
        user, used = rows[positions[query]], neighbours.rows[query, column]
        with lock:
            np.add.at(gathered[0], used, 1)
            np.add.at(gathered[1], used[labels[user] == labels[used]], 1)
            own_uses[user[search.store.standing_for(user) == used]] = 1

    search.run(count)
    return gathered[:, search.store.standing_for(rows)] - own_uses[rows]
