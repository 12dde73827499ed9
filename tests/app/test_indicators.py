"""Suggested changes and filled blanks keep a set of 0/1 columns consistent."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from knn_desktop import load
from knn_desktop.app.analysis.case.filling import filled
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.state.document import Document, Query
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.explain.indicators import indicator_sets
from knn_desktop.data.read.reading import read_table

PATH = Path(__file__).parents[1] / "data" / "inputs" / "one-hot.csv"
COLOURS = ["colour_blue", "colour_green", "colour_red"]


@pytest.mark.parametrize("seed", range(5))
def test_sets_are_found_in_any_order_and_independent_flags_are_not(seed):
    generator = np.random.default_rng(seed)
    whole = np.eye(4)[generator.integers(4, size=400)]
    partial = np.eye(4)[generator.integers(4, size=400)][:, 1:]
    flags = generator.random((400, 6)) < [0.5, 0.3, 0.1, 0.02, 0.02, 0.01]
    order = generator.permutation(13) if seed else np.arange(13)
    values = np.hstack([whole, partial, flags])[:, order]
    dataset = Dataset.from_arrays(values, np.arange(400) % 2, list("abcdefghijklm"))
    found = indicator_sets(dataset, dataset.training_rows())
    sets = {(*sorted(order[one.features]), one.is_complete) for one in found}
    assert sets == {(0, 1, 2, 3, True), (4, 5, 6, False)}


@pytest.mark.parametrize(("auto", "kind"), [(False, int), (True, int), (False, bool)])
def test_a_suggestion_sets_exactly_one_colour(auto, kind):
    analysis = load(pd.read_csv(PATH).astype(dict.fromkeys(COLOURS, kind)), auto=auto)
    recoloured = 0
    for row in range(1, 7):
        for suggestion in analysis.what_if(analysis.classify(row=row)):
            assert sorted(suggestion.answer.vector[1:]) == [0, 0, 1]
            recoloured += not suggestion.changes.keys().isdisjoint(COLOURS)
    assert recoloured


def test_a_locked_colour_holds_its_whole_set():
    analysis = load(PATH)
    for suggestion in analysis.what_if(analysis.classify(row=1), lock=["colour_blue"]):
        assert list(suggestion.changes) == ["age"]


def test_no_colour_may_be_set_where_some_rows_have_none():
    analysis = load(PATH, ignore=["colour_red"])
    suggestions = analysis.what_if(analysis.classify(row=1))
    assert {"colour_blue": "0"} in [suggestion.changes for suggestion in suggestions]
    assert all(suggestion.answer.vector[1:].sum() <= 1 for suggestion in suggestions)


@pytest.mark.parametrize("given", [{}, {"colour_red": 0.0}, {"colour_green": 1.0}])
def test_filled_blanks_give_exactly_one_colour(given):
    model = Model.of(Document(read_table(PATH)))
    for age in range(20, 70, 7):
        query = filled(model, Query({"age": float(age), **given}))
        assert sorted(query.fields[name] for name in COLOURS) == [0, 0, 1]
        assert given.items() <= query.fields.items()
