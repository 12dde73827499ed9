"""The query's values that the plot cannot show, as chips that one click removes."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from knn_desktop.ui.kit.widgets import button, empty, row
from knn_desktop.ui.plot.canvas import Canvas

_SHOWN = 3


class Chips(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas, self._controller = canvas, canvas.controller
        self._layout = row(gap=4)
        self._layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(self._layout)
        self._controller.watch(self._values, self._render)
        self._controller.watch(lambda: canvas.frame, self._place)

    def _values(self) -> dict[str, str]:
        model, scene = self._controller.model, self._canvas.shown
        query = self._controller.document.query if model else None
        if not (model and scene and query and scene.x.feature):
            return {}
        vector, plotted = model.vector(query), (scene.x.feature, scene.y.feature)
        places = {
            n: model.positions[n] for n in query.fields if n in model.positions and n not in plotted
        }
        return {name: text for name, at in places.items() if (text := model.brief(at, vector[at]))}

    def _render(self) -> None:
        empty(self._layout)
        values = self._values()
        names, elide = list(values), Qt.TextElideMode.ElideMiddle
        single = names if len(names) <= _SHOWN else names[: _SHOWN - 1]
        chips = {f"{name} = {values[name]}": [name] for name in single}
        if rest := names[len(single) :]:
            chips[f"{len(rest):,} more values"] = rest
        for text, removed in chips.items():
            caption = self.fontMetrics().elidedText(text, elide, 170) + "  ×"
            remove = partial(self._controller.queries.forget, removed)
            chip = button(caption, remove, f"The query also has {text}. Click to remove.", "chip")
            self._layout.addWidget(chip)
        self.setVisible(bool(chips))

    def _place(self) -> None:
        if frame := self._canvas.frame:
            self.move(round(frame.left) + 6, round(frame.top) + 6)
