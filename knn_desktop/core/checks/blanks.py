"""A row with many blanks says too little to vouch for another."""

import numpy as np

from knn_desktop.util.arrays import Bools, Floats, Ints


def are_sparse(filled: Floats | Ints) -> Bools:
    """Tell which rows have under two thirds as much `filled` (n,) as the typical row has."""
    return np.asarray(3 * filled < 2 * np.median(filled))
