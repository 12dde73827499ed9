"""Candidates for one Euclidean query, from rows rounded to 16-bit whole numbers.

One query's time goes into reading the rows from memory, and these are half the size of float32.
Rounding moves a point by a known amount at most. Clipping and overflow only ever lower a score, so
a score is a lower bound, and the exact distances of the best say how far to look.
"""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.dataset import Bools, Floats, Ints
from knn_desktop.core.distances import Norm
from knn_desktop.core.model import Model
from knn_desktop.core.parallel import CHUNK, CORES, Tick, in_parallel, spans
from knn_desktop.core.probe import Probe
from knn_desktop.core.progress import Progress, portion
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.search.store import FIRST_STAGE, Store

Result = TypeVar("Result")
Shorts = NDArray[np.uint16]

Judge = Callable[[Ints], tuple[Result, float]]
"""From entries (1, K) to the search's result among them, and its k-th distance."""

SKETCH_FROM = 20_000  # entries
_CROWD = 1 / 32  # of the entries: with more candidates than this, a finer scan is quicker
_LARGEST_GROUP = 64
_HIGHEST = 2**16 - 1
_USUAL_RADIUS = 180  # Half the squared distance of two points within it fits in 16 bits.
_FARTHEST = 255


def can_sketch(model: Model, store: Store, probe: Probe) -> bool:
    return model.metric == Norm(2) and len(probe.numbers) > 0 and len(store) >= SKETCH_FROM


class Sketch:
    """Each entry's score for one query: half its squared distance, in steps of the rounding."""

    def __init__(self, model: Model, store: Store, probe: Probe, progress: Progress) -> None:
        numbers = probe.numbers
        units = model.units(numbers)
        mismatches = model.weights[model.levels.features[probe.categories]].sum()
        scale, points = store.sketches.get(
            (numbers.tobytes(), units.tobytes(), mismatches),
            lambda: _draw(store, numbers, units, mismatches, portion(progress, 0, 0.9)),
            progress,
        )
        centres, steps = store.centres[numbers], units / scale
        exact = np.clip((probe.values - centres) / steps, -_FARTHEST, _FARTHEST)[:, 0]
        query = np.rint(exact).astype(np.intp)
        # Leaving a row out changes the scales and the medians a little from the sketch's.
        self._scale = scale * max(1, (probe.units / units).max())
        moved_fills = np.abs(probe.fills - centres) / steps * store.has_blanks[numbers]
        rounding = math.sqrt(len(numbers)) / 2 + math.dist(exact, query)
        self._error = rounding + moved_fills.sum() + 1e-6

        coefficients = np.append(-query, 1).astype(np.uint16)
        # Halving two odd squares could take a distance of 0 down to -1, were it not for the + 1.
        own_term = np.uint16((query @ query // 2 + 1) & _HIGHEST)
        terms = np.fmin(np.square(probe.tables[:, 0] * scale) / 2, _HIGHEST // 2).astype(np.uint16)
        cells = store.cells(model.levels)
        self._count = len(store)
        self._scores = np.empty(self._count + -self._count % _LARGEST_GROUP, dtype=np.uint16)
        self._scores[self._count :] = _HIGHEST

        def score(entries: slice, _: Tick) -> None:
            scores = np.einsum("f,fn", coefficients, points[:, entries], out=self._scores[entries])
            scores += own_term
            for category in probe.categories:
                scores += terms.take(cells[category, entries])

        rounds = math.ceil(points.size / (16 * CHUNK * CORES))  # Equal shares leave no core idle.
        share = max(CHUNK // 8, math.ceil(len(store) / rounds / CORES))
        in_parallel(score, spans(len(store), share), portion(progress, 0.9, 1))

    def search(self, k: int, judge: Judge[Result], barred: Bools | None = None) -> Result | None:
        """The result from entries that hold the k nearest; None if that takes too many."""
        if barred is not None:
            self._scores[: self._count] |= barred * np.uint16(_HIGHEST)
        members = min(_LARGEST_GROUP, 2 ** int(math.log2(max(1, self._count / (8 * k)))))
        dealt = self._scores.reshape(members, -1)
        best, last = dealt.min(axis=0), min(k, self._count) - 1
        kth = float(np.partition(best, last)[last])
        limit = self._limit(math.sqrt(2 * kth) + self._error / 2)  # nearly always enough
        while limit < _HIGHEST:
            (groups,) = (best <= int(limit)).nonzero()
            places, kept = (dealt.take(groups, axis=1) <= int(limit)).nonzero()
            if len(kept) > _CROWD * self._count:
                break
            entries = places * len(best) + groups[kept]
            result, reach = judge(entries[None])
            if (needed := self._limit(reach * self._scale * TIE**2)) <= limit:
                return result
            limit = needed
        return None

    def _limit(self, steps: float) -> float:
        """The highest score of an entry that is no further away than `steps`."""
        return float(np.square(steps + self._error) / 2 + 1)


def _draw(
    store: Store, numbers: Ints, units: Floats, mismatches: float, progress: Progress
) -> tuple[float, Shorts]:
    """The steps in one unit, and the points (A + 1, N) in steps, with half their squared norms."""

    def weighted(entries: slice, divisors: Floats) -> Floats:
        values = store.values(numbers, entries)
        values -= store.centres[numbers]
        values /= divisors
        return values

    squares = np.square(weighted(slice(FIRST_STAGE), units)).sum(axis=0) + mismatches
    usual = np.sqrt(np.quantile(squares, 0.99, method="lower"))
    scale = _USUAL_RADIUS / float(usual if 1e-100 < usual < 1e100 else 1)
    points = np.empty((len(numbers) + 1, len(store)), dtype=np.int16)

    def fill(entries: slice, _: Tick) -> None:
        values = weighted(entries, units / scale)
        np.rint(values.clip(-_FARTHEST, _FARTHEST, out=values), out=values)
        points[:-1, entries] = values
        points[-1, entries] = np.einsum("fn,fn->n", values, values).astype(np.intp) // 2

    in_parallel(fill, spans(len(store), max(4096, 2 * CHUNK // len(numbers))), progress)
    return scale, points.view(np.uint16)
