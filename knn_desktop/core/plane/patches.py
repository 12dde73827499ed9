"""The nearest points to each pixel, where the pixels of a patch share one search of a tree.

Their neighbours all lie within the k-th distance of the patch's centre plus twice its radius. Where
the tree is quick, the search stops short of that. Pixels that turn out to reach beyond it get one
of their own.
"""

from collections.abc import Iterator

import numpy as np

from knn_desktop.core.metric.distances import Norm
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.search.trees.point_tree import Found, PointTree
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

_TREE_DIMENSIONS = 4
_MOST_PIXELS = 0.9  # lie within this share of their patch's radius
_MOST_DOUBLINGS = 2  # of a patch's search; beyond that, its pixels are better off alone
_SOUND_FROM = 2e-5
"""Below this share of its patch's squared size, a product's rounding could spoil a square."""


class PatchSearch:
    def __init__(self, points: Floats, norm: Norm, labels: Ints | None) -> None:
        """Search among `points` (D, N). With `labels`, only the nearest of one class is kept."""
        self._points = points
        self._norm = norm
        self._labels = labels
        self._tree = PointTree(points.T, norm.power)
        # The slower a search of the tree, the more pixels should share it.
        self.side = 4 if len(points) <= _TREE_DIMENSIONS else 10

    def nearest(self, patches: Floats, k: int) -> Iterator[tuple[Ints, Floats, Ints]]:
        """Find the nearest entries, ties included, to the pixels of `patches` (D, P, n).

        Yield some pixels' flat positions (q,) at a time, with their distances and entries (q, K).
        """
        tree = self._tree
        dimensions, _, count = patches.shape
        pixels = patches.reshape(dimensions, -1)
        centres = patches.mean(axis=2)
        offsets = tree.norm.length(np.abs(patches - centres[..., None]))
        radii = offsets.max(axis=1)

        def limits(some: Ints, kth: Floats) -> Floats:
            return np.asarray((kth + radii[some]) * tree.distortion * TIE + radii[some])

        if self._norm.power in (1, 2, np.inf) and dimensions <= _TREE_DIMENSIONS:
            searches = self._short_searches(centres.T, radii * _MOST_PIXELS, k)
        else:
            searches = tree.within_limits(centres.T, k, limits)
        waiting = np.ones(pixels.shape[1], dtype=np.bool_)
        for some, reach, entries, horizon in searches:
            limit = limits(some, reach[:, min(k, reach.shape[1]) - 1])
            complete = horizon > limit
            room = np.where(complete[:, None], np.inf, horizon[:, None] / TIE - offsets[some])
            widths = self._widths(entries, reach <= limit[:, None], complete)
            for chosen in _alike(widths, CHUNK // count):
                shared = entries[chosen, : widths[chosen].max()]
                distances, columns, sound = self._rank(patches[:, some[chosen]], shared, k)
                kth = distances[:, min(k, distances.shape[1]) - 1]
                (served,) = (sound & (kth * TIE <= room[chosen].ravel())).nonzero()
                members = (some[chosen, None] * count + np.arange(count)).take(served)
                waiting[members] = False
                if len(served) < len(distances):
                    distances, columns = distances.take(served, 0), columns.take(served, 0)
                columns += (served // count * shared.shape[1])[:, None]
                yield members, distances, shared.take(columns)

        (alone,) = waiting.nonzero()
        for found in tree.within_limits(pixels[:, alone].T, k, lambda _, kth: kth * TIE):
            yield alone[found.queries], found.distances, found.positions

    def _short_searches(self, centres: Floats, margins: Floats, k: int) -> Iterator[Found]:
        """Search about `margins` past the k-th distance, for the centres where that pays."""
        length = 3 * k // 2 + 3
        first = self._tree.nearest(centres, np.arange(len(centres)), length)
        wanted = first.distances[:, min(k, len(self._points.T)) - 1] + margins
        enough = first.horizon > wanted
        yield first.take(enough)
        inner = first.distances[:, 0] ** 2
        # The number of points grows with the square of the radius.
        growth = (wanted**2 - inner) / (first.horizon**2 - inner)
        doublings = np.where(enough, 0, np.ceil(np.log2(growth)).clip(min=1))
        for times in range(1, _MOST_DOUBLINGS + 1):
            checkpoint()
            if len(some := np.flatnonzero(doublings == times)):
                yield self._tree.nearest(centres, some, length << times)

    def _widths(self, entries: Ints, needed: Bools, complete: Bools) -> Ints:
        """Return how many of its `entries` (P, K) each patch has to compare its pixels with."""
        widths: Ints = np.count_nonzero(needed, axis=1)
        if self._labels is not None and complete.any():
            labels = self._labels.take(entries)
            widths[complete & ~(needed & (labels != labels[:, :1])).any(axis=1)] = 1
        return widths

    def _rank(self, patches: Floats, entries: Ints, k: int) -> tuple[Floats, Ints, Bools]:
        """Return each pixel's nearest distances, their columns, and whether they are sound."""
        if self._norm.power == 2:
            checkpoint()
            squares, sizes = _squares(patches, self._points.take(entries, axis=1))
            squares, columns = _smallest(squares, k, TIE**2)
            return np.sqrt(squares), columns, squares[:, 0] > _SOUND_FROM * sizes
        distances = np.empty((*patches.shape[1:], entries.shape[1]))
        for span in spans(entries.shape[1], CHUNK // patches.size):
            checkpoint()
            gaps = self._points.take(entries[:, span], axis=1)[:, :, None] - patches[..., None]
            distances[..., span] = self._norm.length(np.abs(gaps, out=gaps))
        distances, columns = _smallest(distances.reshape(-1, entries.shape[1]), k, TIE)
        return distances, columns, np.ones(len(distances), dtype=np.bool_)


def _squares(patches: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Return the squared distances (P * n, K) from `patches` (D, P, n) to `points` (D, P, K).

    Also return each pixel's (P * n,) from the first of its patch, which their rounding grows with.
    """
    pixels, points = patches - patches[..., :1], points - patches[..., :1]
    own, theirs = (np.einsum("d...,d...", each, each)[None] for each in (pixels, points))
    left = np.concatenate([-2 * pixels, own, np.ones_like(own)]).transpose(1, 2, 0)
    right = np.concatenate([points, np.ones_like(theirs), theirs]).transpose(1, 0, 2)
    return (left.copy() @ right).reshape(own.size, -1), own.ravel()


def _smallest(values: Floats, k: int, tie: float) -> tuple[Floats, Ints]:
    """Return the k smallest in each row of `values` and any that `tie`, and their columns.

    The columns ride in the values' last bits, which is twice as quick as an argsort.
    """
    spare = 2 ** (values.shape[1] - 1).bit_length() - 1
    bits = values.view(np.int64)
    bits &= ~spare
    bits |= np.arange(values.shape[1])
    bits.sort()
    if k < values.shape[1]:
        reach = values[:, k - 1 : k] * tie
        (tied,) = (values[:, k] <= reach[:, 0]).nonzero()
        k = int(np.count_nonzero(values[tied] <= reach[tied], axis=1).max(initial=k))
    return values[:, :k].copy(), bits[:, :k] & spare


def _alike(widths: Ints, room: int) -> Iterator[Ints]:
    """Yield positions in `widths`, in groups of about one width that come to at most `room`."""
    bands = np.log2(widths).astype(np.intp)
    for band in np.unique(bands).tolist():
        (positions,) = (bands == band).nonzero()
        yield from (positions[span] for span in spans(len(positions), room >> band + 1))
