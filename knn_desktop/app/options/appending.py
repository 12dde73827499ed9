"""From the files that the options append to a longer document, and back."""

from pathlib import Path

import pandas as pd

from knn_desktop.app.options.declarations import AppendOptions
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.app.state.document import Document
from knn_desktop.data.second_file.appending import AddedFile, require_features, with_rows_from
from knn_desktop.data.second_file.matching import MissingFeatures
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError

NO_FILE_HOLDS_IT = "Save the project first: no file holds this table as it now stands."


def with_appended(request: OptionRequest, document: Document) -> Document:
    """Return the document with the rows of each file that the request appends."""
    given = request.given.get("append")
    items = given if isinstance(given, list | tuple) else [given]
    if any(isinstance(item, pd.DataFrame) for item in items):
        raise InputError("append takes the paths of files. Join DataFrames with pandas.concat.")
    options = request.read(AppendOptions, [column.name for column in document.table.columns])
    if options.append_map and not options.append:
        raise InputError(f"{request.label('append_map')} needs {request.label('append')}.")
    for path in options.append:
        table, added = with_rows_from(document.table, path, options.append_map)
        document = document.with_table(table).with_added(added)
    return document


def require_appended_features(request: OptionRequest, table: Table, added: AddedFile) -> None:
    """Refuse a file that lacks a feature, and say how to name its column."""
    try:
        require_features(table, added)
    except MissingFeatures as error:
        hint = f"Use {request.label('append_map')} '{error.names[0]}=COLUMN' to say where it is"
        raise InputError(f"{error} {hint}, or '{error.names[0]}=' to leave it blank.") from error


def appended_alike(fresh: Table, document: Document) -> tuple[Table, AppendOptions]:
    """Append the document's files to its freshly read table, if they still give the same cells."""
    paths: tuple[Path, ...] = tuple(added.path for added in document.still_appended)
    mapping = tuple(dict.fromkeys(pair for one in document.still_appended for pair in one.mapping))
    table = document.table
    try:
        for path in paths:
            fresh, added = with_rows_from(fresh, path, mapping)
            require_features(table, added)
    except InputError as error:
        raise InputError(NO_FILE_HOLDS_IT) from error
    if paths and any(c.cells.edits != table.column(c.name).cells.edits for c in fresh.columns):
        raise InputError(NO_FILE_HOLDS_IT)
    return fresh, AppendOptions(paths, mapping)
