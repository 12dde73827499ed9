"""Between a case's picture, its value in a query vector, and its thumbnail."""

import math
from os import PathLike

from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.pictures.cases import (
    NamedPicture,
    names_a_file,
    picture_at_home,
    picture_of_bytes,
    picture_of_file,
)
from knn_desktop.data.table.column import Column
from knn_desktop.util.errors import InputError


def parse_picture(column: Column, given: object) -> str | None:
    """Read a case's picture from a file's bytes or path, or from the name of a row's picture.

    A path leads from the current folder if it can, and otherwise from the table.
    """
    album = column.album
    assert album is not None
    if isinstance(given, NamedPicture):
        return given
    if isinstance(given, bytes | bytearray):
        return picture_of_bytes(album, bytes(given))
    if isinstance(given, PathLike):
        return picture_of_file(album, given)
    if not isinstance(given, str):
        raise InputError(f"“{column.name}” takes a picture's path or bytes, not {given!r}.")
    text = given.strip()
    if column.rules.is_blank(text):
        return None
    if names_a_file(text):
        return picture_of_file(album, text)
    name = plain_label(text)
    if name in column.levels:
        return name
    return NamedPicture(name, picture_at_home(album, name), album.model)


def picture_field(column: Column, value: float) -> str | None:
    """Return the field for a value in a query vector, or None if it stands for no picture."""
    if math.isnan(value) or value == len(column.levels):
        return None
    if value < len(column.levels):
        return column.levels[int(value)]
    return column.descriptions.name_of_added(int(value))


def picture_value(column: Column, field: float | str) -> float:
    """Return the value for a field. One that names no picture cannot be compared."""
    assert column.album is not None
    if isinstance(field, NamedPicture) and field.model is column.album.model:
        return column.descriptions.add(field, field.picture.description)
    return column.levels.index(field) if field in column.levels else len(column.levels)


def thumbnail_of_value(column: Column, value: float) -> bytes | None:
    """Return the thumbnail for a row's or a query's value, as a PNG or JPEG file."""
    field = picture_field(column, value) if column.holds_pictures else None
    if field is None or column.album is None:
        return None
    picture = field.picture if isinstance(field, NamedPicture) else column.album.pictures[field]
    return picture.thumbnail
