"""What the two estimators share: their input, their settings, their neighbours and their copies."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from knn_desktop.core.dataset import Dataset, given_relation
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.stored import learned_by, restore
from knn_desktop.core.settings import DECLARATIONS, Settings, applies
from knn_desktop.core.targets import Target
from knn_desktop.estimators.columns import ColumnCoding, frame_of, group_numbers, time_numbers
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError
from knn_desktop.util.options import as_text

Fitted = TypeVar("Fitted", bound=Predictor)
NamedArrays = dict[str, NDArray[Any]]


class NeighboursEstimator(BaseEstimator, ABC, Generic[Fitted]):  # type: ignore[misc]
    """A subclass names its parameters, reads its target and words its answers."""

    _predictor: Fitted

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None) -> Self:
        """Learn from a copy of some rows.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, features)
            Every column is a feature, whose kind follows from its type. Cells may be blank.
        y : array of shape (rows,)
            Each row's target, which must not be blank.
        groups : array of shape (rows,), optional
            Rows with the same value, such as one patient's, never vouch for each other in learning.
        time : array of shape (rows,), optional
            Each row's date or number, so that the model learns to answer later rows.

        Returns
        -------
        self
        """
        self.__dict__.pop("_predictor", None)  # A fit that fails must not leave half of each model.
        frame = frame_of(X, fewest_rows=2)
        validate_data(self, X, y, skip_check_array=True)
        names = [as_text(name) for name in frame.columns]
        if len(set(names)) < len(names):
            raise InputError(f"Several columns are called “{max(names, key=names.count)}”.")
        target = self._target(_known_targets(y, len(frame)))
        texts = self._text_columns(names)
        self._codings = []
        features = []
        for name, (_, cells) in zip(names, frame.items(), strict=True):
            coding = (ColumnCoding.of_texts if name in texts else ColumnCoding.of)(name, cells)
            self._codings.append(coding)
            features.append(coding.feature(cells))
        relation = given_relation(
            len(frame),
            None if groups is None else group_numbers(groups),
            None if time is None else time_numbers(time),
            self.independent_rows,
        )
        settings = self._settings()
        _warn_of_idle(settings)
        predictor = self._new_predictor(Dataset(tuple(features), target, None, relation), settings)
        predictor.prepare()
        self.k_ = predictor.k
        self.feature_weights_ = predictor.model.weights
        self._predictor = predictor
        return self

    def neighbours(self, X: Any) -> pd.DataFrame:
        """List the training rows behind each answer, the nearest first.

        Rows that tie for k-th place all vote, so a query may have more than `k_` neighbours.
        One that has nothing to compare has none.

        Parameters
        ----------
        X : DataFrame or array of shape (queries, features)

        Returns
        -------
        DataFrame
            Each line has the positions, from 0, of a `query` and of a training `row`, their
            `distance`, the row's `share` of the vote, and its `target`. For a number, `adjusted`
            is that target once it allows for how the row differs from the query.
        """
        parts = []
        for position, query in enumerate(self._queries(X)):
            found = self._predictor.explain(query)
            columns = {
                "query": np.full(len(found.rows), position),
                "row": found.rows,
                "distance": found.distances,
                "share": found.weights / (found.weights.sum() or 1),
            }
            parts.append(columns | self._targets_of(found))
        return pd.DataFrame({name: np.concatenate([p[name] for p in parts]) for name in parts[0]})

    @abstractmethod
    def _target(self, y: NDArray[Any]) -> Target:
        """Return a copy of the caller's targets (rows,), of which none is blank."""

    @abstractmethod
    def _new_predictor(self, dataset: Dataset, settings: Settings) -> Fitted:
        """Return the predictor that answers for this estimator."""

    @abstractmethod
    def _targets_of(self, found: Any) -> NamedArrays:
        """Return the columns that give the targets of one answer's neighbours."""

    def _settings(self, **overrides: Any) -> Settings:
        fields = {name: one for name, one in self.get_params().items() if name in DECLARATIONS}
        weights = dict(fields["weights"] or {})
        fields["weights"] = {as_text(name): weight for name, weight in weights.items()}
        return Settings(**(fields | overrides))

    def _text_columns(self, names: list[str]) -> set[str]:
        """Return the names of the columns that `text` asks to compare by their words."""
        given = () if self.text is None else self.text
        texts = {as_text(one) for one in ([given] if isinstance(given, str | int) else given)}
        if unknown := texts.difference(names):
            raise InputError(f"text names “{min(unknown)}”, but there is no such column.")
        return texts

    def _queries(self, X: Any) -> Floats:
        """Return the rows of a table as queries: (queries, features)."""
        check_is_fitted(self)
        frame = frame_of(X, fewest_rows=1)
        validate_data(self, X, reset=False, skip_check_array=True)
        pairs = zip(self._codings, frame.items(), strict=True)
        return np.array([coding.values(cells) for coding, (_, cells) in pairs]).T

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_predictor")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """Keep the rows and what was learned. The index is large, and quick to build again."""
        state = dict(super().__getstate__())
        if predictor := state.pop("_predictor", None):
            bare = replace(predictor.dataset)  # A new dataset has no cached masks.
            state["_stored"] = bare, predictor.settings, learned_by(predictor)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if stored := self.__dict__.pop("_stored", None):
            dataset, settings, learned = stored
            self._predictor = self._new_predictor(dataset, settings)
            if learned:
                restore(self._predictor, learned)


def _known_targets(y: Any, rows: int) -> NDArray[Any]:
    """Return the targets as a vector in their own type, or refuse them if any is blank."""
    # Beside text, numpy would spell a list's NaN as the label "nan".
    if blanks := np.count_nonzero(pd.isna(np.asarray(y, dtype=object))):
        raise InputError(f"y is blank (NaN) in {blanks:,} of the rows. Leave those rows out.")
    targets: NDArray[Any] = column_or_1d(np.asarray(y), warn=True)
    if len(targets) != rows:
        raise InputError(f"X has {rows:,} rows, but y has {len(targets):,}.")
    return pd.Series(targets).infer_objects().to_numpy() if targets.dtype == object else targets


def _warn_of_idle(settings: Settings) -> None:
    """Warn of each choice that has no effect, since a search over it would compare nothing."""
    for name, declaration in DECLARATIONS.items():
        if getattr(settings, name) != declaration.default and not applies(settings, name):
            cause = "unless auto=False" if settings.auto else "with the other parameters"
            warnings.warn(f"{name} has no effect {cause}.", stacklevel=3)
