"""The `knn` line that repeats what the window shows."""

from collections.abc import Callable
from dataclasses import replace

from knn_desktop.app.analysis.model import Model, list_plan
from knn_desktop.app.analysis.scores.measuring import window_aim
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.review.checks import LISTED_PAIRS, LISTED_ROWS
from knn_desktop.app.options.appending import NO_FILE_HOLDS_IT, appended_alike
from knn_desktop.app.options.columns import column_options_for
from knn_desktop.app.options.declarations import MODEL_OPTIONS, SecondFileOptions
from knn_desktop.app.options.plans import evaluation_options_for, grouping_options_for
from knn_desktop.app.state.document import Plan, Query
from knn_desktop.app.state.tabs import AnswerPage, EvaluationPage, ReviewPage, Tab, TunePage
from knn_desktop.core.evaluate.aims import default_aim
from knn_desktop.core.settings import DECLARATIONS, applies
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.pictures.cases import NamedPicture
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.table.picture_columns import with_picture_options
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.options import flag_with, joined, words_for


def command_for(controller: Controller) -> Callable[[], list[str]]:
    """Return the work that gives the command's words.

    That work reads the file afresh, to spell out only the choices that would not be guessed.
    """
    model = controller.model
    if model is None:
        raise InputError(controller.problem)
    analysis = _analysis(controller, model)
    project = controller.project
    if project and not controller.is_modified:
        return lambda: ["knn", analysis[0], str(project), *analysis[1:]]
    document = controller.document
    source = document.source
    from_files = sum(one.rows for one in document.still_appended)
    by_hand = replace(document, added=document.added - from_files)
    if source is None or by_hand.is_corrected or not source.exists():
        raise InputError(NO_FILE_HOLDS_IT)

    grouping = words_for(grouping_options_for(controller.document.plan)) if model.target else []

    def words() -> list[str]:
        table = model.table
        reading = with_picture_options(table.options, table)
        # The kinds and cells are the same with any model, and the simple one is quick.
        fresh = read_table(source, replace(reading, read_as=(), picture_model=None))
        if not table.has_cells_of(fresh):
            raise InputError(f"{source.name} has changed on disk. Reload it, or save the project.")
        fresh, appended = appended_alike(fresh, document)
        columns = words_for(appended) + words_for(column_options_for(model, fresh))
        options = _reading(reading) + columns + _settings(model)
        return ["knn", analysis[0], str(source), *analysis[1:], *options, *grouping]

    return words


def _analysis(controller: Controller, model: Model) -> list[str]:
    """Return the command that gives what the open tab shows, followed by its own options."""
    view = controller.view
    document = controller.document
    query = _query(model, document.query) if document.query else []
    if controller.review.shows(ReviewPage.ODD):
        return ["outliers", *flag_with("--top", LISTED_ROWS)]
    if controller.review.shows(ReviewPage.DUPLICATES):
        return ["duplicates", *flag_with("--top", LISTED_PAIRS), *["--near-only"] * view.near_only]
    if not model.target:
        return ["similar", *query] if query else ["profile"]
    if view.tab is Tab.BEST_K:
        return _tuning(controller, model)
    if view.tab.listing:
        return [view.tab.command]
    if view.tab is Tab.PREDICTIONS:
        return _predicting(controller, model)
    if view.tab is not Tab.EVALUATION and document.query and query:
        return ["classify", *query, *_reasons(document.query, view.answer_page, model)]
    words = ["evaluate", *_plan(model, document.plan)]
    if view.positive in model.dataset.classes and not document.settings.positive:
        words += flag_with("--positive", view.positive)
    if view.by and view.evaluation_page is EvaluationPage.GROUPS:
        words += flag_with("--by", view.by)
    return words


def _tuning(controller: Controller, model: Model) -> list[str]:
    view = controller.view
    plan = controller.document.plan
    if view.tune_page is TunePage.FEATURES:
        return ["features"]
    compares = view.tune_page is TunePage.PINNED
    if compares and (controller.is_modified or not controller.project):
        raise InputError("Save the project first: only a project holds the pinned models.")
    words = ["compare" if compares else "tune", *_plan(model, plan)]
    aim = window_aim(model, view.aim)
    return words if aim is default_aim(model.dataset) else words + flag_with("--aim", aim)


def _predicting(controller: Controller, model: Model) -> list[str]:
    second = controller.predictions.second
    positive = controller.predictions.positive(model)
    if second:
        if second.path is None:
            raise InputError("The pasted rows are in no file. Export them, and choose that file.")
        mapped = [f"--map={name}={other or ''}" for name, other in second.mapping.items()]
        words = [str(second.path.absolute()), *mapped, *_sheet(second.table)]
    elif controller.predictions.holds_out(model):
        words = _plan(model, list_plan(controller.document.plan))
    else:
        return ["predict"]
    if positive is None:
        return ["predict" if second else "evaluate", *words]
    if not model.predictor.settings.positive:
        words += flag_with("--positive", positive)
    if controller.view.top:
        words += flag_with("--top", controller.view.top)
    if controller.view.only_flagged:
        words.append("--flagged")
    return ["rank", *words]


def _reasons(query: Query, page: AnswerPage, model: Model) -> list[str]:
    if page is AnswerPage.WHY:
        return ["--why"]
    if page is not AnswerPage.VALUES or (model.estimates and query.toward is None):
        return []
    words = ["--what-if"]
    if query.locked:
        words += flag_with("--lock", joined(sorted(query.locked)))
    if query.toward is not None:
        words += flag_with("--toward", query.toward)
    return words


def _query(model: Model, query: Query) -> list[str]:
    words = [] if query.row is None else ["--row", str(query.row + 1)]
    for name, value in query.fields.items():
        if name in model.positions and (value is not None or query.row is not None):
            text = model.text(model.positions[name], value) if isinstance(value, float) else value
            if isinstance(value, NamedPicture):
                if value.path is None:
                    raise InputError("The case's picture is in no file that a command could name.")
                text = str(value.path)
            words += flag_with("--set", f"{name}={text or ''}")
    if query.plan:
        words += _plan(model, query.plan) + ["--as-evaluated"] * query.is_from_evaluation
    return words


def _plan(model: Model, plan: Plan) -> list[str]:
    if model.plan_in_effect(plan).winner is None:
        plan = plan.without_winner
    return words_for(evaluation_options_for(plan)) + (_sheet(plan.test) if plan.test else [])


def _sheet(second: Table) -> list[str]:
    return words_for(SecondFileOptions(second.options.sheet))


def _reading(options: ReadOptions) -> list[str]:
    # A tab is given by its name, since the character would not survive being pasted.
    return words_for(replace(options, delimiter="tab") if options.delimiter == "\t" else options)


def _settings(model: Model) -> list[str]:
    settings = replace(model.predictor.settings, k=model.predictor.fixed_k)
    words = []
    for name, declared in MODEL_OPTIONS.items():
        value = getattr(settings, name)
        if value != DECLARATIONS[name].default and applies(settings, name):
            words += declared.words(value)
    return words
