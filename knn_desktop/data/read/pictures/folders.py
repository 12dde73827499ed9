"""A folder or a zip file of pictures becomes a table with a row for each."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from knn_desktop.data.notes import Note
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.labels import index_labels
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.pictures.album import MAX_PICTURES, Album, read_album
from knn_desktop.data.pictures.coding import reasons, skipped_note
from knn_desktop.data.pictures.folder_classes import classes_of
from knn_desktop.data.pictures.home import PictureHome
from knn_desktop.data.pictures.stores import ZipStore, member_name, shown_name
from knn_desktop.data.read.formats import packed
from knn_desktop.data.read.formats.typed.unread import folder_problem
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError

PICTURE_COLUMN = "picture"
CLASS_COLUMN = "class"

_BESIDE_PICTURES = ".txt", ".json"  # Several such files are notes on the pictures, not tables.


def home_of(path: Path, table_suffixes: Collection[str]) -> tuple[PictureHome, bool]:
    """Return where a source's pictures would lie, and whether it is pictures without a table."""
    source = path.absolute()
    try:
        if path.is_dir():
            return PictureHome(source), True
        if path.is_file():  # A pipe can be read only once.
            with ZipFile(path) as archive:
                if not packed.is_document(archive) and any(ZipStore(archive).names()):
                    tables = map(member_name, packed.tables_in(archive, table_suffixes))
                    return _home_in_zip(source, [PurePosixPath(name) for name in tables])
    except (OSError, BadZipFile, NotImplementedError, ValueError):
        pass  # It is no zip file, or the reader of tables will say what is wrong with it.
    return PictureHome(source), False


def _home_in_zip(source: Path, tables: Sequence[PurePosixPath]) -> tuple[PictureHome, bool]:
    if len(tables) == 1:
        return PictureHome(source, tables[0].parent.as_posix()), False
    return PictureHome(source, ""), all(one.suffix.lower() in _BESIDE_PICTURES for one in tables)


def read_pictures(like: Album, options: ReadOptions, *, describes: bool = True) -> Table:
    """Read all the pictures in the home of `like`. Without `describes`, only name them."""
    source = like.home.source
    assert source is not None
    name = shown_name(source.resolve().name if source.name in ("", "..") else source.name)
    with replace(like.home, folder=None).opened() as store:
        names = sorted(set(islice(store.names(), MAX_PICTURES + 1)))
        if not names:
            raise InputError(folder_problem(source))
        if len(names) > MAX_PICTURES:
            raise InputError(f"{name} has more pictures than the limit of {MAX_PICTURES:,}.")
        album = read_album(store, names if describes else [], like.model, like.model_folder)
    classes = dict(zip(names, classes_of(names), strict=True))
    usable = [one for one in names if one not in album.skipped]
    if not usable:
        raise InputError(f"{name} has no picture that can be used. {reasons(album.skipped)}")
    pictures = _column(PICTURE_COLUMN, ColumnKind.TEXT, usable)
    if describes:
        described = replace(like, pictures=album.pictures, skipped=album.skipped)
        pictures = replace(pictures, album=described)
        pictures = pictures.as_kind(ColumnKind.PICTURE)
    notes = [skipped_note(album.skipped)] if album.skipped else []
    labels = _column(CLASS_COLUMN, ColumnKind.CATEGORY, [classes[one] for one in usable])
    if problem := labels.class_problem():
        notes.append(Note(problem, warning=True))
    if problem or not labels.levels:  # It stays, so that the user can label the pictures.
        labels = replace(labels, role=Role.IGNORED, reason="too many" if problem else "empty")
    else:
        labels = replace(labels, role=Role.TARGET, is_declared_target=True)
    return Table(name, (pictures, labels), options, ReadOptions(header=True), (), tuple(notes))


def _column(name: str, kind: ColumnKind, texts: Sequence[str]) -> Column:
    return Column.of_values(name, TypedValues(kind, *index_labels(texts)))
