"""The query form edits a number with a field and a slider, and a category with a list."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.widgets import Choice, SharedUndo, row, set_flag
from knn_desktop.ui.panels.text_box import TextBox
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError

ShowProblem = Callable[[str], None]
_STOPS = 200


class TextEditor(QLineEdit):
    """This applies text as it is typed. It points out a mistake only once typing is finished."""

    def __init__(
        self, controller: Controller, name: str, places: list[int], show_problem: ShowProblem
    ) -> None:
        super().__init__(placeholderText="blank")
        self.setAccessibleName(name)
        self._controller = controller
        self._name = name
        self._places = places
        self._show_problem = show_problem
        self._typing = object()
        self._applying = False
        self._shown: str | None = None
        self._before_typing: str | None = None  # None until a keystroke has changed the case
        self.installEventFilter(SharedUndo(self))
        self.textEdited.connect(lambda: self._apply(finished=False))
        self.editingFinished.connect(self._finish)

    def _finish(self) -> None:
        if self.isModified():
            self._apply(finished=True)

    def _apply(self, finished: bool) -> None:
        problem = ""
        before = self._shown or ""
        self._applying = True
        try:
            self._controller.queries.type({self._name: self.text()}, self._typing)
            if self._before_typing is None:
                self._before_typing = before
        except InputError as error:
            if finished:
                problem = str(error)
                self._take_back()
        finally:
            self._applying = False
        set_flag(self, "invalid", bool(problem))
        self._show_problem(problem)
        if finished:
            self._typing = object()
            self._before_typing = None
            self.setModified(bool(problem))

    def _take_back(self) -> None:
        """Restore the earlier value, so that a refused “45k” is not answered as its start, 45."""
        if self._before_typing is not None:
            with suppress(InputError):  # A row may hold a value that cannot be typed.
                self._controller.queries.type({self._name: self._before_typing}, self._typing)

    def present(self, model: Model, vector: Floats) -> None:
        texts = [model.brief(place, vector[place]) for place in self._places]
        text = "".join(texts) if all(texts) else ""
        if text != self._shown and not self._applying:
            self.setText(text)
            self.setCursorPosition(0)
            self._before_typing = None
            if self.property("invalid"):
                set_flag(self, "invalid", False)
                self._show_problem("")
        self._shown = text


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the form


class NumberEditor(QWidget):
    def __init__(
        self, controller: Controller, model: Model, place: int, show_problem: ShowProblem
    ) -> None:
        super().__init__()
        self._controller = controller
        self._place = place
        self._feature = model.dataset.features[place]
        self._column = model.column(place)
        self._drag: object = None
        # A sample is enough for a slider's range, and keeps a long table from stalling the window.
        sample = self._feature.values[:: len(self._feature.values) // 20_000 + 1]
        known = sample[~np.isnan(sample)]
        self._low = float(known.min()) if len(known) else 0.0
        self._high = float(known.max()) if len(known) else 0.0
        extent = self._high - self._low
        step = self._column.step
        self._stops = max(1, min(_STOPS, round(extent / step) if step else _STOPS))
        self.field = TextEditor(controller, self._feature.name, [place], show_problem)
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("0000000") + 22)
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(self._stops)
        self.slider.setEnabled(extent > 0)
        self.slider.setAccessibleName(self._feature.name)
        self.slider.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderPressed.connect(self._start_drag)
        self.setLayout(row(self.field, (self.slider, 1)))
        self.setFocusProxy(self.field)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # or setTabOrder would pass it over

    def _start_drag(self) -> None:
        self._drag = object()

    def _slide(self, stop: int) -> None:
        stride = (self._high - self._low) / self._stops
        step = self._column.step or 10.0 ** math.floor(math.log10(stride))
        value = float(f"{round((self._low + stop * stride) / step) * step:.15g}")
        gesture = self._drag if self.slider.isSliderDown() else None
        self._controller.queries.set({self._feature.name: value}, gesture)

    def present(self, model: Model, vector: Floats) -> None:
        value = vector[self._place]
        self.field.present(model, vector)
        set_flag(self.slider, "blank", math.isnan(value))
        share = 0.5 if math.isnan(value) else (value - self._low) / (self._high - self._low or 1)
        self.slider.blockSignals(True)
        self.slider.setValue(round(min(max(share, 0), 1) * self._stops))
        self.slider.blockSignals(False)


class LevelEditor(Choice):
    def __init__(self, controller: Controller, model: Model, place: int) -> None:
        feature = model.dataset.features[place]
        super().__init__(feature.name, lambda level: controller.queries.set({feature.name: level}))
        self.offer({None: "(blank)", **{level: level for level in feature.levels}})
        self._place = place

    def present(self, model: Model, vector: Floats) -> None:
        self.show_value(model.text(self._place, vector[self._place]) or None)


Editor = TextEditor | NumberEditor | LevelEditor | TextBox
