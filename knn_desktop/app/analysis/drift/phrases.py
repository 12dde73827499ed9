"""A shift is told in its column's own terms."""

import math
from collections.abc import Sequence

import numpy as np

from knn_desktop.app.analysis.profiles import value_text
from knn_desktop.app.analysis.wording import percent
from knn_desktop.core.evaluate.drift import signs
from knn_desktop.core.evaluate.drift.finding import FeatureDrift
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.table.column import Column
from knn_desktop.util.text import counted, shortened


def phrase_for(drift: FeatureDrift, column: Column, levels: Sequence[str]) -> str:
    """Say how a feature has shifted. `levels` has its old levels, and then the new ones."""
    return "; ".join(_phrase(sign, drift, column, levels) for sign in drift.signs)


def _phrase(sign: signs.Sign, drift: FeatureDrift, column: Column, levels: Sequence[str]) -> str:
    match sign:
        case signs.Rescaled(factor):
            return f"{_factor(factor)} times as large{_medians(drift, column)}"
        case signs.Displaced(offset):
            return f"about {_offset(offset, column)}{_medians(drift, column)}"
        case signs.Respread(factor):
            return f"spread {_factor(factor)} times as widely"
        case signs.RangeShare(low, high, before, after):
            return _shares(_range(low, high, column), before, after)
        case signs.ValueShare(value, before, after):
            name = _quoted(levels[int(value)]) if levels else value_text(column, value)
            return _shares(name, before, after)
        case signs.BlankShare(before, after):
            return _shares("blank", before, after)
        case signs.NewLevel(level, rows, renames):
            text = f"{_quoted(levels[level])} is new, in {counted(rows, 'row')}"
            if renames is None:
                return text
            return f"{text}, and probably renames {_quoted(levels[renames])}"
        case signs.ManyNewLevels(count, rows):
            has_named = any(isinstance(other, signs.NewLevel) for other in drift.signs)
            noun = "other new value" if has_named else "new value"
            return f"{counted(count, noun)}, in {counted(rows, 'row')}"
        case signs.UnlikeShare(before, after):
            kind = "pictures" if column.holds_pictures else "texts"
            return (
                f"{_share(after)} of the {kind} are unlike the training ones, "
                f"where {_share(before)} is usual"
            )


def _quoted(level: str) -> str:
    return f"“{shortened(level)}”"


def _share(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else percent(share, 0)


def _shares(kind: str, before: float, after: float) -> str:
    return f"{_share(after)} are {kind}, {'up' if after > before else 'down'} from {_share(before)}"


def _rounded(size: float, digits: int = 2) -> str:
    return f"{float(f'{size:.{digits}g}'):,.12g}"


def _factor(factor: float) -> str:
    """Write two digits, and more where those would hide how far the factor is from 1."""
    gap = abs(factor - 1)
    return _rounded(factor, 2 if gap >= 0.15 else 2 - math.floor(math.log10(max(gap, 1e-9))))


def _offset(offset: float, column: Column) -> str:
    size = abs(offset)
    if column.kind is ColumnKind.DATE:
        span = counted(round(size), "day") if size >= 1 else f"{_rounded(24 * size)} hours"
        return f"{span} {'later' if offset > 0 else 'earlier'}"
    if column.rules.number.is_clock:
        text = value_text(column, size)
    else:
        text = _rounded(round(size) if column.step == 1 and size >= 3 else size)
    return f"{text} {'higher' if offset > 0 else 'lower'}"


def _medians(drift: FeatureDrift, column: Column) -> str:
    before, after = (
        value_text(column, float(np.quantile(values, 0.5, method="lower")))
        for values in (drift.old, drift.new)
    )
    return "" if before == after else f" (the median went from {before} to {after})"


def _range(low: float, high: float, column: Column) -> str:
    is_date = column.kind is ColumnKind.DATE
    ends = []
    if math.isfinite(low):
        ends.append(f"{'after' if is_date else 'over'} {value_text(column, low)}")
    if math.isfinite(high):
        ends.append(f"{'no later than' if is_date else 'at most'} {value_text(column, high)}")
    return " and ".join(ends)
