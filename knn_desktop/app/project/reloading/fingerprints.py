"""A fingerprint tells whether a source has changed since it was read."""

import hashlib
import os
from dataclasses import replace
from itertools import islice
from pathlib import Path

from knn_desktop.app.project.reloading.recognition import has_same_rows
from knn_desktop.app.state.document import Document, Fingerprint
from knn_desktop.data.limits import MAX_BYTES
from knn_desktop.data.pictures.album import MAX_PICTURES
from knn_desktop.data.pictures.stores import is_on_network, is_picture_name
from knn_desktop.data.read.reading import read_table
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint, unreported


def fingerprint_of(source: object) -> Fingerprint | None:
    """Return the fingerprint of a file or folder on this computer, or None for anything else."""
    # The network comes first, since on Windows even looking for such a file contacts its server.
    if not isinstance(source, Path) or is_on_network(str(source)):
        return None
    try:
        if source.is_dir():
            return Fingerprint(_folder_digest(source))
        if not source.is_file():  # A pipe can be read only once.
            return None
        status = source.stat()
        if status.st_size > MAX_BYTES:  # It is a zip file of pictures, or will be refused.
            return Fingerprint(f"{status.st_size} bytes")
        with source.open("rb") as file:
            return Fingerprint(hashlib.file_digest(file, "sha256").hexdigest(), status.st_mtime_ns)
    except (OSError, ValueError):
        return None


def _folder_digest(folder: Path) -> str:
    """Digest the names and sizes of the pictures, which are all that is read of a folder."""
    lines = []
    for parent, _, files in islice(os.walk(folder), MAX_PICTURES):
        checkpoint()
        for path in (Path(parent, file) for file in files):
            if is_picture_name(name := path.relative_to(folder).as_posix()):
                lines.append(os.fsencode(f"{name} {path.lstat().st_size}"))
    return hashlib.sha256(b"\0".join(sorted(lines))).hexdigest()


def change_notes(document: Document) -> list[str]:
    """Return a sentence if the source has changed, and none if that cannot be known."""
    source = document.source
    then = document.fingerprint
    if not (source and then and (now := fingerprint_of(source))):
        return []
    if then.digest:
        is_same = now.digest == then.digest
    else:
        is_same = now.modified == then.modified or _holds_the_table(source, document)
    return [] if is_same else [change_text(source)]


def change_text(source: Path) -> str:
    return f"{source.name} has changed since it was read."


def _holds_the_table(source: Path, document: Document) -> bool:
    options = replace(
        document.table.options, picture_model=None, picture_folder=None, picture_model_folder=None
    )
    try:
        with unreported():
            return has_same_rows(document, read_table(source, options))
    except InputError:
        return False
