"""Where the pictures of a table lie."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from knn_desktop.data.pictures.decoding import UnusablePicture
from knn_desktop.data.pictures.stores import NOT_FOUND, OUTSIDE, FolderStore, PictureStore, ZipStore
from knn_desktop.util.errors import InputError


@dataclass(frozen=True)
class PictureHome:
    """A path leads from the source, and then from the user's folder. It leaves neither."""

    source: Path | None = None  # a folder of pictures, a zip file or a table's file
    within: str | None = None  # for a zip file with pictures, the folder in it where paths start
    folder: Path | None = None  # one more place, which the user has named

    @contextmanager
    def opened(self) -> Iterator[PictureStore]:
        stores: list[PictureStore] = []
        with ExitStack() as stack:
            start = None
            if self.source and self.within is not None:
                stores.append(ZipStore(stack.enter_context(_archive(self.source)), self.within))
            elif self.source:
                start = self.source if self.source.is_dir() else self.source.parent
                stores.append(FolderStore(start))
            if self.folder:
                stores += [FolderStore(self.folder, start), FolderStore(self.folder)]
            yield _FirstThatHas(stores)


def _archive(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}, which held the pictures, is gone or damaged.") from error


class _FirstThatHas:
    def __init__(self, stores: Sequence[PictureStore]) -> None:
        self._stores = stores

    def names(self) -> Iterator[str]:
        return chain.from_iterable(store.names() for store in self._stores)

    def read(self, name: str) -> bytes:
        problems = set()
        for store in self._stores:
            try:
                return store.read(name)
            except UnusablePicture as problem:
                if str(problem) not in (NOT_FOUND, OUTSIDE):
                    raise
                problems.add(str(problem))
        raise UnusablePicture(OUTSIDE if problems == {OUTSIDE} else NOT_FOUND)
