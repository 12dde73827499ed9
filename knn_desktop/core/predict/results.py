"""What a predictor answers with. F is the features, C the classes and Q the queries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from knn_desktop.core.learn.decisions import Rule
from knn_desktop.core.learn.model import FittedModel
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Distance
from knn_desktop.util.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class NearestRows:
    """The rows behind one answer, nearest first and then by row."""

    reason: str  # why there is no answer
    k: int
    rows: Ints  # (voters,)
    distances: Floats  # (voters,)
    weights: Floats  # (voters,) of their votes
    exemplar_weights: Floats | None  # (voters,)
    used: Bools  # (F,)
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Explanation(NearestRows):
    """A class, and the vote behind it."""

    prediction: int  # UNANSWERED for no answer
    shares: Floats  # (C,)
    tie: bool  # whether the vote was tied
    chances: Floats | None = None  # (C,) where the settings ask for them
    plausible: Bools | None = None  # (C,)
    rule: Rule | None = None
    shifts: Floats | None = None  # (F, C) what an adjustment adds to the shares' logarithms
    adjusted_shares: Floats | None = None  # (C,) the shares that those lead to


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimation(NearestRows):
    """A number, and the comparables behind it. NaN is no answer, or no range."""

    estimate: float
    low: float
    high: float
    values: Floats  # (voters,)
    adjusted: Floats  # (voters,) the values, adjusted for how each row differs from the query


@dataclass(frozen=True)
class Difference:
    """One feature's part in the distance from a query to a row."""

    feature: int
    query_value: float
    row_value: float  # the median, where `filled`
    filled: bool
    share: float  # Shares sum to 1, or are all 0 at distance 0.


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcomes:
    """What the answers to many queries have, whatever the target."""

    nearest_rows: Ints  # (Q,) -1 for no answer
    nearest_distances: Floats  # (Q,) NaN for no answer
    reach: Floats  # (Q,) the k-th neighbour's distance; NaN for no answer
    unseen: Bools  # (Q, F) levels that no training row has, which counted as blank

    @staticmethod
    def unanswered(model: FittedModel, queries: Queries) -> "Outcomes":
        """Return outcomes for a search to fill in."""
        binned = model.searcher.settings.distance is Distance.PEBLS
        return Outcomes(
            nearest_rows=np.full(len(queries), -1),
            nearest_distances=np.full(len(queries), np.nan),
            reach=np.full(len(queries), np.nan),
            unseen=model.data.training.unseen(queries, binned),
        )

    @property
    def answered(self) -> Bools:
        return np.asarray(self.nearest_rows >= 0)

    def record(self, positions: Ints, neighbours: Neighbours) -> None:
        """Fill in some queries' nearest rows."""
        answered, distances = neighbours.counts.any(axis=1), neighbours.distances
        nearest = np.where(distances == distances[:, :1], neighbours.rows, np.iinfo(np.intp).max)
        self.nearest_rows[positions[answered]] = nearest.min(axis=1)[answered]
        self.nearest_distances[positions[answered]] = distances[answered, 0]
        self.reach[positions[answered]] = neighbours.reach[answered]

    def take(self, positions: Ints) -> Self:
        return replace(self, **{name: values[positions] for name, values in self._arrays.items()})

    @property
    def _arrays(self) -> dict[str, Any]:
        return {name: one for name, one in vars(self).items() if isinstance(one, np.ndarray)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictions(Outcomes):
    labels: Ints  # (Q,) UNANSWERED for no answer
    shares: Floats  # (Q, C)
    ties: Bools  # (Q,)
    chances: Floats | None = None  # (Q, C) where the settings ask for them; 0 for no answer
    plausible: Bools | None = None  # (Q, C)
    rule: Rule | None = None

    @property
    def probabilities(self) -> Floats:
        """The chances where there are any, and else the shares: (Q, C)."""
        return self.shares if self.chances is None else self.chances


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimates(Outcomes):
    estimates: Floats  # (Q,) NaN for no answer
    low: Floats  # (Q,) NaN for no range
    high: Floats  # (Q,)


Answers = TypeVar("Answers", bound=Outcomes)


def gathered(parts: Sequence[tuple[Ints, Answers]]) -> Answers:
    """Return the answers to all queries, from parts that each give their queries' positions."""
    positions = np.concatenate([own for own, _ in parts])
    arrays = [answers._arrays for _, answers in parts]
    joined: dict[str, Any] = {
        name: np.concatenate([part[name] for part in arrays]) for name in arrays[0]
    }
    return replace(parts[0][1], **joined).take(np.argsort(positions))
