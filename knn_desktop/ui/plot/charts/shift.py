"""One of the two charts of a shifted column. Both have the same axes."""

import numpy as np

from knn_desktop.app.analysis.drift.bars import PairedBars
from knn_desktop.app.analysis.plot.scene import Axis
from knn_desktop.ui.kit.theme import Theme
from knn_desktop.ui.plot.charts.chart import Chart, Readout
from knn_desktop.util.arrays import Floats

_THICKNESS = 0.7  # of a level's bar


class ShiftChart(Chart):
    def __init__(self, *, is_later: bool, fixed_theme: Theme | None = None) -> None:
        whose = "second file" if is_later else "table"
        super().__init__(f"The column's values in the {whose}", fixed_theme)
        self._is_later = is_later
        if is_later:  # It stands to the right of the table's chart.
            self.hide_y_axis()
            self.setMinimumWidth(110)
        self.shares: Floats = np.zeros(0)  # in percent

    @property
    def axis_width(self) -> int:
        """Return the pixels that the upright axis takes from the bars."""
        return 0 if self._is_later else round(self._axes[1].geometry().width())

    def plot(self, bars: PairedBars, file_name: str) -> None:
        self.shares = 100 * (bars.after if self._is_later else bars.before)
        most = 108 * max(bars.before.max(), bars.after.max())
        colour = self.theme.accent if self._is_later else self.theme.faint
        if bars.edges is None:
            self._plot_levels(bars.names, Axis(f"{file_name} (%)", 0, most), colour)
            return
        title = f"{bars.measure.capitalize()} in {file_name}" if bars.measure else file_name
        across = Axis(title, bars.edges[0], bars.edges[-1], is_date=bars.is_date)
        self.begin((across, Axis("Rows (%)", 0, most)))
        middles = (bars.edges[:-1] + bars.edges[1:]) / 2
        self.bars(middles, self.shares, 0.9 * np.diff(bars.edges), colour)

        def describe(x: float, y: float) -> Readout:
            at = int(np.abs(middles - x).argmin())
            return Readout(middles[at], self.shares[at], f"{self.shares[at]:.1f}% of the rows")

        self.on_hover = describe

    def _plot_levels(self, names: tuple[str, ...], across: Axis, colour: str) -> None:
        """Lay the bars on their sides, which leaves room for the names. The first is on top."""
        places = np.arange(len(names))[::-1]
        self.begin((across, Axis("", -0.5, len(names) - 0.5, ticks=names[::-1])))
        thickness = np.full(len(names), _THICKNESS)
        self.bars(self.shares / 2, thickness, self.shares, colour, base=places - _THICKNESS / 2)

        def describe(x: float, y: float) -> Readout:
            at = int(np.abs(places - y).argmin())
            return Readout(self.shares[at], places[at], f"{names[at]}: {self.shares[at]:.1f}%")

        self.on_hover = describe
