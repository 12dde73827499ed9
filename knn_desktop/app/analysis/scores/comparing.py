"""Which features matter, and how pinned models compare with the current one."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from knn_desktop.app.analysis.listings import Listing
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.tested import describe_test, unseen_rows
from knn_desktop.app.analysis.wording import AIMS, describe_settings, score_text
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
    """Where nothing is pinned, the default textbook and learned models are."""
    own = pin_of(document)
    plain = (replace(own, settings=Settings(auto=auto)) for auto in (False, True))
    return replace(document, pinned=document.pinned or tuple(pin for pin in plain if pin != own))


def with_features(table: Table, names: Collection[str]) -> Table:
    """With just those of these columns as features that it still has."""
    for column in table.columns:
        is_wanted = column.name in names and column.reason not in LEAKS
        if column.role is not Role.TARGET and is_wanted != (column.role is Role.FEATURE):
            table = table.with_role(column.name, Role.FEATURE if is_wanted else Role.IGNORED)
    return table


def describe_pin(pin: Pinned) -> str:
    settings, plain = pin.settings, describe_settings(Settings(auto=pin.settings.auto))
    changed = [
        f"{title} = {text}"
        for title, text in describe_settings(settings).items()
        if plain.get(title) != text
    ]
    return ", ".join(
        ["Learned" if settings.auto else "Textbook", *changed, counted(len(pin.columns), "column")]
    )


def comparison_listing(document: Document, model: Model, aim: Aim) -> Listing:
    """A line for the current model, and then for each pinned one, all on the same held-out rows."""
    pins, plan = [pin_of(document), *document.pinned], document.plan
    rare, found = rare_class(model.dataset), dict[Pinned, AnyEvaluation | None]()
    for at, pin in enumerate(pins):
        if pin not in found:
            found[pin] = _evaluated(document, model, pin, at == 0)
    current, rows = found[pins[0]], list[tuple[Any, ...]]()
    assert current is not None
    for at, pin in enumerate(pins):
        theirs = found[pin]
        gain = (
            Interval.of_gain(theirs, current, aim, rare)
            if at and theirs
            else Interval(*[math.nan] * 3)
        )
        name = describe_pin(pin) if at else f"Current: {describe_pin(pin)}"
        rows.append(
            (
                name,
                theirs.score_by(aim, rare) if theirs else math.nan,
                gain.amount,
                (gain.low, gain.high),
            )
        )
    signed = partial(score_text, aim, sign="+")
    formats: dict[str, Callable[[Any], str]] = {
        "score": partial(score_text, aim),
        "difference": signed,
        "interval": lambda ends: "–" if math.isnan(ends[0]) else " to ".join(map(signed, ends)),
    }
    summary = (
        f"{AIMS[aim]}, tested on {describe_test(model, plan, current)}. A difference whose 95% "
        "interval holds 0 may be luck."
    )
    return Listing(summary, ("model", "score", "difference", "interval"), rows, formats)


def _evaluated(
    document: Document, model: Model, pin: Pinned, is_current: bool
) -> AnyEvaluation | None:
    """None for a pinned model that no longer suits the table."""
    try:
        table = with_features(document.table, pin.columns)
        pinned = Model.of(replace(document, table=table, settings=pin.settings), model)
        predictor, procedure = pinned.test_for(document.plan)
        if pinned.dataset is not model.dataset and document.plan.test is None:
            # Other features could show other relations, and so get other folds.
            predictor = predictor.with_relation(model.predictor.data.relation())
        return cross_validate(predictor, procedure)
    except InputError:
        if is_current:
            raise
        return None
