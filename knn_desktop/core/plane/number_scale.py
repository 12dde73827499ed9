"""Where a number target's values stand on a scale of colours."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.util.arrays import Floats
from knn_desktop.util.sampling import sample


@dataclass(frozen=True)
class NumberScale:
    """It leaves out 2% at each end, so that one outlier does not squeeze the rest together."""

    low: float
    high: float

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        assert dataset.target is not None
        values = dataset.target.values[sample(dataset.training_rows(), 20_000)]
        low, high = np.percentile(values, [2, 98], method="nearest").tolist()
        return cls(low, high) if low < high else cls(float(values.min()), float(values.max()))

    def places(self, values: Floats) -> Floats:
        """From 0 to 1, with 0 for a blank."""
        return np.nan_to_num((values - self.low) / (self.high - self.low or 1)).clip(0, 1)
