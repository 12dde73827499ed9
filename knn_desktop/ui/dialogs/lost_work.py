"""This dialog lists the work that Reload would drop."""

from PySide6.QtWidgets import QDialog, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.widgets import STRETCH, button, column, muted_label, row


class LostWorkDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent)
        self.setWindowTitle("What Reload would drop")
        self._files = controller.files
        summary = muted_label()
        summary.setText("Nothing has been dropped yet. Rows are numbered as in the open table.")
        self.grid = Grid("Work that would be dropped")
        self.grid.setSelectionMode(Grid.SelectionMode.ExtendedSelection)
        closer = row(STRETCH, button("Close", self.close))
        self.setLayout(column(summary, (self.grid, 1), closer, margin=14, gap=10))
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
