"""Which pixels counted for an answer: as a picture, and as nine parts that words can name."""

from collections.abc import Iterator

import numpy as np

from knn_desktop.app.analysis.pictures.thumbnails import PixelThumbnails, enlarged_png
from knn_desktop.util.arrays import Floats, Ints

FOR_COLOUR = "#2160d6"
AGAINST_COLOUR = "#d9482b"

_PARTS = (
    *("the top left", "the top", "the top right"),
    *("the left", "the middle", "the right"),
    *("the bottom left", "the bottom", "the bottom right"),
)
_EMPTY = 0.05  # a mean shade
_NOTABLE = 1.25  # times as much ink as usual, or as little
_GHOST = 0.22  # how strongly the case's own picture shows through
_STRONGEST = 0.85


def picture_parts(pixels: PixelThumbnails, vector: Floats) -> Iterator[tuple[str, str, Ints]]:
    """Yield each ninth of a query's picture: its name, how it looks, and its features."""
    square = pixels.square
    values = pixels.values_in(vector)
    shades = square.shades(values)
    thirds = ((np.arange(square.side) + 0.5) * 3 / square.side).astype(np.intp)
    parts = (3 * thirds[:, None] + thirds).ravel()
    for part, name in enumerate(_PARTS):
        given = (parts == part) & ~np.isnan(values)
        if given.any():
            shade = float(shades[given].mean())
            usual = float(square.usual_shades[given].mean())
            looks = _inking(shade, usual) if square.is_drawing else _lighting(shade, usual)
            yield name, looks, pixels.places[given]


def _inking(shade: float, usual: float) -> str:
    if shade < _EMPTY:
        return "empty"
    if shade > usual * _NOTABLE:
        return "heavily inked"
    return "lightly inked" if shade < usual / _NOTABLE else "inked"


def _lighting(shade: float, usual: float) -> str:
    if shade > usual * _NOTABLE:
        return "dark"
    return "light" if shade < usual / _NOTABLE else "of the usual shade"


def heat_picture(pixels: PixelThumbnails, vector: Floats, amounts: Floats) -> bytes:
    """Tint a pale copy of a query's picture by each feature's contribution in `amounts` (F,)."""
    own = np.nan_to_num(pixels.values_in(amounts))
    strengths = (_STRONGEST * np.abs(own) / (np.abs(own).max() or 1))[:, None]
    greys = 255 * (1 - _GHOST * pixels.square.shades(pixels.values_in(vector)))[:, None]
    tints = np.where(own[:, None] > 0, _channels(FOR_COLOUR), _channels(AGAINST_COLOUR))
    colours = greys * (1 - strengths) + tints * strengths
    return enlarged_png(colours.reshape(pixels.square.side, -1, 3))


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour.removeprefix("#")))
