import math

import xlsxwriter

from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.reading import read_text


def table_of(*lines, **options):
    return read_text("\n".join(lines) + "\n", "test.csv", ReadOptions(**options))


def column_of_cells(*cells, name="value", **options):
    """Read the cells as one column of a semicolon table that has a class of its own."""
    lines = [f"{cell};{'ab'[row % 2]}" for row, cell in enumerate(cells)]
    return table_of(f"{name};class", *lines, delimiter=";", header=True, **options).columns[0]


def values(column):
    """Return the column's numbers or labels, with None for a blank."""
    return [
        None if math.isnan(value) else column.levels[int(value)] if column.levels else value
        for value in column.values.tolist()
    ]


def contents(table):
    return {column.name: values(column) for column in table.columns}


def roles(table):
    return {column.name: column.role for column in table.columns}


def said(owner):
    return " ".join(note.text for note in owner.notes)


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return path
