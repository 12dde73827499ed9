"""These results draw the map in the background, and then place the rows that it left out."""

from dataclasses import replace
from functools import partial

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.plot.layouts import layout_of
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.jobs import Priority, publish_draft
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.app.state.layout import MapBasis, MapLayout
from knn_desktop.core.plane import row_map
from knn_desktop.util.parallel import spans
from knn_desktop.util.progress import tracked, unreported

_PLACING_DELAY = 0.5  # seconds
_PLACED_AT_ONCE = 100_000


class Maps:
    def __init__(self, state: WindowState) -> None:
        self._state = state
        self._asked: tuple[MapBasis, bool] | None = None  # and whether by the quick weights
        self.places_every_row = True
        self.drawing = state.derive("Drawing the map", self._drawing_request)
        self._placing = state.derive(
            "Placing the other rows", self._placing_request, Priority.SPARE
        )
        state.watch(lambda: self.layout, self._keep_with_view)

    @property
    def layout(self) -> MapLayout | None:
        """Return the latest map, which may be outdated."""
        drawn = self.drawing.value or self._state.view.layout
        placed = self._placing.value
        if drawn and placed and (placed.drawing, placed.basis) == (drawn.drawing, drawn.basis):
            return placed
        return drawn

    def _keep_with_view(self) -> None:
        """The view takes the map into a project, a recovery copy and a report."""
        if self.layout is not self._state.view.layout:
            self._state.show(layout=self.layout)

    def _drawing_request(self) -> Request[MapLayout] | None:
        state = self._state
        if (model := state.model) is None:
            self._asked = None
            return None
        basis = MapBasis.of(state.document)
        # A map that has been begun is finished, even if the user looks at another view meanwhile.
        is_begun = state.jobs.is_busy(self.drawing.lane) and self._asked and self._asked[0] == basis
        if not is_begun:
            self._asked = (basis, self._is_quick(model, basis)) if state.shows_map else None
        if self._asked is None:
            return None
        work = partial(layout_of, model, basis, self.layout, is_quick=self._asked[1])
        return Request(self._asked, work)

    def _is_quick(self, model: Model, basis: MapBasis) -> bool:
        layout = self.layout
        is_final = layout and layout.basis == basis and not layout.is_quick
        return not (is_final or model.is_learned)

    def _placing_request(self) -> Request[MapLayout] | None:
        model = self._state.model
        if not (model and self.places_every_row and len(model.dataset) > row_map.MOST_ANCHORS):
            return None
        layout = self.layout if self.drawing.current else None
        if not (layout and self._state.shows_map and model.is_learned) or layout.is_quick:
            return None
        work = partial(_with_other_rows, model, layout)
        return Request((layout.drawing, layout.basis), work, _PLACING_DELAY)


def _with_other_rows(model: Model, layout: MapLayout) -> MapLayout:
    mapper = row_map.Mapper.of(model.predictor)
    rows = mapper.unplaced(layout.drawn)
    for span in tracked(spans(len(rows), _PLACED_AT_ONCE)):
        with unreported():
            layout = replace(layout, drawn=mapper.with_rows(layout.drawn, rows[span]))
        publish_draft(layout)
    return layout
