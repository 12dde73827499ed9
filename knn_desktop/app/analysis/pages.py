"""Writing a self-contained HTML page from a template. All text is escaped."""

import base64
import datetime
from pathlib import Path
from typing import Any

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
    return pages.get_template(template).render(
        **values, version=__version__, today=datetime.date.today()
    )


def write_page(path: Path, template: str, **values: Any) -> None:
    page = page_of(template, **values)
    with replacing(path) as file:
        file.write(page.encode())


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
