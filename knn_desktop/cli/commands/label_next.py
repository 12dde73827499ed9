"""`knn label-next`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from knn_desktop.cli.options import Bom, Guard, Input, Json, Overwrite
from knn_desktop.cli.terminal import progress_bar, say_json, warn
from knn_desktop.util.errors import InputError


def label_next(
    source: Input,
    top: Annotated[int, Option(min=1, help="List this many rows.")] = 10,
    accept_above: Annotated[
        float | None,
        Option(metavar="CHANCE", help="First let the model label the rows above this chance."),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", help="Where the table with those labels goes.")
    ] = None,
    formula_guard: Guard = True,
    bom: Bom = False,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """List the rows with a blank target that are most worth labelling."""
    from knn_desktop.app.analysis.labelling.labels import with_labels, write_corrected
    from knn_desktop.app.analysis.labelling.offers import next_listing, sure_labels, working_model
    from knn_desktop.cli.inputs import open_input, protect_inputs
    from knn_desktop.cli.wording import say_listing
    from knn_desktop.util.text import counted

    if (accept_above is None) != (output is None):
        raise InputError("--accept-above and -o go together: the first labels, the second writes.")
    document = open_input(source).document
    if document.table.target is None:
        raise InputError(
            f"{document.table.name} has no class column. Choose the column to label with "
            "--target or --estimate."
        )
    model = working_model(document)
    if model.lack_of_labels:
        warn(f"Note: There are no suggestions yet. {model.lack_of_labels}")
    record: dict[str, Any] = {"target": document.table.target.name}
    if output and accept_above is not None:
        writing = protect_inputs(output, overwrite, source.path, *document.sources)
        with progress_bar("Labelling"), writing:
            labels = sure_labels(document, model, accept_above)
            document = with_labels(document, labels, by_model=True)
            write_corrected(output, document, guard=formula_guard, bom=bom)
        record["accepted"] = [{"row": row + 1, "label": name} for row, name in labels.items()]
        warn(f"The model labelled {counted(len(labels), 'row')}. Wrote {output}")
    with progress_bar("Choosing rows"):
        listing = next_listing(document, model, top)
    if json:
        say_json(record | {"rows": listing.records()})
    else:
        say_listing(listing)
