"""Chips show the query's values that the plot cannot. One click removes a chip's values."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from knn_desktop.ui.kit.widgets import button, empty, row
from knn_desktop.ui.plot.canvas import Canvas
from knn_desktop.util.text import counted

_SHOWN = 3
_WIDEST = 180  # pixels


class Chips(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._controller = canvas.controller
        self._layout = row(gap=4)
        self._layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(self._layout)
        self._controller.watch(self._chips, self._render)
        self._controller.watch(lambda: canvas.frame, self._place)

    def _values(self) -> dict[str, str]:
        model = self._controller.model
        scene = self._canvas.shown
        query = self._controller.document.query if model else None
        if not (model and scene and query and scene.x.feature):
            return {}
        vector = model.vector(query)
        plotted = (scene.x.feature, scene.y.feature)
        places = {
            n: model.positions[n] for n in query.fields if n in model.positions and n not in plotted
        }
        texts = {name: model.brief(at, vector[at]) for name, at in places.items()}
        return {name: text for name, text in texts.items() if text}

    def _chips(self) -> dict[str, list[str]]:
        """Return each chip's text, with the features that it takes back."""
        values = self._values()
        frame = self._canvas.frame
        if not (values and frame and (query := self._controller.document.query)):
            return {}
        assumed = [name for name in values if name in query.assumed]
        names = [name for name in values if name not in query.assumed]
        room = max(1, min(_SHOWN, int(frame.width // _WIDEST)) - bool(assumed))
        single = names if len(names) <= room else names[: room - 1]
        chips = {f"{name} = {values[name]}": [name] for name in single}
        if rest := names[len(single) :]:
            chips[counted(len(rest), "more value")] = rest
        if assumed:
            chips[counted(len(assumed), "assumed value")] = assumed
        return chips

    def _render(self) -> None:
        empty(self._layout)
        chips = self._chips()
        elide = Qt.TextElideMode.ElideMiddle
        for text, removed in chips.items():
            caption = self.fontMetrics().elidedText(text, elide, _WIDEST - 36) + "  ×"
            remove = partial(self._controller.queries.forget, removed)
            chip = button(caption, remove, f"The case also has {text}. Click to remove.", "chip")
            self._layout.addWidget(chip)
        self.setVisible(bool(chips))

    def _place(self) -> None:
        if frame := self._canvas.frame:
            self.move(round(frame.left) + 6, round(frame.top) + 6)
