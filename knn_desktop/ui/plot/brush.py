"""The brush paints and erases the points of a sketch, with the mouse or the keys."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.sketch import SKETCH_CLASSES, SKETCH_SIZE
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.marks import mark_icon
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import STRETCH, label, row, toggle
from knn_desktop.util.arrays import Floats

ERASER = ""
_SPACING = 0.25  # This and the lengths below are in the sketch's units.
_SCATTER = 0.09
_ERASED = 0.35
_STEP = 0.4


class Brush:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._last = np.zeros(2)
        self._random = np.random.default_rng(0)
        self.cursor: tuple[float, float] | None = None  # where the keys paint

    @property
    def is_held(self) -> bool:
        return self._controller.shows_sketch and self._controller.view.brush is not None

    def start(self, at: tuple[float, float], gesture: object) -> None:
        self._last = np.array(at)
        self._apply(self._last[None], gesture)

    def stroke(self, at: tuple[float, float], gesture: object) -> None:
        """Paint evenly spaced points along the way, a little scattered as real ones would be."""
        way = np.array(at) - self._last
        length = float(np.hypot(*way))
        if count := int(length / _SPACING):
            points = self._last + np.arange(1, count + 1)[:, None] * way * _SPACING / length
            self._last = points[-1]
            self._apply(points + self._random.normal(0, _SCATTER, points.shape), gesture)

    def key(self, event: QKeyEvent, arrow: tuple[int, int] | None) -> bool:
        """Arrows move the brush, and paint with Shift. Space paints; a letter picks a class."""
        at = self.cursor or (SKETCH_SIZE[0] / 2, SKETCH_SIZE[1] / 2)
        if arrow:
            x, y = np.clip(np.add(at, np.multiply(arrow, _STEP)), 0, SKETCH_SIZE).tolist()
            self.cursor = (x, y)
            self._last = np.array(at)
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.stroke(self.cursor, None)
        elif event.key() == Qt.Key.Key_Space:
            self.cursor = at
            self.start(at, None)
        elif event.text().upper() in SKETCH_CLASSES:
            self._controller.show(brush=event.text().upper())
        else:
            return False
        self._controller.refresh()
        return True

    def _apply(self, points: Floats, gesture: object) -> None:
        if self._controller.view.brush != ERASER:
            self._controller.edits.paint(points, gesture)
            return
        for x, y in points.tolist():
            self._controller.edits.erase(x, y, _ERASED, gesture)


class SketchBar(QWidget):
    """This bar chooses what a press on the plot does: paint a class, erase, or place the query."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        tools: dict[str | None, tuple[str, str]] = {
            name: (name, f"Paint points of the class {name}.") for name in SKETCH_CLASSES
        }
        tools |= {ERASER: ("Erase", "Remove points."), None: ("Ask", "Click to ask about a spot.")}
        self.buttons = {
            tool: toggle(text, partial(controller.show, brush=tool), tip, "chip")
            for tool, (text, tip) in tools.items()
        }
        for control in self.buttons.values():
            control.setAutoExclusive(True)
        self.setLayout(row(label("Paint", "muted"), *self.buttons.values(), STRETCH, gap=3))
        controller.watch(lambda: controller.view.brush, self._render)
        controller.watch(theme, self._colour)

    def _render(self) -> None:
        for tool, control in self.buttons.items():
            control.setChecked(tool == self._controller.view.brush)

    def _colour(self) -> None:
        for mark, name in enumerate(SKETCH_CLASSES):
            self.buttons[name].setIcon(mark_icon(mark))
