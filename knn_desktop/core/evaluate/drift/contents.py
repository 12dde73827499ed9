"""New texts and pictures are judged by how closely they resemble any of the table's."""

from typing import Any

import numpy as np

from knn_desktop.core.contents.items import Contents
from knn_desktop.core.evaluate.drift.shares import ShareTable
from knn_desktop.core.evaluate.drift.signs import Sign, UnlikeShare
from knn_desktop.util.arrays import Floats
from knn_desktop.util.progress import checkpoint
from knn_desktop.util.sampling import sample

_MOST_ANCHORS = 2_000
_MOST_MEASURED = 400  # of the table's rows, and of the new ones
_CUTS = np.array([2, 5, 10, 20, 35, 50, 65, 80]) / 100


def likenesses(contents: Contents[Any], old: Floats, new: Floats) -> tuple[Floats, Floats]:
    """Return the cosines of some old and some new items with the nearest of the anchors.

    The anchors are other old items. Only they say which terms are rare, so that an old item is as
    much a stranger to them as a new one.
    """
    shuffled = np.random.default_rng(0).permutation(old.astype(np.intp))
    measured = min(_MOST_MEASURED, len(old) // 2)
    counts = np.bincount(shuffled[measured:][:_MOST_ANCHORS], minlength=contents.size)
    space = contents.space(counts).among(np.flatnonzero(counts))
    before = space.cosines(shuffled[:measured]).max(axis=0)
    checkpoint()
    after = space.cosines(sample(new.astype(np.intp), _MOST_MEASURED)).max(axis=0)
    return before.round(6), after.round(6)  # Exact copies must tie.


def likeness_signs(old: Floats, new: Floats, risk: float) -> list[Sign]:
    """Compare the likenesses. Only a fall is a shift, since the table's own rows are most alike."""
    cuts = np.unique(np.quantile(np.concatenate([old, new]), _CUTS, method="lower"))
    below = [np.sort(values).searchsorted(cuts, "right") for values in (old, new)]
    shares = ShareTable(below[0], len(old), below[1], len(new))
    shifted = shares.shifted(risk) & (shares.gaps > 0)
    if not shifted.any():
        return []
    at = np.argmax(shifted * shares.effects)
    return [UnlikeShare(float(shares.before[at]), float(shares.after[at]))]
