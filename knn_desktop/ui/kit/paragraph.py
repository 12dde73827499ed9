"""A paragraph wraps its text, and scrolls only once it would crowd out what is below it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea

from knn_desktop.ui.kit.widgets import muted_label

_MOST_OF_THE_PARENT = 0.2


class Paragraph(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self._label = muted_label()
        self._label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setWidget(self._label)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def text(self) -> str:
        return self._label.text()

    def show_text(self, text: str) -> None:
        self._label.setText(" ".join(text.split()))
        self.fit()

    def fit(self) -> None:
        line = self.fontMetrics().lineSpacing()
        parent = self.parentWidget()
        lines = int(_MOST_OF_THE_PARENT * parent.height() / line) if parent else 1
        needed = max(line, self._label.heightForWidth(self.width()))
        self.setFixedHeight(min(needed, max(1, lines) * line) + 2 * self.frameWidth())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()
