"""Where a number target's values stand on a scale of colours."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample


@dataclass(frozen=True, eq=False)
class NumberScale:
    """The scale goes half by value and half by rank, so large values do not squeeze the rest."""

    values: Floats  # rising
    places: Floats  # of those values along the scale, from 0 to 1

    @staticmethod
    def of(dataset: Dataset) -> "NumberScale":
        if dataset not in _scales:
            assert dataset.target is not None
            _scales[dataset] = NumberScale.over(dataset.target.values[dataset.training_rows()])
        return _scales[dataset]

    @staticmethod
    def over(values: Floats | Ints) -> "NumberScale":
        """Return the scale for some values, of which none is blank."""
        some = np.r_[values[sample(np.arange(len(values)), 20_000)], values.min(), values.max()]
        knots = np.unique(np.quantile(some, np.linspace(0, 1, 33)))
        by_value = (knots - knots[0]) / (np.ptp(knots) or 1)
        return NumberScale(knots, (by_value + np.linspace(0, 1, len(knots))) / 2)

    def place(self, values: Floats) -> Floats:
        return np.asarray(np.interp(values, self.values, self.places))

    def value_at(self, place: float) -> float:
        return float(np.interp(place, self.places, self.values))


_scales: WeakKeyDictionary[Dataset, NumberScale] = WeakKeyDictionary()
