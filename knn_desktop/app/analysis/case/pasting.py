"""Rows that were copied from a spreadsheet, as queries."""

import re

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.state.document import Query, SecondFile
from knn_desktop.data.names import name_key
from knn_desktop.data.options import AUTOMATIC, ColumnKind, ReadOptions
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.second_file.matching import MissingFeatures, match_columns, read_second
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError

MOST_QUERIES = 5
"""More pasted rows than this fill the Predictions tab instead."""

_QUOTED_CELL = re.compile(r'"((?>(?:[^"]|"")*))"').fullmatch


def pasted_rows(model: Model, text: str) -> tuple[SecondFile, list[Query]]:
    """Read the rows as a second file, and as queries if they are few. Absent features are blank."""
    if not text.strip():
        raise InputError("The clipboard holds no text. Copy some rows in a spreadsheet first.")
    table = _lone_text(model, text)
    if table is None:
        # A spreadsheet parts its cells by tabs, which one line is too little to show otherwise.
        options = ReadOptions(delimiter="\t") if "\t" in text else ReadOptions()
        table = read_second(text, model.table, options)
    mapping = {}
    try:
        match = match_columns(model.table, table)
    except MissingFeatures as missing:
        mapping = dict.fromkeys(missing.names)
        match = match_columns(model.table, table, mapping)
        if np.isnan(match.values).all():
            hint = "Copy whole rows, or copy the header with them."
            raise InputError(f"{missing} {hint}") from missing
    second = SecondFile(None, table, mapping)
    if table.rows > MOST_QUERIES:
        return second, []
    if table.not_data:
        raise InputError(f"The rows cannot be used: {min(table.not_data.items())[1]}.")
    own_names = model.table.name_column
    names = table.find(match.columns.get(own_names.name, "")) if own_names else None
    return second, [
        Query(
            model.fields(match.values[row]),
            name=(names and names.text(row)) or f"Pasted row {row + 1}",
            truth=match.truth_of(row),
        )
        for row in range(table.rows)
    ]


def pasted_queries(model: Model, text: str, most: int = MOST_QUERIES) -> list[Query]:
    second, queries = pasted_rows(model, text)
    if second.table.rows > most:
        raise InputError(
            f"There are {second.table.rows:,} rows, but only {most} can be pasted here. Predict a "
            "file of them instead."
        )
    return queries


def _lone_text(model: Model, text: str) -> Table | None:
    """Return a pasted message as one cell, where a text is the only feature.

    Its commas and line breaks part nothing. Only a tab or a header makes rows of it.
    """
    column = model.column(0)
    if len(model.positions) > 1 or column.kind is not ColumnKind.TEXT:
        return None
    message = text.strip()
    cell = _QUOTED_CELL(message)  # A spreadsheet quotes a cell that has line breaks.
    first, _, rest = message.partition("\n")
    names = {name_key(name).strip('"') for name in re.split("[,;]", first)}
    if not cell and ("\t" in message or (rest and name_key(column.name) in names)):
        return None
    cells = TypedValues(
        ColumnKind.TEXT, np.zeros(1), (cell[1].replace('""', '"') if cell else message,)
    )
    own = Column.of_values(column.name, cells)
    return Table("Pasted text", (own,), AUTOMATIC, ReadOptions(header=True))
