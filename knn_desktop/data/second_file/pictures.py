"""A second file's pictures are described by the training table's model."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.pictures.album import Album
from knn_desktop.data.pictures.cases import NamedPicture
from knn_desktop.data.pictures.home import PictureHome
from knn_desktop.data.read.pictures.folders import read_pictures
from knn_desktop.data.read.pictures.paths import with_pictures
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.picture_columns import as_pictures, first_album, picture_columns
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError


def album_like(training: Table, home: PictureHome | None, options: ReadOptions) -> Album | None:
    """Return where and how to read a second file's pictures. Pasted rows have no `home`."""
    album = first_album(training)
    if album is None:
        return None
    folder = options.picture_folder.absolute() if options.picture_folder else album.home.folder
    home = replace(home or album.home, folder=folder)
    return Album(album.model, home=home, model_folder=album.model_folder)


def second_of_pictures(
    training: Table, like: Album | None, options: ReadOptions, *, has_new_classes: bool = False
) -> Table:
    """Read a folder or a zip file of pictures, under the names of the training table's columns."""
    if like is None:
        raise InputError(f"{training.name} has no pictures, so it cannot answer a folder of them.")
    table = read_pictures(like, options)
    pictures, classes = table.columns
    columns = [replace(pictures, name=picture_columns(training)[0].name)]
    target = training.target
    # Subfolders that name none of the known classes, such as dates, are no truth.
    if target and (has_new_classes or not set(classes.levels).isdisjoint(target.levels)):
        columns.append(replace(classes, name=target.name, role=Role.IGNORED))
    return replace(table, columns=tuple(columns))


def with_second_pictures(
    second: Table, training: Table, pairs: Mapping[str, Column], like: Album
) -> Table:
    """Read the pictures of the columns that are paired with the training table's."""
    wanted = [c for c in picture_columns(training) if c.role is Role.FEATURE]
    paired = [pairs[column.name] for column in wanted if column.name in pairs]
    read = [as_pictures(column, like) for column in paired]
    if len(paired) < len(wanted):  # The user may yet say which column it is.
        spare = [column for column in second.columns if column not in pairs.values()]
        found, _ = with_pictures(spare, like, ReadOptions())
        read += [column for column in found if column.kind is ColumnKind.PICTURE]
    by_name = {column.name: column for column in read}
    return replace(second, columns=tuple(by_name.get(one.name, one) for one in second.columns))


def recode_pictures(column: Column, like: Column) -> tuple[Floats, dict[int, str]]:
    """Return the pictures' values as queries (rows, 1), and a note for each that was skipped."""
    album = column.album
    trained = like.album
    if not (column.holds_pictures and album and trained and album.model is trained.model):
        raise InputError(
            f"{quoted(column.name)} was not read as pictures, as {quoted(like.name)} needs. "
            "Check its paths, and open its file again."
        )
    # A picture that training has too takes its level, by which a repeated row is found.
    levels = {name: at for at, name in enumerate(like.levels)}
    known = {trained.pictures[name].description.tobytes(): at for name, at in levels.items()}

    def value(name: str) -> int:
        picture = album.pictures[name]
        key = picture.description.tobytes()
        if name in levels and trained.pictures[name].description.tobytes() == key:
            return levels[name]
        if key in known:
            return known[key]
        return like.descriptions.add(NamedPicture(name, picture, album.model), picture.description)

    values = np.array([*map(value, column.levels), np.nan])[column.level_indices()]
    blanks = {
        row: plain_label(column.text(row)) for row in np.flatnonzero(np.isnan(values)).tolist()
    }
    notes = {
        row: f"{like.name}: {quoted(name)} {album.skipped[name]}"
        for row, name in blanks.items()
        if name in album.skipped
    }
    return values[:, None], notes
