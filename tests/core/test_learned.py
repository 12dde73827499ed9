"""The learned model, its chances and its decision rules."""

from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import (
    Classifier,
    Dataset,
    Folds,
    InputError,
    LastRows,
    Regressor,
    Settings,
    evaluate,
)
from knn_desktop.core.explain.contributions import contributions
from knn_desktop.core.learn.calibration.ridge import ridge_path
from tests.core.oracle import Oracle
from tests.core.tables import assert_shares_like, blobs, mixed, mixed_queries, table

pytestmark = pytest.mark.filterwarnings("error")
AUTO = Settings(auto=True)


def noisy(rows, seed=0, rare=0.0, noise=6):
    """Two classes whose true chance depends on two features of many."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, 2 + noise))
    chances = 1 / (1 + np.exp(rare - 2 * values[:, 0] - values[:, 1]))
    return Dataset.from_arrays(values, np.where(rng.random(rows) < chances, "yes", "no"))


@pytest.mark.parametrize("seed", range(3))
def test_it_is_a_true_vote_under_the_weights_that_it_shows(seed):
    dataset = mixed(seed, rows=160)
    classifier = Classifier(dataset, AUTO)
    k, names = classifier.k, [feature.name for feature in dataset.features]
    weights = dict(zip(names, classifier.model.weights, strict=True))
    oracle = Oracle(
        dataset, replace(AUTO, k=k, weights=weights), taper=classifier.model.votes.taper
    )
    queries = mixed_queries(seed)
    together = classifier.predict(queries)
    for at, query in enumerate(queries):
        found, expected = classifier.explain(query), oracle.answer(query)
        assert sorted(found.rows) == sorted(expected.rows)
        assert found.distances == pytest.approx([expected.distances[r] for r in found.rows])
        assert_shares_like(found.shares, expected)
        assert together.labels[at] == found.prediction
        if expected.rows:
            assert together.chances[at] == pytest.approx(found.chances)
            assert found.chances[found.prediction] == pytest.approx(found.chances.max())
            assert found.plausible[found.prediction]


def curved(rows, seed=0, numeric=False):
    """A target that bends with each of six features, which no straight line follows."""
    rng = np.random.default_rng(seed)
    values = rng.uniform(-2, 2, (rows, 6))
    signal = np.cos(2 * values).sum(axis=1) + 1.1
    labels = rng.random(rows) < 1 / (1 + np.exp(-2 * signal))
    return Dataset.from_arrays(
        values, signal + rng.normal(0, 0.3, rows) if numeric else labels, numeric=numeric
    )


@pytest.mark.parametrize("numeric", [False, True])
def test_curved_adjustments_beat_the_earlier_recipe(numeric):
    dataset = curved(2500, numeric=numeric)
    kind = Regressor if numeric else Classifier
    old, new = (
        evaluate(
            kind(replace(dataset, learns_as_version_2=is_old), AUTO),
            LastRows(1000),
            baselines=False,
        )
        for is_old in (True, False)
    )
    if numeric:
        assert new.scores.rmse < 0.7 * old.scores.rmse and new.scores.coverage > 0.86
    else:
        assert new.brier < 0.85 * old.brier and new.calibration_error < 0.05


def test_an_adjusted_vote_is_the_same_alone_in_a_batch_and_in_its_reasons():
    classifier = Classifier(curved(800), AUTO)
    queries = curved(40, seed=1).records(range(40)).copy()
    queries[30:, 0] = np.nan
    together, overturned = classifier.predict(queries), 0
    for query, chances in zip(queries, together.chances, strict=True):
        found = classifier.explain(query)
        assert found.chances == pytest.approx(chances)
        why = contributions(classifier, query, found.prediction)
        assert why.base + why.amounts.sum() == pytest.approx(why.value)
        assert why.value == pytest.approx(found.shares[found.prediction])
        assert why.value + why.adjustments.sum() == pytest.approx(
            found.adjusted_shares[found.prediction]
        )
        overturned += any("once it is adjusted" in note for note in found.notes)
    assert overturned


@pytest.mark.parametrize("groups", [None, np.arange(40) // 4])
def test_held_out_fits_match_refitting_without_the_row_or_its_fold(groups):
    rng = np.random.default_rng(0)
    gaps, errors, curvatures = rng.normal(size=(40, 5)), rng.normal(size=40), rng.random(40)

    def solved(rows):
        gram = gaps[rows].T @ (curvatures[rows, None] * gaps[rows]) + 3 * np.eye(5)
        return np.linalg.solve(gram, errors[rows] @ gaps[rows])

    ((rates, held_out),) = ridge_path(gaps, errors, curvatures, [3], groups)
    folds = np.arange(40) if groups is None else groups % 5
    assert rates == pytest.approx(solved(np.arange(40)))
    assert held_out == pytest.approx([gaps[i] @ solved(folds != folds[i]) for i in range(40)])


def test_it_finds_the_features_that_matter_and_beats_the_textbook():
    dataset = noisy(500, noise=20)
    learned = Classifier(dataset, AUTO)
    gain = np.diff([evaluate(c, Folds(3)).scores.accuracy for c in (Classifier(dataset), learned)])
    learned.prepare()
    assert np.argsort(-learned.model.weights)[:2].tolist() == [0, 1]
    assert gain > 0.05


def test_random_labels_with_300_features_score_about_half():
    rng = np.random.default_rng(0)
    dataset = Dataset.from_arrays(rng.normal(size=(300, 300)), rng.integers(0, 2, 300))
    found = evaluate(Classifier(dataset, AUTO), Folds(5), baselines=False)
    assert 0.42 < found.scores.accuracy < 0.58


def test_a_wide_short_table_gets_honest_chances_and_ranges():
    rng = np.random.default_rng(0)
    table, noise = rng.normal(size=(690, 400)), rng.normal(size=690)
    labels, numbers, new = noise > 0, noise + table[:, :3].sum(axis=1), np.s_[90:]
    found = Classifier(Dataset.from_arrays(table[:90], labels[:90]), AUTO).predict(table[new])
    assert found.chances.max(axis=1).mean() < 0.6
    assert found.plausible[np.arange(600), labels[new].astype(int)].mean() > 0.85
    rows = Dataset.from_arrays(table[:90], numbers[:90], numeric=True)
    found = Regressor(rows, AUTO).predict(table[new])
    assert np.mean((found.low <= numbers[new]) & (numbers[new] <= found.high)) > 0.83


@pytest.mark.parametrize("rows", [36, 700])
def test_the_order_of_the_rows_changes_nothing(rows):
    dataset, queries = mixed(0, rows=rows), mixed_queries(0)
    order = np.random.default_rng(0).permutation(rows)
    features = tuple(replace(one, values=one.values[order]) for one in dataset.features)
    shuffled = Dataset(features, replace(dataset.target, labels=dataset.labels[order]))
    first, second = (Classifier(one, AUTO).predict(queries) for one in (dataset, shuffled))
    assert first.chances == pytest.approx(second.chances, abs=1e-4)


def test_a_users_k_and_weight_are_kept():
    classifier = Classifier(noisy(100), replace(AUTO, k=4, weights={"column_1": 0}))
    found = classifier.explain(np.zeros(8))
    assert (len(found.rows), found.used[0], classifier.model.weights[0]) == (4, False, 0)


def test_a_fold_learns_nothing_from_its_test_rows():
    dataset = noisy(200)
    flipped = np.r_[dataset.labels[:150], 1 - dataset.labels[150:]]
    other = replace(dataset, target=replace(dataset.target, labels=flipped))
    settings = replace(AUTO, positive="yes", catch=0.8)
    first, second = (evaluate(Classifier(one, settings), LastRows(50)) for one in (dataset, other))
    assert (first.chances == second.chances).all() and first.threshold == second.threshold


@pytest.mark.parametrize("settings", [AUTO, Settings(chances=True)], ids=["learned", "textbook"])
@pytest.mark.parametrize("blank", [[], [0]], ids=["whole", "with a blank"])
def test_chances_come_true_and_the_sets_cover_each_class(settings, blank):
    test = noisy(4000, seed=1, rare=2.5)
    queries = test.records(range(4000)).copy()
    queries[:, blank] = np.nan
    found = Classifier(noisy(1500, rare=2.5), settings).predict(queries)
    chances = found.chances[:, 1]
    for part in np.array_split(np.argsort(chances), 5):
        assert chances[part].mean() == pytest.approx(test.labels[part].mean(), abs=0.07)
    assert chances.min() > 0 and chances.max() < 1
    for label in 0, 1:
        assert found.plausible[test.labels == label, label].mean() > 0.86


def test_chances_leave_a_textbook_answer_alone():
    dataset, queries = mixed(1, rows=90), mixed_queries(1)
    plain, calibrated = (Classifier(dataset, Settings(chances=on)) for on in (False, True))
    assert plain.predict(queries).labels.tolist() == calibrated.predict(queries).labels.tolist()


def test_too_few_rows_give_the_votes_and_say_so():
    found = Classifier(blobs(12), Settings(chances=True)).explain(np.zeros(4))
    assert (found.chances == found.shares).all() and "these are the votes" in found.notes[0]


@pytest.mark.parametrize(
    "dataset",
    [
        table("ab", x=[0, 1]),
        table("aab", x=[0, 1, 2], flat=[1, 1, 1]),
        table("a" * 39 + "b", x=range(40), empty=[np.nan] * 40),
        table("ab" * 20, only=list("pq") * 20),
        blobs(1200, classes=1000),
        blobs(40, features=5000),
    ],
    ids=["two rows", "constant", "class of one", "a category", "1,000 classes", "5,000 features"],
)
def test_awkward_tables_get_an_answer(dataset):
    found = Classifier(dataset, AUTO).explain(dataset.record(0))
    assert found.rows[0] == 0 and found.chances.sum() == pytest.approx(1)


@pytest.mark.parametrize(("rule", "cut_off"), [({"threshold": 0.2}, 0.2), ({"miss_cost": 9}, 0.1)])
def test_a_rule_flags_from_its_cut_off_and_else_gives_the_likeliest_of_the_rest(rule, cut_off):
    dataset = blobs(300, apart=1)
    found = Classifier(dataset, Settings(positive="1", **rule)).predict(dataset.records(range(300)))
    flagged = found.chances[:, 1] >= cut_off
    rest = np.array([0, 2])[found.chances[:, [0, 2]].argmax(axis=1)]
    assert found.labels.tolist() == np.where(flagged, 1, rest).tolist()
    assert 0 < flagged.sum() < 300


def test_a_cut_off_catches_about_its_aim_on_new_rows():
    test = noisy(4000, seed=1, rare=3)
    classifier = Classifier(noisy(1500, rare=3), replace(AUTO, positive="yes", catch=0.75))
    flagged = classifier.predict(test.records(range(4000))).labels == 1
    assert flagged[test.labels == 1].mean() == pytest.approx(0.75, abs=0.06)
    assert flagged.mean() < 0.35


def test_changing_the_rule_learns_nothing_again(monkeypatch):
    classifier = Classifier(noisy(200), AUTO)
    classifier.prepare()
    monkeypatch.setattr("scipy.optimize.minimize", None)
    ruled = classifier.with_settings(replace(AUTO, positive="yes", threshold=0))
    assert ruled.explain(np.full(8, -3.0)).prediction == 1


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"positive": "maybe", "threshold": 0.5}, "“maybe” is not a class"),
        ({"positive": "yes", "threshold": 1.5}, "threshold"),
        ({"positive": "yes", "threshold": 0.5, "catch": 0.5}, "only one"),
        ({"catch": 0.5}, "needs positive"),
    ],
)
def test_a_rule_that_cannot_be_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        Classifier(noisy(60), Settings(**settings)).explain(np.zeros(8))


def test_groups_are_held_out_together():
    rng = np.random.default_rng(0)
    people, labels = rng.normal(size=(60, 3)), rng.integers(0, 2, 60)
    groups = np.repeat(np.arange(60), 4)
    dataset = Dataset.from_arrays(people[groups] + rng.normal(0, 0.01, (240, 3)), labels[groups])
    classifier = Classifier(dataset, Settings(k=1))
    assert evaluate(classifier, Folds()).scores.accuracy > 0.95  # Nothing says who is who.
    assert evaluate(classifier, Folds(), groups=groups).scores.accuracy < 0.7


@pytest.mark.parametrize("settings", [Settings(chances=True), AUTO])
def test_a_few_rows_that_are_all_answered_rightly_do_not_make_an_answer_certain(settings):
    def surest(rows):
        labels = np.arange(rows) % 8 == 0
        values = np.random.default_rng(0).normal(size=(rows, 2)) + 20 * labels[:, None]
        classifier = Classifier(Dataset.from_arrays(values, labels), settings)
        return classifier.predict([[0, 0]]).probabilities.max()

    assert 0.9 < surest(32) < 0.98
    assert surest(800) > 0.995
