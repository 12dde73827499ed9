"""The name that a record gives to the score by which models are tuned and compared."""

from typing import Any

from knn_desktop.app.analysis.listings import Listing
from knn_desktop.core.settings import Aim


def aim_name(aim: Aim) -> str:
    """Return the key under which `knn evaluate` gives this score."""
    return "balanced_accuracy" if aim is Aim.BALANCED else str(aim)


def records_with_aim(comparison: Listing, aim: Aim) -> list[dict[str, Any]]:
    """Return a comparison's records, each with the name of its score."""
    return [record | {"aim": aim_name(aim)} for record in comparison.records()]
