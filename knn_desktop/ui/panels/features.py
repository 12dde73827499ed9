"""This list ticks each column that is a feature, and gives a reason for each that is not."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QAbstractItemModel, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QPainter
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from knn_desktop.app.controller.controller import Controller
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.column import Column
from knn_desktop.ui.dialogs.column import ColumnDialog
from knn_desktop.ui.kit.grid import CellIndex
from knn_desktop.ui.kit.theme import theme, translucent
from knn_desktop.ui.kit.widgets import STRETCH, as_tooltip, column, label, link, row
from knn_desktop.util.errors import InputError

_DETAIL = Qt.ItemDataRole.AccessibleDescriptionRole
_BAR = Qt.ItemDataRole.UserRole
_WEIGHT = Qt.ItemDataRole.UserRole + 1
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsUserCheckable
_HOW_TO_WEIGH = ". Click its weight, or press F2, to set it; clear it to take that back."
_BAR_WIDTH = 52
_TICK = 34  # pixels that the tick box and its margins take


class _WithDetail(QStyledItemDelegate):
    """This draws a column's reason or weight after its name, and edits the weight."""

    def __init__(self, parent: QWidget, set_weight: Callable[[int, str], None]) -> None:
        super().__init__(parent)
        self._set_weight = set_weight

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: CellIndex) -> None:
        metrics = option.fontMetrics
        detail = index.data(_DETAIL) or ""
        bar = index.data(_BAR)
        room = option.rect.adjusted(_TICK + metrics.horizontalAdvance(index.data()), 0, -4, 0)
        if bar is not None:
            option = QStyleOptionViewItem(option)
            room = _weight_box(option.rect)
            option.rect.setRight(room.left() - 2)
            filled = QRectF(room.x(), room.y() + 3, max(1, room.width() * bar), room.height() - 6)
            painter.fillRect(filled, translucent(theme().accent, 0.3))
        super().paint(painter, option, index)
        detail = metrics.elidedText(detail, Qt.TextElideMode.ElideRight, room.width())
        painter.setPen(QColor(theme().muted))
        if len(detail) > 2 or bar is not None:
            painter.drawText(
                room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, detail
            )

    def createEditor(
        self, parent: QWidget, option: QStyleOptionViewItem, index: CellIndex
    ) -> QWidget:
        return QLineEdit(parent, placeholderText="weight", alignment=Qt.AlignmentFlag.AlignRight)

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: CellIndex
    ) -> None:
        editor.setGeometry(_weight_box(option.rect).adjusted(-10, -1, 0, 1))

    def setEditorData(self, editor: QWidget, index: CellIndex) -> None:
        if isinstance(editor, QLineEdit) and not editor.isModified():
            editor.setText(f"{index.data(_WEIGHT):.3g}")
            editor.selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: CellIndex) -> None:
        if isinstance(editor, QLineEdit) and editor.isModified():
            QTimer.singleShot(0, self, partial(self._set_weight, index.row(), editor.text()))


def _weight_box(line: QRect) -> QRect:
    return QRect(line.right() - _BAR_WIDTH - 3, line.y(), _BAR_WIDTH, line.height())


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
        self.list.setItemDelegate(_WithDetail(self, self._set_weight))
        self.list.setEditTriggers(QListWidget.EditTrigger.EditKeyPressed)
        self.list.itemClicked.connect(self._clicked)
        self.list.itemChanged.connect(self._ticked)
        self.list.itemActivated.connect(self.edit)
        self.list.currentItemChanged.connect(self._follow)
        all_tip = "Use every column, except those left out for a reason."
        use_all = link("All", lambda: self._use_all(True), all_tip)
        self._none = link("None", lambda: self._use_all(False), "Untick every column.")
        edit = link("Edit…", self.edit, "Change a column's kind, role, weight or order of levels.")
        links = use_all, self._none, edit
        heading = row(label("Features", "heading"), STRETCH, *links, gap=0)
        self.setLayout(column(heading, (self.list, 1), gap=4))
        controller.watch(self._inputs, self._render)

    def _inputs(self) -> object:
        controller = self._controller
        document = controller.document if controller.is_open else None
        return document and (
            document.table,
            document.settings.weights,
            controller.model and controller.model.is_learned and document.settings.auto,
            controller.notices.get("input"),
        )

    @property
    def _columns(self) -> list[Column]:
        columns = self._controller.document.table.columns
        return [one for one in columns if one.role is not Role.TARGET]

    def _render(self) -> None:
        if not self._controller.is_open:
            return
        columns = self._columns
        settings = self._controller.document.settings
        weights = self._weights()
        has_bars = settings.auto or bool(settings.weights)
        own = dict(settings.weights)
        if settings.auto:
            columns = sorted(columns, key=lambda one: -weights.get(one.name, -1))
        self._none.setVisible(not settings.auto)
        self.list.blockSignals(True)
        names = [one.name for one in columns]
        if self._names != names:
            self._names = names
            self.list.clear()
            self.list.addItems([" ".join(name.split()) for name in names])
        heaviest = max(weights.values(), default=1) or 1
        for index, one in enumerate(columns):
            item = self.list.item(index)
            used = one.role is Role.FEATURE
            weight = weights.get(one.name)
            item.setCheckState(Qt.CheckState.Checked if used else Qt.CheckState.Unchecked)
            item.setFlags(_FLAGS if weight is None else _FLAGS | Qt.ItemFlag.ItemIsEditable)
            bar = weight / heaviest if has_bars and weight is not None else None
            item.setData(_BAR, bar)
            item.setData(_WEIGHT, weight)
            mark = "*" if settings.auto and one.name in own else ""
            item.setData(_DETAIL, _detail(one) if bar is None else f"{weight:.2f}{mark}")
            why = f"; left out: {one.reason}" if one.reason and not used else ""
            how = "" if bar is None else _HOW_TO_WEIGH
            item.setToolTip(as_tooltip(f"{one.name}: {one.kind}{why}{how}", one.description))
        self.list.blockSignals(False)

    def _weights(self) -> dict[str, float]:
        """Return each column's weight. A column of letters has the mean of its features'."""
        model = self._controller.model
        weights = model.known_weights if model else None
        by_column = defaultdict(list)
        for feature, weight in enumerate(() if weights is None else weights.tolist()):
            assert model is not None
            by_column[model.column(feature).name].append(weight)
        return {name: sum(own) / len(own) for name, own in by_column.items()}

    def _clicked(self, item: QListWidgetItem) -> None:
        at = self.list.viewport().mapFromGlobal(QCursor.pos())
        if item.data(_BAR) is not None and _weight_box(self.list.visualItemRect(item)).contains(at):
            self.list.editItem(item)

    def _set_weight(self, line: int, text: str) -> None:
        controller = self._controller
        try:
            weight = float(text.replace(",", ".")) if text.strip() else None
        except ValueError:
            controller.notices.report_error(InputError(f"A weight is a number, not “{text}”."))
            return
        if model := controller.model:
            controller.edits.weight(model.parts_of(model.table.column(self._names[line])), weight)

    def _ticked(self, item: QListWidgetItem) -> None:
        role = Role.FEATURE if item.checkState() is Qt.CheckState.Checked else Role.IGNORED
        name = self._names[self.list.row(item)]
        # Not from within the item's own signal, since the list is about to be redrawn.
        QTimer.singleShot(0, self, lambda: self._controller.edits.roles({name: role}))

    def _use_all(self, used: bool) -> None:
        if used:
            ignored = [c for c in self._columns if c.role is Role.IGNORED]
            names = [c.name for c in ignored if not c.reason and c.kind is not ColumnKind.TEXT]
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


def _detail(one: Column) -> str:
    if one.role is not Role.FEATURE:
        return {Role.NAME: "name", Role.WEIGHT: "row weight"}.get(one.role, one.reason)
    return "text" if one.kind is ColumnKind.TEXT else ""
