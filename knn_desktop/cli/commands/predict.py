"""`knn predict` and `knn rank`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from knn_desktop.app.options.declarations import WAYS_TO_HOLD_OUT, EvaluationOptions
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.cli.options import (
    Bom,
    Guard,
    Input,
    Json,
    Mapped,
    Overwrite,
    TableOutput,
    TestedInput,
)
from knn_desktop.cli.terminal import progress_bar
from knn_desktop.util.errors import InputError

WithReasons = Annotated[bool, Option("--why", help="Give each row's three main reasons.")]


def predict(
    source: Input,
    new_file: Annotated[
        Path | None, Argument(help="The rows to answer; by default, those with a blank target.")
    ] = None,
    output: TableOutput = None,
    mapping: Mapped = None,
    why: WithReasons = False,
    formula_guard: Guard = True,
    bom: Bom = False,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Answer every row of a second file."""
    from knn_desktop.app.analysis.scores.predicting import classify_blank_rows
    from knn_desktop.cli.batches import finish
    from knn_desktop.cli.inputs import (
        batch_of,
        model_of,
        open_input,
        protect_inputs,
        require_cut_off,
    )

    document = open_input(source).document
    require_cut_off(source, document)
    writing = protect_inputs(output, overwrite, source.path, new_file, *document.sources)
    model = model_of(document)
    with progress_bar("Predicting"):
        batch = (
            batch_of(source, model, new_file, mapping) if new_file else classify_blank_rows(model)
        )
    with writing:
        finish(batch, output, why=why, guard=formula_guard, bom=bom, json=json)


def rank(
    source: TestedInput,
    new_file: Annotated[
        Path | None, Argument(help="The rows to rank; by default, the table's own, held out.")
    ] = None,
    top: Annotated[int | None, Option(min=1, help="List only this many rows.")] = None,
    flagged: Annotated[
        bool, Option("--flagged", help="List only the rows that are flagged.")
    ] = False,
    output: TableOutput = None,
    mapping: Mapped = None,
    why: WithReasons = False,
    formula_guard: Guard = True,
    bom: Bom = False,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """List rows by their chance of one class, the likeliest first."""
    from knn_desktop.app.analysis.model import with_chances_on
    from knn_desktop.app.analysis.scores.predicting import held_out_rows, ranked_list
    from knn_desktop.cli.batches import finish
    from knn_desktop.cli.inputs import batch_of, model_of, open_input, protect_inputs

    _check_ranking(source, new_file)
    opened = open_input(source)
    document = opened.document
    writing = protect_inputs(output, overwrite, source.path, new_file, *document.sources)
    model = with_chances_on(document, model_of(document))
    if (positive := document.settings.positive or opened.view.positive) is None:
        raise InputError("Name the class to rank by, with --positive.")
    with progress_bar("Ranking"):
        if new_file:
            batch = batch_of(source, model, new_file, mapping)
        else:
            batch = held_out_rows(model, document.plan)
    ranked = ranked_list(batch, positive, top, flagged)
    with writing:
        finish(ranked, output, why=why, guard=formula_guard, bom=bom, json=json)


def _check_ranking(source: OptionRequest, new_file: Path | None) -> None:
    """Refuse the evaluation options that a ranking cannot follow."""
    given = source.given_among(EvaluationOptions)
    if given & (set(WAYS_TO_HOLD_OUT) - {"folds"}):
        raise InputError(
            "Ranking holds out every row, by folds. Give only --folds, --seed or a grouping."
        )
    if new_file and given:
        raise InputError(
            "The rows of a second file are new, so no option to hold rows out applies."
        )
