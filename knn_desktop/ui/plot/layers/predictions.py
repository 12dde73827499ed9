"""This layer marks the Predictions tab's rows by their answers, hollow if blank on an axis."""

import numpy as np

from knn_desktop.app.analysis.colours import label_marks, scale_marks
from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.core.plane.number_scale import NumberScale
from knn_desktop.core.predict.results import Estimates
from knn_desktop.core.targets import NO_CLASS
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.layers.base import Picture, PictureLayer
from knn_desktop.ui.plot.layers.points import class_brushes, class_styles, mark_size
from knn_desktop.ui.plot.layers.scatter import scatter


class PredictionsLayer(PictureLayer):
    task = "Drawing the predictions"

    @property
    def wanted(self) -> bool:
        return self.controller.predictions.on_plot is not None

    def request(self, frame: Frame, scene: Scene) -> Request[Picture] | None:
        batch = self.controller.predictions.on_plot
        theme = self.canvas.theme
        if batch is None or batch.model.dataset is not scene.dataset:
            return None

        def work() -> Picture:
            xs, ys, filled = scene.locate(batch.vectors(np.arange(len(batch))))
            if not scene.colouring.is_by_target:  # The legend then has no colours for answers.
                marks = np.full(len(batch), NO_CLASS)
            elif isinstance(found := batch.answers, Estimates):
                marks = scale_marks(NumberScale.of(scene.dataset).place(found.estimates))
            else:
                marks = label_marks(batch.model, found.labels)
            styles = class_styles(marks, filled)
            brushes = class_brushes(mark_size(len(xs)) + 1, theme)
            return scatter(scene, frame, xs, ys, styles, brushes)

        return Request((frame, scene, batch, theme), work)
