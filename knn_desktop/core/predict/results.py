"""What a classifier answers with. F is the features, C the classes and Q the queries."""

from dataclasses import dataclass

from knn_desktop.util.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Explanation:
    """One answer and the vote behind it. Voters are listed nearest first, then by row."""

    prediction: int  # UNANSWERED for no answer
    reason: str  # why there is no answer
    shares: Floats  # (C,)
    k: int
    rows: Ints  # (voters,)
    distances: Floats  # (voters,)
    weights: Floats  # (voters,) of their votes
    exemplar_weights: Floats | None  # (voters,)
    tie: bool  # whether the vote was tied
    used: Bools  # (F,)
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Difference:
    """One feature's part in the distance from a query to a row."""

    feature: int
    query_value: float
    row_value: float  # the median, where `filled`
    filled: bool
    share: float  # Shares sum to 1, or are all 0 at distance 0.


@dataclass(frozen=True, eq=False)
class Predictions:
    labels: Ints  # (Q,) UNANSWERED for no answer
    shares: Floats  # (Q, C)
    nearest_rows: Ints  # (Q,) -1 for no answer
    nearest_distances: Floats  # (Q,) NaN for no answer
    reach: Floats  # (Q,) the k-th neighbour's distance; NaN for no answer
    ties: Bools  # (Q,)
    unseen: Bools  # (Q, F) levels that no training row has, which counted as blank
