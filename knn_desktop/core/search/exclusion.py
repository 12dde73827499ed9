"""The rows that must not vote on a query, because they belong with its own row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from knn_desktop.core.metric.training import Training
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.util.arrays import Bools, Ints


@dataclass(frozen=True)
class Exclusion:
    rows: Ints  # (Q,) each query's own row
    groups: Ints | None  # (dataset rows,)
    forward: bool = False  # whether later groups are barred too

    @classmethod
    def of(cls, training: Training, rows: Ints | None, forward: bool = False) -> Self | None:
        return None if rows is None else cls(rows, training.relation().groups, forward)

    def take(self, queries: Ints) -> Self:
        return replace(self, rows=self.rows[queries])

    def bars(self, rows: Ints) -> Bools:
        """Tell which `rows` (K, 1) or (K, Q) are barred by their groups, for each query: (K, Q)."""
        assert self.groups is not None
        compare = np.greater_equal if self.forward else np.equal
        return np.asarray(compare(self.groups.take(rows), self.groups.take(self.rows)))

    def remaining(self, packed: PackedRows, rows: Ints, counts: Ints) -> Ints:
        """Return the `counts` (Q, K) of some entries, less the rows that may not vote."""
        if self.groups is not None:
            return counts * ~self.bars(rows.T).T
        is_own = rows == packed.representatives(self.rows)[:, None]
        return np.asarray(counts - (is_own & (counts > 0)))
