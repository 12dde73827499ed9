"""This panel has the model's score and baseline, any warning, and the offer of a better model."""

import textwrap
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from knn_desktop.app.controller.banners import remedy_for
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.notices import Remedy
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    as_caption,
    as_tooltip,
    button,
    column,
    holder,
    inset,
    label,
    link,
    muted_label,
    row,
    show_text,
)

_LINE = 34  # characters; a link does not wrap by itself


class Score(QWidget):
    def __init__(self, controller: Controller, show_plan: Callable[[], None]) -> None:
        super().__init__()
        self._controller = controller
        quality = controller.quality
        self.title = label(wrap=True, scale=1.2)
        self.baseline = muted_label()
        self.tested = link("", show_plan, "Choose which rows are held out and scored.")
        self.tested.setProperty("wraps", True)
        self.warning = label(role="problem", wrap=True)
        self._remedy: Remedy | None = None
        self.remedy = link("", lambda: self._remedy and self._remedy.run())
        self.offer = label(wrap=True)
        self.use = button(
            "Use it",
            lambda: controller.edits.learned(True),
            "Switch to the learned model.",
            "primary",
        )
        self._offer = inset(holder(row((self.offer, 1), self.use)), 0, 4, 0, 0)
        remedy = row(self.remedy, STRETCH)
        tested = row(self.tested, STRETCH)
        parts = self.title, self.baseline, self.warning, remedy, tested, self._offer
        self.setLayout(column(*parts, gap=0))
        controller.watch(
            lambda: (quality.headline.state, quality.score.error, self._has_target, self._offered),
            self._render,
        )
        controller.watch(lambda: self._offered, self._show_offer)

    @property
    def _has_target(self) -> bool:
        return bool(self._controller.model and self._controller.model.target)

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
        quality = self._controller.quality
        found = quality.headline.value if self._has_target and not quality.score.error else None
        problem = quality.score.error or quality.headline.error
        waiting = "Measuring…" if self._has_target and not problem else ""
        show_text(self.title, found.title if found else waiting)
        show_text(self.baseline, found.baseline if found else str(problem or ""))
        self.setToolTip(as_tooltip(found.method if found else ""))
        tested = f"On {found.tested_on}" if found else "Change the test…"
        self.tested.setText("\n".join(map(as_caption, textwrap.wrap(tested, _LINE, max_lines=3))))
        self.tested.setVisible(bool(found or problem) and self._has_target)
        warnings = found.warnings if found else ()
        show_text(self.warning, warnings[-1].brief if warnings else "")
        self.warning.setToolTip(as_tooltip(" ".join(one.text for one in warnings)))
        changes = (change for one in warnings for change in one.changes)
        # The offer below already has a button for the learned model.
        change = next((c for c in changes if not (self._offered[0] and "auto" in c.settings)), None)
        self._remedy = remedy_for(self._controller, change) if change else None
        self.remedy.setText(as_caption(change.label[:32]) if change else "")
        self.remedy.setVisible(change is not None)
        is_outdated = quality.headline.late or (found is not None and found.is_provisional)
        for text in self.title, self.baseline, self.warning:
            text.setEnabled(not is_outdated)

    def _show_offer(self) -> None:
        text, is_current = self._offered
        self.offer.setText(text)
        self.offer.setEnabled(is_current)
        self._offer.setVisible(bool(text))
