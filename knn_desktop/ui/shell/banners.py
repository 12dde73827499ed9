"""One banner shows a problem with its cause and a button that fixes it, and counts the others."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from knn_desktop.app.controller.banners import notices_of
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.files import RELOAD
from knn_desktop.app.controller.notices import PICTURE_MODEL, Notice, Remedy
from knn_desktop.ui.kit.widgets import (
    as_tooltip,
    button,
    column,
    empty,
    icon_button,
    label,
    link,
    row,
)
from knn_desktop.ui.shell.dialogs import Dialogs

_LONGEST = 400  # characters; the tooltip has the rest


def _open_file(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


class Banners(QWidget):
    def __init__(self, controller: Controller, log: Path, dialogs: Dialogs) -> None:
        super().__init__()
        self._controller = controller
        self._layout = column()
        self._place = 0  # of the notice that shows
        self._more: QPushButton | None = None
        self.setLayout(self._layout)
        self._extras = {
            "reading": Remedy("Details…", dialogs.show_import),
            "refused": Remedy("Import options…", dialogs.show_import),
            "skipped": Remedy("List them…", dialogs.show_skipped),
            RELOAD: Remedy("List it…", dialogs.show_lost_work),
            PICTURE_MODEL: Remedy("Get the model…", dialogs.show_photo_model),
            "bug": Remedy("Show the log", partial(_open_file, log)),
        }
        controller.watch(
            lambda: [(n.text, [r.label for r in n.remedies]) for n in notices_of(controller)],
            partial(self._show, 0),
        )

    def _show(self, place: int) -> None:
        empty(self._layout)
        self._more = None
        if notices := notices_of(self._controller):
            self._place = place % len(notices)
            self._layout.addWidget(self._banner(notices[self._place], len(notices) - 1))

    def _show_next(self) -> None:
        self._show(self._place + 1)
        if self._more:
            self._more.setFocus()

    def _remedies(self, notice: Notice) -> list[Remedy]:
        return [*notice.remedies, *filter(None, [self._extras.get(notice.topic)])]

    def _run(self, topic: str, index: int) -> None:
        """Run a remedy, looked up now since a notice can give way to one that reads the same."""
        notice = next(one for one in notices_of(self._controller) if one.topic == topic)
        self._remedies(notice)[index].run()

    def _banner(self, notice: Notice, others: int) -> QFrame:
        frame = QFrame()
        frame.setProperty("role", notice.level)
        shortened = len(notice.text) > _LONGEST
        text = label(notice.text[:_LONGEST] + "…" if shortened else notice.text, wrap=True)
        text.setToolTip(as_tooltip(notice.text if shortened else ""))
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        buttons = [
            button(remedy.label, partial(self._run, notice.topic, index))
            for index, remedy in enumerate(self._remedies(notice))
        ]
        if others:
            self._more = link(f"{others} more", self._show_next, "Show the next message.")
            buttons.append(self._more)
        close = icon_button("close", "Dismiss", lambda: self._controller.notices.dismiss(notice))
        layout = row((text, 1), *buttons, close)
        layout.setContentsMargins(12, 4, 4, 4)
        frame.setLayout(layout)
        return frame
