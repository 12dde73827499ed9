"""These sentences say which values and which rows an answer rests on."""

import numpy as np

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.relations import HeldOutBy
from knn_desktop.util.arrays import Floats
from knn_desktop.util.text import counted


def values_used(dataset: Dataset, vector: Floats, row: int | None) -> str:
    """Say how many features a case has, and how many of them come from its `row`."""
    given = int((~np.isnan(vector)).sum())
    total = len(vector)
    if given < total:
        others = "the other is" if total - given == 1 else "the others are"
        text = f"Uses {given} of {counted(total, 'feature')}; {others} blank."
    else:
        few = {1: "the one feature", 2: "both features"}
        text = f"Uses {few.get(total, f'all {total:,} features')}."
    if row is None:
        return text
    kept = int((vector == dataset.record(row)).sum())
    lead = "Uses" if kept == total else text
    return f"{lead} {counted(kept, 'value')} from row {row + 1:,}, which does not vote."


def relations_left_out(predictor: Predictor, row: int | None) -> str:
    """Say which other rows do not vote on a row, because they belong with it."""
    if predictor.model.left_out(row) is None or predictor.data.relation().groups is None:
        return ""
    relation = predictor.data.relation()
    others = len(predictor.training_rows) - len(predictor.training.without(row)) - 1
    if not others:
        return ""
    verb = "does" if others == 1 else "do"
    if relation.kind is HeldOutBy.COPIES:
        return f"Nor {verb} its {'copy' if others == 1 else f'{others:,} copies'}."
    tie = "in its block of time"
    if relation.kind is HeldOutBy.GROUP:
        tie = f"with the same {relation.column}"
    return f"Nor {verb} the {counted(others, 'other row')} {tie}."
