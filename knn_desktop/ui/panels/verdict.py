"""The verdict shows the answer's headline, and one figure for how sure it is."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.colours import class_mark
from knn_desktop.app.analysis.wording import chance, short_percent
from knn_desktop.core.learn.calibration.chances import TOO_FEW_FOR_CHANCES
from knn_desktop.ui.kit.marks import class_colour, draw_mark
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import as_tooltip, bold

_BAR = 6  # pixels
_BAR_MARGIN = 3


class Verdict(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Answer")
        self.headline = self.certainty = self.votes = ""
        self._mark: int | None = None
        self._shares: list[tuple[int, float]] = []
        self._outdated = False
        self._large, self._medium = (bold(self.font(), scale) for scale in (1.7, 1.15))
        self._line = QFontMetrics(self._large).height() + 2
        self._small = self.fontMetrics().height() + 5
        self.present(None, False)

    def present(self, answer: Answer | None, outdated: bool) -> None:
        self._outdated = outdated
        self._shares = []
        self._mark = None
        self.headline = answer.headline if answer else "…"
        self.certainty = self.votes = ""
        shares: dict[str, float] = {}
        tip = ""
        if answer and answer.text:
            self._mark = answer.mark
            self.certainty = answer.certainty
            if answer.vote and not answer.model.has_chances:
                shares = answer.shares
                tip = f"{_listed('The votes', shares, short_percent)} {TOO_FEW_FOR_CHANCES}"
            elif answer.vote and answer.is_guess:
                tip = "Chances come from the training rows, and none of them is like this case."
            elif answer.likelier:  # The headline is the vote's winner, so its figure is the vote.
                shares = answer.shares
                tip = _listed("The votes", shares, short_percent)
            elif answer.vote:
                self.certainty = self.certainty or "… chance"
                shares = answer.chances
                tip = _listed("The chances", shares, chance)
            self.votes = "" if self.certainty else answer.verdict
            self._shares = [(class_mark(answer.model, name), part) for name, part in shares.items()]
        self.setToolTip(as_tooltip(f"{self.headline}. {tip}" if self._mark is not None else ""))
        self.setAccessibleDescription(f"{self.headline}, {self.certainty or self.votes}. {tip}")
        height = self._line + (0 if self._mark is None else self._small)
        has_bar = bool(answer and answer.vote)
        self.setFixedHeight(height + (_BAR + 2 * _BAR_MARGIN if has_bar else 0))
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
            figure, bracket, aside = (self.certainty or self.votes).partition(" (")
            box = QRectF(0, self._line, width, self._small)
            _write(painter, box, figure, self._medium, colours.text)
            box.setLeft(QFontMetrics(self._medium).horizontalAdvance(f"{figure} "))
            _write(painter, box, bracket + aside, self.font(), colours.muted)
            self._paint_bar(painter, QRectF(0, box.bottom() + _BAR_MARGIN, width, _BAR))

    def _paint_bar(self, painter: QPainter, bar: QRectF) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(bar, _BAR / 2, _BAR / 2)
        painter.setClipPath(outline)
        left = 0.0
        for mark, share in self._shares:
            part = QRectF(left, bar.top(), share * bar.width(), bar.height())
            if part.width() > 1:
                painter.fillRect(
                    part.adjusted(1 if left else 0, 0, 0, 0), class_colour(mark, theme())
                )
            left = part.right()


def _listed(title: str, shares: dict[str, float], write: Callable[[float], str]) -> str:
    parts = [f"{name} {write(share)}" for name, share in shares.items() if share]
    return f"{title}: {', '.join(parts[:30])}."


def _write(painter: QPainter, box: QRectF, text: str, font: QFont, ink: str) -> None:
    painter.setFont(font)
    painter.setPen(QColor(ink))
    # In the middle, so that neither the column's name nor the answer after it is lost.
    shown = QFontMetrics(font).elidedText(
        " ".join(text.split()), Qt.TextElideMode.ElideMiddle, int(box.width())
    )
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, shown)
