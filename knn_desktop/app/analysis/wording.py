"""Numbers and settings in words, the same in the window, the terminal and the report."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

from knn_desktop.core.declarations import Declaration
from knn_desktop.core.settings import DECLARATIONS, Aim, Settings, applies
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.numerals import is_plain
from knn_desktop.data.table.column import Column
from knn_desktop.util.text import listed

AIMS = {
    Aim.ACCURACY: "Accuracy",
    Aim.BALANCED: "Balanced accuracy",
    Aim.AUC: "Ranking (AUC)",
    Aim.BRIER: "Brier score",
    Aim.R2: "R²",
}
NO_ANSWER = "(no answer)"


def percent(share: float | None, decimals: int = 1) -> str:
    return "–" if share is None or math.isnan(share) else f"{share:.{decimals}%}"


def measure(value: float) -> str:
    """Write a distance or weight to three significant digits; everyday sizes get no exponent."""
    if value == 0 or not 1e-4 <= value < 1e9:
        return f"{value:.3g}"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"


def amount(value: float) -> str:
    """Write a value that may be negative or blank, as `measure` does."""
    if math.isnan(value):
        return "–"
    return f"-{measure(-value)}" if value < 0 else measure(value)


def cell_text(column: Column, row: int) -> str:
    """Return a cell as the file spells it, but round a number that has too many digits to read."""
    text = column.text(row)
    value = float(column.values[row])
    if (
        len(text) > 12
        and column.kind is ColumnKind.NUMBER
        and is_plain(text, column.rules.number.decimal)
        and value % 1
    ):
        return column.format(round(value, max(2, 5 - math.floor(math.log10(abs(value))))))
    return text


def chance(value: float) -> str:
    """Write a chance as a percentage, but never as a certainty."""
    if value >= 0.995:
        return ">99%"
    return "<1%" if value < 0.005 else percent(value, 0)


def short_percent(share: float) -> str:
    """Write a percentage with a decimal only where there is one: 28%, or 27.5%."""
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def score_text(aim: Aim, value: float, sign: str = "") -> str:
    if math.isnan(value):
        return "–"
    return f"{value:{sign}z.1%}" if aim in (Aim.ACCURACY, Aim.BALANCED) else f"{value:{sign}z.3f}"


def interval_text(write: Callable[[float], str], ends: tuple[float, float]) -> str:
    return "–" if math.isnan(ends[0]) else " to ".join(map(write, ends))


def tally(counts: Mapping[str, int], most: int = 3) -> str:
    parts = [f"{number:,} “{label}”" for label, number in counts.items()]
    if len(parts) > most + 1:
        parts[most:] = [f"{sum(list(counts.values())[most:]):,} others"]
    return listed(parts, most=most + 1)


def describe_settings(settings: Settings, idle: Collection[str] = ()) -> dict[str, str]:
    """Describe each setting that has an effect, by its name in the window."""
    quiet = {"auto", "chances", *(() if settings.has_rule else ["positive"])}
    if settings.coverage == Settings.coverage:
        quiet.add("coverage")
    texts = {"Model": "Learned" if settings.auto else ""} | {
        one.title: _setting_text(one, getattr(settings, name))
        for name, one in DECLARATIONS.items()
        if applies(settings, name) and name not in idle and name not in quiet
    }
    return {title: text for title, text in texts.items() if text}


def _setting_text(declaration: Declaration, value: Any) -> str:
    """Write a setting's value. It is empty for a setting that is not in use."""
    if value is None:
        return ""
    if declaration.kind is dict:
        return ", ".join(f"{name} × {by:g}" for name, by in value)
    if declaration.kind is bool:
        off = "Off" if declaration.default else ""
        return "On" if value else off
    return f"{value:g}" if declaration.kind is float else declaration.choices.get(value, str(value))
