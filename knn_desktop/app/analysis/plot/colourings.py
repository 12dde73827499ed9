"""What the rows on the plot are coloured by, with the key that says so."""

from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.app.analysis.colours import class_mark, row_marks, scale_marks, scale_of
from knn_desktop.app.analysis.model import Model, list_plan, with_chances_on
from knn_desktop.app.analysis.wording import amount
from knn_desktop.app.state.document import Document
from knn_desktop.app.state.view import ColourBy
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.evaluate.evaluations import AnyEvaluation, Evaluation
from knn_desktop.core.plane.number_scale import NumberScale
from knn_desktop.core.targets import NO_CLASS
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.table.column import Column
from knn_desktop.util.arrays import Floats, Ints

_MOST_LEVELS = 10  # of a column; there are no more hues
_MOST_ROWS_ALL_TESTED = 50_000
_RIGHT, _WRONG = 0, 4  # blue and vermilion
_NAMED_PLACES = 0, 0.5, 1  # A scale is not linear, so its middle is named as well as its ends.


@dataclass(frozen=True)
class ColourKey:
    title: str = ""
    entries: tuple[tuple[str, int], ...] = ()  # each a name and its mark
    scale: tuple[str, ...] = ()  # the values at the colour scale's start, middle and end


@dataclass(frozen=True, eq=False)
class Colouring:
    marks: Ints  # (rows,)
    key: ColourKey
    is_by_target: bool = False


@dataclass(frozen=True, eq=False)
class HeldOutAnswers:
    dataset: Dataset
    evaluation: AnyEvaluation


@dataclass(frozen=True)
class ColourChoice:
    by: ColourBy = ColourBy.TARGET
    column: Column | None = None
    answers: HeldOutAnswers | None = None  # None until they have been worked out
    positive: str | None = None  # whose chance is shown; None for each row's own answer
    problem: str = ""  # why there are no such answers


def colour_options(model: Model) -> dict[tuple[ColourBy, str | None], str]:
    """Return all that the rows can be coloured by, each with its title."""
    options: dict[tuple[ColourBy, str | None], str] = {
        (ColourBy.TARGET, None): model.target or "Nothing"
    }
    if model.has_chances:
        options[ColourBy.CHANCE, None] = "The chance"
    if model.target:
        options[ColourBy.OUTCOME, None] = "How far off" if model.estimates else "Right and wrong"
    columns = (one.name for one in model.table.columns if can_colour(model, one))
    return options | {(ColourBy.COLUMN, name): name for name in columns}


def can_colour(model: Model, column: Column) -> bool:
    """Return whether a column can stand in for the target. Names and prose would say nothing."""
    is_prose = column.kind is ColumnKind.TEXT and column.holds_prose
    return column is not model.table.target and not (column.is_distinct or is_prose)


def held_out_answers(document: Document, model: Model) -> HeldOutAnswers:
    """Answer the rows by models that never saw them. Of a large table, only a sample is."""
    plan = replace(list_plan(document.plan), all_rows=model.table.rows <= _MOST_ROWS_ALL_TESTED)
    tested = with_chances_on(document, model) if model.has_chances else model
    return HeldOutAnswers(model.dataset, tested.score(plan))


def colouring_for(model: Model, choice: ColourChoice) -> Colouring:
    if choice.by is ColourBy.TARGET:
        return Colouring(row_marks(model, slice(None)), target_key(model), is_by_target=True)
    if choice.column:
        return _by_column(choice.column, model.dataset.shown_rows())
    marks = np.full(len(model.dataset), NO_CLASS)
    if choice.answers is None:
        return Colouring(marks, ColourKey(choice.problem or "Testing the rows…"))
    found = choice.answers.evaluation
    marks[found.rows], key = _by_answers(found, choice)
    if len(found.rows) < len(model.dataset.shown_rows()):
        key = replace(key, entries=(*key.entries, ("not tested", NO_CLASS)))
    return Colouring(marks, key)


def target_key(model: Model) -> ColourKey:
    if scale := scale_of(model.dataset):
        return ColourKey(model.target, scale=_scale_texts(scale))
    classes = model.dataset.classes
    target = model.table.target
    if target and target.kind is ColumnKind.ORDINAL:
        classes = tuple(name for name in target.levels if name in classes)
    return ColourKey(model.target, tuple((name, class_mark(model, name)) for name in classes))


def _scale_texts(scale: NumberScale) -> tuple[str, ...]:
    return tuple(amount(scale.value_at(place)) for place in _NAMED_PLACES)


def _by_column(column: Column, rows: Ints) -> Colouring:
    known = column.values[rows]
    known = known[~np.isnan(known)]
    blank = (("blank", NO_CLASS),) if len(known) < len(rows) else ()
    if column.kind in MEASURED and len(known):
        scale = NumberScale.over(known)
        texts = _scale_texts(scale)
        if column.kind is ColumnKind.DATE:
            texts = tuple(column.format(scale.value_at(place) // 1) for place in _NAMED_PLACES)
        marks = _on_scale(scale, column.values)
        return Colouring(marks, ColourKey(column.name, blank, texts))
    counts = np.bincount(known.astype(np.intp), minlength=len(column.levels))
    present = np.count_nonzero(counts)
    shown = np.sort(np.argsort(-counts, kind="stable")[: min(present, _MOST_LEVELS)])
    by_level = np.full(len(column.levels) + 1, NO_CLASS)
    by_level[shown] = np.arange(len(shown))
    entries = tuple((column.levels[level], mark) for mark, level in enumerate(shown.tolist()))
    rest = (("others", NO_CLASS),) if present > len(shown) else blank
    levels = column.level_indices().clip(max=len(column.levels))
    return Colouring(by_level[levels], ColourKey(column.name, entries + rest))


def _on_scale(scale: NumberScale, values: Floats) -> Ints:
    return scale_marks(np.where(np.isnan(values), np.nan, scale.place(values)))


def _by_answers(found: AnyEvaluation, choice: ColourChoice) -> tuple[Ints, ColourKey]:
    """Return the marks of the tested rows, and their key."""
    if not isinstance(found, Evaluation):
        errors = np.abs(found.estimates - found.truth)
        scale = NumberScale.over(errors)
        return _on_scale(scale, errors), ColourKey("Off by", scale=_scale_texts(scale))
    if choice.by is ColourBy.OUTCOME:
        key = ColourKey("When held out", (("right", _RIGHT), ("wrong", _WRONG)))
        return np.where(found.predicted == found.truth, _RIGHT, _WRONG), key
    title = "Chance of its answer"
    labels = found.predicted
    if choice.positive is not None:
        title = f"Chance of {choice.positive}"
        labels = np.full(len(labels), found.classes.index(choice.positive))
    chances = found.answers.probabilities[np.arange(len(labels)), labels]
    marks = scale_marks(np.where(found.answers.answered, chances, np.nan))
    return marks, ColourKey(title, scale=("0%", "50%", "100%"))
