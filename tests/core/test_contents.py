"""Texts and pictures as features, against a slow count of terms and a direct ridge fit."""

import math
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from knn_desktop.core.contents.pictures import Descriptions
from knn_desktop.core.contents.shared_words import places_of, shared_words, words_that_counted
from knn_desktop.core.contents.terms import MOST_CHARACTERS, tokens_of
from knn_desktop.core.contents.texts import Texts
from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.core.explain.contributions import contributions
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.plane.row_map import Mapper
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.relations import HeldOutBy
from knn_desktop.core.settings import Distance, Settings
from knn_desktop.core.targets import ClassTarget, NumberTarget

TOPICS = (
    ["parcel", "courier", "arrived", "late", "tracking", "delivery", "doorstep"],
    ["invoice", "charged", "refund", "payment", "twice", "card", "billing"],
)
FILLER = [
    "the",
    "my",
    "a",
    "is",
    "was",
    "please",
    "today",
    "again",
    "with",
    "and",
    "for",
    "very",
    "still",
    "you",
]


def messages(rows, seed=0):
    rng = np.random.default_rng(seed)
    labels = np.arange(rows) % 2
    words = ([*rng.choice(TOPICS[label], 2), *rng.choice(FILLER, 6)] for label in labels)
    return [" ".join(rng.permutation(some)) for some in words], labels


def text_feature(texts):
    levels = tuple(sorted(set(texts) - {""}))
    values = np.array([levels.index(text) if text else np.nan for text in texts], float)
    return Feature("text", FeatureKind.CATEGORY, values, levels, Texts("text", levels))


def dataset(texts, labels, *others):
    return Dataset((text_feature(texts), *others), ClassTarget(np.asarray(labels), ("a", "b")))


def slow_terms(text):
    tokens = re.findall(r"\w+|[^\w\s]", text.casefold())
    padded = [f" {token} " for token in tokens]
    pieces = [one[i : i + n] for one in padded for n in (3, 4) for i in range(len(one) - n + 1)]
    return Counter([*tokens, *pairwise(tokens)]), Counter(pieces)


def slow_cosines(training, queries, others):
    """Return the cosines (queries, others), with rarity counted in the `training` texts."""
    having = [Counter(t for text in training for t in slow_terms(text)[b]) for b in (0, 1)]

    def vector(text):
        whole = {}
        for block, counts in enumerate(slow_terms(text)):
            weighed = {
                (block, term): (1 + math.log(count))
                * (1 + math.log((1 + sum(map(bool, training))) / (1 + having[block][term])))
                for term, count in counts.items()
            }
            length = math.sqrt(2 * sum(value**2 for value in weighed.values()))
            whole |= {term: value / length for term, value in weighed.items()}
        return whole

    theirs = [vector(text) for text in others]
    return np.array(
        [
            [sum(value * other.get(term, 0) for term, value in own.items()) for other in theirs]
            for own in map(vector, queries)
        ]
    )


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine", "gower", "chebyshev"])
def test_the_textbook_distance_is_one_less_the_cosine_of_the_training_rows_terms(distance):
    texts, labels = messages(40)
    texts[3], texts[5] = "", texts[7]
    data = dataset(texts, labels)
    model = Classifier(data, Settings(k=30, distance=distance)).trained_on(np.arange(30))
    for query in "Refund, please: my zebra is LATE late!", texts[35], texts[7]:
        found = model.explain([data.features[0].contents.add(query)])
        expected = 1 - slow_cosines(texts[:30], [query], texts[:30])[0]
        assert found.distances == pytest.approx(expected[found.rows], abs=1e-6)
        assert len(found.rows) == 30


@pytest.mark.parametrize(
    "settings", [Settings(auto=True), *(Settings(distance=d) for d in Distance)]
)
def test_many_queries_get_the_answers_of_single_ones_and_reasons_add_up(settings):
    texts, labels = messages(90)
    size = Feature("size", FeatureKind.NUMBER, np.random.default_rng(1).normal(labels, 2))
    data = dataset(texts, labels, size)
    model = Classifier(data, settings)
    values = [data.features[0].contents.add(text) for text in messages(12, seed=5)[0]]
    queries = np.column_stack([[*values, np.nan, 3], np.linspace(-2, 2, 14)])
    together = model.answer(Queries.from_table(data, queries)).labels
    assert together.tolist() == [model.explain(query).prediction for query in queries]
    why = contributions(model, queries[0])
    assert why.base + why.amounts.sum() == pytest.approx(why.value)
    assert why.value == pytest.approx(model.explain(queries[0]).shares[0])


def test_a_new_text_gets_the_ridge_prediction_of_all_training_rows():
    texts, labels = messages(50)
    texts[1] = texts[2]
    numbers = labels + np.random.default_rng(0).normal(0, 0.3, 50)
    data = Dataset((text_feature(texts),), NumberTarget(numbers))
    scores = Regressor(data, Settings(auto=True)).training.term_scores(0)
    queries = messages(5, seed=3)[0]
    standardised = (numbers - numbers.mean()) / numbers.std()
    duals = np.linalg.solve(slow_cosines(texts, texts, texts) + np.eye(50), standardised)
    values = np.array([data.features[0].contents.add(text) for text in queries])
    expected = slow_cosines(texts, queries, texts) @ duals
    assert scores.of(values)[:, 0] == pytest.approx(expected, abs=0.03)


def test_shuffled_texts_score_as_luck_does_even_on_the_rows_that_were_learned():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.integers(0, 3_000, 6)) for _ in range(400)]
    data = dataset(texts, rng.integers(0, 2, 400))
    rows = Queries.from_rows(data, np.arange(400), left_out=True)
    answers = Classifier(data, Settings(auto=True)).answer(rows).labels
    assert np.mean(answers == data.labels) < 0.6


def test_nothing_is_learned_from_the_texts_or_labels_of_other_rows():
    texts, labels = messages(80)
    others = [*texts[:60], *(f"refund refund parcel {n}" for n in range(20))]
    found = []
    for data in dataset(texts, labels), dataset(others, np.r_[labels[:60], 1 - labels[60:]]):
        model = Classifier(data, Settings(auto=True, k=5)).trained_on(np.arange(60))
        found.append(model.explain([data.features[0].contents.add("the refund for 7 was late")]))
    assert found[0].rows.tolist() == found[1].rows.tolist()
    assert found[0].distances == pytest.approx(found[1].distances, abs=1e-4)


@pytest.mark.parametrize("auto", [False, True])
def test_the_same_text_in_another_case_or_spacing_is_at_a_distance_of_0(auto):
    texts, labels = messages(60)
    data = dataset(texts, labels)
    query = data.features[0].contents.add(texts[9].upper().replace(" ", "  "))
    found = Classifier(data, Settings(auto=auto)).explain([query])
    assert (found.rows[0], found.distances[0]) == (9, 0)


def test_repeated_texts_are_held_out_together():
    texts, labels = messages(60)
    data = dataset([*texts, *map(str.upper, texts)], np.tile(labels, 2))
    assert Classifier(data).training.relation().kind is HeldOutBy.COPIES


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Cafe\u0301 ＳＴＲＡßE, don't", ["café", "strasse", ",", "don", "'", "t"]),
        ("退款abc了", ["退", "款", "abc", "了"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("น้ำ 👍", ["น้ํ", "า", "👍"]),
        ("a" * MOST_CHARACTERS + " unread", ["a" * MOST_CHARACTERS]),
    ],
    ids=["accents", "chinese", "hindi", "thai", "long"],
)
def test_tokens_suit_every_script(text, tokens):
    assert tokens_of(text) == tokens


def test_the_credits_of_shared_words_add_up_to_the_cosine():
    texts, labels = messages(30)
    texts[0] = "Refund my PAYMENT!"
    data = dataset(texts, labels)
    query = "my refunds, my payment!"
    levels = data.features[0].values.astype(int)
    space = Classifier(data).training.space(0)
    shared = shared_words(space, space.texts.add(query), levels)
    sums = [sum(one.credits.values()) for one in shared]
    assert sums == pytest.approx(slow_cosines(texts, [query], texts)[0], abs=1e-6)
    assert shared[0].words == ("payment", "my")
    assert places_of(shared[0].words, texts[0]) == [(7, 9), (10, 17)]
    assert next(iter(words_that_counted(shared[:1], np.ones(1)))) == "payment"


def test_pictures_are_half_their_squared_distance_apart_at_length_1():
    vectors = np.random.default_rng(0).random((20, 6))
    pictures = Descriptions(vectors)
    names = tuple(f"{n:02}.png" for n in range(20))
    feature = Feature("picture", FeatureKind.CATEGORY, np.arange(20.0), names, pictures)
    model = Classifier(Dataset((feature,), ClassTarget(np.arange(20) % 2, ("a", "b"))))
    found = model.explain([pictures.add("new.png", np.arange(6))])
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    expected = np.square(units - np.arange(6) / math.sqrt(55)).sum(axis=1) / 2
    assert found.distances == pytest.approx(np.sort(expected)[: len(found.rows)])


def test_the_map_keeps_topics_apart_and_places_unlabelled_texts():
    texts, labels = messages(120)
    given = np.where(np.arange(120) < 100, labels, -1)
    points = Mapper.of(Classifier(dataset(texts, given), Settings(auto=True))).draw().points
    gaps = np.linalg.norm(points[100:, None] - points[:100], axis=2)
    assert np.mean(labels[gaps.argmin(axis=1)] == labels[100:]) >= 0.9
