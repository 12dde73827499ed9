"""This control sets k by a slider, a field or the square-root rule."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.core.settings import DECLARATIONS
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    NumberBox,
    as_tooltip,
    column,
    describe,
    keep_room_when_hidden,
    label,
    link,
    row,
)

_TIP = DECLARATIONS["k"].tip
_ROOT_TIP = "Set k to the square root of the number of rows, made odd for two classes."
_EVERY_UP_TO = 40  # beyond this the slider's steps grow geometrically


class KControl(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._stops = np.ones(1, int)
        self._drag: object = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(5)
        describe(self.slider, "k", _TIP)
        self.slider.valueChanged.connect(lambda stop: self._set(int(self._stops[stop])))
        self.slider.sliderPressed.connect(self._start_drag)
        # The field takes any k, so that one too large gets a message instead of being ignored.
        self.field = NumberBox("k", lambda k: self._set(int(k)), (1, 1e9), tip=_TIP)
        self.root = link("Learn it", self._use_rule, _ROOT_TIP)
        self.field.lineEdit().setPlaceholderText("…")  # while k is being learned
        name = label("Neighbours (k)")
        name.setToolTip(as_tooltip(_TIP))
        self.setLayout(
            column(row(name, STRETCH, self.field), row((self.slider, 1), self.root), gap=2)
        )
        # The link keeps its room, so the slider does not change its length in mid-drag.
        keep_room_when_hidden(self.root)
        self.setFocusProxy(self.field)
        controller.watch(
            lambda: (controller.model, controller.model and controller.model.is_learned),
            self._render,
        )

    @property
    def _rows(self) -> int:
        model = self._controller.model
        return len(model.predictor.training_rows) if model else 1

    def _use_rule(self) -> None:
        if model := self._controller.model:
            self._controller.edits.settings(
                k=None if model.predictor.settings.auto else model.root_k
            )

    def step(self, by: int) -> None:
        self._set(min(max(int(self.field.value()) + by, 1), self._rows))

    def type_in(self) -> None:
        self.field.setFocus()
        self.field.selectAll()

    def _start_drag(self) -> None:
        self._drag = object()

    def _set(self, k: int) -> None:
        self._controller.edits.settings(self._drag if self.slider.isSliderDown() else None, k=k)
        self._render()

    def _render(self) -> None:
        model = self._controller.model
        for control in self.field, self.slider, self.root:
            control.setEnabled(model is not None)
        if model is None or (k := model.predictor.known_k) is None:
            self.root.hide()
            self.field.clear()
            return
        rows = self._rows
        settings = model.predictor.settings
        near = min(rows, _EVERY_UP_TO)
        far = np.geomspace(near, rows, 25).round().astype(int)
        self._stops = np.unique(np.r_[1 : near + 1, far])
        self.slider.blockSignals(True)
        self.slider.setRange(0, len(self._stops) - 1)
        self.slider.setValue(int(np.abs(self._stops - k).argmin()))
        self.slider.blockSignals(False)
        self.field.show_value(k)
        self.root.setText("Learn it" if settings.auto else f"√n = {model.root_k:,}")
        self.root.setVisible(not settings.auto or settings.k is not None)
        self.root.setToolTip(as_tooltip("Let the model choose k." if settings.auto else _ROOT_TIP))
