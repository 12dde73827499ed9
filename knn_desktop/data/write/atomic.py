"""A file is written so that a failure at any moment leaves the old one whole."""

import errno
import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from knn_desktop.util.errors import InputError

_TEMPORARY = re.compile(r"\..{1,40}\.[0-9a-f]{8}\.(knn-)?tmp", re.DOTALL)
_DAY_SECONDS = 86_400


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file to write, which takes the place of `path` only once it is complete."""
    try:
        if path.exists() and not path.is_file():  # a folder fails here; a pipe cannot be replaced
            with path.open("wb") as file:
                yield file
        else:
            with _beside(Path(os.path.realpath(path))) as file:
                yield file
    except OSError as error:
        cause = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror
        raise InputError(f"Cannot write {path}: {cause or error}.") from None


@contextmanager
def _beside(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    _remove_abandoned(path)
    temporary = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.knn-tmp")
    try:
        with temporary.open("xb") as file:
            with suppress(OSError):  # some network disks have no locks
                _lock(file)
            with suppress(OSError):  # there is no old file, or the disk has no permissions
                shutil.copymode(path, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _remove_abandoned(path: Path) -> None:
    """Delete the temporary files that killed saves left in this folder."""
    with suppress(OSError), os.scandir(path.parent) as entries:
        for entry in entries:
            match = _TEMPORARY.fullmatch(entry.name)
            is_of_path = entry.name.startswith(f".{path.name[:40]}.")
            # Release 1.0.0 ended them in .tmp, as other programs do, so the name has to match too.
            if match and (match[1] or is_of_path):
                with suppress(OSError):
                    _remove_if_abandoned(entry, is_of_path)


def _remove_if_abandoned(entry: os.DirEntry[str], is_of_path: bool) -> None:
    if not entry.is_file(follow_symlinks=False):
        return
    age = time.time() - entry.stat().st_mtime
    # A live save is unlocked for an instant before its rename; another file's must not fail then.
    if age < 60 and not is_of_path:
        return
    if age < _DAY_SECONDS:
        with Path(entry).open("rb") as file:
            _lock(file)
    Path(entry).unlink()


def _lock(file: BinaryIO) -> None:
    """Raise OSError if a live save holds the file. Windows never deletes an open file anyway."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
