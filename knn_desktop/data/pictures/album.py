"""What is kept of some pictures: a description and a thumbnail of each, and nothing else."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from knn_desktop.core.contents.pictures import Descriptions
from knn_desktop.data.options import PictureModel
from knn_desktop.data.pictures.decoding import UnusablePicture, decode, thumbnail_of
from knn_desktop.data.pictures.home import PictureHome
from knn_desktop.data.pictures.model_files import photo_model
from knn_desktop.data.pictures.photos import PHOTO_LENGTH
from knn_desktop.data.pictures.simple import SIMPLE_LENGTH, describe_simply
from knn_desktop.data.pictures.stores import PictureStore
from knn_desktop.util.errors import InputError
from knn_desktop.util.parallel import in_parallel

MAX_PICTURES = 50_000
DESCRIPTION_LENGTHS = {PictureModel.SIMPLE: SIMPLE_LENGTH, PictureModel.PHOTOS: PHOTO_LENGTH}

Describe = Callable[[Image.Image], NDArray[np.float32]]


@dataclass(frozen=True, eq=False)
class DescribedPicture:
    description: NDArray[np.float32]
    thumbnail: bytes  # a PNG or JPEG file
    original: bytes | None = None  # what another model describes, if no cell leads to its file


@dataclass(frozen=True, eq=False)
class Album:
    model: PictureModel
    pictures: Mapping[str, DescribedPicture] = field(default_factory=dict)  # by name
    # From a name to what is wrong, in words that read on from it.
    skipped: Mapping[str, str] = field(default_factory=dict)
    home: PictureHome = field(default_factory=PictureHome)
    model_folder: Path | None = None

    def descriptions(self, names: Sequence[str]) -> Descriptions:
        vectors = [self.pictures[name].description for name in names]
        return Descriptions(np.reshape(vectors, (len(names), DESCRIPTION_LENGTHS[self.model])))


def free_name(name: str, taken: Container[str]) -> str:
    """Return the name, or else the first of `cat (2).png`, `cat (3).png`, … that is not taken."""
    suffix = PurePosixPath(name).suffix
    numbered = (f"{name.removesuffix(suffix)} ({number}){suffix}" for number in count(2))
    return name if name not in taken else next(one for one in numbered if one not in taken)


def describer(model: PictureModel, model_folder: Path | None = None) -> Describe:
    """Return the function that describes a picture. Its model must be on this computer."""
    return describe_simply if model is PictureModel.SIMPLE else photo_model(model_folder).describe


def picture_from(data: bytes, describe: Describe) -> DescribedPicture:
    """Describe one file's picture, or raise UnusablePicture."""
    decoded = decode(data)
    return DescribedPicture(describe(decoded), thumbnail_of(decoded))


def read_album(
    store: PictureStore, names: Sequence[str], model: PictureModel, model_folder: Path | None = None
) -> Album:
    """Describe the named pictures, and list those that cannot be used."""
    if len(names) > MAX_PICTURES:
        raise InputError(f"There are more pictures than the limit of {MAX_PICTURES:,}.")
    if not names:
        return Album(model)
    describe = describer(model, model_folder)

    def read(name: str) -> DescribedPicture | str:
        try:
            return picture_from(store.read(name), describe)
        except UnusablePicture as problem:
            return str(problem)

    found = dict(zip(names, in_parallel(read, names), strict=True))
    return Album(
        model,
        pictures={name: one for name, one in found.items() if isinstance(one, DescribedPicture)},
        skipped={name: one for name, one in found.items() if isinstance(one, str)},
    )
