"""A tile is a thumbnail, painted in a square with rounded corners."""

from collections.abc import Callable
from functools import lru_cache, partial

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from knn_desktop.data.table.picture_columns import picture_columns
from knn_desktop.data.table.table import Table
from knn_desktop.ui.kit.grid import Cell, Field
from knn_desktop.ui.kit.theme import theme
from knn_desktop.util.arrays import Ints

_IN_A_LIST = 30  # pixels a side
_TILES_KEPT = 600


@lru_cache(_TILES_KEPT)
def _scaled(picture: bytes, size: tuple[int, int]) -> QImage:
    keep = Qt.AspectRatioMode.KeepAspectRatio
    return QImage.fromData(picture).scaled(*size, keep, Qt.TransformationMode.SmoothTransformation)


def paint_tile(
    painter: QPainter, box: QRect, picture: bytes | None, rim: QPen | None = None
) -> None:
    """Paint a picture as large as fits in the middle of `box`, or an empty frame for None."""
    ratio = painter.device().devicePixelRatioF()
    size = round(box.width() * ratio), round(box.height() * ratio)
    image = _scaled(picture, size) if picture else QImage()
    shown = QRectF(box)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if not image.isNull():
        shown.setSize(image.size().toSizeF() / ratio)
        shown.translate((box.width() - shown.width()) // 2, (box.height() - shown.height()) // 2)
        brush = QBrush(image)
        brush.setTransform(
            brush.transform().translate(shown.x(), shown.y()).scale(1 / ratio, 1 / ratio)
        )
        painter.setBrush(brush)
    painter.setPen(rim or QPen(QColor(theme().edge), 1))
    radius = min(5, box.height() / 10)
    painter.drawRoundedRect(shown.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
    painter.restore()


class PictureTile(QWidget):
    def __init__(self, name: str, side: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.picture: bytes | None = None
        self.setFixedSize(side, side)

    def present(self, picture: bytes | None) -> None:
        self.picture = picture
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_tile(painter, self.rect(), self.picture)


def picture_field(picture_of: Callable[[int], bytes | None]) -> Field:
    """Make a grid's field of thumbnails. A thumbnail is made only when its cell is painted."""

    def paint(item: int, painter: QPainter, room: QRect) -> None:
        if picture := picture_of(item):
            top = room.y() + (room.height() - _IN_A_LIST) // 2
            paint_tile(painter, QRect(room.x(), top, _IN_A_LIST, _IN_A_LIST), picture)

    def cell(item: int) -> Cell:
        return Cell("", drawing=partial(paint, item))

    return Field("", cell, " ", least=_IN_A_LIST, height=_IN_A_LIST + 4)


def file_fields(table: Table, rows: Ints) -> list[Field]:
    """Return a field that names the picture's file for each of `rows`, if the table has any."""
    pictures = next(iter(picture_columns(table)), None)
    if pictures is None:
        return []

    return [Field("File", lambda line: pictures.text(int(rows[line])))]
