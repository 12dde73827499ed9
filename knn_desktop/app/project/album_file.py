"""The pictures inside a project's zip: a description and a thumbnail of each, and nothing else."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np

from knn_desktop.app.project.privacy.paths import StoredPaths
from knn_desktop.app.project.v3 import QueryV3
from knn_desktop.app.state.document import Query
from knn_desktop.data.options import PictureModel
from knn_desktop.data.pictures.album import (
    DESCRIPTION_LENGTHS,
    MAX_PICTURES,
    Album,
    DescribedPicture,
)
from knn_desktop.data.pictures.cases import NamedPicture
from knn_desktop.data.pictures.coding import picture_names
from knn_desktop.data.pictures.decoding import is_thumbnail
from knn_desktop.data.pictures.home import PictureHome
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint

_RECORD, _DESCRIPTIONS, _THUMBNAILS = "album.json", "descriptions.f32", "thumbnails.bin"
_FLOAT = np.dtype("<f4")
_MOST_RECORD_BYTES = 64 << 20
_MOST_THUMBNAIL_BYTES = 1 << 16
_MOST_STORED = 2 * MAX_PICTURES  # Added rows may take a column past the limit for reading.


class AlbumRecord(msgspec.Struct):
    model: Literal["simple", "photos"]
    sizes: Annotated[
        list[Annotated[int, msgspec.Meta(ge=1, le=_MOST_THUMBNAIL_BYTES)]],
        msgspec.Meta(max_length=_MOST_STORED),
    ]
    fileless: list[int] = []
    skipped: dict[str, str] = {}
    source: str | None = None
    within: str | None = None
    folder: str | None = None


def store_albums(table: Table, archive: ZipFile, folder: str, paths: StoredPaths) -> None:
    """Write the pictures that the table's cells have now. Those of earlier cells stay behind."""
    for position, column in enumerate(table.columns):
        if column.holds_pictures and (album := column.album):
            cells = picture_names(column.cells.spellings(), column.rules) if album.skipped else ()
            skipped = {name: album.skipped[name] for name in cells if name in album.skipped}
            album = replace(album, skipped=skipped)
            _store(album, column.levels, archive, f"{folder}/pictures/{position}", paths)


def with_albums(table: Table, archive: ZipFile, folder: str, paths: StoredPaths) -> Table:
    def with_album(position: int, column: Column) -> Column:
        if not column.holds_pictures:
            return column
        album = _load(column.levels, archive, f"{folder}/pictures/{position}", paths)
        return replace(column, album=album)

    columns = tuple(with_album(position, column) for position, column in enumerate(table.columns))
    _expect(len({one.album.model for one in columns if one.album}) <= 1, "they have two models")
    return replace(table, columns=columns)


def store_asked(queries: Sequence[Query], archive: ZipFile, paths: StoredPaths) -> None:
    for number, query in enumerate(queries):
        asked = (one for one in query.fields.values() if isinstance(one, NamedPicture))
        for position, one in enumerate(asked):
            album = Album(one.model, {"": one.picture})
            _store(album, [""], archive, f"queries/{number}/{position}", paths)


def with_asked(
    queries: Sequence[Query], records: Sequence[QueryV3], archive: ZipFile, paths: StoredPaths
) -> tuple[Query, ...]:
    def with_pictures(number: int, query: Query) -> Query:
        fields = dict(query.fields)
        for position, name in enumerate(records[number].pictures):
            album = _load([""], archive, f"queries/{number}/{position}", paths)
            fields[name] = NamedPicture(str(fields[name]), album.pictures[""], album.model)
        return replace(query, fields=fields)

    return tuple(with_pictures(number, query) for number, query in enumerate(queries))


def _store(
    album: Album, names: Sequence[str], archive: ZipFile, folder: str, paths: StoredPaths
) -> None:
    pictures = [album.pictures[name] for name in names]
    record = AlbumRecord(
        album.model.value,
        [len(one.thumbnail) for one in pictures],
        [at for at, one in enumerate(pictures) if one.original],
        dict(album.skipped),
        paths.text_of(album.home.source),
        album.home.within,
        paths.text_of(album.home.folder),
    )
    archive.writestr(f"{folder}/{_RECORD}", msgspec.json.encode(record))
    parts = {
        _DESCRIPTIONS: (one.description.astype(_FLOAT).tobytes() for one in pictures),
        _THUMBNAILS: (one.thumbnail for one in pictures),
    }
    for part, pieces in parts.items():
        with archive.open(f"{folder}/{part}", "w", force_zip64=True) as file:
            for piece in pieces:
                checkpoint()
                file.write(piece)


def _load(names: Sequence[str], archive: ZipFile, folder: str, paths: StoredPaths) -> Album:
    try:
        return _read(names, archive, folder, paths)
    except InputError:
        raise
    except KeyError:
        raise _damage("a part of them is missing") from None
    except (ValueError, EOFError, BadZipFile, zlib.error, msgspec.DecodeError) as error:
        raise _damage(str(error)) from None


def _read(names: Sequence[str], archive: ZipFile, folder: str, paths: StoredPaths) -> Album:
    parts = [archive.getinfo(f"{folder}/{part}") for part in (_RECORD, _DESCRIPTIONS, _THUMBNAILS)]
    record_part, descriptions_part, thumbnails_part = parts
    _expect(record_part.file_size <= _MOST_RECORD_BYTES, "their list is too long")
    record = msgspec.json.decode(archive.read(record_part), type=AlbumRecord)
    model = PictureModel(record.model)
    shape = len(names), DESCRIPTION_LENGTHS[model]
    _expect(len(record.sizes) == len(names), "they do not fit the table's cells")
    fits = descriptions_part.file_size == _FLOAT.itemsize * shape[0] * shape[1]
    _expect(fits, "their descriptions do not fit")
    _expect(thumbnails_part.file_size == sum(record.sizes), "their thumbnails do not fit")
    descriptions = np.frombuffer(archive.read(descriptions_part), _FLOAT).reshape(shape)
    _expect(np.isfinite(descriptions).all(), "a description is not made of numbers")
    fileless = set(record.fileless)
    pictures = {}
    with archive.open(thumbnails_part) as file:
        for at, (name, size) in enumerate(zip(names, record.sizes, strict=True)):
            checkpoint()
            thumbnail = file.read(size)
            _expect(is_thumbnail(thumbnail), "a thumbnail is no small picture")
            original = thumbnail if at in fileless else None
            pictures[name] = DescribedPicture(descriptions[at], thumbnail, original)
    home = PictureHome(paths.path_of(record.source), record.within, paths.path_of(record.folder))
    return Album(model, pictures, record.skipped, home)


def _damage(cause: str) -> InputError:
    return InputError(f"The project's pictures are damaged: {cause}.")


def _expect(condition: object, cause: str) -> None:
    if not condition:
        raise _damage(cause)
