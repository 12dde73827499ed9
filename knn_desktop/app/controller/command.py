"""The `knn` line that repeats what the window shows."""

import csv
import dataclasses
import io
import os
import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.document import Plan, Query
from knn_desktop.app.state.tabs import Tab
from knn_desktop.core.holdout import Folds, LastRows, RandomShare
from knn_desktop.core.settings import DECLARATIONS
from knn_desktop.data.expressions.editing import picked_condition
from knn_desktop.data.expressions.shaping import as_first_derived
from knn_desktop.data.expressions.writing import column_term
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.table.steps import Derive, DropCopies, Filter, PickRows
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import Progress


def quoted_line(words: list[str]) -> str:
    return " ".join(map(quoted_for_windows, words)) if os.name == "nt" else shlex.join(words)


def quoted_for_windows(word: str) -> str:
    """In double quotes, unless the shell would leave the word alone: `>50K` would redirect."""
    if re.fullmatch(r"[\w./:\\-]+", word):
        return word
    # A doubled quote keeps the shell inside the quotes. Backslashes before a quote are doubled.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'


def command_for(controller: Controller) -> Callable[[Progress], list[str]]:
    """The work that gives the command's words. It reads the file afresh, to spell out only those
    choices that differ from what would be guessed."""
    model, document = controller.model, controller.document
    if model is None:
        raise InputError(controller.problem)
    verb, arguments = _analysis(controller, model)
    source, project = document.source, controller.project
    if project and not controller.is_modified:
        return lambda progress: ["knn", verb, str(project), *arguments]
    if source is None or document.is_corrected or not source.exists():
        raise InputError("Save the project first: no file holds this table as it now stands.")

    def words(progress: Progress) -> list[str]:
        table = model.table
        fresh = read_table(source, replace(table.options, read_as=()), progress)
        if not table.has_cells_of(fresh):
            raise InputError(f"{source.name} has changed on disk. Reload it, or save the project.")
        options = _reading(table.options) + _steps(table) + _columns(table, fresh)
        options += _settings(model)
        return ["knn", verb, str(source), *arguments, *options]

    return words


def _analysis(controller: Controller, model: Model) -> tuple[str, list[str]]:
    view, document, second = controller.view, controller.document, controller.document.second
    if view.tab is Tab.BEST_K:
        return "tune", _plan(document.plan) + ["--balanced"] * view.balanced
    if view.tab.listing:
        return view.tab.command, []
    if view.tab is Tab.PREDICTIONS and second:
        if second.path is None:
            raise InputError("The pasted rows are in no file. Export them, and choose that file.")
        mapped = [f"--map={name}={other or ''}" for name, other in second.mapping.items()]
        return "predict", [str(second.path.absolute()), *mapped, *_sheet(second.table)]
    if view.tab is Tab.PREDICTIONS and model.table.target and model.table.target.blanks:
        return "predict", []
    if (
        view.tab is not Tab.EVALUATION
        and document.query
        and (words := _query(model, document.query))
    ):
        return "classify", words
    positive = (
        _option("--positive", view.positive) if view.positive in model.dataset.classes else []
    )
    return "evaluate", _plan(document.plan) + positive


def _option(name: str, value: object) -> list[str]:
    text = str(value)
    return [f"{name}={text}"] if text.startswith("-") else [name, text]


def _sheet(second: Table) -> list[str]:
    return _option("--second-sheet", second.options.sheet) if second.options.sheet else []


def _joined(names: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()


def _query(model: Model, query: Query) -> list[str]:
    words = [] if query.row is None else ["--row", str(query.row + 1)]
    for name, value in query.fields.items():
        if name in model.positions and (value is not None or query.row is not None):
            text = model.text(model.positions[name], value) if isinstance(value, float) else value
            words += _option("--set", f"{name}={text or ''}")
    return words + (_plan(query.plan) if query.plan else [])


def _plan(plan: Plan) -> list[str]:
    match plan.holdout:
        case _ if plan.test:
            words = [
                "--test-file",
                str(plan.test_source or Path(plan.test.name)),
                *_sheet(plan.test),
            ]
        case Folds(count=folds, seed=seed):
            words = ["--folds", str(folds), "--seed", str(seed)]
        case RandomShare(share=share, seed=seed):
            words = ["--test-share", f"{share:g}", "--seed", str(seed)]
        case LastRows(count=rows):
            words = ["--test-last", str(rows)]
        case _:
            words = ["--leave-one-out"]
    return words + ["--scale-on-all-rows"] * plan.scale_on_all_rows


def _reading(options: ReadOptions) -> list[str]:
    words = []
    for name, value in dataclasses.asdict(options).items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif name == "blanks" and value is not None:
            words += [word for text in value or [""] for word in _option("--blank", text)]
        elif value is not None and not isinstance(value, tuple):
            words += _option(f"--{flag}", "tab" if value == "\t" else value)
    repeated: list[tuple[str, object]] = [
        *(("--skip-line", line) for line in options.skip_lines),
        *(("--data-line", line) for line in options.data_lines),
        *(("--blank-in", f"{name}={text}") for name, text in options.blank_in),
        *(("--day-first-in" if day else "--month-first-in", n) for n, day in options.day_first_in),
    ]
    words += [word for flag, value in repeated for word in _option(flag, value)]
    return words


def _steps(table: Table) -> list[str]:
    words = []
    for step in (applied.step for applied in table.steps if not applied.problem):
        match step:
            case Derive(name, expression):
                name = column_term(name) if "=" in name or name.startswith("[") else name
                words += _option("--derive", f"{name}={expression}")
            case Filter(expression):
                words += _option("--where", expression)
            case PickRows():
                words += _option("--where", picked_condition(step))
            case DropCopies():
                words.append("--drop-copies")
    return words


def _columns(table: Table, fresh: Table) -> list[str]:
    assert table.target is not None
    derived = (as_first_derived(column) for column in table.columns if column.expression)
    fresh = dataclasses.replace(fresh, columns=(*fresh.columns, *derived), steps=table.steps)
    fresh = fresh.with_role(table.target.name, Role.TARGET)
    words = _option("--target", table.target.name)
    names = [column.name for column in table.columns if column.role is Role.FEATURE]
    # The kind of a column that is not a feature still matters to an expression that names it.
    sources = (one.sources for one in table.steps if not isinstance(one.step, DropCopies))
    counted = {*names, *(source.name for some in sources for source in some)}
    used = [column for column in table.columns if column.name in counted]
    retyped = [column for column in used if column.kind is not fresh.column(column.name).kind]
    ordered = [column for column in used if column.kind is ColumnKind.ORDINAL]
    ordered = [column for column in ordered if column.is_kind_chosen or not column.expression]
    has_defaults = names == [c.name for c in fresh.columns if c.role is Role.FEATURE]
    if retyped or not has_defaults or any(column.name not in names for column in ordered):
        words += _option("--features", _joined(names))
    for column in retyped:
        if column.kind not in (ColumnKind.ORDINAL, ColumnKind.TEXT):
            words += _option(f"--{column.kind}", _joined([column.name]))
    for column in ordered:
        words += _option("--ordinal", f"{column.name}={_joined(column.levels)}")
    return words


def _settings(model: Model) -> list[str]:
    words = ["-k", str(model.classifier.k)]
    for name, declared in DECLARATIONS.items():
        value = getattr(model.classifier.settings, name)
        if name == "k" or value == declared.default:
            continue
        if declared.kind is dict:
            pairs = (f"{feature}={by!r}" for feature, by in value if feature in model.positions)
            words += [word for pair in pairs for word in _option("--weight", pair)]
        elif declared.kind is bool:
            words.append(declared.flag if value else declared.flag.replace("--", "--no-"))
        else:
            words += _option(declared.flag, value)
    return words
