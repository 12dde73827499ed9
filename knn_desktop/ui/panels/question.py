"""This widget asks what to predict, with the likely columns one click away."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.question import LikelyTarget
from knn_desktop.ui.kit.pages import PageOfButtons
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    OneLine,
    as_tooltip,
    button,
    column,
    empty,
    holder,
    inset,
    label,
    link,
    muted_label,
    row,
)
from knn_desktop.util.text import shortened

NEW_LABELS = "Labels that I will give"
_PROVISIONAL = "Provisional, while the model learns."
_HOW = "Answers come from the most similar rows."
_LONGEST = 80  # characters of a description on a card; its tooltip has them all


def above_answer(question: "Question", answer: QWidget, controller: Controller) -> QWidget:
    """Put the question, and the note on a provisional answer, over the answer.

    While the question is open, the answer stays away until there is something to answer.
    """
    note = inset(label(_PROVISIONAL, "hint", wrap=True), 10, 4, 10, 4)
    layout = column(question, note, (answer, 1), gap=0)
    layout.addStretch(0)
    side = holder(layout)
    side.setMinimumWidth(answer.minimumWidth())

    def has_answer() -> bool:
        return not controller.is_asking or bool(controller.document.queries)

    def is_provisional() -> bool:
        found = controller.results.answer_if_model
        return bool(found and found.model.is_provisional)

    controller.watch(is_provisional, lambda: note.setVisible(is_provisional()))
    controller.watch(has_answer, lambda: answer.setVisible(has_answer()))
    return side


class Question(PageOfButtons):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        question = controller.question
        self.buttons: dict[str, QPushButton] = {}
        self._cards = column()
        self.other = Choice("Another column", question.answer, tip="Predict any other column.")
        self.other.setPlaceholderText("Another column…")
        self.nothing = link(
            "Nothing: just explore", partial(question.answer, None), "Only find similar rows."
        )
        self.new_labels = link(
            NEW_LABELS, controller.edits.start_labelling, "Add an empty column, and label the rows."
        )
        title = label("What do you want to predict?", wrap=True, scale=1.25)
        heading = column(title, muted_label(_HOW), gap=2)
        links = column(row(self.new_labels, STRETCH), row(self.nothing, STRETCH), gap=2)
        parts = heading, self._cards, self.other, links
        self.setLayout(column(*parts, gap=10))
        self.setContentsMargins(12, 12, 12, 4)
        controller.watch(
            lambda: (
                controller.is_asking
                and (controller.document.table, question.candidates.value, self._is_brief)
            ),
            self._render,
        )

    @property
    def _is_brief(self) -> bool:
        """Return whether an answer needs most of the panel, so that only one column is offered."""
        return bool(self._controller.document.queries)

    def _render(self) -> None:
        controller = self._controller
        self.setVisible(controller.is_asking)
        if not controller.is_asking:
            return
        empty(self._cards)
        self.buttons = {}
        candidates = controller.question.candidates.value or []
        for candidate in candidates[:1] if self._is_brief else candidates:
            self.buttons[candidate.name] = self._card(candidate, is_likeliest=not self.buttons)
            self._cards.addWidget(self.buttons[candidate.name])
        order = [*self.buttons.values(), self.other, self.new_labels, self.nothing]
        for first, second in pairwise(order):
            self.setTabOrder(first, second)
        columns = controller.document.table.columns
        others = [one for one in columns if one.name not in self.buttons]
        self.other.offer({one.name: one.described_name for one in others})
        self.other.set_tips({one.name: one.description for one in others})
        self.other.show_value(None)
        self.new_labels.setVisible(not self._is_brief)
        self.other.setVisible(self.other.count() > 0 and len(columns) > 1)

    def _card(self, candidate: LikelyTarget, *, is_likeliest: bool) -> QPushButton:
        card = button("", partial(self._controller.question.answer, candidate.name), role="option")
        card.setProperty("likeliest", is_likeliest)
        card.setAccessibleName(candidate.name)
        card.setAccessibleDescription(f"{candidate.description} {candidate.values}".strip())
        card.setToolTip(as_tooltip(candidate.description))
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        name = OneLine("strong")
        name.setText(candidate.name)
        values = OneLine("muted")
        values.setText(candidate.values)
        layout = column(name, values, gap=1)
        if candidate.description:
            layout.insertWidget(1, label(shortened(candidate.description, _LONGEST), wrap=True))
            card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)  # to wrap
        layout.setContentsMargins(12, 5, 12, 5)
        card.setLayout(layout)
        return card
