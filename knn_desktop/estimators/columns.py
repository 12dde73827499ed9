"""How a caller's columns become features, in the same way for fitting and for predicting.

Unlike `load`, this guesses nothing from names or values, so every fold sees the same features.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.utils import check_array

from knn_desktop.core.contents.texts import Texts
from knn_desktop.core.dataset import Feature, FeatureKind, as_numbers
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError
from knn_desktop.util.options import as_text


class CellType(StrEnum):
    NUMBERS = "numbers"
    DATES = "dates"
    DURATIONS = "durations"
    LABELS = "labels"
    ORDERED_LABELS = "ordered labels"
    TEXTS = "texts"


_BY_PANDAS_NAME = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), CellType.NUMBERS),
    **dict.fromkeys(("datetime64", "datetime", "date", "period"), CellType.DATES),
    **dict.fromkeys(("timedelta64", "timedelta"), CellType.DURATIONS),
    **dict.fromkeys(("string", "boolean", "categorical"), CellType.LABELS),
}
_FEATURE_KINDS = {
    CellType.LABELS: FeatureKind.CATEGORY,
    CellType.ORDERED_LABELS: FeatureKind.ORDINAL,
    CellType.TEXTS: FeatureKind.CATEGORY,
}


@dataclass(frozen=True)
class ColumnCoding:
    """A coding holds what fitting found out about one column."""

    name: str
    cell_type: CellType
    levels: tuple[Hashable, ...] = ()
    texts: Texts | None = None

    @classmethod
    def of_texts(cls, name: str, cells: pd.Series) -> Self:
        """Return the coding of a column that is compared by its words."""
        levels = tuple(sorted({str(cell).strip() for cell in cells.dropna().unique()} - {""}))
        if not levels:
            return cls(name, CellType.LABELS)
        return cls(name, CellType.TEXTS, levels, Texts(name, levels))

    @classmethod
    def of(cls, name: str, cells: pd.Series) -> Self:
        """Return the coding that the type of the `cells` calls for."""
        known = cells.dropna()
        if known.empty:  # With no levels, whatever it holds later counts as blank.
            return cls(name, CellType.LABELS)
        if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
            return cls(name, CellType.ORDERED_LABELS, tuple(cells.dtype.categories))
        cell_type = _cell_type(name, known)
        if cell_type is CellType.LABELS:
            return cls(name, cell_type, tuple(sorted(known.unique(), key=as_text)))
        return cls(name, cell_type)

    def feature(self, cells: pd.Series) -> Feature:
        """Return the training `cells` as a feature."""
        kind = _FEATURE_KINDS.get(self.cell_type, FeatureKind.NUMBER)
        levels = tuple(map(as_text, self.levels))
        return Feature(self.name, kind, self.values(cells), levels, self.texts)

    def values(self, cells: pd.Series) -> Floats:
        """Return a number for each cell, with NaN for a blank and for an unknown level."""
        values = np.full(len(cells), np.nan)
        is_known = cells.notna().to_numpy()
        if is_known.any():
            read = self._places if self.cell_type in _FEATURE_KINDS else self._amounts
            values[is_known] = read(cells[is_known])
        return values

    def _places(self, known: pd.Series) -> Floats:
        codes, distinct = pd.factorize(known)
        if self.texts:
            texts = (str(cell).strip() for cell in distinct)
            return np.array([self.texts.add(one) if one else np.nan for one in texts], float)[codes]
        places = {level: place for place, level in enumerate(self.levels)}
        return np.array([places.get(level, np.nan) for level in distinct], np.float64)[codes]

    def _amounts(self, known: pd.Series) -> Floats:
        found = _cell_type(self.name, known)
        if found is not self.cell_type:
            raise InputError(
                f"“{self.name}” held {self.cell_type} in fitting, but now holds {found}."
            )
        if found is CellType.NUMBERS:
            return as_numbers(known.to_numpy(np.float64), f"“{self.name}”")
        if found is CellType.DATES:
            if infer_dtype(known) == "period":
                known = pd.Series(pd.PeriodIndex(known).to_timestamp())
            known = pd.to_datetime(known, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
        return np.asarray(pd.to_timedelta(known) / pd.Timedelta(days=1), np.float64)


def _cell_type(name: str, known: pd.Series) -> CellType:
    found = _BY_PANDAS_NAME.get(infer_dtype(known))
    if found is None:
        types = ", ".join(sorted({type(cell).__name__ for cell in known}))
        raise TypeError(
            f"“{name}” holds values of type {types}. Each cell of the argument must be a string, "
            "a boolean, a date, a duration or a number, and a column must keep to one of these. "
            'Convert it with pandas.to_numeric or with astype("category").'
        )
    return found


def frame_of(X: Any, fewest_rows: int) -> pd.DataFrame:
    """Return any table that scikit-learn accepts as a DataFrame, with its cells' own types."""
    if isinstance(X, pd.DataFrame):
        # Only the shape is checked, since a real check would convert every column to one type.
        check_array(np.broadcast_to(0.0, X.shape), ensure_min_samples=fewest_rows)
        return X
    # Beside text, numpy would turn a list's numbers into text too.
    dtype = object if isinstance(X, list | tuple) else None
    cells = check_array(X, dtype=dtype, ensure_all_finite=False, ensure_min_samples=fewest_rows)
    return pd.DataFrame(cells, copy=False)


def group_numbers(groups: Any) -> Floats:
    """Return a number for each row's group, with NaN for a blank."""
    codes = pd.factorize(pd.Series(groups))[0]
    return np.where(codes < 0, np.nan, codes)


def time_numbers(time: Any) -> Floats:
    """Return a number for each row's time, with NaN for a blank."""
    cells = pd.Series(time)
    coding = ColumnCoding.of("time", cells)
    if coding.cell_type is CellType.LABELS:
        raise InputError("time must hold numbers or dates. Convert text with pandas.to_datetime.")
    return coding.values(cells)
