"""Opening a command's inputs, with progress bars and notes on the terminal."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

import typer

from knn_desktop.app.analysis.case.typed_fields import make_query
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.batch import Batch
from knn_desktop.app.controller.files import is_among
from knn_desktop.app.options.applying import answers_for_file, applied, notes_on
from knn_desktop.app.options.pictures import open_requested
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.app.project.opening import Opened
from knn_desktop.app.project.reloading.fingerprints import change_notes
from knn_desktop.app.state.document import Document
from knn_desktop.cli.terminal import progress_bar, skipped_lines, warn
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.second_file.matching import MissingFeatures
from knn_desktop.data.write.atomic import no_more_open_than
from knn_desktop.util.errors import InputError
from knn_desktop.util.options import Pairs
from knn_desktop.util.text import listed

_MANY_CLASSES = 50


def open_input(source: OptionRequest) -> Opened:
    """Open the command's file, and apply its options."""
    assert source.path is not None
    with progress_bar("Reading"):
        opened = open_requested(source, source.path)
        changes = change_notes(opened.document) if opened.project else []
    warn(*(f"Note: {note} The project's own rows are used." for note in changes))
    skipped_lines.set(opened.document.table.bad_lines)
    # These come first, since they may explain why an option is refused.
    warn(*(f"Note: {note.text}" for note in opened.document.table.notes))
    with progress_bar("Reading"):
        document = applied(source, opened.document)
    warn(*(f"Note: {note}" for note in notes_on(source, document)))
    return replace(opened, document=document)


def model_of(document: Document, *, needs_target: bool = True) -> Model:
    """Return the document's model, once it has learned whatever it must."""
    if needs_target and document.table.target is None:
        raise InputError(
            f"{document.table.name} has no class column. Choose the column to predict with "
            "--target or --estimate."
        )
    model = Model.of(document)
    if unused := [f"{name} ({why})" for name, why in document.table.unused]:
        warn(f"Note: Not used: {listed(unused, most=200)}.")
    target = document.table.target
    classes = len(model.dataset.classes)
    if target and target.own_kind is ColumnKind.NUMBER and classes >= _MANY_CLASSES:
        warn(
            f"Warning: “{target.name}” makes {classes:,} classes. To predict it as a number, use "
            "--estimate."
        )
    with progress_bar("Learning"):
        model.predictor.model.index()
    return model


def require_cut_off(source: OptionRequest, document: Document) -> None:
    """Refuse a positive class with no cut-off, for a command in which it would do nothing."""
    if "positive" in source.given and not document.settings.has_rule:
        raise InputError("--positive needs --threshold, --catch or --miss-cost.")


def with_query(
    document: Document, model: Model, values: Sequence[str] | None, row: int | None
) -> Document:
    """Add the query that --set and --row give, if they give one."""
    if not values and row is None:
        return document
    fields = dict(Pairs().read(values or (), "--set", model.positions))
    return document.with_query(make_query(model, fields, row), add=True)


def batch_of(
    source: OptionRequest, model: Model, new_file: Path, mapping: Sequence[str] | None
) -> Batch:
    """Answer the rows of a second file."""
    columns = [column.name for column in model.table.columns]
    mapped = dict(Pairs().read(mapping or (), "--map", columns))
    try:
        return answers_for_file(source, model, new_file, mapped)
    except MissingFeatures as error:
        name = error.names[0]
        hint = f"Use --map '{name}=COLUMN' to say where it is, or --map '{name}=' to go without."
        raise InputError(f"{error} {hint}") from error


def complete_input(
    source: OptionRequest, values: Sequence[str] | None, row: int | None, name: str | None = None
) -> Opened:
    """Open the input with its model, and with the options' query in its document."""
    opened = open_input(source)
    needs_target = not ("no_target" in source.given or opened.project)
    model = model_of(opened.document, needs_target=needs_target)
    document = with_query(opened.document, model, values, row)
    if name is not None:
        if document.query is None:
            raise InputError("--name needs a case. Give one with --set NAME=VALUE or --row N.")
        document = document.with_query(document.query.titled(name))
    return replace(opened, document=document, model=model)


def protect_inputs(
    output: Path | None, overwrite: bool, *inputs: Path | None
) -> AbstractContextManager[None]:
    """Refuse an output that would replace an input, unless the user allows it.

    What is written within the returned context is no more open to other users than the inputs.
    """
    if output and not overwrite and is_among(output, inputs):
        question = f"{output} is an input. Replace it?"
        if not (sys.stdin.isatty() and typer.confirm(question, err=True)):
            raise InputError(f"{output} is an input. Choose another name, or add --overwrite.")
    return no_more_open_than(*inputs)
