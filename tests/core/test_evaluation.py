"""Holding rows out, scoring them, choosing settings and reviewing labels."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.evaluate.cross_validation import evaluate
from knn_desktop.core.evaluate.quick import compare_errors
from knn_desktop.core.evaluate.scores import roc_curve, score
from knn_desktop.core.evaluate.splits import Procedure, Split
from knn_desktop.core.evaluate.tuning import k_curve, search_settings
from knn_desktop.core.evaluate.uncertainty import wilson_interval
from knn_desktop.core.explain.review import find_suspects
from knn_desktop.core.holdout import Folds, LastRows, LeaveOneOut, RandomShare
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.relations import INDEPENDENT
from knn_desktop.core.settings import Settings, Votes
from knn_desktop.core.targets import NO_CLASS, ClassTarget
from knn_desktop.util.errors import InputError
from tests.core.oracle import Oracle
from tests.core.tables import blobs, mixed, table

pytestmark = pytest.mark.filterwarnings("error")

for_every_holdout = pytest.mark.parametrize(
    "holdout", [Folds(4, seed=3), LeaveOneOut(), RandomShare(), LastRows(9)], ids=repr
)


@for_every_holdout
@pytest.mark.parametrize("on_all_rows", [False, True])
def test_each_row_is_scored_by_its_training_part_alone(holdout, on_all_rows):
    dataset, settings = mixed(1), Settings(k=3, scaling="zscore", categories="mvdm")
    classifier = Classifier(dataset, settings)
    found = evaluate(classifier, holdout, scale_on_all_rows=on_all_rows)
    for row, label in zip(found.rows, found.predicted, strict=True):
        scorer, leave_out = Split(classifier, Procedure(holdout, on_all_rows)).scorer_of(row)
        rows = scorer.training.without(leave_out)
        oracle = Oracle(dataset, settings, rows, classifier.training_rows if on_all_rows else None)
        assert row not in rows
        assert oracle.answer(dataset.record(row)).prediction == label
        assert scorer.explain(dataset.record(row), leave_out=leave_out).prediction == label


@pytest.mark.parametrize("settings", [Settings(scaling="zscore"), Settings(distance="pebls")])
def test_changing_held_out_rows_cannot_change_what_a_fold_learned(settings):
    dataset = replace(mixed(2), relation=INDEPENDENT)  # The spoiled rows will be copies.
    fold, _ = Split(Classifier(dataset, settings), Procedure(Folds(3))).scorer_of(0)
    held_out = ~np.isin(np.arange(len(dataset)), fold.training_rows)
    features = tuple(
        replace(f, values=np.where(held_out, 1 if f.levels else 1e9, f.values))
        for f in dataset.features
    )
    spoiled, _ = Split(
        Classifier(replace(dataset, features=features), settings), Procedure(Folds(3))
    ).scorer_of(0)
    before, after = (c.predict(dataset.records(range(36))) for c in (fold, spoiled))
    np.testing.assert_array_equal(before.shares, after.shares)
    np.testing.assert_array_equal(before.reach, after.reach)


def test_folds_and_shares_are_stratified_and_seeded():
    classifier = Classifier(table("a" * 80 + "b" * 20, x=range(100)))
    fold, _ = Split(classifier, Procedure()).scorer_of(0)
    assert fold.training.class_sizes.tolist() == [72, 18]
    first, again, other = (evaluate(classifier, RandomShare(0.3, seed)) for seed in (0, 0, 1))
    assert first.scores.support.tolist() == [24, 6]
    assert first.rows.tolist() == again.rows.tolist() != other.rows.tolist()
    assert first.majority_accuracy == 0.8


def test_the_baselines_do_not_see_the_row_left_out():
    found = evaluate(Classifier(table("aaabbb", x=[0, 1, 2, 7, 8, 9])), LeaveOneOut())
    assert (found.majority_accuracy, found.linear_accuracy) == (0.5, 1)


@pytest.mark.parametrize(
    ("labels", "settings", "holdout", "words"),
    [
        ("aaaabb", {}, Folds(3), "fewer rows than folds are missing from some folds' tests: b."),
        ("aaaaab", {}, LeaveOneOut(), "one row cannot be predicted"),
        ("aaabbb", {}, Folds(10), "6 folds were used"),
        ("aaabbb", {"k": 6}, Folds(3), "as few as 4 rows"),
        ("aaabbb", {"k": 6}, LeaveOneOut(), "as few as 5 rows"),
        ("aabbcc", {}, LastRows(2), "no training rows cannot be predicted: c."),
        ("aaabbb", {"rote": True}, LeaveOneOut(), "answered 2 of 6"),
    ],
)
def test_awkward_splits_are_handled_and_explained(labels, settings, holdout, words):
    classifier = Classifier(table(labels, x=[0, 0, 2, 3, 4, 5]), Settings(**settings))
    assert any(words in note for note in evaluate(classifier, holdout).notes)


def test_impossible_splits_are_refused():
    classifier = Classifier(table(["a", "b", None], x=[0, 1, 2]))
    with pytest.raises(InputError, match="has a class"):
        evaluate(classifier, LastRows(1))
    with pytest.raises(InputError, match="none to train on"):
        evaluate(classifier, LastRows(9))
    with pytest.raises(InputError, match="Row 1 was not"):
        Split(classifier, Procedure(LastRows(2))).scorer_of(0)


def test_scores_match_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, 200)
    predicted = np.where(rng.random(200) < 0.6, truth, rng.integers(NO_CLASS, 3, 200))
    found = score(truth, predicted, 4)
    expected = metrics.precision_recall_fscore_support(
        truth, predicted, labels=[0, 1, 2], average=None
    )
    measures = np.array([found.precision, found.recall, found.f1, found.support])
    np.testing.assert_allclose(measures[:, :3], expected)
    assert np.isnan(measures[:3, 3]).all()
    assert found.kappa == pytest.approx(metrics.cohen_kappa_score(truth, predicted))
    assert found.balanced_accuracy == pytest.approx(expected[1].mean())
    assert found.confusion[:, -1].sum() == found.total - found.answered == sum(predicted < 0)


def test_wilsons_interval():
    assert wilson_interval(0.8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert wilson_interval(1, 10) == pytest.approx((0.7225, 1), abs=1e-4)


def test_the_roc_curve_matches_scikit_learns():
    rng = np.random.default_rng(0)
    positive = rng.random(100) < 0.4
    shares = rng.binomial(5, np.where(positive, 0.7, 0.3)) / 5
    found = roc_curve(positive, shares)
    expected = metrics.roc_curve(positive, shares, drop_intermediate=False)
    np.testing.assert_allclose(
        [found.false_positive_rates, found.true_positive_rates], expected[:2]
    )
    assert found.area == pytest.approx(metrics.roc_auc_score(positive, shares))


@for_every_holdout
@pytest.mark.parametrize(("votes", "balanced"), [("equal", False), ("inverse", True)])
def test_each_point_of_the_k_curve_equals_an_evaluation(holdout, votes, balanced):
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 4, (2, 45)) + rng.choice([0, 7e-10, 14e-10], (2, 45))  # chains of ties
    dataset = table(rng.choice(list("aabc"), 45), x=x, y=y)
    curve = k_curve(
        Classifier(dataset, Settings(votes=votes)),
        holdout,
        max_k=14,
        aim="balanced" if balanced else None,
    )
    assert curve.ks.tolist() == list(range(1, 15))
    for k, point in zip(curve.ks, curve.held_out, strict=True):
        found = evaluate(
            Classifier(dataset, Settings(k, votes=votes)), holdout, baselines=False
        ).scores
        assert point == pytest.approx(found.balanced_accuracy if balanced else found.accuracy)
    assert curve.held_out[curve.best_k - 1] == curve.held_out.max()
    assert (curve.low <= curve.held_out).all() and (curve.held_out <= curve.high).all()


def test_the_k_curves_range_and_training_accuracy():
    dataset = blobs(1200, apart=0.5)
    curve = k_curve(Classifier(dataset))
    assert curve.ks[-1] == 35
    own = Classifier(dataset).predict(dataset.records(range(1200))).labels
    assert curve.training[[0, 4]].tolist() == [1, np.mean(own == dataset.labels)]
    assert k_curve(Classifier(dataset, Settings(k=50))).ks[-1] == 50
    assert "stops at 9" in k_curve(Classifier(blobs(10)), max_k=99).notes[-1]


def test_the_search_of_settings_ranks_true_scores():
    dataset = mixed(0)
    candidates = search_settings(Classifier(dataset), Procedure(Folds(3)), "accuracy", 5)
    models = {(one.settings.distance, one.settings.scaling) for one in candidates}
    assert len(models) == 5 * 3 + 2
    assert {one.settings.votes for one in candidates} == set(Votes) - {"tapered"}
    assert [c.score for c in candidates] == sorted((c.score for c in candidates), reverse=True)
    for candidate in candidates[::5]:
        found = evaluate(Classifier(dataset, candidate.settings), Folds(3), baselines=False)
        assert found.scores.accuracy == pytest.approx(candidate.score)


def test_a_large_table_is_tested_on_a_sample_unless_all_rows_are_asked_for():
    classifier = Classifier(blobs(24_000, features=2, apart=0.7))
    sampled = evaluate(classifier, Folds(), baselines=False)
    whole = evaluate(classifier, Folds(), baselines=False, all_rows=True)
    assert (sampled.scores.total, whole.scores.total) == (6_000, 24_000)
    assert "a sample of 6,000 of the 24,000 rows" in sampled.notes[0]
    assert sampled.predicted.tolist() == whole.predicted[sampled.rows].tolist()


@pytest.mark.parametrize("settings", [Settings(chances=True), Settings(auto=True)])
def test_a_classifier_can_be_deep_copied_before_and_after_it_learns(settings):
    classifier = Classifier(blobs(80), settings)
    queries = classifier.dataset.records(range(5)) + 0.1
    early = deepcopy(classifier)
    chances = classifier.predict(queries).chances
    for other in early, deepcopy(classifier):
        np.testing.assert_array_equal(other.predict(queries).chances, chances)


def test_errors_to_compare_come_in_the_order_asked():
    dataset = blobs(150, apart=0.7)
    linear, smooth, rough = compare_errors(Classifier(dataset), [15, 1])
    at_15, at_1 = (evaluate(Classifier(dataset, Settings(k)), Folds()) for k in (15, 1))
    assert linear[1] == pytest.approx(1 - at_15.linear_accuracy)
    assert smooth[1] == pytest.approx(1 - at_15.scores.accuracy)
    assert rough == pytest.approx((0, 1 - at_1.scores.accuracy))


def test_errors_to_compare_are_shares_of_the_rows_that_were_tested():
    dataset = blobs(90, apart=0.7)
    most = np.arange(90) >= 30
    excluded = replace(dataset, in_use=~most, excluded=most)
    first_labels = replace(dataset.target, labels=np.where(most, -1, dataset.labels))
    for rows in excluded, replace(dataset, first_target=first_labels):
        classifier = Classifier(rows, Settings(k=1))
        error = 1 - evaluate(classifier, Folds()).scores.accuracy
        assert compare_errors(classifier, [1])[1] == pytest.approx((0, error))


@pytest.mark.parametrize("groups", [["a", None], ["a", np.nan], [7, None], [7, np.nan]])
def test_each_row_with_a_blank_group_stands_alone(groups):
    rows = Dataset.from_arrays([[0], [1], [2], [3]], list("xxyy"), groups=groups * 2)
    assert Classifier(rows).data.relation().groups.tolist() in ([0, 1, 0, 2], [0, 2, 0, 1])


def test_review_finds_flipped_labels_and_lists_the_worst_first():
    clean = blobs(300, classes=2, apart=4)
    flipped = np.arange(0, 300, 17)
    labels = clean.labels.copy()
    labels[flipped] = 1 - labels[flipped]
    suspects = find_suspects(
        Classifier(replace(clean, target=ClassTarget(labels, clean.classes)), Settings(k=7))
    )
    assert sorted(suspects.rows) == flipped.tolist()
    np.testing.assert_array_equal(suspects.suggested, clean.labels[suspects.rows])
    margins = 2 * suspects.suggested_shares - 1  # over the only other class
    assert (np.diff(margins) <= 1e-12).all()
