"""Rough Manhattan distances, from numbers rounded to 16-bit integers.

All the weighted numbers are rounded on one common step, so a distance is a sum of integers. These
take half the memory of float32, and the processor handles twice as many at once.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.search.packed_rows import PackedRows, Rounded
from knn_desktop.core.search.screens.base import CategoryTerms, Precision, RoughScores, tile_length
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

_SUMMED = 32  # numbers whose differences are added in 16 bits, before float32 takes over
_LONG_RUN = 4096  # entries: numpy is slower on shorter runs
_DIFFERENCES = 2 * CHUNK  # held at once
_SCORES = CHUNK // 4  # finished at once, while they are in the cache
_CACHE_LINE = 32  # sums
_FEWEST_STEPS = 32  # in a number's usual deviation; coarser rounding passes too many rows


@dataclass(frozen=True)
class Rounding:
    """A value x of one of the `numbers` becomes round((x - lowest) / units / step)."""

    numbers: Ints  # (A,) those that the metric compares
    units: Floats  # (A, 1)
    step: float
    is_fine: bool  # False where outliers make the step too long to tell ordinary rows apart

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, metric: FittedMetric, packed: PackedRows) -> Self | None:
        """Return None unless the distance sums absolute differences and some number varies."""
        if metric.formula.power != 1 or metric.exemplar_weights is not None:
            return None
        numbers = np.flatnonzero(metric.usable[metric.numbers])
        units = metric.units(numbers)
        ranges = np.sort((packed.highs[numbers] - packed.lows[numbers]) / units, axis=None)
        # A difference must fit in int16, and a sum of them in uint16.
        step = max(ranges.max(initial=0) / 32_767, ranges[-_SUMMED:].sum() / (65_535 - _SUMMED))
        if not 1e-100 < step < 1e100:
            return None
        deviation = (packed.usual_deviations[numbers] / units).mean()
        return cls(numbers, units, float(step), bool(deviation >= _FEWEST_STEPS * step))

    def rows(self, packed: PackedRows) -> Rounded:
        """Return the rounded rows: (A, N)."""
        return packed.rounded(self.numbers, self.units, self.step)


class RoundedScreen:
    """Scores are distances in steps, less the part that is the same for all of a query's rows."""

    precision: Precision = np.float32

    def __init__(
        self, metric: FittedMetric, packed: PackedRows, probe: Probe, rounding: Rounding
    ) -> None:
        numbers = probe.numbers
        self._rows = rounding.rows(packed)
        self._positions = np.searchsorted(rounding.numbers, numbers)
        units = rounding.units[self._positions]
        step = rounding.step
        self._used = used = np.isfinite(probe.units)  # (A, Q)

        # Beyond a number's range, a query is farther from every row by the same amount.
        lows = packed.lows[numbers]
        inside = probe.values.clip(lows, packed.highs[numbers])
        exact = (inside - lows) / units / step
        self._query = np.rint(exact).astype(np.int16)
        self._omitted = (np.abs(probe.values - inside) / units / step).sum(axis=0, where=used)

        # Leaving a row out changes the scales and the medians a little from those of the rounding.
        stretches = units / probe.units
        least = np.where(used.any(axis=0), stretches.min(axis=0, where=used, initial=np.inf), 1)
        self._distortion = np.maximum(stretches.max(axis=0) / least, 1)
        errors = 0.5 + np.abs(exact - self._query) + packed.fill_shifts(probe) / units / step
        self._error = errors.sum(axis=0, where=used) + 1e-6

        table = (probe.tables / step / least).astype(np.float32)
        self._categories = CategoryTerms(metric.levels, packed, probe, table, added=True)
        terms = len(numbers) / _SUMMED + len(probe.categories) + 4
        self._gamma = terms * float(np.finfo(np.float32).eps)

    def tile_length(self, queries: int, chunk: int) -> int:
        width = len(self._positions) // 2 + len(self._categories.coefficients)
        return max(min(_LONG_RUN, chunk), tile_length(queries, width, chunk))

    def scores(self, entries: slice) -> RoughScores:
        sums, *others = (self._sums(some, entries) for some in spans(len(self._query), _SUMMED))
        scores = np.empty(sums.shape[::-1], np.float32)
        categories = self._categories
        for span in spans(len(scores), _SCORES // len(sums)):
            piece = scores[span]
            piece[:] = sums[:, span].T
            for more in others:
                piece += more[:, span].T
            own = slice(entries.start + span.start, entries.start + span.stop)
            if len(categories.coefficients):
                piece += categories.indicators(own).T @ categories.coefficients
            categories.look_up(own, piece, np.add)
        return scores

    def limits(self, kth_scores: Floats) -> Floats:
        kth_at_most = kth_scores * (1 + self._gamma) + self._error + self._omitted
        reach = kth_at_most * self._distortion * TIE**2
        limits: Floats = (reach - self._omitted + self._error) * (1 + self._gamma)
        return limits

    def _sums(self, numbers: slice, entries: slice) -> Rounded:
        """Add up the absolute differences in some of the probe's `numbers`: (Q, T)."""
        every = len(self._positions) == len(self._rows)
        rows = self._rows[numbers if every else self._positions[numbers], entries]
        query = self._query[numbers, :, None]
        used = self._used[numbers].T
        width, length = rows.shape
        count = len(used)
        run = min(length, _DIFFERENCES // width)
        room = np.empty((min(count, _DIFFERENCES // width // run), width, run), np.int16)
        # Rows an odd number of cache lines apart do not evict each other when read by column.
        stride = (math.ceil(length / _CACHE_LINE) | 1) * _CACHE_LINE
        sums = np.empty((count, stride), np.uint16)[:, :length]
        has_blanks = not used.all()
        for some in spans(count, len(room)):
            checkpoint()  # A whole tile takes longer than a click should wait.
            for span in spans(length, run):
                gaps = room[: some.stop - some.start, :, : span.stop - span.start]
                np.subtract(rows[:, span], query[:, some].swapaxes(0, 1), out=gaps)
                np.abs(gaps, out=gaps)
                if has_blanks:
                    gaps[~used[some]] = 0
                np.add.reduce(gaps.view(np.uint16), 1, np.uint16, out=sums[some, span])
        return sums
