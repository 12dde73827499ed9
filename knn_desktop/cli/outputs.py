"""The commands that write a file."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import typer

from knn_desktop.app.analysis.predicting import classify_blank_rows, classify_table
from knn_desktop.app.controller.files import is_among
from knn_desktop.app.project.file import SUFFIX, is_project, write_project
from knn_desktop.app.project.opening import Opened
from knn_desktop.cli.loading import (
    assignments,
    model_of,
    open_input,
    plan_of,
    second_table,
    with_query,
)
from knn_desktop.cli.options import Input, Testing
from knn_desktop.cli.terminal import progress_bar, say_json, warn
from knn_desktop.data.second_file.matching import MissingFeatures
from knn_desktop.util.errors import InputError


def predict(
    source: Input,
    new_file: Path | None,
    output: Path | None,
    mapping: Sequence[str],
    guard: bool,
    overwrite: bool,
    json: bool,
) -> None:
    document = open_input(source).document
    if output:
        _protect(output, overwrite, source.file, new_file, *document.sources)
    model = model_of(document)
    second = second_table(new_file, model.table, source) if new_file else None
    given = assignments("--map", mapping, [column.name for column in model.table.columns])
    mapped = {model.table.column(name).name: other or None for name, other in given.items()}
    with progress_bar("Classifying") as progress:
        try:
            if second:
                batch = classify_table(model, second, mapped, progress)
            else:
                batch = classify_blank_rows(model, progress)
        except MissingFeatures as error:
            name = error.names[0]
            hint = (
                f"Use --map '{name}=COLUMN' to say where it is, or --map '{name}=' to go without."
            )
            raise InputError(f"{error} {hint}") from error
    warn(*batch.notes)
    if output or not json:
        with progress_bar("Writing") as progress:
            batch.write(output or sys.stdout, guard, progress)
    if json:
        confidence = batch.confidence
        rows = [
            {
                "row": row + 1,
                "predicted": batch.predicted(index),
                "confidence": confidence[index],
                "note": batch.note(index),
            }
            for index, row in enumerate(batch.rows.tolist())
        ]
        say_json({"rows": rows, "notes": batch.notes})


def report(
    source: Input,
    testing: Testing,
    values: Sequence[str],
    row: int | None,
    output: Path,
    overwrite: bool,
    json: bool,
) -> None:
    from knn_desktop.ui.plot.figures import write_report_offscreen

    opened = _complete(source, testing, values, row)
    _protect(output, overwrite, source.file, *opened.document.sources)
    with progress_bar("Reporting") as progress:
        write_report_offscreen(output, opened.document, opened.view, progress)
    _written(output, json)


def save(
    source: Input,
    testing: Testing,
    values: Sequence[str],
    row: int | None,
    output: Path,
    json: bool,
) -> None:
    if not is_project(output):
        raise InputError(f"A project's name ends in {SUFFIX}, and “{output.name}” does not.")
    opened = _complete(source, testing, values, row)
    with progress_bar("Saving") as progress:
        write_project(output, opened.document, opened.view, progress)
    _written(output, json)


def _complete(source: Input, testing: Testing, values: Sequence[str], row: int | None) -> Opened:
    opened = open_input(source)
    document = with_query(opened.document, model_of(opened.document), values, row)
    return replace(opened, document=replace(document, plan=plan_of(source, testing, document)))


def _written(output: Path, json: bool) -> None:
    if json:
        say_json({"output": str(output)})
    else:
        warn(f"Wrote {output}")


def _protect(output: Path, overwrite: bool, *inputs: Path | None) -> None:
    if overwrite or not is_among(output, inputs):
        return
    if not (sys.stdin.isatty() and typer.confirm(f"{output} is an input. Replace it?", err=True)):
        raise InputError(f"{output} is an input. Choose another name, or add --overwrite.")
