"""Which score to aim at, and which class is the rare one."""

from weakref import WeakKeyDictionary

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.settings import Aim
from knn_desktop.util.errors import InputError

VERY_UNEQUAL = 0.8
"""The share of the largest class from which accuracy says little."""

# The window asks as it draws, and counting a million labels each time would stall it.
_rare_classes: WeakKeyDictionary[Dataset, int | None] = WeakKeyDictionary()


def rare_class(dataset: Dataset) -> int | None:
    """Return the second largest class, where the largest has most of the rows."""
    if dataset not in _rare_classes:
        _rare_classes[dataset] = _find_rare_class(dataset)
    return _rare_classes[dataset]


def _find_rare_class(dataset: Dataset) -> int | None:
    if not dataset.classes:
        return None
    sizes = np.bincount(dataset.labels[dataset.trains], minlength=2)
    first, second = np.argsort(-sizes, kind="stable")[:2].tolist()
    return second if sizes[first] >= VERY_UNEQUAL * sizes.sum() and sizes[second] >= 5 else None


def default_aim(dataset: Dataset) -> Aim:
    """Return the score that suits the target. Very unequal classes are judged by their ranking."""
    if not dataset.classes:
        return Aim.R2
    return Aim.ACCURACY if rare_class(dataset) is None else Aim.AUC


def aim_for(dataset: Dataset, aim: Aim | str | None) -> Aim:
    """Return the `aim`, or the default. Raise InputError for one that the target cannot have."""
    suitable = [one for one in Aim if (one is Aim.R2) != bool(dataset.classes)]
    if aim is not None and aim not in suitable:
        raise InputError(f"For this target the aim can be {', '.join(suitable)}, but not {aim}.")
    return Aim(aim or default_aim(dataset))
