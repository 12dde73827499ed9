"""Held-out scores on public tables, beside scikit-learn's models on the same folds.

Run `python -m benchmarks.quality`. It prints Markdown tables.
"""

import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.harness import reference_file
from knn_desktop import Dataset, Folds, Settings, evaluate
from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.evaluate.scores import Reliability, r_squared
from knn_desktop.core.evaluate.splits import Procedure, Split
from knn_desktop.core.learn.calibration.chances import brier_scores
from knn_desktop.core.predict.choice import predictor_of
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.table.to_dataset import dataset_of
from knn_desktop.util.arrays import Floats
from knn_desktop.util.sampling import sample

MOST_ROWS, FOLDS = 2_500, Folds(3)
CLASSES = {
    "Telco": ("Telco-Customer-Churn.csv", None),
    "Titanic": ("titanic_train.csv", None),
    "Heart": ("Heart.csv", None),
    "Adult": ("adult_first5000.data", None),
    "Breast cancer": ("wisc_bc_data.csv", None),
    "Ionosphere": ("ionosphere.csv", None),
    "Glass": ("glass.data", None),
    "Car": ("car.data", None),
    "House votes": ("house-votes-84.data", None),
    "Splice": ("splice.data", None),
    "Letters": ("letter-recognition.data", None),
}
NUMBERS = {
    "Seoul bikes": ("SeoulBikeData.csv", "Rented Bike Count"),
    "Red wine": ("winequality-red.csv", "quality"),
    "Penguins": ("penguins.csv", "body_mass_g"),
    "São Paulo traffic": ("sao_paulo_traffic.csv", "Slowness in traffic (%)"),
}


def load(file: str, target: str | None, is_number: bool) -> Dataset:
    table = read_table(reference_file(file))
    dataset = dataset_of(table.with_target(target, is_number) if target else table)
    in_use = np.zeros(len(dataset), np.bool_)
    in_use[sample(dataset.training_rows(), MOST_ROWS)] = True
    return Dataset(dataset.features, dataset.target, in_use)


def peers(dataset: Dataset) -> dict[str, Any]:
    """Untuned but for kNN's k. Blanks are filled, numbers scaled and levels one-hot coded."""
    from sklearn import ensemble, linear_model, neighbors
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    ks, trees = {"n_neighbors": [1, 3, 5, 10, 20, 50]}, {"n_jobs": -1, "random_state": 0}
    if dataset.classes:
        forest = ensemble.RandomForestClassifier(200, **trees)
        models = {
            "Forest": forest,
            "Calibrated forest": CalibratedClassifierCV(forest, cv=3, ensemble=False),
            "Boosting": ensemble.HistGradientBoostingClassifier(random_state=0),
            "Linear": linear_model.LogisticRegression(max_iter=1000),
            "kNN": GridSearchCV(neighbors.KNeighborsClassifier(), ks, cv=3),
        }
    else:
        models = {
            "Forest": ensemble.RandomForestRegressor(200, **trees),
            "Boosting": ensemble.HistGradientBoostingRegressor(random_state=0),
            "Linear": linear_model.Ridge(),
            "kNN": GridSearchCV(neighbors.KNeighborsRegressor(), ks, cv=3),
        }
    columns = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            dataset.features_of(FeatureKind.NUMBER, FeatureKind.ORDINAL).tolist(),
        ),
        (
            OneHotEncoder(handle_unknown="ignore", sparse_output=False),
            dataset.features_of(FeatureKind.CATEGORY).tolist(),
        ),
    )
    return {name: make_pipeline(columns, model) for name, model in models.items()}


def peer_outputs(dataset: Dataset) -> Iterator[tuple[str, Floats]]:
    """Each peer's held-out chances (n, C), or estimates (n, 1), on our own folds."""
    split = Split(predictor_of(dataset, Settings()), Procedure(FOLDS))
    for name, model in peers(dataset).items():
        outputs = np.zeros((len(split.rows), max(1, len(dataset.classes))))
        for trial in split.trials():
            rows, tested = trial.predictor.training_rows, dataset.records(trial.rows)
            model.fit(dataset.records(rows), dataset.target.values[rows])
            if dataset.classes:
                outputs[np.ix_(trial.positions, model.classes_)] = model.predict_proba(tested)
            else:
                outputs[trial.positions, 0] = model.predict(tested)
        yield name, outputs


def class_scores(dataset: Dataset) -> dict[str, dict[str, float]]:
    textbook, learned = (
        evaluate(predictor_of(dataset, Settings(auto=auto)), FOLDS, baselines=False)
        for auto in (False, True)
    )
    truth, theirs = learned.truth, dict(peer_outputs(dataset))
    odds = {"Learned": learned.chances, "Textbook": textbook.shares, **theirs}
    right = {"Learned": learned.predicted == truth, "Textbook": textbook.predicted == truth}
    right |= {name: chances.argmax(axis=1) == truth for name, chances in theirs.items()}
    return {
        "Accuracy": {name: hits.mean() for name, hits in right.items()},
        "Brier score": {name: brier_scores(truth, one).mean() for name, one in odds.items()},
        "Calibration error": {
            name: Reliability.of(one.max(axis=1), one.argmax(axis=1) == truth).error
            for name, one in odds.items()
        },
        "90% sets": {
            "Coverage": learned.coverage,
            "Classes": learned.answers.plausible.sum(axis=1).mean(),
        },
    }


def number_scores(dataset: Dataset) -> dict[str, dict[str, float]]:
    textbook, learned = (
        evaluate(predictor_of(dataset, Settings(auto=auto)), FOLDS, baselines=False)
        for auto in (False, True)
    )
    theirs = {name: r_squared(learned.truth, one[:, 0]) for name, one in peer_outputs(dataset)}
    ours = {"Learned": learned.scores.r2, "Textbook": textbook.scores.r2}
    return {"R²": ours | theirs | {"90% range covers": learned.scores.coverage}}


def print_tables(results: dict[str, dict[str, dict[str, float]]]) -> None:
    for figure, first in next(iter(results.values()), {}).items():
        lines = {name: list(scores[figure].values()) for name, scores in results.items()}
        lines["Mean"] = np.mean(list(lines.values()), axis=0).tolist()
        print(f"\n| {figure} | {' | '.join(first)} |\n|{'---|' * (len(first) + 1)}")
        for name, values in lines.items():
            print(f"| {name} | {' | '.join(f'{value:.3f}' for value in values)} |", flush=True)


def main() -> None:
    warnings.simplefilter("ignore")  # The peers warn of small classes and slow convergence.
    for tables, scores, is_number in (CLASSES, class_scores, False), (NUMBERS, number_scores, True):
        chosen = [name for name in tables if name in sys.argv[1:] or not sys.argv[1:]]
        print_tables({name: scores(load(*tables[name], is_number)) for name in chosen})


if __name__ == "__main__":
    main()
