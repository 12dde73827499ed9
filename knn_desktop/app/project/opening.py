"""Opening a file, a sample, pasted text or a DataFrame as a document, with its first view."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.pictures.pixels import find_pixels
from knn_desktop.app.analysis.plot.scene import can_plot_features, first_axes, first_plot
from knn_desktop.app.analysis.start.example import example_row
from knn_desktop.app.analysis.start.likely_targets import has_plain_target
from knn_desktop.app.project.file import is_project, read_project, stamp_of
from knn_desktop.app.project.reloading.fingerprints import fingerprint_of
from knn_desktop.app.state.document import Document, Query
from knn_desktop.app.state.first_model import FirstModel
from knn_desktop.app.state.samples import Sample
from knn_desktop.app.state.tabs import AnswerPage, PlotKind
from knn_desktop.app.state.view import View
from knn_desktop.core.settings import Settings
from knn_desktop.data.options import ReadOptions, Role
from knn_desktop.data.read.frames import read_frame
from knn_desktop.data.read.reading import read_table, read_text
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError

Source = Path | str
"""A source is a file, or pasted text."""


@dataclass(frozen=True)
class Opened:
    """This is a document that has just been opened, with all that a window needs to show it."""

    document: Document
    view: View = field(default_factory=View)
    project: Path | None = None
    model: Model | None = None
    stamp: str = ""  # It identifies the project's file as it was before it was read.
    asks_target: bool = False


def read_source(source: Source | pd.DataFrame, options: ReadOptions) -> Table:
    """Read the table that a file, pasted text or a DataFrame holds."""
    if isinstance(source, pd.DataFrame):
        return read_frame(source, options)
    if isinstance(source, Path):
        return read_table(source, options)
    return read_text(source, "Pasted table", options)


def open_source(source: Source | pd.DataFrame, options: ReadOptions | None = None) -> Opened:
    """Open a project as it was saved, or a table as a new document."""
    options = options or ReadOptions()
    if isinstance(source, Path) and is_project(source):
        if options != ReadOptions():
            raise InputError(
                f"{source.name} is a project, which holds its table already read, "
                "so the reading options do not apply to it."
            )
        stamp = stamp_of(source)
        return Opened(*read_project(source), source.absolute(), stamp=stamp)
    path = source.absolute() if isinstance(source, Path) else None
    fingerprint = fingerprint_of(path)  # It comes first, so that no change can slip in unseen.
    return Opened(Document(read_source(source, options), path, fingerprint=fingerprint))


def introduced(opened: Opened, first_model: FirstModel) -> Opened:
    """Make a new table ask what to predict, or if that is plain, answer one of its rows."""
    table = opened.document.table
    if opened.project:
        return opened
    if has_plain_target(table):
        return ready_to_answer(opened, first_model)
    try:
        document = opened.document.with_table(table.without_target())
    except InputError:  # One more feature would pass the limit.
        return ready_to_answer(opened, first_model)
    asks = len(table.columns) > 1 or table.columns[0].holds_prose  # Texts may be there to label.
    return replace(opened, document=document, asks_target=asks)


def ready_to_answer(opened: Opened, first_model: FirstModel) -> Opened:
    """Choose the model and an example row, unless the user has settings or a query already."""
    document = opened.document
    target = document.table.target
    is_untouched = document.settings == Settings()
    labelled = document.table.rows - target.blanks - len(document.by_model) if target else 0
    if target and is_untouched and first_model.is_learned_for(labelled):
        document = replace(document, settings=Settings(auto=True))
    try:
        model = Model.of(document)
        if not document.queries:
            document = document.with_query(Query(row=example_row(model)))
    except InputError:  # The window will say why.
        return replace(opened, document=document)
    return replace(opened, document=document, model=model)


def with_model(opened: Opened) -> Opened:
    """Build the model and pick the axes. A worker calls this, so that the window need not wait."""
    try:
        model = Model.of(opened.document, opened.model)
    except InputError:  # The window will say why.
        return opened
    view = opened.view
    is_plotted = (view.plot or first_plot(model)) is PlotKind.FEATURES
    if is_plotted and can_plot_features(model) and model.is_learned and not view.axes:
        view = replace(view, axes=first_axes(model))
    return replace(opened, model=model, view=view)


def open_sample(sample: Sample) -> Opened:
    """Open a sample with its own target, settings, query and axes."""
    table = read_table(sample.path)
    table = table.with_target(sample.target, table.column(sample.target).is_quantity)
    for name in sample.ignore:
        table = table.with_role(name, Role.IGNORED)
    pixels = find_pixels(table) if sample.shows_pixels else ()
    document = Document(table, sample.path, sample.settings, pixels=pixels)
    query = Query(sample.query, name=sample.query_name)
    if not sample.query:
        query = Query(row=example_row(Model.of(document)))
    plot = PlotKind.FEATURES if sample.axes else PlotKind.MAP
    page = AnswerPage.DRAW if pixels else AnswerPage.WHY
    return Opened(document.with_query(query), View(sample.axes, plot, answer_page=page))
