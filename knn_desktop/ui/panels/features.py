"""The list of columns, with a tick for each that is a feature and a reason for each that is not."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from knn_desktop.app.controller.controller import Controller
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.to_dataset import features_by_column
from knn_desktop.ui.dialogs.column import ColumnDialog
from knn_desktop.ui.kit.grid import CellIndex
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import STRETCH, as_tooltip, button, column, label, row

_DETAIL = Qt.ItemDataRole.AccessibleDescriptionRole
_TICK = 34  # pixels that the tick box and its margins take


class _WithDetail(QStyledItemDelegate):
    """Draws a column's kind, weight or reason to the right of its name."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: CellIndex) -> None:
        super().paint(painter, option, index)
        metrics = option.fontMetrics
        room = option.rect.adjusted(_TICK + metrics.horizontalAdvance(index.data()), 0, -4, 0)
        detail = metrics.elidedText(
            index.data(_DETAIL) or "", Qt.TextElideMode.ElideRight, room.width()
        )
        painter.setPen(QColor(theme().muted))
        if len(detail) > 2:
            painter.drawText(
                room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, detail
            )


class FeatureList(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._names: list[str] = []
        self.dialog: ColumnDialog | None = None
        self.list = QListWidget()
        self.list.setAccessibleName("Features")
        self.list.setUniformItemSizes(True)
        self.list.setMinimumHeight(90)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setItemDelegate(_WithDetail(self))
        self.list.itemChanged.connect(self._ticked)
        self.list.itemActivated.connect(self.edit)
        self.list.currentItemChanged.connect(self._follow)
        links = [
            button(
                "All",
                lambda: self._use_all(True),
                "Use every column, except those left out for a reason.",
                "link",
            ),
            button("None", lambda: self._use_all(False), "Untick every column.", "link"),
            button(
                "Edit…",
                self.edit,
                "Change a column's kind, role, weight or order of levels.",
                "link",
            ),
        ]
        self.setLayout(
            column(row(label("Features", "heading"), STRETCH, *links, gap=0), (self.list, 1), gap=4)
        )
        controller.watch(self._inputs, self._render)

    def _inputs(self) -> object:
        controller = self._controller
        document = controller.document if controller.is_open else None
        return document and (
            document.table,
            document.settings.weights,
            controller.notices.get("input"),
        )

    @property
    def _columns(self) -> list[Column]:
        return [
            one for one in self._controller.document.table.columns if one.role is not Role.TARGET
        ]

    def _render(self) -> None:
        if not self._controller.is_open:
            return
        columns, document = self._columns, self._controller.document
        by_feature = dict(document.settings.weights)
        parts = features_by_column(document.table) if by_feature else []
        weights = {
            one.name: by_feature.get(features[0].name, 1) for one, features in parts if features
        }
        self.list.blockSignals(True)
        if self._names != (names := [one.name for one in columns]):
            self._names = names
            self.list.clear()
            self.list.addItems([" ".join(name.split()) for name in names])
        for index, one in enumerate(columns):
            item, used = self.list.item(index), one.role is Role.FEATURE
            item.setCheckState(Qt.CheckState.Checked if used else Qt.CheckState.Unchecked)
            item.setData(_DETAIL, _detail(one, weights.get(one.name, 1)))
            why = f"; left out: {one.reason}" if one.reason and not used else ""
            item.setToolTip(as_tooltip(f"{one.name}: {one.kind}{why}"))
        self.list.blockSignals(False)

    def _ticked(self, item: QListWidgetItem) -> None:
        role = Role.FEATURE if item.checkState() is Qt.CheckState.Checked else Role.IGNORED
        name = self._names[self.list.row(item)]
        # Not from within the item's own signal, since the list is about to be redrawn.
        QTimer.singleShot(0, self, lambda: self._controller.edits.roles({name: role}))

    def _use_all(self, used: bool) -> None:
        if used:
            names = [
                c.name
                for c in self._columns
                if c.role is Role.IGNORED and not c.reason and c.kind is not ColumnKind.TEXT
            ]
        else:
            names = [c.name for c in self._columns if c.role is Role.FEATURE]
        self._controller.edits.roles(dict.fromkeys(names, Role.FEATURE if used else Role.IGNORED))

    def edit(self) -> None:
        self.dialog = self.dialog or ColumnDialog(self.window(), self._controller)
        self.dialog.show()
        self.dialog.raise_()
        self._follow()

    def _follow(self) -> None:
        if self.dialog:
            at = self.list.currentRow()
            self.dialog.show_column(self._names[at] if at >= 0 else None)


def _detail(one: Column, weight: float) -> str:
    if one.role is not Role.FEATURE:
        return "name" if one.role is Role.NAME else one.reason
    kind = "" if one.kind is ColumnKind.NUMBER else str(one.kind)
    return kind if weight == 1 else f"× {weight:g}"
