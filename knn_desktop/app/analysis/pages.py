"""Writing a self-contained HTML page from a template. All text is escaped."""

import datetime
from pathlib import Path
from typing import Any

from knn_desktop import __version__
from knn_desktop.app.analysis.wording import measure, percent
from knn_desktop.app.state.samples import RESOURCES
from knn_desktop.data.write.atomic import replacing
from knn_desktop.util.text import counted


def write_page(path: Path, template: str, **values: Any) -> None:
    import jinja2

    loader = jinja2.FileSystemLoader(RESOURCES / "templates")
    pages = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    pages.filters.update(percent=percent, measure=measure, counted=counted)
    page = pages.get_template(template).render(
        **values, version=__version__, today=datetime.date.today()
    )
    with replacing(path) as file:
        file.write(page.encode())
