"""`knn save`."""

from knn_desktop.cli.options import Json, Output, Row, TestedInput, Values
from knn_desktop.cli.terminal import progress_bar, say_written
from knn_desktop.util.errors import InputError


def save(
    source: TestedInput,
    output: Output,
    values: Values = None,
    row: Row = None,
    json: Json = False,
) -> None:
    """Write a .knn project with these settings."""
    from knn_desktop.app.project.file import SUFFIX, is_project, write_project
    from knn_desktop.cli.inputs import complete_input
    from knn_desktop.core.predict.stored import learned_by

    if not is_project(output):
        raise InputError(f"A project's name ends in {SUFFIX}, and “{output.name}” does not.")
    opened = complete_input(source, values, row)
    with progress_bar("Saving"):
        assert opened.model is not None
        predictor = opened.model.predictor
        if predictor.settings.auto:
            predictor.prepare()
        write_project(output, opened.document, opened.view, learned_by(predictor))
    say_written(output, json)
