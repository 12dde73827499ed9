"""The Best k page has the score against k, and the search over distance, scaling and votes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.scores.measuring import OPTIMISTIC, best_k_text, window_aim
from knn_desktop.app.analysis.wording import AIMS, describe_settings, score_text
from knn_desktop.app.controller.controller import Controller
from knn_desktop.core.settings import Aim, square_root_k
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import Choice, OneLine, button, column, holder, row
from knn_desktop.ui.plot.charts.scores import KChart

_SEARCHED = {"k": "000", "Distance": "Chebyshev", "Scaling": "Min-max", "Votes": "1 / distance²"}


class BestKPage(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._curve = controller.studies.curve
        self._found = controller.studies.candidates
        self.chart = KChart(lambda k, gesture: controller.edits.settings(gesture, k=k))
        self.chart.setToolTip("Click or drag to set k; the band is a 95% interval.")
        self.chart.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.summary = OneLine()
        self.use_best = button("Use it", self._use_best, role="primary")
        aims = {aim: title for aim, title in AIMS.items() if aim is not Aim.R2}
        self.aim = Choice(
            "Aim",
            lambda aim: controller.show(aim=aim),
            aims,
            "The score by which k and pinned models are judged.",
        )
        self.search = button(
            "Search all",
            controller.studies.search_settings,
            "Also try every distance, scaling and vote.",
        )
        self.candidates = Grid("Settings, best first", self._apply)
        self.apply = button(
            "Apply", lambda: self._apply(max(0, self.candidates.currentIndex().row()))
        )
        self._caveat = OneLine("muted")
        self._results = holder(column((self.candidates, 1), row((self._caveat, 1), self.apply)))
        bar = row((self.summary, 1), self.use_best, self.aim, self.search)
        self.setLayout(column(bar, (row((self.chart, 4), (self._results, 5), gap=8), 1), gap=4))
        self.setFocusProxy(self.use_best)
        controller.watch(
            lambda: (self._curve.state, controller.model, theme(), self._found.current),
            self._show_curve,
        )
        controller.watch(lambda: (self._found.current, self._found.error), self._show_candidates)

    def _show_curve(self) -> None:
        controller = self._controller
        curve = self._curve.value
        model = controller.model
        self.use_best.setEnabled(curve is not None)
        self.aim.setVisible(bool(model and model.dataset.classes))
        if not (curve and model and model.is_learned):
            self.summary.setText(str(self._curve.error or "Trying every k…"))
            self.chart.plot(None)
            return
        self.aim.show_value(window_aim(model, controller.view.aim))
        root = square_root_k(len(model.predictor.training_rows))
        self.chart.plot(curve, model.predictor.k, root, self._curve.late)
        text = " ".join([f"{best_k_text(curve)}.", *curve.notes])
        if found := self._found.current:
            best = describe_settings(found[0].settings)
            score = score_text(curve.aim, found[0].score)
            text = f"Best of all: {score}, k = {best['k']}, {best['Distance']}."
        self.use_best.setEnabled(bool(found) or curve.best_k != model.predictor.k)
        self.summary.setText(text)

    def _use_best(self) -> None:
        if self._found.current:
            self._apply(0)
        elif curve := self._curve.value:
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

        model = self._controller.model
        aim = window_aim(model, self._controller.view.aim) if model else Aim.ACCURACY
        score = Field(
            "Score", lambda at: score_text(aim, candidates[at].score), "100.0%", right=True
        )
        self.candidates.fill([score, *map(setting, _SEARCHED)], len(candidates))
        self.candidates.selectRow(0)

    def _apply(self, index: int) -> None:
        if candidates := self._found.current:
            self._controller.edits.settings(**vars(candidates[index].settings))
