"""Shapes to draw over a plot of two numbers: a neighbourhood's outline and the Voronoi diagram."""

import numpy as np

from knn_desktop.core.metric.distances import Norm, formula_for
from knn_desktop.core.plane.planes import FeaturePlane
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.settings import Scaling, in_effect
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint

MOST_VORONOI_POINTS = 20_000
_OUTLINE_POINTS = 240  # a multiple of 8, so that the corners of diamonds and boxes are among them
_FAR = 100  # how far open edges reach, in widths of the data


def neighbourhood_outline(
    predictor: Predictor,
    plane: FeaturePlane,
    query: Floats,
    radius: float,
    *,
    leave_out: int | None = None,
) -> Floats | None:
    """Return the closed curve (n, 2) at `radius` from a query of just the two plotted numbers."""
    norm = _plain_norm(predictor)
    if norm is None or not _stays_in(plane, query):
        return None
    units = _units(predictor, plane, query, leave_out)
    if not np.isfinite(units).all():
        return None
    angles = np.arange(_OUTLINE_POINTS + 1) % _OUTLINE_POINTS * (2 * np.pi / _OUTLINE_POINTS)
    rays = np.array([np.cos(angles), np.sin(angles)])
    outline: Floats = plane.project(query) + (rays / norm.length(np.abs(rays))).T * radius * units
    return outline


def true_proportion(predictor: Predictor, plane: FeaturePlane) -> float | None:
    """Return how many units of y are as far as one unit of x, or None if that varies."""
    if _plain_norm(predictor) is None:
        return None
    across, up = _units(predictor, plane, np.zeros(len(predictor.dataset.features)), None)
    return float(up / across) if np.isfinite([across, up]).all() else None


def voronoi_applies(predictor: Predictor, plane: FeaturePlane, query: Floats) -> bool:
    """Return whether the diagram's cells would be the regions for k = 1."""
    return _plain_norm(predictor) == Norm(2) and _stays_in(plane, query)


def voronoi_edges(
    predictor: Predictor, plane: FeaturePlane, *, leave_out: int | None = None
) -> Floats:
    """Return the segments (n, 2 ends, x and y) between the rows' cells, in the file's units."""
    from scipy.spatial import Voronoi

    if plane.directions is None:
        raise InputError("A Voronoi diagram needs two number features as its axes.")
    rows = predictor.training.without(leave_out)
    query = plane.place(np.full(len(predictor.dataset.features), np.nan), np.zeros(1), np.zeros(1))
    units = _units(predictor, plane, query[0], leave_out)
    values = predictor.dataset.gather(np.array([plane.x, plane.y]), rows)
    if np.isnan(values).all(axis=1).any():
        return np.empty((0, 2, 2))
    centre = np.nanmedian(values, axis=1)
    xs, ys = np.nan_to_num(values.T - centre).T / units[:, None]
    checkpoint()
    too_many = len(np.unique(xs)) > MOST_VORONOI_POINTS  # saves the slower count of pairs
    sites = np.empty(0) if too_many else np.unique(xs + 1j * ys)
    if too_many or len(sites) > MOST_VORONOI_POINTS:
        raise InputError(
            f"A Voronoi diagram is drawn for up to {MOST_VORONOI_POINTS:,} distinct points."
        )
    if len(sites) < 2:
        return np.empty((0, 2, 2))
    checkpoint()

    # Four distant sites close every cell, and keep points on one line from being a special case.
    size = np.abs(sites).max()
    sites = np.r_[sites / size, _FAR * np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])]
    diagram = Voronoi(np.column_stack([sites.real, sites.imag]))
    between_rows = (diagram.ridge_points < len(sites) - 4).all(axis=1)
    edges = diagram.vertices[np.array(diagram.ridge_vertices)[between_rows]]
    in_file_units: Floats = centre + edges * size * np.where(np.isfinite(units), units, 1)
    return in_file_units


def _plain_norm(predictor: Predictor) -> Norm | None:
    """Return the distance if it is a norm of the numbers themselves."""
    settings = in_effect(predictor.settings)
    formula = formula_for(settings)
    is_curved = settings.scaling is Scaling.RANK
    if isinstance(formula, Norm) and not (formula.squared or settings.rote or is_curved):
        return formula
    return None


def _stays_in(plane: FeaturePlane, query: Floats) -> bool:
    """Return whether the axes are two numbers, and the query has nothing else."""
    others = np.delete(query, [plane.x, plane.y])
    return plane.directions is not None and bool(np.isnan(others).all())


def _units(
    predictor: Predictor, plane: FeaturePlane, query: Floats, leave_out: int | None
) -> Floats:
    """Return the lengths along x and y that are at distance 1; infinite for an unused feature."""
    metric, probe = predictor.model.probe(query, leave_out)
    units = np.full(len(query), np.inf)
    units[metric.numbers[probe.numbers]] = probe.units[:, 0]
    return units[[plane.x, plane.y]]
