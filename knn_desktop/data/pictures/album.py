"""What is kept of some pictures: a description and a thumbnail of each, and nothing else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from knn_desktop.data.options import PictureModel
from knn_desktop.data.pictures.decoding import UnusablePicture, decode, thumbnail_of
from knn_desktop.data.pictures.model_files import photo_model
from knn_desktop.data.pictures.simple import describe_simply
from knn_desktop.data.pictures.stores import PictureStore
from knn_desktop.util.errors import InputError
from knn_desktop.util.parallel import in_parallel

MAX_PICTURES = 50_000

Describe = Callable[[Image.Image], NDArray[np.float32]]


@dataclass(frozen=True, eq=False)
class Picture:
    description: NDArray[np.float32]
    thumbnail: bytes  # a PNG or JPEG file


@dataclass(frozen=True, eq=False)
class Album:
    model: PictureModel
    pictures: Mapping[str, Picture]  # by name
    skipped: Mapping[str, str]  # from a name to what is wrong, in words that read on from it


def describer(model: PictureModel, model_folder: Path | None = None) -> Describe:
    """Return the function that describes a picture. Its model must be on this computer."""
    return describe_simply if model is PictureModel.SIMPLE else photo_model(model_folder).describe


def picture_from(data: bytes, describe: Describe) -> Picture:
    """Describe one file's picture, or raise UnusablePicture."""
    decoded = decode(data)
    return Picture(describe(decoded), thumbnail_of(decoded))


def read_album(
    store: PictureStore, names: Sequence[str], model: PictureModel, model_folder: Path | None = None
) -> Album:
    """Describe the named pictures, and list those that cannot be used."""
    if len(names) > MAX_PICTURES:
        raise InputError(f"There are more pictures than the limit of {MAX_PICTURES:,}.")
    describe = describer(model, model_folder)

    def read(name: str) -> Picture | str:
        try:
            return picture_from(store.read(name), describe)
        except UnusablePicture as problem:
            return str(problem)

    found = dict(zip(names, in_parallel(read, names), strict=True))
    return Album(
        model,
        pictures={name: one for name, one in found.items() if isinstance(one, Picture)},
        skipped={name: one for name, one in found.items() if isinstance(one, str)},
    )
