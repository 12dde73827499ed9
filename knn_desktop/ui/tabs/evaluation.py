"""The Evaluation tab: how often the model is right on rows that it did not learn from."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QTabWidget, QWidget

from knn_desktop.app.analysis.scores.measuring import Measurement
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.grid_fields import class_field
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import STRETCH, Choice, column, empty, holder, label, row, scrolling
from knn_desktop.ui.plot.charts import RocChart
from knn_desktop.ui.tabs.confusion import Confusion
from knn_desktop.ui.tabs.plan_bar import PlanBar


class EvaluationTab(QWidget):
    def __init__(self, controller: Controller, prompts: Prompts) -> None:
        super().__init__()
        self._controller, self._result = controller, controller.studies.evaluation
        self.plan = PlanBar(controller, prompts)
        self.accuracy = label(scale=1.5)
        self._headline, self._notes = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self._figures = QGridLayout()
        self._figures.setVerticalSpacing(2)
        self._figures.setColumnStretch(0, 1)
        self._summary = holder(
            column(self.accuracy, self._headline, self._figures, self._notes, STRETCH, gap=4)
        )
        self._summary.setContentsMargins(0, 0, 6, 0)
        summary = scrolling(self._summary)
        summary.setFixedWidth(22 * self.fontMetrics().horizontalAdvance("m"))
        self.confusion = Confusion(controller)
        self._classes = Grid("Scores per class")
        self._roc = RocChart()
        self.positive = Choice(
            "Positive class",
            lambda name: controller.show(positive=name),
            tip="The class that is screened for.",
        )
        self.positive.setMinimumContentsLength(10)
        self._positive_box = holder(row(label("Positive"), self.positive))
        self._positive_box.setContentsMargins(0, 0, 0, 2)
        self.details = QTabWidget()
        pages: list[QWidget] = [self.confusion, self._classes, self._roc]
        for title, page in zip(("Confusion", "Per class", "ROC"), pages, strict=True):
            padded = holder(column(page))
            padded.setContentsMargins(0, 6, 0, 0)
            self.details.addTab(padded, title)
        self.details.setCornerWidget(self._positive_box)
        self.setLayout(column(self.plan, (row(summary, (self.details, 1), gap=10), 1), margin=8))
        self.setFocusProxy(self.plan)
        controller.watch(lambda: (self._result.value, self._result.error), self._render)
        controller.watch(lambda: (theme(), controller.view.positive), self._render_scores)
        controller.watch(lambda: self._result.late, self._show_outdated)

    def _show_outdated(self) -> None:
        outdated = self._result.late and not self._result.error
        self._summary.setEnabled(not outdated)
        self._roc.setEnabled(not outdated)
        for grid in self.confusion.matrix, self._classes:
            grid.show_outdated(outdated)

    def _render(self) -> None:
        measured = self._result.value
        self.confusion.present(measured)
        self.details.setVisible(measured is not None)
        screening = measured.screening() if measured else None
        self.details.setTabVisible(2, screening is not None)
        self._positive_box.setVisible(screening is not None)
        self._render_scores()
        self._show_outdated()

    def _render_scores(self) -> None:
        measured, error = self._result.value, self._result.error
        empty(self._figures)
        if measured is None:
            self.accuracy.setText("Cannot evaluate" if error else "Evaluating…")
            self._headline.setText(str(error or ""))
            self._notes.clear()
            return
        found = measured.evaluation
        if screening := measured.screening(self._controller.view.positive):
            self.positive.offer({name: name for name in found.classes})
            self.positive.show_value(screening.positive)
        self.accuracy.setText(f"{percent(found.scores.accuracy)} accuracy")
        self._headline.setText(measured.headline)
        self._notes.setText(" ".join(found.notes))
        figures = measured.figures | (screening.figures if screening else {})
        for line, (title, text) in enumerate(figures.items()):
            self._figures.addWidget(label(title, wrap=True), line, 0)
            self._figures.addWidget(label(text), line, 1, Qt.AlignmentFlag.AlignRight)
        self._roc.plot(screening.roc if screening else None)
        self._show_classes(measured)

    def _show_classes(self, measured: Measurement) -> None:
        lines = measured.per_class

        def field(place: int, title: str) -> Field:
            return Field(title, lambda at: lines[at][place], "100.0% ", right=True)

        names = replace(class_field("Class", measured.model, lambda at: lines[at][0]), sample="")
        titles = enumerate(("Rows", "Precision", "Recall", "F1"), 1)
        self._classes.fill([names, *(field(*title) for title in titles)], len(lines))
