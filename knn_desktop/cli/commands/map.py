"""`knn map`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from knn_desktop.cli.options import Bom, Guard, Input, Json, Overwrite
from knn_desktop.cli.terminal import progress_bar, say_json, warn

_PICTURES = ".png", ".svg"


def draw_map(
    source: Input,
    output: Annotated[
        Path | None, Option("-o", "--output", help="A CSV, .xlsx, Parquet, PNG or SVG file.")
    ] = None,
    formula_guard: Guard = True,
    bom: Bom = False,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Place every row on a map, on which similar rows lie together. It needs no target."""
    from knn_desktop.app.analysis.labelling.labels import origin_column
    from knn_desktop.app.analysis.plot.layouts import MapOfRows, final_layout, with_all_rows
    from knn_desktop.app.analysis.plot.map_scene import kept_text
    from knn_desktop.cli.inputs import model_of, open_input, protect_inputs
    from knn_desktop.data.write.cells import Values
    from knn_desktop.data.write.export import write_table

    opened = open_input(source)
    document = opened.document
    writing = protect_inputs(output, overwrite, source.path, *document.sources)
    model = model_of(document, needs_target=False)
    with progress_bar("Drawing the map"):
        layout = final_layout(document, model, opened.view.layout)
    with progress_bar("Placing the rows"):
        layout = with_all_rows(model, layout)
    with progress_bar("Writing"), writing:
        if output and output.suffix.lower() in _PICTURES:
            from knn_desktop.ui.plot.figures import write_map_offscreen

            write_map_offscreen(output, document, model, replace(opened.view, layout=layout))
        elif output or not json:
            rows = model.dataset.shown_rows()
            xs, ys = layout.drawn.points[rows].T
            extra: dict[str, Values] = {"row": rows + 1, "x": xs, "y": ys}
            extra |= origin_column(document.by_model, rows)
            target = output or sys.stdout
            write_table(target, model.table, extra=extra, rows=rows, guard=formula_guard, bom=bom)
    if json:
        say_json(vars(MapOfRows.of(layout)))
        return
    warn(f"Note: {kept_text(layout.drawn.kept, len(model.dataset.shown_rows()))}")
    if output:
        warn(f"Wrote {output}")


draw_map.__name__ = "map"  # The command is named after its function.
