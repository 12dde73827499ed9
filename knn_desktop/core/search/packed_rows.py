"""Training rows laid out for scanning. The layout does not depend on the settings."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.metric.levels import Levels
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.metric.scaling import Statistics
from knn_desktop.core.search.duplicates import Groups
from knn_desktop.core.search.trees.point_tree import PointTree
from knn_desktop.util.arrays import Floats, Ints, Singles
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import CHUNK, even_spans, in_parallel, spans
from knn_desktop.util.progress import checkpoint

Rounded = NDArray[np.integer[Any]]  # 16 bits

FIRST_STAGE = 1024
STAGE_GROWTH = 4


class PackedRows:
    """The rows are held as N entries, each a training row or a group of duplicate rows.

    They lie in stages, each a random sample several times larger than those before it. So a scan
    learns early how near the neighbours are, even if the file is sorted.
    """

    def __init__(
        self,
        dataset: Dataset,
        numbers: Ints,
        statistics: Statistics,
        rows: Ints,
        duplicates: Groups | None = None,
    ) -> None:
        self._dataset = dataset
        self._numbers = numbers
        self._represented_by: Ints | None = None
        counts = None
        if duplicates is not None:
            self._represented_by = np.arange(len(dataset))
            self._represented_by[rows] = rows[duplicates.first][duplicates.of]
            rows = rows[duplicates.first]
            counts = duplicates.sizes
        order = _in_stages(len(rows))
        self.rows = rows[order]  # (N,)
        self.counts = np.broadcast_to(np.intp(1), len(rows)) if counts is None else counts[order]

        self.centres = np.nan_to_num(statistics.median)  # (A, 1)
        self.lows, self.highs = statistics.low, statistics.high  # (A, 1)
        radii = np.maximum(statistics.high - self.centres, self.centres - statistics.low)
        self.radii = np.where(radii > 0, radii, 1)  # (A, 1)
        self.has_blanks = statistics.count < (len(rows) if counts is None else counts.sum())
        self.trees: Memo[PointTree] = Memo(2)
        self.quantised: Memo[tuple[float, Floats]] = Memo(2)
        self._singles: Memo[Singles] = Memo()
        self._cells: Memo[NDArray[Any]] = Memo(2)
        self._norms: Memo[Singles] = Memo(4)
        self._rounded: Memo[Rounded] = Memo()

    def __len__(self) -> int:
        return len(self.rows)

    def representatives(self, rows: Ints) -> Ints:
        """Return the row that represents each of these training rows here."""
        return rows if self._represented_by is None else self._represented_by[rows]

    def values(self, numbers: Ints, entries: slice | Ints) -> Floats:
        """Return values in the file's units, with blanks at the median: (numbers, entries)."""
        values = self._dataset.gather(self._numbers[numbers], self.rows[entries])
        if self.has_blanks[numbers].any():
            np.copyto(values, self.centres[numbers], where=np.isnan(values))
        return values

    def fill_shifts(self, probe: Probe) -> Floats:
        """Return how far leaving a row out moves each value that stands in for blanks: (A, Q)."""
        shifts = np.abs(probe.fills - self.centres[probe.numbers])
        return np.asarray(shifts * self.has_blanks[probe.numbers])

    def standardised(self, numbers: Ints, entries: slice | Ints) -> Floats:
        """Return values between -1 and 1, with the median at 0: (numbers, entries)."""
        values = self.values(numbers, entries)
        values -= self.centres[numbers]
        values /= self.radii[numbers]
        return values

    def singles(self) -> Singles:
        """Return every number, standardised, in float32: (A, N)."""

        def build() -> Singles:
            numbers = np.arange(len(self._numbers))
            singles = np.empty((len(numbers), len(self)), dtype=np.float32)

            def fill(span: slice) -> None:
                singles[span] = self.standardised(numbers[span], slice(None))

            in_parallel(fill, even_spans(len(numbers), CHUNK // len(self)))
            return singles

        return self._singles.get(None, build)

    def cells(self, levels: Levels) -> NDArray[Any]:
        """Return the cell of every feature that is compared level by level: (B, N)."""
        return self._cells.get(levels, lambda: levels.stored.take(self.rows, axis=1))

    def norms(self, weights: Singles) -> Singles:
        """Return each entry's sum of squared `singles`, with `weights` (A,): (1, N)."""

        def build() -> Singles:
            singles = self.singles()
            norms = np.empty((1, len(self)), dtype=np.float32)
            for span in spans(len(self), CHUNK // len(weights)):
                checkpoint()
                norms[0, span] = weights @ np.square(singles[:, span])
            return norms

        return self._norms.get(weights.tobytes(), build)

    def rounded(self, numbers: Ints, units: Floats, step: float) -> Rounded:
        """Return some numbers as whole steps above their lowest values, in int16: (numbers, N)."""

        def build() -> Rounded:
            rounded = np.empty((len(numbers), len(self)), dtype=np.int16)

            def fill(span: slice) -> None:
                values = self.values(numbers[span], slice(None))
                values -= self.lows[numbers[span]]
                values /= units[span]
                values /= step
                rounded[span] = np.rint(values, out=values)

            in_parallel(fill, even_spans(len(numbers), CHUNK // len(self)))
            return rounded

        return self._rounded.get((numbers.tobytes(), units.tobytes(), step), build)

    @cached_property
    def usual_deviations(self) -> Floats:
        """Return how far from the median nine in ten of a sample's values lie: (A, 1)."""
        values = self.values(np.arange(len(self._numbers)), slice(FIRST_STAGE))
        deviations = np.sort(np.abs(values - self.centres))
        return deviations[:, [deviations.shape[1] * 9 // 10]]


def _in_stages(count: int) -> Ints:
    """Return an order that keeps each stage's items ascending, so that gathering stays quick."""
    ends = [FIRST_STAGE]
    while 2 * ends[-1] < count:
        ends.append(ends[-1] * STAGE_GROWTH)
    ends[-1] = count
    stage = np.full(count, len(ends) - 1, dtype=np.uint8)
    if len(ends) > 1:
        sample = np.random.default_rng(0).choice(count, ends[-2], replace=False)
        stage[sample] = np.searchsorted(ends, np.arange(len(sample)), side="right")
    return np.argsort(stage, kind="stable")
