"""Where a picture is all that is compared, the neighbours stand as pictures beside the case's."""

from PySide6.QtCore import QAbstractListModel, QEvent, QModelIndex, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from knn_desktop.app.analysis.case.resemblance import Resemblance
from knn_desktop.app.analysis.colours import row_mark
from knn_desktop.app.analysis.wording import measure
from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.grid import CellIndex
from knn_desktop.ui.kit.marks import draw_mark
from knn_desktop.ui.kit.theme import theme, translucent
from knn_desktop.ui.kit.widgets import as_tooltip, row
from knn_desktop.ui.pictures.tiles import paint_tile

_ROOT = QModelIndex()
_PADDING = 6
_SIDES = 40, 96  # the least and most pixels of a picture
_LEAST_WIDTH = 76  # so that a caption has room
_MARK = 14
_OUTDATED = 0.45  # opacity


def _paint_card(
    painter: QPainter,
    box: QRect,
    picture: bytes | None,
    captions: tuple[str, str],
    mark: int | None = None,
    ink: str = "text",
) -> None:
    """Paint a picture above two lines of text, the first of which may start with a mark."""
    colours = theme()
    metrics = painter.fontMetrics()
    room = box.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
    side = room.height() - 2 * metrics.height() - 2
    paint_tile(painter, QRect(room.x() + (room.width() - side) // 2, room.y(), side, side), picture)
    line = QRect(room.x(), room.y() + side + 3, room.width(), metrics.height())
    for caption, colour in zip(captions, (getattr(colours, ink), colours.muted), strict=True):
        indent = 0 if mark is None else _MARK
        plain = " ".join(caption.split())
        text = metrics.elidedText(plain, Qt.TextElideMode.ElideRight, line.width() - indent)
        left = line.x() + (line.width() - indent - metrics.horizontalAdvance(text)) // 2
        if mark is not None:
            draw_mark(painter, QPointF(left + 5, line.center().y() + 1), mark, 10, colours)
        painter.setPen(QColor(colour))
        painter.drawText(left + indent, line.y() + metrics.ascent(), text)
        line.translate(0, metrics.height())
        mark = None


class _Ranks(QAbstractListModel):
    found: Resemblance | None = None

    def rowCount(self, parent: CellIndex = _ROOT) -> int:
        return self.found.answer.voters if self.found and not parent.isValid() else 0

    def data(self, index: CellIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        is_tip = role == Qt.ItemDataRole.ToolTipRole
        if not (self.found and index.isValid() and (is_tip or role == Qt.ItemDataRole.DisplayRole)):
            return None
        one = self.found.answer.neighbour(index.row())
        parts = [f"Row {one.row:,}", one.name, one.label, f"distance {measure(one.distance)}"]
        if self.found.answer.model.target:
            parts.append(f"{self.found.vote_text(index.row())} of the vote")
        text = " · ".join(filter(None, parts))
        return as_tooltip(text) if is_tip else text


class _CardPainter(QStyledItemDelegate):
    def __init__(self, view: QListView, ranks: _Ranks, controller: Controller) -> None:
        super().__init__(view)
        self._view = view
        self._ranks = ranks
        self._controller = controller

    def sizeHint(self, option: QStyleOptionViewItem, index: CellIndex) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: CellIndex) -> None:
        found = self._ranks.found
        if found is None:
            return
        one = found.answer.neighbour(index.row())
        own = one.row - 1
        is_current = QStyle.StateFlag.State_HasFocus in option.state
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if is_current or own == self._controller.view.hover:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme().selection if is_current else theme().hover))
            painter.drawRoundedRect(option.rect.adjusted(1, 1, -1, -1), 6, 6)
        painter.setOpacity(_OUTDATED if self._controller.results.answers.late else 1)
        captions = one.label or f"Row {one.row:,}", measure(one.distance)
        mark = row_mark(found.answer.model, own) if one.label else None
        _paint_card(painter, option.rect, found.picture(index.row()), captions, mark)
        painter.restore()


class _NeighbourList(QListView):
    def __init__(self, controller: Controller) -> None:
        super().__init__(uniformItemSizes=True)
        self.setMouseTracking(True)
        self._controller = controller
        self.ranks = _Ranks(self)
        self.setAccessibleName("Neighbours as pictures")
        self.setModel(self.ranks)
        self.setItemDelegate(_CardPainter(self, self.ranks, controller))
        self.setFlow(self.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.activated.connect(self._open)

    def _row_of(self, index: CellIndex) -> int | None:
        found = self.ranks.found
        return (
            int(found.answer.explanation.rows[index.row()]) if found and index.isValid() else None
        )

    def _open(self, index: CellIndex) -> None:
        if (own := self._row_of(index)) is not None:
            self._controller.queries.open_row(own)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._controller.show(hover=self._row_of(self.indexAt(event.position().toPoint())))

    def leaveEvent(self, event: QEvent) -> None:
        self._controller.show(hover=None)

    def keyboardSearch(self, search: str) -> None:
        """Do nothing, since Qt's search as you type would walk through every neighbour."""


class _CaseCard(QWidget):
    picture: bytes | None = None
    card_height = 0

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(translucent(theme().accent, 0.12))
            painter.drawRoundedRect(self.rect(), 5, 5)
            box = QRect(0, 1, self.width(), self.card_height)
            _paint_card(painter, box, self.picture, ("This case", "Distance →"), ink="accent")


class Gallery(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.case = _CaseCard()
        self.list = _NeighbourList(controller)
        self.list.setMinimumHeight(self._captions_height + _SIDES[0] + 4)
        self.setLayout(row(self.case, (self.list, 1)))
        self.setFocusProxy(self.list)
        controller.watch(
            lambda: (controller.view.hover, controller.results.answers.late),
            self.list.viewport().update,
        )

    @property
    def _captions_height(self) -> int:
        return 2 * self.fontMetrics().height() + 2 + 2 * _PADDING

    def present(self, found: Resemblance | None) -> None:
        ranks = self.list.ranks
        ranks.beginResetModel()
        ranks.found = found
        ranks.endResetModel()
        self.case.picture = found.answer.picture if found else None
        self.case.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        side = min(max(self.height() - self._captions_height - 4, _SIDES[0]), _SIDES[1])
        card = QSize(max(side, _LEAST_WIDTH) + 2 * _PADDING, side + self._captions_height)
        self.list.setGridSize(card)
        self.case.card_height = card.height()
        self.case.setFixedWidth(card.width())
