"""The brief gives the answer's headline, its main reasons and a way to change it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea

from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.widgets import STRETCH, column, holder, label, link, row, show_text
from knn_desktop.ui.panels.verdict import Verdict

_MOST_OF_THE_PANEL = 0.48


class Brief(QScrollArea):
    """The brief grows with its text but does not shrink, so that the pages below keep still."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(widgetResizable=True)
        self._controller = controller
        results = controller.results
        self.verdict = Verdict()
        self.facts, self.before, self.reasons, self.change = (label(wrap=True) for _ in range(4))
        self.warning = label(role="warning", wrap=True)
        self.warning.setMargin(6)
        closer = link("Move it to the nearest row", controller.queries.move_to_nearest)
        self._unfamiliar = holder(column(self.warning, row(closer, STRETCH), gap=0))
        parts = self.verdict, self.facts, self.before, self._unfamiliar, self.reasons, self.change
        self._content = holder(column(*parts, STRETCH, gap=5))
        self.setWidget(self._content)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._tallest = 0
        controller.watch(self._subject, self._start_afresh)
        controller.watch(
            lambda: (results.shown_answer, results.answers.late, results.answers.error),
            self._show_answer,
        )
        controller.watch(
            lambda: (results.shown_answer is None, results.context.state), self._show_context
        )
        controller.watch(
            lambda: (self._is_detailed, results.why.state, results.suggestions.state),
            self._show_reasons,
        )

    def _subject(self) -> object:
        model = self._controller.model
        return model and (self._controller.history, model.target, self._is_detailed)

    @property
    def _is_detailed(self) -> bool:
        """Return whether to give reasons. With two features, the plot already shows why."""
        answer = self._controller.results.shown_answer
        return bool(answer and answer.model.target and answer.explanation.used.sum() > 2)

    def _start_afresh(self) -> None:
        self._tallest = 0

    def _fit(self) -> None:
        panel = self.parentWidget()
        room = int(_MOST_OF_THE_PANEL * panel.height()) if panel else 0
        self._tallest = max(
            self._tallest, self._content.heightForWidth(self.width()), self.verdict.height()
        )
        self.setFixedHeight(min(self._tallest, max(room, self.verdict.height())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() > event.oldSize().width() + 20:  # more than a scroll bar makes
            self._start_afresh()
        self._fit()

    def _show_answer(self) -> None:
        answer = self._controller.results.shown_answer
        result = self._controller.results.answers
        self.verdict.present(answer, result.late)
        facts = [str(result.error or "")]
        if answer:
            verdict = "" if answer.voters else answer.verdict
            facts = [verdict, answer.rule_text, answer.doubts, answer.truth_text]
            facts += answer.vote_notes
        show_text(self.facts, " ".join(filter(None, facts)))
        self.facts.setEnabled(not result.late or answer is None)
        self._fit()

    def _show_context(self) -> None:
        result = self._controller.results.context
        context = result.value if self._controller.results.shown_answer else None
        before = context.unchanged if context else None
        text = ""
        if before and before.text:
            certainty = before.certainty.split(" (")[0] or before.verdict
            text = f"Before your changes: {before.text} ({certainty})."
        show_text(self.before, text)
        guess = context.guess if context and not result.late else ""
        self.warning.setText(guess)
        self._unfamiliar.setVisible(bool(guess))
        self._fit()

    def _show_reasons(self) -> None:
        results = self._controller.results
        is_detailed = self._is_detailed
        why = results.why.value
        _, changes = results.suggestions.value or (None, [])
        show_text(self.reasons, why.sentence if why and is_detailed else "")
        first = changes[0] if changes and is_detailed else None
        change = f"It would be {first.outcome} with {first.wording}." if first else ""
        show_text(self.change, change)
        for text, result in (self.reasons, results.why), (self.change, results.suggestions):
            text.setEnabled(not result.late)
        self._fit()
