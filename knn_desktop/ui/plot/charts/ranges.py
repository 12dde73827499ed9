"""This is a column's histogram or bar chart by class, on which a drag selects some bars."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent

from knn_desktop.app.analysis.plot.scene import Axis
from knn_desktop.app.analysis.profiles import Profile
from knn_desktop.data.options import ColumnKind
from knn_desktop.ui.kit.marks import selection_colour
from knn_desktop.ui.plot.charts.chart import Chart, Readout
from knn_desktop.util.text import counted


class RangeChart(Chart):
    def __init__(self, select: Callable[[int, int], object]) -> None:
        """`select` takes the first and the last bar of a drag."""
        super().__init__("The column's values")
        self._select = select
        self._middles = np.zeros(1)
        self._anchor = self._reached = 0

    def plot(
        self, profile: Profile, colours: Sequence[QColor], chosen: tuple[int, int] | None
    ) -> None:
        counts = profile.counts
        edges = profile.edges
        if not counts.any():
            self.begin(None)
            return
        totals = counts.sum(axis=0)
        width = 1.0 if edges is None else float(edges[1] - edges[0])
        self._middles = middles = (
            np.arange(len(totals), dtype=float) if edges is None else edges[:-1] + width / 2
        )
        names = tuple(map(profile.bar_name, range(len(totals)))) if edges is None else ()
        low, high = middles[0] - width / 2, middles[-1] + width / 2
        across = Axis("", low, high, None, names, is_date=profile.column.kind is ColumnKind.DATE)

        def describe(x: float, y: float) -> Readout:
            bar = self._bar_at(x)
            text = f"{profile.bar_name(bar)}: {counted(totals[bar], 'row')}"
            return Readout(middles[bar], totals[bar], text)

        self.begin((across, Axis("Rows", 0, 1.08 * totals.max(), step=1)))
        if chosen:
            ends = [middles[chosen[0]] - width / 2, middles[chosen[1]] + width / 2]
            self.band(ends, 0, 2 * totals.max(), selection_colour(self.theme))
        for line in np.flatnonzero(counts.any(axis=1))[:60].tolist():
            below = counts[:line].sum(axis=0)
            self.bars(middles, counts[line], 0.9 * width, colours[line], base=below)
        self.on_hover = describe

    def _bar_at(self, x: float) -> int:
        return int(np.abs(self._middles - x).argmin())

    def _reach(self, bar: int, extends: bool) -> None:
        self._reached = min(max(bar, 0), len(self._middles) - 1)
        self._anchor = self._anchor if extends else self._reached
        self._select(*sorted((self._anchor, self._reached)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if frame := self.frame:
            self._reach(self._bar_at(frame.to_units(event.position())[0]), extends=False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if event.buttons() and (frame := self.frame):
            bar = self._bar_at(frame.to_units(event.position())[0])
            if bar != self._reached:
                self._reach(bar, extends=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key())):
            extends = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._reach(self._reached + step, extends)
        else:
            event.ignore()
