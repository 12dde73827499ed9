"""Lays out a graph in the plane: neighbours pull each other close, and all rows push apart."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from knn_desktop.util.arrays import Floats, Ints, Singles
from knn_desktop.util.progress import tracked

_ROUNDS = 200
_GATHERING_ROUNDS = 40  # The pull is stronger in these, so that islands form before they spread.
_GATHERING_PULL = 4
_PUSHERS = 20
_PUSH = 8
_FIRST_STEP, _LAST_STEP = 0.8, 0.01
_MOMENTUM, _MEMORY = 0.8, 0.95  # Adam's two rates of decay


def laid_out(start: Floats, neighbours: Ints, *, is_settled: bool = False) -> Floats:
    """Return the points (N, 2), given each row's `neighbours` (N, K) and where it starts (N, 2).

    A start that `is_settled` is an earlier layout, which gets only the gentler half of the rounds.
    """
    points = np.ascontiguousarray(start.T, np.float32)
    edges = np.ascontiguousarray(neighbours.T)
    generator = np.random.default_rng(0)
    velocity = np.zeros_like(points)
    energy = np.zeros(len(start), np.float32)
    steps = np.linspace(_FIRST_STEP, _LAST_STEP, _ROUNDS).tolist()
    rounds = range(_ROUNDS // 2 if is_settled else 0, _ROUNDS)
    for done, number in enumerate(tracked(rounds), 1):
        strength = _GATHERING_PULL if number < _GATHERING_ROUNDS else 1
        force = strength * _pull(points, edges) + _push(points, generator.permutation(len(start)))
        velocity += (1 - _MOMENTUM) * (force - velocity)
        energy += (1 - _MEMORY) * (np.square(force).sum(axis=0) - energy)
        length = steps[number] / (1 - _MOMENTUM**done)
        points += length * velocity / (np.sqrt(energy / (1 - _MEMORY**done)) + 1e-8)
    return points.T.astype(np.float64)


def _pull(points: Singles, edges: Ints) -> Singles:
    """Every edge pulls both of its ends by d / (1 + q), for a gap d of squared length q."""
    gaps = points.take(edges, axis=1) - points[:, None]
    gaps /= 1 + np.square(gaps[0]) + np.square(gaps[1])
    at_far_ends = [np.bincount(edges.ravel(), axis.ravel(), points.shape[1]) for axis in gaps]
    return np.asarray(gaps.sum(axis=1) - np.array(at_far_ends, np.float32))


def _push(points: Singles, order: Ints) -> Singles:
    """Each row is pushed from the rows that follow it in a random `order`."""
    count = len(order)
    ring = points.take(order.take(np.arange(count + _PUSHERS), mode="wrap"), axis=1)
    gaps = ring[:, None, :count] - sliding_window_view(ring[:, 1:], count, axis=1)
    squares = np.square(gaps[0]) + np.square(gaps[1])
    gaps *= _PUSH / ((1 + squares) * (0.1 + squares))
    force = np.empty_like(points)
    force[:, order] = gaps.sum(axis=1)
    return force
