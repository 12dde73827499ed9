"""Writing a self-contained HTML page from a template. All text is escaped."""

import base64
import datetime
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from knn_desktop import __version__
from knn_desktop.app.analysis.wording import measure, percent
from knn_desktop.app.state.samples import RESOURCES
from knn_desktop.data.write.atomic import replacing
from knn_desktop.util.text import counted


def page_of(template: str, **values: Any) -> str:
    import jinja2

    loader = jinja2.FileSystemLoader(RESOURCES / "templates")
    pages = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    pages.filters.update(percent=percent, measure=measure, counted=counted, base64=_base64)
    pages.filters.update(as_source=_as_source, fitted=_fitted)
    return pages.get_template(template).render(
        **values, version=__version__, today=datetime.date.today()
    )


def write_page(path: Path, template: str, **values: Any) -> None:
    page = page_of(template, **values)
    with replacing(path) as file:
        file.write(page.encode())


def _as_source(picture: bytes) -> str:
    """Return a PNG or JPEG file as the address of an image that the page itself holds."""
    kind = "png" if picture.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def _fitted(picture: bytes, side: int) -> dict[str, int]:
    """Return the width and height at which a picture fits a square. Qt's pages know no maximum."""
    width, height = Image.open(BytesIO(picture)).size
    scale = side / max(width, height)
    return {"width": max(1, round(width * scale)), "height": max(1, round(height * scale))}


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
