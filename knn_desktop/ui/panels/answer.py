"""The Answer panel: the class, the votes, the neighbours and the query."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from knn_desktop.app.analysis.case.answer import Answer, title_of
from knn_desktop.app.analysis.case.context import UNFAMILIAR
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    button,
    column,
    holder,
    icon_button,
    label,
    row,
    scrolling,
    show_text,
)
from knn_desktop.ui.panels.neighbours import NeighbourList, Why
from knn_desktop.ui.panels.query_form import QueryForm
from knn_desktop.ui.panels.verdict import Verdict

_INVITATION = (
    "Click anywhere on the plot to classify that spot.\n\n"
    "Or double-click a row to test it against the others, or type values below."
)


class AnswerPanel(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, results = controller, controller.results
        self.title = label("Answer", "heading")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.queries = Choice(
            "Active query", controller.queries.activate, tip="The query that is explained here."
        )
        add = icon_button("add", "Add a query (or Shift+click on the plot)", controller.queries.add)
        self._remove = icon_button("close", "Remove this query", controller.queries.remove)
        self.verdict = Verdict()
        self.truth, self.notes = label(wrap=True), label(wrap=True)
        self.basis, self.rival = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.before = label(wrap=True)
        self.warning = label(UNFAMILIAR, wrap=True)
        self.warning.setProperty("role", "warning")
        self.warning.setMargin(6)
        closer = button("Move it to the nearest row", controller.queries.move_to_nearest)
        self._unfamiliar = holder(column(self.warning, row(closer, STRETCH), gap=3))
        self._invitation = label(_INVITATION, "muted", wrap=True)
        self.neighbours, self.why, self.form = (
            NeighbourList(controller),
            Why(controller),
            QueryForm(controller),
        )
        self._explained = holder(
            column(
                self.verdict,
                self.truth,
                self.before,
                self.notes,
                self._unfamiliar,
                self.basis,
                self.neighbours,
                self.rival,
            )
        )
        heading = row((self.title, 1), (self.queries, 1), add, self._remove, gap=2)
        body = column(heading, self._invitation, self._explained, (self.why, 100), STRETCH, gap=7)
        body.setContentsMargins(10, 6, 10, 4)
        self.form.setContentsMargins(10, 6, 10, 6)
        # The form has a part of its own, so that a longer explanation never moves its sliders.
        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.splitter.addWidget(scrolling(holder(body)))
        self.splitter.addWidget(self.form)
        self.splitter.setSizes([7400, 2600])
        self.setLayout(column(self.splitter))
        self.setMinimumWidth(26 * self.fontMetrics().horizontalAdvance("m"))
        controller.watch(
            lambda: (self._titles, controller.is_open and controller.document.active),
            self._show_queries,
        )
        controller.watch(lambda: (self._answer, results.answers.late), self._show_answer)
        controller.watch(lambda: (self._answer, results.query_accuracy.state), self._show_basis)
        controller.watch(lambda: (self._answer is None, results.context.state), self._show_context)

    @property
    def _answer(self) -> Answer | None:
        return self._controller.results.answer if self._controller.model else None

    @property
    def _titles(self) -> list[str] | None:
        if self._controller.model is None:
            return None
        return [
            title_of(query, index) for index, query in enumerate(self._controller.document.queries)
        ]

    def _show_queries(self) -> None:
        titles = self._titles or []
        self.setEnabled(self._titles is not None)
        self._invitation.setVisible(not titles)
        for widget in self._explained, self.why, self._remove:
            widget.setVisible(bool(titles))
        self.title.setVisible(len(titles) < 2)
        self.title.setText(f"Answer: {titles[0]}" if titles else "Answer")
        self.queries.setVisible(len(titles) > 1)
        if titles:
            self.queries.offer(dict(enumerate(titles)))
            self.queries.show_value(self._controller.document.active)

    def _show_answer(self) -> None:
        answer, result = self._answer, self._controller.results.answers
        self.verdict.present(answer, result.late)
        self.neighbours.list_voters(answer)
        self.neighbours.show_outdated(result.late)
        self.neighbours.setVisible(bool(answer and answer.voters))
        if answer is None:
            show_text(self.truth, "")
            show_text(self.notes, str(result.error or ""))
            return
        outcome = "right" if answer.truth == answer.prediction else "wrong"
        truth = f"True class: {answer.truth}, so this answer is {outcome}."
        show_text(self.truth, "" if answer.truth is None else truth)
        reason = [answer.verdict] if answer.prediction is None else []
        show_text(self.notes, " ".join(reason + answer.notes))
        self.notes.setEnabled(not result.late)

    def _show_basis(self) -> None:
        answer, result = self._answer, self._controller.results.query_accuracy
        text = answer.basis if answer and answer.given.any() else ""
        if answer and answer.prediction is not None and not answer.given.all():
            estimate = None if result.late else result.value
            text += f" Accuracy with just those: {percent(estimate.accuracy) if estimate else '…'}"
        show_text(self.basis, text)

    def _show_context(self) -> None:
        result = self._controller.results.context
        context = result.value if self._answer else None
        show_text(self.rival, context.rival.summary if context and context.rival else "")
        before = context.unchanged if context else None
        text = (
            f"Unchanged, it is “{before.prediction}” ({before.verdict})."
            if before and before.prediction
            else ""
        )
        show_text(self.before, text)
        self.rival.setEnabled(not result.late)
        self._unfamiliar.setVisible(bool(context and context.unfamiliar and not result.late))
