"""These pages say why the answer is as it is, and which small changes would get another."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QSizePolicy, QWidget

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.resemblance import Resemblance
from knn_desktop.app.analysis.case.what_if import ABOUT_THE_MODEL, Suggestion, none_found
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.grid import Cell, Field, Grid
from knn_desktop.ui.kit.grid_fields import longest
from knn_desktop.ui.kit.widgets import (
    Choice,
    OneLine,
    add_ticked_entry,
    as_tooltip,
    button,
    column,
    describe,
    empty,
    holder,
    label,
    menu_button,
    muted_label,
    row,
    show_text,
)
from knn_desktop.ui.pictures.heat_map import HeatMap
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed

_SHAPLEY = "Each bar is the feature's Shapley value. Together they make the whole difference."
_ADJUSTED = "A figure in brackets is the part that makes up for how the neighbours differ."
_WORDS = "What ties it to the rows behind this answer."
_WORD_SHARES = "A word's share of all that the text has in common with them. Rare words count more."
_NOTABLE = 0.0095  # an adjustment that rounds to a whole point
_MOST_IN_MENU = 30


class WhyPage(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._result = controller.results.why
        self.span = muted_label()
        self.grid = Grid("Each feature's contribution")
        self.grid.tighten()
        self.heat = HeatMap()
        self.words = muted_label()
        self.setLayout(column(self.span, self.heat, (self.grid, 1), self.words, gap=4))
        self.setFocusProxy(self.grid)
        controller.watch(
            lambda: (
                self._result.state,
                self._has_answer,
                self._worded,
                controller.results.answers.late,
            ),
            self._render,
        )

    @property
    def _worded(self) -> Answer | None:
        """Return the answer if a text counted in it."""
        answer = self._controller.results.answer_if_model
        return answer if answer and answer.texts else None

    @property
    def _has_answer(self) -> bool:
        answer = self._controller.results.shown_answer
        return bool(answer and answer.voters)

    def _render(self) -> None:
        worded = self._worded
        is_one_text = worded is not None and len(worded.features_used) == 1
        show_text(self.words, worded.words_text if worded and not is_one_text else "")
        if worded and is_one_text:
            self._list_words(worded)
        else:
            self._list_features()

    def _list_words(self, answer: Answer) -> None:
        """List a lone text's words, since as a feature it makes the whole difference."""
        self.heat.present(None)
        words = list(answer.words.items())
        largest = words[0][1] if words else 1
        self.span.setText(_WORDS if words else "There are no shared words to list.")
        self.span.setToolTip(as_tooltip(_WORD_SHARES))

        def share(at: int) -> Cell:
            return Cell(percent(words[at][1], 0), bar=words[at][1] / largest)

        fields = [Field("Word", lambda at: words[at][0]), Field("Share", share, "0" * 16)]
        self.grid.fill(fields if words else (), len(words))
        self.grid.show_outdated(self._controller.results.answers.late)

    def _list_features(self) -> None:
        why = self._result.value if self._has_answer else None
        self.heat.present(why)
        if why is None:
            waiting = str(self._result.error or "Finding the reasons…")
            may_come = self._has_answer or self._controller.results.answers.late
            self.span.setText(waiting if may_come else "There is no answer to explain.")
            self.grid.fill((), 0)
            return
        model = why.answer.model
        reasons = why.features
        largest = abs(reasons[0].total) or 1
        text = f"{why.span}."
        tips = [_SHAPLEY]
        if why.label is not None:
            text = f"What speaks for “{why.label}”, and what against."
            tips.insert(0, f"{why.span}.")
        amounts = [reason.amount(model) for reason in reasons]
        fields = [
            Field("Feature", lambda at: f"{reasons[at].name}: {reasons[at].value}"),
            Field(
                "Adds" if model.estimates else "Points", amounts.__getitem__, longest(amounts), True
            ),
            Field(" ", lambda at: Cell("", lean=reasons[at].total / largest), "00000"),
        ]
        if any(abs(reason.adjustment) >= _NOTABLE for reason in reasons):

            def adjustment(at: int) -> Cell:
                one = reasons[at]
                text = f"({one.adjustment_text})" if abs(one.adjustment) >= _NOTABLE else ""
                return Cell(text, ink="faint", tip=f"{one.text(model)}. {_ADJUSTED}")

            fields.insert(2, Field("", adjustment, "(+00)", True))
            tips.append(_ADJUSTED)
        self.span.setText(text)
        self.span.setToolTip(as_tooltip(" ".join(tips)))
        self.grid.fill(fields, len(reasons))
        self.grid.show_outdated(self._result.late)


class Changes(QWidget):
    """This shows up to three suggestions. A click tries one."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._result = controller.results.suggestions
        self.toward = Choice(
            "Wanted class", controller.queries.aim, tip="The answer that the changes should give."
        )
        self.wanted = QLineEdit(placeholderText="a wanted value")
        describe(self.wanted, "Wanted value", "The value that the estimate should reach.")
        self.wanted.editingFinished.connect(self._aim_at_number)
        self._note = muted_label()
        self._list = column(gap=3)
        self.buttons: list[QPushButton] = []
        heading = label("What would change it", "heading")
        heading.setToolTip(as_tooltip(ABOUT_THE_MODEL))
        self.before = muted_label()
        self.fixed = QMenu(self)
        self.fixed.aboutToShow.connect(self._offer_features)
        self.keep = menu_button("Keep fixed", self.fixed, "Choose the values that cannot change.")
        self.kept = OneLine("muted")
        self._keeping = holder(row(self.keep, (self.kept, 1)))
        aim = row(heading, (self.toward, 1), (self.wanted, 1))
        self.setLayout(column(self.before, aim, self._list, self._note, self._keeping, gap=3))
        controller.watch(lambda: controller.results.context.value, self._show_before)
        controller.watch(lambda: self._locked, lambda: self.kept.setText(listed(self._locked)))
        controller.watch(
            lambda: controller.model and (controller.model.dataset, self._aim), self._show_aim
        )
        controller.watch(lambda: (self._result.state, self._aim), self._render)

    @property
    def _aim(self) -> tuple[str | float | None] | None:
        query = self._controller.document.query if self._controller.model else None
        return (query.toward,) if query else None

    @property
    def _locked(self) -> list[str]:
        query = self._controller.document.query if self._controller.model else None
        return sorted(query.locked) if query else []

    def _offer_features(self) -> None:
        """Offer the fixed features, the suggested ones, and the weightiest others."""
        self.fixed.clear()
        locked = self._locked
        _, suggestions = self._result.value or (None, [])
        names = [*locked, *(name for one in suggestions for name in one.changes)]
        if answer := self._controller.results.answer_if_model:
            traits = Resemblance(answer).traits
            names += [trait.column.name for trait in traits if trait.counts][:_MOST_IN_MENU]
        for name in dict.fromkeys(names):
            switch = partial(self._controller.queries.lock, name, name not in locked)
            add_ticked_entry(self.fixed, name, switch, name in locked)

    def _show_before(self) -> None:
        context = self._controller.results.context.value
        before = context.unchanged if context else None
        text = ""
        if before and before.text:
            certainty = before.certainty.split(" (")[0] or before.verdict
            text = f"Before your changes: {before.text} ({certainty})."
        show_text(self.before, text)

    def _show_aim(self) -> None:
        model = self._controller.model
        aim = self._aim
        self.setVisible(bool(model and model.target and aim))
        if model and aim:
            classes = {name: f"to {name}" for name in model.dataset.classes}
            self.toward.offer({None: "to any other"} | classes)
            self.toward.show_value(aim[0])
            self.toward.setVisible(len(model.dataset.classes) > 2)
            self.wanted.setVisible(model.estimates)
            target = model.table.target
            wanted = target.format(aim[0]) if target and isinstance(aim[0], float) else ""
            self.wanted.setText(wanted)

    def _aim_at_number(self) -> None:
        try:
            self._controller.queries.aim(self.wanted.text())
        except InputError as error:
            show_text(self._note, str(error))

    def _render(self) -> None:
        empty(self._list)
        model = self._controller.model
        result = self._result
        is_unasked = bool(model and model.estimates and self._aim == (None,))
        found, suggestions = (None if is_unasked else result.value) or (None, [])
        self.buttons = [self._button(one, not result.late) for one in suggestions]
        for previous, made in zip([self.wanted, *self.buttons], self.buttons, strict=False):
            self._list.addWidget(made)
            self.setTabOrder(previous, made)
        self.setTabOrder([self.wanted, *self.buttons][-1], self.keep)
        self._keeping.setVisible(not is_unasked)
        note = none_found(found) if found else str(result.error or "Looking…")
        show_text(self._note, "" if suggestions or is_unasked else note)

    def _button(self, one: Suggestion, is_current: bool) -> QPushButton:
        try_it = partial(self._controller.queries.type, one.changes)
        made = button("", try_it, f"{one.text}. Click to try it.", "change")
        made.setAccessibleName(f"{one.wording} gives {one.outcome}")
        made.setEnabled(is_current)
        text = label(one.wording, wrap=True)
        outcome = label(f"→ {one.outcome[:24]}", "muted")
        text.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        layout = row((text, 1), outcome)
        layout.setContentsMargins(7, 4, 7, 4)
        made.setLayout(layout)
        made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)  # to wrap
        return made
