"""The status bar has the table in brief, and progress and Cancel for work that takes a while."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from knn_desktop.app.analysis.summary import summary_of
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.runtime.jobs import Job, Lane
from knn_desktop.ui.kit.widgets import STRETCH, as_tooltip, holder, label, link, row

SHOW_AFTER = 0.3  # seconds
_CONFIRM_MS = 6000
_SHOWN_FIRST = Lane.LOAD, Lane.SAVE, Lane.EXPORT, Lane.EDIT, Lane.QUESTION  # The user asked.


class Status(QStatusBar):
    def __init__(self, controller: Controller, hint: QWidget) -> None:
        """The plot's `hint` stands here, where it takes no room from the plot."""
        super().__init__(sizeGripEnabled=False)
        self._controller = controller
        self._summary = label(role="muted")
        self._summary.setContentsMargins(8, 0, 0, 0)
        self._selected = label()
        self._task = label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(140)
        self._progress = holder(row(self._task, self._bar, link("Cancel", self._cancel)))
        self._resume = link("Resume cancelled work", controller.resume)
        self.addWidget(self._summary)
        self.addWidget(self._selected)
        self.addWidget(holder(row(STRETCH, (hint, 100), STRETCH)), 1)
        controller.watch(lambda: controller.exploring.selection.current, self._show_selection)
        self.addPermanentWidget(self._resume)
        self.addPermanentWidget(self._progress)
        self.setMinimumHeight(self.sizeHint().height())
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._tick)
        controller.watch(lambda: controller.is_open and controller.document.table, self._summarise)
        controller.watch(lambda: controller.notices.confirmation, self._confirm)
        controller.watch(lambda: bool(controller.jobs.running), self._timer.start)
        controller.watch(lambda: (self._shown, controller.has_cancelled), self._render)

    def _show_selection(self) -> None:
        found = self._controller.exploring.selection.current
        parts = [f"   {found.count} selected", found.mix[:80]] if found else []
        self._selected.setText(": ".join(filter(None, parts)))

    def _confirm(self) -> None:
        if text := self._controller.notices.confirmation[0]:
            self.showMessage(f" {text}", _CONFIRM_MS)

    def _summarise(self) -> None:
        if self._controller.is_open:
            table = self._controller.document.table
            self._summary.setText(summary_of(table))
            self._summary.setToolTip(as_tooltip(" ".join(one.text for one in table.notes[:5])))

    @property
    def _shown(self) -> Job | None:
        since = time.monotonic() - SHOW_AFTER
        slow = [job for job in self._controller.jobs.running if job.label and job.started < since]
        return min(slow, key=lambda job: (job.lane not in _SHOWN_FIRST, -job.started), default=None)

    def _tick(self) -> None:
        self._controller.refresh()  # a result can become late with no change of state
        self._render()
        if not self._controller.jobs.running:
            self._timer.stop()

    def _render(self) -> None:
        job = self._shown
        self._progress.setVisible(job is not None)
        self._resume.setVisible(job is None and self._controller.has_cancelled)
        if job:
            self._task.setText(f"{job.label}… {job.pace.time_left}".strip())
            self._bar.setUpdatesEnabled(False)  # or it has the whole window painted on the spot
            share = job.pace.share
            self._bar.setMaximum(100 if share else 0)  # Without a share, it only shows life.
            self._bar.setValue(round(100 * share))
            self._bar.setUpdatesEnabled(True)

    def _cancel(self) -> None:
        if job := self._shown:
            self._controller.cancel(job.lane)
