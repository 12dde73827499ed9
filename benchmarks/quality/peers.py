"""The other models, none of them tuned. Each learns from just the rows that ours learned from."""

from collections.abc import Callable
from typing import Any

import numpy as np

from knn_desktop import Dataset, Folds
from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.util.arrays import Floats

Answerer = Callable[[Floats], Floats]
"""It takes queries (Q, F), and gives their chances (Q, C) or their estimates (Q, 1)."""

Peer = Callable[[Predictor], Answerer]

_BOOSTERS = Folds(5)
_MOST_ROUNDS = 2_000
_PATIENCE = 30  # rounds
_MANY_CLASSES = 6  # Each class has its own trees, so from here on the steps are longer.


def lightgbm(ours: Predictor) -> Answerer:
    """Fit five models, each stopped early on its own fifth of the rows, and take their mean.

    The fifths keep groups, copies and blocks of time whole, or the models would stop too late.
    """
    import lightgbm as lgb

    dataset = ours.dataset
    classes = len(dataset.classes)
    options: dict[str, Any] = {
        "objective": "binary" if classes else "regression",
        "learning_rate": 0.1 if classes >= _MANY_CLASSES else 0.05,
        "early_stopping_round": _PATIENCE,
        "num_threads": 1,
        "force_col_wise": True,
        "verbose": -1,
    }
    if classes > 2:
        options |= {"objective": "multiclass", "num_class": classes}
    categories = dataset.features_of(FeatureKind.CATEGORY).tolist()
    parts = _BOOSTERS.parts(dataset, ours.training_rows, ours.data.relation().unordered())
    boosters = []
    for part in range(parts.count):
        training, stopping = (
            lgb.Dataset(
                dataset.records(rows), dataset.target.values[rows], categorical_feature=categories
            )
            for rows in (parts.training(part), parts.tested(part))
        )
        boosters.append(lgb.train(options, training, _MOST_ROUNDS, [stopping]))

    def answer(queries: Floats) -> Floats:
        mean = np.mean([booster.predict(queries) for booster in boosters], axis=0)
        return np.column_stack([1 - mean, mean] if classes == 2 else [mean])

    return answer


def forest(ours: Predictor) -> Answerer:
    """Fit scikit-learn's random forest of 200 trees."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestClassifier if ours.dataset.classes else RandomForestRegressor
    return _fitted(kind(200, random_state=0), ours)


def linear(ours: Predictor) -> Answerer:
    """Fit scikit-learn's logistic or ridge regression."""
    from sklearn.linear_model import LogisticRegression, Ridge

    return _fitted(LogisticRegression(max_iter=1000) if ours.dataset.classes else Ridge(), ours)


def _fitted(model: Any, ours: Predictor) -> Answerer:
    from sklearn.pipeline import make_pipeline

    dataset = ours.dataset
    rows = ours.training_rows
    pipeline = make_pipeline(preparation(dataset), model)
    pipeline.fit(dataset.records(rows), dataset.target.values[rows])

    def answer(queries: Floats) -> Floats:
        if not dataset.classes:
            return pipeline.predict(queries)[:, None]
        chances = np.zeros((len(queries), len(dataset.classes)))
        chances[:, pipeline.classes_] = pipeline.predict_proba(queries)
        return chances

    return answer


def preparation(dataset: Dataset) -> Any:
    """Return the step that fills blanks, scales numbers and gives each level a column."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    return make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            dataset.features_of(FeatureKind.NUMBER, FeatureKind.ORDINAL).tolist(),
        ),
        (
            OneHotEncoder(handle_unknown="ignore", sparse_output=False),
            dataset.features_of(FeatureKind.CATEGORY).tolist(),
        ),
    )
