"""These controls of the import preview set one column's kind, blanks and order of dates."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from knn_desktop.data.names import for_column
from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.data.table.table import Table
from knn_desktop.ui.kit.widgets import Choice, describe, label, row

_ORDERS = {None: "Dates: automatic", True: "Day first", False: "Month first"}


class ColumnBar(QWidget):
    def __init__(self, change: Callable[..., None], pick: Callable[[str], None]) -> None:
        """`change` takes new values for fields of the reading options."""
        super().__init__()
        self._change = change
        self._options = ReadOptions()
        self.name = Choice(
            "Column", pick, tip="The column to change. A click on a cell picks it too."
        )
        kinds = {None: "Kind: automatic"} | {kind: kind.capitalize() for kind in ColumnKind}
        self.kind = Choice("Kind", partial(self._set, "read_as"), kinds, "How its cells are read.")
        self.order = Choice(
            "Date order",
            partial(self._set, "day_first_in"),
            _ORDERS,
            "Whether 01/02/2024 is in February.",
        )
        self.blanks = QLineEdit(placeholderText="Also blank here, such as 99")
        describe(self.blanks, "Blanks in this column", "Separate several with commas.")
        self.blanks.textEdited.connect(lambda text: self._set("blank_in", *split_list(text)))
        self.setLayout(
            row(label("Column"), (self.name, 2), self.kind, self.order, (self.blanks, 3))
        )

    def present(self, table: Table, name: str | None, options: ReadOptions) -> None:
        column = table.find(name or "") or table.columns[0]
        is_other = self.name.value != column.name
        self._options = options
        self.name.offer({one.name: one.name for one in table.columns})
        self.name.show_value(column.name)
        self.kind.show_value(next(iter(for_column(column.name, options.read_as)), None))
        self.order.show_value(next(iter(for_column(column.name, options.day_first_in)), None))
        self.order.setEnabled(column.kind is ColumnKind.DATE)
        if is_other or not self.blanks.hasFocus():
            self.blanks.setText(", ".join(for_column(column.name, options.blank_in)))

    def _set(self, field: str, *values: object) -> None:
        name = self.name.value
        others = (pair for pair in getattr(self._options, field) if pair[0] != name)
        self._change(**{field: (*others, *((name, one) for one in values if one is not None))})


def split_list(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
