"""What the classifier says, what it refuses, and how it behaves on threads."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.settings import Settings
from knn_desktop.core.targets import NO_CLASS
from knn_desktop.util.errors import Cancelled, InputError
from knn_desktop.util.progress import cancelled_by
from tests.core.tables import NAN, blobs, for_every_model, mixed, mixed_queries, table

pytestmark = pytest.mark.filterwarnings("error")


def on_a_line(labels, positions, query, **settings):
    dataset = table(labels, x=positions)
    answer = Classifier(dataset, Settings(scaling="none", **settings)).explain([query])
    return dataset.classes[answer.prediction], answer


@pytest.mark.parametrize(
    ("labels", "positions", "winner", "why"),
    [
        ("baa", [1, -2, 9], "b", "nearer on average"),
        ("bab", [1, -1, 9], "b", "more training rows"),
        ("ba", [1, -1], "a", "sorts first"),
    ],
)
def test_a_tied_vote_is_settled_and_explained(labels, positions, winner, why):
    label, answer = on_a_line(labels, positions, 0, k=2)
    assert (label, answer.tie) == (winner, True)
    assert why in answer.notes[-1]


def test_rows_tied_for_the_last_place_all_vote_in_row_order():
    label, answer = on_a_line("bbab", [2, -2, 1, 7], 0, k=2)
    assert (label, answer.rows.tolist()) == ("b", [2, 0, 1])
    assert answer.notes == ("2 rows tie for 2nd place, so 3 rows vote.",)


def test_an_exact_match_takes_the_whole_vote():
    label, answer = on_a_line("abb", [0, 0.1, 0.2], 0, k=3, votes="inverse")
    assert (label, answer.weights.tolist(), answer.shares.tolist()) == ("a", [1, 0, 0], [1, 0])
    assert answer.notes == ("1 row matches exactly and takes the whole vote.",)


def test_the_rote_learner_answers_only_what_it_has_seen():
    label, answer = on_a_line("abba", [1, 1, 1, 2], 1, rote=True, k=99)
    assert (label, answer.rows.tolist()) == ("b", [0, 1, 2])
    _, answer = on_a_line("abba", [1, 1, 1, 2], 1.5, rote=True)
    assert answer.prediction == NO_CLASS
    assert "No training row matches" in answer.reason


@pytest.mark.parametrize(
    ("query", "settings", "note"),
    [
        ([1, 5, NAN], {}, "not varying in the training rows: flat."),
        ([1, NAN, 2], {}, "never seen in training counts as blank: colour."),
        ([5, NAN, 0], {"distance": "pebls"}, "bin with no training rows counts as blank: x."),
        ([1, NAN, 0], {"weights": {"x": 0}}, "weight of 0: x."),
    ],
)
def test_a_feature_that_is_left_out_gets_a_note(query, settings, note):
    dataset = table("ab", x=[0, 10], flat=[3, 3], colour=["red", "blue"])
    answer = Classifier(dataset, Settings(**settings)).explain(query)
    assert answer.used.sum() == 1
    assert answer.notes[0].endswith(note)


def test_a_query_with_nothing_left_gets_a_reason():
    classifier = Classifier(table("ab", x=[0, 1], colour=["red", "blue"]))
    assert "blank" in classifier.explain([NAN, NAN]).reason
    assert "can be compared" in classifier.explain([NAN, 7]).reason
    answers = classifier.predict([[NAN, NAN], [NAN, 7], [1, 7], [0, 0]])
    assert answers.labels.tolist() == [NO_CLASS, NO_CLASS, 1, 0]
    assert answers.nearest_rows.tolist() == [-1, -1, 1, 0]
    assert np.argwhere(answers.unseen).tolist() == [[1, 1], [2, 1]]
    assert classifier.nearest_of_other_class([NAN, NAN], 0) is None
    assert classifier.predict(np.empty((0, 2))).shares.shape == (0, 2)


def test_a_column_with_no_values_is_left_out():
    classifier = Classifier(table("ab", x=[0, 1], empty=[NAN, NAN]), Settings(scaling="none"))
    assert classifier.explain([1, 4]).used.tolist() == [True, False]


def test_differences_show_filled_values_and_shares():
    dataset = table("abab", x=[0, 1, 2, 3], y=[NAN, 4, 4, 9], colour=["red", "red", "tan", "red"])
    classifier = Classifier(dataset, Settings(scaling="none"))
    found = classifier.differences([3, 0, NAN], 0)
    assert [(d.feature, d.query_value, d.row_value, d.filled) for d in found] == [
        (1, 0, 4, True),
        (0, 3, 0, False),
    ]
    assert [d.share for d in found] == pytest.approx([16 / 25, 9 / 25])
    assert classifier.differences([3, 0, NAN], 0, leave_out=1)[0].row_value == 6.5
    assert [d.share for d in classifier.differences(dataset.record(1), 1)] == [0, 0, 0]


@for_every_model
def test_shares_of_a_distance_sum_to_one(settings):
    classifier, query = Classifier(mixed(0), settings), mixed_queries(0)[7]
    found = classifier.differences(query, classifier.training_rows[9])
    assert sum(difference.share for difference in found) == pytest.approx(1)
    used = np.flatnonzero(classifier.explain(query).used)
    assert sorted(difference.feature for difference in found) == used.tolist()


def test_value_tables_name_their_bins_and_blanks():
    dataset = table("aabb", x=[0, 0.5, 0.7, 10], colour=["red", None, "red", "red"])
    pebls = Classifier(dataset, Settings(distance="pebls"))
    assert pebls.value_table(0).levels == ("0 to 1", "9 to 10")
    assert pebls.value_table(0).counts.tolist() == [[2, 1], [0, 1]]
    assert pebls.value_table(1).levels == ("red", "(blank)")
    assert Classifier(dataset, Settings(categories="mvdm")).value_table(0) is None
    assert Classifier(dataset).value_table(1) is None


def test_leaving_out_a_row_that_does_not_train_changes_nothing():
    classifier = Classifier(table(["a", "b", None], x=[0, 1, 5]))
    assert classifier.explain([5], leave_out=2).distances.tolist() == [4]


def test_only_a_change_of_model_refits():
    classifier = Classifier(blobs())
    assert (
        classifier.with_settings(Settings(k=9, votes="inverse")).model.metric()
        is classifier.model.metric()
    )
    assert (
        classifier.with_settings(Settings(scaling="none")).model.metric()
        is not classifier.model.metric()
    )


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Classifier(table("ab")), "no feature"),
        (lambda: Classifier(table(["a", "a", None], x=[1, 2, 3])), "two classes"),
        (lambda: Classifier(table("ab", x=[1, 2]), Settings(k=3)), "only 2 training rows"),
        (lambda: Classifier(table("ab", x=[1, 2])).explain([1, 2]), "one per feature"),
        (lambda: Classifier(table("ab", x=[1, 2])).explain([np.inf]), "infinite"),
        (lambda: Dataset.from_arrays([["tall"]], ["a"]), "only numbers"),
        (lambda: Dataset.from_arrays([[1], [2]], ["a"]), "one label for each row"),
        (lambda: Dataset.from_arrays([[np.inf]], ["a"]), "infinite"),
        (lambda: Dataset.from_arrays([[1]], ["a"], ["x", "y"]), "2 names for 1"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()


def test_labels_of_any_type_become_text_in_code_point_order():
    dataset = Dataset.from_arrays([[0], [1], [2]], [10, 9, 10])
    assert (dataset.classes, dataset.labels.tolist()) == (("10", "9"), [0, 1, 0])


@pytest.mark.parametrize("distance", ["euclidean", "pebls"])
def test_a_cancel_at_any_point_leaves_the_classifier_sound(distance):
    dataset, queries = mixed(0, rows=80), np.tile(mixed_queries(0), (6, 1))
    expected = Classifier(dataset, Settings(distance=distance)).predict(queries).labels
    for cancel_at in count(0, 3):
        classifier, calls = Classifier(dataset, Settings(distance=distance)), count()

        stop = SimpleNamespace(is_set=lambda calls=calls, at=cancel_at: next(calls) >= at)
        try:
            with cancelled_by(stop):
                classifier.predict(queries)
        except Cancelled:
            np.testing.assert_array_equal(classifier.predict(queries).labels, expected)
        else:
            break
    assert cancel_at > 3


def test_threads_can_share_a_classifier_that_has_not_learned_yet():
    dataset = blobs(3000, 8)
    queries = np.where(
        np.random.default_rng(0).random((40, 8)) < 0.3, NAN, dataset.records(range(40))
    )

    def ask(classifier, row):
        return classifier.explain(queries[row], leave_out=row).rows.tolist()

    shared, alone = Classifier(dataset), Classifier(dataset)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(ask, [shared] * 40, range(40)))
    assert together == [ask(alone, row) for row in range(40)]
