"""These commands show a square of pixels as a picture, and ask about a drawing."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from knn_desktop.app.analysis.pictures.pixels import find_pixels
from knn_desktop.app.analysis.pictures.strokes import Penmanship, Stroke
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.state.document import Query
from knn_desktop.app.state.tabs import AnswerPage
from knn_desktop.util.memo import Memo

_DIGITS = 4  # significant ones, for a drawn pixel


class PixelCommands:
    def __init__(self, state: WindowState) -> None:
        self._state = state
        self._found: Memo[tuple[str, ...]] = Memo()
        self._penmanship: Memo[Penmanship] = Memo()

    @property
    def available(self) -> tuple[str, ...]:
        """Return the columns that are shown as a picture, or that could be."""
        state = self._state
        if state.model is None or state.is_asking:
            return ()
        table = state.document.table
        return state.document.pixels or self._found.get(table, partial(find_pixels, table))

    @property
    def are_shown(self) -> bool:
        return bool(self._state.model and self._state.model.pixels)

    @property
    def can_draw(self) -> bool:
        pixels = self._state.model.pixels if self._state.model else None
        return bool(pixels and pixels.features and pixels.square.is_drawing)

    def toggle(self) -> None:
        document = self._state.document
        self._state.change(replace(document, pixels=() if document.pixels else self.available))

    def draw(self, strokes: Sequence[Stroke], gesture: object) -> None:
        """Make a drawing the query's picture. Its values for any other features stay."""
        state = self._state
        model = state.model
        if not (model and (pixels := model.pixels)):
            return
        make = partial(Penmanship, pixels.square, model.predictor.training_rows)
        values = self._penmanship.get(pixels, make).values_of(strokes)
        drawn = {
            name: _rounded(value, model.table.column(name).step)
            for name, value in zip(pixels.square.names, values.tolist(), strict=True)
            if name in pixels.features
        }
        old = state.document.query or Query()
        others = {
            name: value
            for name, value in model.fields(model.vector(old)).items()
            if name not in drawn and value is not None
        }
        assumed = old.assumed.intersection(others)
        query = Query(others | drawn, name="Drawing", assumed=assumed, title=old.title)
        state.view = replace(state.view, answer_page=AnswerPage.DRAW)
        state.change(state.document.with_query(query), gesture)


def _rounded(value: float, step: float) -> float:
    return float(f"{round(value / step) * step:.15g}" if step else f"{value:.{_DIGITS}g}")
