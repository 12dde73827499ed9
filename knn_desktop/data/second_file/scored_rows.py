"""To be scored, the matched rows of a test file are added to the end of the training dataset."""

from dataclasses import replace

import numpy as np

from knn_desktop.core.dataset import Dataset, Feature
from knn_desktop.core.targets import NO_CLASS, ClassTarget, NumberTarget
from knn_desktop.data.second_file.matching import Match
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError


def with_test_rows(dataset: Dataset, match: Match) -> Dataset:
    """Return the dataset with the matched rows, and their true classes, added at the end."""
    features = tuple(map(_extended, dataset.features, match.values.T))
    in_use = np.concatenate([dataset.trains, np.ones(len(match.values), bool)])
    weights = dataset.row_weights
    if weights is not None:  # The added rows are only tested, so they never vote.
        weights = np.concatenate([weights, np.ones(len(match.values))])
    if isinstance(dataset.target, NumberTarget) and match.numbers is not None:
        numbers = np.concatenate([dataset.target.values, match.numbers])
        return Dataset(features, NumberTarget(numbers), in_use, row_weights=weights)
    if match.truth is None:
        raise InputError(
            "The test file has no class column or target, so its rows cannot be scored."
        )
    classes = tuple(sorted({*dataset.classes, *filter(None, match.truth)}))
    index: dict[str | None, int] = {label: at for at, label in enumerate(classes)}
    moved = np.array([*(index[label] for label in dataset.classes), NO_CLASS], np.intp)
    added = np.array([index.get(label, NO_CLASS) for label in match.truth], np.intp)
    labels = np.concatenate([moved[dataset.labels], added])
    return Dataset(features, ClassTarget(labels, classes), in_use, row_weights=weights)


def _extended(feature: Feature, values: Floats) -> Feature:
    if feature.contents:
        values = np.where(feature.contents.holds(values), values, np.nan)
    elif feature.levels:  # a level that training never saw counts as blank in a query
        values = np.where(values < len(feature.levels), values, np.nan)
    return replace(feature, values=np.concatenate([feature.values, values]))
