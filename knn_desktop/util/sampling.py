"""Seeded samples, for work that must stay quick on any size of data."""

import numpy as np

from knn_desktop.util.arrays import Ints


def sample(rows: Ints, count: int) -> Ints:
    """Return at most `count` of `rows`, in their order, and the same ones every time."""
    if len(rows) <= count:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), count, replace=False))]
