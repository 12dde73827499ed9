"""The predictor that a dataset's target calls for."""

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.settings import Settings
from knn_desktop.core.targets import ClassTarget


def predictor_of(dataset: Dataset, settings: Settings) -> Predictor:
    if isinstance(dataset.target, ClassTarget):
        return Classifier(dataset, settings)
    return Predictor(dataset, settings) if dataset.target is None else Regressor(dataset, settings)
