"""The table as the map shows it."""

from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.plot.colourings import Colouring
from knn_desktop.app.analysis.plot.layouts import mapper_for
from knn_desktop.app.analysis.plot.scene import Axis, Scene
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.state.document import Query
from knn_desktop.app.state.layout import MapLayout
from knn_desktop.core.explain.indicators import IndicatorSet, indicator_sets
from knn_desktop.core.learn.cache import TrainingSet, structure
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.plane.row_map import RowMap
from knn_desktop.core.plane.typical import typical_case
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.sampling import sample

_MARGIN = 0.03
_ROWS_FOR_SETS = 20_000
_FEWEST_TO_JUDGE = 100  # rows


@dataclass(frozen=True, eq=False)
class MapScene(Scene):
    model: Model
    drawing: object  # as in the layout
    drawn: RowMap
    sets: list[IndicatorSet]
    caption: str

    def has_axes_of(self, other: Scene) -> bool:
        return isinstance(other, MapScene) and other.drawing is self.drawing

    def locate(self, records: Floats) -> tuple[Floats, Floats, Bools]:
        xs, ys = self._place(Queries.from_table(self.dataset, records)).T
        return xs, ys, np.zeros(len(records), np.bool_)

    def points_for(self, rows: Ints) -> Floats:
        """Return places (n, 2) for rows that have none yet."""
        return self._place(Queries.from_rows(self.dataset, rows))

    def _place(self, queries: Queries) -> Floats:
        return mapper_for(self.model).place(self.drawn, queries)

    def case_at(self, x: float, y: float) -> Query:
        """Return a typical case of a spot. All its values are marked as assumed."""
        fields = self.model.fields(typical_case(self.dataset, self.drawn, x, y, self.sets))
        given = {name: value for name, value in fields.items() if value is not None}
        return Query(given, changed=True, assumed=frozenset(given))


def map_scene(model: Model, layout: MapLayout, colouring: Colouring) -> MapScene:
    """The layout may be a little out of date, but it must have as many rows as the model."""
    dataset = model.dataset
    rows = dataset.shown_rows()
    drawn = layout.drawn
    xs, ys = np.full((2, len(dataset)), np.nan)
    xs[rows], ys[rows] = drawn.points[rows].T
    anchors = drawn.anchors[~np.isnan(xs[drawn.anchors])]
    if len(anchors):
        drawn = replace(drawn, anchors=anchors)
    x, y = (_axis(values) for values in layout.drawn.points[layout.drawn.anchors].T)
    caption = _caption(drawn.kept, int(np.count_nonzero(~np.isnan(xs))), len(rows))
    hollow = np.zeros(len(dataset), np.bool_)
    sets = _indicator_sets(model.predictor.data)
    return MapScene(
        dataset, colouring, x, y, xs, ys, hollow, model, layout.drawing, drawn, sets, caption
    )


def _axis(values: Floats) -> Axis:
    margin = max(1.0, _MARGIN * float(np.ptp(values)))
    return Axis("", float(values.min()) - margin, float(values.max()) + margin)


def _caption(kept: float, placed: int, rows: int) -> str:
    lead = "Similar rows lie together" if placed == rows else f"{placed:,} of {rows:,} rows"
    stop = "." if rows < _FEWEST_TO_JUDGE else ":"
    return f"{lead}{stop} {kept_text(kept, rows)}"


def kept_text(kept: float, rows: int) -> str:
    """Say how to read a map. Any map of a few rows keeps its neighbours, so that goes unsaid."""
    gaps = "Gaps between islands mean nothing."
    if rows < _FEWEST_TO_JUDGE:
        return gaps
    return f"{percent(kept, 0)} of neighbours stay close. {gaps}"


@structure(1)
def _indicator_sets(data: TrainingSet) -> list[IndicatorSet]:
    return indicator_sets(data.dataset, sample(data.rows, _ROWS_FOR_SETS))
