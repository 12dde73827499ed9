"""The map follows the work: small edits leave it standing, and others move it from where it was."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.state.document import Document
from knn_desktop.app.state.layout import MapBasis, MapLayout
from knn_desktop.core.contents.pictures import Descriptions
from knn_desktop.core.dataset import Dataset, Feature
from knn_desktop.core.plane.row_map import Mapper, RowMap
from knn_desktop.core.predict.suitability import suited
from knn_desktop.util.arrays import Bools, Floats
from knn_desktop.util.progress import checkpoint

# The map stands still until this share of its rows has changed, and at least so many.
_AMENDED_SHARE, _FEWEST_AMENDED = 0.05, 10
_MOST_PLACED_AT_ONCE = 2_000


@dataclass(frozen=True)
class MapOfRows:
    """A map gives each `row` its `x` and `y`, and says what share of neighbours it `kept`."""

    rows: list[dict[str, Any]]
    kept: float

    def __repr__(self) -> str:
        return f"<Map of {len(self.rows):,} rows, which keeps {self.kept:.0%} of neighbours>"

    @staticmethod
    def of(layout: MapLayout) -> "MapOfRows":
        rows = layout.dataset.shown_rows()
        points = layout.drawn.points[rows]
        places = np.where(np.isnan(points), None, points).tolist()  # type: ignore[call-overload]
        numbered = zip((rows + 1).tolist(), places, strict=True)
        records = [{"row": row, "x": x, "y": y} for row, (x, y) in numbered]
        return MapOfRows(records, layout.drawn.kept)


def mapper_for(model: Model) -> Mapper:
    """Return the mapper of the best distance that the model has so far."""
    return Mapper.of(model.predictor, is_quick=not model.is_learned)


def final_layout(document: Document, model: Model, saved: MapLayout | None) -> MapLayout:
    """Return the saved map if it is this model's, and otherwise draw one afresh."""
    basis = MapBasis.of(document)
    return layout_of(model, basis, saved if saved and saved.basis == basis else None)


def with_all_rows(model: Model, layout: MapLayout) -> MapLayout:
    mapper = Mapper.of(model.predictor)
    return replace(layout, drawn=mapper.with_rows(layout.drawn, mapper.unplaced(layout.drawn)))


def layout_of(
    model: Model, basis: MapBasis, previous: MapLayout | None, *, is_quick: bool = False
) -> MapLayout:
    """Return the model's map. If it `is_quick`, a learned model's first weights will do."""
    dataset = model.dataset
    start = None
    if previous:
        is_good_enough = is_quick or not previous.is_quick
        if is_good_enough and previous.basis == basis:
            return previous
        start, changes = _carried_over(previous, dataset)
        amended = previous.amended + changes
        limit = max(_FEWEST_AMENDED, _AMENDED_SHARE * len(dataset.shown_rows()))
        is_alike = is_good_enough and _has_same_distance(previous, basis, dataset)
        if is_alike and amended <= limit and (drawn := _amended(model, previous.drawn, start)):
            return replace(previous, drawn=drawn, basis=basis, dataset=dataset, amended=amended)
    drawn = Mapper.of(model.predictor, is_quick=is_quick).draw(start)
    return MapLayout(drawn, basis, dataset, is_quick)


def _has_same_distance(previous: MapLayout, basis: MapBasis, dataset: Dataset) -> bool:
    old, new = (
        [_compared_as(feature) for feature in one.features] for one in (previous.dataset, dataset)
    )
    has_same_target = previous.basis.target == basis.target or not _heeds_target(basis)
    return old == new and previous.basis.settings == basis.settings and has_same_target


def _compared_as(feature: Feature) -> object:
    contents = feature.contents
    length = contents.length if isinstance(contents, Descriptions) else None
    return feature.name, feature.kind, type(contents), length


def _heeds_target(basis: MapBasis) -> bool:
    """Return whether the distance is learned from the target."""
    return suited(basis.settings, has_target=False, has_classes=False) != basis.settings


def _carried_over(previous: MapLayout, dataset: Dataset) -> tuple[Floats, int]:
    """Return the points (rows, 2) of the rows that are as they were, and count the changes."""
    old = previous.dataset
    common = min(len(old), len(dataset))
    was_shown, is_shown = np.zeros((2, max(len(old), len(dataset))), np.bool_)
    was_shown[old.shown_rows()] = True
    is_shown[dataset.shown_rows()] = True
    stays = was_shown & is_shown
    features = {feature.name: feature for feature in old.features}
    for feature in dataset.features:
        checkpoint()
        before = features.get(feature.name)
        if before and before.kind is feature.kind and before.values is not feature.values:
            stays[:common] &= _are_same(before, feature, common)
    points = np.full((len(dataset), 2), np.nan)
    rows = np.flatnonzero(stays)
    points[rows] = previous.drawn.points[rows]
    if _heeds_target(previous.basis) and old.target and dataset.target:
        stays[:common] &= _have_same_targets(old, dataset, common)
    return points, int(np.count_nonzero((was_shown | is_shown) & ~stays))


def _are_same(old: Feature, new: Feature, rows: int) -> Bools:
    return _agree(_renumbered(old.values[:rows], old.levels, new.levels), new.values[:rows])


def _have_same_targets(old: Dataset, new: Dataset, rows: int) -> Bools:
    assert old.target and new.target
    before, after = (
        np.where(target.known, target.values, np.nan)[:rows] for target in (old.target, new.target)
    )
    return _agree(_renumbered(before, old.classes, new.classes), after)


def _renumbered(values: Floats, old: tuple[str, ...], new: tuple[str, ...]) -> Floats:
    """Return indices into the `old` levels as indices into the `new`, with -1 for a lost level."""
    if not old or old == new:
        return values
    places = {level: at for at, level in enumerate(new)}
    moved = np.array([*(places.get(level, -1) for level in old), np.nan])
    return np.asarray(moved[np.fmax(values, -1).astype(np.intp)])


def _agree(one: Floats, other: Floats) -> Bools:
    return np.asarray((one == other) | (np.isnan(one) & np.isnan(other)))


def _amended(model: Model, drawn: RowMap, points: Floats) -> RowMap | None:
    """Put the new and the changed rows among those that stay, unless too few of those do."""
    anchors = drawn.anchors[drawn.anchors < len(points)]
    anchors = anchors[~np.isnan(points[anchors, 0])]
    if 2 * len(anchors) <= len(drawn.anchors):
        return None
    amended = RowMap(points, anchors, drawn.kept)
    rows = model.dataset.shown_rows()
    missing = rows[np.isnan(points[rows, 0])]
    if 0 < len(missing) <= _MOST_PLACED_AT_ONCE:
        return mapper_for(model).with_rows(amended, missing)
    return amended
