"""This view shows the row that is to be labelled, pinned beside its neighbours."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.widgets import label
from knn_desktop.ui.pictures.gallery import Gallery
from knn_desktop.ui.tabs.data_neighbours import NeighbourTable


class _HeldNeighbours(NeighbourTable):
    """This table keeps a case's first answer, so that no suggestion changes under a finger."""

    def __init__(self, controller: Controller) -> None:
        self._held: tuple[object, Answer] | None = None
        super().__init__(controller)

    @property
    def held(self) -> Answer | None:
        controller = self._controller
        if not controller.labelling.is_showing:
            self._held = None
            return None
        key = controller.model, controller.document.query
        if self._held is None or self._held[0] != key:
            answer = controller.results.shown_answer if controller.results.answers.current else None
            self._held = (key, answer) if answer else None
        return self._held[1] if self._held else None

    @property
    def _answer(self) -> Answer | None:
        # The last row stays in view until the next has its answer, so that nothing flickers.
        answer = self.held
        if answer is None and self._controller.labelling.is_showing and self.result.value:
            answer = self.result.value.answer
        return answer if answer and answer.voters else None

    @property
    def _is_late(self) -> bool:
        return self.result.late or (self.held is None and self._controller.results.answers.late)


class OfferedRow(QStackedWidget):
    """`seen` is the open case's answer, but only once the user has had it before their eyes."""

    def __init__(self, controller: Controller, changed: Callable[[], None]) -> None:
        super().__init__()
        self._controller = controller
        self.table = _HeldNeighbours(controller)
        self.gallery = Gallery(controller)
        self._message = label(role="muted")
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._painted: Answer | None = None
        for view in self.table, self.gallery, self._message:
            self.addWidget(view)
        for one in self.findChildren(QWidget):
            one.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keys stay with the page.
        for surface in self.table.viewport(), self.gallery.case, self._message:
            surface.installEventFilter(self)
        controller.watch(lambda: (self.table.resemblance, self.answer), self._render)
        controller.watch(lambda: self.answer, changed)

    @property
    def answer(self) -> Answer | None:
        """Return the open case's answer, if this view has it ready to paint."""
        held = self.table.held
        found = self.table.resemblance
        is_listed = found is not None and found.answer is held
        return held if held and (is_listed or not held.voters) else None

    @property
    def seen(self) -> Answer | None:
        return self._painted if self._painted is self.answer else None

    def _render(self) -> None:
        found = self.table.resemblance
        is_pictures = bool(found and found.answer.model.compares_only_pictures)
        self.gallery.present(found if is_pictures else None)
        answer = self.answer
        self._message.setText(answer.verdict if answer else "")
        view = self.gallery if is_pictures else self.table if found else self._message
        self.setCurrentWidget(view)
        self.update()
        self.table.viewport().update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Paint and (answer := self.answer) is not self._painted:

            def note() -> None:
                self._painted = answer

            # Keys that were pressed before this painting are delivered within the next two turns.
            QTimer.singleShot(0, self, lambda: QTimer.singleShot(0, self, note))
        return False
