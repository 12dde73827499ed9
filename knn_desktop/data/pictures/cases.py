"""The pictures that cases ask about, and that edits bring into a table."""

from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Self

from knn_desktop.data.options import PictureModel
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.pictures.album import (
    Album,
    DescribedPicture,
    describer,
    free_name,
    picture_from,
)
from knn_desktop.data.pictures.decoding import UnusablePicture
from knn_desktop.data.pictures.stores import check_size, is_on_network, read_file, shown_name
from knn_desktop.util.errors import InputError

UNNAMED = "Pasted picture"


class NamedPicture(str):
    """A picture that is no row's. It reads as its name, so it can stand wherever a level does.

    It equals no plain text, since a row's picture may have the same name.
    """

    picture: DescribedPicture
    model: PictureModel
    path: Path | None  # of its file, if it was given by one

    def __new__(
        cls, name: str, picture: DescribedPicture, model: PictureModel, path: Path | None = None
    ) -> Self:
        named = super().__new__(cls, name)
        named.picture = picture
        named.model = model
        named.path = path
        return named

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NamedPicture) and self._key == other._key

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> tuple[str, bytes]:
        return str(self), self.picture.description.tobytes()


def picture_of_bytes(album: Album, data: bytes, name: str = UNNAMED) -> NamedPicture:
    """Describe the content of a picture's file as the album's pictures were described."""
    describe = describer(album.model, album.model_folder)
    try:
        check_size(len(data))
        picture = picture_from(data, describe)
    except UnusablePicture as problem:
        raise _refusal(name, problem) from None
    return NamedPicture(shown_name(name), replace(picture, original=data), album.model)


def picture_of_file(album: Album, path: str | PathLike[str]) -> NamedPicture:
    """Describe a file that the user has named. Its name is kept, without its folders."""
    try:
        data = read_file(fspath(path))
    except UnusablePicture as problem:
        raise _refusal(fspath(path), problem) from None
    named = picture_of_bytes(album, data, Path(path).name)
    return NamedPicture(named, named.picture, named.model, Path(path).absolute())


def picture_at_home(album: Album, name: str) -> DescribedPicture:
    """Describe the picture that a path leads to, as it would in one of the table's cells."""
    try:
        with album.home.opened() as store:
            data = store.read(name)
        return picture_from(data, describer(album.model, album.model_folder))
    except UnusablePicture as problem:
        raise _refusal(name, problem) from None


def names_a_file(text: str) -> bool:
    """Tell whether a path leads to a file on this computer, from the current folder."""
    try:
        return not is_on_network(text) and Path(text).is_file()
    except OSError:  # The name is too long, or its folder is closed to this user.
        return False


def including(album: Album, text: str) -> tuple[Album, str]:
    """Return an album that has the picture for a cell, and the name that it has there."""
    if isinstance(text, NamedPicture):
        name = free_name(text.strip(), {*album.pictures, *album.skipped})
        picture = replace(text.picture, original=text.picture.original or text.picture.thumbnail)
    elif text in album.pictures:
        return album, text
    else:
        text = text.strip()
        name = plain_label(text)
        try:
            picture = album.pictures.get(name) or picture_at_home(album, name)
        except InputError:
            if not (Path(text).is_absolute() and names_a_file(text)):
                raise
            return including(album, picture_of_file(album, text))
    return replace(album, pictures={**album.pictures, name: picture}), name


def _refusal(name: str, problem: UnusablePicture) -> InputError:
    return InputError(f"“{shown_name(name)}” {problem}.")
