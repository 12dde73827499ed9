"""The Evaluation tab shows how the model does on rows that it did not learn from."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from knn_desktop.app.analysis.scores.measuring import (
    ClassMeasurement,
    Figure,
    Measurement,
    NumberMeasurement,
)
from knn_desktop.app.analysis.scores.tested import tested_on
from knn_desktop.app.analysis.scores.warnings import Advice
from knn_desktop.app.controller.banners import remedy_for
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.tabs import EvaluationPage
from knn_desktop.data.options import Role
from knn_desktop.data.table.column import LABELLED
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.grid_fields import class_field
from knn_desktop.ui.kit.pages import SidePages
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    as_tooltip,
    column,
    empty,
    holder,
    inset,
    label,
    link,
    muted_label,
    row,
    scrolling,
)
from knn_desktop.ui.plot.charts.scores import FitChart
from knn_desktop.ui.tabs.confusion import Confusion
from knn_desktop.ui.tabs.decide import DecidePage
from knn_desktop.ui.tabs.listing import ListingPage


class EvaluationTab(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        studies = controller.studies
        self.title = label(scale=1.3, wrap=True)
        self._headline = muted_label()
        self._notes = muted_label()
        self._figures = QGridLayout()
        self._warnings = column(gap=3)
        self._figures.setVerticalSpacing(1)
        self._figures.setColumnStretch(0, 1)
        parts = self.title, self._headline, self._warnings, self._figures, self._notes
        self._summary = inset(holder(column(*parts, STRETCH, gap=3)), 0, 0, 6, 0)
        summary = scrolling(self._summary)
        summary.setFixedWidth(22 * self.fontMetrics().horizontalAdvance("m"))
        self.confusion = Confusion(controller)
        self.fit = FitChart(self._open)
        self.classes = Grid("Scores per class")
        self.classes.horizontalHeader().setToolTip("Precision, recall, and their harmonic mean.")
        self.decide = DecidePage(controller)
        self.by = Choice(
            "Split by",
            lambda name: controller.show(by=name),
            tip="The column by whose values the scores are split.",
        )
        self.by.setPlaceholderText("Choose a column")
        self.by.setMinimumContentsLength(14)
        self.groups = ListingPage(controller, studies.groups, "Scores by group", self.by)
        scores = row(summary, (self.confusion, 1), (self.fit, 1), gap=8)
        scores.addStretch(0)  # It keeps the summary at the left while that stands alone.
        self.pages = SidePages(
            {
                EvaluationPage.SCORES: ("Scores", holder(scores)),
                EvaluationPage.CLASSES: ("Per class", self.classes),
                EvaluationPage.DECIDE: ("Decide", self.decide),
                EvaluationPage.GROUPS: ("By group", self.groups),
            },
            self._go_to,
        )
        self.setLayout(column(self.pages))
        self.setFocusProxy(self.pages)
        controller.watch(lambda: (studies.evaluation.value, studies.evaluation.error), self._render)
        controller.watch(lambda: (theme(), controller.view.positive), self._render)
        controller.watch(lambda: studies.evaluation.late, self._show_outdated)
        controller.watch(
            lambda: (
                controller.model and controller.model.table,
                controller.view.evaluation_page,
                controller.view.by,
                studies.evaluation.error,
            ),
            self._show_page,
        )

    def _go_to(self, page: EvaluationPage) -> None:
        controller = self._controller
        model = self._controller.model
        by = controller.view.by
        if model and page == EvaluationPage.GROUPS and not model.table.find(by or ""):
            features = [c for c in model.table.columns if c.role is Role.FEATURE]
            by = next((c for c in features if c.kind in LABELLED), features[0]).name
        controller.show(evaluation_page=page, by=by)

    def _show_page(self) -> None:
        model = self._controller.model
        view = self._controller.view
        hidden = (
            []
            if model and model.dataset.classes
            else [EvaluationPage.CLASSES, EvaluationPage.DECIDE]
        )
        if self._controller.studies.evaluation.error:
            hidden = [EvaluationPage.CLASSES, EvaluationPage.DECIDE, EvaluationPage.GROUPS]
        self.pages.present(view.evaluation_page, hidden)
        self.by.offer({column.name: column.name for column in model.table.columns} if model else {})
        self.by.show_value(view.by)

    def _open(self, row: int) -> None:
        if measured := self._controller.studies.evaluation.current:
            self._controller.queries.show(measured.query_for(row), is_click=True)

    def _show_outdated(self) -> None:
        result = self._controller.studies.evaluation
        outdated = result.late and not result.error
        self._summary.setEnabled(not outdated)
        for grid in self.confusion.matrix, self.classes:
            grid.show_outdated(outdated)

    def _render(self) -> None:
        result = self._controller.studies.evaluation
        measured = None if result.error else result.value
        figures = []
        self.confusion.present(measured if isinstance(measured, ClassMeasurement) else None)
        self.confusion.setVisible(isinstance(measured, ClassMeasurement))
        self.fit.setVisible(isinstance(measured, NumberMeasurement))
        status = "Cannot evaluate" if result.error else "Evaluating…"
        self.title.setText(measured.title if measured else status)
        self._headline.setText(measured.headline if measured else str(result.error or ""))
        self._notes.setText(" ".join(self._notes_on(measured)) if measured else "")
        self._notes.setToolTip(as_tooltip(f"Tested on {measured.test}." if measured else ""))
        if isinstance(measured, ClassMeasurement):
            screening = measured.screening(self._controller.view.positive)
            figures = measured.plain_figures + (screening.plain_figures if screening else [])
            self._show_classes(measured)
        elif measured:
            figures = measured.plain_figures
            self.fit.plot(measured)
        self._show_figures(figures, measured.warnings if measured else ())
        self._show_outdated()

    @staticmethod
    def _notes_on(measured: Measurement) -> list[str]:
        rows = tested_on(measured.model, measured.plan, measured.evaluation)
        return [f"Tested on {rows}.", *measured.evaluation.notes]

    def _show_figures(self, figures: Sequence[Figure], warnings: Sequence[Advice]) -> None:
        empty(self._figures)
        for line, figure in enumerate(figures):
            title = label(figure.plain, wrap=True)
            title.setToolTip(as_tooltip(figure.term))
            self._figures.addWidget(title, line, 0)
            self._figures.addWidget(label(figure.text), line, 1, Qt.AlignmentFlag.AlignRight)
        empty(self._warnings)
        for one in warnings:
            self._warnings.addWidget(label(one.text, wrap=True))
            for change in one.changes[:1]:
                fix = link(change.label[:34], remedy_for(self._controller, change).run)
                self._warnings.addWidget(fix, 0, Qt.AlignmentFlag.AlignLeft)

    def _show_classes(self, measured: ClassMeasurement) -> None:
        lines = measured.per_class

        def field(place: int, title: str) -> Field:
            return Field(title, lambda at: lines[at][place], "100.0% ", right=True)

        names = replace(class_field("Class", measured.model, lambda at: lines[at][0]), sample="")
        titles = enumerate(("Rows", "Right when answered", "Found", "Both (F1)"), 1)
        self.classes.fill([names, *(field(*title) for title in titles)], len(lines))
