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
from knn_desktop.app.analysis.scores.measuring import window_aim
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.document import Plan, Query
from knn_desktop.app.state.tabs import Tab
from knn_desktop.core.holdout import DEFAULT_FOLDS, Folds, LastRows, RandomShare
from knn_desktop.core.settings import DECLARATIONS, Aim, applies
from knn_desktop.data.expressions.editing import picked_condition
from knn_desktop.data.expressions.shaping import as_first_derived
from knn_desktop.data.expressions.writing import column_term
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.table.steps import Derive, DropCopies, Filter, PickRows
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError


def quoted_line(words: list[str]) -> str:
    return " ".join(map(quoted_for_windows, words)) if os.name == "nt" else shlex.join(words)


def quoted_for_windows(word: str) -> str:
    """In double quotes, unless the shell would leave the word alone: `>50K` would redirect."""
    if re.fullmatch(r"[\w./:\\-]+", word):
        return word
    # A doubled quote keeps the shell inside the quotes. Backslashes before a quote are doubled.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'


def command_for(controller: Controller) -> Callable[[], list[str]]:
    """The work that gives the command's words. It reads the file afresh, to spell out only those
    choices that differ from what would be guessed."""
    model, document = controller.model, controller.document
    if model is None:
        raise InputError(controller.problem)
    verb, arguments = _analysis(controller, model)
    source, project = document.source, controller.project
    if project and not controller.is_modified:
        return lambda: ["knn", verb, str(project), *arguments]
    if source is None or document.is_corrected or not source.exists():
        raise InputError("Save the project first: no file holds this table as it now stands.")

    def words() -> list[str]:
        table = model.table
        fresh = read_table(source, replace(table.options, read_as=()))
        if not table.has_cells_of(fresh):
            raise InputError(f"{source.name} has changed on disk. Reload it, or save the project.")
        options = _reading(table.options) + _steps(table) + _columns(table, fresh)
        options += _settings(model)
        return ["knn", verb, str(source), *arguments, *options]

    return words


def _analysis(controller: Controller, model: Model) -> tuple[str, list[str]]:
    view, document = controller.view, controller.document
    query = _query(model, document.query) if document.query else []
    if not model.target:
        return ("similar", query) if query else ("profile", [])
    if view.tab is Tab.BEST_K:
        return _tuning(controller, model)
    if view.tab.listing:
        return view.tab.command, []
    if view.tab is Tab.PREDICTIONS:
        return _predicting(controller, model)
    if view.tab is not Tab.EVALUATION and document.query and query:
        return "classify", query + _reasons(document.query, view.answer_page, model)
    is_chosen = view.positive in model.dataset.classes and not document.settings.positive
    words = _plan(document.plan) + (_option("--positive", view.positive) if is_chosen else [])
    return "evaluate", words + (
        _option("--by", view.by) if view.by and view.evaluation_page == "groups" else []
    )


def _tuning(controller: Controller, model: Model) -> tuple[str, list[str]]:
    view, document, aim = (
        controller.view,
        controller.document,
        window_aim(model, controller.view.aim),
    )
    if view.tune_page == "features":
        return "features", _grouping(document.plan)
    if view.tune_page == "pinned" and (controller.is_modified or not controller.project):
        raise InputError("Save the project first: only a project holds the pinned models.")
    words = _plan(document.plan) + ([] if aim in (Aim.ACCURACY, Aim.R2) else ["--aim", str(aim)])
    return "compare" if view.tune_page == "pinned" else "tune", words


def _predicting(controller: Controller, model: Model) -> tuple[str, list[str]]:
    second, positive = controller.predictions.second, controller.predictions.positive(model)
    view, plan, words = controller.view, controller.document.plan, []
    if second:
        if second.path is None:
            raise InputError("The pasted rows are in no file. Export them, and choose that file.")
        mapped = [f"--map={name}={other or ''}" for name, other in second.mapping.items()]
        words = [str(second.path.absolute()), *mapped, *_sheet(second.table)]
    elif controller.predictions.holds_out(model):
        folds = plan.holdout if isinstance(plan.holdout, Folds) else DEFAULT_FOLDS
        words = _plan(replace(plan, holdout=folds, test=None))
        if positive is None:
            return "evaluate", words
    else:
        positive = None
    if positive is None:
        return "predict", words
    words += [] if model.predictor.settings.positive else _option("--positive", positive)
    words += _option("--top", view.top) if view.top else []
    return "rank", words + (["--flagged"] if view.only_flagged else [])


def _reasons(query: Query, page: str, model: Model) -> list[str]:
    if page != "values" or (model.estimates and query.toward is None):
        return ["--why"] if page == "why" else []
    words = [
        "--what-if",
        *(_option("--lock", _joined(sorted(query.locked))) if query.locked else []),
    ]
    return words + ([] if query.toward is None else _option("--toward", query.toward))


def _grouping(plan: Plan) -> list[str]:
    if plan.group:
        return _option("--group", plan.group)
    return ["--group-copies"] if plan.group_copies else []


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
    return words + _grouping(plan) + (["--scale-on-all-rows"] if plan.scale_on_all_rows else [])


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
    derived = (as_first_derived(column) for column in table.columns if column.expression)
    fresh = dataclasses.replace(fresh, columns=(*fresh.columns, *derived), steps=table.steps)
    if table.target is None:
        fresh, words = fresh.without_target(), ["--no-target"]
    else:
        fresh = fresh.with_target(table.target.name, table.estimates)
        words = _option("--estimate" if table.estimates else "--target", table.target.name)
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
    settings, k = model.predictor.settings, model.predictor.fixed_k
    words = ["-k", str(k)] if k and applies(settings, "k") else []
    for name, declared in DECLARATIONS.items():
        value = getattr(settings, name)
        if name == "k" or value == declared.default or not applies(settings, name):
            continue
        if declared.kind is dict:
            pairs = (f"{feature}={by!r}" for feature, by in value if feature in model.positions)
            words += [word for pair in pairs for word in _option("--weight", pair)]
        elif declared.kind is bool:
            words.append(declared.flag if value else declared.flag.replace("--", "--no-"))
        else:
            words += _option(declared.flag, value)
    return words
