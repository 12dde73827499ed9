"""Training rows laid out for scanning. The layout does not depend on the settings."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.metric.levels import Levels
from knn_desktop.core.metric.scaling import Statistics
from knn_desktop.core.search.duplicates import Groups
from knn_desktop.core.search.point_tree import PointTree
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import CHUNK, Tick, even_spans, in_parallel, spans
from knn_desktop.util.progress import Progress, no_progress

Singles = NDArray[np.float32]

FIRST_STAGE = 1024
STAGE_GROWTH = 4
PANEL = 24  # entries; OpenBLAS multiplies six at a time
ABREAST = 6  # Panels come in sets of this many.


class PackedRows:
    """N entries in stages, each a random sample several times larger than those before it.

    So a scan learns early how near the neighbours are, even if the file is sorted.
    """

    def __init__(
        self,
        dataset: Dataset,
        numbers: Ints,
        statistics: Statistics,
        rows: Ints,
        duplicates: Groups | None = None,
    ) -> None:
        self._dataset, self._numbers = dataset, numbers
        self._standing_for: Ints | None = None
        counts = None
        if duplicates is not None:
            self._standing_for = np.zeros(len(dataset), dtype=np.intp)
            self._standing_for[rows] = rows[duplicates.first][duplicates.of]
            rows, counts = rows[duplicates.first], duplicates.sizes
        order = _in_stages(len(rows))
        self.rows = rows[order]  # (N,)
        self.counts = np.broadcast_to(np.intp(1), len(rows)) if counts is None else counts[order]

        self.centres = np.nan_to_num(statistics.median)  # (A, 1)
        radii = np.maximum(statistics.high - self.centres, self.centres - statistics.low)
        self.radii = np.where(radii > 0, radii, 1)  # (A, 1)
        self.has_blanks = statistics.count < (len(rows) if counts is None else counts.sum())
        self.trees: Memo[PointTree] = Memo(2)
        self.sketches: Memo[tuple[float, Floats]] = Memo(2)
        self._singles: Memo[Singles] = Memo()
        self._cells: Memo[NDArray[Any]] = Memo(2)
        self._norms: Memo[Singles] = Memo(4)
        self._panels: Memo[Singles] = Memo(2)

    def __len__(self) -> int:
        return len(self.rows)

    def standing_for(self, rows: Ints) -> Ints:
        """The row that represents each of these training rows here."""
        return rows if self._standing_for is None else self._standing_for[rows]

    def values(self, numbers: Ints, entries: slice | Ints) -> Floats:
        """In the file's units, with blanks at the median: (numbers, entries)."""
        values = self._dataset.gather(self._numbers[numbers], self.rows[entries])
        if self.has_blanks[numbers].any():
            np.copyto(values, self.centres[numbers], where=np.isnan(values))
        return values

    def standardised(self, numbers: Ints, entries: slice | Ints) -> Floats:
        """Between -1 and 1, with the median at 0: (numbers, entries)."""
        values = self.values(numbers, entries)
        values -= self.centres[numbers]
        values /= self.radii[numbers]
        return values

    def singles(self, progress: Progress = no_progress) -> Singles:
        """Every number, standardised, in float32: (A, N)."""

        def build() -> Singles:
            numbers = np.arange(len(self._numbers))
            singles = np.empty((len(numbers), len(self)), dtype=np.float32)

            def fill(span: slice, _: Tick) -> None:
                singles[span] = self.standardised(numbers[span], slice(None))

            in_parallel(fill, even_spans(len(numbers), CHUNK // len(self)), progress)
            return singles

        return self._singles.get(None, build, progress)

    def cells(self, levels: Levels) -> NDArray[Any]:
        """Every level-by-level feature's cell: (B, N)."""
        return self._cells.get(levels, lambda: levels.stored.take(self.rows, axis=1))

    def norms(self, weights: Singles, tick: Tick) -> Singles:
        """Each entry's sum of squared `singles`, with `weights` (A,): (1, N)."""

        def build() -> Singles:
            singles = self.singles()
            norms = np.empty((1, len(self)), dtype=np.float32)
            for span in spans(len(self), CHUNK // len(weights)):
                tick()
                norms[0, span] = weights @ np.square(singles[:, span])
            return norms

        return self._norms.get(weights.tobytes(), build)

    def panels(self, numbers: Ints, weights: Singles, tick: Tick) -> Singles:
        """The `singles` of some numbers and their `norms`, in P panels: (P, numbers + 1, PANEL).

        Member m of panel p is entry m * P + p, so that rows which lie together in the file, and
        may well be each other's neighbours, do not hide behind one panel's best score.
        """

        def build() -> Singles:
            count = ABREAST * math.ceil(len(self) / PANEL / ABREAST)
            panels = np.empty((count, len(numbers) + 1, PANEL), dtype=np.float32)

            def fill(span: slice, _: Tick) -> None:
                entries = np.arange(span.start, span.stop) + count * np.arange(PANEL)[:, None]
                points = self.standardised(numbers, entries.clip(max=len(self) - 1).ravel())
                points = points.astype(np.float32)
                norms = np.where(entries.ravel() < len(self), weights[numbers] @ points**2, np.inf)
                panels[span] = (
                    np.vstack([points, norms]).reshape(-1, *entries.shape).transpose(2, 0, 1)
                )

            in_parallel(fill, even_spans(count, CHUNK // panels[0].size), lambda _: tick())
            return panels

        return self._panels.get((numbers.tobytes(), weights.tobytes()), build, lambda _: tick())


def _in_stages(count: int) -> Ints:
    """An order that keeps each stage's items ascending, so that gathering them stays quick."""
    ends = [FIRST_STAGE]
    while 2 * ends[-1] < count:
        ends.append(ends[-1] * STAGE_GROWTH)
    ends[-1] = count
    stage = np.full(count, len(ends) - 1, dtype=np.uint8)
    if len(ends) > 1:
        sample = np.random.default_rng(0).choice(count, ends[-2], replace=False)
        stage[sample] = np.searchsorted(ends, np.arange(len(sample)), side="right")
    return np.argsort(stage, kind="stable")
