"""Angles for the rows around a query. They put similar rows together and keep marks apart."""

import numpy as np

from knn_desktop.util.arrays import Floats

_GAP = 0.2  # radians to either side of the top, which are left free for the scale
_CHOICES = np.linspace(_GAP, 2 * np.pi - _GAP, 240)
_UNITS = np.column_stack([np.sin(_CHOICES), np.cos(_CHOICES)])
_ROOM = 0.085  # between two marks, as a share of the largest distance
_LABELLED = 6  # of the nearest rows, whose lines need room for a label
_LINES_APART = 0.6  # radians
_OVERLAP_COST = 4.0  # against a cost of 1 for each radian away from the wanted angle


def angles_for(directions: Floats, distances: Floats, known: Floats) -> Floats:
    """Return an angle (S,) for each of `directions` (S, D), clockwise from the top.

    `distances` (S,) are in rising order. The `known` (S,) angles that are not NaN are kept,
    provided that they are enough for the rest to be placed among them.
    """
    kept = ~np.isnan(known)
    if kept.sum() >= min(10, len(known) / 2):
        likeness = directions @ directions[kept].T
        wanted = known[kept][likeness.argmax(axis=1)]
    else:
        kept = np.zeros_like(kept)
        wanted = _in_order(directions)
    angles = np.where(kept, known, wanted)
    placed = kept.copy()
    radii = distances / (distances[-1] or 1)
    for spot in np.flatnonzero(~kept).tolist():
        near = placed & (np.abs(radii - radii[spot]) < _ROOM)
        cost = np.abs(_CHOICES - wanted[spot])
        cost += _OVERLAP_COST * _overlap(radii[spot], radii[near], angles[near])
        if spot < _LABELLED:
            apart = np.abs(_CHOICES[:, None] - angles[:_LABELLED][placed[:_LABELLED]])
            cost += 2 * np.maximum(_LINES_APART - apart, 0).sum(axis=1)
        angles[spot] = _CHOICES[cost.argmin()]
        placed[spot] = True
    return angles


def _in_order(directions: Floats) -> Floats:
    """Return evenly spaced angles, ordered by the angle in the first two principal components."""
    centred = directions - directions.mean(axis=0)
    # From the (S, S) products, since a table may have thousands of features.
    variances, vectors = np.linalg.eigh(centred @ centred.T)
    scores = (vectors * np.sqrt(np.maximum(variances, 0)))[:, ::-1][:, :2]
    # An eigenvector's sign is arbitrary, so let the nearest row decide it.
    scores = np.round(scores * np.where(scores[0] < 0, -1, 1), 6) + 0.0
    order = np.argsort(np.arctan2(scores[:, -1], scores[:, 0]), kind="stable")
    return np.asarray(_GAP + (np.argsort(order) + 0.5) / len(order) * 2 * (np.pi - _GAP))


def _overlap(radius: float, radii: Floats, angles: Floats) -> Floats:
    """Return how much a mark at `radius` would overlap the given ones, at each choice of angle."""
    cosines = _UNITS @ np.array([np.sin(angles), np.cos(angles)])
    squared_gaps = radius**2 + radii**2 - 2 * radius * radii * cosines
    return np.asarray(np.square(np.maximum(1 - squared_gaps / _ROOM**2, 0)).sum(axis=1))
