"""Every part of `Analysis` acts on the same document and model, which are held here."""

from functools import cached_property
from typing import Any

from knn_desktop.app.analysis.checks.columns import is_only_for_duplicates
from knn_desktop.app.analysis.labelling.offers import working_model
from knn_desktop.app.analysis.model import Model, without_prediction
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.app.project.opening import Opened
from knn_desktop.app.state.document import Document

Records = list[dict[str, Any]]


class OpenWork:
    """This holds what a script has opened. Only the models that are needed are made."""

    def __init__(self, opened: Opened, request: OptionRequest) -> None:
        self._document = opened.document
        self._view = opened.view
        self._project = opened.project
        self._request = request
        if not is_only_for_duplicates(opened.document.table):
            self._model = working_model(opened.document)

    @cached_property
    def _model(self) -> Model:
        return working_model(self._document)

    @cached_property
    def _similarity_model(self) -> Model:
        return Model.of(without_prediction(self._document), self._model)

    def _adopt(self, document: Document) -> None:
        self._model = working_model(document, self._model)
        self._document = document
        vars(self).pop("_similarity_model", None)
