"""The verdict shows the answer's headline, how sure it is, and the vote as one bar."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.colours import class_mark
from knn_desktop.app.analysis.wording import percent
from knn_desktop.core.learn.calibration.chances import TOO_FEW_FOR_CHANCES
from knn_desktop.ui.kit.marks import class_colour, draw_mark
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import as_tooltip


class Verdict(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Answer")
        self.headline = self.certainty = self.votes = ""
        self._mark: int | None = None
        self._shares: list[tuple[str, int, float]] = []
        self._outdated = False
        self._large, self._medium = (_bold(self.font(), scale) for scale in (1.7, 1.15))
        self._line = QFontMetrics(self._large).height() + 2
        self._small = self.fontMetrics().height() + 5
        self.present(None, False)

    def present(self, answer: Answer | None, outdated: bool) -> None:
        self._outdated = outdated
        self._shares = []
        self._mark = None
        self.headline = answer.headline if answer else "…"
        self.certainty = self.votes = ""
        if answer and answer.text:
            self._mark = answer.mark
            self.certainty = answer.certainty
            self.votes = answer.verdict
            if answer.vote and answer.model.has_chances:
                self.certainty = self.certainty or "… chance"
            voted = [(name, share) for name, share in answer.shares.items() if share]
            self._shares = [(name, class_mark(answer.model, name), share) for name, share in voted]
        shares = ", ".join(f"{name} {percent(share, 0)}" for name, _, share in self._shares[:30])
        few = "" if self.certainty or not shares else f" {TOO_FEW_FOR_CHANCES}"
        self.setToolTip(as_tooltip(f"{self.headline}. The votes: {shares}.{few}" if shares else ""))
        self.setAccessibleDescription(f"{self.headline}, {self.certainty} {self.votes}: {shares}")
        lines = bool(self.certainty) + bool(self.votes) + bool(self._shares)
        self.setFixedHeight(self._line + lines * self._small)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme()
        width = self.width()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.4 if self._outdated else 1)
            left = 0 if self._mark is None else 25
            font = self._large
            if self._mark is not None:
                draw_mark(painter, QPointF(10, self._line / 2), self._mark, 17, colours)
            if QFontMetrics(font).horizontalAdvance(self.headline) > width - left:
                font = self._medium
            box = QRectF(left, 0, width - left, self._line)
            _write(painter, box, self.headline, font, colours.text)
            box = QRectF(0, self._line, width, self._small)
            for text, font, ink in (
                (self.certainty, self._medium, colours.text),
                (self.votes, self.font(), colours.muted),
            ):
                if text:
                    _write(painter, box, text, font, ink)
                    box.translate(0, self._small)
            if self._shares:
                self._paint_bar(painter, box)

    def _paint_bar(self, painter: QPainter, bar: QRectF) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(bar, 5, 5)
        painter.setClipPath(outline)
        painter.fillRect(bar, QColor(theme().line))
        left = 0.0
        advance = self.fontMetrics().horizontalAdvance
        for name, label, share in self._shares:
            part = QRectF(left, bar.top(), share * bar.width(), bar.height())
            colour = class_colour(label, theme())
            left = part.right()
            painter.fillRect(part.adjusted(1 if part.left() > 0 else 0, 0, 0, 0), colour)
            texts = f"{name}: {percent(share, 0)}", percent(share, 0), ""
            luminance = 0.3 * colour.redF() + 0.59 * colour.greenF() + 0.11 * colour.blueF()
            painter.setPen(QColor("#101318" if luminance > 0.48 else "white"))
            text = next(text for text in texts if not text or advance(text) + 6 < part.width())
            painter.drawText(part, Qt.AlignmentFlag.AlignCenter, text)


def _bold(font: QFont, scale: float) -> QFont:
    made = QFont(font)
    made.setPointSizeF(font.pointSizeF() * scale)
    made.setWeight(QFont.Weight.DemiBold)
    return made


def _write(painter: QPainter, box: QRectF, text: str, font: QFont, ink: str) -> None:
    painter.setFont(font)
    painter.setPen(QColor(ink))
    # In the middle, so that neither the column's name nor the answer after it is lost.
    shown = QFontMetrics(font).elidedText(
        " ".join(text.split()), Qt.TextElideMode.ElideMiddle, int(box.width())
    )
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, shown)
