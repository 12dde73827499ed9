"""The one source of small pictures, for the window and the reports. Each is a PNG or JPEG file."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image

from knn_desktop.app.analysis.pictures.fields import thumbnail_of_value
from knn_desktop.app.analysis.pictures.pixels import PixelSquare
from knn_desktop.app.state.document import Query
from knn_desktop.data.table.column import Column
from knn_desktop.util.arrays import Floats

_LEAST_SIDE = 112  # A square of pixels is enlarged to this, so that no viewer blurs it.
_ROWS_KEPT = 2_000


class Thumbnails(ABC):
    @property
    @abstractmethod
    def features(self) -> frozenset[str]:
        """Return the names of the features that the picture shows."""

    @abstractmethod
    def of_row(self, row: int) -> bytes | None:
        """Return a row's picture, or None if it has none."""

    @abstractmethod
    def of_case(self, query: Query, vector: Floats) -> bytes | None:
        """Return a query's picture, or None if it has none. `vector` is the query, encoded."""


@dataclass(frozen=True)
class ColumnThumbnails(Thumbnails):
    column: Column
    place: int  # in a vector

    @property
    def features(self) -> frozenset[str]:
        return frozenset([self.column.name])

    def of_row(self, row: int) -> bytes | None:
        return self.column.thumbnail(row)

    def of_case(self, query: Query, vector: Floats) -> bytes | None:
        return thumbnail_of_value(self.column, vector[self.place])


class PixelThumbnails(Thumbnails):
    def __init__(self, square: PixelSquare, positions: Mapping[str, int]) -> None:
        self.square = square
        self._features = frozenset(square.names).intersection(positions)
        self.places = np.array([positions.get(name, -1) for name in square.names])  # in a vector
        self._of_row = lru_cache(_ROWS_KEPT)(self._draw_row)

    @property
    def features(self) -> frozenset[str]:
        return self._features

    def of_row(self, row: int) -> bytes | None:
        return self._of_row(row)

    def of_case(self, query: Query, vector: Floats) -> bytes | None:
        values = self.values_in(vector)
        if query.row is not None:  # It also has the pixels that are no features.
            values = np.where(self.places < 0, self.square.values(np.array([query.row]))[0], values)
        return self._draw(values)

    def values_in(self, vector: Floats) -> Floats:
        """Return each pixel's entry in a vector of the features, or NaN if it is no feature."""
        return np.asarray(np.append(vector, np.nan)[self.places])

    def _draw_row(self, row: int) -> bytes | None:
        return self._draw(self.square.values(np.array([row]))[0])

    def _draw(self, values: Floats) -> bytes | None:
        if np.isnan(values).all():
            return None
        return enlarged_png(255 * (1 - self.square.shades(values)).reshape(self.square.side, -1))


def enlarged_png(pixels: Floats) -> bytes:
    """Return greys (side, side) or colours (side, side, 3), from 0 to 255, as a crisp picture."""
    side = len(pixels) * -(-_LEAST_SIDE // len(pixels))
    picture = Image.fromarray(np.rint(pixels).astype(np.uint8))
    file = BytesIO()
    picture.resize((side, side), Image.Resampling.NEAREST).save(file, "PNG", compress_level=1)
    return file.getvalue()
