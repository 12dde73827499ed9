"""`knn report`."""

from knn_desktop.cli.options import Json, Name, Output, Overwrite, Row, TestedInput, Values
from knn_desktop.cli.terminal import progress_bar, say_written


def report(
    source: TestedInput,
    output: Output,
    values: Values = None,
    row: Row = None,
    name: Name = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Write a self-contained HTML report."""
    from knn_desktop.cli.inputs import complete_input, protect_inputs
    from knn_desktop.ui.plot.figures import write_report_offscreen

    opened = complete_input(source, values, row, name)
    writing = protect_inputs(output, overwrite, source.path, *opened.document.sources)
    with progress_bar("Reporting"), writing:
        write_report_offscreen(output, opened)
    say_written(output, json)
