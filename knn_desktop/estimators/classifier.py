"""The scikit-learn estimator for classes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.results import Explanation
from knn_desktop.core.settings import Settings
from knn_desktop.core.targets import ClassTarget
from knn_desktop.estimators.base import NamedArrays, NeighboursEstimator
from knn_desktop.util.arrays import Bools, Floats
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed


class NeighboursClassifier(ClassifierMixin, NeighboursEstimator[Classifier]):  # type: ignore[misc]
    """Predicts a class by a vote of the nearest rows, with the learned model by default.

    A row that has nothing to compare is answered from the classes' shares of the training rows.

    Parameters
    ----------
    k : int, optional
        How many of the nearest rows vote. By default it is learned, or suits the rows.
    auto : bool, default True
        Whether to learn the distance, the weights and k. False gives the textbook model.
    distance, power, scaling, categories, votes, exemplar_weights, rote
        The textbook model's choices, as in `Settings`. They need ``auto=False``.
    weights : mapping, optional
        How much some features count, by column name or, for an array, by position.
    chances : bool, default False
        Whether the textbook model's probabilities are calibrated, as the learned model's are.
    coverage : float, default 0.9
        How often the true class should be among those of `predict_plausible`.
    positive : label, optional
        The class that a decision rule flags.
    threshold, catch, miss_cost : float, optional
        The rule's cut-off: a chance, the share to catch, or the cost of a miss in false alarms.
    independent_rows : bool, default False
        Whether to treat even exact copies as independent rows in learning.
    text : list, optional
        The columns to compare by their words, by name or, for an array, by position.

    Attributes
    ----------
    classes_ : array of shape (classes,)
        The labels, sorted.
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
    >>> import pandas as pd
    >>> fruit = pd.DataFrame({"grams": [5, 7, None, 160], "skin": ["red", "red", "green", "green"]})
    >>> model = NeighboursClassifier(k=1).fit(fruit, ["cherry", "cherry", "pear", "pear"])
    >>> model.predict(pd.DataFrame({"grams": [150], "skin": ["green"]})).tolist()
    ['pear']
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
        exemplar_weights: bool = True,
        rote: bool = False,
        weights: Mapping[Any, float] | None = None,
        chances: bool = False,
        coverage: float = 0.9,
        positive: Any = None,
        threshold: float | None = None,
        catch: float | None = None,
        miss_cost: float | None = None,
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
        self.exemplar_weights = exemplar_weights
        self.rote = rote
        self.weights = weights
        self.chances = chances
        self.coverage = coverage
        self.positive = positive
        self.threshold = threshold
        self.catch = catch
        self.miss_cost = miss_cost
        self.independent_rows = independent_rows
        self.text = text

    def predict(self, X: Any) -> NDArray[Any]:
        """Answer each row with a class, by the decision rule if there is one.

        Parameters
        ----------
        X : DataFrame or array of shape (queries, features)

        Returns
        -------
        array of shape (queries,)
            The labels, as `fit` was given them.
        """
        queries = self._queries(X)
        answers = self._predictor.predict(queries)
        shares = self._class_shares()
        fallback = shares.argmax(axis=1)
        if answers.rule:
            fallback = answers.rule.labels(shares, fallback)
        return self._labels[np.where(answers.answered, answers.labels, fallback)]

    def predict_proba(self, X: Any) -> Floats:
        """Give each class's chance or, for the plain textbook model, its share of the vote.

        Parameters
        ----------
        X : DataFrame or array of shape (queries, features)

        Returns
        -------
        array of shape (queries, classes)
            The columns are in the order of `classes_`.
        """
        queries = self._queries(X)
        answers = self._predictor.predict(queries)
        chances = np.where(answers.answered[:, None], answers.probabilities, self._class_shares())
        return chances[:, self._places]

    def predict_plausible(self, X: Any) -> Bools:
        """Mark the classes that cannot be ruled out, which hold the truth as often as `coverage`.

        Parameters
        ----------
        X : DataFrame or array of shape (queries, features)

        Returns
        -------
        array of bool, of shape (queries, classes)
            The columns are in the order of `classes_`.
        """
        queries = self._queries(X)
        with_chances = replace(self._predictor.settings, chances=True)
        answers = self._predictor.with_settings(with_chances).predict(queries)
        assert answers.plausible is not None
        return (answers.plausible | ~answers.answered[:, None])[:, self._places]

    def _target(self, y: NDArray[Any]) -> ClassTarget:
        check_classification_targets(y)
        self.classes_, indices = np.unique(y, return_inverse=True)
        # The core keeps classes in the order of their text, in which 10 comes before 2.
        names, order, self._places = np.unique(
            self.classes_.astype(str), return_index=True, return_inverse=True
        )
        self._labels: NDArray[Any] = self.classes_[order]
        return ClassTarget(self._places[indices], tuple(names.tolist()))

    def _settings(self, **overrides: Any) -> Settings:
        if self.positive is None:
            return super()._settings(**overrides)
        labels = self.classes_.tolist()
        if self.positive not in labels:
            known = listed(map(repr, labels), most=10)
            raise InputError(f"positive is {self.positive!r}, but the classes are {known}.")
        name = self.classes_.astype(str)[labels.index(self.positive)]
        return super()._settings(positive=name, **overrides)

    def _new_predictor(self, dataset: Dataset, settings: Settings) -> Classifier:
        return Classifier(dataset, settings)

    def _targets_of(self, found: Explanation) -> NamedArrays:
        return {"target": self._labels[self._predictor.dataset.labels[found.rows]]}

    def _class_shares(self) -> Floats:
        """Return each class's share of the training rows, in the core's order: (1, classes)."""
        sizes = self._predictor.training.class_sizes
        return np.asarray(sizes[None] / sizes.sum())
