"""The score by which models are tuned and compared, and its name in a record."""

from typing import Any

from knn_desktop.app.analysis.listings import Listing
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.measuring import window_aim
from knn_desktop.core.evaluate.aims import aim_for
from knn_desktop.core.settings import Aim


def aim_of(model: Model, given: Aim | str | None = None) -> Aim:
    """Return the given aim, or else the target's default. An unsuitable aim is refused."""
    return window_aim(model) if given is None else aim_for(model.dataset, given)


def aim_name(aim: Aim) -> str:
    """Return the key under which `knn evaluate` gives this score."""
    return "balanced_accuracy" if aim is Aim.BALANCED else str(aim)


def records_with_aim(comparison: Listing, aim: Aim) -> list[dict[str, Any]]:
    """Return a comparison's records, each with the name of its score."""
    return [record | {"aim": aim_name(aim)} for record in comparison.records()]
