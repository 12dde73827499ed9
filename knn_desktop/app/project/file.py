"""The `.knn` project file: a zip of `project.json` and the tables. See docs/project-format.md."""

import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec

from knn_desktop.app.project.album_file import store_albums, store_asked, with_albums, with_asked
from knn_desktop.app.project.map_file import layout_to_store, load_map, store_map
from knn_desktop.app.project.migrations import VERSION, migrate
from knn_desktop.app.project.privacy.paths import StoredPaths
from knn_desktop.app.project.privacy.redaction import redacted
from knn_desktop.app.project.records import from_record, to_record
from knn_desktop.app.project.table_file import load_table, store_table
from knn_desktop.app.project.v3 import MapV3, ProjectV3
from knn_desktop.app.state.document import Document
from knn_desktop.app.state.view import View
from knn_desktop.core.predict.stored import Learned
from knn_desktop.data.write.atomic import no_more_open_than, replacing
from knn_desktop.util.errors import InputError

SUFFIX = ".knn"
FORMAT = "knn-desktop-project"
MAX_JSON_BYTES = 128 * 2**20
_JSON = "project.json"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.DecodeError,
    EOFError,
    LookupError,
    TypeError,
    NotImplementedError,  # an unknown compression method
    RuntimeError,  # an encrypted member, or JSON nested too deep
    UnicodeError,
)


class _Header(msgspec.Struct):
    format: str
    version: Annotated[int, msgspec.Meta(ge=1)]


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def write_project(
    path: Path,
    document: Document,
    view: View,
    learned: Learned | None = None,
    *,
    is_private: bool = False,
) -> None:
    """Write the work, without what its edited cells held before.

    `learned` is what the document's model has learned, so that it need not do so again.
    """
    if not document.table.rows:
        raise InputError("The sketch has no points yet, so there is nothing to save.")
    paths = StoredPaths(path, is_private)
    stored, tables = to_record(*redacted(document, view, learned), paths)
    if layout := layout_to_store(document, view):
        stored.map = MapV3(layout.drawn.kept, layout.amended)
    content = {"format": FORMAT, "version": VERSION, **msgspec.to_builtins(stored)}
    with (
        no_more_open_than(*document.sources),
        replacing(path, is_private=is_private) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_JSON, msgspec.json.format(msgspec.json.encode(content)))
        for number, table in enumerate(tables):
            store_table(table, archive, f"tables/{number}")
            store_albums(table, archive, f"tables/{number}", paths)
        store_asked(document.queries, archive, paths)
        if layout:
            store_map(layout, archive)


def read_project(path: Path) -> tuple[Document, View]:
    try:
        with zipfile.ZipFile(path) as archive:
            stored = _read_json(archive, path)
            paths = StoredPaths(path)
            folders = (f"tables/{number}" for number in range(stored.tables))
            tables = [with_albums(load_table(archive, one), archive, one, paths) for one in folders]
            document, view = from_record(stored, tables, paths)
            queries = with_asked(document.queries, stored.queries, archive, paths)
            document = replace(document, queries=queries)
            layout = load_map(archive, stored.map, document) if stored.map else None
        return document, replace(view, layout=layout)
    except _DAMAGE as error:
        raise InputError(f"{path.name} is damaged, or is not a project ({error}).") from error
    except OSError as error:
        raise InputError(f"Cannot open {path.name}: {error.strerror or error}.") from error


def _read_json(archive: zipfile.ZipFile, path: Path) -> ProjectV3:
    if archive.getinfo(_JSON).file_size > MAX_JSON_BYTES:
        raise InputError(f"{path.name} is too large: its settings exceed the limit of 128 MB.")
    text = archive.read(_JSON)
    header = msgspec.json.decode(text, type=_Header)
    if header.format != FORMAT:
        raise InputError(f"{path.name} is not a kNN Desktop project.")
    if header.version > VERSION:
        raise InputError(
            f"{path.name} was saved by a newer kNN Desktop (format {header.version}; this one "
            f"reads up to {VERSION}). Update to open it."
        )
    return migrate(msgspec.json.decode(text), header.version)


def stamp_of(path: Path) -> str:
    """Return a text that changes whenever the file does. It is empty if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"
