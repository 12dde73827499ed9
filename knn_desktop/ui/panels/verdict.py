"""The answer's headline, and the vote as one bar."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.wording import percent
from knn_desktop.ui.kit.marks import class_colour, draw_mark
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import as_tooltip

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ELIDE = Qt.TextElideMode.ElideRight


class Verdict(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Answer")
        self.headline = ""
        self.votes = ""
        self._shares: list[tuple[str, int, float]] = []
        self._outdated = False
        self._large = QFont(self.font())
        self._large.setPointSizeF(self._large.pointSizeF() * 1.8)
        self._large.setWeight(QFont.Weight.DemiBold)
        self._line = QFontMetrics(self._large).height() + 4
        self.setFixedHeight(self._line + self.fontMetrics().height() + 6)

    def present(self, answer: Answer | None, outdated: bool) -> None:
        self._outdated, self._shares = outdated, []
        self.headline, self.votes = "No answer" if answer else "…", ""
        if answer and answer.prediction is not None:
            self.headline, self.votes = answer.model.headline(answer.prediction), answer.verdict
            voted = [(name, share) for name, share in answer.shares.items() if share]
            self._shares = [(name, answer.model.mark(name), share) for name, share in voted]
        shares = ", ".join(f"{name} {percent(share, 0)}" for name, _, share in self._shares[:30])
        self.setToolTip(as_tooltip(shares))
        self.setAccessibleDescription(f"{self.headline}, {self.votes}: {shares}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width = theme(), self.width()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.4 if self._outdated else 1)
            left = 26 if self._shares else 0
            if self._shares:
                draw_mark(painter, QPointF(10, self._line / 2 - 1), self._shares[0][1], 17, colours)
            painter.setPen(QColor(colours.muted))
            painter.drawText(QRectF(0, 0, width, self._line), _RIGHT, self.votes)
            room = width - left - self.fontMetrics().horizontalAdvance(self.votes) - 8
            text = " ".join(self.headline.split())
            font = QFont(self._large)
            if QFontMetrics(font).horizontalAdvance(text) > room:
                font.setPointSizeF(font.pointSizeF() * 0.65)
            painter.setFont(font)
            painter.setPen(QColor(colours.text))
            painter.drawText(
                QRectF(left, 0, room, self._line - 2),
                _LEFT,
                QFontMetrics(font).elidedText(text, _ELIDE, room),
            )
            painter.setFont(self.font())
            self._paint_bar(painter, QRectF(0, self._line, width, self.height() - self._line))

    def _paint_bar(self, painter: QPainter, bar: QRectF) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(bar, 5, 5)
        painter.setClipPath(outline)
        painter.fillRect(bar, QColor(theme().line))
        left, advance = 0.0, self.fontMetrics().horizontalAdvance
        for name, label, share in self._shares:
            part, colour = (
                QRectF(left, bar.top(), share * bar.width(), bar.height()),
                class_colour(label, theme()),
            )
            left = part.right()
            painter.fillRect(part.adjusted(1 if part.left() > 0 else 0, 0, 0, 0), colour)
            texts = f"{name}: {percent(share, 0)}", percent(share, 0), ""
            luminance = 0.3 * colour.redF() + 0.59 * colour.greenF() + 0.11 * colour.blueF()
            painter.setPen(QColor("#101318" if luminance > 0.48 else "white"))
            text = next(text for text in texts if not text or advance(text) + 6 < part.width())
            painter.drawText(part, Qt.AlignmentFlag.AlignCenter, text)
