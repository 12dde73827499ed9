"""These charts show the score against k, the ROC curve, and estimates against the truth."""

from collections.abc import Callable

import numpy as np

from knn_desktop.app.analysis.plot.scene import Axis
from knn_desktop.app.analysis.scores.measuring import NumberMeasurement
from knn_desktop.app.analysis.wording import AIMS, percent, score_text
from knn_desktop.core.evaluate.scores import Roc
from knn_desktop.core.evaluate.tuning import KCurve
from knn_desktop.core.settings import Aim
from knn_desktop.ui.kit.theme import Theme, translucent
from knn_desktop.ui.plot.charts.chart import Chart, Readout
from knn_desktop.util.sampling import sample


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
        super().__init__("The score against k", fixed_theme)
        self._pick = pick

    def plot(
        self, curve: KCurve | None, current: int = 0, root: int = 0, outdated: bool = False
    ) -> None:
        if curve is None:
            self.begin(None)
            return
        most = len(curve.ks)
        unit = _unit(curve)
        scores = unit * curve.held_out

        def k_at(x: float) -> int:
            return min(max(round(x), 1), most)

        def score_at(x: float, y: float) -> Readout:
            k = k_at(x)
            text = f"k = {k}: {score_text(curve.aim, curve.held_out[k - 1])}"
            return Readout(k, scores[k - 1], text)

        def drag(x: float, gesture: object) -> None:
            self.drag_line(k_at(x), f"current: {k_at(x)}")
            self._pick(k_at(x), gesture)

        self.begin(_k_axes(curve), outdated=outdated)
        self.band(curve.ks, unit * curve.low, unit * curve.high)
        self.curve(curve.ks, scores, "in the search")
        self.curve(curve.ks, unit * curve.training, "training", self.theme.muted, dashed=True)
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
        self.on_hover = score_at
        self.on_drag = drag


def _unit(curve: KCurve) -> int:
    return 100 if curve.aim in (Aim.ACCURACY, Aim.BALANCED) else 1


def _k_axes(curve: KCurve) -> tuple[Axis, Axis]:
    unit = _unit(curve)
    most = len(curve.ks)
    low = unit * float(np.nanmin([curve.low, curve.training]))
    high = unit * float(np.nanmax([curve.high, curve.training]))
    margin = max(0.1 * (high - low), unit / 200)
    return (
        Axis("k", 0.5 - most / 100, most * 1.01 + 0.5, step=1),
        Axis(AIMS[curve.aim] + (" (%)" if unit > 1 else ""), low - 2 * margin, high + margin / 2),
    )


class FitChart(Chart):
    def __init__(
        self, pick: Callable[[int], object] | None = None, fixed_theme: Theme | None = None
    ) -> None:
        """`pick` is called with the row that the user clicks."""
        super().__init__("Estimates against the truth", fixed_theme)
        self._pick = pick

    def plot(self, measured: NumberMeasurement) -> None:
        found = measured.evaluation
        amount = measured.model.amount
        some = sample(np.arange(len(found.rows)), 1_500)
        truth, estimates = found.truth[some], found.estimates[some]
        low = float(min(truth.min(), estimates.min()))
        high = float(max(truth.max(), estimates.max()))
        margin = 0.05 * (high - low) or 1

        def nearest(x: float, y: float) -> int:
            return int(np.hypot(truth - x, estimates - y).argmin())

        def describe(x: float, y: float) -> Readout:
            at = nearest(x, y)
            text = f"{amount(truth[at])}, estimated as {amount(estimates[at])}"
            return Readout(truth[at], estimates[at], text)

        limits = low - margin, high + margin
        self.begin((Axis(f"True {measured.model.target}", *limits), Axis("Estimate", *limits)))
        self.curve(limits, limits, colour=self.theme.faint, dashed=True)
        self.dots(truth, estimates, translucent(self.theme.accent, 0.4), 5)
        self.on_hover = describe
        if pick := self._pick:
            self.on_click = lambda x, y: pick(int(found.rows[some[nearest(x, y)]]))
