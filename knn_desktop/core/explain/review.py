"""The training rows whose class or number may be wrong."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.util.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Suspects:
    rows: Ints  # (n,) most suspect first
    suggested: Ints  # (n,) the class that each row's neighbours give it
    suggested_shares: Floats  # (n,)


def find_suspects(classifier: Classifier) -> Suspects:
    """Find the rows that their own neighbours outvote: by the widest margin, then nearest first."""
    rows = classifier.training_rows
    queries = Queries.from_rows(classifier.dataset, rows, left_out=True)
    answers = classifier.without_rule(chances=False).answer(queries)
    own = classifier.dataset.labels[rows]
    outvoted = np.flatnonzero((answers.labels != own) & (answers.labels != UNANSWERED))
    suggested = answers.labels[outvoted]
    suggested_shares = answers.shares[outvoted, suggested]
    margins = suggested_shares - answers.shares[outvoted, own[outvoted]]
    order = np.lexsort((answers.reach[outvoted], -np.round(margins, 12)))
    return Suspects(rows[outvoted][order], suggested[order], suggested_shares[order])


@dataclass(frozen=True, eq=False)
class LargeResiduals:
    rows: Ints  # (n,) the largest error first
    estimates: Floats  # (n,) from each row's neighbours


def find_large_residuals(regressor: Regressor) -> LargeResiduals:
    """Find the rows outside the range that their neighbours give, or else the worst tenth."""
    rows = regressor.training_rows
    found = regressor.answer(Queries.from_rows(regressor.dataset, rows, left_out=True))
    truth = regressor.targets[rows]
    errors = np.nan_to_num(np.abs(found.estimates - truth))
    outside = (truth < found.low) | (truth > found.high)
    if np.isnan(found.low).all():
        outside = (errors >= np.quantile(errors, 0.9)) & (errors > 0)
    order = np.flatnonzero(outside)[np.argsort(-errors[outside], kind="stable")]
    return LargeResiduals(rows[order], found.estimates[order])
