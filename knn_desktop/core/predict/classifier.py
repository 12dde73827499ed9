"""The classifier's public front. `classification.py` has the steps from neighbours to a class."""

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.learn.decisions import Rule
from knn_desktop.core.metric.levels import ValueTable
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classification import classify_many, classify_one, rule_of
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.results import Explanation, Predictions
from knn_desktop.core.settings import Categories, Distance, in_effect
from knn_desktop.core.targets import ClassTarget
from knn_desktop.util.errors import InputError


class Classifier(Predictor):
    """Predicts a class by a vote of the nearest rows. Threads may share it.

    Parameters
    ----------
    dataset : Dataset
        The training rows, with a target of at least two classes.
    settings : Settings, optional
        The model. It learns when it is first asked, or at `prepare()`.

    Examples
    --------
    >>> rows = Dataset.from_arrays([[0, 0], [0, 1], [5, 5], [6, 5]], ["a", "a", "b", "b"])
    >>> Classifier(rows, Settings(k=1)).predict([[1, 1], [4, float("nan")]]).labels.tolist()
    [0, 1]
    """

    def _check_target(self) -> None:
        if not isinstance(self.dataset.target, ClassTarget):
            raise InputError("A classifier needs a target of classes. Use a Regressor for numbers.")
        if np.count_nonzero(np.bincount(self.dataset.labels[self.dataset.trains])) < 2:
            raise InputError("Classifying needs at least two classes, and the rows have fewer.")

    def explain(self, query: ArrayLike, *, leave_out: int | None = None) -> Explanation:
        """Answer one query, and give the rows that voted.

        Parameters
        ----------
        query : array of shape (features,)
            A number for each feature, with NaN for a blank.
        leave_out : int, optional
            A row to treat as though it had never trained.

        Returns
        -------
        Explanation
            Its `prediction` is an index into `dataset.classes`, or -1 for no answer.
        """
        return classify_one(self.model, self.settings, query, leave_out)

    def predict(self, queries: ArrayLike) -> Predictions:
        """Answer many queries, each just as `explain` does.

        Parameters
        ----------
        queries : array of shape (queries, features)

        Returns
        -------
        Predictions
            Its `labels` are indices into `dataset.classes`, or -1 for no answer.
        """
        return self.answer(Queries.from_table(self.dataset, queries))

    def answer(self, queries: Queries) -> Predictions:
        return classify_many(self.model, self.settings, queries)

    def rule(self) -> Rule | None:
        """Return the decision rule of the settings, with its cut-off worked out."""
        return rule_of(self.model, self.settings)

    def nearest_of_other_class(
        self, query: ArrayLike, label: int, *, leave_out: int | None = None
    ) -> tuple[int, float] | None:
        """Return the row and distance of the nearest training row whose class is not `label`."""
        return self.model.nearest_among(query, self.dataset.labels != label, leave_out)

    def value_table(self, feature: int) -> ValueTable | None:
        """Return how far apart a feature's values are, if it is compared by value differences."""
        used = in_effect(self.settings)
        if used.categories is not Categories.MVDM:
            return None
        return self.training.levels(used.distance is Distance.PEBLS).value_table(feature)

    def without_rule(self, *, chances: bool) -> "Classifier":
        """Return the same classifier with no decision rule, and with or without `chances`."""
        return self.with_settings(self.settings.without_rule(chances=chances))
