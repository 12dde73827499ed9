"""What a score was tested on, in plain words."""

import re

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.state.document import Plan
from knn_desktop.core.evaluate.evaluations import AnyEvaluation
from knn_desktop.core.holdout import Folds, LastRows, RandomShare
from knn_desktop.core.relations import HeldOutBy, Relation
from knn_desktop.data.names import words_of
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.table.table import Table
from knn_desktop.util.text import counted

_NOUNS = (
    "patient subject participant respondent volunteer person individual user customer client "
    "member employee student donor speaker player driver household account author machine device "
    "sensor engine unit vehicle animal specimen site school store hospital"
)
_NAMES_A_NOUN = re.compile(
    rf"(?:id)?({_NOUNS.replace(' ', '|')})s?(?:id|no|nr|num|number|#|key|code|name)?"
)
_SEVERAL_DAYS = 10


def tested_on(model: Model, plan: Plan, found: AnyEvaluation) -> str:
    """Name the rows that a score stands for, such as “patients that it has not seen”."""
    if plan.test:
        text = f"the test file {plan.test.name}"
    elif plan.independent_rows:
        text = "rows taken as independent"
    elif found.relation.kind in (HeldOutBy.ROWS, HeldOutBy.COPIES):
        text = f"{_rows_noun(model.table)} that it has not seen"
    else:
        text = unseen_rows(model, found.relation)
    return text + sample_note(found)


def describe_test(model: Model, plan: Plan, found: AnyEvaluation, *, plainly: bool = False) -> str:
    """Name those rows, and say how they were held out. The words follow “Tested on”.

    `plainly` avoids the technical term, for a reader such as a buyer.
    """
    plan = model.plan_in_effect(plan)
    text = _holdout(plan, found.relation, plainly)
    if found.held_out_by is HeldOutBy.COPIES:
        text += ", with copies kept together"
    elif found.held_out_by is not HeldOutBy.ROWS:
        text = f"{unseen_rows(model, found.relation)}, by {text}"
    text += sample_note(found)
    if plan.scale_on_all_rows:
        text += ", scaled on all rows"
    if plan.winner:
        text += ", with the search repeated in each training part"
    return text


def unseen_rows(model: Model, relation: Relation) -> str:
    """Name the rows that are new to a model when a relation is held out."""
    if relation.kind is HeldOutBy.GROUP:
        return f"{_members(relation.column or '')} that it has not seen"
    if relation.kind is HeldOutBy.COPIES:
        return "new rows, with copies kept together"
    if relation.kind is HeldOutBy.ROWS:
        return "rows that it has not seen"
    if relation.times is None:
        return "periods that it has not seen"
    column = model.table.find(relation.column or "")
    if column and column.kind is not ColumnKind.DATE:
        return f"rows with a later “{column.name}”"
    days = relation.times[np.isfinite(relation.times)]
    return "later days" if len(days) and np.ptp(days) >= _SEVERAL_DAYS else "later times"


def _rows_noun(table: Table) -> str:
    """Return what the rows are, if each has an id of its own under a name such as `customerID`."""
    ids = table.id_column
    is_telling = ids and _NAMES_A_NOUN.fullmatch("".join(words_of(ids.name)))
    return _members(ids.name) if ids and is_telling and ids.distinct == table.rows else "rows"


def _members(column: str) -> str:
    """Return the plural for what a column of ids names."""
    named = _NAMES_A_NOUN.fullmatch("".join(words_of(column)))
    if named is None:
        return f"values of “{column}”"
    return "people" if named[1] == "person" else f"{named[1]}s"


def _holdout(plan: Plan, relation: Relation, plainly: bool) -> str:
    is_forward = relation.times is not None
    match plan.holdout:
        case _ if plan.test:
            return f"the test file {plan.test.name}"
        case LastRows(count=rows):
            return f"the last {counted(rows, 'row')} held out"
        case RandomShare(share=share):
            return f"{'the latest' if is_forward else 'a random'} {share * 100:g}% held out"
        case _ if is_forward:
            return "periods that are each answered from the earlier rows"
        case Folds(count=folds):
            return f"{folds} parts held out in turn" if plainly else f"{folds} stratified folds"
        case _:
            return "leave-one-out"


def sample_note(found: AnyEvaluation) -> str:
    """Return the words that follow a score of only some rows, or none."""
    rows = len(found.rows)
    return f" (a sample of {rows:,} rows)" if rows < found.testable else ""
