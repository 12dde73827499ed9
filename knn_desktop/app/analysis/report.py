"""The self-contained HTML report. Its pictures are handed in, since drawing them takes Qt."""

import base64
import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from knn_desktop import __version__
from knn_desktop.app.analysis import wording
from knn_desktop.app.analysis.advice import Advice, advise
from knn_desktop.app.analysis.answer import answer, title_of
from knn_desktop.app.analysis.measuring import (
    OPTIMISTIC,
    Measurement,
    Screening,
    describe_plan,
    measure_model,
    tune_k,
)
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.reasons import UNFAMILIAR, Context, context_of, parts_of
from knn_desktop.app.analysis.summary import class_counts, column_rows, summary_of
from knn_desktop.app.state.document import Document
from knn_desktop.app.state.samples import RESOURCES
from knn_desktop.app.state.view import View
from knn_desktop.core.evaluate.tuning import KCurve
from knn_desktop.data.write.atomic import replacing
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import Progress, portion
from knn_desktop.util.text import counted


@dataclass(frozen=True, eq=False)
class Findings:
    document: Document
    model: Model
    balanced: bool
    advice: tuple[Advice, ...]
    queries: list[Context]
    measured: Measurement | None = None
    screening: Screening | None = None
    curve: KCurve | None = None
    problem: str = ""  # why the model could not be measured


def gather(document: Document, model: Model, view: View, progress: Progress) -> Findings:
    balanced = view.balanced
    early = portion(progress, 0, 0.1)
    queries = [context_of(answer(model, query, early), early) for query in document.queries]
    known = document, model, balanced, advise(model, early), queries
    try:
        measured = measure_model(model, document.plan, portion(progress, 0.1, 0.5))
        curve = tune_k(model, document.plan, balanced, None, portion(progress, 0.5, 1))
    except InputError as error:
        return Findings(*known, problem=str(error))
    return Findings(*known, measured, measured.screening(view.positive), curve)


def write_report(path: Path, findings: Findings, pictures: Mapping[str, bytes]) -> None:
    import jinja2

    loader = jinja2.FileSystemLoader(RESOURCES / "templates")
    pages = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    pages.filters.update(percent=wording.percent, measure=wording.measure, counted=counted)
    table = findings.document.table
    page = pages.get_template("report.html").render(
        **vars(findings),
        table=table,
        summary=summary_of(table),
        classes=class_counts(table),
        columns=column_rows(table),
        settings=wording.describe_settings(
            findings.model.fixed_settings, findings.model.idle_settings
        ),
        plan=describe_plan(findings.document.plan),
        pictures={name: base64.b64encode(png).decode() for name, png in pictures.items()},
        title_of=title_of,
        parts_of=parts_of,
        unfamiliar=UNFAMILIAR,
        optimistic=OPTIMISTIC,
        version=__version__,
        today=datetime.date.today(),
    )
    with replacing(path) as file:
        file.write(page.encode())
