"""This line says how pictures are compared, and offers the other way."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.data.options import PictureModel
from knn_desktop.data.pictures.model_files import SOURCE
from knn_desktop.ui.kit.widgets import button, column, label, muted_label

_HOW = {
    PictureModel.SIMPLE: "Compared by edges and colours.",
    PictureModel.PHOTOS: "Compared by the model for photographs.",
}


class PictureModelLine(QWidget):
    def __init__(self, controller: Controller, offer_model: Callable[[], None]) -> None:
        super().__init__()
        self._pictures = pictures = controller.pictures
        self._how = muted_label()
        tip = f"Compare them by {SOURCE}. You are asked before it is downloaded."
        self.photos = button("Model for photographs…", offer_model, tip)
        self.simple = button(
            "Back to simple",
            partial(pictures.use_model, PictureModel.SIMPLE),
            "Compare the pictures by their edges and colours, which needs no model.",
        )
        heading = label("Pictures", "heading")
        self.setLayout(column(heading, self._how, self.photos, self.simple, gap=4))
        controller.watch(lambda: (self._model, pictures.is_switching), self._render)

    @property
    def _model(self) -> PictureModel | None:
        return self._pictures.model if self._pictures.features else None

    def _render(self) -> None:
        model = self._model
        self.setVisible(model is not None)
        self._how.setText(_HOW[model] if model else "")
        self.photos.setVisible(model is PictureModel.SIMPLE)
        self.simple.setVisible(model is PictureModel.PHOTOS)
        self.setEnabled(not self._pictures.is_switching)
