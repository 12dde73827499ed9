"""The scikit-learn estimators, used as scikit-learn's own are."""

import copy
import doctest
import importlib
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import knn_desktop as knn
from knn_desktop.core.settings import DECLARATIONS
from knn_desktop.estimators import NeighboursClassifier, NeighboursRegressor

both = pytest.mark.parametrize("estimator", [NeighboursClassifier, NeighboursRegressor])
SIZES = ["S", "M", "L", "XL"]


def shop(rows=150, seed=0):
    """Return mixed columns with blanks, and a price that depends on four of them."""
    random = np.random.default_rng(seed)
    size = random.integers(4, size=rows)
    frame = pd.DataFrame(
        {
            "grams": random.normal(size=rows),
            "size": pd.Categorical.from_codes(size, SIZES, ordered=True),
            "colour": pd.Categorical(random.choice(["red", "blue", "green"], rows)),
            "town": random.choice(["Ayr", "Ely"], rows),
            "boxed": pd.array(random.random(rows) < 0.5, "boolean"),
            "stock": pd.array(random.integers(9, size=rows), "Int64"),
        }
    )
    price = frame["grams"] + size + 2 * (frame["colour"] == "red") + 2 * (frame["town"] == "Ayr")
    frame.loc[1:3, ["town", "boxed", "stock"]] = None
    return frame, price.to_numpy()


def target_for(estimator, price):
    return price > 3 if estimator is NeighboursClassifier else price


@both
def test_every_check_of_scikit_learn_passes(estimator):
    results = check_estimator(estimator(), on_skip=None, on_fail=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    check_dataframe_column_names_consistency(estimator.__name__, estimator())


@both
def test_the_example_runs(estimator):
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(estimator):
        runner.run(example)
    assert runner.tries and not runner.failures


def test_the_parameters_are_the_settings():
    defaults = {name: one.default for name, one in DECLARATIONS.items()}
    expected = defaults | {"auto": True, "weights": None, "independent_rows": False, "text": None}
    assert NeighboursClassifier().get_params() == expected
    assert NeighboursRegressor().get_params().items() <= expected.items()


def test_a_mixed_frame_is_answered_as_load_answers_it():
    frame, price = shop()
    new, truth = shop(40, seed=1)
    model = NeighboursRegressor().fit(frame, price)
    loaded = knn.load(frame.assign(price=price), estimate="price", auto=True)
    answers = [loaded.classify(row) for row in new.iloc[4:10].to_dict("records")]
    assert_allclose(model.predict(new.iloc[4:10]), [one.estimate for one in answers])
    assert_allclose(model.predict_range(new.iloc[4:10]), [one.range for one in answers])
    assert model.score(new, truth) > 0.8


def test_the_textbook_model_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    X, queries = random.normal(size=(2, 60, 3))
    y = random.choice([2, 10, -1], 60)  # Their text sorts in another order.
    ours = NeighboursClassifier(5, auto=False, scaling="none").fit(X, y)
    theirs = KNeighborsClassifier(5).fit(X, y)
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))
    distances, rows = theirs.kneighbors(queries)
    found = ours.neighbours(queries)
    assert_array_equal(found["query"], np.repeat(range(60), 5))
    assert_array_equal(found["row"], rows.ravel())
    assert_array_equal(found["target"], y[rows.ravel()])
    assert_allclose(found["distance"], distances.ravel())


@pytest.mark.parametrize(
    ("labels", "dtype"),
    [
        ([10, 2], "Int64"),
        ([10, 2], object),
        ([True, False], "boolean"),
        (["b", "a"], "category"),
        (["1", "01"], "string"),
    ],
)
def test_the_labels_are_the_callers_own(labels, dtype):
    X = np.r_[0:20, 50:70][:, None]
    model = NeighboursClassifier().fit(X, pd.Series(labels, dtype=dtype).repeat(20))
    predicted = model.predict([[5], [60]]).tolist()
    assert [(one, type(one)) for one in predicted] == [(one, type(one)) for one in labels]
    assert model.classes_[model.predict_proba([[5], [60]]).argmax(axis=1)].tolist() == labels
    assert labels[0] in model.classes_[model.predict_plausible([[5]])[0]]


def test_levels_go_by_value_and_a_new_one_is_blank():
    frame, price = shop()
    model = NeighboursRegressor().fit(frame, price)
    some = frame.iloc[5:15]
    recoded = some.assign(
        size=some["size"].astype(str),
        colour=some["colour"].cat.reorder_categories(["red", "green", "blue"]),
        boxed=some["boxed"].astype(int),
    )
    assert_array_equal(model.predict(recoded), model.predict(some))
    for name in "size", "colour", "town":
        new = model.predict(some.assign(**{name: "new"}))
        assert_array_equal(new, model.predict(some.assign(**{name: None})))
        assert not np.allclose(new, model.predict(some))


@pytest.mark.parametrize(
    "cells",
    [
        pd.Categorical(SIZES, SIZES, ordered=True),
        pd.date_range("2024-01-01", periods=4, tz="Asia/Tokyo"),
        pd.date_range("2024-01-01", periods=4).date,
        pd.period_range("2024-01-01", periods=4),
        pd.to_timedelta(range(4), "h"),
        pd.array([1, 2, 3, 4], object),
    ],
)
def test_ordered_cells_keep_their_order(cells):
    frame = pd.DataFrame({"x": cells, "empty": None})
    model = NeighboursRegressor(4, auto=False).fit(frame, range(4))
    found = model.neighbours(frame.iloc[:1].assign(empty="now filled"))
    assert_allclose(found["distance"], [0, 1 / 3, 2 / 3, 1])


def test_a_list_keeps_its_numbers_beside_text():
    model = NeighboursRegressor(1, auto=False).fit([[1, "a"], [5, "a"], [9, "b"]], [1, 2, 3])
    assert model.predict([[4.5, "a"]]).tolist() == [2]


def test_a_row_with_nothing_to_compare_is_answered_from_all_rows():
    X = np.arange(40.0)[:, None]
    y = np.where(X[:, 0] < 10, 10, 2)
    blank = [[np.nan]]
    classifier = NeighboursClassifier().fit(X, y)
    assert classifier.predict(blank).tolist() == [2]
    assert classifier.predict_proba(blank).tolist() == [[0.75, 0.25]]
    assert classifier.predict_plausible(blank).all()
    assert classifier.neighbours(blank).empty
    flagging = NeighboursClassifier(positive=10, threshold=0.2).fit(X, y)
    assert flagging.predict([[np.nan], [35]]).tolist() == [10, 2]
    regressor = NeighboursRegressor().fit(X, y)
    assert regressor.predict(blank).tolist() == [4]
    assert regressor.predict_range(blank).tolist() == [[2, 10]]


@pytest.mark.parametrize("by", ["groups", "time"])
def test_related_rows_do_not_vouch_for_each_other(by):
    random = np.random.default_rng(0)
    person = np.repeat(range(20), 10)
    X = random.normal(size=(20, 3))[person] + random.normal(size=(200, 3)) / 100
    y = random.normal(size=20)[person] + random.normal(size=200) / 100
    given = {"groups": [f"p{one}" for one in person], "time": pd.to_datetime(person, unit="D")}
    naive = NeighboursRegressor().fit(X, y)
    told = NeighboursRegressor().fit(X, y, **{by: given[by]})
    assert np.diff(told.predict_range(X)).mean() > 5 * np.diff(naive.predict_range(X)).mean()


@both
def test_a_copy_answers_alike_without_learning_or_caches(estimator, monkeypatch):
    frame, price = shop(300)
    model = estimator().fit(frame, target_for(estimator, price))
    size = len(pickle.dumps(model))
    answer = "predict_proba" if estimator is NeighboursClassifier else "predict_range"
    expected = getattr(model, answer)(frame)
    assert len(pickle.dumps(model)) < 1.01 * size < 3 * 8 * frame.size
    monkeypatch.delattr("knn_desktop.core.learn.learned.learn_weights")
    for other in pickle.loads(pickle.dumps(model)), copy.deepcopy(model):
        assert_array_equal(getattr(other, answer)(frame), expected)
    with pytest.raises(NotFittedError):
        clone(model).predict(frame)


def test_the_model_keeps_its_own_copy_of_the_rows():
    X = np.arange(6.0)[:, None]
    y = np.arange(6.0)
    model = NeighboursRegressor(1, auto=False).fit(X, y)
    X[:] = y[:] = 0
    assert model.predict([[4]]).tolist() == [4]


@both
def test_a_pipeline_in_a_grid_search(estimator):
    frame, price = shop()
    columns = make_column_transformer(("drop", ["stock"]), remainder="passthrough")
    pipeline = make_pipeline(columns.set_output(transform="pandas"), estimator(auto=False))
    name = f"{estimator.__name__.lower()}__k"
    search = GridSearchCV(pipeline, {name: [100, 3]}, cv=3, error_score="raise")
    search.fit(frame, target_for(estimator, price))
    assert search.best_estimator_[-1].k_ == 3
    assert search.best_score_ > 0.6


@pytest.mark.parametrize(
    ("cells", "y", "options", "message"),
    [
        ([1, "?", 3], "aab", {}, "“x” holds values of type int, str"),
        ([1, np.inf, 3], "aab", {}, "“x” holds an infinite"),
        ([1, 2, 3], ["a", np.nan, "b"], {}, "y is blank"),
        ([1, 2, 3], "ab", {}, "y has 2"),
        ([1, 2, 3], "aab", {"time": list("xyz")}, "numbers or dates"),
        ([1, 2, 3], "aab", {"groups": [1, 2]}, "one value for each"),
        ([1, 2, 3], "aab", {"groups": [1, 2, 3], "time": [1, 2, 3]}, "only one of"),
    ],
)
def test_bad_input_is_named_and_leaves_no_model(cells, y, options, message):
    model = NeighboursClassifier().fit([[1], [2]], [0, 1])
    with pytest.raises((TypeError, knn.InputError), match=message):
        model.fit(pd.DataFrame({"x": cells}), list(y), **options)
    with pytest.raises(NotFittedError):
        model.predict([[1]])


def test_a_column_cannot_change_its_type():
    model = NeighboursRegressor().fit(pd.DataFrame({"x": [1, 2, 3]}), [1, 2, 3])
    with pytest.raises(knn.InputError, match="“x” held numbers in fitting, but now holds labels"):
        model.predict(pd.DataFrame({"x": ["two"]}))


def test_a_choice_with_no_effect_warns():
    with pytest.warns(UserWarning, match="distance has no effect unless auto=False"):
        NeighboursRegressor(distance="cosine").fit([[1], [2], [3]], [1, 2, 3])


def test_the_rest_of_the_package_leaves_scikit_learn_alone():
    script = "import sys; from knn_desktop import *; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_missing_scikit_learn_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    monkeypatch.delitem(sys.modules, "knn_desktop.estimators")
    with pytest.raises(ImportError, match="needs scikit-learn"):
        importlib.import_module("knn_desktop.estimators")
