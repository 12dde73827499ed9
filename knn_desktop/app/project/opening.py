"""From a file, a sample or pasted text to a document and the view to open it in."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scene import first_axes
from knn_desktop.app.project.file import is_project, read_project, stamp_of
from knn_desktop.app.state.document import Document, Query
from knn_desktop.app.state.samples import Sample
from knn_desktop.app.state.view import View
from knn_desktop.data.expressions.shaping import with_steps_like
from knn_desktop.data.options import ReadOptions, Role
from knn_desktop.data.read.reading import read_table, read_text
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError

Source = Path | str
"""A file, or pasted text."""


@dataclass(frozen=True)
class Opened:
    document: Document
    view: View = field(default_factory=View)
    project: Path | None = None
    model: Model | None = None
    stamp: str = ""  # of the project, from before it was read


def read_source(source: Source, options: ReadOptions) -> Table:
    if isinstance(source, Path):
        return read_table(source, options)
    return read_text(source, "Pasted table", options)


def open_source(source: Source, options: ReadOptions | None = None) -> Opened:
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
    return Opened(Document(read_source(source, options), path))


def as_in_window(opened: Opened, prefers_learned: bool) -> Opened:
    """A user's own file, with the window's defaults: prices and counts are numbers."""
    if opened.project:
        return opened
    document, target = opened.document, opened.document.table.target
    if target and target.is_quantity:
        document = document.with_table(document.table.with_target(target.name, is_number=True))
    if target and prefers_learned:
        document = replace(document, settings=replace(document.settings, auto=True))
    return replace(opened, document=document)


def with_model(opened: Opened) -> Opened:
    """Does here, on a worker, what the window would otherwise wait for."""
    try:
        model = Model.of(opened.document)
    except InputError:  # the window will say why
        return opened
    view = opened.view
    if not (view.axes or view.components):
        view = replace(view, axes=first_axes(model))
    return replace(opened, model=model, view=view)


def open_sample(sample: Sample) -> Opened:
    table = read_table(sample.path)
    table = table.with_target(sample.target, table.column(sample.target).is_quantity)
    for name in sample.ignore:
        table = table.with_role(name, Role.IGNORED)
    query = Query(sample.query, name=sample.query_name)
    return Opened(Document(table, sample.path, sample.settings, (query,)), View(sample.axes))


def reopened(document: Document, view: View, table: Table, project: Path | None) -> Opened:
    """The same work on a table that was read again. A row stays a query only if it is unchanged."""

    def is_same(row: int) -> bool:
        old, new = (
            [one.text(row) for one in t.columns if not one.expression] if row < t.rows else None
            for t in (document.table, table)
        )
        return old == new

    queries = tuple(query for query in document.queries if query.row is None or is_same(query.row))
    fresh = Document(
        with_steps_like(table, document.table),
        document.source,
        document.settings,
        queries,
        min(document.active, max(0, len(queries) - 1)),
        document.plan,
        second=document.second,
        pinned=document.pinned,
    )
    return Opened(fresh, replace(view, hover=None, selection=View().selection), project)
