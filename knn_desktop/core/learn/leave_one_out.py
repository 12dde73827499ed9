"""A sample of training rows, each answered by the others. k and all calibration rest on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.search.dispatch import Consumer, renumbered
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.settings import Categories, Votes
from knn_desktop.util.arrays import Bools, Floats, Ints

K_CHOICES = 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100
FEWEST_TO_CALIBRATE = 30
WEIGHT_FOLDS = 3
_ROWS_FOR_A_WEIGHT = 10


def weights_may_overfit(rows: int, features: int) -> bool:
    """Then the rows that the weights were learned from look far surer than new rows would."""
    return FEWEST_TO_CALIBRATE <= rows < _ROWS_FOR_A_WEIGHT * features


def sample_size(dataset: Dataset, training_rows: int) -> int:
    """Fewer rows where each takes long to answer, or has very many classes."""
    affordable = 6e9 / (training_rows * max(30, len(dataset.features)))
    return int(np.clip(min(affordable, 1e6 / max(1, len(dataset.classes))), 600, 2500))


@dataclass(frozen=True, eq=False)
class OwnRows:
    index: NeighbourIndex
    rows: Ints  # (n,)
    weights: Floats  # (n,) with a mean of 1
    only: Bools | None  # (F,) the features that the rows keep as queries
    votes: str
    parts: Sequence[tuple[Ints, NeighbourIndex]] = ()
    """Positions in `rows`, each with an index whose weights were learned without those rows."""

    @property
    def queries(self) -> Queries:
        metric = self.index.metric
        queries = Queries.from_rows(metric.source.dataset, self.rows, only=self.only, left_out=True)
        # Scales hardly change without a row, but value differences would give its class away.
        return replace(queries, unlearned=metric.settings.categories is Categories.MVDM)

    def search(self, k: int, consume: Consumer) -> None:
        tapered, queries = self.votes == Votes.TAPERED, self.queries
        parts = self.parts or [(np.arange(len(self.rows)), self.index)]
        for some, index in parts:
            asked = queries.take(some)
            index.search(asked, k, renumbered(consume, some), with_beyond=tapered)
