"""Many queries, read a block at a time so that a large table is never copied."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.dataset import Dataset, as_numbers
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError


@dataclass(frozen=True)
class Queries:
    columns: Sequence[Floats] | Floats  # one per feature
    rows: Ints  # (Q,) where the queries are in the columns
    excluded: Ints | None = None  # (Q,) a row that, with its group, does not vote on each query
    unlearned: bool = True  # whether the model also forgets what it learned from that row
    forward: bool = False  # whether later groups do not vote either

    @classmethod
    def from_table(cls, dataset: Dataset, table: ArrayLike, leave_out: int | None = None) -> Self:
        """Make queries from a `table` of values (Q, F)."""
        values = as_numbers(table, "A query")
        if values.ndim != 2 or values.shape[1] != len(dataset.features):
            raise InputError(f"A query needs {len(dataset.features)} values, one per feature.")
        excluded = None if leave_out is None else np.full(len(values), leave_out)
        return cls(values.T, np.arange(len(values)), excluded)

    @classmethod
    def from_rows(
        cls,
        dataset: Dataset,
        rows: Ints,
        *,
        only: Bools | None = None,
        left_out: bool = False,
        unlearned: bool = True,
    ) -> Self:
        """The dataset's own rows, with `only` (F,) some features, each perhaps `left_out`."""
        blank = np.broadcast_to(np.nan, len(dataset))
        columns = [
            feature.values if only is None or only[index] else blank
            for index, feature in enumerate(dataset.features)
        ]
        return cls(columns, rows, rows if left_out else None, unlearned)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: Ints | slice) -> Self:
        excluded = None if self.excluded is None else self.excluded[positions]
        return replace(self, rows=self.rows[positions], excluded=excluded)

    def values(self) -> Floats:
        """Return the queries' values: (F, Q)."""
        if isinstance(self.columns, np.ndarray):
            return np.ascontiguousarray(self.columns[:, self.rows])
        return np.array([column[self.rows] for column in self.columns])
