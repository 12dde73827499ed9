"""Turns a file's bytes into the picture that a viewer would show."""

import warnings
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from knn_desktop.util.errors import InputError

MAX_PIXELS = 80_000_000
MAX_PICTURE_BYTES = 200_000_000
THUMBNAIL_SIDE = 128

# Pillow can read more, but some of those formats start other programs.
_FORMATS = "PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM"
_LEAST_SIDE = 256  # A large JPEG is decoded at a fraction of its size, but at no less than this.
_LOSSLESS_UP_TO = 64  # pixels a side
_WHITE_16 = 65_535

# Its limit is above ours, which gives a plain message.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class UnusablePicture(InputError):
    """The message says what is wrong with a picture, and reads on from its name."""


def decode(data: bytes) -> Image.Image:
    """Return the picture upright, in 8-bit colour, and on white wherever it is transparent."""
    too_large = UnusablePicture(f"has more than the limit of {MAX_PIXELS:,} pixels")
    try:
        picture = Image.open(BytesIO(data), formats=_FORMATS)
        if picture.width * picture.height <= MAX_PIXELS:
            picture.draft(None, (_LEAST_SIDE, _LEAST_SIDE))
            return _on_white(_in_8_bits(ImageOps.exif_transpose(picture)))
    except Image.DecompressionBombError:
        raise too_large from None
    except Exception as error:  # Each decoder has errors of its own for a broken file.
        raise UnusablePicture("is damaged, or is no kind of picture that can be read") from error
    raise too_large


def thumbnail_of(picture: Image.Image) -> bytes:
    """Return a small copy as a PNG or JPEG file, without the original's metadata."""
    small = picture.copy()
    small.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    small.info = {}
    file = BytesIO()
    small.save(file, "PNG" if max(small.size) <= _LOSSLESS_UP_TO else "JPEG", quality=80)
    return file.getvalue()


def is_thumbnail(data: bytes) -> bool:
    """Tell by its header whether a file could have come from `thumbnail_of`."""
    try:
        return max(Image.open(BytesIO(data), formats=("PNG", "JPEG")).size) <= THUMBNAIL_SIDE
    except Exception:  # Each decoder has errors of its own for a broken file.
        return False


def _in_8_bits(picture: Image.Image) -> Image.Image:
    """Scale deep greys down. Pillow's own conversion would turn nearly all of them white."""
    if not picture.mode.startswith(("I", "F")):
        return picture
    greys = np.nan_to_num(np.asarray(picture, np.float32))
    white = _WHITE_16 if picture.mode != "F" else max(1, greys.max())
    if (transparent := picture.info.get("transparency")) is not None:
        greys[greys == transparent] = white
    return Image.fromarray(np.rint(greys * (255 / white)).clip(0, 255).astype(np.uint8))


def _on_white(picture: Image.Image) -> Image.Image:
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    white = Image.new("RGBA", picture.size, "white")
    return Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB")
