"""Applying a request to a document, with the rules between the model's options."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from knn_desktop.app.analysis.drift.columns import Drift, drift_of
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.batch import Batch
from knn_desktop.app.analysis.scores.predicting import classify_table
from knn_desktop.app.analysis.summary import step_notes
from knn_desktop.app.options.appending import require_appended_features, with_appended
from knn_desktop.app.options.columns import with_columns
from knn_desktop.app.options.declarations import ColumnOptions
from knn_desktop.app.options.plans import planned, second_table
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.app.state.document import Document
from knn_desktop.core.settings import CUT_OFF_FIELDS, Settings, applies, in_effect
from knn_desktop.data.second_file.matching import match_columns
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed


def applied(request: OptionRequest, document: Document) -> Document:
    """Return the document with the request's column, model and evaluation options applied."""
    earlier = len(document.appended)
    document = with_appended(request, document)
    columns = [column.name for column in document.table.columns]
    columns += [name for name, _ in request.read(ColumnOptions, columns).derive]
    document = with_columns(document, request.read(ColumnOptions, columns))
    for added in document.appended[earlier:]:  # Only now is it known which columns are features.
        require_appended_features(request, document.table, added)
    settings = _settings(request, document)
    return replace(
        document, settings=settings, plan=planned(request, document.plan, document.table, settings)
    )


def _settings(request: OptionRequest, document: Document) -> Settings:
    settings = document.settings
    given = request.settings
    cut_offs = [request.label(name) for name in CUT_OFF_FIELDS if given.get(name) is not None]
    if len(cut_offs) > 1:
        raise InputError(f"A rule has one cut-off, so give only one of {listed(cut_offs)}.")
    if cut_offs:
        if given.get("positive", settings.positive) is None:
            raise InputError(f"{cut_offs[0]} needs {request.label('positive')}, the class to find.")
        settings = settings.with_rule(settings.positive)  # The new cut-off replaces a saved one.
    if "coverage" in given and document.table.target and not document.table.estimates:
        given.setdefault("chances", True)  # For classes, coverage acts only through the chances.
    settings = replace(settings, **given)
    if settings.auto and (overruled := _overruled(request, settings)):
        remedy = "--no-auto" if request.is_command else "auto=False"
        raise InputError(
            f"{request.label(overruled[0])} does not apply to the learned model. "
            f"Leave it out, or give {remedy}."
        )
    return settings


def _overruled(request: OptionRequest, settings: Settings) -> list[str]:
    """Return the options that were given one value, while the model will use another."""
    used = in_effect(settings)
    return [
        name
        for name, value in request.settings.items()
        if value is not None and not applies(settings, name)
        if getattr(settings, name) != getattr(used, name)
    ]


def notes_on(request: OptionRequest, document: Document) -> list[str]:
    """Return what a user should know of the options, once they have been applied."""
    settings = document.settings
    notes = []
    for added in document.appended:
        notes += [added.summary, *(f"{added.path.name}: {note}" for note in added.notes)]
    for name in _overruled(request, settings):
        if name == "power":
            cause = f"without {request.label('distance')} minkowski"
        elif settings.rote:
            cause = f"with {request.label('rote')}"
        else:
            cause = f"with {request.label('distance')} {settings.distance}"
        notes.append(f"{request.label(name)} has no effect {cause}.")
    notes += step_notes(document.table)
    test = document.plan.test
    if test and request.given.get("test_file"):
        notes += [f"{test.name}: {note.text}" for note in test.notes]
    return notes


def answers_for_file(
    request: OptionRequest, model: Model, path: Path, mapping: Mapping[str, str | None]
) -> Batch:
    """Answer the rows of a second file. `mapping` names a feature's column there, or none."""
    second = second_table(request, path, model.table)
    return classify_table(model, second, _mapped(model, mapping))


def drift_of_file(
    request: OptionRequest, model: Model, path: Path, mapping: Mapping[str, str | None]
) -> Drift:
    """Find the columns of a second file that have shifted, without answering its rows."""
    second = second_table(request, path, model.table)
    return drift_of(model, match_columns(model.table, second, _mapped(model, mapping)))


def _mapped(model: Model, mapping: Mapping[str, str | None]) -> dict[str, str | None]:
    return {model.table.column(name).name: other or None for name, other in mapping.items()}
