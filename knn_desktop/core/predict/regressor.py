"""The regressor's public front. `estimation.py` has the steps from neighbours to a number."""

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import LARGEST
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.estimation import estimate_many, estimate_one
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.results import Estimates, Estimation
from knn_desktop.core.targets import NumberTarget
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError


class Regressor(Predictor):
    """Estimates a number from the nearest rows, with a range. Threads may share it.

    Parameters
    ----------
    dataset : Dataset
        The training rows, with a target of numbers.
    settings : Settings, optional
        The model. It learns when it is first asked, or at `prepare()`.

    Examples
    --------
    >>> rows = Dataset.from_arrays([[1], [2], [3], [9]], [10, 20, 30, 90], numeric=True)
    >>> Regressor(rows, Settings(k=2)).predict([[1.4], [8]]).estimates.tolist()
    [15.0, 60.0]
    """

    def _check_target(self) -> None:
        if not isinstance(self.dataset.target, NumberTarget):
            raise InputError(
                "A regressor needs a target of numbers. Give from_arrays numeric=True."
            )
        known = self.targets[self.dataset.trains]
        if not len(known):
            raise InputError("No row has a number for the target, so there is none to go by.")
        if known.min() == known.max():
            raise InputError(
                f"The target is {known[0]:g} in every row, so there is nothing to estimate."
            )
        if np.abs(known).max() > LARGEST:
            raise InputError(f"The target has a number beyond ±{LARGEST:g}, which is the limit.")

    @property
    def targets(self) -> Floats:
        return self.dataset.numbers

    def explain(self, query: ArrayLike, *, leave_out: int | None = None) -> Estimation:
        """Estimate one query's number, and give the rows behind it.

        Parameters
        ----------
        query : array of shape (features,)
            A number for each feature, with NaN for a blank.
        leave_out : int, optional
            A row to treat as though it had never trained.

        Returns
        -------
        Estimation
            It has the `estimate`, and the range from `low` to `high`. NaN is no answer.
        """
        return estimate_one(self.model, self.settings.coverage, query, leave_out)

    def predict(self, queries: ArrayLike) -> Estimates:
        """Answer many queries, each just as `explain` does.

        Parameters
        ----------
        queries : array of shape (queries, features)

        Returns
        -------
        Estimates
            It has `estimates`, `low` and `high`, with a value for each query.
        """
        return self.answer(Queries.from_table(self.dataset, queries))

    def answer(self, queries: Queries, *, ranges: bool = True) -> Estimates:
        """Answer queries. Without `ranges` it is quicker, as blanks need no calibration."""
        return estimate_many(self.model, self.settings.coverage if ranges else None, queries)
