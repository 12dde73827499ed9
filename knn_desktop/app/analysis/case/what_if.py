"""The smallest changes that would get a query another answer, as text that can be typed back."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.answering import answer
from knn_desktop.app.analysis.case.typed_fields import typed_fields
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import chance
from knn_desktop.core.explain.what_if import Goal, class_goal, number_goal, smallest_changes
from knn_desktop.core.learn.decisions import label_named
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.steps import origins
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed

ABOUT_THE_MODEL = "These changes move the model's answer. They need not change what really happens."


@dataclass(frozen=True, eq=False)
class Suggestion:
    changes: dict[str, str]  # by feature
    before: dict[str, str] = field(repr=False)
    answer: Answer  # with the changes made

    @property
    def prediction(self) -> str | float | None:
        return self.answer.prediction or self.answer.estimate

    @property
    def text(self) -> str:
        return "; ".join(
            f"{name}: {self.before[name]} → {text}" for name, text in self.changes.items()
        )

    @property
    def wording(self) -> str:
        phrases = (
            f"{name} at {text}" if text[:1].isdigit() else f"{name} “{text}”"
            for name, text in self.changes.items()
        )
        return listed(phrases, most=4)

    @property
    def outcome(self) -> str:
        found = self.answer
        own = found.own_chance
        return found.text if own is None else f"{found.text} ({chance(own)})"


def suggestions_for(found: Answer) -> list[Suggestion]:
    """Suggest changes that reach the query's `toward` and leave its `locked` features alone."""
    model, query = found.model, found.query
    model.require_target()
    if not found.voters:
        raise InputError(f"There is no answer to change. {found.verdict}")
    goal, is_reached = _goal(found)
    columns = [model.column(feature) for feature in range(len(found.vector))]
    locked = [
        name in query.locked
        or c.name in query.locked
        or bool(c.expression and _has_feature_source(model, c))
        for name, c in zip(model.positions, columns, strict=True)
    ]
    versions = smallest_changes(
        found.predictor,
        found.vector,
        goal,
        leave_out=found.leave_out,
        locked=np.array(locked),
        steps=np.array([1 if c.kind is ColumnKind.DATE else c.step for c in columns], float),
    )
    suggestions = []
    for vector in versions:
        differs = (vector != found.vector) & ~np.isnan(vector)
        changed = {name: at for name, at in model.positions.items() if differs[at]}
        changes = {name: model.text(at, vector[at]) for name, at in changed.items()}
        # It is checked as it will be printed, with any columns that are derived from the changes.
        tried = answer(model, query.with_fields(typed_fields(model, query, changes)))
        if is_reached(tried):
            before = {name: model.brief(at, found.vector[at]) for name, at in changed.items()}
            suggestions.append(Suggestion(changes, before, tried))
    return suggestions


def has_changeable_values(found: Answer) -> bool:
    """Return whether an answer rests on anything but texts and pictures."""
    model = found.model
    if model.compares_only_pictures:
        return False
    return bool((found.explanation.used & ~model.dataset.has_contents).any())


def none_found(found: Answer) -> str:
    if found.voters and not has_changeable_values(found):
        return "No changes are suggested for a text or a picture."
    toward = found.query.toward
    wanted = "another answer"
    if toward is not None:
        wanted = f"“{toward}”" if isinstance(toward, str) else found.model.amount(toward)
    values = "other values" if found.query.locked else "values"
    return f"No change to the {values} was found that gives {wanted}."


def _has_feature_source(model: Model, column: Column) -> bool:
    return not origins(model.table.steps)[column.name].isdisjoint(model.positions)


def _goal(found: Answer) -> tuple[Goal, Callable[[Answer], bool]]:
    predictor = found.predictor
    toward = found.query.toward
    estimate = found.estimate
    if isinstance(predictor, Regressor) and estimate is not None:
        if toward is None or isinstance(toward, str):
            raise InputError("Say which value the estimate should reach.")
        side = 1 if toward >= estimate else -1
        goal = number_goal(predictor, toward, estimate)
        return (
            goal,
            lambda other: other.estimate is not None and side * (other.estimate - toward) >= 0,
        )
    assert isinstance(predictor, Classifier)
    classes = predictor.dataset.classes
    if toward == found.prediction:
        raise InputError(f"The answer is “{toward}” already.")
    wanted = np.array(classes, object) != found.prediction
    if toward is not None:
        wanted = np.arange(len(classes)) == label_named(classes, str(toward))
    goal = class_goal(predictor, wanted)
    return goal, lambda other: bool(other.vote and wanted[other.vote.prediction])
