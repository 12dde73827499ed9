"""The folders and zip files that pictures are read from. No name leads outside its store."""

import os
import posixpath
import re
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PurePath, PurePosixPath
from typing import Protocol

from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.pictures.decoding import MAX_PICTURE_BYTES, UnusablePicture
from knn_desktop.util.progress import checkpoint

SUFFIXES = frozenset(
    [
        ".png",
        ".jpg",
        ".jpeg",
        ".jfif",
        ".gif",
        ".bmp",
        ".tif",
        ".tiff",
        ".webp",
        ".avif",
        ".pgm",
        ".ppm",
        ".pbm",
        ".heic",
        ".heif",
    ]
)
"""Files with these endings are pictures. HEIC cannot be read, but is then listed as skipped."""

NOT_FOUND = "was not found"
OUTSIDE = "lies outside the folder"
ON_A_NETWORK = "is on a network, and pictures are never fetched"

_NETWORK_PATH = re.compile(r"[a-z][a-z0-9+.-]+://|[/\\]{2}", re.IGNORECASE)
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_IS_UTF_8 = 0x800  # a flag of a zip file's member


class PictureStore(Protocol):
    def names(self) -> Iterator[str]:
        """Yield the path of each picture within the store, with slashes between its parts."""

    def read(self, name: str) -> bytes:
        """Return one file's bytes, or raise UnusablePicture."""


def is_picture_name(name: str) -> bool:
    """Tell whether a path ends as a picture's does, and is none of a system's hidden files."""
    path = PurePosixPath(name.replace("\\", "/"))
    return path.suffix.lower() in SUFFIXES and not any(map(_is_hidden, path.parts))


def is_on_network(name: str) -> bool:
    return bool(_NETWORK_PATH.match(name))


def shown_name(name: str) -> str:
    """Return a file's name as a cell would spell it. A byte that is no character becomes %XX."""
    return plain_label(_UNDECODED_BYTE.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:X}", name))


def read_file(path: str) -> bytes:
    """Return the bytes of a file that the user has named, or raise UnusablePicture."""
    with _opening(path):
        return _bytes_of(Path(path))


class FolderStore:
    def __init__(self, folder: Path, start: Path | None = None) -> None:
        """Paths lead from `start`, or else from the folder itself."""
        self._folder = folder.resolve()
        self._start = (start or folder).resolve()
        self._entries = cache(_entries_of)

    def names(self) -> Iterator[str]:
        for parent, folders, files in os.walk(self._folder):  # It follows no link to a folder.
            checkpoint()
            folders[:] = [folder for folder in folders if not _is_hidden(folder)]
            within = Path(parent).relative_to(self._folder)
            paths = (within / file for file in files if is_picture_name(file))
            yield from (shown_name(path.as_posix()) for path in paths)

    def read(self, name: str) -> bytes:
        with _opening(name):
            file = self._start
            for part in PurePath(name.replace("\\", "/")).parts:
                is_respelled = not part.isascii() or "%" in part or " " in part
                file /= self._entries(file).get(part, part) if is_respelled else part
            file = file.resolve()
            if not file.is_relative_to(self._folder):
                raise UnusablePicture(OUTSIDE)
            return _bytes_of(file)


def _entries_of(folder: Path) -> dict[str, str]:
    """Return the names in a folder, by the way that they are shown."""
    return {shown_name(one.name): one.name for one in folder.glob("*")}


@contextmanager
def _opening(name: str) -> Iterator[None]:
    # This comes first, since on Windows even looking for such a file contacts its server.
    if is_on_network(name):
        raise UnusablePicture(ON_A_NETWORK)
    try:
        yield
    except UnusablePicture:
        raise
    except (OSError, RuntimeError, ValueError) as error:  # A loop of links, or a NUL in a name.
        raise UnusablePicture("could not be opened") from error


def _bytes_of(file: Path) -> bytes:
    if not file.is_file():
        raise UnusablePicture(NOT_FOUND)
    check_size(file.stat().st_size)
    return file.read_bytes()


class ZipStore:
    """It reads from an archive that its caller keeps open. Paths lead from the folder `start`."""

    def __init__(self, archive: zipfile.ZipFile, start: str = "") -> None:
        self._archive = archive
        self._start = start
        self._members = {member_name(one): one for one in archive.infolist()}

    def names(self) -> Iterator[str]:
        return (name for name, one in self._members.items() if _is_picture_member(one))

    def read(self, name: str) -> bytes:
        if is_on_network(name):
            raise UnusablePicture(ON_A_NETWORK)
        path = posixpath.join(self._start, name.replace("\\", "/"))
        member = self._members.get(posixpath.normpath(path))
        if member is None:
            raise UnusablePicture(NOT_FOUND)
        if stat.S_ISLNK(member.external_attr >> 16):
            raise UnusablePicture("is a link")
        if member.flag_bits & 1:
            raise UnusablePicture("needs a password")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python cannot unpack the other methods a bounded piece at a time.
            raise UnusablePicture("is packed by a method other than Deflate, so unpack it first")
        check_size(member.file_size)
        try:
            with self._archive.open(member) as file:
                return file.read(member.file_size + 1)
        except Exception as error:  # Each way of packing has errors of its own.
            raise UnusablePicture("is damaged in the zip file") from error


def member_name(member: zipfile.ZipInfo) -> str:
    """Return a member's path as it is shown. macOS writes it in UTF-8 without saying so."""
    name = member.filename
    if not member.flag_bits & _IS_UTF_8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return posixpath.normpath(shown_name(name).replace("\\", "/")).lstrip("/")


def _is_picture_member(member: zipfile.ZipInfo) -> bool:
    return not member.is_dir() and is_picture_name(member.filename)


def _is_hidden(part: str) -> bool:
    return part == "__MACOSX" or (part.startswith(".") and part != "..")


def check_size(size: int) -> None:
    if size > MAX_PICTURE_BYTES:
        raise UnusablePicture(f"is larger than the limit of {MAX_PICTURE_BYTES // 10**6} MB")
