"""From the options to a document."""

import csv
import sys
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import typer

from knn_desktop.app.analysis.case.typed_fields import make_query
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.batch import Batch
from knn_desktop.app.analysis.scores.predicting import classify_table
from knn_desktop.app.analysis.summary import step_notes
from knn_desktop.app.controller.files import is_among
from knn_desktop.app.project.opening import Opened, open_source
from knn_desktop.app.state.document import Document, Plan
from knn_desktop.app.state.overrides import Overrides
from knn_desktop.cli.options import Grouping, Input, Testing
from knn_desktop.cli.terminal import progress_bar, warn
from knn_desktop.core.holdout import Folds, Holdout, LastRows, LeaveOneOut, RandomShare
from knn_desktop.core.settings import CUT_OFF_FIELDS, DECLARATIONS, Settings, applies
from knn_desktop.data.expressions.editing import parse_derivation, steps_from
from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.data.second_file.matching import MissingFeatures, read_second
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed

_MANY_CLASSES = 50
_KINDS = ColumnKind.CATEGORY, ColumnKind.NUMBER, ColumnKind.LETTERS, ColumnKind.DATE


def open_input(source: Input) -> Opened:
    with progress_bar("Reading"):
        opened = open_source(source.file, source.reading.options())
    warn(*(f"Note: {note.text}" for note in opened.document.table.notes))
    overrides = _overrides(source, opened.document)
    document = overrides.apply(opened.document)
    if "coverage" in overrides.settings and document.table.target and not document.table.estimates:
        document = replace(document, settings=replace(document.settings, chances=True))
    _check_applies(overrides.settings, document.settings)
    warn(*(f"Note: {note}" for note in step_notes(document.table)))
    return replace(opened, document=document)


def model_of(document: Document, *, needs_target: bool = True) -> Model:
    """The model, having learned whatever it must."""
    if needs_target and document.table.target is None:
        raise InputError(
            f"{document.table.name} has no class column. Choose the column to predict with "
            "--target or --estimate."
        )
    model = Model.of(document)
    if unused := [f"{name} ({why})" for name, why in document.table.unused]:
        warn(f"Note: Not used: {listed(unused, most=200)}.")
    target, classes = document.table.target, len(model.dataset.classes)
    if target and target.own_kind is ColumnKind.NUMBER and classes >= _MANY_CLASSES:
        warn(
            f"Warning: “{target.name}” makes {classes:,} classes. To predict it as a number, use "
            "--estimate."
        )
    with progress_bar("Learning"):
        model.predictor.learned_k()
    return model


def require_cut_off(source: Input, document: Document) -> None:
    """For the commands in which a positive class alone would do nothing."""
    if vars(source.settings)["positive"] is not None and not document.settings.has_rule:
        raise InputError("--positive needs --threshold, --catch or --miss-cost.")


def _check_applies(given: Collection[str], settings: Settings) -> None:
    for name in given:
        flag = DECLARATIONS[name].flag
        if applies(settings, name):
            continue
        if settings.auto:
            raise InputError(
                f"{flag} does not apply to the learned model. Leave it out, or give --no-auto."
            )
        other = (
            "without --distance minkowski"
            if name == "power"
            else "with --rote"
            if settings.rote
            else f"with --distance {settings.distance}"
        )
        warn(f"Note: {flag} has no effect {other}.")


def _overrides(source: Input, document: Document) -> Overrides:
    derived = [parse_derivation(text) for text in source.derive or ()]
    columns = [column.name for column in document.table.columns] + [one.name for one in derived]

    def names(given: list[str] | None) -> list[str]:
        return names_in(given, columns)

    settings = {name: value for name, value in vars(source.settings).items() if value is not None}
    rule = [DECLARATIONS[name].flag for name in CUT_OFF_FIELDS if name in settings]
    if len(rule) > 1:
        raise InputError(f"A rule has one cut-off, so give only one of {listed(rule)}.")
    if rule and settings.get("positive", document.settings.positive) is None:
        raise InputError(f"{rule[0]} needs --positive, the class to find.")
    weights = assignments("--weight", source.weight, columns)
    ordinals = assignments("--ordinal", source.ordinal, columns)
    return Overrides(
        source.target,
        names(source.features),
        names(source.ignore),
        {name: kind for kind in _KINDS for name in names(getattr(source, kind))},
        {name: _split(levels) for name, levels in ordinals.items()},
        {name: _weight(name, text) for name, text in weights.items()},
        settings,
        estimate=source.estimate,
        no_target=source.no_target,
        steps=steps_from(derived, source.where or (), source.drop_copies),
    )


def _split(text: str) -> list[str]:
    """A list as one CSV line, so that an item with a comma in it can be quoted."""
    return [item.strip() for item in next(csv.reader([text]), []) if item.strip()]


def _weight(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"The weight of “{name}” must be a number, not “{text}”.") from None


def assignments(option: str, given: Sequence[str] | None, names: Collection[str]) -> dict[str, str]:
    """NAME=VALUE pairs. Either side may hold an equals sign itself, so known names go first."""
    pairs = {}
    for text in given or ():
        if "=" not in text:
            raise InputError(f"{option} takes NAME=VALUE, not “{text}”.")
        known = [name for name in names if text.startswith(f"{name}=")]
        name = max(known, key=len) if known else text.partition("=")[0]
        pairs[name] = text[len(name) + 1 :]
    return pairs


def with_query(
    document: Document, model: Model, values: Sequence[str] | None, row: int | None
) -> Document:
    if not values and row is None:
        return document
    query = make_query(model, assignments("--set", values, model.positions), row)
    return document.with_query(query, add=True)


def second_table(path: Path, training: Table, source: Input) -> Table:
    with progress_bar("Reading"):
        return read_second(path, training, ReadOptions(sheet=source.second_sheet))


def plan_of(source: Input, testing: Testing, document: Document) -> Plan:
    """The document's plan, overridden by the options."""
    plan, chosen = document.plan, _holdouts(testing)
    if len(chosen) + (testing.test_file is not None) > 1:
        raise InputError(
            "Give only one of --folds, --leave-one-out, --test-last, --test-share and --test-file."
        )
    if chosen:
        plan = replace(plan, holdout=chosen[0], test=None, test_source=None)
    if testing.test_file is not None:
        test = second_table(testing.test_file, document.table, source)
        warn(*(f"Note on {test.name}: {note.text}" for note in test.notes))
        plan = replace(plan, test=test, test_source=testing.test_file.absolute())
    if isinstance(plan.holdout, Folds | RandomShare):
        seed = getattr(document.plan.holdout, "seed", 0) if testing.seed is None else testing.seed
        plan = replace(plan, holdout=replace(plan.holdout, seed=seed))
    if testing.scale_on_all_rows is not None:
        plan = replace(plan, scale_on_all_rows=testing.scale_on_all_rows)
    return grouped(plan, testing, document)


def grouped(plan: Plan, grouping: Grouping, document: Document) -> Plan:
    if grouping.group is None and not grouping.group_copies:
        return plan
    column = None if grouping.group is None else document.table.column(grouping.group).name
    return replace(plan, group=column, group_copies=grouping.group_copies)


def names_in(given: Sequence[str] | None, known: Collection[str]) -> list[str]:
    """From options that each hold a name, or several with commas between them."""
    return [name for text in given or () for name in ([text] if text in known else _split(text))]


def batch_of(source: Input, model: Model, new_file: Path, mapping: Sequence[str] | None) -> Batch:
    """The answers for a second file."""
    second = read_second(new_file, model.table, ReadOptions(sheet=source.second_sheet))
    given = assignments("--map", mapping, [column.name for column in model.table.columns])
    mapped = {model.table.column(name).name: other or None for name, other in given.items()}
    try:
        return classify_table(model, second, mapped)
    except MissingFeatures as error:
        name = error.names[0]
        hint = f"Use --map '{name}=COLUMN' to say where it is, or --map '{name}=' to go without."
        raise InputError(f"{error} {hint}") from error


def _holdouts(testing: Testing) -> list[Holdout]:
    chosen: list[Holdout] = [LeaveOneOut()] if testing.leave_one_out else []
    if testing.folds is not None:
        chosen.append(Folds(testing.folds))
    if testing.test_last is not None:
        chosen.append(LastRows(testing.test_last))
    if testing.test_share is not None:
        chosen.append(RandomShare(testing.test_share))
    return chosen


def complete_input(
    source: Input, testing: Testing, values: Sequence[str] | None, row: int | None
) -> Opened:
    """The input with the options' query and test plan in its document."""
    opened = open_input(source)
    model = model_of(opened.document, needs_target=not (source.no_target or opened.project))
    document = with_query(opened.document, model, values, row)
    return replace(
        opened, document=replace(document, plan=plan_of(source, testing, document)), model=model
    )


def protect_inputs(output: Path, overwrite: bool, *inputs: Path | None) -> None:
    if overwrite or not is_among(output, inputs):
        return
    if not (sys.stdin.isatty() and typer.confirm(f"{output} is an input. Replace it?", err=True)):
        raise InputError(f"{output} is an input. Choose another name, or add --overwrite.")
