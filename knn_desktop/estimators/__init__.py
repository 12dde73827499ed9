"""Estimators for scikit-learn, which only this package needs. See docs/python.md."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        "knn_desktop.estimators needs scikit-learn, which is not installed. "
        'Install it with: pip install "scikit-learn>=1.6"',
        name="sklearn",
    )

from knn_desktop.estimators.classifier import NeighboursClassifier
from knn_desktop.estimators.regressor import NeighboursRegressor

__all__ = ["NeighboursClassifier", "NeighboursRegressor"]
