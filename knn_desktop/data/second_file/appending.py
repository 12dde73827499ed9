"""Appending adds a second file's rows to the end of the table, in every column that both have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from knn_desktop.data.expressions.shaping import refreshed
from knn_desktop.data.limits import check_added_bytes, check_rows
from knn_desktop.data.notes import quoted, quoted_list
from knn_desktop.data.options import AUTOMATIC, ColumnKind, Role
from knn_desktop.data.parse.labels import index_labels
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.read.reading import pictures_at
from knn_desktop.data.second_file.deriving import missing_sources
from knn_desktop.data.second_file.extending import extended, new_cells
from knn_desktop.data.second_file.matching import MissingFeatures, own_pairs, read_second
from knn_desktop.data.second_file.pictures import album_like, second_of_pictures
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.picture_columns import as_pictures
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint, step, tracked
from knn_desktop.util.text import counted

_BYTES_AROUND_A_CELL = 13  # A project stores each added cell with its row's number.


@dataclass(frozen=True)
class AddedFile:
    """This records what came of adding a file's rows."""

    path: Path
    rows: int
    repeats: int  # how many of them equal a row that was there, in every column that both have
    matched: frozenset[str]  # the table's columns that the file has
    spare: tuple[str, ...]  # the file's other columns
    notes: tuple[str, ...]
    mapping: tuple[tuple[str, str], ...]  # the file's names for columns, or "" to go without one

    @property
    def summary(self) -> str:
        added = f"Added {counted(self.rows, 'row')} from {self.path.name}."
        if not self.repeats:
            return f"{added} None repeats an existing row."
        verb = "repeats an existing row" if self.repeats == 1 else "repeat existing rows"
        return f"{added} {self.repeats:,} {verb}."


def with_rows_from(
    table: Table, path: Path, mapping: Sequence[tuple[str, str]] = ()
) -> tuple[Table, AddedFile]:
    """Add a file's rows. The columns that it lacks are blank, which `require_features` judges."""
    mapped = {table.column(name).name: other for name, other in mapping}
    with step(0, 2):
        second, pairs, notes = _read(path, table, mapped)
    rows = np.delete(np.arange(second.rows), list(second.not_data))
    if not len(rows):
        raise InputError(f"{path.name} has no rows to add.")
    check_rows(table.rows + len(rows))
    numbers = list(range(table.rows, table.rows + len(rows)))
    columns = []
    size = 0
    with step(1, 2):
        for column in tracked([column for column in table.columns if not column.expression]):
            new = new_cells(column, pairs.get(column.name), rows)
            columns.append(extended(new, numbers))
            edits = columns[-1].cells.edits
            size += len("".join(edits.values()).encode()) + _BYTES_AROUND_A_CELL * len(edits)
            check_added_bytes(size)
            notes += new.notes
    longer = refreshed(table.with_columns(columns))
    taken = {column.name for column in pairs.values()}
    spare = tuple(column.name for column in second.columns if column.name not in taken)
    if lacking := [c.name for c in columns if c.name not in pairs and c.role is not Role.TARGET]:
        notes.append(f"Not in the file, and so left blank: {quoted_list(lacking, 5)}.")
    target = longer.target
    if target and (blank := int(np.count_nonzero(np.isnan(target.values[table.rows :])))):
        notes.append(f"{quoted(target.name)} is blank in {blank:,} of the added rows.")
    if spare:
        notes.append(f"Not in the table, and so left out: {quoted_list(spare, 5)}.")
    if longer.kept is not None and (out := int(np.count_nonzero(~longer.kept[table.rows :]))):
        notes.append(f"The filters leave out {out:,} of the added rows.")
    repeats = _repeats([column for column in columns if column.name in pairs], table.rows)
    return longer, AddedFile(
        path.absolute(), len(rows), repeats, frozenset(pairs), spare, (*notes,), (*mapped.items(),)
    )


def require_features(table: Table, added: AddedFile) -> None:
    """Refuse a file that lacks a feature of the table, or the weights of its rows."""
    needed = [c.name for c in table.columns if c.role in (Role.FEATURE, Role.WEIGHT)]
    settled = added.matched.union(dict(added.mapping))
    absent = [name for name in needed if name not in settled]
    if absent := missing_sources(table, absent, settled):
        spare = f" Its unmatched columns are {quoted_list(added.spare)}." if added.spare else ""
        message = f"{added.path.name} has no column for {quoted_list(absent)}.{spare}"
        raise MissingFeatures(message, absent, added.spare)


def _read(
    path: Path, table: Table, mapping: Mapping[str, str]
) -> tuple[Table, dict[str, Column], list[str]]:
    home, is_pictures = pictures_at(path)
    album = album_like(table, home, AUTOMATIC)
    if is_pictures:
        second = second_of_pictures(table, album, AUTOMATIC, has_new_classes=True)
        second = _with_sole_class(second, table)
    else:
        second = read_second(path, table)
    second, pairs, notes = own_pairs(table, second, mapping)
    for name, column in pairs.items():
        if album and table.column(name).holds_pictures and not column.holds_pictures:
            pairs[name] = as_pictures(column, album)
    notes = [*(note.text for note in second.file_notes), *notes]
    if second.not_data:
        row, why = min(second.not_data.items())
        lines = counted(len(second.not_data), "line")
        notes.append(f"Left out {lines} without data. The first is row {row + 1}: {why}")
    return second, pairs, notes


def _with_sole_class(second: Table, table: Table) -> Table:
    """A folder that holds all the pictures names no class, unless the table has that class."""
    target = table.target
    if target is None or second.columns[-1].levels:
        return second
    pictures, classes = second.columns
    folders = (PurePosixPath(pictures.text(row)).parent.name for row in range(second.rows))
    labels = [folder if folder in target.levels else "" for folder in folders]
    typed = TypedValues(ColumnKind.CATEGORY, *index_labels(labels))
    return replace(second, columns=(pictures, Column.of_values(classes.name, typed)))


def _repeats(columns: Sequence[Column], first: int) -> int:
    """Count the rows from `first` on that equal a row before it in all the columns."""
    groups = np.zeros(len(columns[0].values), np.int64)
    for column in columns:
        checkpoint()
        codes, distinct = pd.factorize(column.values, use_na_sentinel=False)
        groups = pd.factorize(groups * len(distinct) + codes)[0]
    return int(np.count_nonzero(np.isin(groups[first:], groups[:first])))
