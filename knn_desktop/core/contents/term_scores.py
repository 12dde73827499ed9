"""What a text or picture alone says about the target, by ridge regression on its vector.

A training row's own score would give its target away. So its level is scored by a fit that saw
neither it nor its group, and only other items get the fit to all rows. D is the outputs.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from knn_desktop.core.contents.items import Contents, Space
from knn_desktop.core.targets import NumberTarget, Target
from knn_desktop.util.arrays import Floats, Ints, Singles
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import in_parallel, spans
from knn_desktop.util.progress import checkpoint

SAME = 1 - 1e-9
"""Two items with a cosine above this are the same."""

_FOLDS = 5
_PENALTY = 1.0
_STEPS = 20
_SETTLED = 1e-3  # of the squared residual at the start
_MOST_SCORES = 1_000_000  # levels x outputs
_FEWEST_OUTPUTS, _MOST_OUTPUTS = 10, 100  # that many classes are squeezed into
_COLUMNS_AT_ONCE = 48


@dataclass(frozen=True, eq=False)
class TermScores:
    space: Space
    stored: Floats  # (L + 1, D) The last is for a blank, which says nothing.
    duals: Floats  # (L, D) A new item's score is the sum of these, by its cosines.
    _latest: Memo[Floats]

    @property
    def outputs(self) -> int:
        return int(self.stored.shape[1])

    def of(self, values: Ints, cosines: Floats | None = None) -> Floats:
        """Return the scores (Q, D) of any `values` (Q,), whose `cosines` (L, Q) may be at hand."""
        scores = self.stored.take(values, axis=0, mode="clip")
        new = np.flatnonzero(values >= len(self.stored))
        for span in spans(len(new), 4 * _MOST_SCORES // len(self.stored)):
            some = new[span]
            work = partial(self._of_new, values, some, cosines)
            scores[some] = self._latest.get(values[some].tobytes(), work)
        return scores

    def _of_new(self, values: Ints, some: Ints, known: Floats | None) -> Floats:
        cosines = self.space.cosines(values[some]) if known is None else known[:, some]
        # The same item as a stored one has the same score, so that it stays at a distance of 0.
        is_stored = cosines.max(axis=0)[:, None] > SAME
        return np.where(is_stored, self.stored[cosines.argmax(axis=0)], cosines.T @ self.duals)


def fit_scores(
    contents: Contents[Any],
    space: Space,
    target: Target,
    rows: Ints,
    cells: Ints,
    groups: Ints | None,
) -> TermScores:
    """Fit the scores to the training `rows` (n,), which have these `cells` and `groups` (n,)."""
    size = contents.size
    has_item = cells < size
    levels = contents.firsts[cells[has_item]]
    counts = np.bincount(levels, minlength=size)
    totals = _totals(target, rows[has_item], levels, size)
    folds = _folds(contents, levels, None if groups is None else groups[has_item])

    # Fit 0 to 4 each leave out a fold, and the last leaves out none.
    seen = (counts[:, None] * (folds[:, None] != np.arange(_FOLDS + 1))).astype(np.float32)
    duals, fitted = _ridge(space, seen, totals / np.maximum(counts, 1)[:, None])
    own_fit = np.where(counts > 0, folds, _FOLDS)
    stored = fitted[np.arange(size), own_fit][contents.firsts]
    blank = np.zeros((1, totals.shape[1]))
    return TermScores(space, np.vstack([stored, blank]), duals.astype(np.float64), Memo(4))


def _totals(target: Target, rows: Ints, levels: Ints, size: int) -> Floats:
    """Return each level's sum of centred targets: (L, D)."""
    from scipy.sparse import csr_array

    if isinstance(target, NumberTarget):
        values = np.sort(target.values[rows]) if len(rows) else np.zeros(1)
        standardised = (target.values[rows] - values.mean()) / (values.std() or 1)
        return np.bincount(levels, standardised, size)[:, None].astype(np.float64)
    classes = len(target.classes)
    labels = target.labels[rows]
    # Of two classes, the second's share says nothing that the first's does not.
    codes = np.eye(classes)[:, : 1 if classes == 2 else None]
    most = int(np.clip(_MOST_SCORES // max(1, size), _FEWEST_OUTPUTS, _MOST_OUTPUTS))
    if classes > most:  # Random directions keep the classes about equally far apart.
        codes = np.random.default_rng(0).choice([-1.0, 1.0], (classes, most))
    codes = codes - np.bincount(labels, minlength=classes) @ codes / max(1, len(rows))
    return np.asarray(csr_array((np.ones(len(rows)), (levels, labels)), (size, classes)) @ codes)


def _folds(contents: Contents[Any], levels: Ints, groups: Ints | None) -> Ints:
    """Return each level's fold, which follows from the items, so that row order changes nothing."""
    keys = contents.keys
    if groups is not None:
        # A group goes by the least key among its rows, and a level by the least among its groups.
        of_groups = np.full(groups.max(initial=0) + 1, np.iinfo(np.uint64).max)
        np.minimum.at(of_groups, groups, keys[levels])
        keys = keys.copy()
        np.minimum.at(keys, levels, of_groups[groups])
    return (keys % np.uint64(_FOLDS)).astype(np.intp)


def _ridge(space: Space, seen: Singles, means: Floats) -> tuple[Singles, Singles]:
    """Fit the levels' `means` (L, D) once for each count of their rows in `seen` (L, fits).

    Return the last fit's dual coefficients (L, D), and every fit's predictions (L, fits, D).
    """
    size, outputs = means.shape
    fits = seen.shape[1]
    duals, fitted = np.zeros((2, size, fits * outputs), np.float32)

    def solve(span: slice) -> None:
        fit, output = np.divmod(np.arange(fits * outputs)[span], outputs)
        roots = np.sqrt(seen.take(fit, axis=1))
        wanted = roots * means.take(output, axis=1).astype(np.float32)
        duals[:, span], fitted[:, span] = _conjugate_gradients(space, roots, wanted)

    in_parallel(solve, spans(fits * outputs, _COLUMNS_AT_ONCE))
    return duals[:, -outputs:], fitted.reshape(size, fits, outputs)


def _conjugate_gradients(space: Space, roots: Singles, wanted: Singles) -> tuple[Singles, Singles]:
    """Solve (R K R + penalty) x = `wanted` by column, for `roots` R. Return R x and K R x."""
    solution, fitted = np.zeros_like(wanted), np.zeros_like(wanted)
    residual, direction = wanted.copy(), wanted.copy()
    squares = first_squares = _dots(residual, residual)
    tiny = np.finfo(np.float32).tiny
    for _ in range(_STEPS):
        checkpoint()
        if (squares <= _SETTLED * first_squares).all():
            break
        change = space.gram_times(roots * direction)
        product = roots * change + np.float32(_PENALTY) * direction
        stride = squares / (_dots(direction, product) + tiny)
        solution += stride * direction
        fitted += stride * change
        residual -= stride * product
        earlier, squares = squares, _dots(residual, residual)
        direction *= squares / (earlier + tiny)
        direction += residual
    return roots * solution, fitted


def _dots(first: Singles, second: Singles) -> Singles:
    return np.asarray(np.einsum("ld,ld->d", first, second, dtype=np.float64), np.float32)
