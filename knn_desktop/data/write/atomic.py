"""A file is written so that a failure at any moment leaves the old one whole.

It is also no more open to other users than the files that it was made from, from its first byte.
"""

import errno
import os
import re
import secrets
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial, reduce
from operator import and_
from pathlib import Path
from typing import BinaryIO

from knn_desktop.util.errors import InputError

_TEMPORARY = re.compile(r"\..{1,40}\.[0-9a-f]{8}\.(knn-)?tmp", re.DOTALL)
_DAY_SECONDS = 86_400
_PRIVATE = 0o600
_OPEN = 0o666

_sources: ContextVar[tuple[Path, ...]] = ContextVar("sources", default=())


class FileInUse(InputError):
    """A file cannot be replaced while another program has it open, as happens on Windows."""


@contextmanager
def no_more_open_than(*sources: Path | None) -> Iterator[None]:
    """Name the files from which the outputs of the enclosed work are made."""
    token = _sources.set((*_sources.get(), *filter(None, sources)))
    try:
        yield
    finally:
        _sources.reset(token)


def make_private(path: Path) -> None:
    """Close a file or a folder to all other users."""
    with suppress(OSError):  # It has gone meanwhile, or the disk has no permissions.
        path.chmod(path.stat().st_mode & stat.S_IRWXU)


def make_private_folder(folder: Path) -> None:
    """Create a folder if need be, and close it and all that it holds to other users."""
    folder.mkdir(stat.S_IRWXU, parents=True, exist_ok=True)
    make_private(folder)
    for path in folder.rglob("*"):
        if not path.is_symlink():
            make_private(path)


@contextmanager
def replacing(path: Path, *, is_private: bool = False) -> Iterator[BinaryIO]:
    """Open a file to write, which takes the place of `path` only once it is complete."""
    try:
        if path.exists() and not path.is_file():  # a folder fails here; a pipe cannot be replaced
            with path.open("wb") as file:
                yield file
        else:
            with _beside(Path(os.path.realpath(path)), is_private) as file:
                yield file
    except OSError as error:
        cause = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror
        raise InputError(f"Cannot write {path}: {cause or error}.") from None


@contextmanager
def _beside(path: Path, is_private: bool) -> Iterator[BinaryIO]:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    _remove_abandoned(path)
    temporary = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.knn-tmp")
    mode = _PRIVATE if is_private else _mode_for(path)
    try:
        with open(temporary, "xb", opener=partial(os.open, mode=mode)) as file:
            with suppress(OSError):  # some network disks have no locks
                _lock(file)
            if path.exists():  # The umask narrows only a new file.
                with suppress(OSError):  # some disks have no permissions
                    temporary.chmod(mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _take_place(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def _take_place(temporary: Path, path: Path) -> None:
    try:
        temporary.replace(path)
    except OSError as error:
        # Both the folder and the file may be written, so a refusal hardly has another cause.
        if error.errno not in (errno.EACCES, errno.EBUSY):
            raise
        raise FileInUse(
            f"Cannot replace {path}: it is probably open in another program."
            " Close it there, or use another name."
        ) from None


def _mode_for(path: Path) -> int:
    """Return the permissions for a file: only those that every one of its sources grants.

    A file that exists keeps its own, except for users who cannot read a source.
    """
    granted = _granted(_group_in(path.parent))
    if not path.exists():
        return granted
    kept = stat.S_IRWXU
    kept |= stat.S_IRWXG if granted & stat.S_IRGRP else 0
    kept |= stat.S_IRWXO if granted & stat.S_IROTH else 0
    return path.stat().st_mode & kept


def _granted(group: int) -> int:
    """Return what the sources let others do with a file of this group."""
    modes = []
    for source in _sources.get():
        with suppress(OSError):
            status = source.stat()
            mode = status.st_mode
            if status.st_gid != group:  # The two groups say nothing of each other's members.
                shared = mode & (mode >> 3) & stat.S_IRWXO
                mode = shared << 3 | shared
            modes.append(mode)
    if _sources.get() and not modes:  # They have gone, so nothing says who may see their data.
        return _PRIVATE
    return reduce(and_, modes, _OPEN) | _PRIVATE


def _group_in(folder: Path) -> int:
    """Return the group to which a new file in this folder will belong."""
    status = folder.stat()
    if sys.platform == "linux" and not status.st_mode & stat.S_ISGID:
        return os.getegid()
    return status.st_gid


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
