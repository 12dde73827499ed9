"""This dialog sets a column's kind, role, weight and order of levels. Changes apply at once."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QFormLayout, QListWidget, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.column import Column
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    NumberBox,
    button,
    close_row,
    column,
    holder,
    label,
    muted_label,
    row,
    show_text,
)

_KINDS = {
    ColumnKind.NUMBER: "Number",
    ColumnKind.CATEGORY: "Category",
    ColumnKind.ORDINAL: "Ordinal: levels in order",
    ColumnKind.LETTERS: "Letters: a feature per position",
    ColumnKind.DATE: "Date",
    ColumnKind.TEXT: "Text: compared by its words",
    ColumnKind.PICTURE: "Picture: the path of its file",
}
_ROLES = {
    Role.FEATURE: "Feature",
    Role.TARGET: "Target",
    Role.NAME: "Row name",
    Role.WEIGHT: "Row weight",
    Role.IGNORED: "Ignored",
}


class ColumnDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent)
        self.setWindowTitle("Columns")
        self._controller = controller
        self._name: str | None = None
        self.name = Choice("Column", self.show_column, tip="The column to change.")
        self.kind = Choice(
            "Kind",
            self._set_kind,
            _KINDS,
            "How its cells are read; the cells themselves never change.",
        )
        self.role = Choice("Role", self._set_role, _ROLES, "What the column is used for.")
        self.weight = NumberBox(
            "Weight", self._set_weight, (0, 1e6), 3, "How much it counts in the distance."
        )
        self._about = muted_label()
        self._problem = label(role="problem", wrap=True)
        self.levels = QListWidget()
        self.levels.setAccessibleName("Levels, lowest first")
        self.levels.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.levels.setDefaultDropAction(Qt.DropAction.MoveAction)
        self.levels.model().rowsMoved.connect(lambda: QTimer.singleShot(0, self, self._reorder))
        up, down = button("Up", lambda: self._move(-1)), button("Down", lambda: self._move(1))
        heading = row(label("Drag the levels into order, lowest first."), STRETCH, up, down)
        self._order = holder(column(heading, self.levels))
        form = QFormLayout()
        for control in self.name, self.kind, self.role, self.weight:
            form.addRow(control.accessibleName(), control)
        parts = form, self._about, self._problem, (self._order, 100), STRETCH, close_row(self)
        self.setLayout(column(*parts, margin=14, gap=10))
        self.setMinimumWidth(420)
        controller.watch(
            lambda: (controller.document.table, controller.model, controller.notices.get("input")),
            self._render,
        )

    @property
    def _column(self) -> Column:
        table = self._controller.document.table
        features = (one for one in table.columns if one.role is Role.FEATURE)
        return table.find(self._name or "") or next(features, table.columns[0])

    def show_column(self, name: str | None) -> None:
        self._name = name
        self._render()

    def _render(self) -> None:
        controller = self._controller
        one = self._column
        self._name = one.name
        document = controller.document
        self.name.offer({other.name: other.name for other in document.table.columns})
        for choice, value in (self.name, one.name), (self.kind, one.kind), (self.role, one.role):
            choice.show_value(value)
        model = controller.model
        parts = model.parts_of(one) if model else []
        self.weight.setEnabled(bool(parts))
        weights = model.known_weights if model and parts else None
        weight = weights[model.positions[parts[0]]] if model and weights is not None else 1
        self.weight.show_value(weight)
        examples = ", ".join(text[:20] for text in one.texts(0, 4) if text.strip())
        reason = f" Not a feature by default: {one.reason}." if one.reason else ""
        about = f"Starts with {examples}. Blanks: {one.blanks:,}.{reason}"
        self._about.setText(" ".join([about, *(note.text for note in one.notes)]))
        notice = controller.notices.get("input")
        show_text(self._problem, notice.text if notice and notice.level == "error" else "")
        self._order.setVisible(one.kind is ColumnKind.ORDINAL)
        if one.kind is ColumnKind.ORDINAL and self._listed != list(one.levels):
            self.levels.clear()
            self.levels.addItems(one.levels)
        self.resize(self.width(), self.heightForWidth(self.width()))

    @property
    def _listed(self) -> list[str]:
        return [self.levels.item(index).text() for index in range(self.levels.count())]

    def _set_kind(self, kind: ColumnKind) -> None:
        self._controller.edits.kind(self._column.name, kind)

    def _set_role(self, role: Role) -> None:
        if role is Role.TARGET:
            self._controller.edits.target(self._column.name)
        else:
            self._controller.edits.roles({self._column.name: role})

    def _set_weight(self, weight: float) -> None:
        if model := self._controller.model:
            self._controller.edits.weight(model.parts_of(self._column), weight)

    def _move(self, by: int) -> None:
        at = self.levels.currentRow()
        if at >= 0 and 0 <= at + by < self.levels.count():
            self.levels.insertItem(at + by, self.levels.takeItem(at))
            self.levels.setCurrentRow(at + by)
            self._reorder()

    def _reorder(self) -> None:
        self._controller.edits.kind(self._column.name, ColumnKind.ORDINAL, self._listed)
