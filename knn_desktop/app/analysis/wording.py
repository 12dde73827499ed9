"""Numbers and settings in words, the same in the window, the terminal and the report."""

import math
from collections.abc import Collection, Mapping

from knn_desktop.core.settings import (
    Categories,
    Choice,
    Distance,
    Scaling,
    Settings,
    Votes,
    applies,
)
from knn_desktop.util.text import listed


def _titles(choices: type[Choice], **special: str) -> dict[Choice, str]:
    return {choice: special.get(choice.name, choice.capitalize()) for choice in choices}


DISTANCES = _titles(Distance, PEBLS="PEBLS")
SCALINGS = _titles(Scaling, MINMAX="Min-max", ZSCORE="Z-score")
CATEGORIES = _titles(Categories, DUMMY="Dummy coding", MVDM="Value differences")
VOTES = _titles(Votes, INVERSE="1 / distance", INVERSE_SQUARE="1 / distance²")
NO_ANSWER = "(no answer)"


def percent(share: float | None, decimals: int = 1) -> str:
    return "–" if share is None or math.isnan(share) else f"{share:.{decimals}%}"


def measure(value: float) -> str:
    """A distance or weight to three significant digits, with no exponent for everyday sizes."""
    if value == 0 or not 1e-4 <= value < 1e9:
        return f"{value:.3g}"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"


def tally(counts: Mapping[str, int], most: int = 3) -> str:
    parts = [f"{number:,} “{label}”" for label, number in counts.items()]
    if len(parts) > most + 1:
        parts[most:] = [f"{sum(list(counts.values())[most:]):,} others"]
    return listed(parts, most=most + 1)


def describe_settings(settings: Settings, idle: Collection[str] = ()) -> dict[str, str]:
    """Each setting that has an effect, by its name in the window. `settings.k` must be set."""
    described = {
        "k": ("k", str(settings.k)),
        "distance": ("Distance", DISTANCES[settings.distance]),
        "power": ("Power", f"{settings.power:g}"),
        "scaling": ("Scaling", SCALINGS[settings.scaling]),
        "categories": ("Categories", CATEGORIES[settings.categories]),
        "votes": ("Votes", VOTES[settings.votes]),
        "exemplar_weights": ("Exemplar weights", "On" if settings.exemplar_weights else "Off"),
        "rote": ("Rote learner", "On" if settings.rote else ""),
        "weights": ("Weights", ", ".join(f"{name} × {by:g}" for name, by in settings.weights)),
    }
    return {
        title: text
        for name, (title, text) in described.items()
        if text and applies(settings, name) and name not in idle
    }
