"""The scikit-learn estimator for numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from knn_desktop.core.dataset import Dataset, as_numbers
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.predict.results import Estimation
from knn_desktop.core.settings import Settings
from knn_desktop.core.targets import NumberTarget
from knn_desktop.estimators.base import NamedArrays, NeighboursEstimator
from knn_desktop.util.arrays import Floats


class NeighboursRegressor(RegressorMixin, NeighboursEstimator[Regressor]):  # type: ignore[misc]
    """Estimates a number from the nearest rows, with the learned model by default.

    A row that has nothing to compare is answered from the targets of all the training rows.

    Parameters
    ----------
    k : int, optional
        How many of the nearest rows vote. By default it is learned, or suits the rows.
    auto : bool, default True
        Whether to learn the distance, the weights and k. False gives the textbook model.
    distance, power, scaling, categories, votes, rote
        The textbook model's choices, as in `Settings`. They need ``auto=False``.
    weights : mapping, optional
        How much some features count, by column name or, for an array, by position.
    coverage : float, default 0.9
        How often the truth should be within the range of `predict_range`.
    independent_rows : bool, default False
        Whether to treat even exact copies as independent rows in learning.
    text : list, optional
        The columns to compare by their words, by name or, for an array, by position.

    Attributes
    ----------
    k_ : int
        How many rows vote.
    feature_weights_ : array of shape (features,)
        How much each feature counts in the distance.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : array of shape (features,)
        The columns' names, if they are all strings.

    Examples
    --------
    >>> model = NeighboursRegressor(k=2, auto=False).fit([[1], [2], [3], [9]], [10, 20, 30, 90])
    >>> model.predict([[1.4], [8]]).tolist()
    [15.0, 60.0]
    >>> model.neighbours([[8]])["row"].tolist()
    [3, 2]
    """

    def __init__(
        self,
        k: int | None = None,
        *,
        auto: bool = True,
        distance: str = "euclidean",
        power: float = 3.0,
        scaling: str = "minmax",
        categories: str = "match",
        votes: str = "equal",
        rote: bool = False,
        weights: Mapping[Any, float] | None = None,
        coverage: float = 0.9,
        independent_rows: bool = False,
        text: Sequence[Any] | None = None,
    ) -> None:
        self.k = k
        self.auto = auto
        self.distance = distance
        self.power = power
        self.scaling = scaling
        self.categories = categories
        self.votes = votes
        self.rote = rote
        self.weights = weights
        self.coverage = coverage
        self.independent_rows = independent_rows
        self.text = text

    def predict(self, X: Any) -> Floats:
        """Estimate each row's number.

        Parameters
        ----------
        X : DataFrame or array of shape (queries, features)

        Returns
        -------
        array of shape (queries,)
        """
        queries = self._queries(X)
        answers = self._predictor.predict(queries)
        return np.where(answers.answered, answers.estimates, self._predictor.targets.mean())

    def predict_range(self, X: Any) -> Floats:
        """Give each row a range, which holds the truth as often as `coverage`.

        Parameters
        ----------
        X : DataFrame or array of shape (queries, features)

        Returns
        -------
        array of shape (queries, 2)
            The low and the high ends. They are NaN if there are too few training rows to tell.
        """
        queries = self._queries(X)
        answers = self._predictor.predict(queries)
        tail = (1 - self._predictor.settings.coverage) / 2
        fallback = np.quantile(self._predictor.targets, [tail, 1 - tail])
        ranges = np.column_stack([answers.low, answers.high])
        return np.where(answers.answered[:, None], ranges, fallback)

    def _target(self, y: NDArray[Any]) -> NumberTarget:
        return NumberTarget(as_numbers(y, "y").copy())

    def _new_predictor(self, dataset: Dataset, settings: Settings) -> Regressor:
        return Regressor(dataset, settings)

    def _targets_of(self, found: Estimation) -> NamedArrays:
        return {"target": found.values, "adjusted": found.adjusted}
