"""These widgets give the model's score in plain sentences, and a way to a better one."""

import html
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.scores.headline import Headline
from knn_desktop.app.analysis.scores.text_offer import TextOffer
from knn_desktop.app.analysis.scores.warnings import TRY_LEARNED
from knn_desktop.app.controller.banners import remedy_for
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.notices import Remedy
from knn_desktop.data.notes import quoted
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    as_caption,
    as_tooltip,
    column,
    label,
    link,
    muted_label,
    row,
    show_text,
)

_LINES = 3  # kept free under the title, so that a new score does not move the controls
_LONGEST_REMEDY = 30  # characters


def _headline(controller: Controller) -> Headline | None:
    quality = controller.quality
    has_target = controller.model and controller.model.target
    return quality.headline.value if has_target and not quality.score.error else None


class Score(QWidget):
    def __init__(self, controller: Controller, show_plan: Callable[[], None]) -> None:
        super().__init__()
        self._controller = controller
        quality = controller.quality
        self.title = label(wrap=True, scale=1.15)
        self.detail = muted_label()
        self.detail.setTextFormat(Qt.TextFormat.RichText)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.detail.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse
            | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )
        self.detail.linkActivated.connect(lambda _: show_plan())
        self.setLayout(column(self.title, self.detail, STRETCH, gap=1))
        lines = _LINES * self.fontMetrics().lineSpacing()
        self.setMinimumHeight(self.title.fontMetrics().lineSpacing() + lines + 2)
        controller.watch(
            lambda: (
                quality.headline.state,
                quality.score.error,
                controller.model and (controller.model.target, controller.model.is_learned),
                theme(),
            ),
            self._render,
        )

    def _render(self) -> None:
        model = self._controller.model
        quality = self._controller.quality
        self.setVisible(bool(model and model.target))
        found = _headline(self._controller)
        tip = ""
        if found:
            title = found.title
            others = [found.baseline, *(one.brief for one in found.warnings[-1:])]
            tested_on = f"on {_anchor(found.tested_on)}. " if found.tested_on else ""
            detail = tested_on + html.escape(" ".join(others))
            tip = " ".join([found.method, *(one.text for one in found.warnings)])
        elif problem := quality.score.error or quality.headline.error:
            title = "No score"
            detail = f"{html.escape(str(problem))} {_anchor('Change the test…')}"
        elif model and not model.is_learned:
            title = "Learning…"
            detail = "It is finding out which columns matter, and how many rows to ask."
        else:
            title = "Testing…"
            detail = "It is answering rows that it has not seen."
        self.title.setText(title)
        self.detail.setText(detail)
        self.setToolTip(as_tooltip(tip))
        is_outdated = found is not None and (quality.headline.late or found.is_provisional)
        self.title.setEnabled(not is_outdated)


def _anchor(text: str) -> str:
    style = f"color: {theme().accent}; text-decoration: none"
    return f'<a href="plan" style="{style}">{html.escape(text)}</a>'


class SuggestionLine(QWidget):
    """This offers a text or the learned model where it helps, or else a remedy for a weak score."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._remedy: Remedy | None = None
        self.offer = muted_label()
        self.remedy = link("", lambda: self._remedy and self._remedy.run())
        self.setLayout(row((self.offer, 1), self.remedy))
        controller.watch(
            lambda: (_headline(controller), self._offered, controller.quality.text_offer.current),
            self._render,
        )

    @property
    def _offered(self) -> tuple[str, bool]:
        model = self._controller.model
        result = self._controller.quality.offer
        applies = model and model.target and not model.predictor.settings.auto
        is_coming = bool(self._controller.jobs.running)
        if applies and (result.current or is_coming):
            return result.value or "", result.current is not None
        return "", False

    def _render(self) -> None:
        if offer := self._controller.quality.text_offer.current:
            self._offer_text(offer)
        else:
            self._offer_change()

    def _offer_text(self, offer: TextOffer) -> None:
        self._remedy = Remedy(
            offer.label, partial(self._controller.edits.use_as_text, offer.column)
        )
        show_text(self.offer, f"The words in {quoted(offer.column)} would help.")
        self.offer.setEnabled(True)
        self.remedy.setText("Use them")
        self.remedy.setToolTip(as_tooltip(offer.text))
        self.show()

    def _offer_change(self) -> None:
        text, is_current = self._offered
        found = _headline(self._controller)
        changes = (change for one in found.warnings for change in one.changes) if found else ()
        change = replace(TRY_LEARNED, label="Use it") if text else next(iter(changes), None)
        self.setVisible(change is not None)
        show_text(self.offer, text)
        self.offer.setEnabled(is_current)
        if change:
            self._remedy = remedy_for(self._controller, change)
            self.remedy.setText(as_caption(change.label[:_LONGEST_REMEDY]))
            self.remedy.setToolTip(as_tooltip(f"{text} {change.label}.".strip()))
