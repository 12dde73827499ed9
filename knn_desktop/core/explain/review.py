"""Finds the training rows whose class may be wrong."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import Progress, no_progress


@dataclass(frozen=True, eq=False)
class Suspects:
    rows: Ints  # (n,) most suspect first
    suggested: Ints  # (n,) the class that each row's neighbours give it
    suggested_shares: Floats  # (n,)
    own_shares: Floats  # (n,) of the class that the row has


def find_suspects(classifier: Classifier, progress: Progress = no_progress) -> Suspects:
    """The rows that their own neighbours outvote: by the widest margin, then from nearest."""
    rows = classifier.training_rows
    answers = classifier.answer(
        Queries.from_rows(classifier.dataset, rows, left_out=True), progress
    )
    own = classifier.dataset.labels[rows]
    outvoted = np.flatnonzero((answers.labels != own) & (answers.labels != UNANSWERED))
    suggested = answers.labels[outvoted]
    theirs, mine = answers.shares[outvoted, suggested], answers.shares[outvoted, own[outvoted]]
    order = np.lexsort((answers.reach[outvoted], np.round(mine - theirs, 12)))
    return Suspects(rows[outvoted][order], suggested[order], theirs[order], mine[order])
