"""Reading the pictures that a column's cells name, and finding a table's columns of pictures."""

from dataclasses import replace
from pathlib import Path

from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind, PictureModel, ReadOptions, Role
from knn_desktop.data.pictures.album import Album, read_album
from knn_desktop.data.pictures.coding import code_pictures, picture_names
from knn_desktop.data.pictures.home import PictureHome
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError


def empty_album(home: PictureHome, options: ReadOptions) -> Album:
    """Return an album that says where and how the options have pictures read."""
    folder = _folder(options.picture_folder)
    return Album(
        options.picture_model or PictureModel.SIMPLE,
        home=replace(home, folder=folder or home.folder),
        model_folder=_folder(options.picture_model_folder),
    )


def _folder(path: Path | None) -> Path | None:
    if path and not path.is_dir():
        raise InputError(f"There is no folder {path}.")
    return path and path.absolute()


def as_pictures(column: Column, like: Album) -> Column:
    """Read the pictures that the cells name, from the home of `like` and with its model."""
    spellings = column.cells.spellings()
    names = filter(None, dict.fromkeys(picture_names(spellings, column.rules)))
    known = column.album.pictures if column.album and column.album.model is like.model else {}
    with like.home.opened() as store:
        new = read_album(store, [n for n in names if n not in known], like.model, like.model_folder)
    album = replace(like, pictures={**known, **new.pictures}, skipped=new.skipped)
    values, levels, notes = code_pictures(column.name, spellings, column.rules, album)
    return replace(
        column, kind=ColumnKind.PICTURE, values=values, levels=levels, notes=notes, album=album
    )


def as_chosen_pictures(column: Column, like: Album) -> Column:
    """Make a feature of the pictures in a column that the user has named."""
    read = as_pictures(column, like)
    if not read.levels:
        cause = read.notes[0].text if read.notes else "Its cells are blank."
        raise InputError(f"{quoted(column.name)} names no picture that can be used. {cause}")
    return replace(read, role=Role.FEATURE, reason="", former_kind=None, is_kind_chosen=True)


def picture_columns(table: Table) -> list[Column]:
    """Return the columns of pictures, with the features first."""
    columns = (column for column in table.columns if column.kind is ColumnKind.PICTURE)
    return sorted(columns, key=lambda column: column.role is not Role.FEATURE)


def first_album(table: Table) -> Album | None:
    """Return the album of the first column of pictures. All of a table's have the same model."""
    return next((column.album for column in picture_columns(table)), None)


def skipped_in(table: Table) -> dict[str, str]:
    """Return what is wrong with each picture that could not be used, by its name."""
    albums = (column.album for column in picture_columns(table))
    return {name: why for album in albums if album for name, why in album.skipped.items()}


def with_picture_options(options: ReadOptions, table: Table) -> ReadOptions:
    """Return the options with those that read the table's pictures as they are now."""
    album = first_album(table)
    chosen = (one for one in picture_columns(table) if one.is_kind_chosen and not one.expression)
    options = replace(options, pictures=tuple(column.name for column in chosen))
    if album is None:
        return options
    return replace(
        options,
        picture_model=None if album.model is PictureModel.SIMPLE else album.model,
        picture_folder=album.home.folder,
        picture_model_folder=album.model_folder,
    )
