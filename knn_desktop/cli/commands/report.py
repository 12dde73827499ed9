"""`knn report`."""

from knn_desktop.cli.options import Input, Json, Output, Overwrite, Row, Testing, Values
from knn_desktop.cli.terminal import progress_bar, say_written


def report(
    source: Input,
    testing: Testing,
    output: Output,
    values: Values = None,
    row: Row = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Write a self-contained HTML report."""
    from knn_desktop.cli.inputs import complete_input, protect_inputs
    from knn_desktop.ui.plot.figures import write_report_offscreen

    opened = complete_input(source, testing, values, row)
    protect_inputs(output, overwrite, source.file, *opened.document.sources)
    with progress_bar("Reporting"):
        write_report_offscreen(output, opened)
    say_written(output, json)
