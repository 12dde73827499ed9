"""Where the weights of the model for photographs come from.

This is the only module that uses a network, and it does so only in `download`.
"""

import hashlib
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from knn_desktop.data.pictures.photos import PhotoModel
from knn_desktop.util.errors import Cancelled, InputError
from knn_desktop.util.progress import report

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE_NAME = "model.safetensors"
SIZE = 88_249_960
FOLDER_VARIABLE = "KNN_PICTURE_MODEL_FOLDER"
SOURCE = f"{REPOSITORY} ({SIZE / 1e6:.0f} MB, Apache-2.0) from huggingface.co"

_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"


class ModelMissing(InputError):
    """The model for photographs is not on this computer, or could not be fetched."""


class NotDownloaded(ModelMissing):
    """The model has not been downloaded, and no folder was named for it."""


def holds_model(folder: Path) -> bool:
    return os.access(folder / FILE_NAME, os.R_OK)


def local_file(folder: Path | None = None) -> Path | None:
    """Return the weights' file in the user's folder, or else in the downloads, if it is there."""
    from huggingface_hub import try_to_load_from_cache

    if chosen := folder or os.environ.get(FOLDER_VARIABLE):
        file = Path(chosen) / FILE_NAME
        if not file.is_file():
            raise ModelMissing(f"{chosen} has no {FILE_NAME}, the weights of {REPOSITORY}.")
        return file
    cached = try_to_load_from_cache(REPOSITORY, FILE_NAME, revision=REVISION)
    return Path(cached) if isinstance(cached, str) else None


def download() -> None:
    """Fetch the weights. Only a user's own request for the model may lead here."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Progress(tqdm):
        received = 0.0

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.received += n or 0
            report(min(1, self.received / SIZE))

    try:
        hf_hub_download(REPOSITORY, FILE_NAME, revision=REVISION, token=False, tqdm_class=Progress)
    except Cancelled:
        raise
    except Exception as error:  # The hub, its HTTP client and the disk each have their own.
        raise ModelMissing(
            f"The model for photographs, {SOURCE}, could not be downloaded. Check the connection, "
            f"or choose a folder that holds its {FILE_NAME}. The simple description needs neither."
        ) from error


def download_if_absent(folder: Path | None = None) -> None:
    if local_file(folder) is None:
        download()


def photo_model(folder: Path | None = None) -> PhotoModel:
    """Return the model from this computer. Nothing is downloaded."""
    file = local_file(folder)
    if file is None:
        raise NotDownloaded(
            f"These pictures are compared by the model for photographs, {SOURCE}, which is not on "
            "this computer. Download it (--picture-model photos), or choose a folder that holds it "
            "(--picture-model-folder DIR)."
        )
    return _loaded(file)


@lru_cache(maxsize=1)
def _loaded(file: Path) -> PhotoModel:
    from safetensors.numpy import load

    data = file.read_bytes() if file.stat().st_size == SIZE else b""
    # Other weights would describe a new picture in a way that the stored ones do not share.
    if hashlib.sha256(data).hexdigest() != _SHA256:
        raise ModelMissing(f"{file} is not revision {REVISION[:7]} of {REPOSITORY}, or is damaged.")
    return PhotoModel(load(data))
