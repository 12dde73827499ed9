"""This page shows the case's own pictures, and takes others in their place."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.pictures.fields import thumbnail_of_value
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.document import Query
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    button,
    column,
    empty,
    holder,
    muted_label,
    row,
    scrolling,
)
from knn_desktop.ui.pictures.tiles import PictureTile
from knn_desktop.util.text import shortened

_SIDE = 160


class _Slot(QWidget):
    """A slot has the picture for one feature."""

    def __init__(self, choose: Callable[[], None]) -> None:
        super().__init__()
        self.tile = PictureTile("The case's picture", _SIDE)
        self.caption = muted_label()
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.choose = button("Choose a picture…", choose, "Ask about a picture in a file.")
        tile, chooser = (row(STRETCH, part, STRETCH) for part in (self.tile, self.choose))
        self.setLayout(column(tile, self.caption, chooser))


class PicturePage(QWidget):
    def __init__(self, controller: Controller, choose: Callable[[str], None]) -> None:
        """`choose` asks the user for the picture of a feature."""
        super().__init__()
        self._controller = controller
        self._choose = choose
        self.slots: dict[str, _Slot] = {}
        self._list = column(gap=12)
        invitation = muted_label("or drop or paste one")
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        content = holder(column(STRETCH, self._list, invitation, STRETCH, gap=4))
        self.setLayout(column(scrolling(content), margin=6))
        controller.watch(lambda: [one.name for one in controller.pictures.features], self._build)
        controller.watch(
            lambda: controller.model and (controller.model.table, controller.document.query),
            self._present,
        )

    def _build(self) -> None:
        self.setFocusProxy(None)  # type: ignore[arg-type]
        empty(self._list)
        names = [one.name for one in self._controller.pictures.features]
        self.slots = {name: _Slot(partial(self._choose, name)) for name in names}
        for slot in self.slots.values():
            self._list.addWidget(slot)
        if names:
            self.setFocusProxy(self.slots[names[0]].choose)

    def _present(self) -> None:
        model = self._controller.model
        if not (model and self.slots):
            return
        vector = model.vector(self._controller.document.query or Query())
        for name, slot in self.slots.items():
            at = model.positions[name]
            slot.tile.present(thumbnail_of_value(model.column(at), vector[at]))
            text = shortened(model.text(at, vector[at])) or "No picture"
            slot.caption.setText(f"{name}: {text}" if len(self.slots) > 1 else text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme().edge), 1, Qt.PenStyle.DashLine))
            box = QRectF(self.contentsRect()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.drawRoundedRect(box, 8, 8)
