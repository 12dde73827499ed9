"""The folders and zip files that pictures are read from. No name leads outside its store."""

import os
import re
import stat
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Protocol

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

_ON_A_NETWORK = re.compile(r"[a-z][a-z0-9+.-]+://|[/\\]{2}", re.IGNORECASE)


class PictureStore(Protocol):
    def names(self) -> Iterator[str]:
        """Yield the path of each picture within the store, with slashes between its parts."""

    def read(self, name: str) -> bytes:
        """Return one file's bytes, or raise UnusablePicture."""


def is_picture_name(name: str) -> bool:
    """Tell whether a path ends as a picture's does, and is none of a system's hidden files."""
    path = PurePosixPath(name.replace("\\", "/"))
    return path.suffix.lower() in SUFFIXES and not any(map(_is_hidden, path.parts))


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()

    def names(self) -> Iterator[str]:
        for parent, folders, files in os.walk(self._folder):  # It follows no link to a folder.
            checkpoint()
            folders[:] = [folder for folder in folders if not _is_hidden(folder)]
            within = Path(parent).relative_to(self._folder)
            yield from ((within / file).as_posix() for file in files if is_picture_name(file))

    def read(self, name: str) -> bytes:
        # This comes first, since on Windows even looking for such a file contacts its server.
        if _ON_A_NETWORK.match(name):
            raise UnusablePicture("is on a network, and pictures are never fetched")
        try:
            file = (self._folder / name.replace("\\", "/")).resolve()
            if not file.is_relative_to(self._folder):
                raise UnusablePicture("lies outside the folder")
            if not file.is_file():
                raise UnusablePicture("was not found")
            _check_size(file.stat().st_size)
            return file.read_bytes()
        except UnusablePicture:
            raise
        except (OSError, RuntimeError, ValueError) as error:  # A loop of links, or a NUL in a name.
            raise UnusablePicture("could not be opened") from error


class ZipStore:
    """It reads from an archive that its caller keeps open."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {one.filename.replace("\\", "/"): one for one in archive.infolist()}

    def names(self) -> Iterator[str]:
        return (name for name, one in self._members.items() if _is_picture_member(one))

    def read(self, name: str) -> bytes:
        member = self._members.get(name.replace("\\", "/").removeprefix("./"))
        if member is None:
            raise UnusablePicture("was not found")
        if stat.S_ISLNK(member.external_attr >> 16):
            raise UnusablePicture("is a link")
        if member.flag_bits & 1:
            raise UnusablePicture("needs a password")
        _check_size(member.file_size)
        try:
            with self._archive.open(member) as file:
                return file.read(member.file_size + 1)
        except Exception as error:  # Each way of packing has errors of its own.
            raise UnusablePicture("is damaged in the zip file") from error


def _is_picture_member(member: zipfile.ZipInfo) -> bool:
    return not member.is_dir() and is_picture_name(member.filename)


def _is_hidden(part: str) -> bool:
    return part == "__MACOSX" or (part.startswith(".") and part != "..")


def _check_size(size: int) -> None:
    if size > MAX_PICTURE_BYTES:
        raise UnusablePicture(f"is larger than the limit of {MAX_PICTURE_BYTES // 10**6} MB")
