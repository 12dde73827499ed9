"""`knn save`."""

from typing import Annotated

from typer import Option

from knn_desktop.cli.options import Json, Name, Output, Row, TestedInput, Values
from knn_desktop.cli.terminal import progress_bar, say_written, warn


def save(
    source: TestedInput,
    output: Output,
    values: Values = None,
    row: Row = None,
    name: Name = None,
    used_only: Annotated[
        bool, Option("--used-only", help="Leave out unused columns and filtered-out rows.")
    ] = False,
    json: Json = False,
) -> None:
    """Write a .knn project with these settings."""
    from knn_desktop.app.project.privacy.used_only import unused_in
    from knn_desktop.app.project.saving import (
        check_project_name,
        learn_for_saving,
        replaces_project,
        save_work,
    )
    from knn_desktop.cli.inputs import complete_input

    check_project_name(output)
    opened = complete_input(source, values, row, name)
    is_first = not replaces_project(output, opened)
    with progress_bar("Saving"):
        assert opened.model is not None
        learn_for_saving(opened.model)
        kept = save_work(output, opened, used_only=used_only)
    if kept:
        warn(f"Note: {kept}")
    if is_first and not used_only and (unused := unused_in(opened.document.table)):
        warn(f"Note: {output.name} also holds {unused}. To leave them out, add --used-only.")
    say_written(output, json)
