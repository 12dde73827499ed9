"""This chart has the curves on which a cut-off is dragged, and the calibration plot."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knn_desktop.app.analysis.plot.scene import Axis
from knn_desktop.app.analysis.scores.deciding import Decision
from knn_desktop.app.analysis.wording import chance, percent
from knn_desktop.core.evaluate.cut_offs import CutOffs
from knn_desktop.core.evaluate.scores import chance_bins
from knn_desktop.ui.plot.charts.chart import Chart, Readout
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.text import counted

_MOST_POINTS = 400  # that are drawn of a curve


class _Kind(NamedTuple):
    title: str
    across: str
    up: str
    points: Callable[[CutOffs], tuple[Floats, Floats]]  # with x never falling


def _lift(cuts: CutOffs) -> Floats:
    return cuts.precisions * cuts.total / max(1, cuts.positives)


KINDS = {
    "gains": _Kind(
        "Gains",
        "Rows flagged (%)",
        "Caught (%)",
        lambda c: (100 * c.flagged_shares, 100 * c.recalls),
    ),
    "lift": _Kind(
        "Lift", "Rows flagged (%)", "Times luck", lambda c: (100 * c.flagged_shares, _lift(c))
    ),
    "precision": _Kind(
        "Precision and recall",
        "Caught (%)",
        "Flags right (%)",
        lambda c: (100 * c.recalls, 100 * c.precisions),
    ),
    "roc": _Kind(
        "ROC", "False alarms (%)", "Caught (%)", lambda c: (100 * c.false_alarms, 100 * c.recalls)
    ),
}
CALIBRATION = "calibration"


class DecisionChart(Chart):
    def __init__(
        self, move: Callable[[float, object], object], select: Callable[[Ints], object]
    ) -> None:
        """`move` takes a cut-off and the gesture, and `select` positions among the tested rows."""
        super().__init__("What each cut-off flags")
        self._move = move
        self._select = select
        self._xs: Floats | None = None

    def plot(self, decision: Decision | None, kind: str, outdated: bool) -> None:
        self._xs = self.on_drag = None
        if decision is None:
            self.begin(None)
        elif kind == CALIBRATION:
            self._plot_calibration(decision, outdated)
        else:
            self._plot_curve(decision, kind, outdated)

    def show_point(self, point: int, text: str) -> None:
        if self._xs is not None:
            self.drag_line(float(self._xs[point]) if point >= 0 else 0, text)

    def _plot_curve(self, decision: Decision, name: str, outdated: bool) -> None:
        kind = KINDS[name]
        cuts = decision.cut_offs
        xs, ys = kind.points(cuts)
        self._xs = xs
        top = float(ys.max()) if name == "lift" else 100
        luck = 100 * cuts.positives / cuts.total

        def point_at(x: float) -> int:
            at = min(int(xs.searchsorted(x)), len(xs) - 1)
            return at - 1 if at and x - xs[at - 1] < xs[at] - x else at

        def describe(x: float, y: float) -> Readout:
            at = point_at(x)
            text = (
                f"From {chance(cuts.chances[at])}: catches {percent(cuts.recalls[at], 0)}, "
                f"{percent(cuts.precisions[at], 0)} right"
            )
            return Readout(xs[at], ys[at], text)

        axes = Axis(kind.across, -2, 105), Axis(kind.up, -0.03 * top, 1.06 * top)
        self.begin(axes, outdated=outdated)
        by_luck = {"lift": [1.0, 1], "precision": [luck, luck]}.get(name, [0, 100])
        self.curve([0, 100], by_luck, colour=self.theme.faint, dashed=True)
        drawn = np.unique(np.linspace(0, len(xs) - 1, _MOST_POINTS).astype(np.intp))
        self.curve(np.r_[0, xs[drawn]], np.r_[by_luck[0] and ys[0], ys[drawn]])
        self.on_hover = describe
        self.on_click = lambda x, y: self._select(cuts.order[: cuts.flagged[point_at(x)]])
        self.on_drag = lambda x, gesture: self._move(cuts.cut_off_for(point_at(x)), gesture)

    def _plot_calibration(self, decision: Decision, outdated: bool) -> None:
        found = decision.reliability
        xs, ys = 100 * found.stated, 100 * found.observed

        def nearest(x: float) -> int:
            return int(np.abs(xs - x).argmin())

        def describe(x: float, y: float) -> Readout:
            at = nearest(x)
            text = f"Said {xs[at]:.0f}%, was {ys[at]:.0f}% of {counted(found.counts[at], 'row')}"
            return Readout(xs[at], ys[at], text)

        axes = Axis("Chance given (%)", -2, 105), Axis("Came true (%)", -3, 106)
        self.begin(axes, outdated=outdated)
        self.curve([0, 100], [0, 100], colour=self.theme.faint, dashed=True)
        self.curve(xs, ys)
        self.dots(xs, ys)
        self.on_hover = describe
        self.on_click = lambda x, y: self._select(
            np.flatnonzero(chance_bins(decision.chances) == found.bins[nearest(x)])
        )
