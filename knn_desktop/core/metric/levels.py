"""Features that are compared level by level: categories and, under PEBLS, everything else too.

The levels of all B such features are numbered in one run of L "cells", so that one table (L, Q)
holds the difference of every stored value from each of Q queries.
"""

from dataclasses import dataclass

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.metric.codings import Coding
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.memo import Memo
from knn_desktop.util.progress import checkpoint

MOST_CLASS_COUNTS = 20_000_000  # levels x classes
_MOST_LEVELS_IN_A_TABLE = 200


@dataclass(frozen=True, eq=False)
class ValueTable:
    """How a feature's L levels or bins divide among the classes, and so how far apart they are."""

    levels: tuple[str, ...]
    counts: Ints  # (L, C)
    differences: Floats  # (L, L)


class Levels:
    """The cell of every row, and how many training rows of each class each cell holds."""

    def __init__(self, dataset: Dataset, codings: dict[int, Coding], rows: Ints) -> None:
        self.features = np.array(list(codings), dtype=np.intp)  # (B,)
        self.codings = list(codings.values())
        self.contents = {
            index: contents
            for index, feature in enumerate(codings)
            if (contents := dataset.features[feature].contents) is not None
        }
        self._dataset, self._rows = dataset, rows
        self._sizes = np.array([c.size for c in self.codings], dtype=np.intp)
        self.starts = np.concatenate([[0], np.cumsum(self._sizes)])  # (B + 1,)
        self.owner = np.repeat(np.arange(len(codings)), self._sizes)  # (L,) each cell's feature
        cell_type = np.min_scalar_type(len(self.owner))
        self.stored = np.empty((len(codings), len(dataset)), cell_type)  # (B, rows)
        self.totals = np.zeros(len(self.owner), dtype=np.intp)  # (L,)
        for index, (feature, coding) in enumerate(codings.items()):
            checkpoint()
            cells = coding.cells(dataset.features[feature].values)
            valid = (cells >= 0) & (cells < coding.size)
            own = np.where(valid, cells, 0).astype(np.intp)
            self.stored[index] = own + self.starts[index]
            self.totals[self.span(index)] = np.bincount(own[rows], valid[rows], coding.size)
        self._class_counts: Memo[Floats] = Memo()

    def span(self, index: int) -> slice:
        """The cells of one feature."""
        return slice(self.starts[index], self.starts[index + 1])

    def commonest(self, index: int, count: int) -> Ints:
        """Up to `count` of one feature's cells that hold training rows, counted from its first."""
        totals = self.totals[self.span(index)]
        cells = np.argsort(-totals, kind="stable")[:count]
        return cells[totals[cells] > 0]

    def class_counts(self) -> Floats:
        """Training rows by class and cell: (C, L)."""

        def count() -> Floats:
            labels = self._dataset.labels[self._rows]
            if len(self._dataset.classes) * len(self.owner) > MOST_CLASS_COUNTS:
                raise InputError(
                    f"Value differences for {len(self.owner):,} levels and "
                    f"{len(self._dataset.classes):,} classes pass the limit of "
                    f"{MOST_CLASS_COUNTS:,} pairs. Compare categories by matching, or leave out "
                    "the feature with the most levels."
                )
            counts = np.zeros((len(self._dataset.classes), len(self.owner)))
            for index, (cells, size) in enumerate(zip(self.stored, self._sizes, strict=True)):
                checkpoint()
                pairs = labels * size + cells[self._rows] - self.starts[index]
                found = np.bincount(pairs, minlength=len(counts) * size)
                counts[:, self.span(index)] = found.reshape(-1, size)
            return counts

        return self._class_counts.get(None, count)

    def locate(self, values: Floats, left_out: Ints | None) -> tuple[Ints, Bools]:
        """Return the cells of queries' `values` (B, Q), and where training rows share them.

        Any text or picture can be compared, and a new one lies past its feature's last cell.
        """
        own = np.reshape(
            [c.cells(v) for c, v in zip(self.codings, values, strict=True)], values.shape
        )
        valid = ~np.isnan(values) & (own >= 0) & (own < self._sizes[:, None])
        cells = np.where(valid, own, 0).astype(np.intp) + self.starts[:-1, None]
        seen = valid & (self._remaining(cells, left_out) > 0)
        for index, contents in self.contents.items():
            seen[index] = contents.holds(values[index])
            cells[index] = np.where(seen[index], values[index], contents.size) + self.starts[index]
        return cells, seen

    def cells_of(self, index: int, rows: Ints) -> Ints:
        """Return the cells of some rows in one feature, counted from that feature's first."""
        return np.asarray(self.stored[index].take(rows).astype(np.intp) - self.starts[index])

    def value_table(self, feature: int) -> ValueTable | None:
        """Return the table of a feature's commonest cells, or None if it has no cells."""
        if feature not in self.features or self._dataset.has_contents[feature]:
            return None
        index = self.features.tolist().index(feature)
        seen = np.sort(self.commonest(index, _MOST_LEVELS_IN_A_TABLE))
        counts = self.class_counts()[:, self.span(index)][:, seen]
        differences = np.zeros((len(seen), len(seen)))
        for shares in counts / counts.sum(axis=0):
            differences += np.abs(shares - shares[:, None])
        names = self.codings[index].names()
        return ValueTable(
            tuple(names[cell] for cell in seen), counts.T.astype(np.intp), differences
        )

    def _remaining(self, cells: Ints, left_out: Ints | None) -> Ints:
        totals = self.totals[cells]
        return totals if left_out is None else totals - (cells == self.stored[:, left_out])
