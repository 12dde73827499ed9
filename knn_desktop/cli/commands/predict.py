"""`knn predict`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from knn_desktop.cli.options import Bom, Input, Json, Overwrite
from knn_desktop.cli.terminal import progress_bar, say_json, warn
from knn_desktop.util.errors import InputError


def predict(
    source: Input,
    new_file: Annotated[
        Path | None, Argument(help="The rows to classify; by default, those with a blank class.")
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", help="A CSV, .xlsx or Parquet file.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        Option(
            "--map", metavar="FEATURE=COLUMN", help="Where a feature is; nothing to go without."
        ),
    ] = None,
    formula_guard: Annotated[bool, Option(help="Keep spreadsheets from running text.")] = True,
    bom: Bom = False,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Classify every row of a second file."""
    from knn_desktop.app.analysis.predicting import classify_blank_rows, classify_table
    from knn_desktop.cli.inputs import (
        assignments,
        model_of,
        open_input,
        protect_inputs,
        second_table,
    )
    from knn_desktop.data.second_file.matching import MissingFeatures

    document = open_input(source).document
    if output:
        protect_inputs(output, overwrite, source.file, new_file, *document.sources)
    model = model_of(document)
    second = second_table(new_file, model.table, source) if new_file else None
    given = assignments("--map", mapping or [], [column.name for column in model.table.columns])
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
            batch.write(output or sys.stdout, formula_guard, progress, bom=bom)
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
