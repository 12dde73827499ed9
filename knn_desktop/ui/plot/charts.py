"""The two line charts: accuracy against k, and the ROC curve."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF, QWheelEvent

from knn_desktop.app.analysis.scene import Axis
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.state.view import Zoom
from knn_desktop.core.evaluate.scores import Roc
from knn_desktop.core.evaluate.tuning import KCurve
from knn_desktop.ui.kit.theme import Theme, translucent
from knn_desktop.ui.plot.axes import AxesView
from knn_desktop.ui.plot.frame import Frame
from knn_desktop.ui.plot.labels import Labels, Rank
from knn_desktop.util.arrays import Floats


def _line(frame: Frame, xs: Floats, ys: Floats) -> QPolygonF:
    px, py = frame.to_pixels(np.asarray(xs, float), 100 * ys)
    return QPolygonF(list(map(QPointF, px.tolist(), py.tolist())))


class _Chart(AxesView):
    """Its y axis is in per cent."""

    def __init__(self, name: str, fixed_theme: Theme | None) -> None:
        super().__init__(name, fixed_theme)
        self._limits: Zoom | None = None

    def set_axes(self, axes: tuple[Axis, Axis] | None) -> None:
        self._limits = (axes[0].low, axes[0].high, axes[1].low, axes[1].high) if axes else None
        self.describe(axes, 24)
        if self._limits:
            self.show_range(self._limits)

    @property
    def frame(self) -> Frame | None:
        return self.frame_for(self._limits) if self._limits else None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class RocChart(_Chart):
    def __init__(self, fixed_theme: Theme | None = None) -> None:
        super().__init__("ROC curve", fixed_theme)
        self._roc: Roc | None = None

    def plot(self, roc: Roc | None) -> None:
        self._roc = roc if roc and np.isfinite(roc.area) else None
        axes = Axis("False alarms (%)", -3, 105), Axis("Sensitivity (%)", -4, 105)
        self.set_axes(axes if self._roc else None)

    def paint_inside(self, painter: QPainter) -> None:
        if (frame := self.frame) and (roc := self._roc):
            painter.setPen(QPen(QColor(self.theme.faint), 1, Qt.PenStyle.DashLine))
            painter.drawLine(frame.point(0, 0), frame.point(100, 100))
            painter.setPen(QPen(QColor(self.theme.accent), 2))
            painter.drawPolyline(
                _line(frame, 100 * roc.false_positive_rates, roc.true_positive_rates)
            )


class KChart(_Chart):
    def __init__(
        self, pick: Callable[[int], object] = lambda k: None, fixed_theme: Theme | None = None
    ) -> None:
        super().__init__("Accuracy against k", fixed_theme)
        self._pick = pick
        self._curve: KCurve | None = None
        self._marks: dict[int, list[str]] = {}
        self._hover: int | None = None
        self._outdated = False

    def plot(
        self,
        curve: KCurve | None,
        current: int = 0,
        root: int = 0,
        balanced: bool = False,
        outdated: bool = False,
    ) -> None:
        self._curve, self._outdated, self._marks, self._hover = curve, outdated, {}, None
        if curve is None:
            self.set_axes(None)
            return
        for k, name in (curve.best_k, "best"), (current, "current"), (root, "√n"):
            self._marks.setdefault(k, []).append(name)
        low = 100 * float(np.nanmin([curve.low, curve.training]))
        high = 100 * float(np.nanmax([curve.high, curve.training]))
        margin, most = max(0.1 * (high - low), 0.5), len(curve.ks)
        x = Axis("k", 0.5 - most / 100, most * 1.01 + 0.5, step=1)
        title = "Balanced accuracy (%)" if balanced else "Accuracy (%)"
        self.set_axes((x, Axis(title, low - 2 * margin, min(high + margin, 100 + margin / 2))))

    def paint_inside(self, painter: QPainter) -> None:
        frame, curve, theme = self.frame, self._curve, self.theme
        if not (frame and curve):
            return
        labels, ks, area = Labels(), curve.ks.astype(float), frame.rect
        painter.setOpacity(0.4 if self._outdated else 1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(translucent(theme.accent, 0.14))
        painter.drawPolygon(_line(frame, np.r_[ks, ks[::-1]], np.r_[curve.low, curve.high[::-1]]))
        key = QPointF(area.left(), area.top() - 12)
        for name, scores, pen in (
            ("held out", curve.held_out, QPen(QColor(theme.accent), 2)),
            ("training", curve.training, QPen(QColor(theme.muted), 1.3, Qt.PenStyle.DashLine)),
        ):
            painter.setPen(pen)
            painter.drawPolyline(_line(frame, ks, scores))
            painter.drawLine(key, key + QPointF(20, 0))
            painter.drawText(key + QPointF(26, 4), name)
            key += QPointF(44 + self.fontMetrics().horizontalAdvance(name), 0)
        for k, names in self._marks.items():
            if k > len(ks):
                continue
            at = frame.point(k, 100 * curve.held_out[k - 1])
            colour = QColor(
                theme.accent
                if "best" in names
                else theme.text
                if "current" in names
                else theme.muted
            )
            painter.setPen(
                QPen(
                    colour, 1, Qt.PenStyle.SolidLine if "current" in names else Qt.PenStyle.DotLine
                )
            )
            painter.drawLine(QPointF(at.x(), area.top()), QPointF(at.x(), area.bottom()))
            painter.setBrush(colour)
            painter.drawEllipse(at, 3.5, 3.5)
            anchors = [QPointF(at.x(), area.bottom() - up) for up in (2, 22, 42)]
            labels.add(Rank.DISTANCE, f"{', '.join(names)}: {k}", anchors, 2)
        if (k := self._hover or 0) and k <= len(ks):
            score = curve.held_out[k - 1]
            labels.add(Rank.HOVER, f"k = {k}: {percent(score)}", [frame.point(k, 100 * score)], 6)
        labels.paint(painter, area, theme)

    def _k_at(self, event: QMouseEvent) -> int | None:
        frame, curve = self.frame, self._curve
        if not (frame and curve and frame.rect.contains(event.position())):
            return None
        return min(max(round(frame.to_units(event.position())[0]), 1), len(curve.ks))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if k := self._k_at(event):
            self._pick(k)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover = self._k_at(event)
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover = None
        self.viewport().update()
