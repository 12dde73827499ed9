"""New rows get their derived columns with the training table's kinds and bin edges."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from knn_desktop.data.expressions.calls import Call
from knn_desktop.data.expressions.evaluation import evaluate_on
from knn_desktop.data.expressions.operands import Operand, operand_of
from knn_desktop.data.expressions.shaping import derived_column
from knn_desktop.data.expressions.syntax import ExpressionError
from knn_desktop.data.notes import quoted
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.steps import AppliedStep, Derive
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError


def operand_like(like: Column, given: Floats | Sequence[str | None]) -> Operand:
    """Return new values of a training column: numbers where it has those, or else labels."""
    own = operand_of(like)
    if like.kind in MEASURED:
        return replace(own, values=np.asarray(given, float))
    if like.codebook:
        given = [like.codebook.as_label(text) if isinstance(text, str) else None for text in given]
    codes, labels = pd.factorize(np.array([*like.levels, *given], object))
    values = np.where(codes < 0, np.nan, codes)[len(like.levels) :]
    if own.is_ordered:  # a level that training never saw has no place in the order
        return replace(own, values=np.where(values < len(own.levels), values, np.nan))
    new = operand_of(replace(like, values=values, levels=tuple(labels)))
    return replace(new, is_days=own.is_days)


def derive_for(
    training: Table, applied: AppliedStep, sources: Mapping[str, Operand], rows: int
) -> tuple[Column, str]:
    """Return the column derived from new values of its sources, and a note on its blanks."""
    step = applied.step
    assert isinstance(step, Derive)
    call = Call(rows, dict(applied.edges))
    try:
        outcome = evaluate_on(step.expression, lambda n: sources[training.column(n).name], call)
    except ExpressionError as error:
        raise InputError(f"{quoted(step.name)} cannot be worked out. {error}") from None
    note = f"{quoted(step.name)} has {call.blank_note}" if call.blanked else ""
    return derived_column(step, outcome.operand), note
