"""The brief gives the answer's headline, and the three things that matter most about it."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.sentences import (
    MOST_SENTENCES,
    gives_reasons,
    sentences_of,
    warning_of,
)
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    as_tooltip,
    column,
    holder,
    label,
    link,
    row,
    show_text,
)
from knn_desktop.ui.panels.query_form import QueryForm
from knn_desktop.ui.panels.verdict import Verdict
from knn_desktop.ui.pictures.tiles import PictureTile

_MOST_OF_THE_PANEL = 0.48
_PICTURE_SIDE = 62
_LINES_ABOVE_FORM = 11  # room for a usual answer, which a blank case does not have yet


class Brief(QScrollArea):
    """The brief grows with its text but does not shrink, so that the pages below keep still.

    While the form is in use it does not grow either, and a longer text scrolls.
    """

    def __init__(self, controller: Controller, form: QueryForm) -> None:
        super().__init__(widgetResizable=True)
        self._form = form
        self._controller = controller
        results = controller.results
        self.verdict = Verdict()
        self.picture = PictureTile("The case's picture", _PICTURE_SIDE)
        top = row(self.picture, (self.verdict, 1), gap=10)
        self.lines = [label(wrap=True) for _ in range(MOST_SENTENCES)]
        self.warning = label(role="warning", wrap=True)
        self.warning.setMargin(6)
        closer = link("Move it to the nearest row", controller.queries.move_to_nearest)
        self._guess = holder(column(self.warning, row(closer, STRETCH), gap=0))
        self._content = holder(column(top, self._guess, *self.lines, STRETCH, gap=5))
        self.setWidget(self._content)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._tallest = 0
        controller.watch(self._subject, self._start_afresh)
        controller.watch(lambda: results.shown_answer, self._show_top)
        controller.watch(
            lambda: (
                results.shown_answer,
                results.answers.state,
                results.context.state,
                results.why.state,
            ),
            self._show_answer,
        )

    @property
    def text(self) -> str:
        """Return the sentences that are on show."""
        return " ".join(filter(None, (line.text() for line in (self.warning, *self.lines))))

    @property
    def _answer(self) -> Answer | None:
        """Return the answer, marked as unfamiliar once its context says so."""
        results = self._controller.results
        answer = results.shown_answer
        context = None if results.context.late else results.context.value
        is_unfamiliar = context and context.unfamiliar
        return replace(answer, is_unfamiliar=True) if answer and is_unfamiliar else answer

    def _subject(self) -> object:
        model = self._controller.model
        answer = self._controller.results.shown_answer
        has_reasons = bool(answer and gives_reasons(answer))
        return model and (self._controller.history, model.target, has_reasons)

    def _show_top(self) -> None:
        answer = self._controller.results.shown_answer
        self.picture.setVisible(bool(answer and answer.model.thumbnails))
        self.picture.present(answer.picture if answer else None)
        self.verticalScrollBar().setValue(0)  # A new answer is read from its heading.

    def _start_afresh(self) -> None:
        if not self._form.is_in_use:
            self._tallest = 0

    def fit(self) -> None:
        """Take the height that the text needs and the panel allows, and at least the heading's."""
        panel = self.parentWidget()
        room = int(_MOST_OF_THE_PANEL * panel.height()) if panel else 0
        picture = 0 if self.picture.isHidden() else self.picture.height()
        heading = max(self.verdict.height(), picture)
        needed = 0 if self._form.is_in_use else self._content.heightForWidth(self.width())
        reserved = _LINES_ABOVE_FORM * self.fontMetrics().height() if self._form.isVisible() else 0
        self._tallest = max(self._tallest, needed, reserved, heading)
        self.setFixedHeight(min(self._tallest, max(room, heading)) + 2 * self.frameWidth())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() > event.oldSize().width() + 20:  # more than a scroll bar makes
            self._start_afresh()
        self.fit()

    def _show_answer(self) -> None:
        results = self._controller.results
        answer = self._answer
        self.verdict.present(answer, results.answers.late)
        why = results.why.value
        sentences = [str(results.answers.error)] if results.answers.error else []
        warning = ""
        if answer:
            warning = warning_of(answer)
            is_stopped = bool(results.why.error or results.why.cancelled)
            sentences = sentences_of(answer, why, awaits_why=not is_stopped)
            self.warning.setToolTip(as_tooltip(answer.outside.note))
        self.warning.setText(warning)
        self._guess.setVisible(bool(warning))
        shown = sentences[: MOST_SENTENCES - bool(warning)]
        others = as_tooltip(" ".join(sentences[len(shown) :]))
        late_reason = why.sentence if why and results.why.late else None
        for at, line in enumerate(self.lines):
            show_text(line, shown[at] if at < len(shown) else "")
            line.setToolTip(others)
            line.setEnabled(not (answer and results.answers.late) and line.text() != late_reason)
        self.fit()
