"""Typical values for a query's blanks, taken from the query's own neighbours."""

from dataclasses import replace

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.state.document import Query
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.explain.indicators import IndicatorSet, indicator_sets
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample
from knn_desktop.util.text import listed, shortened


def filled(model: Model, query: Query) -> Query:
    """Fill the query's blanks, and any values assumed before, and mark them as assumed.

    Where its neighbours have no value either, or it has no neighbours, all training rows decide.
    A text or a picture has no typical value, and stays blank.
    """
    given = {name: value for name, value in query.fields.items() if name not in query.assumed}
    vector = model.vector(replace(query, fields=given | dict.fromkeys(query.assumed)))
    predictor, leave_out = model.predictor_for(query)
    voters = predictor.explain(vector, leave_out=leave_out).rows
    everyone = sample(predictor.training_rows, 20_000)
    features = model.dataset.features
    near, overall = ([one.typical(rows) for one in features] for rows in (voters, everyone))
    typical = np.where(np.isnan(near), overall, near)
    for one in indicator_sets(model.dataset, predictor.training_rows):
        typical[one.features] = _typical_of_set(model.dataset, one, vector, voters, everyone)
    typical[model.dataset.has_contents] = np.nan
    values = model.fields(np.where(np.isnan(vector), typical, np.nan))
    assumed = {name: value for name, value in values.items() if value is not None}
    if not assumed:
        return query
    return replace(query, fields=given | assumed, changed=True, assumed=frozenset(assumed))


def assumed_values(model: Model, query: Query) -> dict[str, str]:
    """Return the values that were filled in, by feature, as text that can be typed back."""
    vector = model.vector(query)
    places = {name: at for name, at in model.positions.items() if name in query.assumed}
    return {name: model.text(at, vector[at]) for name, at in places.items()}


def assumed_note(model: Model, query: Query) -> str:
    values = (f"{name} = {shortened(text)}" for name, text in assumed_values(model, query).items())
    return f"Assumed, as typical of its neighbours: {listed(values, most=4)}."


def _typical_of_set(
    dataset: Dataset, one: IndicatorSet, vector: Floats, voters: Ints, everyone: Ints
) -> Floats:
    """Return the set's commonest values among the rows that agree with what the query gives."""
    given = vector[one.features]
    is_blank = np.isnan(given)
    typical = np.zeros(len(given))
    if not is_blank.any() or (given == 1).any():
        return typical
    for rows in voters, everyone:
        values = dataset.gather(one.features, rows).T
        values = values[~np.isnan(values).any(axis=1) & ~values[:, ~is_blank].any(axis=1)]
        if len(values):
            choices = (values @ np.arange(1, len(given) + 1)).astype(np.intp)  # 0 where none is set
            return np.asarray(values[np.bincount(choices)[choices].argmax()])
    typical[is_blank.argmax()] = one.is_complete
    return typical
