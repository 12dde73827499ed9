"""Candidates for one Euclidean query, from rows that are quantised to small whole numbers.

One query's time goes into reading the rows from memory, so this method makes them small:

1. Each number is rounded to a whole number of steps. A row's score is half its squared distance in
   steps, |z|^2 / 2 - z.q + |q|^2 / 2, which fits in 16 bits for all but far rows.
2. Three rows share each float64, or word, in slots of 16 bits. Sums of whole numbers below 2^53 are
   exact, so one matrix product scores all three, and the scores are read from the result's bits.
3. Rounding, and a carry from the slot below, raise a score by a known amount at most. Every other
   error lowers it. So the exact distances of the best rows tell how high a neighbour can score.

B is the number of blocks, W the words in a block, and A the numbers that the query has.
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
Scores = NDArray[np.uint16]

Decide = Callable[[Candidates], tuple[Result, float]]
"""It ranks one query's candidates exactly, and returns the result and its k-th distance."""

_QUANTISE_FROM = 20_000  # entries
_MOST_CANDIDATES = 1 / 32  # of the entries: with more than this, a scan is quicker
_LARGEST_GROUP = 64  # entries, which are passed over together if their best score is too high
_FARTHEST = 255  # steps from the medians
_WORST_SCORE = 2**16 - 1
_SLOT_FACTORS = (1, 2**16, 2**32)  # Each moves a whole number into one slot of a word.
_SLOTS = len(_SLOT_FACTORS)
_SHORTS_IN_WORD = 4  # the three slots, and then the float's exponent
_ALIGNER = 2.0**52  # With this added, the low bits of a float64 are the whole number it held.


def should_quantise(
    metric: FittedMetric, packed: PackedRows, probe: Probe, options: SearchOptions
) -> bool:
    if metric.formula != Norm(2) or not len(probe.numbers):
        return False
    if options.method is None:
        return len(packed) >= _QUANTISE_FROM
    return options.method is SearchMethod.QUANTISED


class QuantisedSearch:
    """This searches the quantised rows for the neighbours of one query."""

    def __init__(
        self, metric: FittedMetric, packed: PackedRows, probe: Probe, options: SearchOptions
    ) -> None:
        numbers = probe.numbers
        units = metric.units(numbers)
        mismatches = metric.weights[metric.levels.features[probe.categories]].sum()
        steps_per_unit, self._words = packed.quantised.get(
            (numbers.tobytes(), units.tobytes(), mismatches, options),
            lambda: _quantise_rows(packed, numbers, units, mismatches, options),
        )
        self._count = len(packed)
        self._most_candidates = len(packed) * (1 if options.method else _MOST_CANDIDATES)

        steps = units / steps_per_unit
        unrounded = _draw_inwards((probe.values - packed.centres[numbers]) / steps)[:, 0]
        self._query = np.rint(unrounded)

        # Categories are not in the product. Each adds a term that is looked up by the row's level.
        terms = np.square(probe.tables[:, 0] * steps_per_unit) / 2
        self._category_terms = np.fmin(terms, _WORST_SCORE // 2).astype(np.uint16)
        self._cells = [packed.cells(metric.levels)[category] for category in probe.categories]

        # Leaving a row out changes the scales and the medians a little from those of the words.
        self._steps_per_unit = steps_per_unit * max(1, (probe.units / units).max())
        moved_fills = packed.fill_shifts(probe) / steps
        rounding = math.sqrt(len(numbers)) / 2 + math.dist(unrounded, self._query)
        self._distance_error = rounding + moved_fills.sum() + 1e-6
        largest_score = (2 * _FARTHEST + rounding) ** 2 / 2
        self._largest_carry = largest_score // (_WORST_SCORE + 1) + 1

    def search(self, k: int, decide: Decide[Result], barred: Bools | None) -> Result | None:
        """Decide among entries that hold the k nearest. Return None if that takes too many."""
        group_size = min(_LARGEST_GROUP, 2 ** int(math.log2(max(1, self._count / (8 * k)))))
        scores, best = self._score_rows(group_size, barred)
        place = min(k, self._count) - 1
        kth_score = float(np.partition(best, place, axis=None)[place])
        # This first guess is nearly always enough.
        limit = self._highest_score(math.sqrt(2 * kth_score) + self._distance_error / 2)
        while limit < _WORST_SCORE:
            entries = self._entries_within(int(limit), scores, best)
            if entries is None:
                break
            candidates = Candidates(np.zeros(1, np.intp), entries[None], SearchMethod.QUANTISED)
            result, kth_distance = decide(candidates)
            needed = self._highest_score(kth_distance * self._steps_per_unit * TIE**2)
            if needed <= limit:
                return result
            limit = min(needed, 4 * limit)  # An overflow may have let in a very far entry.
        return None

    def _score_rows(self, group_size: int, barred: Bools | None) -> tuple[Scores, Scores]:
        """Return the scores in G groups (B, group_size, G), and each group's best (B, G)."""
        blocks, _, width = self._words.shape
        coefficients = np.append(-self._query, 1)
        # Halving two odd squares could take a distance of 0 down to -1, were it not for the + 1.
        query_term = (self._query @ self._query // 2 + 1) * sum(_SLOT_FACTORS) + _ALIGNER
        products = np.empty((blocks, width), dtype="<f8")
        scores = products.view("<u2").reshape(blocks, group_size, -1)  # the same memory
        best = np.empty_like(scores[:, 0])

        def score(block: int) -> None:
            np.add(coefficients @ self._words[block], query_term, out=products[block])
            for slot, entries in enumerate(_entries_by_slot(block, width)):
                in_slot = scores[block].ravel()[slot::_SHORTS_IN_WORD]
                real = in_slot[: max(0, self._count - entries.start)]
                for cells in self._cells:
                    real += self._category_terms.take(cells[entries])
                if barred is not None:
                    real |= barred[entries] * np.uint16(_WORST_SCORE)
                in_slot[len(real) :] = _WORST_SCORE  # padding
            scores[block].min(axis=0, out=best[block])

        in_parallel(score, range(blocks))
        best[:, _SLOTS::_SHORTS_IN_WORD] = _WORST_SCORE  # These groups hold the exponents.
        return scores, best

    def _entries_within(self, limit: int, scores: Scores, best: Scores) -> Ints | None:
        """Return the entries that score at most `limit`, or None if they are too many."""
        groups_in_block = best.shape[1]
        blocks, groups = np.divmod(np.flatnonzero(best <= limit), groups_in_block)
        kept, members = (scores[blocks, :, groups] <= limit).nonzero()
        if len(kept) > self._most_candidates:
            return None
        words, slots = np.divmod(members * groups_in_block + groups[kept], _SHORTS_IN_WORD)
        return np.asarray((blocks[kept] * _SLOTS + slots) * self._words.shape[2] + words)

    def _highest_score(self, steps: float) -> float:
        """Return the highest score that an entry within a true distance of `steps` can have."""
        return float(np.square(steps + self._distance_error) / 2 + 1 + self._largest_carry)


def _quantise_rows(
    packed: PackedRows, numbers: Ints, units: Floats, mismatches: float, options: SearchOptions
) -> tuple[float, Floats]:
    """Return the steps in a unit of distance, and words (B, A + 1, W) of z and of |z|^2 / 2."""

    def centred(entries: slice, divisors: Floats) -> Floats:
        values = packed.values(numbers, entries)
        values -= packed.centres[numbers]
        values /= divisors
        return values

    # The step is chosen so that 99% of a sample lie within the radius.
    squares = np.square(centred(slice(FIRST_STAGE), units)).sum(axis=0) + mismatches
    radius = np.sqrt(np.quantile(squares, 0.99, method="lower"))
    steps_per_unit = options.quantised_radius / float(radius if 1e-100 < radius < 1e100 else 1)

    # A block fits the cache, and its width is a whole number of groups.
    widest = max(options.chunk // 128, 2 * options.chunk // (len(numbers) + 1))
    blocks = math.ceil(len(packed) / _SLOTS / widest)
    width = _LARGEST_GROUP * math.ceil(len(packed) / _SLOTS / blocks / _LARGEST_GROUP)
    words = np.zeros((blocks, len(numbers) + 1, width))

    def fill(block: int) -> None:
        for factor, entries in zip(_SLOT_FACTORS, _entries_by_slot(block, width), strict=True):
            points = _draw_inwards(centred(entries, units / steps_per_unit))
            np.rint(points, out=points)
            filled = words[block, :, : points.shape[1]]
            filled[-1] += np.floor(np.einsum("fn,fn->n", points, points) / 2) * factor
            points *= factor
            filled[:-1] += points

    in_parallel(fill, range(blocks))
    return steps_per_unit, words


def _entries_by_slot(block: int, width: int) -> list[slice]:
    """Return the entries in each slot of a block. The last may lie past the end."""
    return spans((block + 1) * _SLOTS * width, width, start=block * _SLOTS * width)


def _draw_inwards(points: Floats) -> Floats:
    """Move the far ones of `points` (A, N) towards 0, which takes no two further apart."""
    points.clip(-_FARTHEST, _FARTHEST, out=points)
    lengths = np.sqrt(np.einsum("fn,fn->n", points, points))
    far = np.flatnonzero(lengths > _FARTHEST)
    points[:, far] *= _FARTHEST / lengths[far]
    return points
