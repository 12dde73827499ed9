"""The Best k page has the score against k, and the search over distance, scaling and votes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.scores.measuring import window_aim
from knn_desktop.app.analysis.wording import describe_settings, score_text
from knn_desktop.app.controller.controller import Controller
from knn_desktop.core.settings import Aim
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import Choice, OneLine, button, column, holder, row
from knn_desktop.ui.plot.charts.scores import KChart

_AIMS = {
    Aim.ACCURACY: "Most often right",
    Aim.BALANCED: "Right in every class",
    Aim.AUC: "Best ranking",
    Aim.BRIER: "Truest chances",
}
_SEARCHED = {"k": "000", "Distance": "Chebyshev", "Scaling": "Min-max", "Votes": "1 / distance²"}


class BestKPage(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._curve = controller.studies.curve
        self._found = controller.studies.candidates
        self._true = controller.studies.winner_score
        self.chart = KChart(lambda k, gesture: controller.edits.settings(gesture, k=k))
        self.chart.setToolTip(
            "Click or drag to set k; the band is a 95% interval. The curve only compares values "
            "of k. The winner is scored on rows that had no say in choosing it."
        )
        self.chart.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.summary = OneLine()
        self.use_best = button("Use it", self._use_best, role="primary")
        self.aim = Choice(
            "Aim",
            lambda aim: controller.show(aim=aim),
            _AIMS,
            "The score by which k and pinned models are judged: accuracy, balanced accuracy, "
            "the area under the ROC curve, or the Brier score.",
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
        self._problem = OneLine("muted")
        self._results = holder(column((self.candidates, 1), row((self._problem, 1), self.apply)))
        bar = row((self.summary, 1), self.use_best, self.aim, self.search)
        self.setLayout(column(bar, (row((self.chart, 4), (self._results, 5), gap=8), 1), gap=4))
        self.setFocusProxy(self.use_best)
        controller.watch(
            lambda: (self._curve.state, controller.model, theme(), self._found.current),
            self._show_curve,
        )
        controller.watch(lambda: (self._found.current, self._found.error), self._show_candidates)
        controller.watch(lambda: (self._true.current, self._true.error), self._show_true_score)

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
        root = model.root_k
        self.chart.plot(curve, model.predictor.k, root, self._curve.late)
        found = self._found.current
        best = f"Best: k = {curve.best_k}"
        if found:
            settings = describe_settings(found[0].settings)
            best = f"Best of all: k = {settings['k']}, {settings['Distance']}"
        if true := self._true.current:
            best += f", {true.text}."
        else:
            best += f". {self._true.error or 'Testing it…'}"
        self.use_best.setEnabled(bool(found) or curve.best_k != model.predictor.k)
        self.summary.setText(" ".join([best, *(() if found else curve.notes)]))

    def _show_true_score(self) -> None:
        self._show_curve()
        self.candidates.viewport().update()

    def _use_best(self) -> None:
        if winner := self._controller.studies.winner:
            self._controller.edits.take_winner(winner)

    def _show_candidates(self) -> None:
        candidates = self._found.current or []
        self._results.setVisible(bool(candidates or self._found.error))
        self._problem.setText(str(self._found.error or ""))
        described = [describe_settings(candidate.settings) for candidate in candidates]

        def setting(title: str) -> Field:
            return Field(
                title, lambda at: described[at].get(title, "–"), _SEARCHED[title], title == "k"
            )

        model = self._controller.model
        aim = window_aim(model, self._controller.view.aim) if model else Aim.ACCURACY

        def true_score(at: int) -> str:
            found = self._true.current
            return score_text(aim, found.score_of(candidates[at])) if found else "…"

        scores = (
            Field("Score", true_score, "100.0%", right=True),
            Field("In search", lambda at: score_text(aim, candidates[at].score), "100.0%", True),
        )
        titles = [title for title in _SEARCHED if any(title in one for one in described)]
        self.candidates.fill([*scores, *map(setting, titles)], len(candidates))
        self.candidates.selectRow(0)

    def _apply(self, index: int) -> None:
        candidates = self._found.current
        if candidates and (winner := self._controller.studies.winner_for(candidates[index])):
            self._controller.edits.take_winner(winner)
