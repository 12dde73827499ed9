"""Numbers and settings in words, the same in the window, the terminal and the report."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from knn_desktop.core.declarations import Declaration
from knn_desktop.core.settings import (
    DECLARATIONS,
    Settings,
    applies,
)
from knn_desktop.util.text import listed

DISTANCES, SCALINGS, CATEGORIES, VOTES = (
    DECLARATIONS[name].choices for name in ("distance", "scaling", "categories", "votes")
)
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
    texts = {
        one.title: _setting_text(one, getattr(settings, name))
        for name, one in DECLARATIONS.items()
        if applies(settings, name) and name not in idle
    }
    return {title: text for title, text in texts.items() if text}


def _setting_text(declaration: Declaration, value: Any) -> str:
    """Empty for a setting that is not in use."""
    if value is None:
        return ""
    if declaration.kind is dict:
        return ", ".join(f"{name} × {by:g}" for name, by in value)
    if declaration.kind is bool:
        return "On" if value else "Off" if declaration.default else ""
    return f"{value:g}" if declaration.kind is float else declaration.choices.get(value, str(value))
