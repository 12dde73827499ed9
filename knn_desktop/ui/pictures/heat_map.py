"""The heat map shows which pixels of a case spoke for its answer, and which against."""

from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QLabel, QLayout, QWidget

from knn_desktop.app.analysis.case.why import Why
from knn_desktop.app.analysis.pictures.heat import AGAINST_COLOUR, FOR_COLOUR
from knn_desktop.ui.kit.widgets import STRETCH, column, muted_label, row
from knn_desktop.ui.pictures.tiles import PictureTile

_SIDE = 112
_SWATCH = 10


class HeatMap(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tile = PictureTile("The pixels that counted", _SIDE)
        self._for = muted_label()
        self._against = muted_label()
        key = column(
            STRETCH,
            _keyed(FOR_COLOUR, self._for),
            _keyed(AGAINST_COLOUR, self._against),
            muted_label("An empty pixel can count as much as a full one."),
            STRETCH,
        )
        self.setLayout(row(self.tile, (key, 1), gap=12))
        self.setFixedHeight(_SIDE)

    def present(self, why: Why | None) -> None:
        self.tile.present(why.heat if why else None)
        self.setVisible(self.tile.picture is not None)
        is_estimate = bool(why and why.label is None)
        it = f"“{why.label}”" if why and why.label != why.answer.prediction else "it"
        self._for.setText("Pixels that raise it" if is_estimate else f"Pixels for {it}")
        self._against.setText("Pixels that lower it" if is_estimate else f"Pixels against {it}")


def _keyed(colour: str, text: QLabel) -> QLayout:
    square = QPixmap(_SWATCH, _SWATCH)
    square.fill(QColor(colour))
    return row(QLabel(pixmap=square), (text, 1))
