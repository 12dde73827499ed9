"""Datasets, queries and settings for the core's tests."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.core.settings import Categories, Distance, Scaling, Settings, Votes, applies
from knn_desktop.core.targets import NO_CLASS, ClassTarget

NAN = np.nan


def from_frame(frame, target, ordinals=None):
    """Numeric columns become numbers, those in `ordinals` ordinals, and the rest categories."""
    features = []
    for name, column in frame.drop(columns=target).items():
        if pd.api.types.is_numeric_dtype(column):
            features.append(Feature(str(name), FeatureKind.NUMBER, column.to_numpy(float)))
            continue
        order = (ordinals or {}).get(name)
        levels = tuple(order or column.dropna().unique())
        values = column.map({level: i for i, level in enumerate(levels)}).to_numpy(float)
        kind = FeatureKind.ORDINAL if order else FeatureKind.CATEGORY
        features.append(Feature(str(name), kind, values, levels))
    labels, classes = pd.factorize(frame[target].astype("string"), sort=True)
    return Dataset(tuple(features), ClassTarget(labels, tuple(classes)))


def sample_frame(name):
    return pd.read_csv(files("knn_desktop.resources") / "samples" / f"{name}.csv")


def table(labels, ordinals=None, **columns):
    return from_frame(pd.DataFrame({**columns, "class": list(labels)}), "class", ordinals)


def mixed(seed, rows=36, blanks=0.12):
    """Every kind of feature, with blanks, ties, duplicates, rare levels and unlabelled rows."""
    rng = np.random.default_rng(seed)
    labels = np.arange(rows) % 3
    columns = [
        ("real", FeatureKind.NUMBER, rng.normal(labels, 1.5), ()),
        ("whole", FeatureKind.NUMBER, rng.integers(0, 6, rows) * 10.0, ()),
        ("colour", FeatureKind.CATEGORY, rng.integers(0, 3, rows), ("red", "green", "blue", "ash")),
        ("size", FeatureKind.ORDINAL, rng.integers(0, 3, rows), ("s", "m", "l", "xl")),
        ("wide", FeatureKind.NUMBER, rng.exponential(50, rows).round(), ()),
        ("flat", FeatureKind.NUMBER, np.full(rows, 7.0), ()),
        ("flag", FeatureKind.CATEGORY, rng.integers(0, 2, rows), ("y", "n")),
    ]
    values = np.array([column for _, _, column, _ in columns], dtype=float)
    values[rng.random(values.shape) < blanks] = NAN
    values[:, -4:] = values[:, 2:6]
    values[2, 0] = 3  # The level that sorts first is in one row only.
    values[5, 1] = 7 + seed % 2  # One row may be all that makes a feature vary.
    labels[rng.choice(np.arange(6, rows), 2)] = NO_CLASS
    features = tuple(
        Feature(name, kind, column, levels)
        for (name, kind, _, levels), column in zip(columns, values, strict=True)
    )
    return Dataset(features, ClassTarget(labels, ("a", "b", "c")))


def mixed_queries(seed, count=12):
    """For `mixed`: other rows, with more blanks, values out of range and unknown levels."""
    queries = mixed(seed + 1000, blanks=0.3).records(np.arange(count)).copy()
    queries[0, [0, 2, 3]] = [40, 9, 4]
    queries[1] = NAN
    queries[2, 1:] = NAN
    queries[3, [0, 1, 4, 5]] = NAN
    queries[4:6] = mixed(seed).records([3, 8])
    return queries


def blobs(rows=200, features=4, classes=3, seed=0, apart=1.5):
    rng = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    centres = rng.normal(0, apart, (classes, features))
    return Dataset.from_arrays(centres[labels] + rng.normal(size=(rows, features)), labels)


def every_model():
    """Each distance with each scaling and category rule that applies, and varied other choices."""
    models = []
    for distance in Distance:
        base = Settings(distance=distance)
        for scaling in Scaling if applies(base, "scaling") else [base.scaling]:
            for categories in Categories if applies(base, "categories") else [base.categories]:
                turn = len(models)
                models.append(
                    Settings(
                        k=(None, 1, 2, 4, 7)[turn % 5],
                        distance=distance,
                        power=(3, 1.5, 12)[turn // 2 % 3],
                        scaling=scaling,
                        categories=categories,
                        votes=list(Votes)[(turn + turn // 4) % 4],
                        weights={"real": 2.5, "colour": 0.5, "wide": 0} if turn % 2 else {},
                    )
                )
    return [
        *models,
        Settings(distance="gower", weights={"real": 3, "flag": 0.25}),
        Settings(distance="pebls"),
        Settings(distance="pebls", exemplar_weights=False, k=3),
        Settings(rote=True),
    ]


def describe(settings):
    if settings.rote:
        return "rote"
    return f"{settings.distance}-{settings.scaling}-{settings.categories}-{settings.votes}"


def forgets(settings):
    """Whether leaving a row out of a search undoes all that was learned from it."""
    return settings.scaling != "rank" and settings.categories != "profile"


for_every_model = pytest.mark.parametrize("settings", every_model(), ids=describe)
for_every_model_that_forgets = pytest.mark.parametrize(
    "settings", [*filter(forgets, every_model())], ids=describe
)


def assert_explains_like(explanation, expected):
    """`expected` is the oracle's answer."""
    rows = explanation.rows.tolist()
    assert sorted(rows) == sorted(expected.rows)
    assert explanation.distances == pytest.approx([expected.distances[r] for r in rows], rel=1e-9)
    assert explanation.weights == pytest.approx([expected.weights[r] for r in rows], rel=1e-6)
    assert np.flatnonzero(explanation.used).tolist() == expected.used
    assert (explanation.prediction, explanation.tie) == (expected.prediction, expected.tie)
    assert_shares_like(explanation.shares, expected)


def assert_shares_like(shares, expected):
    assert shares == pytest.approx([expected.shares.get(c, 0) for c in range(len(shares))])
