"""This dialog lists the work that Reload would drop."""

from PySide6.QtWidgets import QDialog, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.widgets import close_row, column, muted_label


class LostWorkDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent)
        self.setWindowTitle("What Reload would drop")
        self._files = controller.files
        summary = muted_label(
            "Nothing has been dropped yet. Rows are numbered as in the open table."
        )
        self.grid = Grid("Work that would be dropped")
        self.grid.setSelectionMode(Grid.SelectionMode.ExtendedSelection)
        self.setLayout(column(summary, (self.grid, 1), close_row(self), margin=14, gap=10))
        self.resize(960, 380)
        controller.watch(lambda: self._files.pending, self._render)

    def _render(self) -> None:
        pending = self._files.pending
        if pending is None:
            self.close()
            return
        lost = pending.lost
        fields = [Field("Row", lambda at: f"{lost[at].row + 1:,}")]
        if names := pending.before.table.id_column:
            fields.append(Field(names.name, lambda at: names.text(lost[at].row)))
        fields += [Field("Work", lambda at: lost[at].what), Field("Why", lambda at: lost[at].why)]
        self.grid.fill(fields, len(lost))
