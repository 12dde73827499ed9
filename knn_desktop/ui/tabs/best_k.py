"""The Best k tab: accuracy against k, and the search over distance, scaling and votes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.scores.measuring import OPTIMISTIC, describe_plan
from knn_desktop.app.analysis.wording import describe_settings, percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.core.settings import square_root_k
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import button, column, holder, label, row, switch
from knn_desktop.ui.plot.charts import KChart

_SEARCHED = {"k": "000", "Distance": "Chebyshev", "Scaling": "Min-max", "Votes": "1 / distance²"}


class BestKTab(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._curve, self._found = controller.studies.curve, controller.studies.candidates
        self.chart = KChart(lambda k, gesture: controller.edits.settings(gesture, k=k))
        self.chart.setToolTip("Click or drag to set k; the band is a 95% interval.")
        self.chart.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._summary = label(wrap=True)
        self.use_best = button("Use the best k", self._use_best, role="primary")
        self._balanced = switch(
            "Balanced",
            lambda on: controller.show(balanced=on),
            "Aim at balanced accuracy, where every class counts alike.",
        )
        self.search = button(
            "Search all settings",
            controller.studies.search_settings,
            "Also try every distance, scaling and vote.",
        )
        self.candidates = Grid("Settings, best first", self._apply)
        self.apply = button(
            "Apply", lambda: self._apply(max(0, self.candidates.currentIndex().row()))
        )
        self._caveat = label(role="muted", wrap=True)
        self._results = holder(column((self.candidates, 1), row((self._caveat, 1), self.apply)))
        bar = row((self._summary, 1), self._balanced, self.use_best, self.search, gap=8)
        self.setLayout(column(bar, (row((self.chart, 4), (self._results, 5), gap=8), 1), margin=8))
        self.setFocusProxy(self.use_best)
        controller.watch(lambda: (self._curve.state, controller.model, theme()), self._show_curve)
        controller.watch(lambda: (self._found.current, self._found.error), self._show_candidates)

    def _show_curve(self) -> None:
        controller, curve = self._controller, self._curve.value
        self._balanced.setChecked(controller.view.balanced)
        self.use_best.setEnabled(curve is not None)
        if not (curve and controller.model):
            self._summary.setText(str(self._curve.error or "Trying every k…"))
            self.chart.plot(None)
            return
        predictor = controller.model.predictor
        root = square_root_k(len(predictor.training_rows))
        self.chart.plot(curve, predictor.k, root, controller.view.balanced, self._curve.late)
        best, plan = (
            percent(curve.held_out[curve.best_k - 1]),
            describe_plan(controller.document.plan),
        )
        self._summary.setText(
            " ".join(
                [
                    f"Best: k = {curve.best_k}, at {best} ({plan}).",
                    *curve.notes,
                ]
            )
        )

    def _use_best(self) -> None:
        if curve := self._curve.value:
            self._controller.edits.settings(k=curve.best_k)

    def _show_candidates(self) -> None:
        candidates = self._found.current or []
        self._results.setVisible(bool(candidates or self._found.error))
        self._caveat.setText(str(self._found.error or OPTIMISTIC))
        described = [describe_settings(candidate.settings) for candidate in candidates]

        def setting(title: str) -> Field:
            return Field(
                title, lambda at: described[at].get(title, "–"), _SEARCHED[title], title == "k"
            )

        score = Field("Score", lambda at: percent(candidates[at].score), "100.0%", right=True)
        self.candidates.fill([score, *map(setting, _SEARCHED)], len(candidates))
        self.candidates.selectRow(0)

    def _apply(self, index: int) -> None:
        if candidates := self._found.current:
            self._controller.edits.settings(**vars(candidates[index].settings))
