"""This list chooses another sheet of a second file."""

from collections.abc import Callable
from pathlib import Path

from knn_desktop.data.table.table import Table
from knn_desktop.ui.kit.widgets import Choice


class SheetChoice(Choice):
    """The list shows only for a workbook with several sheets, or a database with several tables."""

    def __init__(self, read: Callable[[Path, str], None]) -> None:
        super().__init__("Sheet", self._read_sheet, tip="The sheet or table that is read.")
        self._read = read
        self._path: Path | None = None

    def present(self, path: Path | None, table: Table | None) -> None:
        self._path = path
        sheets = table.sheets if table and path else ()
        self.offer({sheet: sheet for sheet in sheets})
        self.show_value((table.reading.sheet or table.reading.table) if table else None)
        self.setVisible(len(sheets) > 1)

    def _read_sheet(self, sheet: str) -> None:
        if self._path:
            self._read(self._path, sheet)
