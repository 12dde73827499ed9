"""A shifted column is drawn twice on the same bars: for the table, and for the second file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn_desktop.app.analysis.profiles import even_edges
from knn_desktop.core.evaluate.drift.finding import FeatureDrift
from knn_desktop.core.evaluate.drift.signs import BlankShare, NewLevel, ValueShare
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.table.column import Column
from knn_desktop.util.arrays import Floats
from knn_desktop.util.text import shortened

_MOST_LEVELS = 5  # whose names fit beside a low chart
_CLIPPED = 0.005  # of the values at each end, which join the outer bars


@dataclass(frozen=True, eq=False)
class PairedBars:
    """Each bar is a share of the rows. The bars have either `names` or `edges`."""

    before: Floats
    after: Floats
    names: tuple[str, ...] = ()
    edges: Floats | None = None
    is_date: bool = False
    measure: str = ""  # what lies between the edges, where that is not the column's own value


def bars_for(drift: FeatureDrift, column: Column, levels: Sequence[str]) -> PairedBars:
    if isinstance(blanks := drift.signs[0], BlankShare):  # It is then the only sign.
        before, after = (np.array([share, 1 - share]) for share in (blanks.before, blanks.after))
        return PairedBars(before, after, ("Blank", "Filled"))
    has_contents = column.kind in (ColumnKind.TEXT, ColumnKind.PICTURE)
    if levels and not has_contents:
        return _level_bars(drift, levels)
    sides = drift.old, drift.new
    ends = [np.quantile(values, [_CLIPPED, 1 - _CLIPPED], method="nearest") for values in sides]
    edges = even_edges(np.concatenate(ends), column.step)
    before, after = (
        np.histogram(values.clip(edges[0], edges[-1]), edges)[0] / len(values) for values in sides
    )
    measure = "likeness" if has_contents else ""
    return PairedBars(before, after, (), edges, column.kind is ColumnKind.DATE, measure)


def _level_bars(drift: FeatureDrift, levels: Sequence[str]) -> PairedBars:
    """Show the levels that the words name, and then those that have changed most."""
    before, after = (
        np.bincount(values.astype(np.intp), minlength=len(levels)) / len(values)
        for values in (drift.old, drift.new)
    )
    named: list[int] = []
    for sign in drift.signs:
        if isinstance(sign, NewLevel):
            named += [sign.level] if sign.renames is None else [sign.level, sign.renames]
        elif isinstance(sign, ValueShare):
            named.append(int(sign.value))
    changed = np.argsort(-np.abs(after - before), kind="stable")[:_MOST_LEVELS].tolist()
    present = [level for level in dict.fromkeys(named + changed) if before[level] or after[level]]
    shown = present[:_MOST_LEVELS]
    return PairedBars(before[shown], after[shown], tuple(shortened(levels[at]) for at in shown))
