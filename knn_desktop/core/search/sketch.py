"""Candidates for one Euclidean query, from rows rounded to small whole numbers.

One query's time goes into reading the rows from memory. So three rows share each float64, in lanes
of 16 bits, and one exact product by BLAS scores them all. Rounding moves a point by a known amount
at most, and a lane that overflows adds a known amount at most to the next. Every other error only
lowers a score, so the exact distances of the best rows tell how far to look.
"""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.metric.distances import Norm
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.search.options import SearchMethod, SearchOptions
from knn_desktop.core.search.packed_rows import FIRST_STAGE, PackedRows
from knn_desktop.core.search.ranking import Candidates
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import in_parallel, spans

Result = TypeVar("Result")
Shorts = NDArray[np.uint16]

Decide = Callable[[Candidates], tuple[Result, float]]
"""From one query's candidates to the search's result among them, and its k-th distance."""

_SKETCH_FROM = 20_000  # entries
_MOST_CANDIDATES = 1 / 32  # of the entries: with more than this, a scan is quicker
_LARGEST_GROUP = 64
_HIGHEST = 2**16 - 1
_PLACES = (1, 2**16, 2**32)
_LANES = len(_PLACES)
_ALIGNER = 2.0**52  # With this added, the low bits of a float64 are the whole number it held.
_FARTHEST = 255


def should_sketch(
    metric: FittedMetric, packed: PackedRows, probe: Probe, options: SearchOptions
) -> bool:
    if metric.formula != Norm(2) or not len(probe.numbers):
        return False
    if options.method is None:
        return len(packed) >= _SKETCH_FROM
    return options.method is SearchMethod.SKETCH


class Sketch:
    """One query among the rounded rows. A score is half a squared distance, in steps."""

    def __init__(
        self, metric: FittedMetric, packed: PackedRows, probe: Probe, options: SearchOptions
    ) -> None:
        numbers = probe.numbers
        units = metric.units(numbers)
        mismatches = metric.weights[metric.levels.features[probe.categories]].sum()
        scale, self._points = packed.sketches.get(
            (numbers.tobytes(), units.tobytes(), mismatches, options),
            lambda: _build(packed, numbers, units, mismatches, options),
        )
        centres, steps = packed.centres[numbers], units / scale
        exact = _clip_radius((probe.values - centres) / steps)[:, 0]
        self._query = np.rint(exact)
        # Leaving a row out changes the scales and the medians a little from the sketch's.
        self._scale = scale * max(1, (probe.units / units).max())
        moved_fills = np.abs(probe.fills - centres) / steps * packed.has_blanks[numbers]
        rounding = math.sqrt(len(numbers)) / 2 + math.dist(exact, self._query)
        self._error = rounding + moved_fills.sum() + 1e-6
        self._carry = (2 * _FARTHEST + rounding) ** 2 / 2 // (_HIGHEST + 1) + 1

        terms = np.square(probe.tables[:, 0] * scale) / 2
        self._terms = np.fmin(terms, _HIGHEST // 2).astype(np.uint16)
        self._cells = [packed.cells(metric.levels)[category] for category in probe.categories]
        self._count = len(packed)
        self._most_candidates = len(packed) * (1 if options.method else _MOST_CANDIDATES)

    def search(self, k: int, decide: Decide[Result], barred: Bools | None) -> Result | None:
        """The result from entries that hold the k nearest; None if that takes too many."""
        members = min(_LARGEST_GROUP, 2 ** int(math.log2(max(1, self._count / (8 * k)))))
        scores, best = self._scores(members, barred)
        last = min(k, self._count) - 1
        kth = float(np.partition(best, last, axis=None)[last])
        limit = self._limit(math.sqrt(2 * kth) + self._error / 2)  # nearly always enough
        while limit < _HIGHEST:
            blocks, groups = np.divmod(np.flatnonzero(best <= int(limit)), best.shape[1])
            kept, places = (scores[blocks, :, groups] <= int(limit)).nonzero()
            if len(kept) > self._most_candidates:
                break
            words, lanes = np.divmod(places * best.shape[1] + groups[kept], _LANES + 1)
            entries = (blocks[kept] * _LANES + lanes) * self._points.shape[2] + words
            result, reach = decide(
                Candidates(np.zeros(1, np.intp), entries[None], SearchMethod.SKETCH)
            )
            if (needed := self._limit(reach * self._scale * TIE**2)) <= limit:
                return result
            limit = min(needed, 4 * limit)  # An overflow may have let in a very far entry.
        return None

    def _scores(self, members: int, barred: Bools | None) -> tuple[Shorts, Shorts]:
        """Each block's scores, in groups (B, members, G), and the groups' best (B, G)."""
        blocks, _, words = self._points.shape
        coefficients = np.append(-self._query, 1)
        # Halving two odd squares could take a distance of 0 down to -1, were it not for the + 1.
        own_terms = (self._query @ self._query // 2 + 1) * sum(_PLACES) + _ALIGNER
        packed = np.empty((blocks, words), dtype="<f8")
        scores = packed.view("<u2").reshape(blocks, members, -1)
        best = np.empty_like(scores[:, 0])

        def score(block: int) -> None:
            np.add(coefficients @ self._points[block], own_terms, out=packed[block])
            for lane, entries in enumerate(_lanes(block, words)):
                found = scores[block].ravel()[lane :: _LANES + 1]
                real = found[: max(0, self._count - entries.start)]
                for cells in self._cells:
                    real += self._terms.take(cells[entries])
                if barred is not None:
                    real |= barred[entries] * np.uint16(_HIGHEST)
                found[len(real) :] = _HIGHEST
            scores[block].min(axis=0, out=best[block])

        in_parallel(score, range(blocks))
        best[:, _LANES :: _LANES + 1] = _HIGHEST  # These are the floats' exponents.
        return scores, best

    def _limit(self, steps: float) -> float:
        """The highest score of an entry that is no further away than `steps`."""
        return float(np.square(steps + self._error) / 2 + 1 + self._carry)


def _build(
    packed: PackedRows, numbers: Ints, units: Floats, mismatches: float, options: SearchOptions
) -> tuple[float, Floats]:
    """The steps in one unit, and blocks (B, A + 1, W) of points with half their squared norms."""

    def weighted(entries: slice, divisors: Floats) -> Floats:
        values = packed.values(numbers, entries)
        values -= packed.centres[numbers]
        values /= divisors
        return values

    squares = np.square(weighted(slice(FIRST_STAGE), units)).sum(axis=0) + mismatches
    usual = np.sqrt(np.quantile(squares, 0.99, method="lower"))
    scale = options.sketch_radius / float(usual if 1e-100 < usual < 1e100 else 1)
    most_words = max(options.chunk // 128, 2 * options.chunk // (len(numbers) + 1))  # of a feature
    blocks = math.ceil(len(packed) / _LANES / most_words)
    words = _LARGEST_GROUP * math.ceil(len(packed) / _LANES / blocks / _LARGEST_GROUP)
    points = np.zeros((blocks, len(numbers) + 1, words))

    def fill(block: int) -> None:
        for place, entries in zip(_PLACES, _lanes(block, words), strict=True):
            values = _clip_radius(weighted(entries, units / scale))
            np.rint(values, out=values)
            filled = points[block, :, : values.shape[1]]
            filled[-1] += np.floor(np.einsum("fn,fn->n", values, values) / 2) * place
            values *= place
            filled[:-1] += values

    in_parallel(fill, range(blocks))
    return scale, points


def _lanes(block: int, words: int) -> list[slice]:
    """The entries in each lane of a block. The last may lie past the end."""
    return spans((block + 1) * _LANES * words, words, start=block * _LANES * words)


def _clip_radius(points: Floats) -> Floats:
    """Moves the far ones of `points` (A, N) inwards, which takes no two further apart."""
    points.clip(-_FARTHEST, _FARTHEST, out=points)
    lengths = np.sqrt(np.einsum("fn,fn->n", points, points))
    far = np.flatnonzero(lengths > _FARTHEST)
    points[:, far] *= _FARTHEST / lengths[far]
    return points
