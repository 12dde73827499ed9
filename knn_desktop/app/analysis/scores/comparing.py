"""Which features matter, and how pinned models compare with the current one."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from knn_desktop.app.analysis.listings import Listing
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.tested import describe_test, unseen_rows
from knn_desktop.app.analysis.wording import AIMS, describe_settings, interval_text, score_text
from knn_desktop.app.state.document import Document, Pinned
from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.core.evaluate.cross_validation import cross_validate
from knn_desktop.core.evaluate.evaluations import AnyEvaluation, Interval
from knn_desktop.core.evaluate.importance import MOST_MEASURED, feature_importance
from knn_desktop.core.relations import HeldOutBy
from knn_desktop.core.settings import Aim, Settings
from knn_desktop.data.options import Role
from knn_desktop.data.table.steps import LEAKS
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted


def importance_listing(model: Model) -> Listing:
    model.require_target()
    found = feature_importance(model.predictor)
    aim = Aim.R2 if model.estimates else Aim.AUC
    rows = [
        (
            model.dataset.features[at].name,
            *(float(one[at]) for one in (found.lost, found.alone, found.weights)),
        )
        for at in found.ranked().tolist()
    ]
    summary = (
        f"With every feature, {'R²' if model.estimates else 'the area under the ROC curve'} is "
        f"{score_text(aim, found.score)} on {counted(found.tested, 'held-out row')}. Importance is "
        "the part of that lost without a feature. Twins hide each other, so see each alone too."
    )
    if found.tested < found.testable:
        summary += f" The rows tested are a sample of the {found.testable:,}."
    relation = model.predictor.data.relation()
    if relation.kind is not HeldOutBy.ROWS:
        summary += f" It was tested on {unseen_rows(model, relation)}."
    if len(rows) > MOST_MEASURED:
        summary += f" Only the {MOST_MEASURED} likeliest features were measured."
    formats: dict[str, Callable[[Any], str]] = dict.fromkeys(
        ["importance", "alone"], partial(score_text, aim)
    )
    return Listing(
        summary,
        ("name", "importance", "alone", "weight"),
        rows,
        formats | {"weight": "{:.3g}".format},
    )


def pin_of(document: Document) -> Pinned:
    names = (column.name for column in document.table.columns if column.role is Role.FEATURE)
    return Pinned(document.settings, tuple(names))


def with_plain_rivals(document: Document) -> Document:
    """Pin the default textbook and learned models, unless something is pinned already."""
    own = pin_of(document)
    plain = (replace(own, settings=Settings(auto=auto)) for auto in (False, True))
    return replace(document, pinned=document.pinned or tuple(pin for pin in plain if pin != own))


def with_features(table: Table, names: Collection[str]) -> Table:
    """Return the table with these columns, where it still has them, as its only features."""
    for column in table.columns:
        is_wanted = column.name in names and column.reason not in LEAKS
        if column.role is not Role.TARGET and is_wanted != (column.role is Role.FEATURE):
            table = table.with_role(column.name, Role.FEATURE if is_wanted else Role.IGNORED)
    return table


def describe_pin(pin: Pinned) -> str:
    settings = pin.settings
    plain = describe_settings(Settings(auto=settings.auto))
    changed = [
        f"{title} = {text}"
        for title, text in describe_settings(settings).items()
        if plain.get(title) != text
    ]
    return ", ".join(
        ["Learned" if settings.auto else "Textbook", *changed, counted(len(pin.columns), "column")]
    )


def comparison_listing(document: Document, model: Model, aim: Aim) -> Listing:
    """List the current model and then each pinned one, all scored on the same held-out rows."""
    rare = rare_class(model.dataset)
    own = pin_of(document)
    current = _evaluated(document, model, own)
    unknown = math.nan, (math.nan, math.nan)
    rows = [(f"Current: {describe_pin(own)}", current.score_by(aim, rare), *unknown)]
    for pin in document.pinned:
        try:
            theirs = current if pin == own else _evaluated(document, model, pin)
        except InputError:  # The pinned model no longer suits the table.
            rows.append((describe_pin(pin), math.nan, *unknown))
            continue
        gain = Interval.of_gain(theirs, current, aim, rare)
        score = theirs.score_by(aim, rare)
        rows.append((describe_pin(pin), score, gain.amount, (gain.low, gain.high)))
    signed = partial(score_text, aim, sign="+")
    formats: dict[str, Callable[[Any], str]] = {
        "score": partial(score_text, aim),
        "difference": signed,
        "interval": partial(interval_text, signed),
    }
    test = describe_test(model, document.plan, current)
    summary = f"{AIMS[aim]}, tested on {test}. A difference whose 95% interval holds 0 may be luck."
    return Listing(summary, ("model", "score", "difference", "interval"), rows, formats)


def _evaluated(document: Document, model: Model, pin: Pinned) -> AnyEvaluation:
    table = with_features(document.table, pin.columns)
    pinned = Model.of(replace(document, table=table, settings=pin.settings), model)
    predictor, procedure = pinned.test_for(document.plan)
    if pinned.dataset is not model.dataset and document.plan.test is None:
        # Other features could show other relations, and so get other folds.
        predictor = predictor.with_relation(model.predictor.data.relation())
    return cross_validate(predictor, procedure)
