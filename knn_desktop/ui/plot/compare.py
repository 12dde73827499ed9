"""Compare shows bias against variance: a linear classifier and two values of k, on linked axes."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.widgets import STRETCH, NumberBox, column, holder, label, row, show_text
from knn_desktop.ui.plot.canvas import Canvas
from knn_desktop.ui.plot.layers.highlight import HoverLayer, SelectionLayer
from knn_desktop.ui.plot.layers.panes import LinearRegions, PaneMarkers, RegionsAtK
from knn_desktop.ui.plot.layers.points import PointsLayer
from knn_desktop.ui.plot.notes import PlotNote
from knn_desktop.util.text import counted


class Compare(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        over = SelectionLayer, PointsLayer, HoverLayer, PaneMarkers
        backgrounds = LinearRegions, partial(RegionsAtK, 0), partial(RegionsAtK, 1)
        self.canvases = [
            Canvas(controller, (background, *over), to_scale=False) for background in backgrounds
        ]
        self.boxes = [
            NumberBox(f"k of the {side} plot", partial(self._set_k, pane), (1, 1))
            for pane, side in enumerate(("middle", "right"))
        ]
        titles: list[list[QWidget]] = [[label("Linear", scale=1.001)]]
        titles += [[label("k =", scale=1.001), box] for box in self.boxes]
        self._errors = [label(role="muted") for _ in titles]
        panes = []
        for title, canvas, errors in zip(titles, self.canvases, self._errors, strict=True):
            heading = holder(row(STRETCH, *title, STRETCH))
            heading.setFixedHeight(self.boxes[0].sizeHint().height() + 8)
            errors.setAlignment(Qt.AlignmentFlag.AlignCenter)
            errors.setContentsMargins(0, 4, 0, 4)
            panes.append((column(heading, (canvas, 1), errors, gap=0), 1))
        self._panes = row(*panes, gap=0)
        self.note = PlotNote(controller, in_compare=True)
        self.setLayout(column((self._panes, 1), self.note, gap=0))
        for canvas in self.canvases[1:]:
            canvas.hide_y_axis()
        controller.watch(lambda: (self.width(), self._axis_width), self._share_width)
        self.setFocusProxy(self.canvases[1])
        overlays = controller.overlays
        controller.watch(
            lambda: (
                controller.model,
                controller.view.compare_ks,
                overlays.errors.state,
                overlays.slice_caption,
            ),
            self._render,
        )

    @property
    def _axis_width(self) -> int:
        frame = self.canvases[0].frame
        return round(frame.left) if frame else 0

    def _share_width(self) -> None:
        """Make the plots equally wide. The first needs more room, since only it has a y axis."""
        each = max(1, (self.width() - self._axis_width) // 3)
        for pane, width in enumerate((each + self._axis_width, each, each)):
            self._panes.setStretch(pane, width)

    def _set_k(self, pane: int, k: float) -> None:
        ks = list(self._controller.view.compare_ks)
        ks[pane] = int(k)
        self._controller.show(compare_ks=tuple(ks))

    @property
    def captions(self) -> list[str]:
        names = "Linear", *(f"k = {k}" for k in self._controller.overlays.compared_ks)
        return [
            f"{name}\n{errors.text()}".strip()
            for name, errors in zip(names, self._errors, strict=True)
        ]

    def _render(self) -> None:
        model = self._controller.model
        overlays = self._controller.overlays
        if model is None:
            return
        for box, k in zip(self.boxes, overlays.compared_ks, strict=True):
            box.show_value(k, most=len(model.predictor.training_rows))
        at = self._controller.results.plane_context
        features = int(np.isfinite(at.vector).sum()) if at else 0
        basis = f" ({counted(features, 'feature')}, 10 folds)" if at else ""
        errors = overlays.errors.value or [(math.nan, math.nan)] * 3
        for text, (training, held_out) in zip(self._errors, errors, strict=True):
            # A slice's colours are not the answers that the rows drawn over them get.
            figures = f"Training error {percent(training)}\nHeld-out error {percent(held_out)}"
            show_text(text, "" if overlays.slice_caption else figures + basis)
            text.setEnabled(not overlays.errors.late)
