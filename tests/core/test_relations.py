"""Copies, repeated people and time are found, held out, and kept out of each other's votes."""

from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import (
    Classifier,
    Dataset,
    Folds,
    LastRows,
    LeaveOneOut,
    RandomShare,
    Regressor,
    Settings,
    evaluate,
)
from knn_desktop.core.evaluate.cross_validation import cross_validate
from knn_desktop.core.evaluate.splits import Procedure, Split
from knn_desktop.core.evaluate.tuning import Chooser, search_settings
from knn_desktop.core.evaluate.uncertainty import share_interval
from knn_desktop.core.explain.review import find_suspects
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.relations import Clues, Relation
from knn_desktop.core.search.options import SearchMethod, SearchOptions
from knn_desktop.core.settings import Aim
from tests.core.oracle import Oracle
from tests.core.tables import blobs, mixed, table
from tests.core.test_learned import AUTO, noisy

pytestmark = pytest.mark.filterwarnings("error")


def doubled(values, targets, **options):
    return Dataset.from_arrays(np.tile(values, (2, 1)), np.tile(targets, 2), **options)


def people(count=60, visits=5, seed=0):
    """Return noise in which each person has a label and a look of their own, and the people."""
    rng = np.random.default_rng(seed)
    person = np.repeat(np.arange(count), visits)
    values = rng.normal(size=(count, 4))[person] + rng.normal(0, 0.1, (len(person), 4))
    return Dataset.from_arrays(values, rng.integers(0, 2, count)[person]), person.astype(float)


def drifting(rows=600):
    """Return features and a target that wander on their own, and the times."""
    walks = np.random.default_rng(0).normal(size=(rows, 5)).cumsum(axis=0)
    return Dataset.from_arrays(walks[:, 1:], walks[:, 0], numeric=True), np.arange(
        rows, dtype=float
    )


@pytest.mark.parametrize("settings", [Settings(k=1), AUTO])
def test_noise_with_copies_scores_as_luck_does(settings):
    rng = np.random.default_rng(0)
    values, labels = rng.normal(size=(150, 4)), rng.integers(0, 2, 150)
    found = evaluate(Classifier(doubled(values, labels), settings), Folds(5))
    assert found.held_out_by == "copies" and 0.38 < found.scores.accuracy < 0.62
    dealt = evaluate(Classifier(doubled(values, labels, independent_rows=True), settings), Folds(5))
    assert dealt.held_out_by == "rows" and dealt.scores.accuracy > 0.8


def test_a_table_of_few_categories_has_no_copies():
    rng = np.random.default_rng(0)
    columns = {name: rng.choice(list("pq"), 400).tolist() for name in "xyz"}
    assert (
        evaluate(Classifier(table(rng.choice(list("ab"), 400), **columns)), Folds()).held_out_by
        == "rows"
    )


def test_chances_and_ranges_from_a_doubled_table_come_true():
    old, new = noisy(300), noisy(3000, seed=1)
    values, queries = old.records(range(300)), new.records(range(3000))
    found = Classifier(doubled(values, old.labels), AUTO).predict(queries)
    assert found.chances.max(axis=1).mean() == pytest.approx(
        np.mean(found.labels == new.labels), abs=0.05
    )
    rng = np.random.default_rng(0)
    numbers, truth = (one[:, 0] + rng.normal(size=len(one)) for one in (values, queries))
    ranges = Regressor(doubled(values, numbers, numeric=True), AUTO).predict(queries)
    assert np.mean((ranges.low <= truth) & (truth <= ranges.high)) > 0.85


def test_an_id_counts_only_if_neighbours_share_it():
    dataset, person = people()
    shuffled = np.random.default_rng(0).permutation(person)
    clues = Clues(groups=(("clerk", shuffled), ("patient", person)))
    found = evaluate(Classifier(replace(dataset, relation=clues)), Folds())
    assert (found.held_out_by, found.held_out_column) == ("group", "patient")
    assert found.scores.interval[0] < 0.5 < found.scores.interval[1]
    harmless = replace(dataset, relation=Clues(groups=(("clerk", shuffled),)))
    assert evaluate(Classifier(harmless), Folds()).held_out_by == "rows"


def test_people_who_show_in_only_two_of_many_features_are_found():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(30), 20)
    values = np.hstack([rng.normal(size=(30, 2))[person], rng.normal(size=(600, 20))])
    dataset = Dataset.from_arrays(values, rng.normal(size=30)[person], numeric=True)
    clues = Clues(groups=(("subject", person.astype(float)),))
    assert Regressor(replace(dataset, relation=clues)).data.relation().column == "subject"


@pytest.mark.parametrize("holdout", [Folds(), Folds(3), LeaveOneOut(), RandomShare()], ids=repr)
def test_later_rows_are_answered_from_earlier_ones_alone(holdout):
    dataset, times = drifting()
    order = np.random.default_rng(1).permutation(len(times))
    mixed_up = Dataset.from_arrays(dataset.records(order), dataset.numbers[order], numeric=True)
    regressor = Regressor(replace(mixed_up, relation=Clues(times=(("day", times[order]),))))
    split = Split(regressor, Procedure(holdout))
    assert split.relation.kind == "time" and times[order][split.rows].max() == times.max()
    for trial in split.trials():
        earlier = np.flatnonzero(times[order] < times[order][trial.rows].min())
        assert trial.predictor.training_rows.tolist() == earlier.tolist()


def test_a_date_that_has_nothing_to_do_with_the_rows_changes_nothing():
    dataset = blobs(400)
    dated = replace(dataset, relation=Clues(times=(("day", np.random.default_rng(0).random(400)),)))
    plain, found = (evaluate(Classifier(one), Folds()) for one in (dataset, dated))
    assert found.held_out_by == "rows" and found.predicted.tolist() == plain.predicted.tolist()


def test_the_last_rows_are_not_answered_by_their_own_people():
    dataset, person = people()
    grouped = replace(dataset, relation=Relation.of_groups(person % 50))
    trained = Split(Classifier(grouped), Procedure(LastRows(50))).trained()
    assert trained.training_rows.tolist() == list(range(50, 250))


@pytest.mark.parametrize("method", [None, *SearchMethod])
@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine"])
def test_a_row_is_answered_without_its_whole_group(method, distance):
    dataset = mixed(3, rows=70)
    groups = np.random.default_rng(0).integers(0, 6, 70)
    settings = Settings(k=4, distance=distance, scaling="none", votes="tapered")
    options = SearchOptions(method, merge_from=1, chunk=256)
    grouped = replace(dataset, relation=Relation.of_groups(groups))
    classifier = Classifier(grouped, settings, search_options=options)
    rows = classifier.training_rows
    together = classifier.answer(Queries.from_rows(grouped, rows, left_out=True))
    for at, row in enumerate(rows[:12]):
        everyone = Classifier(dataset, replace(settings, k=len(rows) - 1))
        near = everyone.explain(dataset.record(row), leave_out=row)
        distances = near.distances[groups[near.rows] != groups[row]]
        found = classifier.explain(dataset.record(row), leave_out=row)
        assert not (groups[found.rows] == groups[row]).any()
        assert found.distances == pytest.approx(distances[: len(found.rows)])
        assert together.shares[at] == pytest.approx(found.shares)


def test_excluded_rows_are_still_tested_and_still_calibrate():
    dataset = noisy(400)
    before = evaluate(Classifier(dataset), Folds())
    suspect = np.isin(np.arange(400), find_suspects(Classifier(dataset)).rows)
    cleaned = replace(dataset, in_use=~suspect, excluded=suspect)
    for holdout in Folds(), LeaveOneOut():
        after = evaluate(Classifier(cleaned), holdout)
        assert after.scores.total == 400 and after.scores.accuracy < before.scores.accuracy + 0.07
    new = noisy(2000, seed=1)
    found = Classifier(cleaned, AUTO).predict(new.records(range(2000)))
    assert found.chances.max(axis=1).mean() < np.mean(found.labels == new.labels) + 0.07


def test_rows_that_took_a_suggestion_are_scored_on_their_first_labels():
    dataset = noisy(300)
    suspects = find_suspects(Classifier(dataset))
    labels = dataset.labels.copy()
    labels[suspects.rows] = suspects.suggested
    agreed = replace(
        dataset, target=replace(dataset.target, labels=labels), first_target=dataset.target
    )
    assert evaluate(Classifier(agreed), Folds()).truth.tolist() == dataset.labels.tolist()


def test_the_winner_of_a_search_in_noise_scores_as_luck_does():
    flattered, true = [], []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        classifier = Classifier(Dataset.from_arrays(rng.normal(size=(60, 5)), np.arange(60) % 2))
        test = Procedure(Folds(4), choose=Chooser(Aim.ACCURACY, everything=True, max_k=9))
        flattered.append(search_settings(classifier, test, Aim.ACCURACY, 9)[0].score)
        true.append(cross_validate(classifier, test).scores.accuracy)
    assert np.mean(true) == pytest.approx(0.5, abs=0.08)  # two standard errors of 180 rows
    assert np.mean(flattered) > np.mean(true) + 0.05


def test_an_interval_over_few_groups_holds_the_truth():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(15), 20)
    draws = (rng.random(300) < rng.beta(0.4, 0.4, 15)[groups] for _ in range(300))
    intervals = np.array([share_interval(hits, groups) for hits in draws])
    assert 0.92 < np.mean((intervals[:, 0] < 0.5) & (intervals[:, 1] > 0.5)) < 0.99


def test_no_class_is_ruled_out_while_a_less_likely_one_is_kept():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(700, 3))
    labels = np.digitize(values[:, 0] + rng.normal(size=700), [-3.3, -2, 0, 2.2])
    found = Classifier(Dataset.from_arrays(values[:500], labels[:500]), AUTO).predict(values[500:])
    kept = np.where(found.plausible, found.chances, np.inf).min(axis=1)
    assert (np.where(found.plausible, 0, found.chances).max(axis=1) < kept).all()
    assert not found.plausible.all()


@pytest.mark.parametrize("settings", [Settings(), AUTO])
def test_a_range_outside_the_training_rows_does_not_stop_at_their_lowest_value(settings):
    miles = np.linspace(10, 150, 100)
    prices = 20_000 - 100 * miles + np.random.default_rng(0).normal(0, 400, 100)
    regressor = Regressor(Dataset.from_arrays(miles[:, None], prices, numeric=True), settings)
    far = regressor.explain([220])
    assert 0 <= far.low < prices.min() <= regressor.explain([150]).low
    assert regressor.predict([[220]]).low[0] == pytest.approx(far.low)


@pytest.mark.parametrize("settings", [Settings(), AUTO])
def test_a_range_on_later_days_is_as_wide_as_the_hardest_earlier_period_needed(settings):
    rng = np.random.default_rng(0)
    values = rng.uniform(size=(2_400, 2))
    days = np.arange(2_000, dtype=float)
    offsets = np.zeros(len(values))
    offsets[1_500:1_600] = 1.0
    offsets[2_000:] = -0.9
    targets = 10 * values[:, 0] + offsets + rng.normal(0, 0.1, len(values))
    dataset = Dataset.from_arrays(values[:2_000], targets[:2_000], numeric=True)
    clues = Clues(times=(("day", days),), is_certain=True)
    found = Regressor(replace(dataset, relation=clues), settings).predict(values[2_000:])
    assert np.mean((found.low <= targets[2_000:]) & (targets[2_000:] <= found.high)) > 0.8


@pytest.mark.parametrize("votes", ["equal", "inverse", "tapered"])
def test_a_rows_weight_multiplies_its_vote(votes):
    dataset = blobs(60, apart=0.3)
    weights = np.random.default_rng(0).integers(1, 9, 60).astype(float)
    settings, query = Settings(k=7, votes=votes), np.full(4, 0.1)
    plain = Oracle(dataset, settings).answer(query)
    unweighted = Classifier(dataset, settings).explain(query)
    classifier = Classifier(replace(dataset, row_weights=weights), settings)
    found = classifier.explain(query)
    assert sorted(found.rows) == sorted(plain.rows)
    assert found.weights == pytest.approx(unweighted.weights * weights[found.rows])
    totals = np.bincount(dataset.labels[found.rows], found.weights, 3)
    assert classifier.predict([query]).shares[0] == pytest.approx(totals / totals.sum())
