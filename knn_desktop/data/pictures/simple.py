"""The simple description of a picture: which way its edges run, where, and what colours it has."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from knn_desktop.util.arrays import Floats

_SIDE = 64
_CELLS = 4  # along each side
_DIRECTIONS = 12
_HUES, _SATURATIONS, _BRIGHTNESSES = 8, 4, 4
_EDGE_BINS = _CELLS**2 * _DIRECTIONS
_COLOUR_BINS = _HUES * _SATURATIONS * _BRIGHTNESSES

SIMPLE_LENGTH = _EDGE_BINS + _COLOUR_BINS


def describe_simply(picture: Image.Image) -> NDArray[np.float32]:
    """Return the description, in which edges and colours each have a length of 1."""
    small = picture.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    histograms = _edges(small), _colours(small)
    # Square roots keep one strong edge or one large patch from outweighing all the rest.
    return np.hstack([np.sqrt(one / (one.sum() or 1)) for one in histograms], dtype=np.float32)


def _edges(picture: Image.Image) -> Floats:
    down, across = np.gradient(np.asarray(picture.convert("L"), np.float64))
    strengths = np.hypot(down, across).ravel()
    directions = np.arctan2(down, across).ravel() * (_DIRECTIONS / (2 * np.pi))
    lower = np.floor(directions).astype(np.intp)
    upper_shares = directions - lower
    bands = np.arange(_SIDE) * _CELLS // _SIDE
    first_bins = (bands[:, None] * _CELLS + bands).ravel() * _DIRECTIONS
    bins = np.hstack([first_bins + lower % _DIRECTIONS, first_bins + (lower + 1) % _DIRECTIONS])
    amounts = np.hstack([strengths * (1 - upper_shares), strengths * upper_shares])
    return np.bincount(bins, amounts, _EDGE_BINS).astype(np.float64)


def _colours(picture: Image.Image) -> Floats:
    sizes = _HUES, _SATURATIONS, _BRIGHTNESSES
    steps = np.asarray(picture.convert("HSV"), np.intp).reshape(-1, 3) * sizes // 256
    bins = np.ravel_multi_index(tuple(steps.T), sizes)
    return np.bincount(bins, minlength=_COLOUR_BINS).astype(np.float64)
