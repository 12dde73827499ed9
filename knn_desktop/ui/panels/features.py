"""The list of columns, with a tick for each that is a feature and a reason for each that is not."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from knn_desktop.app.controller import Controller
from knn_desktop.data.features import features_by_column
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table import Column
from knn_desktop.ui.dialogs.column import ColumnDialog
from knn_desktop.ui.theme import theme, translucent
from knn_desktop.ui.widgets import STRETCH, as_tooltip, button, column, label, row

_NAME = Qt.ItemDataRole.UserRole


class FeatureList(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._names: list[str] = []
        self.dialog: ColumnDialog | None = None
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setUniformRowHeights(True)
        self.tree.setAccessibleName("Features")
        self.tree.setMinimumHeight(90)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.itemChanged.connect(self._ticked)
        self.tree.itemActivated.connect(self.edit)
        self.tree.currentItemChanged.connect(self._follow)
        links = [
            button(
                "All",
                lambda: self._use_all(True),
                "Use every column, bar those left out for a reason.",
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
            column(row(label("Features", "heading"), STRETCH, *links, gap=0), (self.tree, 1), gap=4)
        )
        controller.watch(self._inputs, self._render)

    def _inputs(self) -> object:
        controller = self._controller
        document = controller.document if controller.is_open else None
        return document and (
            document.table,
            document.settings.weights,
            theme(),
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
        columns, document, tree = self._columns, self._controller.document, self.tree
        by_feature = dict(document.settings.weights)
        parts = features_by_column(document.table) if by_feature else []
        weights = {
            one.name: by_feature.get(features[0].name, 1) for one, features in parts if features
        }
        tree.blockSignals(True)
        if self._names != (names := [one.name for one in columns]):
            self._names = names
            tree.clear()
            tree.addTopLevelItems([QTreeWidgetItem([" ".join(name.split())]) for name in names])
        muted, details = translucent(theme().muted, 1), []
        for index, one in enumerate(columns):
            item, used = tree.topLevelItem(index), one.role is Role.FEATURE
            assert item is not None
            details.append(_detail(one, weights.get(one.name, 1)))
            item.setData(0, _NAME, one.name)
            item.setCheckState(0, Qt.CheckState.Checked if used else Qt.CheckState.Unchecked)
            item.setText(1, details[-1])
            item.setForeground(1, muted)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            why = f"; left out: {one.reason}" if one.reason and not used else ""
            for place in 0, 1:
                item.setToolTip(place, as_tooltip(f"{one.name}: {one.kind}{why}"))
        tree.blockSignals(False)
        widest = max(map(self.fontMetrics().horizontalAdvance, set(details)), default=0)
        tree.header().setMinimumSectionSize(0)
        tree.setColumnWidth(1, min(widest + 10, 95))

    def _ticked(self, item: QTreeWidgetItem) -> None:
        role = Role.FEATURE if item.checkState(0) is Qt.CheckState.Checked else Role.IGNORED
        name = item.data(0, _NAME)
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
            item = self.tree.currentItem()
            self.dialog.show_column(item.data(0, _NAME) if item else None)


def _detail(one: Column, weight: float) -> str:
    if one.role is not Role.FEATURE:
        return "name" if one.role is Role.NAME else one.reason
    kind = "" if one.kind is ColumnKind.NUMBER else str(one.kind)
    return kind if weight == 1 else f"× {weight:g}"
