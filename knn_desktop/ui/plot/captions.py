"""A caption is text that stands with a picture, on the picture's own background."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import as_tooltip


class Surface(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme().surface))


class Caption(QLabel):
    """A caption's height is fixed, so that the picture keeps its size during a drag."""

    def __init__(self, lines: int, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=lines > 1)
        self.setProperty("role", role)
        self.setContentsMargins(12, 0, 6, 0)
        self.setAlignment(Qt.AlignmentFlag.AlignTop if lines > 1 else Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.set_lines(lines)

    def set_lines(self, lines: int) -> None:
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 6)

    def show_text(self, text: str) -> None:
        self.setText(text)
        if self.wordWrap():  # A very narrow pane has no room for all of it.
            self.setToolTip(as_tooltip(text))
