"""The charts of accuracy against k, and of the ROC curve."""

from collections.abc import Callable

import numpy as np

from knn_desktop.app.analysis.scene import Axis
from knn_desktop.app.analysis.wording import percent
from knn_desktop.core.evaluate.scores import Roc
from knn_desktop.core.evaluate.tuning import KCurve
from knn_desktop.ui.kit.theme import Theme
from knn_desktop.ui.plot.chart import Chart, Readout


class RocChart(Chart):
    def __init__(self, fixed_theme: Theme | None = None) -> None:
        super().__init__("ROC curve", fixed_theme)

    def plot(self, roc: Roc | None) -> None:
        if roc is None or not np.isfinite(roc.area):
            self.begin(None)
            return
        alarms, caught = roc.false_positive_rates, roc.true_positive_rates

        def nearest(x: float, y: float) -> Readout:
            at = np.hypot(100 * alarms - x, 100 * caught - y).argmin()
            text = f"Catches {percent(caught[at], 0)}, with {percent(alarms[at], 0)} false alarms"
            return Readout(100 * alarms[at], 100 * caught[at], text)

        self.begin((Axis("False alarms (%)", -3, 105), Axis("Sensitivity (%)", -4, 105)))
        self.curve([0, 100], [0, 100], colour=self.theme.faint, dashed=True)
        self.curve(100 * alarms, 100 * caught)
        self.on_hover = nearest


class KChart(Chart):
    def __init__(
        self,
        pick: Callable[[int, object], object] = lambda k, gesture: None,
        fixed_theme: Theme | None = None,
    ) -> None:
        """`pick` is called with the k that the user drags to, and the gesture."""
        super().__init__("Accuracy against k", fixed_theme)
        self._pick = pick

    def plot(
        self,
        curve: KCurve | None,
        current: int = 0,
        root: int = 0,
        balanced: bool = False,
        outdated: bool = False,
    ) -> None:
        if curve is None:
            self.begin(None)
            return
        most, scores = len(curve.ks), 100 * curve.held_out

        def k_at(x: float) -> int:
            return min(max(round(x), 1), most)

        def score_at(x: float, y: float) -> Readout:
            k = k_at(x)
            return Readout(k, scores[k - 1], f"k = {k}: {percent(curve.held_out[k - 1])}")

        def drag(x: float, gesture: object) -> None:
            self.drag_line(k_at(x), f"current: {k_at(x)}")
            self._pick(k_at(x), gesture)

        self.begin(_k_axes(curve, balanced), outdated=outdated)
        self.band(curve.ks, 100 * curve.low, 100 * curve.high)
        self.curve(curve.ks, scores, "held out")
        self.curve(curve.ks, 100 * curve.training, "training", self.theme.muted, dashed=True)
        names: dict[int, list[str]] = {}
        for k, name in (curve.best_k, "best"), (current, "current"), (root, "√n rule"):
            names.setdefault(k, []).append(name)
        for k, said in names.items():
            text = f"{', '.join(said)}: {k}"
            colour = self.theme.accent if k == curve.best_k else self.theme.muted
            if k == current:
                self.drag_line(k, text)
            else:
                self.rule(k, text, colour)
            if 1 <= k <= most:
                self.dots([k], [scores[k - 1]], colour)
        self.on_hover, self.on_drag = score_at, drag


def _k_axes(curve: KCurve, balanced: bool) -> tuple[Axis, Axis]:
    low = 100 * float(np.nanmin([curve.low, curve.training]))
    high = 100 * float(np.nanmax([curve.high, curve.training]))
    margin, most = max(0.1 * (high - low), 0.5), len(curve.ks)
    title = "Balanced accuracy (%)" if balanced else "Accuracy (%)"
    return (
        Axis("k", 0.5 - most / 100, most * 1.01 + 0.5, step=1),
        Axis(title, low - 2 * margin, min(high + margin, 100 + margin / 2)),
    )
