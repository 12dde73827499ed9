"""Features that give the target away, as an answer that has leaked into the table does."""

from collections.abc import Sequence

import numpy as np

from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.core.targets import NumberTarget
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample

_FEWEST_ROWS = 20  # below this, a perfect feature is as likely luck
_SAMPLE_ROWS = 3_000
_FEW = 3  # features that may give the target away together
_MOST_TRIED = 300  # features
_PART_EXPLAINS = 0.85  # of the variance of its whole


def giveaway_features(dataset: Dataset) -> list[str]:
    """The features that alone predict the class all but perfectly, as a leaked answer does."""
    if not dataset.classes:
        return []
    rows = dataset.training_rows()
    if len(rows) > _SAMPLE_ROWS:
        rows = np.random.default_rng(0).choice(rows, _SAMPLE_ROWS, replace=False)
    labels = dataset.labels[rows]
    if len(rows) < _FEWEST_ROWS:
        return []
    # Measured against always answering the commonest class, so that a rare class is no excuse.
    allowed = 0.02 * (len(rows) - np.bincount(labels).max())
    return [f.name for f in dataset.features if _mistakes(f, f.values[rows], labels) < allowed]


def _mistakes(feature: Feature, values: Floats, labels: Ints) -> int:
    """How often the class changes between rows that are next to each other in this feature."""
    values = np.nan_to_num(values, nan=np.inf)
    # Equal values are shuffled, so that a file sorted by class does not look predictable.
    order = np.lexsort((np.random.default_rng(0).random(len(values)), values))
    values, changes = values[order], np.diff(labels[order]) != 0
    same = values[1:] == values[:-1]
    within, between = int((changes & same).sum()), int((changes & ~same).sum())
    if same.mean() > 0.75:  # few values, each of which may stand for any class
        return within
    if feature.kind is FeatureKind.CATEGORY:
        return len(labels)
    return within + max(0, between - (len(np.unique(labels)) - 1))


def leaking_together(dataset: Dataset) -> list[str]:
    """A few features that together all but fix the target, or none."""
    rows = sample(dataset.training_rows(), _SAMPLE_ROWS)
    if len(rows) < 2 * _FEWEST_ROWS or dataset.target is None:
        return []
    if isinstance(dataset.target, NumberTarget):
        return _terms_of_a_sum(dataset.features[:_MOST_TRIED], rows, dataset.target.values[rows])
    return _markers(dataset.features, rows, dataset.labels[rows])


def parts_and_wholes(dataset: Dataset) -> list[str]:
    """The features that look like the main part of a target number, or like its whole.

    A close fit alone is no sign of a leak, as a petal's length is none of its width. A part is
    also on the same scale as its whole, and never exceeds it.
    """
    rows = sample(dataset.training_rows(), _SAMPLE_ROWS)
    if not isinstance(dataset.target, NumberTarget):
        return []
    targets = dataset.target.values[rows]
    numbers = (feature for feature in dataset.features if feature.kind is FeatureKind.NUMBER)
    return [
        feature.name
        for feature in numbers
        if _is_main_part(values := feature.values[rows], targets) or _is_main_part(targets, values)
    ]


@np.errstate(all="ignore")
def _is_main_part(part: Floats, whole: Floats) -> bool:
    known = np.isfinite(part) & np.isfinite(whole)
    if known.sum() < max(2 * _FEWEST_ROWS, 0.9 * len(known)):
        return False
    part, whole = part[known], whole[known]
    fits_inside = np.mean((part >= 0) & (part <= whole)) >= 0.99  # A few cells may be mistyped.
    if not fits_inside or part.sum() < whole.sum() / 2:
        return False
    return bool(np.corrcoef(part, whole)[0, 1] >= np.sqrt(_PART_EXPLAINS))


def _markers(features: Sequence[Feature], rows: Ints, labels: Ints) -> list[str]:
    """Two-valued features that each mark one class, if they leave hardly a row in doubt."""
    sizes = np.bincount(labels)
    marked: dict[int, str] = {}
    for feature in features:
        values = np.nan_to_num(feature.values[rows], nan=np.inf)
        is_first = values == values[0]
        if len(np.unique(values)) == 2:
            for side in is_first, ~is_first:
                label = int(np.bincount(labels[side]).argmax())
                if np.count_nonzero(side != (labels == label)) <= 0.02 * sizes[label]:
                    marked.setdefault(label, feature.name)
    unmarked = np.delete(sizes, list(marked))
    doubtful = unmarked.sum() - unmarked.max(initial=0)
    if doubtful >= 0.02 * (len(rows) - sizes.max()):
        return []
    return list(dict.fromkeys(marked.values()))


def _terms_of_a_sum(features: Sequence[Feature], rows: Ints, targets: Floats) -> list[str]:
    """Numbers of which the target is a weighted sum or a product, as a total is of its parts.

    Ranks find one that orders the rows just as the target does, such as its logarithm.
    """
    numbers = [feature for feature in features if feature.kind is FeatureKind.NUMBER]
    table = np.array([targets, *(feature.values[rows] for feature in numbers)])
    ranks = np.where(np.isnan(table), np.nan, [np.sort(one).searchsorted(one) for one in table])
    with np.errstate(all="ignore"):
        for values in table, np.log(np.where(table > 0, table, np.nan)), ranks:
            known = np.isfinite(values[0])
            if known.sum() >= 0.9 * len(rows) and (terms := _fitting_terms(values[:, known])):
                return [numbers[at].name for at in terms]
    return []


def _fitting_terms(table: Floats) -> list[int]:
    """Which later lines of `table` fit the first, added one at a time while they help."""
    usable = np.isfinite(table).all(axis=1, keepdims=True)
    left = np.where(usable, table - table.mean(axis=1, keepdims=True), 0)
    left /= np.maximum(np.linalg.norm(left, axis=1, keepdims=True), 1e-300)
    chosen: list[int] = []
    while len(chosen) < min(_FEW, len(left) - 1):
        gains = (left[1:] @ left[0]) ** 2 / np.maximum(np.square(left[1:]).sum(axis=1), 1e-12)
        chosen.append(int(gains.argmax()))
        axis = left[1 + chosen[-1]] / (np.linalg.norm(left[1 + chosen[-1]]) or 1)
        left -= np.outer(left @ axis, axis)
        if left[0] @ left[0] < 1e-3:
            return chosen
    return []
