"""This module reads Excel's old binary workbooks, .xls."""

import io

from knn_desktop.data.read.formats.sheets.number_formats import (
    BUILT_IN,
    speller,
)
from knn_desktop.data.read.formats.sheets.sheet import Sheet
from knn_desktop.util.progress import report


class Xls:
    """An .xls workbook is read with xlrd, which gives number formats and error cells."""

    def __init__(self, data: bytes, mark: str) -> None:
        import xlrd

        self._mark = mark
        self._stored_bytes = len(data)
        self._book = book = xlrd.open_workbook(
            file_contents=data,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
        self.names: list[str] = book.sheet_names()
        own = {key: form.format_str for key, form in book.format_map.items() if form.format_str}
        codes = BUILT_IN | own
        self._spellers = [
            speller(codes.get(style.format_key, ""), mark, bool(book.datemode))
            for style in book.xf_list
        ]

    def sheet(self, name: str) -> Sheet:
        import xlrd

        stored = self._book.sheet_by_name(name)
        sheet = Sheet(name, self._mark, self._stored_bytes, bool(stored.visibility))
        for row in range(stored.nrows):
            if row % 500 == 0:
                report(row / stored.nrows)
            cells = stored.row_values(row)
            for column, kind in enumerate(stored.row_types(row)):
                if kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    cells[column] = self._spellers[stored.cell_xf_index(row, column)](cells[column])
                    sheet.mark_number(row, column, cells[column])
                elif kind == xlrd.XL_CELL_BOOLEAN:
                    cells[column] = "TRUE" if cells[column] else "FALSE"
                elif kind == xlrd.XL_CELL_ERROR:
                    cells[column] = xlrd.error_text_from_code.get(cells[column], "#N/A")
            sheet.add(row, cells)
        sheet.merges = [(first, end - 1, column) for first, end, column, _ in stored.merged_cells]
        self._book.unload_sheet(name)
        return sheet
