"""Nearest-neighbour prediction that shows its reasons. See docs/python.md.

The names in `__all__` are the public API. They load on first use, so that the window and
`knn --help` need not wait for numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "3.0.0"

if TYPE_CHECKING:
    from knn_desktop.app.api.analysis import Analysis, load
    from knn_desktop.core.dataset import Dataset
    from knn_desktop.core.evaluate.cross_validation import evaluate
    from knn_desktop.core.evaluate.tuning import k_curve
    from knn_desktop.core.holdout import Folds, LastRows, LeaveOneOut, RandomShare
    from knn_desktop.core.predict.classifier import Classifier
    from knn_desktop.core.predict.regressor import Regressor
    from knn_desktop.core.settings import Settings
    from knn_desktop.util.errors import InputError

__all__ = [
    "Analysis",
    "Classifier",
    "Dataset",
    "Folds",
    "InputError",
    "LastRows",
    "LeaveOneOut",
    "RandomShare",
    "Regressor",
    "Settings",
    "evaluate",
    "k_curve",
    "load",
]

_HOMES = {
    "app.api.analysis": ("Analysis", "load"),
    "core.predict.classifier": ("Classifier",),
    "core.predict.regressor": ("Regressor",),
    "core.dataset": ("Dataset",),
    "util.errors": ("InputError",),
    "core.evaluate.cross_validation": ("evaluate",),
    "core.holdout": ("Folds", "LastRows", "LeaveOneOut", "RandomShare"),
    "core.settings": ("Settings",),
    "core.evaluate.tuning": ("k_curve",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
